//! Options that have no value while another makes them meaningless, as `degree` without `poly`.

use foldhash::HashMap;
use itertools::Itertools;

use super::suspects::{field_hash, row_hashes};
use crate::Sheet;
use crate::sheet::{Column, Field};

/// Tells the empty fields that the other options explain from those whose value was lost.
pub(crate) struct Inactive<'a> {
    sheet: &'a Sheet,
    options: &'a [usize],
    /// For the empty rows of a column, those that nothing explains. Many columns share them.
    known: HashMap<Vec<usize>, Vec<usize>>,
}

impl<'a> Inactive<'a> {
    pub fn new(sheet: &'a Sheet, options: &'a [usize]) -> Self {
        Self { sheet, options, known: HashMap::default() }
    }

    /// The rows, among the empty ones of the option at `position`, in which it is not inactive.
    pub fn unexplained(&mut self, position: usize, is_empty: &[bool]) -> Vec<usize> {
        let empty = is_empty.iter().positions(|&empty| empty).collect_vec();
        if self.repeats_field_above(self.options[position], is_empty) {
            return empty;
        }
        let Self { sheet, options, known } = self;
        let search = |empty: &Vec<usize>| {
            // A parent mostly stands near its child.
            let others = options[..position].iter().rev().interleave(&options[position + 1..]);
            let mut left = empty.clone();
            for parent in others.map(|&at| &sheet.columns[at]) {
                if left.is_empty() {
                    break;
                }
                let switches_off = values_that_switch_off(parent, is_empty);
                left.retain(|&row| !switches_off[parent.identity(row) as usize]);
            }
            left
        };
        known.entry(empty).or_insert_with_key(search).clone()
    }

    /// People leave a field empty for "as above". Read as off, it would merge configurations.
    fn repeats_field_above(&self, at: usize, is_empty: &[bool]) -> bool {
        if is_empty[0] || is_empty.iter().tuple_windows().any(|(upper, lower)| !upper && !lower) {
            return false;
        }
        let (hashes, mut above) = (row_hashes(self.options, self.sheet), 0);
        let filled_down = hashes.iter().enumerate().map(|(row, hash)| {
            above = if is_empty[row] { above } else { row };
            let own = |row| field_hash(self.sheet, at, row);
            hash.wrapping_sub(own(row)).wrapping_add(own(above))
        });
        filled_down.unique().count() > hashes.iter().unique().count()
    }
}

/// For each identity in `parent`, whether the child is empty in all of its rows.
fn values_that_switch_off(parent: &Column, is_empty: &[bool]) -> Vec<bool> {
    let mut switches_off = vec![false; parent.fields.len()];
    // A value that is tried once explains nothing, as each of a continuous option is.
    let has_few_values = 2 * parent.occurring().count() <= parent.rows();
    let mut left = 0;
    for value in parent.occurring() {
        if value.field != Field::Missing && (value.rows > 1 || has_few_values) {
            switches_off[parent.identity(value.first_row) as usize] = true;
            left += 1;
        }
    }
    for row in is_empty.iter().positions(|empty| !empty) {
        left -= usize::from(std::mem::take(&mut switches_off[parent.identity(row) as usize]));
        if left == 0 {
            break;
        }
    }
    switches_off
}
