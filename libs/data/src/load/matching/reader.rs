//! The level that each field stands for in a model's option.

use foldhash::HashSet;
use itertools::Itertools;
use knobwise_expr::Value;
use knobwise_space::{ConfigOption, Domain};
use knobwise_wording::{listed, quoted};

use crate::load::suspects::row_hashes;
use crate::load::table::Faults;
use crate::sheet::{Column, Field, Lookalike, are_spelled_alike, tidy};
use crate::{Result, Sheet};

pub(super) struct Reader<'a> {
    pub sheet: &'a Sheet,
    /// The columns of the context.
    pub context: Vec<usize>,
    pub faults: Faults,
}

impl Reader<'_> {
    /// The level in each row of a column of values. A faulty field gives level 0.
    pub fn values(&mut self, option: &ConfigOption, column: usize) -> Result<Vec<u32>> {
        let (sheet, column) = (self.sheet, &self.sheet.columns[column]);
        sheet.refuse_damaged(column)?;
        if option.is_numeric() {
            sheet.refuse_unreadable(column)?;
        }
        let lookalike = column.lookalike();
        let is_literal = match &option.domain {
            Domain::Binary | Domain::Range(_) => false,
            Domain::Numeric(_) => matches!(lookalike, Some(Lookalike::Merged(..))),
            Domain::Categorical(labels) => {
                let numerals =
                    labels.iter().filter_map(|label| Some((&**label, label.parse().ok()?)));
                lookalike.or_else(|| Lookalike::among(&option.name, numerals)).is_some()
            }
        };
        let mut levels = column.map(|text, field| level_of(option, text, field, is_literal));
        if option.is_binary() && levels.contains(&None) {
            self.rows_that_lack(column).into_iter().for_each(|row| levels[row] = Some(0));
        }
        for row in levels.iter().positions(Option::is_none) {
            self.faults.add(row, || {
                let values = match option.range() {
                    Some(_) => option.describe(),
                    None => listed(
                        (0..option.levels())
                            .filter(|&level| Some(level) != option.inactive_level())
                            .map(|level| option.text(level)),
                    ),
                };
                let found = Some(column.text(row))
                    .filter(|text| !text.is_empty())
                    .map_or("nothing".into(), quoted);
                format!(
                    "{}: found {found}, but the model allows {values}",
                    sheet.place(row, column)
                )
            });
        }
        Ok(levels.into_iter().map(Option::unwrap_or_default).collect())
    }

    /// The rows of the contexts that leave a column empty, as a release does that lacks its option.
    fn rows_that_lack(&self, column: &Column) -> Vec<usize> {
        let contexts = row_hashes(&self.context, self.sheet);
        let is_filled = |row: &usize| column.field(*row) != Field::Missing;
        let with_it: HashSet<u64> =
            (0..column.rows()).filter(is_filled).map(|row| contexts[row]).collect();
        contexts.iter().positions(|it| !self.context.is_empty() && !with_it.contains(it)).collect()
    }

    /// The level in each row of a group of switches, under the column `parent` if there is one.
    pub fn one_hot(
        &mut self,
        option: &ConfigOption,
        parent: Option<usize>,
        switches: &[(u32, usize)],
    ) -> Result<Vec<u32>> {
        let sheet = self.sheet;
        let mut levels = vec![None; sheet.rows()];
        for &(level, at) in switches {
            for row in self
                .values(&ConfigOption::new("", Domain::Binary), at)?
                .iter()
                .positions(|&on| on == 1)
            {
                if levels[row].replace(level).is_some() {
                    let place = || sheet.place(row, &sheet.columns[at]);
                    self.faults.add(row, || {
                        format!("{}: a second value of {} is on", place(), quoted(&option.name))
                    });
                }
            }
        }
        let source = &sheet.sources[sheet.columns[switches[0].1].source];
        for row in levels.iter().positions(|level| level.or(option.off).is_none()) {
            self.faults.add(row, || {
                format!("{}: no value of {} is on", source.place(row), quoted(&option.name))
            });
        }
        if let Some(parent) = parent.map(|at| &sheet.columns[at]) {
            // It is a switch above the group, or else repeats the value.
            let fields =
                parent.map(|text, field| (field.number(), level_of(option, text, field, false)));
            let agrees = |(level, (number, value)): (&Option<u32>, (Option<f64>, Option<u32>))| {
                number == Some(f64::from(level.is_some())) || value == level.or(option.off)
            };
            for row in levels.iter().zip(fields).positions(|pair| !agrees(pair)) {
                self.faults.add(row, || {
                    format!(
                        "{}: {} does not agree with the columns of its values",
                        sheet.place(row, parent),
                        quoted(parent.text(row))
                    )
                });
            }
        }
        Ok(levels.into_iter().map(|level| level.or(option.off).unwrap_or(0)).collect())
    }
}

/// With `is_literal`, `3.10` is not the value `3.1`.
pub(super) fn level_of(
    option: &ConfigOption,
    text: &str,
    field: Field,
    is_literal: bool,
) -> Option<u32> {
    let level = match &option.domain {
        Domain::Binary => [0.0, 1.0].iter().position(|&value| field.number() == Some(value)),
        _ if option.is_switch() => field.number().and_then(|number| option.level_of(Value::Number(number))).map(|level| level as usize),
        Domain::Range(_) => field.number().filter(|_| matches!(field, Field::Number(_))).and_then(|number| {
            let near = option.nearest_level(number);
            let is_near = matches!(option.value(near), Value::Number(value) if nearest(&[value], number).is_some());
            option.level_of(Value::Number(number)).or(is_near.then_some(near)).map(|level| level as usize)
        }),
        Domain::Numeric(values) => field
            .number()
            .filter(|_| matches!(field, Field::Number(_)))
            .and_then(|number| nearest(values, number)).filter(|&level| Some(level as u32) != option.inactive_level())
            .filter(|&level| !is_literal || are_spelled_alike(&option.text(level as u32), text)),
        Domain::Categorical(labels) => {
            labels.iter().position(|label| tidy(label) == text).or_else(|| {
                let alike = |label: &String| {
                    label.eq_ignore_ascii_case(text)
                        || field.number().is_some_and(|number| {
                            (label.parse() == Ok(number)
                                && (!is_literal || are_spelled_alike(label, text)))
                                || field == Field::of_word(label)
                        })
                };
                labels.iter().positions(alike).exactly_one().ok()
            })
        }
    };
    let is_off = matches!(field, Field::Missing | Field::Truth(false));
    level.map(|level| level as u32).or(option.off.filter(|_| is_off))
}

/// The value that `number` is, up to the rounding errors of the program that wrote it.
fn nearest(values: &[f64], number: f64) -> Option<usize> {
    let above = values.partition_point(|&value| value < number);
    let distance = |&level: &usize| (values[level] - number).abs();
    let level = (above.saturating_sub(1)..values.len().min(above + 1))
        .min_by(|left, right| distance(left).total_cmp(&distance(right)))?;
    let tolerance = if number.fract() == 0.0 { 0.0 } else { 1e-12 * values[level].abs() };
    (distance(&level) <= tolerance).then_some(level)
}
