//! The valid rows, numbered within each distance: by list where they are few, else by counting.

use std::sync::{Arc, Mutex, OnceLock};

use foldhash::HashMap;
use itertools::Itertools;
use knobwise_wording::message;
use num_bigint::BigUint;
use num_traits::ToPrimitive;

use super::{Projection, Slices};
use crate::configurations::DistinctRows;
use crate::diagram::{Diagram, Paths, Through, Upwards, Weights};
use crate::error::Result;
use crate::option::Literal;
use crate::{Configurations, Error};

/// Only distances that some row has are counted, in ascending order.
pub enum Strata {
    Listed(Vec<Stratum>),
    Counted { weights: Weights, down: Paths, up: OnceLock<Option<Upwards>> },
}

pub struct Stratum {
    rows: Vec<u32>,
    /// Those of `rows` in which a literal holds, made when first asked for.
    by_literal: Mutex<HashMap<Literal, Arc<[u32]>>>,
    slices: OnceLock<Slices>,
}

/// Some rows, numbered from 0.
pub enum Pool<'a> {
    Listed(&'a Configurations, &'a [u32]),
    Filtered(&'a Configurations, Arc<[u32]>),
    Counted { diagram: &'a Diagram, weights: &'a Weights, down: &'a Paths, stratum: usize },
    Through(Through<'a>),
}

/// The rows drawn so far. Listed ones are told apart by their index, which needs no hashing.
pub struct Taken {
    rows: DistinctRows,
    is_taken: Vec<bool>,
    row: Vec<u32>,
}

impl Taken {
    pub fn new(options: &[u32], capacity: usize) -> Self {
        let mut rows = DistinctRows::new(options);
        rows.rows.reserve(capacity);
        Self { rows, is_taken: Vec::new(), row: vec![0; options.len()] }
    }

    pub fn rows(&self) -> &Configurations {
        &self.rows.rows
    }

    /// For a listed row that is known to be new.
    pub fn push(&mut self, row: &[u32]) {
        self.rows.rows.push(row);
    }

    /// For a row that is not listed. Says whether it is new.
    pub fn insert(&mut self, row: &[u32]) -> bool {
        self.rows.insert(row)
    }

    pub fn into_rows(self) -> Configurations {
        self.rows.rows
    }
}

fn too_many_distances() -> Error {
    Error::new(message!(
        "there are too many different distances in this space to count the rows at each";
        "sample fewer `options`, encode numeric ones as `one-hot`, or use `random`"
    ))
}

fn at_rank(listed: &[u32], rank: &BigUint) -> usize {
    listed[rank.to_usize().expect("a rank in the list")] as usize
}

impl Strata {
    pub fn new(projection: &Projection<'_>, weights: Weights) -> Result<Self> {
        let Some(listing) = projection.listing() else {
            let down = Paths::new(&projection.diagram()?.layers, &weights)
                .ok_or_else(too_many_distances)?;
            return Ok(Self::Counted { weights, down, up: OnceLock::new() });
        };
        let distance = |row: &[u32]| {
            row.iter().zip(&weights).map(|(&level, weights)| weights[level as usize]).sum::<u64>()
        };
        let by_distance = listing.iter().map(distance).zip(0..).into_group_map();
        let stratum =
            |(_, rows)| Stratum { rows, by_literal: Default::default(), slices: OnceLock::new() };
        Ok(Self::Listed(
            by_distance
                .into_iter()
                .sorted_unstable_by_key(|&(distance, _)| distance)
                .map(stratum)
                .collect(),
        ))
    }

    pub fn len(&self) -> usize {
        match self {
            Self::Listed(strata) => strata.len(),
            Self::Counted { down, .. } => down.totals().len(),
        }
    }

    pub fn count(&self, stratum: usize) -> BigUint {
        match self {
            Self::Listed(strata) => strata[stratum].rows.len().into(),
            Self::Counted { down, .. } => down.totals()[stratum].1.clone(),
        }
    }

    /// The row for each pair of a stratum and a rank.
    pub fn rows(
        &self,
        projection: &Projection<'_>,
        numbers: impl ExactSizeIterator<Item = (usize, BigUint)>,
    ) -> Result<Configurations> {
        let mut rows = Configurations::new(projection.options.clone());
        rows.reserve(numbers.len());
        match self {
            Self::Listed(strata) => {
                let listing = projection.listing().expect("listed when the strata were made");
                for (stratum, rank) in numbers {
                    rows.push(listing.row(at_rank(&strata[stratum].rows, &rank)));
                }
            }
            Self::Counted { weights, down, .. } => {
                let numbers = numbers.map(|(stratum, rank)| (down.totals()[stratum].0, rank));
                down.for_each_row(&projection.diagram()?.layers, weights, numbers, |row| {
                    rows.push(row)
                });
            }
        }
        Ok(rows)
    }

    /// If the rows are listed: all of them, the indexes of those of one stratum, and their bits.
    pub fn slices<'a>(
        &'a self,
        projection: &'a Projection<'_>,
        stratum: usize,
    ) -> Option<(&'a Configurations, &'a [u32], &'a Slices)> {
        let Self::Listed(strata) = self else { return None };
        let (listing, Stratum { rows, slices, .. }) = (projection.listing()?, &strata[stratum]);
        Some((listing, rows, slices.get_or_init(|| Slices::new(listing, rows))))
    }

    /// The rows of one stratum, or those of them in which `literal` holds.
    pub fn pool<'a>(
        &'a self,
        projection: &'a Projection<'_>,
        stratum: usize,
        literal: Option<Literal>,
    ) -> Result<Pool<'a>> {
        Ok(match self {
            Self::Listed(strata) => {
                let listing = projection.listing().expect("listed when the strata were made");
                let Stratum { rows, by_literal, .. } = &strata[stratum];
                let Some(literal) = literal else { return Ok(Pool::Listed(listing, rows)) };
                let holding = || {
                    rows.iter()
                        .copied()
                        .filter(|&row| literal.holds(listing.row(row as usize)))
                        .collect()
                };
                let mut known = by_literal.lock().unwrap_or_else(|poison| poison.into_inner());
                Pool::Filtered(listing, known.entry(literal).or_insert_with(holding).clone())
            }
            Self::Counted { weights, down, up } => {
                let diagram = projection.diagram()?;
                let Some(literal) = literal else {
                    return Ok(Pool::Counted { diagram, weights, down, stratum });
                };
                let up = up
                    .get_or_init(|| Upwards::new(diagram, weights))
                    .as_ref()
                    .ok_or_else(too_many_distances)?;
                Pool::Through(Through {
                    diagram,
                    weights,
                    down,
                    up,
                    distance: down.totals()[stratum].0,
                    literal,
                })
            }
        })
    }
}

