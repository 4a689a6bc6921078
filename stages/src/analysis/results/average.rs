//! Averaging columns away, one after the other.

use itertools::Itertools;
use knobwise_frame::{Column, Values};
use knobwise_wording::{self as wording, message, require};

use super::{Selection, observed, strs};

impl Selection {
    /// Each of `away` is a column or a step. Those in `grouping` and `metrics` stay in any case.
    pub(super) fn averaged(
        mut self,
        away: &[String],
        grouping: &[String],
        metrics: &[String],
    ) -> anyhow::Result<Self> {
        if away.is_empty() {
            return Ok(self);
        }
        let columns: Vec<String> = self.frame.names().into_iter().map(Into::into).collect();
        for name in away {
            require!(
                !grouping.contains(name) && !metrics.contains(name),
                "average" => "`{name}` is averaged away, but also used";
                "remove it from `average`"
            );
            if !columns.iter().any(|column| belongs_to(column, name)) {
                let error = message!("average" => "`average` names `{name}`, which is neither a column nor a step with a sweep");
                return Err(error.advise(wording::suggestion(name, &columns)).into());
            }
        }
        let named =
            columns.iter().filter(|column| away.iter().any(|name| belongs_to(column, name)));
        let has_guessed = self.complete_keys(grouping, &named.cloned().collect_vec(), metrics)?;
        for name in away {
            self.keys.retain(|key| {
                grouping.contains(key) || metrics.contains(key) || !belongs_to(key, name)
            });
            let groups = self.frame.groups(&strs(&self.keys))?;
            self = self.merged(&groups, metrics)?;
        }
        if has_guessed && !self.keys.is_empty() {
            self.notes.push(message!(
                "averaging leaves one row for each combination of `{}`",
                self.keys.join("`, `")
            ));
        }
        Ok(self)
    }

    /// Adds the columns `kept` and `averaged` to the keys, and says whether it had to guess at
    /// further ones: each that tells more rows apart, of which fractions must mostly repeat.
    pub(crate) fn complete_keys(
        &mut self,
        kept: &[String],
        averaged: &[String],
        metrics: &[String],
    ) -> anyhow::Result<bool> {
        let (frame, rows) = (&self.frame, self.frame.rows());
        let cases = |keys: &[String]| frame.count_groups(&strs(keys));
        // A file's seeds may tell its rows apart all alone, and so hide its other categories.
        let keeps_all_text =
            self.known.row_key.is_none() && averaged.iter().any(|name| !self.keys.contains(name));
        self.keys = self.keys.iter().chain(kept).chain(averaged).unique().cloned().collect();
        let (given, mut known) = (self.keys.len(), cases(&self.keys)?);
        let mut columns =
            if keeps_all_text || known < rows { frame.head(0).columns() } else { Vec::new() };
        columns.retain(|Column { name, .. }| {
            let is_outcome = metrics.contains(name) || self.known.computed.contains_key(name);
            !self.keys.contains(name) && !is_outcome
        });
        columns.sort_by_key(|column| match column.values {
            _ if self.known.row_key.as_ref() == Some(&column.name) => 0,
            Values::Text(_) | Values::Bool(_) => 1,
            Values::Int(_) if counts_repetitions(&column.name) => 2,
            Values::Int(_) => 3,
            Values::Float(_) => 4,
        });
        let mut identifiers = Vec::new();
        for Column { name, values } in columns {
            let distinct = || cases(std::slice::from_ref(&name));
            let is_category =
                keeps_all_text && matches!(values, Values::Text(_)) && distinct()? < rows;
            let may_split =
                known < rows && (!matches!(values, Values::Float(_)) || 2 * distinct()? <= rows);
            if may_split && self.known.row_key.as_ref() != Some(&name) && distinct()? == rows {
                identifiers.push(name);
            } else if is_category || may_split {
                self.keys.push(name);
                let finer = cases(&self.keys)?;
                if !is_category && finer == known {
                    self.keys.pop();
                }
                known = finer;
            }
        }
        // A run's id or time tells all rows apart, and would hide the columns that name its case.
        self.keys.extend(identifiers.into_iter().next().filter(|_| known < rows));
        Ok(self.keys.len() > given)
    }

    /// The keys in which rows differ that agree in the columns `grouping`.
    pub(crate) fn varying_keys(&self, grouping: &[String]) -> anyhow::Result<Vec<String>> {
        let mut varying = Vec::new();
        let others = self.keys.iter().filter(|key| !grouping.contains(key)).collect_vec();
        let groups =
            if others.is_empty() { 0 } else { self.frame.count_groups(&strs(grouping))? };
        for key in others {
            if self.frame.count_groups(&[strs(grouping), vec![key]].concat())? > groups {
                varying.push(key.clone());
            }
        }
        Ok(varying)
    }

    /// One row for each of `groups`, with the keys of its first row and the means of `metrics`.
    pub(super) fn merged(self, groups: &[Vec<u32>], metrics: &[String]) -> anyhow::Result<Self> {
        let counted = |rows: &Vec<u32>| {
            let present = rows.iter().copied().filter(|&row| self.is_present[row as usize]);
            self.without_copies(&present.collect_vec())
        };
        let counted = groups.iter().map(counted).collect_vec();
        let mut means = Vec::new();
        for metric in metrics.iter().filter(|metric| !self.keys.contains(metric)) {
            let numbers = self.numbers(metric)?;
            let own_values = |rows: &Vec<u32>| match self.origins.of_metric(metric) {
                Some(own) => observed(&numbers, &own.without_copies(rows)),
                None => observed(&numbers, rows),
            };
            means.push(Column::new(
                metric,
                counted.iter().map(|rows| Some(own_values(rows)?.mean())),
            ));
        }
        let firsts: Vec<u32> = groups.iter().map(|rows| rows[0]).collect();
        let frame = self.frame.select(&strs(&self.keys))?.take(&firsts).with_columns(means)?;
        let is_present = counted.iter().map(|rows| !rows.is_empty()).collect();
        Ok(Self { frame, is_present, origins: self.origins.merged(&counted), ..self })
    }
}

/// Such a column goes before other whole numbers, which may be outcomes that differ by chance.
pub(super) fn counts_repetitions(column: &str) -> bool {
    const WORDS: [&str; 7] = ["seed", "run", "rep", "repeat", "repetition", "trial", "fold"];
    let name = column.to_lowercase();
    let last_word = name.rsplit(|char: char| !char.is_alphabetic()).next();
    last_word.is_some_and(|word| WORDS.contains(&word))
}

/// Whether the column is `name`, or a sweep column of the step `name`.
pub(super) fn belongs_to(column: &str, name: &str) -> bool {
    column.strip_prefix(name).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}
