//! The rows and cells that `where` leaves, and how many of those cells have a result.

use itertools::Itertools;
use knobwise_engine::{Cell, Completeness, Message, TABLE, Upstream};
use knobwise_expr::{Expr, Value};
use knobwise_frame::Values;
use knobwise_wording::{self as wording, message};

use super::derived::{DERIVED, Derived};
use super::input::{Input, Part};
use super::origins::Origins;
use super::trail::Content;
use super::{Design, Filter, Findings, Named, STATISTICS, Selection, about, strs};

/// What `where` leaves of an input.
pub(super) struct Kept {
    pub rows: Vec<u32>,
    pub notes: Vec<Message>,
    pub completeness: Completeness,
    /// Of the cells that have a result, those whose result has no rows.
    pub empty_cells: usize,
}

impl Kept {
    pub fn of(input: &Input, part: &Part, condition: Option<&Expr>) -> anyhow::Result<Self> {
        let (frame, members, member_of_row) = (&input.frame, &part.members, &input.members);
        let rows = match condition {
            Some(condition) => {
                frame.rows_where(condition).map_err(|error| about("where", error))?
            }
            None => (0..frame.rows() as u32).collect(),
        };
        let mut notes = Vec::new();
        for (name, text) in condition.into_iter().flat_map(Expr::compared_texts) {
            if let Values::Text(entries) = frame.values(name)? {
                notes.extend(wording::note_on_absent(
                    name,
                    text,
                    entries.iter().flatten().map(|entry| &**entry),
                ));
            }
        }

        // A cell without results counts unless its labels alone show that `where` excludes it.
        let mut counts = vec![None; members.len()];
        for &member in member_of_row.iter().dedup().filter(|&&it| members[it].is_present()) {
            counts[member] = Some(false);
        }
        rows.iter().for_each(|&row| counts[member_of_row[row as usize]] = Some(true));
        let labels = label_columns_of(input, members);
        let counted = members.iter().zip(counts).filter(|(member, counts)| {
            counts.unwrap_or_else(|| {
                condition.is_none_or(|condition| may_satisfy(member, condition, &labels))
            })
        });
        let (mut own, mut inherited, mut empty_cells) = (Completeness::default(), Vec::new(), 0);
        for (member, counts) in counted {
            own.expected += 1;
            if !member.is_present() {
                continue;
            }
            own.present += 1;
            empty_cells += usize::from(counts.is_none());
            if *member.kind() == STATISTICS {
                inherited.push(member.load::<Findings>()?.completeness());
            } else if *member.kind() == DERIVED {
                let derived = member.load::<Derived>()?;
                inherited.push(derived.completeness());
                empty_cells += derived.past.empty_cells;
            }
        }
        // Tables of statistics and derived ones pass on the cells that they rest on.
        let completeness = match own.is_whole() && !inherited.is_empty() {
            true => least_complete(inherited.into_iter()),
            false => own,
        };
        Ok(Self { rows, notes, completeness, empty_cells })
    }
}

/// The one that lacks the most cells, or else has the most.
pub(super) fn least_complete(all: impl Iterator<Item = Completeness>) -> Completeness {
    all.max_by_key(|each| (each.expected - each.present, each.expected)).unwrap_or_default()
}

/// Those of the input that are the members' own, and not passed on by a derived table.
fn label_columns_of(input: &Input, members: &[Upstream]) -> Vec<String> {
    if input.trail.is_some() { label_columns(members) } else { input.labels() }
}

