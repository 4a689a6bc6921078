//! The result of `load` and of every stage that selects or re-encodes its rows.
//!
//! Only the first holds the [`Data`]. The others refer to it, so a sample is small and
//! always knows what it was drawn from.

mod rows;
mod runs;
mod search;
mod settings;
mod stored;
mod table;

use std::any::{Any, TypeId};
use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Context, Result};
use knobwise_data::{Data, Target};
use knobwise_engine::{Handle, Kind};
use knobwise_frame::Column;
use knobwise_learners::Training;
use knobwise_numeric::Features;
use knobwise_space::{Configurations, Encoding, Space};
use knobwise_wording::{Message, message, require};

use rows::Rows;
pub use runs::identity_of;
pub(crate) use search::{SearchSummary, Truth};
pub use table::option_columns;

pub static DATA: Kind = Kind::of::<Dataset>("data");
/// A sample with a table of its own, which `measure` can take.
pub static RECOMMENDATION: Kind = Kind::of::<Dataset>("recommendation");
pub static SAMPLE: Kind = Kind::of::<Dataset>("sample");

/// Some configurations of a [`Data`], in an encoding.
pub struct Dataset {
    source: Source,
    encoding: Encoding,
    rows: Rows,
    /// If it is the result of `optimize`.
    search: Option<Box<SearchSummary>>,
    /// What a sample is shown as, if not as its rows.
    shown: Option<Vec<Column>>,
    memos: Mutex<BTreeMap<TypeId, Arc<dyn Any + Send + Sync>>>,
}

enum Source {
    Own(Box<Data>),
    /// With the table of the campaign that measured them, which is shown in their place.
    Observed(Box<Data>, Vec<Column>),
    /// A dataset that owns its data.
    Upstream(Handle<Dataset>),
}

/// Measured configurations, ready for a learner or a discoverer.
pub struct Measured {
    /// Ascending indexes into [`Data::rows`].
    pub rows: Vec<u32>,
    pub features: Features,
    pub target: Vec<f64>,
}

impl Measured {
    pub fn training(&self, seed: u64) -> Training<'_> {
        Training { features: &self.features, target: &self.target, seed }
    }
}

impl Dataset {
    /// All of `data`, in the encoding that it came in.
    pub fn new(data: Data) -> Self {
        Self::with(data.encoding().clone(), Source::Own(data.into()), Rows::All)
    }

    /// The same, but shown as `table`, which holds all that a campaign recorded.
    pub fn observed(data: Data, table: Vec<Column>) -> Self {
        Self::with(data.encoding().clone(), Source::Observed(data.into(), table), Rows::All)
    }

    pub(crate) fn searched(data: Data, trials: Vec<Column>, summary: SearchSummary) -> Self {
        Self { search: Some(summary.into()), ..Self::observed(data, trials) }
    }

    pub(crate) fn shown_as(self, table: Vec<Column>) -> Self {
        Self { shown: Some(table), ..self }
    }

    pub(crate) fn search(&self) -> Option<&SearchSummary> {
        self.search.as_deref()
    }

    fn with(encoding: Encoding, source: Source, rows: Rows) -> Self {
        Self { source, encoding, rows, search: None, shown: None, memos: Mutex::default() }
    }

    fn derived(parent: &Handle<Self>, encoding: Encoding, rows: Rows) -> Self {
        Self::with(encoding, Source::Upstream(Self::origin(parent).clone()), rows)
    }

    /// The dataset that holds the data. Two datasets are of the same data if its digests agree.
    pub fn origin(dataset: &Handle<Self>) -> &Handle<Self> {
        match &dataset.source {
            Source::Own(_) | Source::Observed(..) => dataset,
            Source::Upstream(origin) => origin,
        }
    }

    /// The rows of `parent` that `encoding` can show, which for all but `extremes` are all.
    pub fn encoded(parent: &Handle<Self>, encoding: Encoding) -> Result<Self> {
        let mut rows = parent.rows.clone();
        if !parent.is_whole() && encoding.restriction(parent.space()).is_some() {
            let all = parent.configurations()?;
            if let Some(shown) = encoding.showable(parent.space(), &all) {
                rows = Rows::of(parent.data(), all.take(&shown));
            }
        }
        Ok(Self::derived(parent, encoding, rows))
    }

    /// Distinct `rows`, over some or all options, in an `encoding` that can show them all.
    /// If all are measured, they take the order of the data.
    pub fn sample(parent: &Handle<Self>, encoding: Encoding, rows: Configurations) -> Self {
        Self::derived(parent, encoding, Rows::of(parent.data(), rows))
    }

    pub fn data(&self) -> &Data {
        match &self.source {
            Source::Own(data) | Source::Observed(data, _) => data,
            Source::Upstream(origin) => origin.data(),
        }
    }

    pub fn space(&self) -> &Space {
        self.data().space()
    }

    pub fn encoding(&self) -> &Encoding {
        &self.encoding
    }

    /// Whether it stands for all of its data rather than for a sample.
    pub fn is_whole(&self) -> bool {
        matches!(self.rows, Rows::All)
    }

