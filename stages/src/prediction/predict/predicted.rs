//! The table of `predict` and `recommend`.

use anyhow::Result;
use knobwise_frame::Column;
use knobwise_learners::Interval;
use knobwise_numeric::Features;
use knobwise_space::{Configurations, Encoding};

use crate::data::dataset::option_columns;
use crate::prediction::learn::Fitted;

/// Configurations with a value each. No measurement outside the sample is among them.
pub struct Predicted {
    pub configurations: Configurations,
    /// In the encoding of the model's sample.
    pub features: Features,
    /// A measured row's bounds equal its measurement. A bound that is not known is infinite.
    pub values: Vec<Interval>,
    pub is_measured: Vec<bool>,
    /// Whether it has a value outside what the model learnt from.
    pub is_unseen: Vec<bool>,
}

impl Predicted {
    /// With the bounds that readers are shown.
    pub(crate) fn stated(model: &Fitted, rows: Configurations, level: Option<f64>) -> Result<Self> {
        let mut table =
            Self::new(model, rows, |features| model.stated(features, level))?.marked(model)?;
        for (row, value) in table.configurations.iter().zip(&mut table.values) {
            if let Some(low) =
                model.sample().data().failure(row).and_then(|failure| failure.at_least)
            {
                let predicted = value.predicted.max(low);
                *value = match level {
                    Some(_) => Interval { low, predicted, high: f64::INFINITY },
                    None => Interval::exactly(predicted),
                };
            }
        }
        Ok(table)
    }

    /// With the bounds that guide a search.
    pub(crate) fn widened(
        model: &Fitted,
        rows: Configurations,
        level: Option<f64>,
    ) -> Result<Self> {
        Self::new(model, rows, |features| model.widened(features, level))?.marked(model)
    }

    /// With the learner's own bounds and no marks, as release 0.2.0 made them.
    pub(super) fn bare(model: &Fitted, rows: Configurations, level: Option<f64>) -> Result<Self> {
        Self::new(model, rows, |features| model.predict(features, level))
    }

    fn new(
        model: &Fitted,
        configurations: Configurations,
        predict: impl FnOnce(&Features) -> Result<Vec<Interval>>,
    ) -> Result<Self> {
        let sample = model.sample();
        let features = sample.encoding().features(sample.space(), &configurations);
        let mut values = predict(&features)?;
        let (mut is_measured, is_unseen) = (vec![false; values.len()], vec![false; values.len()]);
        let (sampled, target) = (sample.measured_rows()?, &sample.target()?.values);
        for (position, row) in configurations.iter().enumerate() {
            if let Some(row) =
                sample.data().find(row).filter(|row| sampled.binary_search(row).is_ok())
            {
                (values[position], is_measured[position]) =
                    (Interval::exactly(target[row as usize]), true);
            }
        }
        Ok(Self { configurations, features, values, is_measured, is_unseen })
    }

    fn marked(self, model: &Fitted) -> Result<Self> {
        Ok(Self { is_unseen: model.unseen(&self.features)?, ..self })
    }

    pub(crate) fn take(&self, rows: &[u32]) -> Self {
        let flags = |all: &[bool]| rows.iter().map(|&row| all[row as usize]).collect();
        Self {
            configurations: self.configurations.take(rows),
            features: self.features.take(rows),
            values: rows.iter().map(|&row| self.values[row as usize]).collect(),
            is_measured: flags(&self.is_measured),
            is_unseen: flags(&self.is_unseen),
        }
    }

    fn has_failed(&self, model: &Fitted) -> Vec<bool> {
        self.configurations.iter().map(|row| model.sample().data().failure(row).is_some()).collect()
    }

    /// Just enough rows to have all of its columns.
    pub(super) fn with_each_mark(&self, model: &Fitted) -> Self {
        let first = |marks: &Vec<bool>| Some(marks.iter().position(|&mark| mark)? as u32);
        self.take(&Vec::from_iter(
            [&self.is_unseen, &self.has_failed(model)].into_iter().filter_map(first),
        ))
    }

    pub(crate) fn unseen_note(&self) -> Option<String> {
        self.is_unseen.contains(&true).then(|| {
            "rows marked `unseen` have a value outside what the sample measured, so their prediction is a guess and has no interval".into()
        })
    }

    pub(crate) fn columns(
        &self,
        model: &Fitted,
        encoding: &Encoding,
        with_bounds: bool,
    ) -> Result<Vec<Column>> {
        let sample = model.sample();
        let mut columns: Vec<_> =
            option_columns(sample.space(), encoding, &self.configurations).collect();
        columns
            .push(Column::new(&sample.target()?.name, self.values.iter().map(|row| row.predicted)));
        columns.push(Column::new("measured", self.is_measured.iter().copied()));
        for (name, marks) in [("unseen", &self.is_unseen), ("failed", &self.has_failed(model))] {
            columns.extend(marks.contains(&true).then(|| Column::new(name, marks.iter().copied())));
        }
        if with_bounds {
            let known = |bound: f64| bound.is_finite().then_some(bound);
            columns.push(Column::new("low", self.values.iter().map(|row| known(row.low))));
            columns.push(Column::new("high", self.values.iter().map(|row| known(row.high))));
        }
        columns.extend(model.tuning_column(self.values.len()));
        Ok(columns)
    }
}
