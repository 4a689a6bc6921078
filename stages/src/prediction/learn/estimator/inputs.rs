//! Plain columns as the features that learners see.

use std::collections::BTreeSet;
use std::sync::Arc;

use anyhow::Result;
use knobwise_frame::{Column, Scalar, Values};
use knobwise_numeric::{Feature, Features, distinct_levels};
use knobwise_wording::{Message, counted, message, quoted, refuse, require};
use serde::{Deserialize, Serialize};

/// A column of more texts than this names its rows rather than an option's values.
const MOST_LABELS: usize = 4096;

/// What the training rows say of a column.
#[derive(Serialize, Deserialize)]
pub(super) struct Input {
    name: String,
    /// Whether any entry is empty. A feature of its own then says which are not.
    may_be_inactive: bool,
    kind: Kind,
}

#[derive(Serialize, Deserialize)]
enum Kind {
    /// With the number that stands in for an empty entry.
    Numbers(f64),
    /// Ascending.
    Texts(Vec<Arc<str>>),
}

pub(super) struct Coded {
    pub features: Features,
    /// Those with a text that no training row has.
    pub unknown_rows: Vec<usize>,
    pub warnings: Vec<Message>,
}

/// NaN where an entry is empty. `None` for text.
fn numbers(values: &Values) -> Option<Vec<f64>> {
    fn of<T: Copy>(entries: &[Option<T>], number: impl Fn(T) -> f64) -> Vec<f64> {
        entries.iter().map(|entry| entry.map_or(f64::NAN, &number)).collect()
    }
    match values {
        Values::Bool(entries) => Some(of(entries, f64::from)),
        Values::Int(entries) => Some(of(entries, |whole| whole as f64)),
        Values::Float(entries) => Some(of(entries, f64::from)),
        Values::Text(_) => None,
    }
}

fn texts(values: &Values) -> impl Iterator<Item = Option<Arc<str>>> {
    values.iter().map(|entry| match entry {
        Scalar::Text(text) => Some(text),
        Scalar::Null => None,
        other => Some(other.to_string().into()),
    })
}

fn switch(name: String, is_on: impl Iterator<Item = bool>) -> Feature {
    Feature { name, levels: vec![0.0, 1.0], codes: is_on.map(u32::from).collect() }
}

impl Input {
    pub fn of(Column { name, values }: &Column) -> Self {
        let (may_be_inactive, kind) = match numbers(values) {
            Some(numbers) if numbers.iter().any(|number| number.is_nan()) => {
                let levels = distinct_levels(numbers.into_iter().filter(|it| it.is_finite()));
                let middle = levels.get(levels.len().saturating_sub(1) / 2);
                (true, Kind::Numbers(middle.copied().unwrap_or_default()))
            }
            Some(_) => (false, Kind::Numbers(0.0)),
            None => {
                let labels = BTreeSet::from_iter(texts(values));
                (labels.contains(&None), Kind::Texts(labels.into_iter().flatten().collect()))
            }
        };
        Self { name: name.clone(), may_be_inactive, kind }
    }

    fn of_numbers(&self, values: &Values, middle: f64) -> Result<Vec<Feature>> {
        let name = &self.name;
        let Some(mut numbers) = numbers(values) else {
            refuse!("{} holds text, but the model learnt numbers there", quoted(name));
        };
        let is_faulty = |it: &f64| it.is_infinite() || (it.is_nan() && !self.may_be_inactive);
        match numbers.iter().position(is_faulty) {
            Some(row) if numbers[row].is_nan() => refuse!(
                "{} is empty (NaN) at index {row}, but in no training row", quoted(name); "give it a value"
            ),
            Some(row) => {
                refuse!("{} is {} at index {row}", quoted(name), numbers[row]; "leave out such rows")
            }
            None => {}
        }
        let is_active = numbers.iter().map(|number| !number.is_nan());
        let is_active =
            self.may_be_inactive.then(|| switch(format!("{name} is active"), is_active));
        numbers.iter_mut().filter(|number| number.is_nan()).for_each(|number| *number = middle);
        Ok([Feature::from_values(name, &numbers)].into_iter().chain(is_active).collect())
    }

    /// Also gives the rows whose entry is new.
    fn of_texts(&self, values: &Values, labels: &[Arc<str>]) -> Result<(Vec<Feature>, Vec<usize>)> {
        let name = &self.name;
        require!(
            labels.len() <= MOST_LABELS,
            "{} has {} different texts, but at most {MOST_LABELS} are taken", quoted(name), labels.len();
            "leave it out, or give numbers"
        );
        let code = |text: Option<Arc<str>>| Some(labels.binary_search(&text?).ok());
        let codes: Vec<Option<Option<usize>>> = texts(values).map(code).collect();
        let is_active =
            self.may_be_inactive.then(|| switch(name.clone(), codes.iter().map(Option::is_some)));
        let member = |(own, label)| {
            switch(format!("{name}_{label}"), codes.iter().map(|&code| code == Some(Some(own))))
        };
        let is_new = |&row: &usize| codes[row].map_or(!self.may_be_inactive, |it| it.is_none());
        let features = is_active.into_iter().chain(labels.iter().enumerate().map(member));
        Ok((features.collect(), (0..codes.len()).filter(is_new).collect()))
    }
}

pub(super) fn features(inputs: &[Input], columns: &[Column]) -> Result<Coded> {
    require!(!columns.is_empty(), "there is no column to learn from");
    require!(
        columns.len() == inputs.len(),
        "there are {}, but the model learnt from {}",
        counted(columns.len(), "column"),
        inputs.len()
    );
    let rows = columns[0].values.len();
    let (mut features, mut unknown_rows, mut warnings) = (Vec::new(), Vec::new(), Vec::new());
    for (input, Column { values, .. }) in inputs.iter().zip(columns) {
        let name = quoted(&input.name);
        require!(
            values.len() == rows,
            "{name} has {} rows, but the first column has {rows}",
            values.len()
        );
        match &input.kind {
            Kind::Numbers(middle) => features.extend(input.of_numbers(values, *middle)?),
            Kind::Texts(labels) => {
                let (members, unknown) = input.of_texts(values, labels)?;
                features.extend(members);
                warnings.extend(unknown.first().map(|&first| {
                    message!(
                        "in {}, {name} has a value that no training row has, such as {}, so the prediction is a guess",
                        counted(unknown.len(), "row"),
                        quoted(&values.get(first).to_string())
                    )
                }));
                unknown_rows.extend(unknown);
            }
        }
    }
    Ok(Coded { features: Features::new(rows, features), unknown_rows, warnings })
}
