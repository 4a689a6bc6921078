//! Which observations of different treatments belong together.

use std::collections::BTreeMap;

use foldhash::HashMap;
use itertools::Itertools;
use knobwise_engine::{Message, Param};
use knobwise_wording::require;
use petgraph::unionfind::UnionFind;

use crate::analysis::results::{Columns, Comparison, Treatment, observed};

/// A row, after the case that it was made on.
type Entry = (usize, u32);

/// The rows of a comparison, each with the case that it was made on.
pub struct Pairing<'a> {
    comparison: &'a Comparison,
    /// By a treatment's first row, its rows that have a value, in the order of their cases.
    cases: BTreeMap<u32, Vec<Entry>>,
    /// Whether every row is an observation and the only one of its case.
    is_plain: bool,
    /// The columns that tell cases apart.
    columns: Vec<String>,
}

impl<'a> Pairing<'a> {
    pub fn param() -> Param {
        let about = "Observations that agree in these columns are partners. By default: those that vary inside a treatment.";
        Columns::accepted().about(about)
    }

    pub fn new(comparison: &'a Comparison, Columns(mut columns): Columns) -> anyhow::Result<Self> {
        let Comparison { results, independence, numbers, .. } = comparison;

        if columns.is_empty() {
            let grouping = [&comparison.within[..], &comparison.compare].concat();
            let mut results = results.firsts(independence);
            results.complete_keys(&grouping, &[], std::slice::from_ref(&comparison.metric))?;
            columns = results.varying_keys(&grouping)?;
        }
        let (case_of_row, _) = results.codes(&columns)?;
        let (mut cases, mut is_plain) = (BTreeMap::new(), independence.are_rows());
        for Treatment { id, rows, .. } in comparison.blocks.iter().flat_map(|it| &it.treatments) {
            let entry =
                |&row: &u32| numbers[row as usize].map(|_| (case_of_row[row as usize], row));
            let own = rows.iter().filter_map(entry).sorted_unstable().collect_vec();
            for entries in by_case(&own).filter(|entries| entries.len() > 1) {
                let mut firsts = entries.iter().map(|&(_, row)| independence.firsts[row as usize]);
                require!(
                    results.has_runs() || firsts.all_equal(),
                    "pair" => "`{}` has several observations for one partner",
                    comparison.treatment_names[*id];
                    "name the columns that tell them apart in `pair` or `average`"
                );
                is_plain = false;
            }
            cases.insert(rows[0], own);
        }
        Ok(Self { comparison, cases, is_plain, columns })
    }

    /// For each of `treatments`, its values for the cases that all have; and how many rows are left.
    pub fn matched(&self, treatments: &[&Treatment]) -> (Vec<Vec<f64>>, usize) {
        let mut rests = treatments.iter().map(|each| &self.cases[&each.rows[0]][..]).collect_vec();
        let mut unmatched: usize = rests.iter().map(|rest| rest.len()).sum();
        let mut matched = vec![Vec::new(); rests.len()];
        for entries in by_case(rests.first().copied().unwrap_or_default()) {
            let case = entries[0].0;
            for rest in &mut rests {
                *rest = &rest[rest.iter().take_while(|(other, _)| *other < case).count()..];
            }
            if rests.iter().all(|rest| rest.first().is_some_and(|(other, _)| *other == case)) {
                for (cases, rest) in matched.iter_mut().zip(&rests) {
                    let own = by_case(rest).next().unwrap_or_default();
                    unmatched -= own.len();
                    cases.push(own);
                }
            }
        }
        if !self.is_plain {
            return (self.joined(&matched), unmatched);
        }
        let value = |entries: &&[Entry]| self.comparison.numbers[entries[0].1 as usize];
        (matched.iter().map(|cases| cases.iter().filter_map(value).collect()).collect(), unmatched)
    }

    /// Cases that share an observation are not independent, so each set of them gives one mean.
    fn joined(&self, matched: &[Vec<&[Entry]>]) -> Vec<Vec<f64>> {
        let Comparison { independence, numbers, .. } = self.comparison;
        let mut sets = UnionFind::new(matched.first().map_or(0, Vec::len));
        let mut first_cases = HashMap::default();
        for (case, entries) in matched.iter().flat_map(|cases| cases.iter().enumerate()) {
            for &(_, row) in *entries {
                sets.union(
                    case,
                    *first_cases.entry(independence.firsts[row as usize]).or_insert(case),
                );
            }
        }
        let means = |cases: &Vec<&[Entry]>| {
            let mut rows = vec![Vec::new(); cases.len()];
            for (case, entries) in cases.iter().enumerate() {
                let originals =
                    entries.iter().map(|&(_, row)| independence.originals[row as usize]);
                rows[sets.find(case)].extend(originals);
            }
            let mean = |rows: Vec<u32>| observed(numbers, &rows.into_iter().unique().collect_vec());
            rows.into_iter().filter_map(mean).map(|own| own.mean()).collect()
        };
        matched.iter().map(means).collect()
    }

    /// What was paired by what, since that is the test's main assumption.
    pub fn note(&self, unmatched: usize) -> Message {
        let mut note = match &self.columns[..] {
            [] => "each treatment has one observation to pair".to_owned(),
            columns => format!("observations are paired by `{}`", columns.join("`, `")),
        };
        if unmatched > 0 {
            note += &format!(", but {unmatched} lack a partner and are left out");
        }
        Message::new(note)
    }
}

fn by_case(entries: &[Entry]) -> impl Iterator<Item = &[Entry]> {
    entries.chunk_by(|left, right| left.0 == right.0)
}
