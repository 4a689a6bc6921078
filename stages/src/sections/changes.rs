//! Gates, the rules that changed, and comparisons.

use anyhow::{Context, Result};
use knobwise_engine::CellId;
use knobwise_engine::section::{Part, Reported, Section};
use knobwise_figures::Figure;
use knobwise_frame::Frame;

use super::estimates::{self, Estimates, directed};
use super::{better, table};
use crate::analysis::plot::{self, Shown, Style, is_plotted};
use crate::changes::comparison::Comparison;
use crate::changes::tables::of_pairs;

/// Of the rows of a chart.
const MOST: usize = 40;
/// If a row's name would be longer, all rules go by their numbers in the table.
const LONGEST_NAME: usize = 42;

pub(crate) static VERDICTS: Section = Section::new(1, broken_rows).titled("Gate");
pub(crate) static CHANGED: Section = Section::new(3, rules).titled("Where it changed");
pub(crate) static COMPARISONS: Section = Section::new(2, comparisons).titled("Comparison");

fn broken_rows(step: Reported) -> Result<Vec<Part>> {
    step.by_cell(&step.done(), |cell| {
        let frame = step.evaluation.artifact(cell)?.frame()?;
        (frame.rows() > 0).then(|| table(&frame, &[])).into_iter().collect()
    })
}

fn rules(step: Reported) -> Result<Vec<Part>> {
    step.by_cell(&step.done(), |cell| {
        let frame = step.evaluation.artifact(cell)?.frame()?;
        if frame.rows() == 0 {
            return Ok(Vec::new());
        }
        let figure = step.figure(|| {
            let input = step.evaluation.graph.inputs(cell).next().context("it has no input")?;
            changes(step, input, &frame)
        })?;
        Ok(vec![figure, table(&frame, &[])?])
    })
}

fn comparisons(step: Reported) -> Result<Vec<Part>> {
    step.by_cell(&step.examples(), |cell| {
        let comparison = step.evaluation.load::<Comparison>(cell)?;
        let pairs = of_pairs(&comparison)?;
        let mut parts = vec![step.figure(|| changes(step, cell, &pairs))?, table(&pairs, &[])?];
        if !is_plotted(step) {
            let better = better(step.evaluation.graph.recipe(cell), comparison.target_name());
            let (style, completeness) = (Style::default(), step.evaluation.completeness([cell]));
            let shown = Shown::new(vec![(Vec::new(), comparison)], completeness, &style.names)?;
            parts.push(step.figure(|| {
                let mut figure = plot::changes(&shown, &style)?;
                figure.relabel(|label| Some(directed(label, better)));
                Ok(figure)
            })?);
        }
        Ok(parts)
    })
}

/// A row for each pair of the comparison in `cell`, or for each of its rules.
fn changes(step: Reported, cell: CellId, frame: &Frame) -> Result<Figure> {
    let comparison = step.evaluation.load::<Comparison>(cell)?;
    let target = comparison.target_name();
    let better = better(step.evaluation.graph.recipe(cell), target);
    let (before, after) = (frame.values("before")?, frame.values("after")?);
    let rules = frame.values("rule").ok();
    let span = |row: usize| format!("{} → {}", before.get(row), after.get(row));
    let name = |row: usize| {
        let span = span(row);
        match rules.as_ref().map(|rules| rules.get(row).to_string().replace('`', "")) {
            None => span,
            Some(rule) if rule == "True" => format!("{span}: all configurations"),
            Some(rule) if comparison.pairs().len() == 1 => rule,
            Some(rule) => format!("{span}: {rule}"),
        }
    };
    let is_long = (0..frame.rows()).any(|row| name(row).chars().count() > LONGEST_NAME);
    let numbers = frame.values("subgroup").ok().filter(|_| is_long);
    let mut rows = estimates::changes(frame, better, |row| match &numbers {
        Some(numbers) => format!("{}: subgroup {}", span(row), numbers.get(row)),
        None => name(row),
    })?;
    let mut notes = vec!["The change of the geometric mean, with its 95% interval.".to_owned()];
    let left_out = rows.drain(..rows.len().saturating_sub(MOST)).count();
    notes.extend((left_out > 0).then(|| format!("The last {MOST} of {}.", MOST + left_out)));
    let label = directed(&format!("change of {target} (%)"), better);
    Estimates { rows, label, shows_zero: true, notes, ..Estimates::default() }.figure()
}
