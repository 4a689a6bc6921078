//! Encodings: ways to show the same level codes as columns.

mod column;
mod views;

use itertools::Itertools;
use knobwise_expr::Expr;

use serde::{Deserialize, Serialize};

use crate::error::{Result, refuse};

use crate::{ConfigOption, Configurations, Space};

pub(crate) use column::share;
pub use column::{Column, Entries, Scale};

/// More columns than this from one option are a mistake, such as a continuous column.
const MAX_ONE_HOT_LEVELS: u32 = 4096;

/// How a study asks for an option to be encoded. Binary options are never changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// One column of values. A categorical option is shown as text.
    Numeric,
    /// A binary column for each value, under one for the option itself.
    OneHot,
    /// One column, with the values mapped linearly onto 0 to 1.
    Scaled,
    /// One binary column: 0 for the least value and 1 for the greatest (and -1 for off).
    Extremes,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
enum Resolved {
    Plain,
    OneHot,
    Scaled,
    Extremes { low: u32, high: u32 },
}

/// The form of each option of one space. The default is the form its model or table had.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Encoding {
    /// Ascending by option. Only departures from the default, so that equal views are equal values,
    /// and numbers that were asked for as one-hot.
    changed: Vec<(u32, Resolved)>,
}

impl Encoding {
    /// Gives `form` to one option. `Scaled` and `Extremes` show a categorical option as text.
    pub fn set(&mut self, space: &Space, index: u32, form: Form) -> Result<()> {
        let option = &space.options()[index as usize];
        let resolved = match form {
            Form::OneHot if option.is_switch() => Resolved::Plain,
            Form::OneHot if option.range().is_some_and(|range| range.unlisted() != Some(0)) => {
                refuse!(
                    "the values of `{}` ({}) cannot be listed for a one-hot encoding", option.name, option.describe();
                    "encode this option as `numeric`"
                )
            }
            Form::OneHot if option.levels() > MAX_ONE_HOT_LEVELS => refuse!(
                "`{}` has {} values, but one-hot encoding takes at most {MAX_ONE_HOT_LEVELS}", option.name, option.levels();
                "encode this option as `numeric`"
            ),
            Form::OneHot => Resolved::OneHot,
            Form::Scaled if option.is_numeric() => Resolved::Scaled,
            Form::Extremes if option.is_numeric() => {
                let live = &space.exact_live_levels()?[index as usize];
                let mut on = live.iter().filter(|&&level| Some(level) != option.off);
                let low = *on.next().unwrap_or(&live[0]);
                Resolved::Extremes { low, high: *on.next_back().unwrap_or(&low) }
            }
            _ => Resolved::Plain,
        };
        if let Ok(at) = self.changed.binary_search_by_key(&index, |&(other, _)| other) {
            self.changed.remove(at);
        }
        if resolved != self.resolved(index, option) {
            let at = self.changed.partition_point(|&(other, _)| other < index);
            self.changed.insert(at, (index, resolved));
        }
        Ok(())
    }

    /// The same for a form that a study names. [`Self::as_numbers`] leaves that as it is.
    pub fn ask_for(&mut self, space: &Space, index: u32, form: Form) -> Result<()> {
        self.set(space, index, form)?;
        if form == Form::OneHot && is_spelled_out(&space.options()[index as usize]) {
            self.adopt(&Self { changed: vec![(index, Resolved::OneHot)] }, &[index]);
        }
        Ok(())
    }

    /// The encoding in which findings are worded. A number that is one-hot only because its model
    /// spells it so becomes one column.
    pub fn as_numbers(&self, space: &Space) -> Self {
        let numbers = space.options().iter().positions(is_spelled_out);
        let mut encoding =
            Self { changed: numbers.map(|at| (at as u32, Resolved::Plain)).collect() };
        encoding.adopt(self, &self.changed.iter().map(|&(index, _)| index).collect_vec());
        encoding
    }

    fn resolved(&self, index: u32, option: &ConfigOption) -> Resolved {
        match self.changed.binary_search_by_key(&index, |&(other, _)| other) {
            Ok(at) => self.changed[at].1,
            Err(_) if option.one_hot.is_some() => Resolved::OneHot,
            Err(_) => Resolved::Plain,
        }
    }

    /// Takes over the forms that `other` gives the ascending `options`.
    pub fn adopt(&mut self, other: &Self, options: &[u32]) {
        let is_adopted = |(index, _): &(u32, Resolved)| options.binary_search(index).is_ok();
        self.changed.retain(|entry| !is_adopted(entry));
        self.changed.extend(other.changed.iter().copied().filter(is_adopted));
        self.changed.sort_by_key(|&(index, _)| index);
    }

    /// Each option that is encoded as `Extremes`, and the levels that it can show.
    fn extremes(&self, space: &Space) -> impl Iterator<Item = (u32, Vec<u32>)> {
        self.changed.iter().filter_map(|&(index, resolved)| {
            let Resolved::Extremes { low, high } = resolved else { return None };
            Some((
                index,
                [low, high].into_iter().chain(space.options()[index as usize].off).collect(),
            ))
        })
    }

    /// The test that every option encoded as `Extremes` is at one of them, or off.
    pub fn restriction(&self, space: &Space) -> Option<Expr> {
        let tests = self
            .extremes(space)
            .map(|(index, levels)| space.options()[index as usize].among(levels));
        Some(Expr::all(tests)).filter(|test| *test != Expr::Bool(true))
    }

    /// Those of `rows` that satisfy [`Self::restriction`], if that applies to any of their options.
    pub fn showable(&self, space: &Space, rows: &Configurations) -> Option<Vec<u32>> {
        let placed = |(index, levels)| Some((rows.options().binary_search(&index).ok()?, levels));
        let tests: Vec<(usize, Vec<u32>)> = self.extremes(space).filter_map(placed).collect();
        let passes = |&row: &u32| {
            tests.iter().all(|(at, levels)| levels.contains(&rows.row(row as usize)[*at]))
        };
        (!tests.is_empty()).then(|| (0..rows.len() as u32).filter(passes).collect())
    }

    /// The same for a space in which ranges are lists, and so have other levels.
    pub(crate) fn without_ranges(&self, space: &Space) -> Self {
        let is_listed =
            |(index, _): &(u32, Resolved)| space.options()[*index as usize].range().is_none();
        Self { changed: self.changed.iter().copied().filter(is_listed).collect() }
    }
}

/// Whether it is a number that its model gives as one switch for each value.
fn is_spelled_out(option: &ConfigOption) -> bool {
    option.one_hot.is_some() && option.is_numeric()
}
