//! Measurements from elsewhere, such as another workload or release, in the terms of a step's own data.

mod kinship;
mod translation;

use anyhow::Result;
use itertools::Itertools;
use knobwise_data::Target;
use knobwise_engine::{Cell, Handle};
use knobwise_learners::{Auto, Context, Training};
use knobwise_wording::{Message, counted, listed, message, require};

use crate::data::dataset::{DATA, Dataset, SAMPLE};
pub(crate) use kinship::Kinship;
pub(crate) use translation::Translation;

/// The datasets among a cell's inputs after the first.
pub(crate) fn inputs(cell: &Cell) -> Result<Vec<Handle<Dataset>>> {
    let further = cell.members().into_iter().skip(1);
    let datasets = further.filter(|input| [&DATA, &SAMPLE].contains(&input.kind()));
    datasets.map(|input| input.load()).collect()
}

/// The property of `other` with this name. Files may call their target differently, so that of
/// `other` stands in for that of `own`, unless `own` knows it as something else.
pub(crate) fn counterpart<'a>(own: &Dataset, other: &'a Dataset, name: &str) -> Option<&'a Target> {
    let find = |name: &str| own.data().properties().position(|known| known.name == name);
    let stand_in =
        other.data().target().filter(|it| find(name) == Some(0) && find(&it.name).is_none());
    other.data().properties().find(|property| property.name == name).or(stand_in)
}

/// The contexts of `other` that have some of `values`, which are by row of its data or NaN.
pub(crate) fn contexts(translation: &Translation, values: &[f64]) -> Result<Vec<Context>> {
    let mut contexts = Vec::new();
    for (name, mut rows) in translation.by_context() {
        rows.retain(|&row| !values[row as usize].is_nan());
        if !rows.is_empty() {
            let features = translation.features(&rows);
            let values = rows.iter().map(|&row| values[row as usize]).collect_vec();
            Training { features: &features, target: &values, seed: 0 }.check(&Auto)?;
            contexts.push(Context { name, features, values });
        }
    }
    Ok(contexts)
}

pub(crate) fn lack_of(property: &str) -> Message {
    message!("from" => "the further input has no `{property}`"; "name it under `properties` in its `load`, or `rename` a column")
}

/// Refuses related data without a usable row, or with an own row that
/// `is_tested`. Otherwise it says what of it cannot be used.
pub(crate) fn vet(
    translation: &Translation,
    property: &str,
    is_tested: &dyn Fn(u32) -> bool,
) -> Result<Vec<Message>> {
    let unknown = translation.unknown_value();
    require!(
        !translation.rows.is_empty(),
        "from" => "no row of the related data can be used, since {}", unknown.as_deref().unwrap_or("none is measured");
        "give both the same `model`"
    );
    let kinship = Kinship::new(translation, property, is_tested);
    require!(
        kinship.twins.is_empty(),
        "from" => "the related data holds {} of the same context on which the result would be tested{}", counted(kinship.twins.len(), "row"), kinship.reason;
        "leave them out with `where` in its `load`; if it is another context, say so with `context` in both `load` steps"
    );
    let left_out = unknown.map(|why| {
        let count = counted(translation.left_out, "related row");
        message!("left out {count}, such as one in which {why}"; "give both the same `model`")
    });
    let missing = translation.missing();
    let missing = (!missing.is_empty()).then(|| {
        message!("the related data does not have {}", listed(missing); "if it has another name there, use `rename` in `load`")
    });
    let copies = (!kinship.copies.is_empty()).then(|| {
        message!("{} has the very values of this context", listed(&kinship.copies); "if it is a copy, leave it out, since it gives the test rows away")
    });
    Ok([left_out, missing, copies].into_iter().flatten().collect())
}