    /// Its rows. Those of a whole dataset are the measured ones or, without any, all valid ones.
    pub fn configurations(&self) -> Result<Cow<'_, Configurations>> {
        let data = self.data();
        let listed = match &self.rows {
            Rows::Listed(rows) => return Ok(Cow::Borrowed(rows)),
            Rows::Measured(chosen) => return Ok(Cow::Owned(data.rows().take(&chosen.indexes()))),
            Rows::All if data.target().is_some() => Cow::Borrowed(data.rows()),
            Rows::All => Cow::Owned(self.all_valid("draw a sample")?),
        };
        let shown = self.encoding.showable(self.space(), &listed);
        Ok(shown.map(|shown| listed.take(&shown)).map_or(listed, Cow::Owned))
    }

    fn all_valid(&self, cure: &str) -> Result<Configurations> {
        self.space().require_listable(&self.space().all_options(), cure)?;
        Ok(self.space().quick_enumeration()?)
    }

    /// Its rows, if there are any and they set every option.
    pub fn complete_configurations(&self) -> Result<Cow<'_, Configurations>> {
        let rows = self.configurations()?;
        rows::require_complete(self.data(), &rows)?;
        require!(!rows.is_empty(), "this sample holds no configuration"; "draw a larger one");
        Ok(rows)
    }

    pub fn target(&self) -> Result<&Target> {
        self.data().target().with_context(|| {
            message!(
                "nothing has been measured";
                "give `load` its `measurements`, or add a `measure` step"
            )
        })
    }

    /// The ascending indexes in the data of all measured rows that the encoding can show.
    pub fn all_rows(&self) -> Vec<u32> {
        let rows = self.data().rows();
        let shown = self.encoding.showable(self.space(), rows);
        shown.unwrap_or_else(|| (0..rows.len() as u32).collect())
    }

    /// What a model in its encoding can be asked about: all valid configurations, or all measured ones.
    pub fn predictable(&self, of_whole_space: bool) -> Result<Configurations> {
        if !of_whole_space {
            return Ok(self.data().rows().take(&self.all_rows()));
        }
        let cure = || {
            message!(
                "rows" => "the valid configurations cannot be listed";
                "set `rows: data`, or use `recommend`"
            )
        };
        let valid = self.all_valid("give it a `step`").with_context(cure)?;
        Ok(match self.encoding.restriction(self.space()) {
            Some(test) => valid.take(&self.space().filter(&test, &valid)?),
            None => valid,
        })
    }

    /// The ascending indexes in the data of those of its own rows that are measured.
    pub fn measured_rows(&self) -> Result<Vec<u32>> {
        self.target()?;
        match &self.rows {
            Rows::All => Ok(self.all_rows()),
            Rows::Measured(chosen) => Ok(chosen.indexes()),
            Rows::Listed(rows) => {
                rows::require_complete(self.data(), rows)?;
                let mut found: Vec<_> =
                    rows.iter().filter_map(|row| self.data().find(row)).collect();
                found.sort_unstable();
                Ok(found)
            }
        }
    }

    /// Those of [`Self::all_rows`] that are not its own.
    pub fn other_rows(&self) -> Result<Vec<u32>> {
        let mut own = self.measured_rows()?.into_iter().peekable();
        let is_other = |row: &u32| {
            while own.next_if(|next| next < row).is_some() {}
            own.peek() != Some(row)
        };
        Ok(self.all_rows().into_iter().filter(is_other).collect())
    }

    /// Any rows of the data, in this dataset's encoding.
    pub fn take(&self, rows: Vec<u32>) -> Result<Measured> {
        self.take_as(rows, |rows| self.encoding.features(self.space(), rows))
    }

    /// The same with the features that rules speak of, where [`Self::take`] has those of learners.
    pub fn take_for_rules(&self, rows: Vec<u32>, encoding: &Encoding) -> Result<Measured> {
        self.take_as(rows, |rows| encoding.rule_features(self.space(), rows))
    }

    fn take_as(
        &self,
        rows: Vec<u32>,
        view: impl FnOnce(&Configurations) -> Features,
    ) -> Result<Measured> {
        let values = &self.target()?.values;
        let target = rows.iter().map(|&row| values[row as usize]).collect();
        let all = self.data().rows();
        let is_all = rows.iter().copied().eq(0..all.len() as u32);
        let taken = if is_all { Cow::Borrowed(all) } else { Cow::Owned(all.take(&rows)) };
        let features = view(&taken);
        Ok(Measured { rows, features, target })
    }

    /// Its own measured rows.
    pub fn measured(&self) -> Result<Measured> {
        self.take(self.measured_rows()?)
    }

    pub fn measured_for_rules(&self, encoding: &Encoding) -> Result<Measured> {
        self.take_for_rules(self.measured_rows()?, encoding)
    }

    /// Says so if some of its configurations could be measured but are not.
    pub fn unmeasured_note(&self) -> Option<Message> {
        let Rows::Listed(rows) = &self.rows else { return None };
        let missing = rows.len() - self.measured_rows().ok()?.len();
        Some(message!(
            "{missing} of the sample's {} configurations have no measurement", rows.len();
            "they are listed without a target (with `space: measured` in `load`, only measured ones are drawn)"
        ))
    }

    /// Work that the cells which read this dataset can share for as long as it is in memory.
    /// What it holds must never change a result.
    pub fn memo<T: Any + Default + Send + Sync>(&self) -> Arc<T> {
        let mut memos = self.memos.lock().unwrap_or_else(PoisonError::into_inner);
        let memo = memos.entry(TypeId::of::<T>()).or_insert_with(|| Arc::new(T::default()));
        memo.clone().downcast().expect("a memo is filed under its type")
    }
}
