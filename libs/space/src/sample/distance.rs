//! Uniform, distance-based and diversified sampling. All three draw a distance and then a row of
//! it; for uniform sampling every row has distance 0.
//!
//! Rows come one after another from one stream, so a larger sample begins with the smaller one.

use std::collections::hash_map::Entry;

use foldhash::HashMap;
use knobwise_numeric::Random;

use super::lottery::{Distribution, Lottery};
use super::ranks::Ranks;
use super::stand_ins::FINE;
use super::walk::Walk;
use super::{Sample, Sampler, Size};
use crate::compiled::Weights;
use crate::error::Result;
use crate::option::Literal;
use crate::projection::{Pool, Strata, Taken};

/// A numeric option with more values than this is too fine for each to be worth balancing.
const MAX_BALANCED_VALUES: usize = 64;

/// Over which rows diversified sampling counts how often an option was selected.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Counters {
    PerDistance,
    Global,
}

/// How a row is chosen among those of one distance.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Choice {
    Uniform,
    /// Close to the last row of that distance, as a solver would.
    Solver,
}

impl Sampler<'_> {
    /// Exactly uniform, without replacement.
    pub fn random(&self, size: Size, seed: u64) -> Result<Sample> {
        if self.is_weighted() {
            return self.weighted_random(size, seed);
        }
        if self.has_ranges() {
            return self
                .draw_from(None, |listed| listed.random(Size::rows(self.rows_for(size)?), seed));
        }
        self.by_distance(self.no_weights(), size, seed, Distribution::Uniform)
    }

    /// A distance among those with a row left, then one of those rows.
    pub fn distance(
        &self,
        size: Size,
        seed: u64,
        distribution: Distribution,
        choice: Choice,
    ) -> Result<Sample> {
        if self.has_ranges() {
            return self.with_enough_values(FINE, size, |listed, size| {
                listed.distance(size, seed, distribution, choice)
            });
        }
        match choice {
            Choice::Uniform => self.by_distance(self.weights()?, size, seed, distribution),
            Choice::Solver => self.by_walking(self.weights()?, size, seed, distribution),
        }
    }

    /// As [`Self::distance`], but the row selects the least used option that any row left can.
    pub fn diversified_distance(
        &self,
        size: Size,
        seed: u64,
        distribution: Distribution,
        choice: Choice,
        counters: Counters,
    ) -> Result<Sample> {
        if self.has_ranges() {
            return self.with_enough_values(FINE, size, |listed, size| {
                listed.diversified_distance(size, seed, distribution, choice, counters)
            });
        }
        let size = self.counted_rows_for(size)?;
        let strata = self.projection.strata(self.weights()?)?;
        let mut random = Random::new(seed, "sample");
        let mut literals = self.balanced_literals()?;
        // Ties between equally used options go by the seed.
        random.shuffle(&mut literals);
        let mut draw = Draw::new(self, &strata, random, choice, size);
        let mut lottery = Lottery::new(strata.len(), distribution);
        let mut uses: HashMap<usize, Vec<u32>> = HashMap::default();
        // For each distance, the literals that a row still left there may satisfy.
        let mut open: HashMap<usize, Vec<usize>> = HashMap::default();
        while draw.taken.rows().len() < size {
            let stratum = lottery.draw(&mut draw.random);
            let counter = if counters == Counters::PerDistance { stratum } else { 0 };
            let uses = uses.entry(counter).or_insert_with(|| vec![0; literals.len()]);
            let open = open.entry(stratum).or_insert_with(|| (0..literals.len()).collect());
            let found = loop {
                match (0..open.len()).min_by_key(|&at| uses[open[at]]) {
                    Some(at) if draw.next(stratum, Some(literals[open[at]]))? => break true,
                    Some(at) => _ = open.remove(at),
                    None => break draw.next(stratum, None)?,
                }
            };
            if found {
                let row = draw.taken.rows().row(draw.taken.rows().len() - 1);
                uses.iter_mut()
                    .zip(&literals)
                    .for_each(|(uses, literal)| *uses += u32::from(literal.holds(row)));
            } else {
                lottery.close(stratum);
            }
        }
        Ok(draw.taken.into_rows().into())
    }

    /// What diversification balances: each option that varies, and each value of a number.
    fn balanced_literals(&self) -> Result<Vec<Literal>> {
        let mut literals = Vec::new();
        for column in &self.columns {
            let live = self.projection.live_levels(column.position)?;
            match column.switch() {
                _ if live.len() < 2 => {}
                Some(switch) => literals.extend(live.binary_search(&switch.level).map(|_| switch)),
                None if live.len() > MAX_BALANCED_VALUES => {}
                None => {
                    literals.extend(live.iter().map(|&level| Literal::is(column.position, level)))
                }
            }
        }
        Ok(literals)
    }

    pub(super) fn by_walking(
        &self,
        weights: Weights,
        size: Size,
        seed: u64,
        distribution: Distribution,
    ) -> Result<Sample> {
        let size = self.counted_rows_for(size)?;
        let strata = self.projection.strata(weights)?;
        let mut draw = Draw::new(self, &strata, Random::new(seed, "walk"), Choice::Solver, size);
        let mut lottery = Lottery::new(strata.len(), distribution);
        while draw.taken.rows().len() < size {
            let stratum = lottery.draw(&mut draw.random);
            if !draw.next(stratum, None)? {
                lottery.close(stratum);
            }
        }
        Ok(draw.taken.into_rows().into())
    }

    fn by_distance(
        &self,
        weights: Weights,
        size: Size,
        seed: u64,
        distribution: Distribution,
    ) -> Result<Sample> {
        let size = self.counted_rows_for(size)?;
        let strata = self.projection.strata(weights)?;
        let mut random = Random::new(seed, "sample");
        let mut lottery = Lottery::new(strata.len(), distribution);
        let mut ranks: HashMap<usize, Ranks> = HashMap::default();
        let number = |_| loop {
            let stratum = lottery.draw(&mut random);
            let ranks = ranks.entry(stratum).or_insert_with(|| Ranks::new(strata.count(stratum)));
            match ranks.next(&mut random) {
                Some(rank) => return (stratum, rank),
                None => lottery.close(stratum),
            }
        };
        Ok(strata.rows(&self.projection, (0..size).map(number))?.into())
    }
}

