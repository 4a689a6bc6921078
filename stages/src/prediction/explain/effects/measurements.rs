//! A sample's measurements, with its options in their natural form.

use std::collections::BTreeMap;

use anyhow::Result;
use itertools::Itertools;
use knobwise_effects::{Rows, Variable};
use knobwise_space::{ConfigOption, Configurations};
use knobwise_statistics::LARGEST_VALUE;
use knobwise_wording::{Message, counted, message, require};

use crate::data::dataset::Dataset;
use crate::prediction::explain::Draw;
use crate::prediction::learn::training::time_outs;

pub(super) struct Measurements<'a> {
    sample: &'a Dataset,
    /// The measured ones, then those that timed out.
    configurations: Configurations,
    /// A time-out has its limit.
    target: Vec<f64>,
    /// The indexes in the data of the measured ones.
    measured: Vec<u32>,
}

impl<'a> Measurements<'a> {
    pub fn of(sample: &'a Dataset) -> Result<Self> {
        let (measured, values) = (sample.measured_rows()?, &sample.target()?.values);
        let mut configurations = sample.data().rows().take(&measured);
        let mut target = measured.iter().map(|&row| values[row as usize]).collect_vec();
        for (row, limit) in time_outs(sample)? {
            configurations.push(&row);
            target.push(limit);
        }
        require!(!target.is_empty(), "there is no measured row to explain");
        require!(
            target.iter().all(|value| value.abs() <= LARGEST_VALUE),
            "the target has a value beyond ±{LARGEST_VALUE:e}"; "use a larger unit"
        );
        Ok(Self { sample, configurations, target, measured })
    }

    pub fn len(&self) -> usize {
        self.target.len()
    }

    pub fn is_positive(&self) -> bool {
        self.target.iter().all(|&value| value > 0.0)
    }

    /// The values of each context as text, with its rows.
    pub fn contexts(&self) -> Vec<(String, Vec<u32>)> {
        let (context, options) = (self.sample.data().context(), self.sample.space().options());
        let mut groups = BTreeMap::<Vec<u32>, Vec<u32>>::new();
        for (index, row) in (0..).zip(self.configurations.iter()) {
            let levels = context.iter().map(|&option| row[option as usize]).collect();
            groups.entry(levels).or_default().push(index);
        }
        let text = |(&option, level): (&u32, u32)| options[option as usize].text(level);
        let named = |(levels, rows)| (context.iter().zip(levels).map(text).join(", "), rows);
        groups.into_iter().map(named).collect()
    }

    /// As many of `rows` as `draw` allows.
    pub fn rows(&self, rows: Vec<u32>, draw: &Draw) -> Rows {
        let rows = draw.among(rows);
        let (chosen, context) = (self.configurations.take(&rows), self.sample.data().context());
        let variable = |(index, option): (usize, &ConfigOption)| Variable {
            levels: chosen.column(index).collect(),
            is_ordered: option.is_numeric(),
            off: option.off,
            is_conditional: option.inactive_level().is_some(),
            is_context: context.contains(&(index as u32)),
        };
        let means = Rows {
            variables: self.sample.space().options().iter().enumerate().map(variable).collect(),
            target: rows.iter().map(|&row| self.target[row as usize]).collect(),
        };
        self.single_runs(&rows, &means, draw).unwrap_or(means)
    }

    /// Equally many of each row. Repetitions tell only of noise, so they count as observations
    /// only where no combination is left out. A small design has nothing else to judge by.
    fn single_runs(&self, rows: &[u32], means: &Rows, draw: &Draw) -> Option<Rows> {
        let runs = self.sample.data().runs().filter(|_| means.is_full_factorial())?;
        let of_row = |&row: &u32| {
            let row = *self.measured.get(row as usize)?;
            let [start, end] = [row, row + 1].map(|row| runs.rows.partition_point(|&it| it < row));
            Some(&runs.properties[0].values[start..end])
        };
        let values: Vec<&[f64]> = rows.iter().map(of_row).collect::<Option<_>>()?;
        let each = values.iter().map(|runs| runs.len()).min()?.min(draw.rows / rows.len());
        let target = values.iter().flat_map(|runs| &runs[..each]).copied().collect_vec();
        let repeated = (0..rows.len() as u32).flat_map(|row| [row].repeat(each)).collect_vec();
        let fits =
            |value: &f64| value.abs() <= LARGEST_VALUE && (*value > 0.0 || !self.is_positive());
        let extremes = target.iter().copied().minmax().into_option()?;
        (each > 1 && fits(&extremes.0) && fits(&extremes.1))
            .then(|| Rows { target, ..means.take(&repeated) })
    }

    pub fn notes(&self, draw: &Draw) -> Vec<Message> {
        let (all, stopped) = (self.len(), self.len() - self.measured.len());
        let thinned = (all > draw.rows).then(|| {
            message!("rows" => "the effects rest on {} of {all} rows", draw.rows; "raise `rows` to detect smaller ones")
        });
        let limited = (stopped > 0).then(|| {
            message!(
                "the time limit stands for the value of {}, so effects may be larger",
                counted(stopped, "configuration")
            )
        });
        thinned.into_iter().chain(limited).collect()
    }
}
