//! A dataset as a cell's result: its bytes and its tables.

use std::borrow::Cow;

use anyhow::Result;
use knobwise_data::{Data, Details};
use knobwise_engine::{Artifact, Decode, Digest, Loader, Runs};
use knobwise_frame::{Column, Frame};
use serde::{Deserialize, Serialize};

use super::{Dataset, SearchSummary, Source, runs, table};

/// The order of the variants is part of the cache's format.
#[derive(Serialize, Deserialize)]
enum StoredSource<'a> {
    Own(Cow<'a, Data>),
    Upstream(Digest),
    Observed(Cow<'a, Data>, Cow<'a, [Column]>),
    /// With single runs or failures, and the table of a campaign if there was one.
    Detailed(Cow<'a, Data>, Cow<'a, Details>, Option<Cow<'a, [Column]>>),
    /// With the table of a search's trials.
    Searched(Cow<'a, Data>, Cow<'a, Details>, Cow<'a, [Column]>, Cow<'a, SearchSummary>),
    /// Upstream, with a table of its own.
    Shown(Digest, Cow<'a, [Column]>),
}

impl Artifact for Dataset {
    fn encode(&self) -> Vec<u8> {
        let data = Cow::Borrowed(self.data());
        let source = match (&self.source, self.data().details().map(Cow::Borrowed)) {
            (Source::Upstream(origin), _) if let Some(table) = &self.shown => {
                StoredSource::Shown(origin.digest(), table.into())
            }
            (Source::Upstream(origin), _) => StoredSource::Upstream(origin.digest()),
            (Source::Observed(_, table), details) if let Some(summary) = self.search() => {
                StoredSource::Searched(
                    data,
                    details.unwrap_or_default(),
                    table.into(),
                    Cow::Borrowed(summary),
                )
            }
            (Source::Own(_), None) => StoredSource::Own(data),
            (Source::Own(_), Some(details)) => StoredSource::Detailed(data, details, None),
            (Source::Observed(_, table), None) => StoredSource::Observed(data, table.into()),
            (Source::Observed(_, table), Some(details)) => {
                StoredSource::Detailed(data, details, Some(table.into()))
            }
        };
        postcard::to_stdvec(&(source, &self.encoding, &self.rows)).expect("a dataset serializes")
    }

    fn frame(&self) -> Result<Frame> {
        self.frame_start(usize::MAX)
    }

    fn runs(&self) -> Result<Option<Runs>> {
        runs::of(self)
    }

    fn files(&self) -> Result<Vec<(String, Vec<u8>)>> {
        let files = self.search().into_iter().flat_map(|search| &search.files);
        Ok(files.map(|(ending, text)| (ending.clone(), text.clone().into())).collect())
    }

    fn overview(&self) -> Option<String> {
        Some(table::overview(self.data()))
    }

    fn frame_start(&self, rows: usize) -> Result<Frame> {
        match &self.source {
            Source::Observed(_, table) => Ok(Frame::copy_of(table)?),
            _ if let Some(table) = &self.shown => Ok(Frame::copy_of(table)?),
            _ => table::of(self, rows),
        }
    }
}

impl Decode for Dataset {
    const TAG: &'static str = "dataset";

    fn decode(bytes: &[u8], loader: &Loader) -> Result<Self> {
        let (source, encoding, rows) = postcard::from_bytes(bytes)?;
        let source = match source {
            StoredSource::Own(data) => Source::Own(data.into_owned().into()),
            StoredSource::Observed(data, table) => {
                Source::Observed(data.into_owned().into(), table.into_owned())
            }
            StoredSource::Detailed(data, details, table) => {
                let data = data.into_owned().with_details(details.into_owned()).into();
                match table {
                    Some(table) => Source::Observed(data, table.into_owned()),
                    None => Source::Own(data),
                }
            }
            StoredSource::Searched(data, details, table, summary) => {
                let data = data.into_owned().with_details(details.into_owned());
                return Ok(Self::searched(data, table.into_owned(), summary.into_owned()));
            }
            StoredSource::Shown(digest, table) => {
                let source = Source::Upstream(loader.load(digest)?);
                return Ok(Self::with(encoding, source, rows).shown_as(table.into_owned()));
            }
            StoredSource::Upstream(digest) => Source::Upstream(loader.load(digest)?),
        };
        Ok(Self::with(encoding, source, rows))
    }
}
