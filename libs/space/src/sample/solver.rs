//! A solver's first solutions, each close to the last or found in a new random order.

use knobwise_numeric::Random;

use super::size::too_few;
use super::stand_ins::FINE;
use super::{Distribution, Sample, Sampler, Size, pick};
use crate::error::Result;
use crate::logic::Phase;
use crate::option::Literal;
use crate::projection::Effort;

impl Sampler<'_> {
    /// Each row is a small step from the one before. The seed says which options change.
    pub fn solver(&self, size: Size, seed: u64) -> Result<Sample> {
        if self.has_ranges() {
            return self.with_enough_values(FINE, size, |listed, size| listed.solver(size, seed));
        }
        if self.projection.table().is_none() && self.projection.compiled(Effort::Quick).is_err() {
            return self.by_sat_solver(size, Phase::Saved(seed));
        }
        self.by_walking(self.no_weights(), size, seed, Distribution::Uniform)
    }

    /// The first rows of a depth-first search that tries "off" and low values first.
    pub fn first_rows(&self, size: Size) -> Result<Sample> {
        if self.has_ranges() {
            return self.with_enough_values(FINE, size, |listed, size| listed.first_rows(size));
        }
        let wanted = self.rows_for(size)?;
        let Ok(valid) = self.projection.compiled(Effort::Quick) else {
            return self.by_sat_solver(size, Phase::Off);
        };
        let mut rows = self.no_rows();
        valid.for_each_row(|row| rows.insert(row) && rows.len() < wanted);
        Ok(rows.into())
    }

    /// For each row, the options are decided in a new random order, each at random where that is
    /// still satisfiable. This spreads the rows, but not uniformly.
    pub fn randomized_solver(&self, size: Size, seed: u64) -> Result<Sample> {
        /// Near the end of a small space nearly every search repeats a row.
        const SEARCHES_PER_ROW: usize = 8;
        if self.has_ranges() {
            return self.with_enough_values(FINE, size, |listed, size| {
                listed.randomized_solver(size, seed)
            });
        }
        let wanted = self.rows_for(size)?;
        let Some(mut decider) = self.projection.decider()? else {
            return self.by_sat_solver(size, Phase::Random(seed));
        };
        let mut random = Random::new(seed, "solver");
        let (live, mut order) = (self.live_levels()?, self.varying_positions()?);
        let mut rows = self.no_rows();
        for _ in 0..wanted * SEARCHES_PER_ROW {
            random.shuffle(&mut order);
            let choices = order
                .iter()
                .map(|&position| Literal::is(position, *pick(live[position], &mut random)));
            if rows.insert(decider.decide(choices)) && rows.len() == wanted {
                return Ok(rows.into());
            }
        }
        rows.fill_from(&self.first_rows(size)?.rows, wanted);
        Ok(rows.into())
    }

    fn by_sat_solver(&self, size: Size, phase: Phase) -> Result<Sample> {
        let mut solver = self.projection.solver(phase);
        let mut rows = self.no_rows();
        for found in 0..self.rows_for(size)? {
            let row = solver.solve(&[])?.ok_or_else(|| too_few(size, found))?;
            solver.forbid(&row);
            rows.insert(&row);
        }
        Ok(rows.into())
    }
}
