//! Which observations of different treatments belong together.

use std::collections::BTreeMap;

use anyhow::ensure;
use itertools::Itertools;
use knobwise_engine::{Param, Params, Type};
use knobwise_expr::Value;
use knobwise_frame::Values;

use crate::results::{Comparison, Treatment, listed};

/// The observations of a comparison, each with the case that it was made on.
pub struct Pairing {
    /// The columns that tell cases apart.
    pub columns: Vec<String>,
    /// By a treatment's first row, which of them it has. One without a seed is the partner of
    /// every seed.
    columns_of: BTreeMap<u32, Vec<bool>>,
    /// For each such choice of columns, the case of each row.
    cases: BTreeMap<Vec<bool>, Vec<usize>>,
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
        let values: Vec<_> = columns.iter().map(|name| frame.values(name)).try_collect()?;
        let (mut columns_of, mut cases) = (BTreeMap::new(), BTreeMap::new());
        for Treatment { rows, .. } in treatments() {
            let has = |values: &Values| {
                rows.iter().any(|&row| values.operand(row as usize) != Value::Null)
            };
            let own = values.iter().map(has).collect_vec();
            if !cases.contains_key(&own) {
                let names =
                    columns.iter().zip(&own).filter_map(|(name, has)| has.then_some(&**name));
                let mut case_of_row = vec![0; frame.rows()];
                for (case, rows) in frame.groups(&names.collect_vec())?.into_iter().enumerate() {
                    rows.into_iter().for_each(|row| case_of_row[row as usize] = case);
                }
                cases.insert(own.clone(), case_of_row);
            }
            columns_of.insert(rows[0], own);
        }
        let pairing = Self { columns, columns_of, cases };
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

    fn cases(&self, treatment: &Treatment) -> &[usize] {
        &self.cases[&self.columns_of[&treatment.rows[0]]]
    }

    /// Each observation, and whether it has found partners.
    fn by_case(
        &self,
        comparison: &Comparison,
        treatment: &Treatment,
    ) -> BTreeMap<usize, (f64, bool)> {
        let cases = self.cases(treatment);
        let entry =
            |&row: &u32| Some((cases[row as usize], (comparison.numbers[row as usize]?, false)));
        treatment.rows.iter().filter_map(entry).collect()
    }

    /// For each case that all `treatments` have, one value of each; and how many others there are.
    pub fn matched(
        &self,
        comparison: &Comparison,
        treatments: &[&Treatment],
    ) -> (Vec<Vec<f64>>, usize) {
        let mut all = treatments
            .iter()
            .map(|each| (self.cases(each), self.by_case(comparison, each)))
            .collect_vec();
        let detail =
            |each: &&&Treatment| self.columns_of[&each.rows[0]].iter().filter(|has| **has).count();
        let rows = treatments.iter().max_by_key(detail).into_iter().flat_map(|finest| &finest.rows);
        let mut matched = Vec::new();
        for row in rows.map(|&row| row as usize).filter(|&row| comparison.numbers[row].is_some()) {
            let partners = all.iter_mut().map(|(cases, values)| values.get_mut(&cases[row]));
            if let Some(mut partners) = partners.collect::<Option<Vec<_>>>() {
                partners.iter_mut().for_each(|(_, is_matched)| *is_matched = true);
                matched.push(partners.iter().map(|(value, _)| *value).collect());
            }
        }
        let observations = all.iter().flat_map(|(_, values)| values.values());
        (matched, observations.filter(|(_, is_matched)| !is_matched).count())
    }

    /// What was paired by what, since that is the test's main assumption.
    pub fn note(&self, unmatched: usize) -> String {
        let mut note = match &self.columns[..] {
            [] => "each treatment has one observation to pair".to_owned(),
            columns => format!("observations are paired by `{}`", columns.join("`, `")),
        };
        if unmatched > 0 {
            note += &format!(", but {unmatched} lack a partner and are left out");
        }
        note
    }
}
