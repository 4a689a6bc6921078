//! The result of `discover`. It stores rules, and works out their rows when asked.

use anyhow::Result;
use fixedbitset::FixedBitSet;
use knobwise_discovery::{Histogram, Rule, beyond_chance};
use knobwise_engine::{Artifact, Decode, Digest, Handle, Kind, Loader, Reader};
use knobwise_frame::{Column, Frame};
use knobwise_numeric::Features;
use knobwise_space::Encoding;
use knobwise_wording::message;
use serde::{Deserialize, Serialize};

use super::method::Weighting;
use super::wording::{Spelling, Vocabulary};
use crate::data::dataset::{Dataset, Measured};

pub static SUBGROUPS: Kind = Kind::of::<Subgroups>("subgroups").with_row_key("subgroup");

pub const COLUMNS: [&str; 14] = [
    "subgroup",
    "rule",
    "conditions",
    "size",
    "kl",
    "wkl",
    "share",
    "mean",
    "table_mean",
    "overlap",
    "beyond_chance",
    "stability",
    "measured_rows",
    "confidence",
];

pub struct Subgroups {
    dataset: Handle<Dataset>,
    /// That of the rules.
    encoding: Encoding,
    stored: Stored,
    spelling: Spelling,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    dataset: Digest,
    gamma: f64,
    bins: usize,
    table_rows: u32,
    table_mean: f64,
    rules: Vec<Rule>,
    summaries: Vec<Summary>,
    /// The columns that only some results have.
    extras: Vec<Column>,
}

#[derive(Serialize, Deserialize)]
struct Summary {
    size: u32,
    kl: f64,
    wkl: f64,
    mean: f64,
    /// The highest Jaccard index with an earlier subgroup.
    overlap: f64,
}

impl Subgroups {
    pub(super) fn new(
        (dataset, encoding): (Handle<Dataset>, Encoding),
        weighting: Weighting,
        rules: Vec<Rule>,
        members: &[FixedBitSet],
        target: &[f64],
        extras: Vec<Column>,
    ) -> Self {
        let histogram = Histogram::new(target, weighting.bins);
        let summarise = |(place, rows): (usize, &FixedBitSet)| {
            let (size, divergence) =
                (rows.count_ones(..), histogram.divergence(rows, weighting.gamma));
            let jaccard =
                |other| rows.intersection_count(other) as f64 / rows.union_count(other) as f64;
            Summary {
                size: size as u32,
                kl: divergence.kl,
                wkl: divergence.wkl,
                mean: mean(rows.ones().map(|row| target[row]), size),
                overlap: members[..place].iter().map(jaccard).fold(0.0, f64::max),
            }
        };
        let stored = Stored {
            dataset: dataset.digest(),
            gamma: weighting.gamma,
            bins: weighting.bins,
            table_rows: target.len() as u32,
            table_mean: mean(target.iter().copied(), target.len()),
            rules,
            summaries: members.iter().enumerate().map(summarise).collect(),
            extras,
        };
        Self { dataset, encoding, stored, spelling: Spelling::Listed }
    }

    /// Those of the earlier tags, whose rules are in their dataset's encoding.
    fn read(bytes: &[u8], loader: &Loader, spelling: Spelling) -> Result<Self> {
        let stored: Stored = postcard::from_bytes(bytes)?;
        let dataset: Handle<Dataset> = loader.load(stored.dataset)?;
        Ok(Self { encoding: dataset.encoding().clone(), dataset, stored, spelling })
    }

    /// Rules that were found elsewhere. Each selects some measured rows of `dataset`, but not all.
    pub fn given(dataset: Handle<Dataset>, weighting: Weighting, rules: Vec<Rule>) -> Result<Self> {
        let encoding = dataset.encoding().clone();
        let table = dataset.measured_for_rules(&encoding)?;
        let members = select(&rules, &table.features)?;
        let extras = vec![chance_column(&rules, &table)];
        Ok(Self::new((dataset, encoding), weighting, rules, &members, &table.target, extras))
    }

    /// The measured rows behind the discovery: for a prediction, the model's sample.
    pub fn dataset(&self) -> &Handle<Dataset> {
        &self.dataset
    }

