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

/// The levels and codes of an option's few values, which a small table finds without sorting the rows.
fn coded_if_few(values: &[f64]) -> Option<(Vec<f64>, Vec<u32>)> {
    const SLOTS: usize = 256;
    const FREE: u64 = u64::MAX;
    let (mut table, mut seen, mut codes) = ([FREE; SLOTS], Vec::new(), vec![0; values.len()]);
    for (code, value) in codes.iter_mut().zip(values) {
        let bits = (value + 0.0).to_bits();
        let mut slot = ((bits ^ (bits >> 32)).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 56) as usize;
        while table[slot] != bits {
            if table[slot] != FREE {
                slot = (slot + 1) % SLOTS;
            } else if seen.len() < SLOTS / 2 {
                table[slot] = bits;
                seen.push((f64::from_bits(bits), slot));
            } else {
                return None;
            }
        }
        *code = slot as u32;
    }
    seen.sort_unstable_by(|left, right| left.0.total_cmp(&right.0));
    let mut ranks = [0; SLOTS];
    (0..).zip(&seen).for_each(|(rank, &(_, slot))| ranks[slot] = rank);
    codes.iter_mut().for_each(|code| *code = ranks[*code as usize % SLOTS]);
    Some((seen.into_iter().map(|(level, _)| level).collect(), codes))
}

/// Plain integers sort fastest, so a row's index takes the place of its value's last bits. Rows
/// that then agree are sorted again.
fn coded_by_sorting(values: &[f64]) -> (Vec<f64>, Vec<u32>) {
    let of_row = values.len().next_power_of_two() as u64 - 1;
    let ascending = |value: f64| {
        let bits = (value + 0.0).to_bits();
        bits ^ ((bits.cast_signed() >> 63).cast_unsigned() | 1 << 63)
    };
    let mut keys: Vec<u64> =
        (0..).zip(values).map(|(row, &value)| ascending(value) & !of_row | row).collect();
    keys.sort_unstable();
    let value = |key: u64| values[(key & of_row) as usize] + 0.0;
    let (mut levels, mut codes) = (Vec::new(), vec![0; values.len()]);
    for alike in keys.chunk_by_mut(|left, right| left ^ right <= of_row) {
        alike.sort_unstable_by_key(|&key| ascending(value(key)));
        for &mut key in alike {
            if levels.last() != Some(&value(key)) {
                levels.push(value(key));
            }
            codes[(key & of_row) as usize] = levels.len() as u32 - 1;
        }
    }
    (levels, codes)
}

impl Feature {
    /// Codes finite values by their rank among the distinct ones.
    pub fn from_values(name: impl Into<String>, values: &[f64]) -> Self {
        let (levels, codes) = coded_if_few(values).unwrap_or_else(|| coded_by_sorting(values));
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
    fn few_and_many_values_get_their_ranks() {
        for distinct in [1, 128, 129, 700] {
            let spread = |step: u64| [step as f64 - 50.0, 1.0 + step as f64 * f64::EPSILON];
            for kind in 0..2 {
                let values = Vec::from_iter((0..1024).map(|row| spread(row * 37 % distinct)[kind]));
                let feature = Feature::from_values("x", &values);
                assert_eq!(feature.levels, distinct_levels(values.iter().copied()));
                assert!(feature.values().eq(values));
            }
        }
    }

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
