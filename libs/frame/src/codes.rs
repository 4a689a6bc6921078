//! Numbers for the distinct values of some columns, in order of first appearance.
//!
//! The statistics group one table in many ways. Polars would list each group's rows every time,
//! which takes several times as long.

use std::collections::VecDeque;
use std::hash::Hash;
use std::sync::{Arc, Mutex};

use foldhash::HashMap;
use polars_core::prelude::{self as pl, ChunkAgg};

use crate::convert::canonical;
use crate::entries::Entries;
use crate::{Frame, Result};

/// A number for each row, and how many different ones there are.
type Codes = (Vec<u32>, usize);

/// Up to this many possible values for each row, a list is quicker than hashing.
const LISTED: usize = 4;
/// How many lists of codes a frame keeps.
const KEPT: usize = 8;

/// The codes that a frame and its clones were last asked for, with their columns.
#[derive(Clone, Debug, Default)]
pub(crate) struct RecentCodes(Arc<Mutex<VecDeque<Known>>>);

type Known = (Vec<String>, Arc<Codes>);

impl RecentCodes {
    /// Those for as many of the first columns of `by` as possible, and how many that is.
    fn longest_start(&self, by: &[&str]) -> Option<(usize, Arc<Codes>)> {
        let recent = self.0.lock().ok()?;
        let starts = recent.iter().filter(|it| by.get(..it.0.len()).is_some_and(|own| it.0 == own));
        starts.map(|(names, codes)| (names.len(), codes.clone())).max_by_key(|it| it.0)
    }

    fn keep(&self, by: &[&str], codes: &Arc<Codes>) {
        if let Ok(mut recent) = self.0.lock() {
            recent.truncate(KEPT - 1);
            recent.push_front((by.iter().map(|&name| name.into()).collect(), codes.clone()));
        }
    }
}

impl Frame {
    /// For each row the number of its combination of values in the columns `by`, in order of first
    /// appearance, and how many there are. Nulls are values too.
    pub fn codes(&self, by: &[&str]) -> Result<Codes> {
        self.shared_codes(by).map(Arc::unwrap_or_clone)
    }

    /// How many [`Self::groups`] there are.
    pub fn count_groups(&self, by: &[&str]) -> Result<usize> {
        Ok(self.shared_codes(by)?.1)
    }

    /// The different texts in a column; none if it holds numbers.
    pub fn distinct_texts(&self, name: &str) -> Result<Vec<&str>> {
        let Entries::Text(texts) = Entries::of(self.find(name)?.as_materialized_series()) else {
            return Ok(Vec::new());
        };
        let (codes, mut next) = (self.shared_codes(&[name])?, 0);
        let is_first = |&(_, &code): &(usize, &u32)| {
            let is_first = code == next;
            next += u32::from(is_first);
            is_first
        };
        Ok(codes.0.iter().enumerate().filter(is_first).filter_map(|it| texts.get(it.0)).collect())
    }

    fn shared_codes(&self, by: &[&str]) -> Result<Arc<Codes>> {
        let (keys, (known, mut all)) = (self.select(by)?, self.1.longest_start(by).unzip());
        for (last, column) in keys.0.columns().iter().enumerate().skip(known.unwrap_or(0)) {
            let codes = Arc::new(match &all {
                None => of_column(column),
                Some(all) if all.1 == self.rows() => break,
                Some(all) => crossed(all, &of_column(column)),
            });
            self.1.keep(&by[..=last], &codes);
            all = Some(codes);
        }
        Ok(all.unwrap_or_else(|| Arc::new((vec![0; self.rows()], self.rows().min(1)))))
    }
}

/// Numbers values from 0 as they first appear.
pub fn numbered<T: Hash + Eq + Copy>(values: impl Iterator<Item = T>) -> Codes {
    numbered_of(values.size_hint().0, values)
}

fn numbered_of<T: Hash + Eq + Copy>(rows: usize, values: impl Iterator<Item = T>) -> Codes {
    let (mut known, mut last, mut codes) = (HashMap::default(), None, Vec::with_capacity(rows));
    values.for_each(|value| {
        codes.push(match last {
            Some((same, number)) if same == value => number,
            _ => {
                let next = known.len() as u32;
                last.insert((value, *known.entry(value).or_insert(next))).1
            }
        });
    });
    (codes, known.len())
}

