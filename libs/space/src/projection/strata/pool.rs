//! The rows of one stratum that a sampler draws from, and those that it has drawn.

use std::sync::Arc;

use num_bigint::BigUint;

use super::{at_rank, condition};
use crate::Configurations;
use crate::configurations::DistinctRows;
use crate::decomposition::Numbered;
use crate::diagram::{Diagram, Paths, Through, Weights};
use crate::error::Result;
use crate::option::Literal;

/// Some rows, numbered from 0.
pub enum Pool<'a> {
    Listed(&'a Configurations, &'a [u32]),
    Filtered(&'a Configurations, Arc<[u32]>),
    Counted { diagram: &'a Diagram, weights: &'a Weights, down: &'a Paths, stratum: usize },
    Through(Through<'a>),
    Numbered { rows: &'a Numbered, stratum: usize, literal: Option<Literal> },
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

impl Pool<'_> {
    pub fn count(&self) -> Result<BigUint> {
        Ok(match self {
            Self::Listed(_, rows) => rows.len().into(),
            Self::Filtered(_, rows) => rows.len().into(),
            Self::Counted { down, stratum, .. } => down.totals()[*stratum].1.clone(),
            Self::Through(through) => through.count(),
            &Self::Numbered { rows, stratum, literal } => condition(rows, stratum, literal)?
                .map_or(BigUint::ZERO, |it| rows.count(stratum, &it)),
        })
    }

    /// Adds the row numbered `rank` to `taken`, unless it is there already.
    pub fn take(&self, rank: BigUint, taken: &mut Taken) -> Result<bool> {
        let Taken { rows, is_taken, row } = taken;
        let mut take_listed = |listing: &Configurations, listed: &[u32]| {
            let index = at_rank(listed, &rank);
            is_taken.resize(listing.len(), false);
            let is_new = !std::mem::replace(&mut is_taken[index], true);
            if is_new {
                rows.rows.push(listing.row(index));
            }
            Ok(is_new)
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
            &Self::Numbered { rows, stratum, literal } => {
                let condition = condition(rows, stratum, literal)?.expect("a row has that rank");
                rows.row(stratum, &condition, rank, row);
            }
        }
        Ok(rows.insert(row))
    }
}
