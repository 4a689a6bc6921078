//! The values of an option that are too many to list. The order of fields and variants is the
//! format of the cache.

use knobwise_expr::format_number;
use knobwise_numeric::{distinct_levels, is_whole};
use serde::{Deserialize, Serialize};

use super::grid::{Decimals, Grid, MOST_DIGITS};

/// The significant digits of a drawn value on a log scale. On a linear one, the digits that it has
/// after the first of the range's width.
const DIGITS: u32 = 4;
/// Those of a whole number from a range that has more values than there are levels.
const WHOLE_DIGITS: u32 = 6;
/// A range with fewer drawable values than this gets more digits.
const LEAST_POINTS: u32 = 1000;

/// Its levels are the points of a grid, which are what is drawn, merged with a few other values.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Range {
    low: f64,
    high: f64,
    kind: Kind,
    grid: Grid,
    /// Ascending levels and their values: ends, the value for "off", and those of a table.
    others: Vec<(u32, f64)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
enum Kind {
    /// The points of the grid.
    Stepped,
    /// So many whole numbers.
    Whole(u128),
    Continuous,
}

impl Range {
    /// `low` is below `high`, and on a log scale above 0.
    pub(crate) fn continuous(low: f64, high: f64, log: bool) -> Option<Self> {
        let magnitude = |value: f64| libm::log10(value).floor() as i32;
        if low.abs().max(high.abs()) > 1e290 || (if log { low } else { high - low }) < 1e-290 {
            return None;
        }
        let grid = match log {
            true => coarsest(low, high, DIGITS, |digits| magnitude(low) + 1 - digits as i32)?,
            false => {
                Decimals { digits: MOST_DIGITS, exponent: magnitude(high - low) - DIGITS as i32 }
                    .between(low, high, 1)?
            }
        };
        Some(Self { low, high, kind: Kind::Continuous, grid, others: Vec::new() }.with([low, high]))
    }

    pub(crate) fn whole(low: i128, high: i128) -> Option<Self> {
        let kind = Kind::Whole(high.abs_diff(low).checked_add(1).filter(|_| low <= high)?);
        let (low, high) = (low as f64, high as f64);
        let every = Decimals { digits: MOST_DIGITS, exponent: 0 }.between(low, high, 1);
        let grid = every.or_else(|| coarsest(low, high, WHOLE_DIGITS, |_| 0))?;
        // A larger end may have been rounded to a number outside the range.
        let ends = [low, high].into_iter().filter(|end| end.abs() < (1u64 << 53) as f64);
        Some(Self { low, high, kind, grid, others: Vec::new() }.with(ends))
            .filter(|range| range.levels() > 0)
    }

    /// `first`, `first + step` and so on, if those are decimals of at most `decimals` places.
    pub(crate) fn stepped(first: f64, last: f64, step: f64, decimals: u32) -> Option<Self> {
        let in_units = |places: u32| {
            let unit = 10u64.pow(places) as f64;
            let fits = |value: f64| (value * unit).round() / unit == value;
            let is_small = [first, last, step].iter().all(|value| is_whole((value * unit).round()));
            (is_small && fits(first) && fits(step)).then(|| (places, (step * unit).round() as i64))
        };
        let (places, stride) =
            (0..=decimals).find_map(in_units).filter(|_| step > 0.0 && first <= last)?;
        let grid = Decimals { digits: MOST_DIGITS, exponent: -(places as i32) }
            .between(first, last, stride)?;
        let high = grid.value(grid.points - 1);
        Some(Self { low: first, high, kind: Kind::Stepped, grid, others: Vec::new() })
    }

    /// The same range, in which each of the finite `values` is a level.
    pub(crate) fn with(mut self, values: impl IntoIterator<Item = f64>) -> Self {
        let known = std::mem::take(&mut self.others).into_iter().map(|(_, value)| value);
        let mut values = distinct_levels(known.chain(values));
        values.retain(|&value| self.level_of(value).is_none());
        let placed = |(earlier, value)| (earlier + self.grid.below(value), value);
        self.others = (0..).zip(values).map(placed).collect();
        self
    }

    /// The least and the greatest value.
    pub fn ends(&self) -> (f64, f64) {
        (self.low, self.high)
    }

    pub fn is_continuous(&self) -> bool {
        self.kind == Kind::Continuous
    }

    /// Whether all its values are whole numbers.
    pub fn is_whole(&self) -> bool {
        !self.is_continuous() && self.grid.is_whole()
    }

