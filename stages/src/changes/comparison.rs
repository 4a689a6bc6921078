//! The result of `compare`. It refers to its data, and lists the rows that belong together.

use anyhow::Result;
use itertools::Itertools;
use knobwise_changes::{Changes, Factor};
use knobwise_data::Data;
use knobwise_engine::{Artifact, Decode, Digest, Handle, Kind, Loader, choice};
use knobwise_frame::Frame;
use knobwise_space::{ConfigOption, Domain};
use knobwise_wording::counted;
use serde::{Deserialize, Serialize};

use super::tables;
use crate::data::dataset::Dataset;

pub(crate) static COMPARISON: Kind = Kind::of::<Comparison>("comparison").always_written();

choice! {
    /// The order of the variants is part of the cache's format.
    #[derive(Serialize)]
    pub(crate) enum Per { Pair = "pair", Configuration = "configuration" }
}

pub(crate) struct Comparison {
    dataset: Handle<Dataset>,
    stored: Stored,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    dataset: Digest,
    along: u32,
    per: Per,
    pairs: Vec<Pair>,
}

/// Two values of the context. Rows are indexes into [`Data::rows`].
#[derive(Serialize, Deserialize)]
pub(crate) struct Pair {
    /// The earlier and the later one.
    pub levels: [u32; 2],
    /// Of each configuration that has a value in both.
    pub rows: Vec<[u32; 2]>,
    /// The earlier rows of those that fail later.
    pub failing: Vec<u32>,
    /// How many more have an earlier value, and were not tried later.
    pub absent: usize,
    pub changes: Changes,
}

impl Comparison {
    pub fn new(dataset: Handle<Dataset>, along: u32, per: Per, pairs: Vec<Pair>) -> Self {
        Self { stored: Stored { dataset: dataset.digest(), along, per, pairs }, dataset }
    }

    pub fn dataset(&self) -> &Handle<Dataset> {
        &self.dataset
    }

    pub fn data(&self) -> &Data {
        self.dataset.data()
    }

    pub fn pairs(&self) -> &[Pair] {
        &self.stored.pairs
    }

    pub fn per(&self) -> Per {
        self.stored.per
    }

    /// The index of the context that is compared along.
    pub fn along(&self) -> u32 {
        self.stored.along
    }

    pub fn context(&self) -> &ConfigOption {
        &self.data().space().options()[self.along() as usize]
    }

    pub fn target_name(&self) -> &str {
        self.data().target().map_or("", |target| &target.name)
    }

    /// All the others, further contexts included.
    pub fn options(&self) -> Vec<u32> {
        let all = self.data().space().all_options();
        all.into_iter().filter(|&option| option != self.along()).collect()
    }

    /// One for each of [`Self::options`], over the earlier of some `rows`.
    pub fn factors<'a>(&self, rows: impl Iterator<Item = &'a [u32; 2]>) -> Vec<Factor> {
        let taken = self.data().rows().take(&rows.map(|rows| rows[0]).collect_vec());
        let factor = |option: u32| {
            let domain = &self.data().space().options()[option as usize].domain;
            let levels = taken.column(option as usize).collect_vec();
            Factor::new(&levels, !matches!(domain, Domain::Categorical(_)))
        };
        self.options().into_iter().map(factor).collect()
    }

    /// Such as `1.0 → 1.1`.
    pub fn span(&self, pair: &Pair) -> String {
        pair.levels.map(|level| self.context().text(level)).join(" → ")
    }

    /// Such as `release 1.0 → 1.1`.
    pub fn title(&self, pair: &Pair) -> String {
        format!("{} {}", self.context().name, self.span(pair))
    }

    /// Says so if some of the earlier configurations, or all, could not be compared.
    pub fn gap(&self, pair: &Pair) -> Option<String> {
        let gap = match pair.absent {
            _ if pair.rows.is_empty() => "no configuration has a value in both".to_owned(),
            0 => return None,
            absent => format!("not measured again: {}", counted(absent, "configuration")),
        };
        Some(format!("{}: {gap}", self.title(pair)))
    }
}

impl Artifact for Comparison {
    fn encode(&self) -> Vec<u8> {
        postcard::to_stdvec(&self.stored).expect("a comparison serializes")
    }

    fn frame(&self) -> Result<Frame> {
        self.frame_start(usize::MAX)
    }

    fn frame_start(&self, rows: usize) -> Result<Frame> {
        match self.per() {
            Per::Pair => tables::of_pairs(self),
            Per::Configuration => tables::of_configurations(self, rows),
        }
    }
}

impl Decode for Comparison {
    const TAG: &'static str = "comparison";

    fn decode(bytes: &[u8], loader: &Loader) -> Result<Self> {
        let stored: Stored = postcard::from_bytes(bytes)?;
        Ok(Self { dataset: loader.load(stored.dataset)?, stored })
    }
}
