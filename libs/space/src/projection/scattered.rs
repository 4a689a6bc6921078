//! Searches in a table whose rows have little in common, as with continuous columns. Its diagram is
//! hardly smaller than the table and far slower to walk. The answers are those of the diagram.

use super::Projection;
use crate::Configurations;
use crate::compiled::{Compiled, Costs};
use crate::diagram::Diagram;
use crate::option::Literal;

/// Following an edge takes about as long as reading this many entries.
const ENTRIES_PER_EDGE: usize = 16;
/// Options with fewer levels have too many rows at each to be worth an index.
const LEAST_INDEXED_LEVELS: u32 = 32;

impl Projection<'_> {
    /// The cost `cost(position, level)`, with ties going to earlier options and lower values.
    pub fn costs(&self, cost: impl Fn(usize, u32) -> i64) -> Costs {
        let levels = |position| {
            (0..self.option(position).levels()).map(|level| cost(position, level)).collect()
        };
        let of_level = (0..self.options.len()).map(levels).collect();
        Costs { of_level, prefer_highest: self.are_binary() }
    }

    fn are_binary(&self) -> Vec<bool> {
        (0..self.options.len()).map(|position| self.option(position).is_binary()).collect()
    }

    /// The one of the `valid` rows that has the least sum of `cost`, which is never negative.
    pub fn cheapest_row(&self, valid: Compiled<'_>, cost: impl Fn(usize, u32) -> i64) -> Vec<u32> {
        match valid {
            Compiled::Diagram(diagram) if let Some(rows) = self.scattered_rows(diagram) => {
                cheapest_row(rows, cost, &self.are_binary()).to_vec()
            }
            _ => valid.cheapest(&self.costs(cost), &[]).expect("a space is never empty").row(),
        }
    }

    /// The sorted rows of `diagram`, if they are such a table.
    pub(super) fn scattered_rows(&self, diagram: &Diagram) -> Option<&Configurations> {
        let rows = self.table()?;
        (rows.len() * rows.options().len() <= ENTRIES_PER_EDGE * diagram.edges()).then_some(rows)
    }

    pub(super) fn level_index<'a>(&self, rows: &'a Configurations) -> LevelIndex<'a> {
        let by_level = |position| {
            let levels = self.option(position).levels();
            (levels >= LEAST_INDEXED_LEVELS).then(|| {
                let mut by_level = vec![Vec::new(); levels as usize];
                for (row, level) in (0..).zip(rows.column(position)) {
                    by_level[level as usize].push(row);
                }
                by_level
            })
        };
        LevelIndex { rows, by_level: (0..self.options.len()).map(by_level).collect() }
    }
}

pub struct LevelIndex<'a> {
    rows: &'a Configurations,
    /// For each position that is indexed, the ascending rows at each level.
    by_level: Vec<Option<Vec<Vec<u32>>>>,
}

impl LevelIndex<'_> {
    /// The rows in which all of `fixed` hold, in order, if the index knows one of those.
    pub fn rows_with(&self, fixed: &[Literal]) -> Option<impl Iterator<Item = &[u32]>> {
        let known = |literal: &Literal| {
            let by_level = self.by_level[literal.position].as_ref().filter(|_| !literal.negated)?;
            by_level.get(literal.level as usize)
        };
        let fewest = fixed.iter().filter_map(known).min_by_key(|rows| rows.len())?;
        let rows = fewest.iter().map(|&row| self.rows.row(row as usize));
        Some(rows.filter(|row| fixed.iter().all(|literal| literal.holds(row))))
    }
}

/// The row with the least sum of `cost(position, level)`, which is never negative. Ties go as in
/// [`crate::diagram::Costs`].
fn cheapest_row<'a>(
    rows: &'a Configurations,
    cost: impl Fn(usize, u32) -> i64,
    prefer_highest: &[bool],
) -> &'a [u32] {
    let (mut least, mut best) = (i64::MAX, rows.row(0));
    for row in rows.iter() {
        let sum = row.iter().enumerate().try_fold(0, |sum, (position, &level)| {
            Some(sum + cost(position, level)).filter(|&sum| sum <= least)
        });
        // The rows are sorted, so this one is higher where it first differs from an earlier one.
        let wins_tie = || {
            let differing = row.iter().zip(best).position(|(own, other)| own != other);
            differing.is_some_and(|position| prefer_highest[position])
        };
        if let Some(sum) = sum.filter(|&sum| sum < least || wins_tie()) {
            (least, best) = (sum, row);
        }
    }
    best
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;
    use knobwise_numeric::Random;

    use super::*;
    use crate::diagram::{Cheapest, Search};
    use crate::{ConfigOption, Domain, Space};

    #[test]
    fn the_answers_are_those_of_the_diagram() {
        let mut random = Random::new(0, "scattered");
        let levels = [2, 40, 3, 2, 50];
        let domain = |levels| match levels {
            2 => Domain::Binary,
            _ => Domain::numeric((0..levels).map(|level| level as f64)),
        };
        let columns =
            levels.map(|levels| (0..300).map(|_| random.below(levels) as u32).collect_vec());
        let options = levels.map(|levels| ConfigOption::new("x", domain(levels)));
        let space = Space::from_rows(options.into(), &Configurations::from_columns(300, &columns));
        let whole = space.project(&space.all_options());
        let diagram = whole.diagram(crate::projection::Effort::Quick).unwrap();
        let rows = whole.scattered_rows(diagram).unwrap();
        let (index, mut search) = (whole.level_index(rows), Search::new(diagram));
        for _ in 0..200 {
            let point = levels.map(|levels| random.below(levels) as u32);
            let fixed = &Literal::all_of(&point)[1..4];
            assert_eq!(index.rows_with(fixed).unwrap().next(), search.any(fixed).as_deref());

            let cost = |position: usize, level: u32| i64::from(level.abs_diff(point[position]) / 8);
            let costs = whole.costs(cost);
            let cheapest = Cheapest::new(diagram, &costs, &[]).unwrap().row();
            assert_eq!(cheapest_row(rows, cost, &costs.prefer_highest), cheapest);
        }
    }
}
