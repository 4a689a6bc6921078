//! Comparing treatments only on the cases that all have, so that failing on hard ones never pays.

use anyhow::Result;
use foldhash::HashSet;
use itertools::Itertools;
use knobwise_frame::Scalar;
use knobwise_wording::{self as wording, message, require};

use super::average::{belongs_to, counts_repetitions};
use super::{Design, Selection, strs};

/// The rows of each treatment that has any value, by block.
type Blocks = [Vec<Vec<u32>>];

impl Selection {
    /// Takes the values out of the rows whose case another treatment of their block lacks.
    pub(super) fn on_common_cases(mut self, design: Design) -> Result<Self> {
        let has_value = self.numbers(&design.metrics[0])?.iter().map(Option::is_some).collect_vec();
        let has_gaps = has_value.contains(&false);
        let swept = self.swept_cases(design);
        if !has_gaps && !self.is_from_file && swept.is_none() {
            return Ok(self);
        }
        let mut blocks = self.blocks(design)?;
        for block in &mut blocks {
            block.retain(|rows| rows.iter().any(|&row| has_value[row as usize]));
        }
        let may_lack = has_gaps
            || (self.is_from_file
                && !blocks.iter().all(|block| block.iter().map(Vec::len).all_equal()));

        let mut is_lost = vec![false; has_value.len()];
        let mut lose = |columns: &[String], lacking: fn(&[Cases]) -> HashSet<usize>| {
            let (case_of_row, _) = self.codes(columns)?;
            for block in &blocks {
                let cases = block.iter().map(|rows| Cases::new(rows, &case_of_row, &has_value));
                let lacking = lacking(&cases.collect_vec());
                for row in block.iter().flatten().map(|&row| row as usize) {
                    is_lost[row] |= has_value[row] && lacking.contains(&case_of_row[row]);
                }
            }
            anyhow::Ok(())
        };
        let (grouping, defining) = (design.grouping(), self.defining(design));
        if let Some(SweptCases { upstream, all }) = swept {
            let shared = self.shared_keys(&defining, &blocks, &all)?;
            let inputs = shared.iter().filter(|key| upstream.contains(key)).cloned().collect_vec();
            lose(&inputs, untried)?;
            if shared.len() > inputs.len() {
                lose(&shared, untried_among_alike)?;
            }
        }
        if may_lack {
            let mut keyed = self.clone();
            keyed.complete_keys(&grouping, &[], design.metrics)?;
            let rows = self.frame.rows();
            let is_identifier = |key: &str| self.frame.count_groups(&[key]).ok() == Some(rows);
            keyed.keys.retain(|key| grouping.contains(key) || !is_identifier(key));
            let keys = keyed.shared_keys(&defining, &blocks, &keyed.keys)?;
            if has_gaps {
                // A failed cell has labels alone, and stands for all the rows that it would have had.
                let is_label = |key: &&String| {
                    self.frame.names()[..self.label_columns].contains(&key.as_str())
                };
                lose(&keys.iter().filter(is_label).cloned().collect_vec(), failed)?;
                lose(&keys, failed)?;
            }
            if self.is_from_file {
                lose(&keyed.case_columns(&keys)?, absent)?;
            }
        }

        let lost = is_lost.iter().filter(|is_lost| **is_lost).count();
        if lost > 0 {
            require!(
                lost < has_value.iter().filter(|has_value| **has_value).count(),
                "metric" => "no case has a value of `{}` for every treatment, so they cannot be compared",
                design.metrics[0];
                "leave out those that failed or lack cases with `where`"
            );
            self.is_present.iter_mut().zip(is_lost).for_each(|(own, is_lost)| *own &= !is_lost);
            self.has_lost_cases = true;
            self.notes.push(message!(
                "treatments are compared on the cases that all have, which leaves out {}",
                wording::counted(lost, "row");
                "to use more, leave out the treatment that lacks them with `where`"
            ));
        }
        Ok(self)
    }

    /// The columns of the design, and those that its treatments are computed from.
    fn defining(&self, design: Design) -> Vec<String> {
        [design.grouping(), self.known.resolved(strs(design.treatments))].concat()
    }

