//! The measurements that effects are estimated from.

use std::collections::HashMap;

/// An option, or a column of the context.
#[derive(Clone, Debug, Default)]
pub struct Variable {
    /// For each row, the number of its value.
    pub levels: Vec<u32>,
    /// Whether greater levels stand for greater numbers.
    pub is_ordered: bool,
    /// A level that is no number, although the others are ordered.
    pub off: Option<u32>,
    /// Whether `off` is no choice, but what another option forces.
    pub is_conditional: bool,
    /// Whether it cannot be set. It is then adjusted for, and has no effect of its own.
    pub is_context: bool,
}

#[derive(Clone, Debug)]
pub struct Rows {
    pub variables: Vec<Variable>,
    /// A finite value for each row.
    pub target: Vec<f64>,
}

impl Rows {
    pub fn take(&self, rows: &[u32]) -> Self {
        let take = |variable: &Variable| Variable {
            levels: rows.iter().map(|&row| variable.levels[row as usize]).collect(),
            ..*variable
        };
        let target = rows.iter().map(|&row| self.target[row as usize]).collect();
        Self { variables: self.variables.iter().map(take).collect(), target }
    }

    /// Whether they hold every combination of the variables' values, and each equally often.
    pub fn is_full_factorial(&self) -> bool {
        let combinations = (0..self.variables.len())
            .map(|index| self.groups(|other, _| other == index).sizes.len())
            .fold(1, usize::saturating_mul);
        let sizes = self.groups(|_, _| true).sizes;
        sizes.len() == combinations && sizes.iter().all(|size| *size == sizes[0])
    }

    pub(crate) fn contexts(&self) -> Groups {
        self.groups(|_, variable| variable.is_context)
    }

    /// The rows that count as one observation. What the terms miss of a configuration, they miss
    /// in every context. Only in a full factorial design does that cancel out.
    pub(crate) fn units(&self) -> Groups {
        match self.is_full_factorial() {
            true => Groups::of(0..self.target.len()),
            false => self.groups(|_, variable| !variable.is_context),
        }
    }

    fn groups(&self, counts: impl Fn(usize, &Variable) -> bool) -> Groups {
        let counted = self.variables.iter().enumerate().filter(|(index, it)| counts(*index, it));
        let whole = Groups::of(self.target.iter().map(|_| ()));
        counted.fold(whole, |groups, (_, it)| Groups::of(groups.of_row.iter().zip(&it.levels)))
    }
}

/// A partition of the rows.
pub(crate) struct Groups {
    pub of_row: Vec<usize>,
    pub sizes: Vec<usize>,
}

impl Groups {
    fn of<K: std::hash::Hash + Eq>(keys: impl Iterator<Item = K>) -> Self {
        let (mut numbers, mut sizes) = (HashMap::new(), Vec::new());
        let number = |key| {
            let group = *numbers.entry(key).or_insert(sizes.len());
            sizes.resize(sizes.len().max(group + 1), 0);
            sizes[group] += 1;
            group
        };
        Self { of_row: keys.map(number).collect(), sizes }
    }

    pub fn sums(&self, values: impl IntoIterator<Item = f64>) -> Vec<f64> {
        let mut sums = vec![0.0; self.sizes.len()];
        self.of_row.iter().zip(values).for_each(|(&group, value)| sums[group] += value);
        sums
    }
}
