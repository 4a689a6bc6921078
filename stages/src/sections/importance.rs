//! The options that matter most to a model.

use anyhow::Result;
use knobwise_engine::section::{Part, Reported, Section};
use knobwise_engine::{CellId, Evaluation, Parameters, Type, parameters};
use knobwise_figures::{Figure, Tone};
use knobwise_frame::Frame;

use super::estimates::{Estimate, Estimates};
use super::table;
use crate::analysis::plot::{self, Style, is_plotted};
use crate::analysis::results::{Names, Selection};

/// Of the options in a figure.
const MOST: usize = 15;

pub(crate) static IMPORTANCE: Section = Section::new(70, parts).titled("Importance of the options");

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
        if !frame.has("importance") {
            return Ok(Vec::new());
        }
        Ok(vec![step.figure(|| figure(step.evaluation, cell, &frame))?, table(&frame, &[])?])
    })
}

fn figure(evaluation: &Evaluation, cell: CellId, frame: &Frame) -> Result<Figure> {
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
    let label = format!("{meaning}; higher matters more");
    if frame.has("sd") && frame.filled("sd")? > 0 {
        return shuffles(frame, label);
    }
    let style = Style { names: names.with("importance", label), ..Style::default() };
    let results = Selection::new(frame.clone(), evaluation.completeness([cell]));
    plot::importance(&results, &[], MOST, &style)
}

/// Each option's mean loss, and how much it varies from one shuffle to the next.
fn shuffles(frame: &Frame, label: String) -> Result<Figure> {
    let (options, spreads) = (frame.values("option")?, frame.numbers("sd")?);
    let estimate = |(row, value): (usize, Option<f64>)| {
        let value = value?;
        Some(Estimate {
            name: options.get(row).to_string(),
            panel: String::new(),
            value,
            bounds: spreads[row].map(|sd| (value - sd, value + sd)),
            verdict: ("mean of the shuffles ± one standard deviation", Tone::Good),
        })
    };
    let values = frame.numbers("importance")?.into_iter().enumerate();
    let rows = values.filter_map(estimate).take(MOST).collect();
    let notes =
        Vec::from_iter((frame.rows() > MOST).then(|| format!("The {MOST} most important.")));
    Estimates { rows, label, shows_zero: true, notes, ..Estimates::default() }.figure()
}
