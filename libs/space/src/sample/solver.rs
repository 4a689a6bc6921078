//! A solver's first solutions, each close to the last or found in a new random order.

use knobwise_numeric::Random;

use super::size::too_few;
use super::stand_ins::FINE;
use super::{Distribution, Sample, Sampler, Size, pick};
use crate::diagram::{Narrowing, Search};
use crate::error::Result;
use crate::logic::Phase;
use crate::option::Literal;

impl Sampler<'_> {
    /// Each row is a small step from the one before. The seed says which options change.
    pub fn solver(&self, size: Size, seed: u64) -> Result<Sample> {
        if self.has_ranges() {
            return self.with_enough_values(FINE, size, |listed, size| listed.solver(size, seed));
        }
        if self.projection.table().is_none() && self.projection.diagram().is_err() {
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
        /// A search walks all layers, and pinning only those that it bears on.
        const LEAST_PINNED_OPTIONS: usize = 1000;
        if self.has_ranges() {
            return self.with_enough_values(FINE, size, |listed, size| {
                listed.randomized_solver(size, seed)
            });
        }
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
        let mut narrowing = (order.len() >= LEAST_PINNED_OPTIONS).then(|| Narrowing::new(diagram));
        let mut rows = self.no_rows();
        let mut row = first_row(&[]).expect("a space is never empty");
        for _ in 0..wanted * SEARCHES_PER_ROW {
            random.shuffle(&mut order);
            let choices = order
                .iter()
                .map(|&position| Literal::is(position, *pick(live[position], &mut random)));
            row = match &mut narrowing {
                Some(narrowing) => decide_by_pinning(choices, &row, narrowing, &live),
                None => decide_by_searching(choices, row, &mut first_row),
            };
            if rows.insert(&row) && rows.len() == wanted {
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

/// Makes each of `choices` that is still possible. The others take their level from the latest row.
fn decide_by_searching(
    choices: impl Iterator<Item = Literal>,
    mut row: Vec<u32>,
    first_row: &mut impl FnMut(&[Literal]) -> Option<Vec<u32>>,
) -> Vec<u32> {
    let mut decided = Vec::new();
    for choice in choices {
        decided.push(choice);
        if !choice.holds(&row) {
            row = first_row(&decided).unwrap_or(row);
            decided.last_mut().expect("just pushed").level = row[choice.position];
        }
    }
    row
}

/// The same, without a search for each choice.
fn decide_by_pinning(
    choices: impl Iterator<Item = Literal>,
    previous: &[u32],
    narrowing: &mut Narrowing<'_>,
    live: &[&[u32]],
) -> Vec<u32> {
    narrowing.unpin_all();
    let mut previous = Some(previous);
    for choice @ Literal { position, .. } in choices {
        if narrowing.try_pin(&[choice]) {
            previous.take_if(|row| !choice.holds(row));
        } else if live[position].len() > 2 {
            let level =
                previous.map_or_else(|| narrowing.first_row()[position], |row| row[position]);
            narrowing.try_pin(&[Literal::is(position, level)]);
        }
    }
    narrowing.first_row()
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use super::*;
    use crate::Configurations;
    use crate::diagram::Diagram;

    #[test]
    fn pinning_decides_as_searching_does() {
        let mut random = Random::new(0, "deciding");
        let live: [&[u32]; 5] = [&[0, 1], &[0, 1, 2], &[0, 1, 2, 3], &[0, 1], &[0, 1, 2]];
        let columns = live.map(|live| (0..30).map(|_| *pick(live, &mut random)).collect_vec());
        let diagram = Diagram::from_rows(&Configurations::from_columns(30, &columns).sorted());
        let (mut search, mut narrowing) = (Search::new(&diagram), Narrowing::new(&diagram));
        let mut row = search.any(&[]).unwrap();
        for _ in 0..500 {
            let mut choices = Literal::all_of(&live.map(|live| *pick(live, &mut random)));
            random.shuffle(&mut choices);
            let pinned = decide_by_pinning(choices.iter().copied(), &row, &mut narrowing, &live);
            row = decide_by_searching(choices.into_iter(), row, &mut |fixed| search.any(fixed));
            assert_eq!(pinned, row);
        }
    }
}