    pub fn encoding(&self) -> &Encoding {
        &self.encoding
    }

    fn vocabulary(&self) -> Vocabulary {
        Vocabulary::new(self.dataset.space(), &self.encoding)
    }

    /// Each subgroup's rule, as an expression over the dataset's table in [`Self::encoding`].
    pub fn texts(&self) -> Vec<String> {
        let vocabulary = self.vocabulary();
        self.stored.rules.iter().map(|rule| vocabulary.text(rule, self.spelling)).collect()
    }

    /// If they were found on a prediction: the rows of each subgroup there, and of the whole.
    pub fn predicted_sizes(&self) -> Option<(Vec<u32>, u32)> {
        let Stored { summaries, table_rows, extras, .. } = &self.stored;
        let is_predicted = extras.iter().any(|column| column.name == "measured_rows");
        is_predicted.then(|| (summaries.iter().map(|summary| summary.size).collect(), *table_rows))
    }

    pub fn weighting(&self) -> Weighting {
        Weighting { gamma: self.stored.gamma, bins: self.stored.bins }
    }

    /// Each subgroup's rows among any that are in [`Self::encoding`].
    pub fn members(&self, features: &Features) -> Result<Vec<FixedBitSet>> {
        select(&self.stored.rules, features)
    }
}

pub(super) fn chance_column(rules: &[Rule], measured: &Measured) -> Column {
    Column::new("beyond_chance", beyond_chance(rules, &measured.features, &measured.target))
}

pub(super) fn select(rules: &[Rule], features: &Features) -> Result<Vec<FixedBitSet>> {
    let rows = |rule: &Rule| {
        rule.select(features).map_err(|name| message!("the table has no option `{name}`").into())
    };
    rules.iter().map(rows).collect()
}

fn mean(values: impl Iterator<Item = f64>, count: usize) -> f64 {
    // Scaling by a power of two is exact, and keeps the sum of huge values finite.
    let scale = count.next_power_of_two() as f64;
    values.fold(0.0, |sum, value| sum + value / scale) / (count.max(1) as f64 / scale)
}

impl Artifact for Subgroups {
    fn encode(&self) -> Vec<u8> {
        postcard::to_stdvec(&(&self.stored, &self.encoding)).expect("subgroups serialize")
    }

    fn frame(&self) -> Result<Frame> {
        let Stored { table_rows, table_mean, rules, summaries, extras, .. } = &self.stored;
        let numbers =
            |name, value: &dyn Fn(&Summary) -> f64| Column::new(name, summaries.iter().map(value));
        let vocabulary = self.vocabulary();
        let conditions = |rule| vocabulary.tests(rule, self.spelling).len() as i64;
        let mut columns = vec![
            Column::new("subgroup", 1..=rules.len() as i64),
            Column::new("rule", self.texts().iter().map(String::as_str)),
            Column::new("conditions", rules.iter().map(conditions)),
            Column::new("size", summaries.iter().map(|it| i64::from(it.size))),
            numbers("kl", &|it| it.kl),
            numbers("wkl", &|it| it.wkl),
            numbers("share", &|it| f64::from(it.size) / f64::from(*table_rows)),
            numbers("mean", &|it| it.mean),
            numbers("table_mean", &|_| *table_mean),
            numbers("overlap", &|it| it.overlap),
        ];
        columns.extend(extras.iter().cloned());
        Ok(Frame::new(columns)?)
    }
}

impl Decode for Subgroups {
    const TAG: &'static str = "encoded subgroups";

    const EARLIER: &'static [(&'static str, Reader<Self>)] = &[
        ("subgroups", |bytes, loader| Self::read(bytes, loader, Spelling::Bare)),
        ("inert subgroups", |bytes, loader| Self::read(bytes, loader, Spelling::Inert)),
    ];

    fn decode(bytes: &[u8], loader: &Loader) -> Result<Self> {
        let (stored, encoding): (Stored, _) = postcard::from_bytes(bytes)?;
        Ok(Self {
            dataset: loader.load(stored.dataset)?,
            encoding,
            stored,
            spelling: Spelling::Listed,
        })
    }
}
