//! Which observations of different treatments belong together.

use std::collections::BTreeMap;

use anyhow::ensure;
use knobwise_engine::{Param, Params, Type};

use crate::results::{Comparison, Treatment, listed, strs};

/// The observations of a comparison, each with the case that it was made on.
pub struct Pairing {
    case_of_row: Vec<usize>,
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
        let pairing = Self { case_of_row, columns };
        for treatment in treatments() {
            ensure!(
                pairing.by_case(comparison, treatment).len()
                    == treatment.sample.as_ref().map_or(0, |sample| sample.count()),
                "`{}` has several observations for one partner; name the columns that tell them apart in `pair` or `average`",
                comparison.treatment_names[treatment.id]
            );
        }
        Ok(pairing)
    }

    fn by_case(&self, comparison: &Comparison, treatment: &Treatment) -> BTreeMap<usize, f64> {
        let entry =
            |&row: &u32| Some((self.case_of_row[row as usize], comparison.numbers[row as usize]?));
        treatment.rows.iter().filter_map(entry).collect()
    }

    /// For each case that all `treatments` have, one value of each; and how many others there are.
    pub fn matched(
        &self,
        comparison: &Comparison,
        treatments: &[&Treatment],
    ) -> (Vec<Vec<f64>>, usize) {
        let all: Vec<_> =
            treatments.iter().map(|treatment| self.by_case(comparison, treatment)).collect();
        let cases = all.first().into_iter().flat_map(BTreeMap::keys);
        let matched: Vec<Vec<f64>> = cases
            .filter_map(|case| all.iter().map(|values| values.get(case).copied()).collect())
            .collect();
        let unmatched = all.iter().map(BTreeMap::len).sum::<usize>() - matched.len() * all.len();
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
