//! Covers as much as a fixed number of rows can, by simulated annealing.
//!
//! Too many combinations stay uncovered to list them, so each move counts what it wins and loses.
//! Equal and forced values all count here, as they do in a report of coverage.

use itertools::Itertools;
use knobwise_numeric::Random;
use knobwise_progress::Progress;

use crate::grid::Grid;
use crate::literal::ByLiteral;
use crate::rules::{Leeway, Meaning, Rules, apply};
use crate::scan::Contribution;
use crate::{Literal, Request, bits};

/// The first `size` rows of `complete`, at least one, changed to cover more.
pub fn fill(
    rules: &mut dyn Rules,
    request: &Request<'_>,
    complete: &[Vec<u32>],
    size: usize,
    budget: u64,
    random: &mut Random,
) -> Vec<Vec<u32>> {
    let options = complete.iter().map(|row| rules.options_of(row)).collect_vec();
    let literal = |&test: &Literal| {
        let exists = test.level() < request.levels[test.variable()];
        match exists.then(|| rules.meaning(test))? {
            Meaning::Like(literal) => Some(literal),
            Meaning::Constant(_) => None,
        }
    };
    let literals = request.values.iter().map(literal).collect_vec();
    let numbered = literals.iter().zip(0..).filter_map(|(own, value)| Some(((*own)?, value)));
    let grid = Grid::of(request.values, request.given.iter().chain(&options[..size]));
    let mut filler = Filler {
        values: ByLiteral::new(rules.levels(), numbered.collect()),
        literals,
        contribution: Contribution::new(&grid, request.t),
        reference: Grid::of(request.values, request.given.iter().chain(&options)),
        given: request.given.len() as u32,
        t: request.t,
        rows: complete[..size].to_vec(),
        grid,
        complete,
        rules,
        random,
    };
    let (start, mut gained, mut typical) = (filler.steps(), 0, 0.0);
    let (mut best, mut most) = (filler.rows.clone(), 0);
    let progress = Progress::start("covering the most", budget);
    while let Some(left) = budget.checked_sub(filler.steps() - start + 1) {
        let Some((row, changes)) = filler.propose() else { continue };
        knobwise_cores::stop_if_cancelled();
        progress.set(budget - left);
        // The temperature follows the size of the losses that are met, and falls to nothing.
        let cooling = left as f64 / budget as f64;
        let allowed = typical * cooling * cooling * filler.random.unit();
        let (toggled, gain) = filler.toggle(row, &changes);
        if gain < 0 {
            typical += (-gain as f64).min(2.0 * typical + 1.0) / 64.0 - typical / 64.0;
        }
        if (gain as f64) < -allowed {
            filler.restore(row, &toggled);
            continue;
        }
        if gain < 0 && gained > most {
            best.clone_from(&filler.rows);
            filler.contribution.steps += (size * filler.rules.levels().len() / 8) as u64;
            most = gained;
        }
        apply(&changes, &mut filler.rows[row as usize]);
        gained += gain;
    }
    if gained >= most { filler.rows } else { best }
}

struct Filler<'a> {
    rules: &'a mut dyn Rules,
    random: &'a mut Random,
    t: usize,
    /// What each value is to the rules, unless it is constant.
    literals: Vec<Option<Literal>>,
    values: ByLiteral<u32>,
    given: u32,
    rows: Vec<Vec<u32>>,
    /// The given rows, then `rows`.
    grid: Grid,
    complete: &'a [Vec<u32>],
    /// The given rows, then `complete`.
    reference: Grid,
    contribution: Contribution,
}

impl Filler<'_> {
    fn steps(&self) -> u64 {
        self.rules.steps() + self.contribution.steps
    }

    /// A row and changes that give it an uncovered combination, or as often just another value.
    fn propose(&mut self) -> Option<(u32, Vec<Literal>)> {
        self.contribution.steps += 256;
        let source = self.random.below(self.complete.len());
        let mut row = self.random.below(self.rows.len()) as u32;
        let combination = if self.random.below(2) == 0 {
            let held = self.reference.row(self.given + source as u32);
            let own = self.grid.row(self.given + row);
            let lacking = held.iter().zip(own).map(|(held, own)| held & !own).collect_vec();
            vec![pick(&lacking, self.random)?]
        } else {
            let combination = self.uncovered_in(self.given + source as u32)?;
            let shared = |row: &u32| {
                let held = self.grid.row(self.given + row);
                combination.iter().filter(|&&value| bits::has(held, value)).count()
            };
            let rows = (row..self.rows.len() as u32).chain(0..row);
            row = rows.take(256).max_by_key(shared)?;
            combination
        };
        let level = |&value: &u32| {
            let variable = self.literals[value as usize]?.variable();
            Some(Literal::is(variable, self.complete[source][variable]))
        };
        let wanted = combination.iter().filter_map(level).collect_vec();
        let levels = &mut self.rows[row as usize];
        Some((row, self.rules.repair(levels, &wanted, Leeway::ANY, self.random)?.to_vec()))
    }

    /// Tries once to find a combination that this row of the reference has and ours lack.
    fn uncovered_in(&mut self, source: u32) -> Option<Vec<u32>> {
        let (mut values, mut rows) = (self.reference.row(source).to_vec(), self.grid.all_rows());
        let mut combination = Vec::new();
        for chosen in 1..=self.t {
            if chosen == self.t {
                self.contribution.steps += self.grid.strike::<1>(&rows, &mut values);
            }
            let value = pick(&values, self.random)?;
            bits::put(&mut values, value, false);
            rows.iter_mut().zip(self.grid.column(value)).for_each(|(rows, own)| *rows &= own);
            self.contribution.steps += (rows.len() + 2 * values.len()) as u64;
            combination.push(value);
        }
        Some(combination)
    }

    /// Makes `changes` in the grid alone. Returns the values that went or came, and the gain.
    fn toggle(&mut self, own: u32, changes: &[Literal]) -> (Vec<u32>, i64) {
        let (row, levels) = (self.given + own, &self.rows[own as usize]);
        let (mut toggled, mut gain) = (Vec::new(), 0);
        for arrives in [false, true] {
            for change in changes {
                let ends = [levels[change.variable()], change.level()];
                let (from, to) = (ends[usize::from(arrives)], ends[usize::from(!arrives)]);
                for place in self.values.lost(change.variable(), from, to).into_iter().flatten() {
                    let value = self.values.entries[place];
                    self.grid.put(row, value, false);
                    let alone = self.contribution.of(&self.grid, row, value) as i64;
                    self.grid.put(row, value, arrives);
                    gain += if arrives { alone } else { -alone };
                    toggled.push(value);
                }
            }
        }
        (toggled, gain)
    }

    fn restore(&mut self, own: u32, toggled: &[u32]) {
        let row = self.given + own;
        for &value in toggled {
            self.grid.put(row, value, !bits::has(self.grid.row(row), value));
        }
    }
}

fn pick(set: &[u64], random: &mut Random) -> Option<u32> {
    let mut nth = random.below(bits::count(set).max(1));
    for (at, &word) in (0..).zip(set) {
        match nth.checked_sub(word.count_ones() as usize) {
            Some(later) => nth = later,
            None => return bits::members([word]).nth(nth).map(|bit| 64 * at + bit),
        }
    }
    None
}
