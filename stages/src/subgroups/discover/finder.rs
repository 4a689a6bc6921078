//! Runs a method of discovery on measurements or on a prediction, and says how sure its rules are.

use anyhow::Result;
use fixedbitset::FixedBitSet;
use itertools::Itertools;
use knobwise_discovery::{
    Belief, Category, Discoverer, Discovery, Estimate, Rule, TABLES, WithSets, discover,
    influential, stability, thoroughness,
};
use knobwise_frame::Column;
use knobwise_learners::Interval;
use knobwise_numeric::{Features, Random};
use knobwise_space::Encoding;
use knobwise_wording::{Message, message};

use super::method::{DiscoveryMethod, Shared};
use super::subgroups::{chance_column, select};
use crate::data::dataset::Measured;
use crate::prediction::predict::Prediction;

/// The level of an interval that reaches one standard deviation to each side.
const ONE_DEVIATION: f64 = 0.68;
/// The rows of a plausible table. More would hardly change its subgroups.
const MOST_PLAUSIBLE_ROWS: usize = 32_768;

/// A prediction as a table for rules.
pub(super) struct Whole<'a> {
    prediction: &'a Prediction,
    features: Features,
    pub target: Vec<f64>,
}

impl<'a> Whole<'a> {
    pub fn new(prediction: &'a Prediction, encoding: &Encoding) -> Result<Self> {
        let table = prediction.table()?;
        let features = encoding.rule_features(prediction.sample().space(), &table.configurations);
        let target = table.values.iter().map(|value| value.predicted).collect();
        Ok(Self { prediction, features, target })
    }

    /// `work` on some of its rows and what the model holds of them, if it says how sure it is.
    fn with_belief<T>(
        &self,
        measured: &[f64],
        work: impl FnOnce(&Features, Belief) -> T,
    ) -> Result<Option<T>> {
        let mut rows = (0..self.target.len() as u32).collect();
        Random::new(0, "plausible rows").thin(&mut rows, MOST_PLAUSIBLE_ROWS);
        let (table, model) = (self.prediction.table()?.take(&rows), self.prediction.model());
        let Some((mut targets, doubts)) = model.doubts(&table.features, TABLES, ONE_DEVIATION)?
        else {
            return Ok(None);
        };
        let estimate = |Interval { low, predicted, high }| Estimate { low, predicted, high };
        let mut estimates = doubts.into_iter().map(estimate).collect_vec();
        for (row, configuration) in table.configurations.iter().enumerate() {
            let (failure, values) =
                (model.sample().data().failure(configuration), targets.iter_mut());
            if table.is_measured[row] {
                estimates[row] = estimate(Interval::exactly(table.values[row].predicted));
                values.for_each(|values| values[row] = table.values[row].predicted);
            } else if let Some(least) = failure.and_then(|failure| failure.at_least) {
                values.for_each(|values| values[row] = values[row].max(least));
            }
        }
        let belief = Belief { targets: &targets, estimates: &estimates, measured };
        Ok(Some(work(&self.features.take(&rows), belief)))
    }

    fn has_doubts(&self) -> Result<bool> {
        self.prediction.model().says_how_sure(&self.prediction.table()?.features)
    }
}

pub(super) struct Found {
    pub rules: Vec<Rule>,
    /// The rows of each rule.
    pub members: Vec<FixedBitSet>,
    pub extras: Vec<Column>,
    pub notes: Vec<Message>,
}

impl Found {
    fn new(Discovery { rules, notes }: Discovery, features: &Features) -> Result<Self> {
        Ok(Self { members: select(&rules, features)?, rules, extras: Vec::new(), notes })
    }
}

pub(super) struct Finder<'a, M> {
    pub parameters: &'a M,
    pub categories: Vec<Category>,
    /// The only evidence: the rows to search, or those that a prediction was learnt from.
    pub measured: &'a Measured,
}

