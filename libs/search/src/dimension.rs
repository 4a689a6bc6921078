//! Dimensions, and how their values become the coordinates that models see.

use knobwise_numeric::{Random, is_whole};

use crate::error::{Error, expect_count};

/// A value for each dimension, or `None` where it is inactive.
pub type Point = Vec<Option<f64>>;

/// The coordinate of an inactive dimension. All others lie between 0 and 1.
pub(crate) const INACTIVE: f64 = -1.0;

#[derive(Clone, Debug, PartialEq)]
pub enum Dimension {
    /// So many choices in no order. A point holds the index of one.
    Categorical(usize),
    /// Numbers, ascending. Only their order counts, so powers of two need no log scale.
    Listed(Vec<f64>),
    /// The numbers from `low` to `high`, both included.
    Range { low: f64, high: f64, is_whole: bool, is_log: bool },
}

impl Dimension {
    /// A random value, uniform on the dimension's scale.
    pub fn draw(&self, random: &mut Random) -> f64 {
        match (self, self.levels()) {
            (&Self::Range { low, high, is_whole: true, is_log: true }, _) => {
                let (from, to) = (libm::log(low - 0.5), libm::log(high + 0.5));
                libm::exp(from + random.unit() * (to - from)).round().clamp(low, high)
            }
            (_, Some(levels)) => self.level(random.below(levels)),
            (_, None) => self.value_at(random.unit()),
        }
    }

    /// How many values there are, unless they are too many to tell from a continuum.
    pub(crate) fn levels(&self) -> Option<usize> {
        match *self {
            Self::Categorical(choices) => Some(choices),
            Self::Listed(ref values) => Some(values.len()),
            Self::Range { low, high, is_whole, .. } => {
                (low == high || is_whole && high - low < 1e9).then(|| (high - low) as usize + 1)
            }
        }
    }

    pub(crate) fn level(&self, index: usize) -> f64 {
        match self {
            Self::Categorical(_) => index as f64,
            Self::Listed(values) => values[index],
            Self::Range { low, .. } => low + index as f64,
        }
    }

    pub(crate) fn is_ordered(&self) -> bool {
        !matches!(self, Self::Categorical(_)) && self.levels().is_none_or(|levels| levels > 2)
    }

    /// Whether values are so dense that no single one is of interest.
    pub(crate) fn is_continuous(&self) -> bool {
        self.is_ordered() && self.levels().is_none_or(|levels| levels > 32)
    }

    /// `None` if this is no value of the dimension.
    pub(crate) fn coordinate(&self, value: f64) -> Option<f64> {
        let share = |part: f64, all: f64| if part > 0.0 { (part / all).min(1.0) } else { 0.0 };
        match *self {
            Self::Categorical(choices) => {
                let last = (choices - 1) as f64;
                (is_whole(value) && (0.0..=last).contains(&value)).then(|| share(value, last))
            }
            Self::Listed(ref values) => {
                let index = values.partition_point(|&listed| listed < value);
                (values.get(index) == Some(&value))
                    .then(|| share(index as f64, (values.len() - 1) as f64))
            }
            Self::Range { low, high, is_whole, is_log } => {
                // Halves, since the width of a range may overflow.
                let scale = |x: f64| if is_log { libm::log(x) } else { x / 2.0 };
                ((low..=high).contains(&value) && (!is_whole || value.fract() == 0.0))
                    .then(|| share(scale(value) - scale(low), scale(high) - scale(low)))
            }
        }
    }

    /// The value nearest to a coordinate, which may lie past either end.
    pub(crate) fn value_at(&self, coordinate: f64) -> f64 {
        let share = coordinate.clamp(0.0, 1.0);
        let index = |levels: usize| (share * (levels - 1) as f64).round() as usize;
        match *self {
            Self::Categorical(choices) => index(choices) as f64,
            Self::Listed(ref values) => values[index(values.len())],
            Self::Range { low, .. } if share == 0.0 => low,
            Self::Range { high, .. } if share == 1.0 => high,
            Self::Range { low, high, is_whole, is_log } => {
                let between = |from: f64, to: f64| from * (1.0 - share) + to * share;
                let value = match is_log {
                    true => libm::exp(between(libm::log(low), libm::log(high))),
                    false => between(low, high),
                };
                if is_whole { value.round() } else { value }.clamp(low, high)
            }
        }
    }

    fn flaw(&self) -> Option<&'static str> {
        match *self {
            Self::Categorical(choices) => (choices == 0).then_some("has no choices"),
            Self::Listed(ref values) if values.is_empty() => Some("has no values"),
            Self::Listed(ref values) => (!values.iter().all(|v| v.is_finite())
                || !values.is_sorted_by(|a, b| a < b))
            .then_some("must list finite numbers, each larger than the one before"),
            Self::Range { low, high, is_whole, is_log } => {
                if !(low.is_finite() && high.is_finite() && low <= high) {
                    Some("must have finite ends, the lower one first")
                } else if is_log && low <= 0.0 {
                    Some("must start above 0 to have a log scale")
                } else {
                    (is_whole && (low.fract() != 0.0 || high.fract() != 0.0))
                        .then_some("must have whole ends to hold whole numbers")
                }
            }
        }
    }
}

pub(crate) fn check(dimensions: &[Dimension]) -> Result<(), Error> {
    dimensions.iter().enumerate().try_for_each(|(dimension, kind)| {
        kind.flaw().map_or(Ok(()), |flaw| Err(Error::Dimension { dimension, flaw }))
    })
}

/// The coordinates of a point.
pub(crate) fn locate(dimensions: &[Dimension], point: &[Option<f64>]) -> Result<Vec<f64>, Error> {
    expect_count("values in a point", dimensions.len(), point.len())?;
    point.iter().enumerate().map(|(index, &value)| place(dimensions, index, value)).collect()
}

/// The coordinate of a value in one of the dimensions.
pub(crate) fn place(all: &[Dimension], dimension: usize, value: Option<f64>) -> Result<f64, Error> {
    let Some(value) = value else { return Ok(INACTIVE) };
    all[dimension].coordinate(value).ok_or(Error::Value { dimension, value })
}