    /// Whether the model gave it a step, as it does for the values of a list.
    pub(crate) fn is_stepped(&self) -> bool {
        self.kind == Kind::Stepped
    }

    /// How many of its values are no level. None if there is no end of them.
    pub(crate) fn unlisted(&self) -> Option<u128> {
        let inside = self.others.iter().filter(|(_, value)| (self.low..=self.high).contains(value));
        match self.kind {
            Kind::Stepped => Some(0),
            Kind::Whole(count) => {
                Some(count.saturating_sub(u128::from(self.grid.points) + inside.count() as u128))
            }
            Kind::Continuous => None,
        }
    }

    /// Whether each whole number of the range up to the value of `level` is surely a level.
    pub(crate) fn is_complete_up_to(&self, level: u32) -> bool {
        self.low.abs().max(self.value(level).abs()) <= f64::from(10u32.pow(WHOLE_DIGITS))
    }

    /// Whether `value` is one of its values, be it a level or not.
    pub fn contains(&self, value: f64) -> bool {
        (self.low..=self.high).contains(&value)
            && match self.kind {
                Kind::Stepped => self.level_of(value).is_some(),
                Kind::Whole(_) => value.fract() == 0.0,
                Kind::Continuous => true,
            }
    }

    pub(crate) fn levels(&self) -> u32 {
        self.grid.points + self.others.len() as u32
    }

    pub(crate) fn value(&self, level: u32) -> f64 {
        match self.others.binary_search_by_key(&level, |&(level, _)| level) {
            Ok(at) => self.others[at].1,
            Err(earlier) => self.grid.value(level - earlier as u32),
        }
    }

    /// As a table shows it. A whole number has all its digits, since few programs read an exponent there.
    pub(crate) fn text(&self, value: f64) -> String {
        match self.kind {
            Kind::Continuous => format!("{:?}", value + 0.0),
            _ if self.is_whole() => (value + 0.0).to_string(),
            _ => format_number(value),
        }
    }

    /// How many levels lie below `value`.
    pub(crate) fn below(&self, value: f64) -> u32 {
        self.grid.below(value) + self.others.partition_point(|&(_, other)| other < value) as u32
    }

    pub(crate) fn level_of(&self, value: f64) -> Option<u32> {
        Some(self.below(value)).filter(|&level| level < self.levels() && self.value(level) == value)
    }

    /// The level of the nearest point of the grid, or end.
    pub(crate) fn nearest(&self, value: f64) -> u32 {
        let (value, above) = (value.clamp(self.low, self.high), self.grid.below(value));
        let points = above.saturating_sub(1)..self.grid.points.min(above + 1);
        let ends = [self.low, self.high].into_iter().filter(|&end| self.level_of(end).is_some());
        let candidates = points.map(|point| self.grid.value(point)).chain(ends);
        let nearest = candidates.min_by(|a, b| (a - value).abs().total_cmp(&(b - value).abs()));
        self.below(nearest.expect("a range has a value"))
    }

    /// The stretch of numbers that round to the levels `first` to `last`.
    pub(crate) fn stretch(&self, first: u32, last: u32) -> (f64, f64) {
        let margin = if self.is_continuous() { 0.0 } else { self.grid.step() / 2.0 };
        let (least, most) = (self.low - margin, self.high + margin);
        let edge_below = |level: u32| match level {
            0 => least,
            _ if level == self.levels() => most,
            _ => match (self.value(level - 1), self.value(level)) {
                (lower, _) if lower < self.low => least,
                (_, upper) if upper > self.high => most,
                (lower, upper) => lower.midpoint(upper),
            },
        };
        (edge_below(first), edge_below(last + 1))
    }

    /// Such as `0 to 1, continuous`.
    pub(crate) fn describe(&self) -> String {
        let kind = match self.grid.step() {
            _ if self.is_continuous() => "continuous".into(),
            1.0 => "whole".into(),
            step => format!("in steps of {}", format_number(step)),
        };
        format!("{} to {}, {kind}", format_number(self.low), format_number(self.high))
    }
}

/// The grid with the fewest digits, from `least` on, that has enough points.
fn coarsest(low: f64, high: f64, least: u32, exponent: impl Fn(u32) -> i32) -> Option<Grid> {
    (least..=MOST_DIGITS).find_map(|digits| {
        let grid = Decimals { digits, exponent: exponent(digits) }.between(low, high, 1)?;
        (grid.points >= LEAST_POINTS || digits == MOST_DIGITS).then_some(grid)
    })
}
