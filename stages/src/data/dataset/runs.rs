//! A dataset as a table of single runs: the options, then what each run recorded.

use anyhow::Result;
use knobwise_engine::{Artifact, Digest, Runs};
use knobwise_frame::{Column, Frame};
use knobwise_space::Encoding;

use super::rows::is_complete;
use super::{Dataset, Source, option_columns};

/// The columns are named as in the dataset's own table.
pub(super) fn of(dataset: &Dataset) -> Result<Option<Runs>> {
    let data = dataset.data();
    let Some(runs) = data.runs().filter(|_| dataset.shown.is_none()) else { return Ok(None) };
    if !is_complete(data, &*dataset.configurations()?) {
        return Ok(None);
    }
    let own = dataset.measured_rows()?;
    let is_own = |&run: &usize| own.binary_search(&runs.rows[run]).is_ok();
    let shown: Vec<usize> = (0..runs.rows.len()).filter(is_own).collect();

    let as_modelled = Encoding::default();
    let encoding = match dataset.source {
        Source::Observed(..) => &as_modelled,
        _ => dataset.encoding(),
    };
    let rows = data.rows().take(&shown.iter().map(|&run| runs.rows[run]).collect::<Vec<_>>());
    let properties = runs.properties.iter().map(|property| {
        let values = shown.iter().map(|&run| Some(property.values[run]).filter(|it| !it.is_nan()));
        Column::new(&property.name, values)
    });
    let mut columns = option_columns(data.space(), encoding, &rows).chain(properties);
    let frame = Frame::from_lazy(shown.len(), &mut columns)?;

    let identities = if runs.identities.is_empty() {
        let first = identity_of(match &dataset.source {
            Source::Upstream(origin) => origin.digest(),
            _ => Digest::of(&[b"dataset\0", &dataset.encode()[..]].concat()),
        });
        shown.iter().map(|&run| first.wrapping_add(run as u128)).collect()
    } else {
        shown.iter().map(|&run| runs.identities[run]).collect()
    };
    Ok(Some(Runs { frame, identities }))
}

/// Half a digest tells runs apart well enough.
pub fn identity_of(digest: Digest) -> u128 {
    u128::from_le_bytes(*digest.as_bytes().first_chunk().expect("a digest has 32 bytes"))
}
