//! A number for each row of a table. Most such lists count the rows or repeat one number, and
//! those take no room.

use std::borrow::Cow;
use std::sync::Arc;

use knobwise_frame::{Frame, NO_ROW};
use serde::{Deserialize, Serialize};

/// Equal lists have the same form.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) enum PerRow {
    /// From 0 to below this.
    Counting(u32),
    Same {
        number: u32,
        rows: u32,
    },
    Listed(Arc<Vec<u32>>),
}

impl From<Vec<u32>> for PerRow {
    fn from(numbers: Vec<u32>) -> Self {
        let rows = numbers.len() as u32;
        if numbers.iter().copied().eq(0..rows) {
            Self::Counting(rows)
        } else if numbers.iter().all(|&number| number == numbers[0]) {
            Self::Same { number: numbers[0], rows }
        } else {
            Self::Listed(Arc::new(numbers))
        }
    }
}

impl PerRow {
    pub fn same(number: u32, rows: usize) -> Self {
        if rows < 2 { vec![number; rows].into() } else { Self::Same { number, rows: rows as u32 } }
    }

    pub fn len(&self) -> usize {
        match self {
            Self::Counting(rows) | Self::Same { rows, .. } => *rows as usize,
            Self::Listed(numbers) => numbers.len(),
        }
    }

    /// [`NO_ROW`] beyond the end.
    pub fn get(&self, row: u32) -> u32 {
        match *self {
            Self::Counting(rows) if row < rows => row,
            Self::Same { number, rows } if row < rows => number,
            Self::Listed(ref numbers) => numbers.get(row as usize).copied().unwrap_or(NO_ROW),
            _ => NO_ROW,
        }
    }

    pub fn listed(&self) -> Cow<'_, [u32]> {
        match *self {
            Self::Counting(rows) => (0..rows).collect(),
            Self::Same { number, rows } => vec![number; rows as usize].into(),
            Self::Listed(ref numbers) => Cow::Borrowed(numbers),
        }
    }

    pub fn map(&self, change: impl Fn(u32) -> u32) -> Self {
        match *self {
            Self::Same { number, rows } => Self::same(change(number), rows as usize),
            _ => Vec::from_iter(self.listed().iter().map(|&number| change(number))).into(),
        }
    }

    /// Its numbers at `rows`, which are in range or [`NO_ROW`].
    pub fn take(&self, rows: &Self) -> Self {
        match (self, rows) {
            _ if *rows == Self::Counting(self.len() as u32) => self.clone(),
            (Self::Counting(_), _) => rows.clone(),
            (&Self::Same { number, .. }, Self::Listed(own)) if !own.contains(&NO_ROW) => {
                Self::same(number, own.len())
            }
            _ => rows.map(|row| self.get(row)),
        }
    }

    /// These rows of a table.
    pub fn rows_of(&self, frame: &Frame) -> Frame {
        match *self == Self::Counting(frame.rows() as u32) {
            true => frame.clone(),
            false => frame.take(&self.listed()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_form_takes_rows_as_a_plain_list_does() {
        let lists = [[0, 1, 2], [0, 0, 0], [NO_ROW; 3], [2, NO_ROW, 0], [2, 1, 1]];
        let starts = lists.iter().flat_map(|list| (0..=3).map(|length| list[..length].to_vec()));
        for (numbers, rows) in itertools::iproduct!(lists, starts) {
            let at = |&row: &u32| numbers.get(row as usize).copied().unwrap_or(NO_ROW);
            let expected = Vec::from_iter(rows.iter().map(at));
            let taken = PerRow::from(numbers.to_vec()).take(&rows.into());
            assert_eq!(taken.listed(), expected);
            assert!(taken == expected.into());
        }
    }
}
