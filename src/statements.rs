//! Which steps have something to tell a person.

use anyhow::Result;
use knobwise_engine::section::{MOST_EXAMPLES, Reported};
use knobwise_engine::{Evaluation, Statement};

/// Those of `targets`, and of the small steps before them, such as a search that is then explained.
/// Failed gates come first.
pub(crate) fn of(evaluation: &Evaluation, targets: &[usize]) -> Result<Vec<Statement>> {
    let (graph, mut statements) = (evaluation.graph, Vec::new());
    let is_needed = graph.steps_behind(targets.iter().copied());
    for (index, step) in graph.steps().iter().enumerate() {
        if targets.contains(&index) || (is_needed[index] && step.cells.len() <= MOST_EXAMPLES) {
            statements.extend(Reported { evaluation, step }.statements()?);
        }
    }
    statements.sort_by_key(|statement| !statement.is_unmet);
    Ok(statements)
}
