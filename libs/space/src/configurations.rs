//! Rows of level codes. They are the same in every encoding.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;
use hashbrown::HashTable;
use hashbrown::hash_table::Entry;
use serde::{Deserialize, Serialize, Serializer};

/// Configurations of some or all options of a space: one level for each option and row.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Configurations {
    options: Vec<u32>,
    rows: usize,
    /// Row after row.
    #[serde(serialize_with = "serialize_codes")]
    codes: Vec<u32>,
}

/// postcard writes numbers below 128 as single bytes, but takes many times longer one by one.
fn serialize_codes<S: Serializer>(codes: &[u32], out: S) -> Result<S::Ok, S::Error> {
    if out.is_human_readable() || codes.iter().fold(0, |all, code| all | code) >= 128 {
        return codes.serialize(out);
    }
    out.serialize_bytes(&Vec::from_iter(codes.iter().map(|&code| code as u8)))
}

impl Configurations {
    /// No rows, over the options with these ascending indexes in the space.
    pub fn new(options: Vec<u32>) -> Self {
        debug_assert!(options.is_sorted());
        Self { options, rows: 0, codes: Vec::new() }
    }

    /// Rows over all options of a space, from a column of levels for each.
    ///
    /// # Panics
    /// If a column does not have `rows` levels.
    pub fn from_columns<C: AsRef<[u32]>>(rows: usize, columns: &[C]) -> Self {
        let columns: Vec<&[u32]> = columns.iter().map(AsRef::as_ref).collect();
        assert!(columns.iter().all(|column| column.len() == rows), "ragged configurations");
        // A few rows at a time, which stay in the processor's cache.
        const TOGETHER: usize = 256;
        let (width, mut codes) = (columns.len(), Vec::with_capacity(rows * columns.len()));
        for start in (0..rows).step_by(TOGETHER) {
            codes.resize(rows.min(start + TOGETHER) * width, 0);
            for (position, column) in columns.iter().enumerate() {
                let own = codes[start * width..].chunks_exact_mut(width);
                own.zip(&column[start..]).for_each(|(row, &code)| row[position] = code);
            }
        }
        Self { options: (0..columns.len() as u32).collect(), rows, codes }
    }

    /// Replaces each code by its entry in the list for its option.
    pub fn recode(&mut self, levels: &[Vec<u32>]) {
        for row in self.codes.chunks_exact_mut(self.options.len().max(1)) {
            row.iter_mut().zip(levels).for_each(|(code, levels)| *code = levels[*code as usize]);
        }
    }

    /// The indexes in the space of the options that each row holds.
    pub fn options(&self) -> &[u32] {
        &self.options
    }

    pub fn len(&self) -> usize {
        self.rows
    }

    pub fn is_empty(&self) -> bool {
        self.rows == 0
    }

