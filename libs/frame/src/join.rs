//! Two tables side by side, matched by the values of some columns.

use knobwise_wording::require;

use crate::{Frame, Groups, NO_ROW, Result, Stack};

/// A join may give this many rows, or as many as its tables have together.
const MOST_ROWS: u64 = 20_000_000;

/// For each of two tables, whether a row without a partner stays.
pub type Unmatched<'a> = [&'a dyn Fn(u32) -> bool; 2];

/// The rows of a join: in the order of the left table, then those that only the right one has.
pub struct Partners {
    /// For each, its row in the left and in the right table, or [`NO_ROW`].
    pub rows: [Vec<u32>; 2],
    /// The columns that were matched, unless they are those of the left table in every row.
    pub keys: Option<Frame>,
    /// The rows of each table that have no partner.
    pub unmatched: [Vec<u32>; 2],
    /// For each table, whether no two of its rows agree in the keys.
    pub is_unique: [bool; 2],
}

impl Frame {
    /// Entries match if they are equal in a [`Stack`] of both columns. Two nulls match.
    pub fn partners(&self, right: &Self, on: &[&str], stays: Unmatched) -> Result<Partners> {
        let mut keys = Stack::default();
        keys.push(&self.select(on)?);
        keys.push(&right.select(on)?);
        let keys = keys.in_pieces()?;
        let (mut codes, count) = keys.codes(on)?;
        let (split, ends) = (self.rows() as u32, right.rows() as u32);
        let of_right = Groups::new(codes.split_off(self.rows()), count, 0..ends);
        let mut left_counts = vec![0_u32; count];
        codes.iter().for_each(|&code| left_counts[code as usize] += 1);
        let sizes = || left_counts.iter().zip(of_right.iter());
        let total: u64 = sizes().map(|(&left, right)| u64::from(left) * right.len() as u64).sum();
        require!(
            total <= MOST_ROWS.max(keys.rows() as u64),
            "the join would have {total} rows, over the limit of {MOST_ROWS}, since both tables repeat the values of `on`";
            "add the columns that tell their rows apart"
        );

        let mut rows = [(); 2].map(|()| Vec::with_capacity(total as usize));
        let mut add = |left, right| {
            rows[0].push(left);
            rows[1].push(right);
        };
        let mut unmatched = [Vec::new(), Vec::new()];
        for (left, &code) in (0..).zip(&codes) {
            let partners = of_right.get(code);
            partners.iter().for_each(|&right| add(left, right));
            if partners.is_empty() {
                unmatched[0].push(left);
                if stays[0](left) {
                    add(left, NO_ROW);
                }
            }
        }
        let is_alone = |&row: &u32| left_counts[of_right.codes[row as usize] as usize] == 0;
        unmatched[1].extend((0..ends).filter(is_alone));
        let alone: Vec<u32> = unmatched[1].iter().copied().filter(|&row| stays[1](row)).collect();
        let keys = (!alone.is_empty()).then(|| {
            let all = rows[0].iter().copied().chain(alone.iter().map(|row| split + row));
            keys.take(&all.collect::<Vec<_>>())
        });
        rows[0].extend(alone.iter().map(|_| NO_ROW));
        rows[1].extend(alone);
        let is_unique =
            [sizes().all(|(&left, _)| left < 2), sizes().all(|(_, right)| right.len() < 2)];
        Ok(Partners { rows, keys, unmatched, is_unique })
    }
}
