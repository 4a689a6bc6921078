//! A configuration space and what has been measured in it.

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

use knobwise_expr::Expr;
use knobwise_space::{Configurations, Encoding, RowIndex, Space};
use knobwise_statistics::Observations;
use knobwise_wording::message;
use serde::{Deserialize, Serialize};

use crate::Result;
use crate::order::Order;

/// Equal data have equal bytes, whatever the format or the row order of their files.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Data {
    space: Arc<Space>,
    encoding: Encoding,
    rows: Configurations,
    target: Option<Target>,
    planted: Vec<Planted>,
    /// Stored beside the rest, whose layout is older.
    #[serde(skip)]
    details: Details,
    #[serde(skip)]
    index: OnceLock<RowIndex>,
}

/// What was recorded beyond one value for each configuration. Its layout is part of the cache's format.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Details {
    runs: Option<Runs>,
    /// Ascending by configuration.
    failures: Vec<Failure>,
    context: Vec<u32>,
    properties: Vec<Target>,
}

/// The single runs that the target's values sum up.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Runs {
    /// For each run, the index of its configuration in [`Data::rows`]. They ascend, and none is missing.
    pub rows: Vec<u32>,
    /// The target first. Each has a value for each run; a further one may be NaN.
    pub properties: Vec<Target>,
    /// What each run is known by in any campaign. Empty for the rows of a file.
    pub identities: Vec<u128>,
}

/// A valid configuration that is known to give no value.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Failure {
    /// A level for each option.
    pub configuration: Vec<u32>,
    /// What the target is known to exceed, if the run was stopped at a time limit.
    pub at_least: Option<f64>,
}

/// The measured property.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Target {
    pub name: String,
    /// A finite value for each of [`Data::rows`].
    pub values: Vec<f64>,
}

/// A subgroup that was made exceptional on purpose.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Planted {
    /// A conjunction of `option == value`, over the options in their natural form.
    pub rule: Expr,
    /// The ascending indexes of the rows that satisfy it.
    pub members: Vec<u32>,
}

/// The name of the property that holds another's standard deviations.
pub fn deviation_name(property: &str) -> String {
    format!("{property}_sd")
}

/// The sample standard deviation of two or more values.
pub(crate) fn deviation(values: &[f64]) -> Option<f64> {
    Observations::new(values.to_vec())?.deviation()
}

impl Data {
    /// A space in which nothing has been measured.
    pub fn unmeasured(space: Arc<Space>, encoding: Encoding) -> Self {
        let rows = Configurations::new(space.all_options());
        let (details, index) = Default::default();
        Self { space, encoding, rows, target: None, planted: Vec::new(), details, index }
    }

    /// `rows` are distinct and valid, over all options, in any order.
    ///
    /// # Panics
    /// Unless the target has a value for each row.
    pub fn measured(
        space: Arc<Space>,
        encoding: Encoding,
        mut rows: Configurations,
        mut target: Target,
    ) -> Self {
        assert_eq!(rows.len(), target.values.len(), "a value for each row");
        if !rows.iter().is_sorted() {
            let order = Order::new(space.options(), &rows).indexes;
            rows = rows.take(&order);
            target.values = order.iter().map(|&row| target.values[row as usize]).collect();
        }
        // Adding zero folds -0.0 into 0.0.
        target.values.iter_mut().for_each(|value| *value += 0.0);
        Self { rows, target: Some(target), ..Self::unmeasured(space, encoding) }
    }

    pub fn with_runs(mut self, runs: Runs) -> Self {
        self.details.runs = Some(runs);
        self
    }

    /// `failures` are distinct and none of [`Self::rows`], in any order.
    pub fn with_failures(mut self, mut failures: Vec<Failure>) -> Self {
        failures.sort_by(|left, right| left.configuration.cmp(&right.configuration));
        self.details.failures = failures;
        self
    }

    /// Further properties, each with a value for each of [`Self::rows`], or NaN where it has none.
    pub fn with_properties(mut self, properties: Vec<Target>) -> Self {
        self.details.properties = properties;
        self
    }

    /// The target, then the further properties.
    pub fn properties(&self) -> impl Iterator<Item = &Target> {
        self.target.iter().chain(&self.details.properties)
    }