impl<M: DiscoveryMethod> Finder<'_, M> {
    fn with_method<T>(
        &self,
        is_smooth: bool,
        work: impl FnOnce(&dyn Discoverer) -> T,
    ) -> Result<T> {
        let method = &*self.parameters.build(is_smooth)?;
        let categories = if M::EXCLUDES_CHANCE { &self.categories[..] } else { &[] };
        Ok(work(&WithSets { method, categories }))
    }

    pub fn in_measurements(&self) -> Result<Found> {
        let Measured { features, target, .. } = self.measured;
        let discovery = self.with_method(false, |method| discover(method, features, target))?;
        let mut found = Found::new(discovery, features)?;
        found.extras.extend(self.chance(&found.rules));
        found.extras.extend(self.stability(&found.members, (features, target), false)?);
        Ok(found)
    }

    pub fn in_prediction(&self, whole: &Whole) -> Result<Found> {
        let screened = M::EXCLUDES_CHANCE.then(|| self.influential(&whole.features));
        let mut features = screened.as_ref().unwrap_or(&whole.features);
        let mut found = if M::EXCLUDES_CHANCE && features.columns().is_empty() {
            let note = message!(
                "no subgroups: in the measured rows, no option has an effect beyond chance"
            );
            let none = Found::new(Discovery { rules: Vec::new(), notes: vec![note] }, features)?;
            let confidence = whole.has_doubts()?.then(|| Column::new("confidence", [0.0; 0]));
            Found { extras: Vec::from_iter(confidence), ..none }
        } else if let Some(found) = self.by_consensus(whole, features)? {
            features = &whole.features;
            found
        } else {
            let discovery =
                self.with_method(true, |method| discover(method, features, &whole.target))?;
            Found::new(discovery, features)?
        };
        let is_measured = &whole.prediction.table()?.is_measured;
        let measured = |rows: &FixedBitSet| rows.ones().filter(|&row| is_measured[row]).count();
        let counts = found.members.iter().map(measured).collect_vec();
        found.extras.extend(self.chance(&found.rules));
        found.extras.push(Column::new("measured_rows", counts));
        if let Some(column) = self.stability(&found.members, (features, &whole.target), true)? {
            found.extras.push(column);
            found.notes.push(message!(
                "`stability` takes the predictions as given";
                "to see how much the sample matters, sweep its `seed` and `match` the results"
            ));
        }
        Ok(found)
    }

    /// The columns that the measured rows show to matter. Any other effect is the model's own.
    fn influential(&self, features: &Features) -> Features {
        let verdicts = influential(&self.measured.features, &self.measured.target);
        let columns = features.columns().iter().zip(verdicts);
        let kept = columns.filter(|&(_, matters)| matters).map(|(column, _)| column.clone());
        Features::new(features.rows(), kept.collect())
    }

    fn by_consensus(&self, whole: &Whole, proven: &Features) -> Result<Option<Found>> {
        let Some(consensus) = self.parameters.consensus() else { return Ok(None) };
        let is_proven = |rule: &Rule| {
            let is_known = |name: &str| proven.columns().iter().any(|it| it.name == name);
            rule.conditions().iter().all(|condition| is_known(&condition.feature))
        };
        let likely = whole.with_belief(&self.measured.target, |features, belief| {
            self.with_method(false, |method| consensus.find(method, features, belief, is_proven))
        })?;
        let Some(likely) = likely.transpose()? else { return Ok(None) };
        let thoroughness = thoroughness(self.measured.target.len(), whole.target.len());
        let (rules, confidences): (Vec<Rule>, Vec<f64>) =
            likely.into_iter().map(|(rule, share)| (rule, share * thoroughness)).unzip();
        let note = (rules.len() < consensus.subgroups).then(|| {
            message!(
                "fewer subgroups than asked for: the model is not sure enough of any further rule"
            )
        });
        let discovery = Discovery { rules, notes: note.into_iter().collect() };
        let extras = vec![Column::new("confidence", confidences)];
        Ok(Some(Found { extras, ..Found::new(discovery, &whole.features)? }))
    }

    fn chance(&self, rules: &[Rule]) -> Option<Column> {
        (!M::EXCLUDES_CHANCE).then(|| chance_column(rules, self.measured))
    }

    fn stability(
        &self,
        members: &[FixedBitSet],
        (features, target): (&Features, &[f64]),
        is_smooth: bool,
    ) -> Result<Option<Column>> {
        let &Shared { resamples, seed, .. } = self.parameters.shared();
        if resamples == 0 {
            return Ok(None);
        }
        let shares = self.with_method(is_smooth, |method| {
            stability(method, features, target, members, resamples, seed)
        })?;
        Ok(Some(Column::new("stability", shares)))
    }
}