    pub fn row(&self, row: usize) -> &[u32] {
        &self.codes[row * self.options.len()..][..self.options.len()]
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[u32]> + Clone {
        (0..self.rows).map(|row| self.row(row))
    }

    /// Every row's level of the option at `position` in [`Self::options`].
    pub fn column(&self, position: usize) -> impl ExactSizeIterator<Item = u32> {
        self.part_of_column(position, 0, self.rows)
    }

    /// The same for at most `most` rows from `start` on.
    pub(crate) fn part_of_column(
        &self,
        position: usize,
        start: usize,
        most: usize,
    ) -> impl ExactSizeIterator<Item = u32> {
        let width = self.options.len();
        let codes = &self.codes[start * width..self.rows.min(start + most) * width];
        codes.chunks_exact(width).map(move |row| row[position])
    }

    /// # Panics
    /// If `row` does not have one level for each option.
    pub fn push(&mut self, row: &[u32]) {
        assert_eq!(row.len(), self.options.len(), "a level for each option");
        self.codes.extend_from_slice(row);
        self.rows += 1;
    }

    pub(crate) fn reserve(&mut self, rows: usize) {
        self.codes.reserve_exact(rows * self.options.len());
    }

    /// The given rows, in the given order.
    pub fn take(&self, rows: &[u32]) -> Self {
        let mut taken = Self::new(self.options.clone());
        taken.reserve(rows.len());
        rows.iter().for_each(|&row| taken.push(self.row(row as usize)));
        taken
    }

    /// The same rows over fewer options, repeats included.
    ///
    /// # Panics
    /// If one of `options` is not among [`Self::options`].
    pub fn project(&self, options: &[u32]) -> Self {
        let position = |option| self.options.binary_search(option).expect("an option of the rows");
        let positions: Vec<usize> = options.iter().map(position).collect();
        let mut codes = Vec::with_capacity(self.rows * options.len());
        for row in self.iter() {
            codes.extend(positions.iter().map(|&position| row[position]));
        }
        Self { options: options.to_vec(), rows: self.rows, codes }
    }

    /// The same rows over the first `width` options of the space, with level 0 for those they lack.
    pub(crate) fn widened(&self, width: usize) -> Self {
        let (mut wide, mut full) = (Self::new((0..width as u32).collect()), vec![0; width]);
        for row in self.iter() {
            self.options
                .iter()
                .zip(row)
                .for_each(|(&option, &level)| full[option as usize] = level);
            wide.push(&full);
        }
        wide
    }

    /// The rows with `change(option, level)` for each level.
    pub(crate) fn mapped(&self, change: impl Fn(usize, u32) -> u32) -> Self {
        let entries = self.options.iter().cycle().zip(&self.codes);
        let codes = entries.map(|(&option, &level)| change(option as usize, level)).collect();
        Self { options: self.options.clone(), rows: self.rows, codes }
    }

    /// The distinct rows in lexicographic order.
    pub(crate) fn sorted(&self) -> Self {
        self.in_order().unwrap_or_else(|| self.clone())
    }

    pub(crate) fn into_sorted(self) -> Self {
        self.in_order().unwrap_or(self)
    }

    /// `None` if the rows are distinct and in order already.
    fn in_order(&self) -> Option<Self> {
        if self.iter().is_sorted_by(|left, right| left < right) {
            return None;
        }
        let mut order: Vec<u32> = (0..self.rows as u32).collect();
        order.sort_unstable_by_key(|&row| self.row(row as usize));
        order.dedup_by_key(|row| self.row(*row as usize));
        Some(self.take(&order))
    }
}

/// Finds the first row that holds a configuration. It keeps no copy of the rows.
#[derive(Clone, Debug, Default)]
pub struct RowIndex(HashTable<u32>);

impl RowIndex {
    pub fn new(rows: &Configurations) -> Self {
        let mut index = Self(HashTable::with_capacity(rows.len()));
        (0..).zip(rows.iter()).for_each(|(at, row)| _ = index.first(rows, row, at));
        index
    }

    /// `rows` must be those that the index was built from.
    pub fn find(&self, rows: &Configurations, row: &[u32]) -> Option<u32> {
        self.0.find(hash(row), |&known| rows.row(known as usize) == row).copied()
    }

    /// The known row equal to `row`, or else `at`, which is then recorded as its place.
    fn first(&mut self, rows: &Configurations, row: &[u32], at: u32) -> u32 {
        let known = |known: &u32| rows.row(*known as usize);
        match self.0.entry(hash(row), |other| known(other) == row, |other| hash(known(other))) {
            Entry::Occupied(entry) => *entry.get(),
            Entry::Vacant(entry) => *entry.insert(at).get(),
        }
    }
}

pub(crate) fn hash(row: &[u32]) -> u64 {
    FixedState::default().hash_one(row)
}

/// Rows in the order they were first inserted.
pub(crate) struct DistinctRows {
    pub rows: Configurations,
    index: RowIndex,
}

impl DistinctRows {
    pub fn new(options: &[u32]) -> Self {
        Self { rows: Configurations::new(options.to_vec()), index: RowIndex::default() }
    }

    pub fn len(&self) -> usize {
        self.rows.len()
    }

    /// Whether the row was new.
    pub fn insert(&mut self, row: &[u32]) -> bool {
        let end = self.rows.len() as u32;
        let new = self.index.first(&self.rows, row, end) == end;
        if new {
            self.rows.push(row);
        }
        new
    }

    /// Adds rows of `reserve` until there are `size`.
    pub fn fill_from(&mut self, reserve: &Configurations, size: usize) {
        for row in reserve.iter() {
            if self.len() < size {
                self.insert(row);
            }
        }
    }
}
