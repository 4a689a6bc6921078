//! Encodings: ways to show the same level codes as columns.

use foldhash::HashSet;
use knobwise_expr::{Expr, Value};
use knobwise_numeric::{Feature, Features};
use serde::{Deserialize, Serialize};

use crate::error::{Result, refuse};
use crate::option::Literal;
use crate::{ConfigOption, Configurations, Domain, Space};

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
    /// Only departures from the default, ascending by option, so equal views are equal values.
    changed: Vec<(u32, Resolved)>,
}

/// One column of an encoding: a function of one option's level.
#[derive(Clone, Debug, PartialEq)]
pub struct Column {
    pub name: String,
    /// The option's index in the space.
    pub option: u32,
    /// The option's position in a row.
    pub position: usize,
    pub cells: Cells,
}

/// What a column holds for each level of its option.
#[derive(Clone, Debug, PartialEq)]
pub enum Cells {
    /// 1 at this level and 0 at the others.
    Is(u32),
    /// 0 at this level, if there is one, and 1 at the others.
    IsNot(Option<u32>),
    Numbers(Vec<f64>),
    Texts(Vec<String>),
}

impl Column {
    pub fn value(&self, level: u32) -> Value<'_> {
        match &self.cells {
            Cells::Is(on) => Value::Number(f64::from(level == *on)),
            Cells::IsNot(off) => Value::Number(f64::from(Some(level) != *off)),
            Cells::Numbers(values) => Value::Number(values[level as usize]),
            Cells::Texts(labels) => Value::Text(&labels[level as usize]),
        }
    }

    /// The test that a binary column is 1.
    pub(crate) fn switch(&self) -> Option<Literal> {
        match self.cells {
            Cells::Is(on) => Some(Literal::is(self.position, on)),
            Cells::IsNot(off) => {
                Some(!Literal::is(self.position, off.unwrap_or(Literal::NO_LEVEL)))
            }
            _ => None,
        }
    }

    /// A feature without rows, and for a numeric one, its code for each level of the option.
    fn feature(&self, rows: usize) -> (Feature, Vec<u32>) {
        let (name, codes) = (self.name.clone(), Vec::with_capacity(rows));
        match &self.cells {
            Cells::Numbers(values) => {
                let ranks = Feature::from_values(name, values);
                (Feature { name: ranks.name, levels: ranks.levels, codes }, ranks.codes)
            }
            _ => (Feature { name, levels: vec![0.0, 1.0], codes }, Vec::new()),
        }
    }
}

impl Encoding {
    /// Gives `form` to one option. `Scaled` and `Extremes` show a categorical option as text.
    pub fn set(&mut self, space: &Space, index: u32, form: Form) -> Result<()> {
        let option = &space.options()[index as usize];
        let resolved = match form {
            Form::OneHot if option.levels() > MAX_ONE_HOT_LEVELS => refuse!(
                "`{}` has {} values, but one-hot encoding takes at most {MAX_ONE_HOT_LEVELS}", option.name, option.levels();
                "encode this option as `numeric`"
            ),
            Form::OneHot if !option.is_binary() => Resolved::OneHot,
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

    /// The columns that a table over `options` shows.
    pub fn columns(&self, space: &Space, options: &[u32]) -> Vec<Column> {
        self.columns_with(space, options, false)
    }

    /// The columns of [`Self::features`]. Categorical options are one-hot, having no order.
    pub fn feature_columns(&self, space: &Space, options: &[u32]) -> Vec<Column> {
        self.columns_with(space, options, true)
    }

    pub fn features(&self, space: &Space, rows: &Configurations) -> Features {
        // A pass over all rows for each column would leave the processor's cache.
        const BLOCK: usize = 128;
        let columns = self.feature_columns(space, rows.options());
        let mut features: Vec<_> =
            columns.iter().map(|column| column.feature(rows.len())).collect();
        for start in (0..rows.len()).step_by(BLOCK) {
            for (column, (Feature { codes, .. }, ranks)) in columns.iter().zip(&mut features) {
                let levels = rows.part_of_column(column.position, start, BLOCK);
                match column.switch() {
                    Some(switch) => {
                        codes.extend(levels.map(|level| u32::from(switch.admits(level))))
                    }
                    None => codes.extend(levels.map(|level| ranks[level as usize])),
                }
            }
        }
        Features::new(rows.len(), features.into_iter().map(|(feature, _)| feature).collect())
    }

    fn columns_with(&self, space: &Space, options: &[u32], numbers_only: bool) -> Vec<Column> {
        let mut taken: Option<HashSet<String>> = None;
        let mut columns = Vec::new();
        for (position, &index) in options.iter().enumerate() {
            let option = &space.options()[index as usize];
            let mut push =
                |name, cells| columns.push(Column { name, option: index, position, cells });
            let resolved = self.resolved(index, option);
            let (own, with_members) = match (&option.domain, resolved) {
                (_, Resolved::OneHot) => {
                    let has_parent = option.one_hot.as_ref().is_none_or(|group| group.has_parent);
                    (has_parent.then_some(Cells::IsNot(option.off)), true)
                }
                (Domain::Binary, _) => (Some(Cells::Is(1)), false),
                (Domain::Categorical(_), _) if numbers_only => {
                    (option.off.map(|off| Cells::IsNot(Some(off))), true)
                }
                (Domain::Categorical(labels), _) => (Some(Cells::Texts(labels.clone())), false),
                (Domain::Numeric(values), _) => {
                    (Some(Cells::Numbers(numbers(values, option.off, resolved))), false)
                }
            };
            own.into_iter().for_each(|cells| push(option.name.clone(), cells));
            for level in option.on_levels().take_while(|_| with_members) {
                let given =
                    option.one_hot.as_ref().and_then(|group| group.members[level as usize].clone());
                let name = given.unwrap_or_else(|| {
                    let taken = taken
                        .get_or_insert_with(|| space.given_names().map(String::from).collect());
                    option.member_name(level, taken)
                });
                push(name, Cells::Is(level));
            }
        }
        columns
    }
}

fn numbers(values: &[f64], off: Option<u32>, resolved: Resolved) -> Vec<f64> {
    match resolved {
        Resolved::Scaled => {
            values.iter().map(|&v| share(v, values[0], values[values.len() - 1])).collect()
        }
        Resolved::Extremes { low, high } => {
            let (low, high) = (values[low as usize], values[high as usize]);
            let nearer = |(level, &value)| {
                if Some(level) == off { -1.0 } else { f64::from(share(value, low, high) > 0.5) }
            };
            (0..).zip(values).map(nearer).collect()
        }
        Resolved::Plain | Resolved::OneHot => values.to_vec(),
    }
}

/// How far `value` lies from `low` towards `high`. Halving first avoids overflow and is exact.
pub(crate) fn share(value: f64, low: f64, high: f64) -> f64 {
    let range = high / 2.0 - low / 2.0;
    if range > 0.0 { (value / 2.0 - low / 2.0) / range } else { 0.0 }
}
