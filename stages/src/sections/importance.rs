//! The options that matter most to a model.

use anyhow::Result;
use knobwise_engine::section::{Part, Reported, Section};
use knobwise_engine::{CellId, Evaluation, Parameters, Type, parameters};
use knobwise_figures::Figure;
use knobwise_frame::Frame;

use crate::analysis::plot::{self, Style, is_plotted};
use crate::analysis::results::{Names, Selection};

pub(crate) static IMPORTANCE: Section = Section::new(70, parts);

parameters! {
    struct Shuffled {
        metric: String = Type::Text.about("The error that shuffling raises."),
    }
}

fn parts(step: Reported) -> Result<Vec<Part>> {
    if is_plotted(step) {
        return Ok(Vec::new());
    }
    step.by_cell(&step.examples(), |cell| {
        let frame = step.evaluation.artifact(cell)?.frame()?;
        // SHAP values for each configuration have no such column.
        if !frame.names().contains(&"importance") {
            return Ok(Vec::new());
        }
        Ok(vec![step.figure(|| figure(step.evaluation, cell, frame))?])
    })
}

fn figure(evaluation: &Evaluation, cell: CellId, frame: Frame) -> Result<Figure> {
    let recipe = evaluation.graph.recipe(cell);
    let names = Names::default();
    let meaning = match recipe.method.declaration.method_name() {
        Some("permutation") => format!(
            "loss in {} when shuffled",
            names.column(&Shuffled::read(&recipe.arguments)?.metric, &[])
        ),
        Some("interactions") => "mean size of the interaction".to_owned(),
        _ => "mean size of the SHAP value".to_owned(),
    };
    let style = Style { names: names.with("importance", meaning), ..Style::default() };
    plot::importance(&Selection::new(frame, evaluation.completeness([cell])), &[], 15, &style)
}
