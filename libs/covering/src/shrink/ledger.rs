//! The combinations that are in danger: how many rows hold each, and what a row would lose.

use crate::combinations::Combinations;
use crate::grid::Grid;
use crate::values::Values;
use crate::{Literal, NO_LEVEL, bits};

#[derive(Clone, Copy)]
struct Entry {
    holders: u32,
    /// The XOR of the rows that hold it, which is the row if there is one.
    holder: u32,
    /// Grows while it is uncovered.
    weight: u32,
    /// Its place among the uncovered.
    place: u32,
}

pub struct Ledger<'a> {
    values: &'a Values,
    t: usize,
    /// The given rows, which hold none of the combinations, and then our own.
    pub grid: Grid,
    pub combinations: Combinations,
    entries: Vec<Entry>,
    /// For each value, `t` numbers for each combination with it: its own, and its other values.
    /// A short one is filled up with the value itself.
    containing: Vec<Vec<u32>>,
    pub uncovered: Vec<u32>,
    uncovered_with: Vec<Vec<u32>>,
    /// For each own row and variable, the weight of the combinations with it that only this row holds.
    pub losses: Vec<Vec<u64>>,
    /// The same for each whole row.
    pub row_losses: Vec<u64>,
    pub steps: u64,
    buffer: Vec<u32>,
}

impl<'a> Ledger<'a> {
    pub fn new(values: &'a Values, t: usize, rows: &[Vec<u32>]) -> Self {
        Self {
            values,
            t,
            grid: values.grid_with(rows),
            combinations: Combinations::new(t),
            entries: Vec::new(),
            containing: vec![Vec::new(); values.len()],
            uncovered: Vec::new(),
            uncovered_with: vec![Vec::new(); values.len()],
            losses: rows.iter().map(|row| vec![0; row.len()]).collect(),
            row_losses: vec![0; rows.len()],
            steps: 0,
            buffer: Vec::new(),
        }
    }

    fn given(&self) -> u32 {
        self.values.given.len() as u32
    }

    pub fn weight(&self, number: u32) -> u64 {
        self.entries[number as usize].weight.into()
    }

    pub fn raise_weight(&mut self, uncovered: u32) {
        let weight = &mut self.entries[uncovered as usize].weight;
        *weight = weight.saturating_add(1);
    }

    /// The weight of the uncovered combinations that `row` would hold after `changes`.
    pub fn gain(&mut self, row: &mut [u32], changes: &[Literal]) -> u64 {
        // Blanking them first makes a combination count once, when the last of its values arrives.
        let blank = |change: &Literal| std::mem::replace(&mut row[change.variable()], NO_LEVEL);
        self.buffer.splice(..changes.len().min(self.buffer.len()), changes.iter().map(blank));
        let mut gain = 0;
        for &change in changes {
            row[change.variable()] = change.level();
            let Some(value) = self.values.number(change) else { continue };
            let uncovered = &self.uncovered_with[value as usize];
            self.steps += 16 + 8 * uncovered.len() as u64;
            let holds = |&value: &u32| self.values.literals[value as usize].holds(row);
            let held = |&&number: &&u32| self.combinations.get(number).iter().all(holds);
            gain += uncovered.iter().filter(held).map(|&number| self.weight(number)).sum::<u64>();
        }
        changes
            .iter()
            .zip(&self.buffer)
            .for_each(|(change, &former)| row[change.variable()] = former);
        gain
    }

    /// Starts to keep track of a combination.
    pub fn add(&mut self, combination: &[u32]) {
        let number = self.combinations.add(combination);
        for &value in combination {
            let others = combination.iter().copied().filter(|&other| other != value);
            let padded = others.chain(std::iter::repeat(value)).take(self.t - 1);
            self.containing[value as usize].extend([number].into_iter().chain(padded));
        }
        let mut entry = Entry { holders: 0, holder: 0, weight: 1, place: 0 };
        for row in self.grid.holders(combination) {
            (entry.holders, entry.holder) =
                (entry.holders + 1, entry.holder ^ (row - self.given()));
        }
        self.entries.push(entry);
        self.book(number, true);
    }

    /// Gives one of our own rows a value, or takes it away.
    pub fn put(&mut self, own: u32, value: u32, holds: bool) {
        let row = self.given() + own;
        self.grid.put(row, value, true);
        let containing = std::mem::take(&mut self.containing[value as usize]);
        let held = self.grid.row(row);
        // Without a branch, as half of the tests go each way.
        let (mut within, mut count) = (std::mem::take(&mut self.buffer), 0);
        within.resize(within.len().max(containing.len() / self.t), 0);
        for combination in containing.chunks_exact(self.t) {
            within[count] = combination[0];
            let others = combination[1..].iter();
            count += usize::from(others.fold(true, |all, &other| all & bits::has(held, other)));
        }
        self.steps += 32 + containing.len() as u64 + 8 * count as u64;
        self.containing[value as usize] = containing;
        for &number in &within[..count] {
            self.book(number, false);
            let entry = &mut self.entries[number as usize];
            entry.holders = if holds { entry.holders + 1 } else { entry.holders - 1 };
            entry.holder ^= own;
            self.book(number, true);
        }
        self.buffer = within;
        self.grid.put(row, value, holds);
    }

    /// Enters a combination among the uncovered or in the losses of its only row, or takes it out.
    #[inline]
    fn book(&mut self, number: u32, enters: bool) {
        let Entry { holders, holder, weight, place } = self.entries[number as usize];
        if holders > 1 {
            return;
        }
        self.steps += 16;
        let combination = self.combinations.get(number);
        if holders == 1 {
            let change = if enters { weight.into() } else { u64::from(weight).wrapping_neg() };
            let add = |loss: &mut u64| *loss = loss.wrapping_add(change);
            let losses = &mut self.losses[holder as usize];
            combination.iter().for_each(|&value| add(&mut losses[self.values.variable(value)]));
            add(&mut self.row_losses[holder as usize]);
        } else if enters {
            self.entries[number as usize].place = self.uncovered.len() as u32;
            self.uncovered.push(number);
            combination.iter().for_each(|&value| self.uncovered_with[value as usize].push(number));
        } else {
            self.uncovered.swap_remove(place as usize);
            if let Some(&moved) = self.uncovered.get(place as usize) {
                self.entries[moved as usize].place = place;
            }
            for &value in combination {
                let with = &mut self.uncovered_with[value as usize];
                let at = with.iter().rposition(|&other| other == number).expect("it was entered");
                self.steps += (with.len() - at) as u64 / 2;
                with.swap_remove(at);
            }
        }
    }
}
