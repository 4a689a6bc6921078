//! The values whose combinations must be covered, and what is known of each two of them.

use itertools::Itertools;

use crate::bits::{self, Matrix};
use crate::grid::Grid;
use crate::limits::check_cells;
use crate::rules::{Meaning, Rules};
use crate::{Literal, NO_LEVEL, Refusal};

/// Levels of variables. Those that rule out the most others are the hardest to cover, and come first.
pub struct Values {
    pub literals: Vec<Literal>,
    /// For each variable and level, its number, or [`NO_LEVEL`].
    numbers: Vec<Vec<u32>>,
    /// The variables that have values, with these.
    pub groups: Vec<Vec<u32>>,
    /// For each value, the others that are not known to rule it out.
    pub partners: Matrix,
    /// For each value, earlier ones that imply it.
    stronger: Matrix,
    /// The rows that are there already, and that no search changes.
    pub given: Grid,
}

impl Values {
    /// `levels` are of the caller's options, and so are the `given` rows.
    pub fn new(
        rules: &mut dyn Rules,
        levels: &[Literal],
        given: &[Vec<u32>],
    ) -> Result<Self, Refusal> {
        let meant = |&level: &Literal| match rules.meaning(level) {
            Meaning::Like(own) => Some((level, own)),
            Meaning::Constant(_) => None,
        };
        let meanings = levels.iter().filter_map(meant).collect_vec();
        let literals = meanings.iter().map(|meaning| meaning.1).sorted().dedup().collect_vec();
        check_cells(literals.len().max(given.len()), literals.len())?;
        let unordered = Self::related(rules, literals);
        let partners = |&value: &u32| bits::count(unordered.partners.set(value));
        let order = (0..unordered.len() as u32).sorted_by_cached_key(partners);
        let literals = order.map(|value| unordered.literals[value as usize]).collect();
        drop(unordered);

        let mut values = Self::related(rules, literals);
        for row in given {
            // Values that are one to the rules may differ in a row that has unknown levels.
            let mut held = values.given.all_values();
            for lacking in meanings.iter().filter(|meaning| !meaning.0.holds(row)) {
                let value = values.number(lacking.1).expect("one of the values");
                bits::put(&mut held, value, false);
                let stronger = values.stronger.set(value);
                held.iter_mut().zip(stronger).for_each(|(held, stronger)| *held &= !stronger);
            }
            values.given.push(bits::members(held));
        }
        Ok(values)
    }

    fn related(rules: &mut dyn Rules, literals: Vec<Literal>) -> Self {
        let count = literals.len();
        let mut numbers =
            rules.levels().iter().map(|&own| vec![NO_LEVEL; own as usize]).collect_vec();
        let mut groups = vec![Vec::new(); numbers.len()];
        for (value, literal) in (0..).zip(&literals) {
            numbers[literal.variable()][literal.level() as usize] = value;
            groups[literal.variable()].push(value);
        }
        let (partners, stronger) = (Matrix::new(count, count), Matrix::new(count, count));
        let given = Grid::new(count);
        let mut values = Self { literals, numbers, groups, partners, stronger, given };
        let all = values.given.all_values();
        (0..count as u32).for_each(|value| values.partners.set_mut(value).copy_from_slice(&all));
        values.propagate_each(rules);
        if let Some(rows) = rules.listing() {
            let table = values.grid_with(rows);
            for value in 0..count as u32 {
                table.keep_held(table.column(value), values.partners.set_mut(value));
            }
        }
        values.groups.retain(|group| !group.is_empty());
        values
    }

    fn propagate_each(&mut self, rules: &mut dyn Rules) {
        let (mut pins, mut pinned) = (vec![NO_LEVEL; self.numbers.len()], Vec::new());
        for value in 0..self.len() as u32 {
            let own = self.literals[value as usize];
            rules.pin(&mut pins, own, &mut pinned);
            for variable in pinned.drain(..).map(|variable| variable as usize) {
                let level = std::mem::replace(&mut pins[variable], NO_LEVEL);
                let implied = self.numbers[variable][level as usize];
                for &other in &self.groups[variable] {
                    if other != implied || other == value {
                        bits::put(self.partners.set_mut(value), other, false);
                        // The values of its own variable see to their own sets.
                        if variable != own.variable() {
                            bits::put(self.partners.set_mut(other), value, false);
                        }
                    } else if value < other {
                        bits::put(self.stronger.set_mut(other), value, true);
                    }
                }
            }
        }
    }

    pub fn len(&self) -> usize {
        self.literals.len()
    }

    pub fn number(&self, level: Literal) -> Option<u32> {
        Some(self.numbers[level.variable()][level.level() as usize]).filter(|&own| own != NO_LEVEL)
    }

    pub fn variable(&self, value: u32) -> usize {
        self.literals[value as usize].variable()
    }

    pub fn held_by<'a>(&'a self, row: &'a [u32]) -> impl Iterator<Item = u32> + 'a {
        let number = |(numbers, &level): (&Vec<u32>, &u32)| numbers[level as usize];
        self.numbers.iter().zip(row).map(number).filter(|&value| value != NO_LEVEL)
    }

    /// The given rows, then `rows`.
    pub fn grid_with(&self, rows: &[impl AsRef<[u32]>]) -> Grid {
        let mut grid = self.given.clone();
        rows.iter().for_each(|row| grid.push(self.held_by(row.as_ref())));
        grid
    }

    pub fn spell(&self, combination: &[u32], into: &mut Vec<Literal>) {
        into.clear();
        into.extend(combination.iter().map(|&value| self.literals[value as usize]));
    }

    pub fn separate(&mut self, left: u32, right: u32) {
        bits::put(self.partners.set_mut(left), right, false);
        bits::put(self.partners.set_mut(right), left, false);
    }

    /// Whether some other combination of at most `t` values implies this one and stands in
    /// `complete`. Implications only lead to later values and shorter combinations, so they have no cycle.
    pub fn is_implied(&self, combination: &[u32], t: usize, complete: &Grid) -> bool {
        if combination.len() < t {
            let has_more = |row| bits::count(complete.row(row)) > combination.len();
            return complete.holders(combination).any(has_more);
        }
        let mut other = combination.to_vec();
        (0..t).rev().any(|at| {
            let stronger = &self.stronger.set(combination[at])[..=combination[at] as usize / 64];
            let fitting = stronger.iter().enumerate().map(|(word, &stronger)| match stronger {
                0 => 0,
                _ => combination
                    .iter()
                    .fold(stronger, |all, &own| all & self.partners.set(own)[word]),
            });
            let is_found = bits::members(fitting).any(|value| {
                other[at] = value;
                complete.holds(&other)
            });
            other[at] = combination[at];
            is_found
        })
    }
}