struct Draw<'a> {
    sampler: &'a Sampler<'a>,
    strata: &'a Strata,
    random: Random,
    pools: HashMap<(usize, Option<Literal>), (Pool<'a>, Ranks)>,
    /// For [`Choice::Solver`], that of each distance.
    walks: Option<HashMap<usize, Walk<'a>>>,
    taken: Taken,
}

impl<'a> Draw<'a> {
    fn new(
        sampler: &'a Sampler<'a>,
        strata: &'a Strata,
        random: Random,
        choice: Choice,
        size: usize,
    ) -> Self {
        let walks = (choice == Choice::Solver).then(HashMap::default);
        let taken = Taken::new(&sampler.projection.options, size);
        Self { sampler, strata, random, pools: HashMap::default(), walks, taken }
    }

    /// Adds a new row of `stratum` in which `literal` holds, if there is one.
    fn next(&mut self, stratum: usize, literal: Option<Literal>) -> Result<bool> {
        let Some(walks) = &mut self.walks else { return self.uniform(stratum, literal) };
        let walk = match walks.entry(stratum) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                entry.insert(Walk::new(self.sampler, self.strata, stratum, &mut self.random)?)
            }
        };
        let is_found = walk.step(literal, &mut self.taken, &mut self.random)?;
        if is_found || walk.is_exhaustive() {
            return Ok(is_found);
        }
        let is_found = self.uniform(stratum, literal)?;
        if is_found && let Some(walk) = self.walks.as_mut().and_then(|all| all.get_mut(&stratum)) {
            walk.continue_from(self.taken.rows().row(self.taken.rows().len() - 1));
        }
        Ok(is_found)
    }

    fn uniform(&mut self, stratum: usize, literal: Option<Literal>) -> Result<bool> {
        let (pool, ranks) = match self.pools.entry((stratum, literal)) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                let pool = self.strata.pool(&self.sampler.projection, stratum, literal)?;
                let ranks = Ranks::new(pool.count()?);
                entry.insert((pool, ranks))
            }
        };
        while let Some(rank) = ranks.next(&mut self.random) {
            if pool.take(rank, &mut self.taken)? {
                return Ok(true);
            }
        }
        self.pools.remove(&(stratum, literal));
        Ok(false)
    }
}