impl Pool<'_> {
    pub fn count(&self) -> BigUint {
        match self {
            Self::Listed(_, rows) => rows.len().into(),
            Self::Filtered(_, rows) => rows.len().into(),
            Self::Counted { down, stratum, .. } => down.totals()[*stratum].1.clone(),
            Self::Through(through) => through.count(),
        }
    }

    /// Adds the row numbered `rank` to `taken`, unless it is there already.
    pub fn take(&self, rank: BigUint, taken: &mut Taken) -> bool {
        let Taken { rows, is_taken, row } = taken;
        let mut take_listed = |listing: &Configurations, listed: &[u32]| {
            let index = at_rank(listed, &rank);
            is_taken.resize(listing.len(), false);
            let is_new = !std::mem::replace(&mut is_taken[index], true);
            if is_new {
                rows.rows.push(listing.row(index));
            }
            is_new
        };
        match self {
            Self::Listed(listing, listed) => return take_listed(listing, listed),
            Self::Filtered(listing, listed) => return take_listed(listing, listed),
            Self::Counted { diagram, weights, down, stratum } => {
                let number = std::iter::once((down.totals()[*stratum].0, rank));
                down.for_each_row(&diagram.layers, weights, number, |found| {
                    row.copy_from_slice(found)
                });
            }
            Self::Through(through) => through.row(rank, row),
        }
        rows.insert(row)
    }
}
