//! Samplers. Each draws distinct, valid rows from the projection of a space onto some options.

mod covering;
mod d_optimal;
mod designs;
mod distance;
mod latin_hypercube;
mod lottery;
mod negative;
mod option_wise;
mod oracle;
mod plackett_burman;
mod ranks;
mod size;
mod solver;
mod stand_ins;
mod walk;
mod weighted;

use knobwise_numeric::Random;
use knobwise_wording::Message;
use num_bigint::BigUint;

pub use covering::{Coverage, Covering};
pub use d_optimal::Terms;
pub use designs::Levels;
pub use distance::{Choice, Counters};
pub use lottery::Distribution;
pub use option_wise::Ties;
pub use size::Size;

use crate::compiled::{Costs, Weights};
use crate::configurations::DistinctRows;
use crate::encoding::share;
use crate::error::Result;
use crate::option::Literal;
use crate::projection::Projection;
use crate::{Column, Configurations, Encoding, Entries, Space};

/// What one selected option adds to a distance. Every fraction up to sixteenths of it is whole.
const UNIT: u64 = 720_720;

#[derive(Clone, Debug, PartialEq)]
pub struct Sample {
    pub rows: Configurations,
    /// What the user should know, such as how many points of a design were invalid.
    pub notes: Vec<Message>,
}

impl From<DistinctRows> for Sample {
    fn from(distinct: DistinctRows) -> Self {
        distinct.rows.into()
    }
}

impl From<Configurations> for Sample {
    fn from(rows: Configurations) -> Self {
        Self { rows, notes: Vec::new() }
    }
}

impl Sample {
    fn noting(mut self, note: impl IntoIterator<Item = Message>) -> Self {
        self.notes.extend(note);
        self
    }
}

/// Where to draw from. Each method of sampling is a method of this type.
pub struct Sampler<'a> {
    projection: Projection<'a>,
    encoding: &'a Encoding,
    /// As rules see them: a one-hot encoded option is so many binary ones.
    columns: Vec<Column>,
}

impl<'a> Sampler<'a> {
    /// `options` are ascending indexes in the space.
    pub fn new(space: &'a Space, encoding: &'a Encoding, options: &[u32]) -> Self {
        Self {
            projection: space.project(options),
            encoding,
            columns: encoding.rule_columns(space, options),
        }
    }

    /// Every valid row.
    pub fn all(&self) -> Result<Sample> {
        self.space().require_listable(
            &self.projection.options,
            "use a method with a `size`, or `full-factorial` with a number of `levels`",
        )?;
        Ok(self.projection.all()?.into())
    }

    pub fn space(&self) -> &'a Space {
        self.projection.space
    }

    /// How many valid rows there are.
    pub fn count(&self) -> Result<BigUint> {
        self.projection.count()
    }

    /// The indexes of the valid ones among `rows`, which set the sampled options.
    pub fn valid(&self, rows: &Configurations) -> Result<Vec<u32>> {
        self.projection.valid_rows(rows)
    }

    fn positions(&self) -> std::ops::Range<usize> {
        0..self.projection.options.len()
    }

    /// For each position, the ascending levels that some valid row has.
    fn live_levels(&self) -> Result<Vec<&'a [u32]>> {
        self.positions().map(|position| self.projection.live_levels(position)).collect()
    }

    /// The positions of the options that have more than one valid level.
    fn varying_positions(&self) -> Result<Vec<usize>> {
        let live = self.live_levels()?;
        Ok(self.positions().filter(|&position| live[position].len() > 1).collect())
    }

    fn no_rows(&self) -> DistinctRows {
        DistinctRows::new(&self.projection.options)
    }

    /// For each column, the test that it is selected. One of numbers is selected at its greatest.
    fn switches(&self) -> Result<Vec<Literal>> {
        let selected = |column: &Column| {
            if let Some(switch) = column.switch() {
                return Ok(switch);
            }
            let off = self.projection.option(column.position).off;
            let live = self.projection.live_levels(column.position)?;
            let greatest = live.iter().rfind(|&&level| Some(level) != off);
            Ok(Literal::is(column.position, greatest.copied().unwrap_or(Literal::NO_LEVEL)))
        };
        self.columns.iter().map(selected).collect()
    }

    /// A weight of 0 for every level.
    fn no_weights(&self) -> Weights {
        self.positions()
            .map(|position| vec![0; self.projection.option(position).levels() as usize])
            .collect()
    }

    /// A row's size: 1 for each selected option, and 0 to 1 for a number, by its place in its range.
    fn weights(&self) -> Result<Weights> {
        let mut weights = self.no_weights();
        for column in &self.columns {
            let weights = &mut weights[column.position];
            match &column.entries {
                Entries::Is(level) => weights[*level as usize] += UNIT,
                Entries::IsNot(off) => (0..)
                    .zip(weights)
                    .filter(|(level, _)| Some(*level) != *off)
                    .for_each(|(_, weight)| *weight += UNIT),
                Entries::Numbers(values) => {
                    let option = self.projection.option(column.position);
                    let mut values = values.clone();
                    if option.is_log() {
                        values = (0..option.levels())
                            .map(|level| option.scaled(option.number(level)))
                            .collect();
                    }
                    if let Some(gap) = option.gap() {
                        values[gap as usize] = values.get(1).copied().unwrap_or(0.0);
                    }
                    let live = self
                        .projection
                        .live_levels(column.position)?
                        .iter()
                        .map(|&level| values[level as usize]);
                    let (low, high) =
                        (live.clone().fold(f64::MAX, f64::min), live.fold(f64::MIN, f64::max));
                    let weight = |&value: &f64| {
                        (share(value, low, high).min(1.0) * UNIT as f64).round() as u64
                    };
                    *weights = values.iter().map(weight).collect();
                }
                Entries::Texts(_) | Entries::Range(..) => {
                    unreachable!("these are lists of numbers by now")
                }
            }
        }
        Ok(weights)
    }

    /// Size times `sign`.
    fn size_costs(&self, sign: i64) -> Result<Costs> {
        let weights = self.weights()?;
        Ok(self.projection.costs(|position, level| sign * weights[position][level as usize] as i64))
    }
}

fn pick<'a, T>(items: &'a [T], random: &mut Random) -> &'a T {
    &items[random.below(items.len())]
}
