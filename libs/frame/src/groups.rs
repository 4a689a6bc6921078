//! The rows that agree in some columns.

use knobwise_expr::Value;
use polars_core::prelude::{IdxCa, IntoColumn};

use crate::entries::Entries;
use crate::{Frame, Result, from_library};

/// The rows of a table, group after group. Groups stand in order of first appearance.
pub struct Groups {
    rows: Vec<u32>,
    /// Where each group starts in `rows`, and where the last one ends.
    bounds: Vec<u32>,
    /// For each row of the table, the number of its group.
    pub codes: Vec<u32>,
}

impl Groups {
    /// Each group gets its rows as they stand in `order`.
    pub(crate) fn new(
        codes: Vec<u32>,
        count: usize,
        order: impl Iterator<Item = u32> + Clone,
    ) -> Self {
        let mut bounds = vec![0_u32; count + 1];
        order.clone().for_each(|row| bounds[codes[row as usize] as usize + 1] += 1);
        (0..count).for_each(|group| bounds[group + 1] += bounds[group]);
        let (mut rows, mut next) = (vec![0; bounds[count] as usize], bounds.clone());
        for row in order {
            let place = &mut next[codes[row as usize] as usize];
            rows[*place as usize] = row;
            *place += 1;
        }
        Self { rows, bounds, codes }
    }

    pub fn get(&self, group: u32) -> &[u32] {
        &self.rows[self.bounds[group as usize] as usize..self.bounds[group as usize + 1] as usize]
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[u32]> {
        (0..self.bounds.len() as u32 - 1).map(|group| self.get(group))
    }

    /// For each row of the table, the entry of its group.
    pub fn spread<T: Copy>(&self, of_groups: &[T]) -> Vec<T> {
        self.codes.iter().map(|&group| of_groups[group as usize]).collect()
    }
}

impl Frame {
    /// The groups of [`Self::codes`], each with its rows sorted by the columns `order`.
    pub fn grouped(&self, by: &[&str], order: &[&str]) -> Result<Groups> {
        let ((codes, count), rows) = (self.codes(by)?, 0..self.rows() as u32);
        if order.is_empty() {
            return Ok(Groups::new(codes, count, rows));
        }
        // Longer than the others' names, and so none of them.
        let name = order.concat() + "#";
        let numbers = IdxCa::from_vec(name.as_str().into(), rows.collect()).into_column();
        let numbered = self.select(order)?.beside(&Self::of(self.rows(), vec![numbers])?)?;
        let sorted = numbered.sort(order)?;
        let sorted = sorted.find(&name)?.idx().map_err(from_library)?;
        let sorted: Vec<u32> = sorted.into_no_null_iter().collect();
        Ok(Groups::new(codes, count, sorted.iter().copied()))
    }

    /// The rows of each group of [`Self::codes`]. Without columns, all rows are one group.
    pub fn groups(&self, by: &[&str]) -> Result<Vec<Vec<u32>>> {
        Ok(self.grouped(by, &[])?.iter().map(<[u32]>::to_vec).collect())
    }

    /// Whether the entries of a column that are not empty agree within each group.
    pub fn is_constant_in(&self, name: &str, groups: &Groups) -> Result<bool> {
        let entries = Entries::of(self.find(name)?.as_materialized_series());
        Ok(groups.iter().all(|rows| {
            let own = rows.iter().map(|&row| entries.operand(row as usize));
            let mut own = own.filter(|entry| *entry != Value::Null);
            own.next().is_none_or(|first| own.all(|entry| entry == first))
        }))
    }
}
