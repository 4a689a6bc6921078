//! Rules: conjunctions of bounds on features, printed in the expression language.

mod parse;

use std::fmt;

use fixedbitset::FixedBitSet;
use itertools::Itertools;
use knobwise_expr::{format_number, quote_name};
use knobwise_numeric::Features;
use serde::{Deserialize, Serialize};

/// The levels `low..=high` of one feature: a condition as the discoverers handle it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Interval {
    pub feature: usize,
    pub low: u32,
    pub high: u32,
}

impl Interval {
    /// The narrowest interval that holds `rows`.
    pub fn around(features: &Features, feature: usize, rows: impl Iterator<Item = usize>) -> Self {
        let codes = &features.columns()[feature].codes;
        let widen =
            |(low, high): (u32, u32), row: usize| (low.min(codes[row]), high.max(codes[row]));
        let (low, high) = rows.fold((u32::MAX, 0), widen);
        Self { feature, low, high }
    }

    pub fn contains(&self, code: u32) -> bool {
        (self.low <= code) & (code <= self.high)
    }

    fn select(&self, features: &Features) -> FixedBitSet {
        let word = |codes: &[u32]| {
            let bit = |(bit, &code): (usize, &u32)| usize::from(self.contains(code)) << bit;
            codes.iter().enumerate().map(bit).fold(0, |word, bit| word | bit)
        };
        let codes = &features.columns()[self.feature].codes;
        FixedBitSet::with_capacity_and_blocks(
            codes.len(),
            codes.chunks(usize::BITS as usize).map(word),
        )
    }
}

/// Inclusive bounds on one feature; an absent one is infinite.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Condition {
    pub feature: String,
    pub least: f64,
    pub most: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rule {
    conditions: Vec<Condition>,
}

impl Rule {
    /// The rows inside all `intervals`, of which there must be some, and a rule for exactly
    /// those. Its bounds are values of these rows, and each excludes a row that no other does.
    pub(crate) fn simplest(features: &Features, intervals: &[Interval]) -> (Self, FixedBitSet) {
        let selections: Vec<_> =
            intervals.iter().map(|interval| interval.select(features)).collect();
        let rows = intersection(features.rows(), &selections);
        let mut bounds = Vec::new();
        for interval in intervals {
            let tight = Interval::around(features, interval.feature, rows.ones());
            let sides = [
                (Interval { high: u32::MAX, ..tight }, Interval { high: u32::MAX, ..*interval }),
                (Interval { low: 0, ..tight }, Interval { low: 0, ..*interval }),
            ];
            for (side, given) in sides {
                bounds.push((given.select(features).count_zeroes(..), side, side.select(features)));
            }
        }
        // Of bounds that can stand in for each other, the one that excluded more rows stays, and
        // then the lower bound: `a == 1` reads better than the `b == 0` of its alternative.
        bounds.sort_by_key(|&(excluded, side, _)| (excluded, side.high == u32::MAX, side));
        let mut place = 0;
        while place < bounds.len() {
            let others = bounds.iter().enumerate().filter(|&(other, _)| other != place);
            if intersection(features.rows(), others.map(|(_, bound)| &bound.2)) == rows {
                bounds.remove(place);
            } else {
                place += 1;
            }
        }

        let sides = bounds.iter().map(|bound| bound.1).sorted().coalesce(|a, b| {
            let both = Interval { low: a.low.max(b.low), high: a.high.min(b.high), ..a };
            if a.feature == b.feature { Ok(both) } else { Err((a, b)) }
        });
        (Self { conditions: sides.map(|side| Condition::new(features, side)).collect() }, rows)
    }

    /// The rows that satisfy the rule. The error is the name of a feature that the table lacks.
    pub fn select(&self, features: &Features) -> Result<FixedBitSet, &str> {
        let mut selections = Vec::new();
        for Condition { feature: name, least, most } in &self.conditions {
            let columns = features.columns();
            let feature = columns.iter().position(|it| it.name == *name).ok_or(name.as_str())?;
            let low = columns[feature].levels.partition_point(|level| level < least) as u32;
            let end = columns[feature].levels.partition_point(|level| level <= most) as u32;
            let (low, high) = if low < end { (low, end - 1) } else { (1, 0) };
            selections.push(Interval { feature, low, high }.select(features));
        }
        Ok(intersection(features.rows(), &selections))
    }

    pub(crate) fn of(conditions: impl IntoIterator<Item = Condition>) -> Self {
        let distinct = conditions.into_iter().unique_by(|condition| condition.feature.clone());
        Self { conditions: distinct.collect() }
    }

    pub fn constrains(&self, feature: &str) -> bool {
        self.conditions.iter().any(|condition| condition.feature == feature)
    }

    /// One for each feature that the rule constrains.
    pub fn conditions(&self) -> &[Condition] {
        &self.conditions
    }
}

fn intersection<'a>(rows: usize, sets: impl IntoIterator<Item = &'a FixedBitSet>) -> FixedBitSet {
    let mut common = FixedBitSet::with_capacity(rows);
    common.insert_range(..);
    sets.into_iter().for_each(|set| common.intersect_with(set));
    common
}

impl Condition {
    fn new(features: &Features, Interval { feature, low, high }: Interval) -> Self {
        let column = &features.columns()[feature];
        let last = column.levels.len() as u32 - 1;
        let (high, level) = (high.min(last), |code: u32| column.levels[code as usize]);
        Self {
            feature: column.name.clone(),
            least: if low > 0 || low == high { level(low) } else { f64::NEG_INFINITY },
            most: if high < last || low == high { level(high) } else { f64::INFINITY },
        }
    }
}

impl fmt::Display for Condition {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = quote_name(&self.feature);
        let bound = |value: f64| value.is_finite().then(|| format_number(value));
        match (bound(self.least), bound(self.most)) {
            (Some(least), Some(most)) if least == most => write!(out, "{name} == {least}"),
            (Some(least), Some(most)) => write!(out, "{least} <= {name} <= {most}"),
            (Some(least), None) => write!(out, "{name} >= {least}"),
            (None, Some(most)) => write!(out, "{name} <= {most}"),
            (None, None) => unreachable!("every condition excludes some row"),
        }
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}", self.conditions.iter().format(" and "))
    }
}
