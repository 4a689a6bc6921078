//! The moves of the search for a smaller array.

use knobwise_numeric::Random;

use super::ledger::Ledger;
use crate::rules::{Leeway, Rules};
use crate::values::Values;
use crate::{Literal, bits};

/// Of more rows than this, only some are considered for a move.
const MOST_CONSIDERED: usize = 1024;

pub struct Search<'a> {
    rules: &'a mut dyn Rules,
    values: &'a Values,
    random: &'a mut Random,
    pub ledger: Ledger<'a>,
    pub rows: Vec<Vec<u32>>,
    /// The rows that are not dropped.
    pub live: Vec<u32>,
    /// The row and the changes of the move just made, which the next may not touch.
    last: (u32, Vec<Literal>),
    wanted: Vec<Literal>,
    candidates: Vec<(u64, u32)>,
    best: Vec<Literal>,
}

impl<'a> Search<'a> {
    pub fn new(
        rules: &'a mut dyn Rules,
        values: &'a Values,
        t: usize,
        rows: Vec<Vec<u32>>,
        random: &'a mut Random,
    ) -> Self {
        Self {
            ledger: Ledger::new(values, t, &rows),
            live: (0..rows.len() as u32).collect(),
            last: (0, Vec::new()),
            rules,
            values,
            random,
            rows,
            wanted: Vec::new(),
            candidates: Vec::new(),
            best: Vec::new(),
        }
    }

    pub fn steps(&self) -> u64 {
        self.rules.steps() + self.ledger.steps
    }

    pub fn drop_least_useful(&mut self) -> u32 {
        let loss = |&at: &usize| self.ledger.row_losses[self.live[at] as usize];
        let at = (0..self.live.len()).min_by_key(loss).expect("a row is left");
        let row = self.live.swap_remove(at);
        self.put_all(row, false);
        row
    }

    pub fn revive(&mut self, row: u32) {
        self.live.push(row);
        self.put_all(row, true);
    }

    fn put_all(&mut self, row: u32, holds: bool) {
        self.ledger.steps += self.live.len() as u64;
        let values = self.values.held_by(&self.rows[row as usize]);
        values.for_each(|value| self.ledger.put(row, value, holds));
    }

    /// Moves until every tracked combination is covered, or the steps reach `deadline`.
    pub fn cover_tracked(&mut self, deadline: u64, report: impl Fn(u64)) -> bool {
        while !self.ledger.uncovered.is_empty() {
            if self.steps() >= deadline {
                return false;
            }
            knobwise_cores::stop_if_cancelled();
            report(self.steps());
            let number = self.ledger.uncovered[self.random.below(self.ledger.uncovered.len())];
            let found = self.best_move(number);
            self.last.1.clear();
            if found.is_none_or(|(_, gain)| gain <= 0) {
                self.ledger.raise_weight(number);
            }
            if let Some((row, 0..)) = found {
                self.change(row);
            }
        }
        true
    }

    /// The row in which to cover a combination, and the weight gained. Leaves the changes in `best`.
    fn best_move(&mut self, number: u32) -> Option<(u32, i64)> {
        self.values.spell(self.ledger.combinations.get(number), &mut self.wanted);
        self.list_candidates(number);
        let (mut best, mut ceiling, mut most) = (None, u64::MAX, 0);
        for &(least_loss, row) in &self.candidates {
            if least_loss >= ceiling {
                break;
            }
            let (levels, costs) = (&mut self.rows[row as usize], &self.ledger.losses[row as usize]);
            let leeway = Leeway { pins: &[], costs, ceiling };
            let Some(changes) = self.rules.repair(levels, &self.wanted, leeway, self.random) else {
                continue;
            };
            let is_fresh = |change: &Literal| {
                self.last.1.iter().any(|last| last.variable() == change.variable())
            };
            if row == self.last.0 && changes.iter().any(is_fresh) {
                continue;
            }
            let loss: u64 = changes.iter().map(|change| costs[change.variable()]).sum();
            let gain = self.ledger.gain(levels, changes);
            let net = gain as i64 - loss as i64;
            if best.is_none_or(|(_, best)| net > best) {
                best = Some((row, net));
                changes.clone_into(&mut self.best);
            }
            // A later row is not expected to gain more than any so far.
            most = most.max(gain as i64);
            ceiling = best.map_or(ceiling, |(_, best)| (most - best) as u64);
        }
        best
    }

    /// The rows that lose least by the wanted levels themselves, with that loss, ascending.
    fn list_candidates(&mut self, number: u32) {
        let Self { ledger, live, random, candidates, .. } = self;
        candidates.clear();
        if live.len() <= MOST_CONSIDERED {
            let (before, after) = live.split_at(random.below(live.len()));
            candidates.extend(after.iter().chain(before).map(|&row| (0, row)));
        } else {
            // Mostly rows that have one of the values already.
            let (combination, given) = (ledger.combinations.get(number), self.values.given.len());
            for &value in combination {
                let column = ledger.grid.column(value);
                let start = given / 64 + random.below(column.len() - given / 64);
                let rows = [start..column.len(), given / 64..start].into_iter().flat_map(|words| {
                    let first = 64 * words.start as u32;
                    bits::members(column[words].iter().copied()).map(move |row| first + row)
                });
                let own = rows.filter_map(|row| row.checked_sub(given as u32));
                candidates
                    .extend(own.take(MOST_CONSIDERED / combination.len()).map(|row| (0, row)));
                ledger.steps += column.len() as u64;
            }
            candidates.extend((0..16).map(|_| (0, live[random.below(live.len())])));
        }
        for (loss, row) in candidates.iter_mut() {
            let (levels, losses) = (&self.rows[*row as usize], &ledger.losses[*row as usize]);
            let own = |level: &Literal| u64::from(!level.holds(levels)) * losses[level.variable()];
            *loss = self.wanted.iter().map(own).sum();
        }
        ledger.steps += 64 + (candidates.len() * (8 + 4 * self.wanted.len())) as u64;
        candidates.sort_by_key(|candidate| candidate.0);
    }

    fn change(&mut self, row: u32) {
        let levels = &mut self.rows[row as usize];
        for &change in &self.best {
            let former = std::mem::replace(&mut levels[change.variable()], change.level());
            if let Some(value) = self.values.number(Literal::is(change.variable(), former)) {
                self.ledger.put(row, value, false);
            }
        }
        for value in self.best.iter().filter_map(|&change| self.values.number(change)) {
            self.ledger.put(row, value, true);
        }
        self.last.0 = row;
        std::mem::swap(&mut self.last.1, &mut self.best);
    }
}
