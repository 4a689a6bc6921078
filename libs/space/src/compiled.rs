//! What samplers may ask of the valid rows, whichever form those were compiled to.
//! [`crate::projection::Strata`] numbers them.

use itertools::Either::{Left, Right};
use knobwise_numeric::Random;
use num_bigint::BigUint;

use crate::decomposition::Decomposition;
use crate::diagram::{self, Chances, Diagram, Tied};
pub(crate) use crate::diagram::{Costs, Weights};
use crate::option::Literal;

#[derive(Clone, Copy)]
pub(crate) enum Compiled<'a> {
    Diagram(&'a Diagram),
    Decomposed(&'a std::sync::Arc<Decomposition>),
}

/// Writes a random row.
pub(crate) type Drawer<'a> = Box<dyn Fn(&mut [u32], &mut Random) + 'a>;

impl<'a> Compiled<'a> {
    /// The number of rows, where a level stands for `ways(position, level)` of them.
    pub fn weighted_count(self, ways: impl Fn(usize, u32) -> u128) -> BigUint {
        match self {
            Self::Diagram(rows) => rows.weighted_count(ways),
            Self::Decomposed(rows) => rows.weighted_count(ways),
        }
    }

    /// For each position and level, the rows that have it. Last levels that have none may be missing.
    pub fn level_counts(self) -> Vec<Vec<BigUint>> {
        match self {
            Self::Diagram(rows) => rows.level_counts(),
            Self::Decomposed(rows) => rows.level_counts(),
        }
    }

    /// Shows `visit` each position and level that some row has, at least once.
    pub fn for_each_level(self, mut visit: impl FnMut(usize, u32)) {
        match self {
            Self::Diagram(rows) => rows.layers.iter().for_each(|layer| {
                layer.all_edges().for_each(|(_, edge)| visit(layer.position, edge.level))
            }),
            Self::Decomposed(rows) => rows.for_each_level(visit),
        }
    }

    pub fn contains(self, row: &[u32]) -> bool {
        match self {
            Self::Diagram(rows) => rows.contains(row),
            Self::Decomposed(rows) => rows.contains(row),
        }
    }

    /// Shows `visit` each row, as a depth-first search meets them, while it returns true.
    pub fn for_each_row(self, visit: impl FnMut(&[u32]) -> bool) {
        match self {
            Self::Diagram(rows) => rows.for_each_row(visit),
            Self::Decomposed(rows) => rows.dnnf.for_each_solution(rows.visiting(visit)),
        }
    }

    /// A row is as likely as the product of `chance(position, level)` over its levels.
    pub fn drawer(self, chance: impl Fn(usize, u32) -> f64 + 'a) -> Drawer<'a> {
        match self {
            Self::Diagram(rows) => {
                let chances = Chances::new(rows, chance);
                Box::new(move |row, random| chances.draw(row, random))
            }
            Self::Decomposed(rows) => Box::new(rows.drawer(chance)),
        }
    }

    /// The cheapest rows in which all of `fixed` hold, if they hold in any.
    pub fn cheapest(self, costs: &'a Costs, fixed: &[Literal]) -> Option<Cheapest<'a>> {
        Some(match self {
            Self::Diagram(rows) => Cheapest::Diagram(diagram::Cheapest::new(rows, costs, fixed)?),
            Self::Decomposed(rows) => Cheapest::Decomposed(rows, rows.cheapest(costs, fixed)?),
        })
    }
}

pub(crate) enum Cheapest<'a> {
    Diagram(diagram::Cheapest<'a>),
    Decomposed(&'a Decomposition, knobwise_counting::Cheapest<'a>),
}

impl Cheapest<'_> {
    pub fn row(&self) -> Vec<u32> {
        match self {
            Self::Diagram(cheapest) => cheapest.row(),
            Self::Decomposed(rows, cheapest) => rows.cheapest_row(cheapest),
        }
    }

    /// Shows `visit` every row of the least cost, while it returns true.
    pub fn for_each_row(&self, visit: impl FnMut(&[u32]) -> bool) {
        match self {
            Self::Diagram(cheapest) => cheapest.for_each_row(visit),
            Self::Decomposed(rows, cheapest) => cheapest.for_each_solution(rows.visiting(visit)),
        }
    }

    /// For each of `extra`, a cheapest row in which it holds as well. With `random`, all such rows
    /// have the same chance.
    pub fn rows_with_each<'b>(
        &'b self,
        extra: &'b [Literal],
        random: Option<&'b mut Random>,
    ) -> impl Iterator<Item = Option<Vec<u32>>> {
        match (self, random) {
            (Self::Diagram(cheapest), None) => Left(Left(cheapest.rows_with_each(extra))),
            (Self::Diagram(cheapest), Some(random)) => {
                let tied = Tied::new(cheapest);
                Left(Right(extra.iter().map(move |&literal| tied.row_with(literal, random))))
            }
            (Self::Decomposed(rows, cheapest), random) => {
                Right(rows.rows_with_each(cheapest, extra, random))
            }
        }
    }
}
