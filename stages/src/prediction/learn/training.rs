//! What a model learns from: measurements, and the time limits that runs were stopped at.

use anyhow::Result;
use knobwise_space::Configurations;

use crate::data::dataset::{Dataset, Measured};

/// The known failures of the sample's data that are in its space, and that its encoding can show.
pub(crate) fn failures(sample: &Dataset) -> Configurations {
    let mut rows = Configurations::new(sample.space().all_options());
    sample.data().failures().iter().for_each(|failure| rows.push(&failure.configuration));
    // With `space: measured` they are not, and their values may have no place in the features.
    let broken = sample.space().broken_rules(&rows);
    let rows = rows.take(&Vec::from_iter(
        (0..rows.len() as u32).filter(|&row| broken[row as usize].is_none()),
    ));
    sample.encoding().showable(sample.space(), &rows).map(|shown| rows.take(&shown)).unwrap_or(rows)
}

/// Those of the sample's own configurations that timed out, each with what its target exceeds.
pub(crate) fn time_outs(sample: &Dataset) -> Result<Vec<(Vec<u32>, f64)>> {
    let data = sample.data();
    let own = if sample.is_whole() || data.failures().is_empty() {
        failures(sample)
    } else {
        sample.configurations()?.into_owned()
    };
    Ok(own.iter().filter_map(|row| Some((row.to_vec(), data.failure(row)?.at_least?))).collect())
}

/// The measured rows, then those that timed out at their bound. `rows` lists only the former.
pub(super) fn rows(sample: &Dataset) -> Result<Measured> {
    let (mut measured, time_outs) = (sample.measured()?, time_outs(sample)?);
    if !time_outs.is_empty() {
        let mut all = sample.data().rows().take(&measured.rows);
        for (row, bound) in time_outs {
            all.push(&row);
            measured.target.push(bound);
        }
        measured.features = sample.encoding().features(sample.space(), &all);
    }
    Ok(measured)
}
