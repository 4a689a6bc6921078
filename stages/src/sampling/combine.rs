//! Samples made from other samples.

use anyhow::Result;
use itertools::Itertools;
use knobwise_engine::{Cell, Handle, Message, Output};
use knobwise_space::{Configurations, Error, Sample, Space};
use knobwise_wording::require;

use super::method::output;
use crate::data::dataset::Dataset;

/// Applies `operation` to a cell's inputs. An option is encoded as in the first one that sets it.
pub fn combine(
    cell: &Cell,
    operation: fn(&Space, &[&Configurations]) -> Result<Sample, Error>,
) -> Result<Output> {
    let inputs: Vec<Handle<Dataset>> =
        cell.members().iter().map(|member| member.load()).try_collect()?;
    require!(
        inputs.iter().map(|input| Dataset::origin(input).digest()).all_equal(),
        "the samples were drawn from different data";
        "draw them all from one `load` step"
    );
    let rows: Vec<_> = inputs.iter().map(|input| input.configurations()).try_collect()?;
    let (space, mut encoding) = (inputs[0].space(), inputs[0].encoding().clone());
    for (input, rows) in inputs.iter().zip(&rows).rev() {
        encoding.adopt(input.encoding(), rows.options());
    }
    let sample =
        operation(space, &rows.iter().map(AsRef::as_ref).collect_vec()).map_err(Message::from)?;
    require!(
        encoding.showable(space, &sample.rows).is_none_or(|shown| shown.len() == sample.rows.len()),
        "only some of the samples are encoded as `extremes`";
        "encode them alike"
    );
    output(&inputs[0], encoding, sample)
}