    pub fn with_context(mut self, options: Vec<u32>) -> Self {
        self.details.context = options;
        self
    }

    /// The ascending indexes of the options that say where a row was measured, and cannot be set.
    pub fn context(&self) -> &[u32] {
        &self.details.context
    }

    /// The ascending indexes of all other options.
    pub fn settable(&self) -> Vec<u32> {
        let all = self.space.all_options().into_iter();
        all.filter(|option| !self.context().contains(option)).collect()
    }

    /// The distinct levels that the context has in the rows, ascending. Without any context, that
    /// is one empty list.
    pub fn contexts(&self) -> Vec<Vec<u32>> {
        let of_row =
            |row: &[u32]| self.context().iter().map(|&option| row[option as usize]).collect();
        BTreeSet::from_iter(self.rows.iter().map(of_row)).into_iter().collect()
    }

    pub fn with_details(self, details: Details) -> Self {
        Self { details, ..self }
    }

    /// Absent if there are no single runs, failures, context or further properties.
    pub fn details(&self) -> Option<&Details> {
        Some(&self.details).filter(|details| **details != Details::default())
    }

    /// Absent if each row's value is all that is known of it.
    pub fn runs(&self) -> Option<&Runs> {
        self.details.runs.as_ref()
    }

    /// The target's absolute standard deviation in each of [`Self::rows`], or NaN: that of its
    /// single runs if it has several, or else the one that its file states. Absent if none is known.
    pub fn deviations(&self) -> Option<Vec<f64>> {
        let name = deviation_name(&self.target.as_ref()?.name);
        let stated = self.properties().find(|property| property.name == name);
        let mut deviations =
            stated.map_or_else(|| vec![f64::NAN; self.rows.len()], |it| it.values.clone());
        if let Some(runs) = self.runs() {
            let mut values = &runs.properties[0].values[..];
            for rows in runs.rows.chunk_by(PartialEq::eq) {
                let own = values.split_off(..rows.len()).expect("a value for each run");
                if let Some(deviation) = deviation(own) {
                    deviations[rows[0] as usize] = deviation;
                }
            }
        }
        deviations.iter().any(|deviation| !deviation.is_nan()).then_some(deviations)
    }

    pub fn failures(&self) -> &[Failure] {
        &self.details.failures
    }

    pub fn failure(&self, configuration: &[u32]) -> Option<&Failure> {
        let failures = self.failures();
        let found =
            failures.binary_search_by(|failure| failure.configuration[..].cmp(configuration));
        found.ok().map(|position| &failures[position])
    }

    pub fn space(&self) -> &Arc<Space> {
        &self.space
    }

    /// The form that each option had in the table or, without one, in the model.
    pub fn encoding(&self) -> &Encoding {
        &self.encoding
    }

    /// The measured configurations: distinct, valid, ascending, and over all options.
    pub fn rows(&self) -> &Configurations {
        &self.rows
    }

    /// Absent exactly when there are no rows.
    pub fn target(&self) -> Option<&Target> {
        self.target.as_ref()
    }

    pub fn planted(&self) -> &[Planted] {
        &self.planted
    }

    /// The index in [`Self::rows`] of a configuration over all options, if it was measured.
    pub fn find(&self, configuration: &[u32]) -> Option<u32> {
        self.index.get_or_init(|| RowIndex::new(&self.rows)).find(&self.rows, configuration)
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        postcard::to_stdvec(&(self, &self.details)).expect("plain data serializes")
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        postcard::from_bytes(bytes)
            .map(|(data, details): (Self, _)| data.with_details(details))
            .map_err(|error| message!("the stored data are damaged ({error})"))
    }

    pub(crate) fn with_planted(
        self,
        encoding: Encoding,
        target: Target,
        planted: Vec<Planted>,
    ) -> Self {
        // The runs, the deviations and the bounds were those of the old target.
        let mut details = Details { runs: None, ..self.details };
        details.properties.retain(|property| property.name != deviation_name(&target.name));
        details.failures.iter_mut().for_each(|failure| failure.at_least = None);
        Self { encoding, target: Some(target), planted, details, ..self }
    }
}
