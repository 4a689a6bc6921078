//! What a study found: a section for each step that has something to show.

use anyhow::Result;
use itertools::Itertools;
use knobwise_engine::{Artifact, CellId, Step};
use knobwise_stages::analysis::plot::Picture;
use knobwise_stages::analysis::results::{Findings, Names};
use knobwise_stages::data::dataset::Dataset;
use knobwise_stages::subgroups::discover::Subgroups;
use minijinja::{Value, context};

use crate::page::Page;
use crate::{pictures, scores, steps};

/// Makes the parts of one step's section.
type Section = fn(&mut Page, &Step) -> Result<Vec<Value>>;

/// By stage, in the order of the report.
const SECTIONS: &[(&str, Section)] = &[
    ("rank", ranking),
    ("test", statistics),
    ("summarize", statistics),
    ("plot", plots),
    ("discover", subgroups),
    ("score", scores),
    ("explain", importance),
    ("learn", predictions),
];

/// Their sections give way to the study's own plots of them.
const PICTURES_ONLY: [&str; 3] = ["score", "explain", "learn"];

/// For a study that has none of those.
const LAST_RESORT: &[(&str, Section)] =
    &[("measure", measurements), ("synthesize", measurements), ("load", measurements)];

/// Of a step whose cells are shown one by one.
const MOST_CELLS: usize = 16;
/// Of a step whose figures read all rows of its data.
const MOST_EXAMPLES: usize = 8;

pub fn all(page: &mut Page) -> Result<Vec<Value>> {
    let sections = sections(page, SECTIONS)?;
    if sections.is_empty() { self::sections(page, LAST_RESORT) } else { Ok(sections) }
}

fn sections(page: &mut Page, kinds: &[(&str, Section)]) -> Result<Vec<Value>> {
    let evaluation = page.evaluation;
    let mut sections = Vec::new();
    for (stage, section) in kinds {
        for step in evaluation.graph.steps().iter().filter(|step| step.stage == *stage) {
            let is_drawn = PICTURES_ONLY.contains(stage) && is_plotted(page, step);
            let parts = if is_drawn || done(page, step).is_empty() {
                Vec::new()
            } else {
                section(page, step)?
            };
            if !parts.is_empty() {
                let notes = steps::notes(page, step);
                sections
                    .push(context! { step => step.name.as_str(), stage => *stage, parts, notes });
            }
        }
    }
    Ok(sections)
}

fn done(page: &Page, step: &Step) -> Vec<CellId> {
    step.cells.clone().filter(|&cell| page.evaluation.done(cell).is_some()).collect()
}

/// The parts of each of `cells`, under its labels.
fn by_cell(
    page: &mut Page,
    step: &Step,
    cells: &[CellId],
    parts_of: impl Fn(&mut Page, CellId) -> Result<Vec<Value>>,
) -> Result<Vec<Value>> {
    let mut parts = Vec::new();
    for &cell in cells.iter().take(MOST_CELLS) {
        if step.cells.len() > 1 {
            parts.push(
                context! { heading => page.text(&step.labels.describe(cell - step.cells.start)) },
            );
        }
        parts.extend(parts_of(page, cell)?);
    }
    let shown = cells.len().min(MOST_CELLS);
    if shown < step.cells.len() {
        parts.push(context! { remark => format!("Shown: {shown} of the step's {} cells.", step.cells.len()) });
    }
    Ok(parts)
}

fn ranking(page: &mut Page, step: &Step) -> Result<Vec<Value>> {
    by_cell(page, step, &done(page, step), |page, cell| {
        let findings = page.evaluation.load::<Findings>(cell)?;
        let params = &page.evaluation.graph.recipe(cell).arguments;
        let figure = page.attempt(|page| page.figure(&pictures::ranking(&findings, params)?))?;
        Ok(vec![figure, page.table(findings.table(), false)])
    })
}

fn statistics(page: &mut Page, step: &Step) -> Result<Vec<Value>> {
    by_cell(page, step, &done(page, step), |page, cell| {
        let table = page.evaluation.load::<Findings>(cell)?.table();
        Ok(vec![page.table(table, false)])
    })
}

