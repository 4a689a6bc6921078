//! A `where` on made-up values. Which rows pass it says nothing, but its names must still exist.

use std::sync::Arc;

use foldhash::HashMap;
use itertools::Itertools;

use crate::{Argument, Arguments, CellId, Graph};

/// For each command with a made-up result, the columns that are real all the same: its options.
pub(super) type RealColumns = HashMap<CellId, Vec<String>>;

/// The cell's arguments, with each part of its `where` that may be about made-up values changed
/// to hold for every row. `None` if it has no such part.
pub(super) fn widened(graph: &Graph, cell: CellId, real: &RealColumns) -> Option<Arguments> {
    let (step, arguments) = (graph.step_of(cell), &graph.recipe(cell).arguments);
    let (name, condition) = graph.recipe(cell).row_filter()?;
    let parts = condition.conjuncts();
    // In the table of a later step, a column of the same name may mean something else.
    let sources: Vec<_> = if step.gathers {
        graph.inputs(cell).map(|input| real.get(&input)).collect()
    } else {
        let ancestors = graph.with_ancestors(graph.inputs(cell));
        ancestors.iter().filter_map(|ancestor| real.get(ancestor)).map(Some).collect()
    };
    let is_real = |name: &str| {
        let has_it = |names: &Option<&Vec<String>>| {
            names.is_some_and(|names| names.iter().any(|own| own == name))
        };
        step.from.iter().any(|&input| graph.steps()[input].labels.position(name).is_some())
            || (!sources.is_empty() && sources.iter().all(has_it))
    };
    let (kept, doubtful): (Vec<_>, Vec<_>) =
        parts.iter().partition(|part| part.names().into_iter().all(is_real));
    doubtful.first()?;

    let kept = kept.iter().map(|part| format!("({part})"));
    let always = doubtful.iter().map(|part| format!("(({part}) or not ({part}))"));
    let value = kept.chain(always).join(" and ").into();
    let condition = Arc::new(Argument { name, value, files: Vec::new() });
    let others = arguments.arguments().iter().filter(|argument| argument.name != name);
    Some(Arguments::new(others.cloned().chain([condition]).collect()))
}
