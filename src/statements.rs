//! What results have to tell a person, and whether a gate has failed.

use anyhow::Result;
use knobwise_engine::{Evaluation, Verdict};

/// The words of one cell, such as the outcome of a gate or the rules that changed.
#[derive(Clone, Debug)]
pub struct Statement {
    pub step: String,
    /// The step with the cell's sweep values, such as `where (data.target=size)`.
    pub cell: String,
    pub lines: Vec<String>,
    /// Whether it is a gate that has failed.
    pub is_unmet: bool,
}

/// They come from the results, so a cached gate says the same as a fresh one.
pub(crate) fn of(evaluation: &Evaluation, steps: &[usize]) -> Result<Vec<Statement>> {
    let (graph, mut statements) = (evaluation.graph, Vec::new());
    for step in steps.iter().map(|&step| &graph.steps()[step]).filter(|it| it.kind.has_verdicts) {
        for cell in step.cells.clone().filter(|&cell| evaluation.done(cell).is_some()) {
            if let Some(Verdict { lines, is_unmet }) = evaluation.artifact(cell)?.verdict() {
                let (step, cell) = (step.name.clone(), graph.describe(cell));
                statements.push(Statement { step, cell, lines, is_unmet });
            }
        }
    }
    Ok(statements)
}
