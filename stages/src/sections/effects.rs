//! What each option does to the target.

use anyhow::Result;
use itertools::Itertools;
use knobwise_engine::CellId;
use knobwise_engine::section::{Part, Reported, Section};
use knobwise_figures::{Figure, Tone};
use knobwise_frame::Frame;

use super::estimates::{self, Estimates, directed};
use super::{better, table};
use crate::analysis::plot::{self, Style, is_plotted};
use crate::analysis::results::Selection;
use crate::statements::explained_target;

/// Of the options in a figure.
const MOST: usize = 12;

pub(crate) static EFFECTS: Section = Section::new(8, parts).titled("Effects of the options");

fn parts(step: Reported) -> Result<Vec<Part>> {
    step.by_cell(&step.examples(), |cell| {
        let frame = step.evaluation.artifact(cell)?.frame()?;
        let is_drawn = !is_plotted(step) && frame.filled("change")? > 0;
        let figure = is_drawn.then(|| step.figure(|| figure(step, cell, &frame)));
        figure.into_iter().chain([table(&frame, &[])]).collect()
    })
}

fn figure(step: Reported, cell: CellId, frame: &Frame) -> Result<Figure> {
    let target = explained_target(step, cell)?;
    let better = better(step.evaluation.graph.recipe(cell), &target);
    let is_relative = frame.values("unit")?.iter().any(|unit| unit.to_string() == "%");
    let label = format!("change of {target}{}", if is_relative { " (%)" } else { "" });
    let label = directed(&label, better);
    if frame.has("context") {
        let results = Selection::new(frame.clone(), step.evaluation.completeness([cell]));
        let mut figure = plot::effects(&results, &[], MOST, &Style::default())?;
        figure.relabel(|_| Some(label.clone()));
        return Ok(figure);
    }
    let frame = frame.take(&(0..).zip(frame.numbers("change")?).filter_map(is_known).collect_vec());
    let [option, before, after, effect] =
        ["option", "before", "after", "effect"].map(|name| frame.values(name));
    let (option, before, after) = (option?, before?, after?);
    let name = |row| format!("{}: {} → {}", option.get(row), before.get(row), after.get(row));
    let mut rows = estimates::changes(&frame, better, name)?;
    for (row, effect) in rows.iter_mut().zip(effect?.iter()) {
        if effect.to_string() == "varies" {
            row.verdict = ("up or down, depending on others", Tone::Neutral);
        }
    }
    let mut notes = vec!["The intervals hold all changes at once with 95% confidence.".to_owned()];
    notes.extend((rows.len() > MOST).then(|| format!("The first {MOST} of {}.", rows.len())));
    rows.truncate(MOST);
    Estimates { rows, label, shows_zero: true, notes, ..Estimates::default() }.figure()
}

fn is_known((row, change): (u32, Option<f64>)) -> Option<u32> {
    change.map(|_| row)
}
