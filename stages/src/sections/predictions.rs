//! What models predict, against what was measured.

use anyhow::Result;
use knobwise_engine::CellId;
use knobwise_engine::section::{Part, Reported, Section};
use knobwise_figures::Figure;
use knobwise_wording::require;

use crate::analysis::plot::{self, Shown, Side, Style, is_plotted, is_wide};
use crate::prediction::learn::Fitted;

/// The cache holds a model's recipe, so drawing its predictions means fitting it again.
const MOST_TRAINING_ROWS: usize = 5000;
/// Of each kind, over all panels.
const MOST_POINTS: usize = 800;

pub(crate) static PREDICTIONS: Section = Section::new(80, parts).titled("Predictions");

fn parts(step: Reported) -> Result<Vec<Part>> {
    if is_plotted(step) {
        return Ok(Vec::new());
    }
    let (cells, all) = (step.examples(), &step.step.cells);
    // On its training rows alone, nearly any model looks perfect.
    let mut has_unseen_rows = false;
    for &cell in &cells {
        let model = step.evaluation.load::<Fitted>(cell)?;
        has_unseen_rows |= model.sample().other_rows().is_ok_and(|rows| !rows.is_empty());
    }
    if !has_unseen_rows {
        return Ok(Vec::new());
    }
    let mut parts = vec![step.figure(|| figure(step, &cells))?];
    if cells.len() < all.len() {
        let first = step.step.labels.describe(cells[0] - all.start);
        parts.push(Part::Remark(format!(
            "Shown: {} of the step's {} cells, starting with {first}.",
            cells.len(),
            all.len()
        )));
    }
    Ok(parts)
}

fn figure(Reported { evaluation, step }: Reported, cells: &[CellId]) -> Result<Figure> {
    let mut models = Vec::new();
    let mut is_log = true;
    for &cell in cells {
        let model = evaluation.load::<Fitted>(cell)?;
        let rows = model.sample().measured_rows()?.len();
        require!(
            rows <= MOST_TRAINING_ROWS,
            "a model of {rows} rows takes long to rebuild";
            "`plot` with `method: predicted` draws it"
        );
        is_log &= is_wide(&model.sample().target()?.values);
        models.push((step.labels.of(cell - step.cells.start).collect(), model));
    }
    let style =
        Style { log: if is_log { vec![Side::X, Side::Y] } else { Vec::new() }, ..Style::default() };
    let shown = Shown::new(models, evaluation.completeness(cells.iter().copied()), &style.names)?;
    let mut figure = plot::predicted(&shown, MOST_POINTS / cells.len().max(2), 0, &style)?;
    figure.notes.insert(0, "The nearer a point is to the line, the better the prediction.".into());
    Ok(figure)
}