fn plots(page: &mut Page, step: &Step) -> Result<Vec<Value>> {
    by_cell(page, step, &done(page, step), |page, cell| {
        let picture = page.evaluation.load::<Picture>(cell)?;
        Ok(vec![page.figure(&picture.0)?])
    })
}

/// Whether the study draws the step's results itself.
fn is_plotted(page: &Page, step: &Step) -> bool {
    let steps = page.evaluation.graph.steps();
    let reads_it = |reader: &Step| reader.from.iter().any(|&input| steps[input].name == step.name);
    steps.iter().any(|other| other.stage == "plot" && reads_it(other))
}

fn scores(page: &mut Page, step: &Step) -> Result<Vec<Value>> {
    Ok(vec![page.attempt(|page| page.figure(&scores::figure(page.evaluation, step)?))?])
}

fn importance(page: &mut Page, step: &Step) -> Result<Vec<Value>> {
    by_cell(page, step, &examples(page, step), |page, cell| {
        let frame = page.evaluation.artifact(cell)?.frame()?;
        // SHAP values for each configuration have no such column.
        if !frame.names().contains(&"importance") {
            return Ok(Vec::new());
        }
        Ok(vec![
            page.attempt(|page| page.figure(&pictures::importance(page.evaluation, cell, frame)?))?,
        ])
    })
}

fn predictions(page: &mut Page, step: &Step) -> Result<Vec<Value>> {
    let cells = examples(page, step);
    let mut parts = vec![
        page.attempt(|page| page.figure(&pictures::predictions(page.evaluation, step, &cells)?))?,
    ];
    if cells.len() < step.cells.len() {
        let first = step.labels.describe(cells[0] - step.cells.start);
        let remark = format!(
            "Shown: {} of the step's {} cells, starting with {first}.",
            cells.len(),
            step.cells.len()
        );
        parts.push(context! { remark => page.text(&remark) });
    }
    Ok(parts)
}

fn subgroups(page: &mut Page, step: &Step) -> Result<Vec<Value>> {
    // Beside the subgroups of whole tables, those of one sample among many say little.
    let is_small = |step: &Step| step.stage == "discover" && step.cells.len() <= MOST_EXAMPLES;
    if !is_small(step) && page.evaluation.graph.steps().iter().any(is_small) {
        return Ok(Vec::new());
    }
    by_cell(page, step, &examples(page, step), |page, cell| {
        let found = page.evaluation.load::<Subgroups>(cell)?;
        if found.texts().is_empty() {
            return Ok(vec![context! { remark => "No subgroup was found." }]);
        }
        let frame = found.frame()?;
        let mut columns = frame.names();
        columns.retain(|name| !["conditions", "kl", "overlap"].contains(name));
        let table = page.table(Names::verbatim(&frame.select(&columns)?), false);
        if is_plotted(page, step) {
            return Ok(vec![table]);
        }
        let figure = page.attempt(|page| {
            page.figure(&pictures::subgroups(found, page.evaluation.coverage([cell]))?)
        })?;
        Ok(vec![table, figure])
    })
}

fn measurements(page: &mut Page, step: &Step) -> Result<Vec<Value>> {
    let mut cells = examples(page, step);
    let datasets = cells
        .iter()
        .map(|&cell| page.evaluation.load::<Dataset>(cell))
        .collect::<Result<Vec<_>>>()?;
    let mut is_measured = datasets.iter().map(|dataset| dataset.target().is_ok());
    cells.retain(|_| is_measured.next() == Some(true));
    if cells.is_empty() {
        return Ok(Vec::new());
    }
    by_cell(page, step, &cells, |page, cell| {
        let (dataset, coverage) = (page.evaluation.load(cell)?, page.evaluation.coverage([cell]));
        Ok(vec![page.attempt(|page| page.figure(&pictures::measurements(&dataset, coverage)?))?])
    })
}

/// All cells of a small step. Of a large one, the first for each data set.
fn examples(page: &Page, step: &Step) -> Vec<CellId> {
    let cells = done(page, step);
    if cells.len() <= MOST_EXAMPLES {
        return cells;
    }
    let graph = page.evaluation.graph;
    let source = |&cell: &CellId| {
        std::iter::successors(Some(cell), |&cell| graph.inputs(cell).next()).last()
    };
    cells.into_iter().unique_by(source).take(MOST_EXAMPLES).collect()
}