/// The same for values below `end`.
fn numbered_below(end: u64, rows: usize, values: impl Iterator<Item = u64>) -> Codes {
    if end > (LISTED * rows) as u64 {
        return numbered_of(rows, values);
    }
    // Zero stands for a value that has not appeared.
    let (mut known, mut count) = (vec![0_u32; end as usize], 0);
    let mut codes = Vec::with_capacity(rows);
    values.for_each(|value| {
        let known = &mut known[value as usize];
        if *known == 0 {
            count += 1;
            *known = count;
        }
        codes.push(*known - 1);
    });
    (codes, count as usize)
}

fn crossed((outer, outer_count): &Codes, (inner, inner_count): &Codes) -> Codes {
    let width = *inner_count as u64;
    let both = |(&outer, &inner)| u64::from(outer) * width + u64::from(inner);
    numbered_below(*outer_count as u64 * width, outer.len(), outer.iter().zip(inner).map(both))
}

fn of_column(column: &pl::Column) -> Codes {
    match Entries::of(column.as_materialized_series()) {
        Entries::Bool(column) => numbered(column.iter()),
        Entries::Int(column) => of_integers(column),
        // Adding zero folds -0.0 into 0.0.
        Entries::Float(column) => {
            numbered(column.iter().map(|entry| entry.map(|it| canonical(it + 0.0).to_bits())))
        }
        Entries::Text(column) => of_texts(column),
    }
}

fn of_integers(column: &pl::Int64Chunked) -> Codes {
    let (least, most) = column.min_max().unwrap_or_default();
    // A null counts as one more than the highest value.
    let Some(end) = most.abs_diff(least).checked_add(2) else {
        return numbered(column.iter());
    };
    if column.has_nulls() {
        let above_least = |entry: Option<i64>| entry.map_or(end - 1, |it| it.abs_diff(least));
        return numbered_below(end, column.len(), column.iter().map(above_least));
    }
    numbered_below(end, column.len(), column.data_views().flatten().map(|it| it.abs_diff(least)))
}

/// Arrow holds a short text in 16 bytes that are padded with zeros, so those can stand for it.
fn of_texts(column: &pl::StringChunked) -> Codes {
    let views = || column.downcast_iter().flat_map(|texts| texts.views().iter());
    if !views().all(|view| view.is_inline()) {
        numbered(column.iter())
    } else if column.has_nulls() {
        numbered(views().zip(column.iter()).map(|(view, text)| text.map(|_| view.as_u128())))
    } else {
        numbered_of(column.len(), views().map(|view| view.as_u128()))
    }
}

#[cfg(test)]
mod tests {
    use crate::{Column, Frame};

    #[test]
    fn equal_entries_of_any_type_get_one_number() {
        let text = |texts: [Option<&str>; 5]| texts.map(|text| text.map(String::from));
        let long = Some("more than twelve bytes");
        let frame = Frame::new(vec![
            Column::new("short", text([Some(""), None, Some(""), Some("a"), None])),
            Column::new("long", text([long, Some("a"), long, None, Some("a")])),
            Column::new("near", [7_i64, -1, 7, 0, -1]),
            Column::new("far", [i64::MAX, i64::MIN, i64::MAX, 0, i64::MIN]),
            Column::new("gaps", [Some(0_i64), None, Some(0), Some(1), None]),
            Column::new("float", [Some(0.0), Some(f64::NAN), Some(-0.0), None, Some(-f64::NAN)]),
            Column::new("switch", [Some(true), None, Some(true), Some(false), None]),
            Column::new("other", [1_i64, 1, 2, 2, 1]),
        ])
        .unwrap();
        for name in &frame.names()[..7] {
            assert_eq!(frame.codes(&[name]).unwrap(), (vec![0, 1, 0, 2, 1], 3), "{name}");
            assert_eq!(frame.codes(&["other", name]).unwrap(), (vec![0, 1, 2, 3, 1], 4), "{name}");
            assert_eq!(frame.head(0).codes(&[name]).unwrap(), (vec![], 0), "{name}");
        }
    }
}
