//! The likeliest part of each column: target, option, context, further property, or none.

use foldhash::HashSet;
use itertools::Itertools;
use knobwise_wording::{Message, listed, message, quoted};

use super::naming::{self, marked_as_higher};
use super::numbers;
use super::part::{
    CONSTANT, MARKED, OUTCOMES, Part, SCATTERED, SPARSE, TAGS, UNCLEAN, UNIQUE, is_dated,
    is_numeric, part,
};
use crate::load::inactive::Inactive;
use crate::load::{deviations, values};
use crate::sheet::{Column, Role, TIME};
use crate::{Load, Result, Sheet};

pub(super) struct Parts {
    pub target: String,
    pub options: Vec<String>,
    pub context: Vec<String>,
    pub properties: Vec<String>,
    pub ignored: Vec<(&'static str, Vec<String>)>,
}

impl Parts {
    /// Of the columns that `given` leaves open.
    pub fn of(given: &Load, sheet: &Sheet) -> Result<Self> {
        let (columns, find) = (&sheet.columns, sheet.finder());
        let ignored = sheet.expand_shared_names(&given.ignore);
        let named = [&given.properties, &given.context, &ignored].into_iter().flatten();
        let mut taken: HashSet<usize> =
            named.chain(given.options.iter().flatten()).filter_map(|it| find(it)).collect();
        taken.extend(deviations::columns(sheet).into_values());
        let has_marks =
            columns.iter().any(|it| marked_as_higher(&it.name).is_some() && is_numeric(it));
        let open = (0..columns.len()).filter(|at| !taken.contains(at));
        let mut parts = open.map(|at| (at, part(&columns[at], has_marks))).collect_vec();
        if !has_marks {
            follow_neighbours(sheet, &mut parts);
        }
        let target = match given.target_name() {
            Some(name) => sheet.require(name, "target")?,
            None if sheet.holds_results() => sheet.require(TIME, "target")?,
            None => likeliest_target(sheet, &parts)?,
        };
        parts.retain(|(at, _)| *at != target);
        let is_only = |wanted| given.options.is_none() && parts.iter().all(|it| it.1 != wanted);
        if is_only(Part::Option)
            && let Some(unique) = parts.iter_mut().find(|it| it.1 == Part::Ignored(UNIQUE))
        {
            unique.1 = Part::Option;
        }
        leave_out_sparse(sheet, &mut parts);
        leave_out_scattered(sheet, &mut parts);

        let names = |wanted| {
            parts
                .iter()
                .filter(|it| it.1 == wanted)
                .map(|it| columns[it.0].name.clone())
                .collect_vec()
        };
        let reasons = [TAGS, UNIQUE, OUTCOMES, SCATTERED, SPARSE, UNCLEAN, MARKED, CONSTANT];
        let ignored = reasons.into_iter().map(|reason| (reason, names(Part::Ignored(reason))));
        Ok(Self {
            target: columns[target].name.clone(),
            options: names(Part::Option),
            context: names(Part::Context),
            properties: names(Part::Measured),
            ignored: ignored.filter(|(_, names)| !names.is_empty()).collect(),
        })
    }

