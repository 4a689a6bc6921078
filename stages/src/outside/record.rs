//! What a campaign recorded, as a table and as data.

use std::sync::Arc;

use itertools::Itertools;
use knobwise_data::{Data, Duplicates, Runs, Target};
use knobwise_frame::Column;
use knobwise_process::{Ending, Failure, Measured, Settings, WALL_TIME};
use knobwise_space::{Configurations, Encoding, Space};
use knobwise_statistics::Observations;
use knobwise_wording::{Message, message, refuse};

use crate::shared_parameters::Reach;

pub(crate) struct Record<'a> {
    pub properties: Vec<&'a str>,
    /// For each configuration.
    pub measured: Vec<Measured>,
    /// One of `properties`.
    pub target: &'a str,
    pub average: Duplicates,
}

fn spread_name(property: &str) -> String {
    format!("{property}_sd")
}

impl Record<'_> {
    /// Present only if some configuration failed.
    pub const FIXED_COLUMNS: [&'static str; 3] = ["failure", "exit_status", "error_output"];

    /// Called before anything is measured, so that no campaign ends in a table that cannot be built.
    pub fn check_names(options: &[Column], properties: &[&str]) -> Result<(), Message> {
        let names = options.iter().map(|column| column.name.clone());
        let recorded =
            properties.iter().flat_map(|&property| [property.to_owned(), spread_name(property)]);
        if let Some(name) =
            names.chain(recorded).chain(Self::FIXED_COLUMNS.map(Into::into)).duplicates().next()
        {
            refuse!(
                "the table of measurements would have two columns named `{name}`"; "rename the option or the parsed value"
            );
        }
        Ok(())
    }

    /// For each configuration, the values of one property, unless it failed.
    fn repetitions(&self, property: &str) -> impl Iterator<Item = Option<Vec<f64>>> {
        let position = self.position(property);
        self.measured.iter().map(move |measured| {
            let values = measured.runs.iter().map(|run| run.values[position]);
            measured.failure.is_none().then(|| values.collect())
        })
    }

    fn position(&self, property: &str) -> usize {
        self.properties.iter().position(|known| *known == property).expect("a recorded property")
    }

    fn target_first(&self) -> impl Iterator<Item = &str> {
        self.properties.iter().copied().sorted_by_key(|&property| property != self.target)
    }

    /// Of the configurations at these positions, which become the rows of the data.
    fn runs(&self, positions: &[usize]) -> Runs {
        let runs = (0..)
            .zip(positions)
            .flat_map(|(row, &at)| self.measured[at].runs.iter().map(move |run| (row, run)))
            .collect_vec();
        let property = |name: &str| {
            let position = self.position(name);
            let values = runs.iter().map(|(_, run)| run.values[position]).collect();
            Target { name: name.to_owned(), values }
        };
        Runs {
            rows: runs.iter().map(|(row, _)| *row).collect(),
            properties: self.target_first().map(property).collect(),
            identities: runs.iter().map(|(_, run)| run.identity).collect(),
        }
    }

    fn failures(&self, rows: &Configurations) -> Vec<knobwise_data::Failure> {
        let failure = |(row, measured): (&[u32], &Measured)| {
            // After a run that ended in time, the limit says nothing of the average.
            let is_bounded = self.target == WALL_TIME && measured.runs.is_empty();
            let at_least = measured.failure.as_ref()?.exceeded_time().filter(|_| is_bounded);
            Some(knobwise_data::Failure { configuration: row.to_vec(), at_least })
        };
        rows.iter().zip(&self.measured).filter_map(failure).collect()
    }

    /// `rows` are the configurations, over the options of `space`.
    pub fn data(
        &self,
        space: &Arc<Space>,
        reach: Reach,
        encoding: Encoding,
        rows: &Configurations,
    ) -> Data {
        let succeeded = self.measured.iter().positions(|measured| measured.failure.is_none());
        let ascending = succeeded.sorted_by_key(|&at| rows.row(at)).collect_vec();
        let mut properties = self.target_first().map(|name| {
            let averages =
                self.repetitions(name).map(|values| Some(self.average.of(&values?))).collect_vec();
            Target {
                name: name.to_owned(),
                values: ascending.iter().filter_map(|&at| averages[at]).collect(),
            }
        });
        let measured = rows.take(&ascending.iter().map(|&at| at as u32).collect_vec());
        let space = match reach {
            Reach::Measured => Arc::new(space.with_rows(&measured)),
            Reach::Model => space.clone(),
        };
        let target = properties.next().expect("every run records some properties");
        Data::measured(space, encoding, measured, target)
            .with_properties(properties.collect())
            .with_runs(self.runs(&ascending))
            .with_failures(self.failures(rows))
    }

    pub fn columns(&self) -> Vec<Column> {
        let mut columns = Vec::new();
        for property in self.target_first() {
            let average = self.repetitions(property).map(|values| Some(self.average.of(&values?)));
            columns.push(Column::new(property, average));
            if self.repetitions(property).flatten().any(|values| values.len() > 1) {
                let spread = self
                    .repetitions(property)
                    .map(|values| Observations::new(values?)?.deviation());
                columns.push(Column::new(spread_name(property), spread));
            }
        }
        if self.measured.iter().any(|measured| measured.failure.is_some()) {
            let failures = || self.measured.iter().map(|measured| measured.failure.as_ref());
            let status = |failure: Option<&Failure>| match failure?.ending {
                Ending::Exited(status) => Some(i64::from(status)),
                _ => None,
            };
            let [reason, exit_status, errors] = Self::FIXED_COLUMNS;
            columns.extend([
                Column::new(reason, failures().map(|failure| Some(failure?.reason.clone()))),
                Column::new(exit_status, failures().map(status)),
                Column::new(errors, failures().map(|failure| Some(failure?.errors.clone()))),
            ]);
        }
        columns
    }

    /// An error if every configuration failed.
    pub fn failure_note(&self, settings: &[Settings]) -> Result<Option<Message>, Message> {
        let failures = self
            .measured
            .iter()
            .zip(settings)
            .filter_map(|(measured, settings)| Some((measured.failure.as_ref()?, settings)));
        let failures = failures.collect_vec();
        let Some((failure, settings)) = failures.first() else { return Ok(None) };
        let configuration =
            settings.iter().map(|(name, setting)| format!("{name}={}", setting.text)).join(" ");
        let example = format!("with {configuration}: {}", failure.reason);
        if failures.len() == self.measured.len() {
            refuse!("every configuration failed, such as the one {example}\n{}", failure.errors);
        }
        Ok(Some(message!(
            "{} of {} configurations failed and are left out of later steps, such as the one {example}",
            failures.len(),
            self.measured.len();
            "this step's table has their error output"
        )))
    }
}
