//! The measurements that a step's input has already, by configuration.

use anyhow::Result;
use indexmap::IndexMap;
use itertools::Itertools;
use knobwise_engine::Handle;
use knobwise_process::{Ending, Failure, Measured, Run};

use super::problem::{Configuration, Ground};
use crate::data::dataset::{Dataset, identity_of};

/// Each configuration that was measured, or failed, in every context of `ground`, ascending. A
/// property that the input lacks is NaN.
pub(super) fn recorded(
    input: &Handle<Dataset>,
    ground: &Ground,
) -> Result<IndexMap<Configuration, Vec<Measured>>> {
    let data = input.data();
    if data.target().is_none() || data.space().options().len() != ground.space.options().len() {
        return Ok(IndexMap::new());
    }
    let find = |name: &String| data.properties().find(|property| property.name == *name);
    let properties = ground.properties.iter().map(find).collect_vec();
    let (own, first) = (input.measured_rows()?, identity_of(Dataset::origin(input).digest()));
    let measured =
        |row: &Vec<u32>| match data.find(row).filter(|row| own.binary_search(row).is_ok()) {
            Some(row) => {
                let values = properties
                    .iter()
                    .map(|property| property.map_or(f64::NAN, |known| known.values[row as usize]));
                let run =
                    Run { identity: first.wrapping_add(row.into()), values: values.collect() };
                Some(Measured { runs: vec![run], failure: None })
            }
            None => {
                let failure = match data.failure(row)?.at_least.map(Ending::TimedOut) {
                    Some(ending) => Failure::new(ending.clone(), ending.to_string()),
                    None => Failure::new(Ending::Exited(0), "the table has no value".into()),
                };
                Some(Measured { runs: Vec::new(), failure: Some(failure) })
            }
        };
    let failed = data
        .failures()
        .iter()
        .filter(|_| input.is_whole())
        .map(|failure| &failure.configuration[..]);
    let rows = own.iter().map(|&row| data.rows().row(row as usize)).chain(failed);
    let configurations = rows.map(|row| ground.contexts.place(row, 0)).sorted().dedup();
    let in_all_contexts = |configuration: Configuration| {
        let measured =
            ground.contexts.each(&configuration).iter().map(measured).collect::<Option<_>>()?;
        Some((configuration, measured))
    };
    Ok(configurations.filter_map(in_all_contexts).collect())
}
