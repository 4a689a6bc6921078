//! The valid combinations of some options of a space, in the forms that samplers need.

mod choice;
mod finder;
mod scattered;
mod slices;
mod strata;

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, OnceLock};

use num_bigint::BigUint;
use num_traits::ToPrimitive;

pub use choice::BackEnd;
pub(crate) use choice::{Attempts, Effort, too_hard};
pub(crate) use finder::Finder;
pub(crate) use slices::Slices;
pub(crate) use strata::{Pool, Strata, Taken};

use crate::decomposition::Decomposition;
use crate::diagram::{Diagram, Weights};
use crate::error::{Result, refuse};
use crate::logic::{Phase, Solver};
use crate::option::Literal;
use crate::{ConfigOption, Configurations, Space};

/// The most configurations that a sample, a join or a listing may hold.
const MAX_ROWS: usize = 10_000_000;
/// The most rows times options that they may hold.
pub const MAX_ENTRIES: usize = 250_000_000;

/// What a space remembers about one projection.
#[derive(Default)]
pub(crate) struct Derived {
    diagram: Attempts<Diagram>,
    decomposition: Attempts<Arc<Decomposition>>,
    /// By effort.
    counts: [OnceLock<Result<BigUint>>; 2],
    listing: OnceLock<Option<Configurations>>,
    strata: Mutex<BTreeMap<Weights, Arc<Strata>>>,
}

pub(crate) struct Projection<'a> {
    pub space: &'a Space,
    /// Ascending indexes in the space. Rows and literals count positions in this list.
    pub options: Vec<u32>,
    derived: Arc<Derived>,
}

impl<'a> Projection<'a> {
    pub fn new(space: &'a Space, options: &[u32], derived: Arc<Derived>) -> Self {
        Self { space, options: options.to_vec(), derived }
    }

    pub fn option(&self, position: usize) -> &'a ConfigOption {
        &self.space.options()[self.options[position] as usize]
    }

    /// The ascending levels that the option at `position` has in some valid row.
    pub fn live_levels(&self, position: usize) -> Result<&'a [u32]> {
        Ok(&self.space.exact_live_levels()?[self.options[position] as usize])
    }

    fn is_whole(&self) -> bool {
        self.options.len() == self.space.options().len()
    }

    pub fn count(&self) -> Result<BigUint> {
        self.count_within(Effort::Quick).or_else(|_| self.count_within(Effort::Full))
    }

    pub fn count_within(&self, effort: Effort) -> Result<BigUint> {
        let count = || match self.table() {
            Some(rows) => Ok(rows.len().into()),
            None if self.space.has_ranges() => self.space.count_with_ranges(&self.options, effort),
            None => self.count_of_model(effort),
        };
        self.derived.counts[effort as usize].get_or_init(count).clone()
    }

    /// All rows, if they are a table's or few enough to be worth keeping in memory.
    pub fn listing(&self) -> Option<&Configurations> {
        const LISTED_ENTRIES: usize = 8_000_000;
        let list = || match &self.space.rows {
            Some(rows) => Some(rows.project(&self.options).into_sorted()),
            // A list would stand in for the back end that is under test.
            None if self.space.back_end.is_some() => None,
            None => {
                let entries = self.count().ok()? * self.options.len();
                (entries <= LISTED_ENTRIES.into()).then(|| self.all().ok())?
            }
        };
        match &self.space.rows {
            Some(rows) if self.is_whole() => Some(rows),
            _ => self.derived.listing.get_or_init(list).as_ref(),
        }
    }

    /// All rows, sorted, if the space is a table's.
    pub fn table(&self) -> Option<&Configurations> {
        self.space.rows.as_ref().and_then(|_| self.listing())
    }

    pub fn all(&self) -> Result<Configurations> {
        if let Some(rows) = self.table() {
            return Ok(rows.clone());
        }
        if self.space.has_ranges() {
            return self.space.all_with_ranges(&self.options);
        }
        check_rows(&self.count()?, self.options.len(), "listing the space", "draw a sample of it")?;
        let mut rows = Configurations::new(self.options.clone());
        self.compiled(Effort::Full)?.for_each_row(|row| {
            rows.push(row);
            true
        });
        Ok(rows)
    }

    /// The rows by their distance under `weights`.
    pub fn strata(&self, weights: Weights) -> Result<Arc<Strata>> {
        let mut known = self.derived.strata.lock().unwrap_or_else(|poison| poison.into_inner());
        if !known.contains_key(&weights) {
            known.insert(weights.clone(), Arc::new(Strata::new(self, weights.clone())?));
        }
        Ok(known[&weights].clone())
    }

    pub fn solver(&self, phase: Phase) -> Solver<'_> {
        Solver::new(self.space.cnf(), &self.options, phase)
    }

    /// The indexes of the valid ones among `rows`.
    pub fn valid_rows(&self, rows: &Configurations) -> Result<Vec<u32>> {
        let valid: Vec<bool> = if self.is_whole() && self.space.rows.is_none() {
            self.space.broken_rules(rows).iter().map(Option::is_none).collect()
        } else if self.space.has_ranges() && self.space.rows.is_none() {
            return self.space.valid_with_ranges(rows);
        } else if let Ok(valid) = self.any_compiled(Effort::Quick) {
            rows.iter().map(|row| valid.contains(row)).collect()
        } else {
            let mut solver = self.solver(Phase::Off);
            let is_valid = |row| Ok(solver.solve(&Literal::all_of(row))?.is_some());
            rows.iter().map(is_valid).collect::<Result<_>>()?
        };
        Ok((0..).zip(valid).filter_map(|(row, valid)| valid.then_some(row)).collect())
    }
}

pub(crate) fn most_rows(options: usize) -> usize {
    MAX_ROWS.min(MAX_ENTRIES / options.max(1))
}

/// Refuses more rows than the limits allow, before any is made.
pub(crate) fn check_rows(rows: &BigUint, options: usize, what: &str, cure: &str) -> Result<usize> {
    let limit = most_rows(options);
    match rows.to_usize() {
        Some(rows) if rows <= limit => Ok(rows),
        _ => {
            let rows = match rows.to_string() {
                digits if digits.len() > 30 => format!("over 1e{}", digits.len() - 1),
                digits => digits,
            };
            refuse!(
                "{what} would take {rows} rows, but the limit for {options} options is {limit}";
                "{cure}"
            )
        }
    }
}