    /// Fills in what `load` cannot do without, and returns the problems that this settles.
    pub fn add_to(self, load: &mut Load, sheet: &Sheet) -> Vec<Message> {
        let (mut problems, filter) = (Vec::new(), super::outcomes::filter(sheet, &self));
        let error = |load: &Load, parameter| {
            let lenient = Load { drop_invalid: true, drop_missing: true, ..load.unwritten() };
            lenient
                .run(None, vec![sheet.clone()])
                .err()
                .filter(|it| it.parameter == Some(parameter))
        };
        if load.target_name().is_none()
            && let Some(problem) = error(load, "target")
        {
            problems.push(problem);
            load.target = Some(self.target);
        }
        let may_choose = load.options.is_none() && !self.options.is_empty();
        if may_choose && let Some(problem) = error(load, "options") {
            problems.push(problem);
            if let Some(test) = filter.filter(|_| load.filter.is_none()) {
                problems.push(message!("{}: the rows that break `{test}` seem to be failed runs", sheet.name(); "`where` leaves them out"));
                load.filter = Some(test);
            }
            load.options = Some(self.options);
            load.context.extend(self.context);
        } else if !self.context.is_empty()
            && let Some(problem) = error(load, "duplicates")
        {
            problems.push(problem);
            load.context.extend(self.context);
        }
        problems
    }
}

/// Most tables have their options first and their measurements last, which settles some doubts.
fn follow_neighbours(sheet: &Sheet, parts: &mut [(usize, Part)]) {
    let is = |(at, part): (usize, Part), wanted, test: fn(&Column) -> bool| {
        part == wanted && sheet.columns[at].role == Role::Unknown && test(&sheet.columns[at])
    };
    let is_surely_set = |&it: &(usize, Part)| {
        it.1 == Part::Option && !is(it, Part::Option, numbers::could_be_measured)
    };
    let Some(last) = parts.iter().rposition(is_surely_set) else { return };
    let (among_options, rest) = parts.split_at_mut(last);
    let is_doubtful = |it: &(usize, Part)| is(*it, Part::Measured, numbers::could_be_set);
    // A log may have its columns in any order, and then the order says nothing.
    if among_options.iter().all(|it| it.1 != Part::Measured || is_doubtful(it))
        && rest.iter().any(|it| it.1 == Part::Measured)
    {
        among_options
            .iter_mut()
            .filter(|it| it.1 == Part::Measured)
            .for_each(|it| it.1 = Part::Option);
    }
    let after = rest.iter_mut().skip_while(|it| it.1 != Part::Measured);
    after.filter(|it| it.1 == Part::Option).for_each(|it| it.1 = Part::Measured);
}

/// The first that is marked, or named like one. Otherwise the last that was measured, or the last with numbers.
fn likeliest_target(sheet: &Sheet, parts: &[(usize, Part)]) -> Result<usize> {
    let with = |wanted: &[Part]| {
        let columns = parts.iter().filter(|it| wanted.contains(&it.1)).map(|it| it.0);
        columns.filter(|&at| is_numeric(&sheet.columns[at])).collect_vec()
    };
    let (measured, set) = (
        with(&[Part::Measured, Part::Ignored(UNCLEAN)]),
        with(&[Part::Option, Part::Ignored(UNIQUE)]),
    );
    let named = |among: &[usize], test: fn(&str) -> bool| {
        among.iter().copied().find(|&at| test(&sheet.columns[at].name))
    };
    named(&measured, |name| marked_as_higher(name).is_some())
        .or_else(|| named(&measured, naming::sounds_like_target))
        .or_else(|| named(&measured, naming::sounds_observed))
        .or(measured.last().copied())
        .or_else(|| {
            // A column such as `time` that cannot be used is no reason to take a setting.
            let is_meant = |column: &Column| naming::sounds_like_target(&column.name) && !is_dated(column);
            let is_other_meant = parts.iter().any(|it| !set.contains(&it.0) && is_meant(&sheet.columns[it.0]));
            set.last().copied().filter(|_| !is_other_meant)
        })
        .ok_or_else(|| {
            let names = listed(sheet.columns.iter().map(|it| &it.name));
            message!("target" => "{}: no column holds measured numbers that vary; the columns are {names}", sheet.name(); "name the measured one with {}", quoted("--target"))
        })
}

/// An option or context that is often empty for no reason would cost too many rows.
fn leave_out_sparse(sheet: &Sheet, parts: &mut [(usize, Part)]) {
    let is_used = |part: &&mut (usize, Part)| matches!(part.1, Part::Option | Part::Context);
    let used = parts.iter_mut().filter(is_used).collect_vec();
    let columns = used.iter().map(|it| it.0).collect_vec();
    let mut inactive = Inactive::new(sheet, &columns);
    for (position, (at, part)) in used.into_iter().enumerate() {
        let column = &sheet.columns[*at];
        let is_textual = values::is_textual(column);
        let empty = column.map(|text, field| values::is_empty(text, field, is_textual));
        let is_many = |rows: usize| 4 * rows > sheet.rows();
        let count = empty.iter().filter(|&&it| it).count();
        if column.role != Role::Parameter
            && is_many(count)
            && (*part == Part::Context || is_many(inactive.unexplained(position, &empty).len()))
        {
            *part = Part::Ignored(SPARSE);
        }
    }
}

/// Options are compared within a context, so each must have several rows. The coarsest stay.
fn leave_out_scattered(sheet: &Sheet, parts: &mut [(usize, Part)]) {
    const FEWEST_ROWS: usize = 4;
    const MOST_CONTEXTS: usize = 200;
    let contexts = parts.iter_mut().filter(|it| it.1 == Part::Context);
    let mut kept = Vec::new();
    for (at, part) in contexts.sorted_by_key(|it| sheet.columns[it.0].occurring().count()) {
        kept.push(*at);
        let count = crate::load::suspects::row_hashes(&kept, sheet).into_iter().unique().count();
        if count > (sheet.rows() / FEWEST_ROWS).clamp(2, MOST_CONTEXTS) {
            kept.pop();
            *part = Part::Ignored(SCATTERED);
        }
    }
}