impl Selection {
    /// The rows of `input` that satisfy `where`.
    pub(super) fn select(
        part: &Part,
        filter: &Filter,
        input: Input,
        origins: Origins,
        design: Design,
        named: Named,
    ) -> anyhow::Result<Self> {
        let grouping = design.grouping();
        let input = input.spelled_alike(part, &grouping)?;
        let frame = &input.frame;
        for &(parameter, columns) in named {
            columns
                .iter()
                .try_for_each(|column| frame.select(&[column]).map(drop))
                .map_err(|error| about(parameter, error))?;
        }
        frame.select(&strs(&grouping))?;
        let condition = filter.r#where.as_deref();
        let Kept { mut rows, mut notes, completeness, empty_cells } =
            Kept::of(&input, part, condition)?;
        let failures = input.trail.as_ref().filter(|trail| trail.has_failures());
        let failures = failures.map(|trail| (trail, trail.of_columns(strs(design.metrics))));
        let are_present = part.members.iter().map(Upstream::is_present).collect_vec();
        let is_present = |row: u32| match &failures {
            Some((trail, basis)) => !trail.is_absent(basis, row as usize),
            None => are_present[input.members[row as usize]],
        };
        if !rows.iter().any(|&row| is_present(row)) {
            let error = condition.map_or(Message::new("the input has no rows"), |condition| {
                let held = frame.describe_named_columns(condition);
                message!("where" => "`where` leaves no row of the input{held}")
            });
            return Err(error.into());
        }
        notes.extend(
            (empty_cells > 0)
                .then(|| message!("{empty_cells} of the cells that it reads have no rows")),
        );
        notes.extend(input.facts.iter().map(Message::new));

        // A failed cell keeps its group in the table, as long as its labels say which that is.
        let labels = input.labels();
        if !input.keys.resolved(strs(&grouping)).iter().all(|name| labels.contains(name)) {
            rows.retain(|&row| is_present(row));
        }
        let is_present = rows.iter().map(|&row| is_present(row)).collect();
        let is_table = match &input.trail {
            Some(trail) => trail.sources.iter().all(|source| source.content == Content::Table),
            None => part.members.iter().all(|member| *member.kind() == TABLE),
        };
        let keys = &input.keys;
        Ok(Self {
            frame: frame.take(&rows),
            keys: labels
                .iter()
                .chain(&keys.options)
                .chain(&keys.repetition)
                .unique()
                .cloned()
                .collect(),
            label_columns: labels.len(),
            is_from_file: is_table && origins.steps.is_empty(),
            known: input.keys,
            inferred_keys: Vec::new(),
            origins: origins.take(&rows),
            is_present,
            completeness,
            empty_cells,
            has_lost_cases: false,
            notes,
            named: named
                .iter()
                .flat_map(|&(parameter, columns)| {
                    columns.iter().map(move |column| (column.clone(), parameter))
                })
                .collect(),
        })
    }
}

/// The sweep columns that any of `members` has.
pub(crate) fn label_columns(members: &[Upstream]) -> Vec<String> {
    let names = members.iter().flat_map(Upstream::labels).map(|(name, _)| name);
    names.unique().map(Into::into).collect()
}

/// The members of a gather, but for those whose labels show that `where` excludes them.
pub(crate) fn chosen_members<'a>(cell: &'a Cell) -> anyhow::Result<Vec<Upstream<'a>>> {
    let mut members = cell.members();
    if let Some(condition) = cell.parameters::<Filter>()?.r#where {
        let columns = label_columns(&members);
        members.retain(|member| may_satisfy(member, &condition, &columns));
    }
    Ok(members)
}

fn may_satisfy(member: &Upstream, condition: &Expr, label_columns: &[String]) -> bool {
    let labels = member.labels();
    let value = |column: usize| {
        let label = labels.iter().find(|(name, _)| *name == label_columns[column]);
        label.map_or(Value::Null, |(_, value)| value.operand())
    };
    let parts =
        if let Expr::And(parts) = condition { parts } else { std::slice::from_ref(condition) };
    // A cell's labels do not say which of several steps it belongs to.
    let mut decidable = parts.iter().filter(|part| !part.names().contains(&"step"));
    decidable.all(|part| {
        part.bind(label_columns).map_or(true, |bound| bound.test(&value).unwrap_or(true))
    })
}
