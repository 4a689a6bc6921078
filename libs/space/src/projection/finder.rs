//! Finds valid rows without counting: in a small diagram, or else by the SAT solver.

use super::scattered::LevelIndex;
use super::{Effort, Projection};
use crate::diagram::{Diagram, Narrowing, Search};
use crate::error::Result;
use crate::logic::{Phase, Solver};
use crate::option::Literal;

pub enum Finder<'a> {
    Search(Search<'a>),
    Solver(Box<Solver<'a>>),
}

impl Finder<'_> {
    /// A valid row in which all of `fixed` hold.
    pub fn any(&mut self, fixed: &[Literal]) -> Result<Option<Vec<u32>>> {
        match self {
            Self::Search(search) => Ok(search.any(fixed)),
            Self::Solver(solver) => solver.solve(fixed),
        }
    }
}

/// Makes rows out of choices, of which it follows those that are still possible.
pub struct Decider<'a> {
    search: Search<'a>,
    index: Option<LevelIndex<'a>>,
    narrowing: Option<Narrowing<'a>>,
    live: Vec<&'a [u32]>,
    /// The latest.
    row: Vec<u32>,
}

impl Projection<'_> {
    /// The diagram, unless a search that fails in it costs more than a call of the solver.
    pub fn searchable_diagram(&self) -> Option<&Diagram> {
        const MAX_NODES: u32 = 50_000;
        let is_small = |diagram: &&Diagram| {
            diagram.layers.iter().map(|layer| layer.nodes()).sum::<u32>() <= MAX_NODES
        };
        let diagram = self.diagram(Effort::Quick).ok();
        diagram.filter(|diagram| self.space.rows.is_some() || is_small(diagram))
    }

    pub fn finder(&self, phase: Phase) -> Finder<'_> {
        match self.searchable_diagram() {
            Some(diagram) => Finder::Search(Search::new(diagram)),
            None => Finder::Solver(Box::new(self.solver(phase))),
        }
    }

    /// None if the SAT solver's own random choices are much quicker.
    pub fn decider(&self) -> Result<Option<Decider<'_>>> {
        /// A search walks all layers, and pinning only those that it bears on.
        const LEAST_PINNED_OPTIONS: usize = 1000;
        let Some(diagram) = self.searchable_diagram() else { return Ok(None) };
        let live = (0..self.options.len()).map(|position| self.live_levels(position));
        let live = live.collect::<Result<Vec<_>>>()?;
        let varying = live.iter().filter(|live| live.len() > 1).count();
        let mut search = Search::new(diagram);
        Ok(Some(Decider {
            row: search.any(&[]).expect("a space is never empty"),
            index: self.scattered_rows(diagram).map(|rows| self.level_index(rows)),
            narrowing: (varying >= LEAST_PINNED_OPTIONS).then(|| Narrowing::new(diagram)),
            search,
            live,
        }))
    }
}

impl Decider<'_> {
    pub fn decide(&mut self, choices: impl Iterator<Item = Literal>) -> &[u32] {
        let Self { search, index, narrowing, live, row } = self;
        let mut first_row =
            |fixed: &[Literal]| match index.as_ref().and_then(|index| index.rows_with(fixed)) {
                Some(mut rows) => rows.next().map(<[u32]>::to_vec),
                None => search.any(fixed),
            };
        *row = match narrowing {
            Some(narrowing) => decide_by_pinning(choices, row, narrowing, live),
            None => decide_by_searching(choices, std::mem::take(row), &mut first_row),
        };
        row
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
    use knobwise_numeric::Random;

    use super::*;
    use crate::Configurations;

    fn pick<'a>(levels: &'a [u32], random: &mut Random) -> &'a u32 {
        &levels[random.below(levels.len())]
    }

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
