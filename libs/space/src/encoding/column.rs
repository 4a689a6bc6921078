//! The columns of an encoding.

use knobwise_expr::Value;
use knobwise_numeric::Feature;

use crate::option::Literal;
use crate::{ConfigOption, Configurations};

/// A range's feature has this many evenly spread levels besides those of its rows.
const ANCHORS: usize = 17;

/// One column of an encoding: a function of one option's level.
#[derive(Clone, Debug, PartialEq)]
pub struct Column {
    pub name: String,
    /// The option's index in the space.
    pub option: u32,
    /// The option's position in a row.
    pub position: usize,
    pub entries: Entries,
    /// The level at which the option is inactive, if the column is empty there.
    pub empty: Option<u32>,
}

/// What a column holds for each level of its option.
#[derive(Clone, Debug, PartialEq)]
pub enum Entries {
    /// 1 at this level and 0 at the others.
    Is(u32),
    /// 0 at this level, if there is one, and 1 at the others.
    IsNot(Option<u32>),
    Numbers(Vec<f64>),
    Texts(Vec<String>),
    /// Numbers that are too many to list.
    Range(Box<ConfigOption>, Scale),
}

impl Column {
    pub fn value(&self, level: u32) -> Value<'_> {
        match &self.entries {
            _ if Some(level) == self.empty => Value::Null,
            Entries::Range(option, scale) => Value::Number(scale.apply(option, level)),
            Entries::Is(on) => Value::Number(f64::from(level == *on)),
            Entries::IsNot(off) => Value::Number(f64::from(Some(level) != *off)),
            Entries::Numbers(values) => Value::Number(values[level as usize]),
            Entries::Texts(labels) => Value::Text(&labels[level as usize]),
        }
    }

    /// The test that a binary column is 1.
    pub(crate) fn switch(&self) -> Option<Literal> {
        match self.entries {
            Entries::Is(on) => Some(Literal::is(self.position, on)),
            Entries::IsNot(off) => {
                Some(!Literal::is(self.position, off.unwrap_or(Literal::NO_LEVEL)))
            }
            _ => None,
        }
    }

    /// A feature without rows, and for a list of numbers, its code for each level of the option.
    /// That of a range has its codes for `rows` already, as its levels depend on them.
    pub(super) fn feature(&self, rows: &Configurations) -> (Feature, Vec<u32>) {
        let (name, codes) = (self.name.clone(), Vec::with_capacity(rows.len()));
        match &self.entries {
            Entries::Numbers(values) => {
                let ranks = Feature::from_values(name, values);
                (Feature { name: ranks.name, levels: ranks.levels, codes }, ranks.codes)
            }
            Entries::Range(option, scale) => {
                let (first, last) = option.scale_ends();
                let anchors = option.spread(ANCHORS, first, last).into_iter().chain(option.off);
                let levels = rows.column(self.position).chain(anchors);
                let values: Vec<f64> = levels.map(|level| scale.apply(option, level)).collect();
                let mut feature = Feature::from_values(name, &values);
                feature.codes.truncate(rows.len());
                (feature, Vec::new())
            }
            _ => (Feature { name, levels: vec![0.0, 1.0], codes }, Vec::new()),
        }
    }
}

/// How a column's number follows from an option's value.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Scale {
    /// Whether it starts from the logarithm.
    pub(super) is_log: bool,
    /// The numbers that become 0 and 1.
    pub(super) ends: Option<(f64, f64)>,
    pub(super) is_rounded: bool,
    /// A level that gets this number instead.
    pub(super) exception: Option<(u32, f64)>,
}

impl Scale {
    pub(super) fn apply(&self, option: &ConfigOption, level: u32) -> f64 {
        let value = option.number(level);
        let value = if self.is_log { option.scaled(value) } else { value };
        match (self.exception, self.ends) {
            (Some((excepted, number)), _) if excepted == level => number,
            (_, Some((low, high))) if self.is_rounded => f64::from(share(value, low, high) > 0.5),
            (_, Some((low, high))) => share(value, low, high),
            (_, None) => value,
        }
    }
}

/// How far `value` lies from `low` towards `high`. Halving first avoids overflow and is exact.
pub(crate) fn share(value: f64, low: f64, high: f64) -> f64 {
    let range = high / 2.0 - low / 2.0;
    if range > 0.0 { (value / 2.0 - low / 2.0) / range } else { 0.0 }
}
