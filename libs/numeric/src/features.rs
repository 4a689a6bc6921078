//! The input of learners and discoverers: columns of few distinct values, stored as level codes.

/// One column. Row `i` has the value `levels[codes[i]]`.
#[derive(Clone, Debug, PartialEq)]
pub struct Feature {
    pub name: String,
    /// Finite and strictly ascending. A level need not occur in any row: a sample keeps the
    /// levels of the data it was drawn from, so their codes agree.
    pub levels: Vec<f64>,
    pub codes: Vec<u32>,
}

/// Whether it is an integer, and small enough to be exact.
pub fn is_whole(number: f64) -> bool {
    number.fract() == 0.0 && number.abs() < 1e15
}

/// The distinct ones among finite values, ascending.
pub fn distinct_levels(values: impl IntoIterator<Item = f64>) -> Vec<f64> {
    // Adding zero folds -0.0 into 0.0, which `total_cmp` would keep apart.
    let mut levels: Vec<f64> = values.into_iter().map(|value| value + 0.0).collect();
    levels.sort_unstable_by(f64::total_cmp);
    levels.dedup();
    levels
}

/// The hash of a row that goes on with `value`, from that of its values so far, or 0.
#[inline]
pub fn mix(hash: u64, value: f64) -> u64 {
    let mixed = (hash ^ value.to_bits()).wrapping_add(0x9e37_79b9_7f4a_7c15);
    let mixed = (mixed ^ (mixed >> 32)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    (mixed ^ (mixed >> 29)).wrapping_mul(0x94d0_49bb_1331_11eb)
}

impl Feature {
    /// Codes finite values by their rank among the distinct ones.
    pub fn from_values(name: impl Into<String>, values: &[f64]) -> Self {
        let levels = distinct_levels(values.iter().copied());
        let code = |value: &f64| levels.partition_point(|level| level < value) as u32;
        let codes = values.iter().map(code).collect();
        Self { name: name.into(), levels, codes }
    }

    pub fn value(&self, row: usize) -> f64 {
        self.levels[self.codes[row] as usize]
    }

    pub fn values(&self) -> impl ExactSizeIterator<Item = f64> + '_ {
        self.codes.iter().map(|&code| self.levels[code as usize])
    }

    /// For each level, the number of rows that have it.
    pub fn counts(&self) -> Vec<u32> {
        let mut counts = vec![0; self.levels.len()];
        self.codes.iter().for_each(|&code| counts[code as usize] += 1);
        counts
    }

    pub fn is_constant(&self) -> bool {
        self.codes.iter().all(|&code| code == self.codes[0])
    }
}

/// Columns of one length.
#[derive(Clone, Debug, PartialEq)]
pub struct Features {
    rows: usize,
    columns: Vec<Feature>,
}

impl Features {
    /// # Panics
    /// If a column does not have `rows` codes.
    pub fn new(rows: usize, columns: Vec<Feature>) -> Self {
        assert!(columns.iter().all(|column| column.codes.len() == rows), "ragged features");
        Self { rows, columns }
    }

    pub fn rows(&self) -> usize {
        self.rows
    }

    pub fn columns(&self) -> &[Feature] {
        &self.columns
    }

    /// The given rows, in the given order, with every level kept.
    pub fn take(&self, rows: &[u32]) -> Self {
        let take = |column: &Feature| Feature {
            name: column.name.clone(),
            levels: column.levels.clone(),
            codes: rows.iter().map(|&row| column.codes[row as usize]).collect(),
        };
        Self { rows: rows.len(), columns: self.columns.iter().map(take).collect() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_survive_coding_and_taking() {
        let feature = Feature::from_values("level", &[9.0, -0.0, 5.0, 0.0, 9.0]);
        assert_eq!(feature.levels, [0.0, 5.0, 9.0]);
        let taken = Features::new(5, vec![feature]).take(&[4, 0]);
        let column = &taken.columns()[0];
        assert_eq!(column.values().collect::<Vec<_>>(), [9.0, 9.0]);
        assert_eq!(column.levels.len(), 3);
        assert!(column.is_constant());
    }
}