    /// `None` unless the treatments are told apart by a sweep that has further columns.
    fn swept_cases(&self, design: Design) -> Option<SweptCases> {
        let labels = &self.keys[..self.label_columns];
        let treatments = self.known.resolved(strs(design.treatments));
        let first = labels.iter().find(|label| treatments.contains(label))?;
        let step = first.split('.').next()?;
        // Which of several steps a row is from says nothing of its input.
        let earlier = labels.iter().take_while(|label| !belongs_to(label, step));
        let upstream = earlier.filter(|label| *label != "step").cloned().collect();
        let grouping = self.defining(design);
        let is_case = |label: &&String| !grouping.contains(label) && !counts_repetitions(label);
        let all = labels.iter().filter(is_case).cloned().collect_vec();
        (!all.is_empty()).then_some(SweptCases { upstream, all })
    }

    /// Those of `keys` that say which case a row is in every treatment, unlike a method's own
    /// settings.
    fn shared_keys(
        &self,
        grouping: &[String],
        blocks: &Blocks,
        keys: &[String],
    ) -> Result<Vec<String>> {
        let mut shared = Vec::new();
        let others = keys.iter().filter(|key| !grouping.contains(key));
        for key in others.filter(|&key| Some(key) != self.known.repetition.as_ref()) {
            let values = self.frame.values(key)?;
            let has_it =
                |rows: &Vec<u32>| rows.iter().any(|&row| values.get(row as usize) != Scalar::Null);
            let is_shared = blocks.iter().all(|block| block.iter().map(has_it).all_equal());
            shared.extend(is_shared.then(|| key.clone()));
        }
        Ok(shared)
    }

    /// Those of `keys` that a file needs to tell its rows apart, other than repetitions. The rest
    /// may be outcomes.
    fn case_columns(&self, keys: &[String]) -> Result<Vec<String>> {
        let (mut needed, mut columns) = (strs(&self.keys), Vec::new());
        // Repetitions need no column, but only a plan gives each case as many as the next.
        let groups = self.frame.groups(&needed)?;
        if !groups.iter().map(Vec::len).all_equal() {
            return Ok(columns);
        }
        for key in keys.iter().rev().filter(|key| !counts_repetitions(key)) {
            let others = needed.iter().copied().filter(|other| other != key).collect_vec();
            if self.frame.count_groups(&others)? == groups.len() {
                needed = others;
            } else {
                columns.push(key.clone());
            }
        }
        Ok(columns)
    }
}

/// The sweep columns that may say which case a row is.
struct SweptCases {
    /// Those of the steps before the one that sweeps the treatments. Later ones may be a part of
    /// a treatment, as the samplers that suit an encoding are.
    upstream: Vec<String>,
    all: Vec<String>,
}

/// Of one treatment.
struct Cases {
    tried: HashSet<usize>,
    with_value: HashSet<usize>,
}

impl Cases {
    fn new(rows: &[u32], case_of_row: &[usize], has_value: &[bool]) -> Self {
        let case = |&row: &u32| case_of_row[row as usize];
        let with_value = rows.iter().filter(|&&row| has_value[row as usize]).map(case).collect();
        Self { tried: rows.iter().map(case).collect(), with_value }
    }
}

/// The cases that some treatment was tried on without giving a value.
fn failed(treatments: &[Cases]) -> HashSet<usize> {
    treatments.iter().flat_map(|own| own.tried.difference(&own.with_value)).copied().collect()
}

/// The cases that a sweep leaves out for some treatment.
fn untried(treatments: &[Cases]) -> HashSet<usize> {
    lacked(treatments.iter().map(|own| &own.tried)).0
}

fn untried_among_alike(treatments: &[Cases]) -> HashSet<usize> {
    lacked_among_alike(treatments.iter().map(|own| &own.tried))
}

/// The cases that some treatment has no value for.
fn absent(treatments: &[Cases]) -> HashSet<usize> {
    lacked_among_alike(treatments.iter().map(|own| &own.with_value))
}

/// The cases that only some of the sets hold, and the number of those that all do.
fn lacked<'a>(sets: impl ExactSizeIterator<Item = &'a HashSet<usize>>) -> (HashSet<usize>, usize) {
    let (all, counts) = (sets.len(), sets.flatten().copied().counts());
    let lacked: HashSet<usize> =
        counts.iter().filter(|(_, count)| **count < all).map(|(&case, _)| case).collect();
    let common = counts.len() - lacked.len();
    (lacked, common)
}

/// Treatments that share few cases were never meant to have the same ones.
fn lacked_among_alike<'a>(
    sets: impl ExactSizeIterator<Item = &'a HashSet<usize>> + Clone,
) -> HashSet<usize> {
    let fewest = sets.clone().map(HashSet::len).min().unwrap_or(0);
    let (lacked, common) = lacked(sets);
    if 2 * common >= fewest { lacked } else { HashSet::default() }
}
