//! Which observations of different treatments belong together.

use std::collections::BTreeMap;

use anyhow::ensure;
use knobwise_engine::{Param, Params, Type};

use crate::results::{Comparison, Treatment, listed, strs};

/// The observations of a comparison, each with the case that it was made on.
pub struct Pairing {
    /// By a treatment's first row, its cases in ascending order, each with its value.
    cases: BTreeMap<u32, Vec<(usize, f64)>>,
    /// The columns that tell cases apart.
    pub columns: Vec<String>,
}

impl Pairing {
    pub fn param() -> Param {
        let about = "Observations that agree in these columns are partners. By default: those that vary inside a treatment.";
        Param::new("pair", Type::list(Type::Column), about)
    }

    pub fn new(comparison: &Comparison, params: &Params) -> anyhow::Result<Self> {
        let treatments = || comparison.blocks.iter().flat_map(|block| &block.treatments);
        let frame = &comparison.results.frame;
        let mut columns = listed(params, "pair");
        if columns.is_empty() {
            let grouping = [&comparison.within[..], &comparison.compare].concat();
            let mut results = comparison.results.clone();
            results.complete_keys(&grouping, &[], std::slice::from_ref(&comparison.metric))?;
            columns = results.varying_keys(&grouping)?;
        }
        let mut case_of_row = vec![0; frame.rows()];
        for (case, rows) in frame.groups(&strs(&columns))?.into_iter().enumerate() {
            rows.into_iter().for_each(|row| case_of_row[row as usize] = case);
        }
        let mut cases = BTreeMap::new();
        for Treatment { id, rows, .. } in treatments() {
            let entry =
                |&row: &u32| Some((case_of_row[row as usize], comparison.numbers[row as usize]?));
            let mut own: Vec<_> = rows.iter().filter_map(entry).collect();
            own.sort_unstable_by_key(|&(case, _)| case);
            ensure!(
                own.is_sorted_by(|left, right| left.0 < right.0),
                "`{}` has several observations for one partner; name the columns that tell them apart in `pair` or `average`",
                comparison.treatment_names[*id]
            );
            cases.insert(rows[0], own);
        }
        Ok(Self { cases, columns })
    }

    /// For each of `treatments`, its values for the cases that all have; and how many others there are.
    pub fn matched(&self, treatments: &[&Treatment]) -> (Vec<Vec<f64>>, usize) {
        let mut rests: Vec<&[_]> =
            treatments.iter().map(|each| &self.cases[&each.rows[0]][..]).collect();
        let all: usize = rests.iter().map(|rest| rest.len()).sum();
        let mut matched = vec![Vec::new(); rests.len()];
        for &(case, _) in rests.first().copied().unwrap_or_default() {
            for rest in &mut rests {
                *rest = &rest[rest.iter().take_while(|(other, _)| *other < case).count()..];
            }
            if rests.iter().all(|rest| rest.first().is_some_and(|(other, _)| *other == case)) {
                matched.iter_mut().zip(&rests).for_each(|(values, rest)| values.push(rest[0].1));
            }
        }
        let unmatched = all - matched.iter().map(Vec::len).sum::<usize>();
        (matched, unmatched)
    }

    /// What was paired by what, since that is the test's main assumption.
    pub fn note(&self, unmatched: usize) -> String {
        let mut note = match &self.columns[..] {
            [] => "each treatment has one observation to pair".to_owned(),
            columns => format!("observations are paired by `{}`", columns.join("`, `")),
        };
        if unmatched > 0 {
            note += &format!(
                ", but {unmatched} lack a partner and are left out; give every treatment the same seeds, even one that ignores them"
            );
        }
        note
    }
}
