//! A solver's first solutions, in its fixed order or in a new random order for each.

use knobwise_numeric::Random;

use super::size::too_few;
use super::{Sample, Sampler, Size, pick};
use crate::diagram::Search;
use crate::error::Result;
use crate::logic::Phase;
use crate::option::Literal;

impl Sampler<'_> {
    /// The first rows of a depth-first search that tries "off" and low values first.
    pub fn solver(&self, size: Size) -> Result<Sample> {
        let wanted = self.rows_for(size)?;
        let Ok(diagram) = self.projection.diagram() else {
            return self.by_sat_solver(size, Phase::Off);
        };
        let mut rows = self.no_rows();
        diagram.for_each_row(|row| rows.insert(row) && rows.len() < wanted);
        Ok(rows.into())
    }

    /// For each row, the options are decided in a new random order, each at random where that is
    /// still satisfiable. This spreads the rows, but not uniformly.
    pub fn randomized_solver(&self, size: Size, seed: u64) -> Result<Sample> {
        /// Near the end of a small space nearly every search repeats a row.
        const SEARCHES_PER_ROW: usize = 8;
        let wanted = self.rows_for(size)?;
        let Some(diagram) = self.searchable_diagram() else {
            return self.by_sat_solver(size, Phase::Random(seed));
        };
        let mut random = Random::new(seed, "solver");
        let mut search = Search::new(diagram);
        let index = self.scattered_rows(diagram).map(|rows| self.level_index(rows));
        let mut first_row =
            |fixed: &[Literal]| match index.as_ref().and_then(|index| index.rows_with(fixed)) {
                Some(mut rows) => rows.next().map(<[u32]>::to_vec),
                None => search.any(fixed),
            };
        let (live, mut order) = (self.live_levels()?, self.varying_positions()?);
        let mut rows = self.no_rows();
        let mut row = first_row(&[]).expect("a space is never empty");
        for _ in 0..wanted * SEARCHES_PER_ROW {
            random.shuffle(&mut order);
            let mut decided = Vec::with_capacity(order.len());
            for &position in &order {
                let choice = Literal::is(position, *pick(live[position], &mut random));
                decided.push(choice);
                if !choice.holds(&row) {
                    row = first_row(&decided).unwrap_or(row);
                    decided.last_mut().expect("just pushed").level = row[position];
                }
            }
            if rows.insert(&row) && rows.len() == wanted {
                return Ok(rows.into());
            }
        }
        rows.fill_from(&self.solver(size)?.rows, wanted);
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
