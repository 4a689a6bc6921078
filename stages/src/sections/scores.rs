//! The figure of a `score` step: its main score over the sweep.

use anyhow::{Context, Result};
use itertools::Itertools;
use knobwise_engine::Stacked;
use knobwise_engine::section::{Part, Reported, Section};
use knobwise_figures::{Band, Figure};
use knobwise_frame::Frame;
use knobwise_wording::require;

use super::estimates::with_directions;
use super::table;
use crate::analysis::plot::{Form, Mapping, Side, Style, is_plotted, is_wide};
use crate::analysis::results::{Names, Selection};
use crate::prediction::learn::FITTED;

/// The figure reads every cell of its step.
const MOST_CELLS: usize = 60_000;
const MOST_ROWS: usize = 300_000;
const MOST_CATEGORIES: usize = 24;
const MOST_COLOURS: usize = 6;

pub(crate) static SCORES: Section = Section::new(60, parts).titled("Scores");

fn parts(step: Reported) -> Result<Vec<Part>> {
    if is_plotted(step) {
        return Ok(Vec::new());
    }
    if step.step.cells.len() == 1 {
        let frame = step.evaluation.artifact(step.step.cells.start)?.frame()?;
        // One number needs no chart.
        if frame.rows() == 1 {
            return Ok(vec![table(&frame, &[])?]);
        }
    }
    Ok(vec![step.figure(|| figure(step).map(with_directions))?])
}

fn figure(reported: Reported) -> Result<Figure> {
    let Reported { evaluation, step } = reported;
    let cells = reported.done();
    let rows = cells.len() * evaluation.artifact(cells[0])?.frame()?.rows();
    require!(
        step.cells.len() <= MOST_CELLS && rows <= MOST_ROWS,
        "the step has over {MOST_CELLS} cells or {MOST_ROWS} rows";
        "a `plot` step can draw them"
    );
    let Stacked { frame, origins, .. } = evaluation.stack(&cells)?;
    let numbers =
        |name| Some((name, frame.numbers(name).ok()?.into_iter().flatten().collect_vec()));
    let mut scores = ["mape", "mae", "f1", "regret", "hypervolume"].into_iter().filter_map(numbers);
    let (metric, values) =
        scores.find(|(_, values)| !values.is_empty()).context("there is no score to draw")?;

    let labels = step.labels.columns.iter().map(|column| column.name.as_str()).collect_vec();
    let is_source = |name: &str| {
        let mut sources = evaluation.graph.steps().iter().filter(|step| step.from.is_empty());
        sources.any(|source| name.split('.').next() == Some(&source.name))
    };
    let (mapping, pooled) = arrange(&frame, &labels, is_source)?;
    let plain = Names::default();
    let names = (labels.iter())
        .fold(Names::default(), |names, name| names.with(name, plain.column(name, &labels)));
    let completeness = evaluation.completeness(step.cells.clone());
    let pooling = (!pooled.is_empty()).then(|| format!("Pooled over {}.", pooled.join(", ")));
    if frame.has("trial") {
        let results = Selection::new(frame.clone(), completeness);
        let mut figure = progress(&results, metric, mapping, names)?;
        figure.notes.extend(pooling);
        return Ok(figure);
    }
    let mapping = Mapping { y: vec![metric.into()], horizontal: true, ..mapping };
    let shown = mapping.facet.iter().chain(&mapping.x).chain(&mapping.colour);
    let groups = frame.groups(&shown.map(String::as_str).collect_vec())?;
    let computations = evaluation.computations(&cells, &FITTED);
    let rows = groups.iter().flat_map(|rows| {
        let by_cell =
            rows.chunk_by(|&left, &right| origins[left as usize] == origins[right as usize]);
        by_cell.unique_by(|rows| computations[origins[rows[0] as usize]]).flatten().copied()
    });
    let rows = rows.sorted_unstable().collect_vec();
    let (is_repeated, has_copies) = (groups.len() < rows.len(), rows.len() < frame.rows());

    let is_error = metric != "f1";
    let style = Style {
        names,
        log: Vec::from_iter((is_error && is_repeated && is_wide(&values)).then_some(Side::Y)),
        free: Vec::from_iter(is_error.then_some(Side::Y)),
        ..Style::default()
    };
    let form = if is_repeated { Form::Box } else { Form::Bar };
    let mut figure =
        form.figure(&Selection::new(frame.take(&rows), completeness), &mapping, &style)?;
    figure.notes.extend(pooling);
    let unrepeated = "Each bar is one result, so its uncertainty is not known.";
    figure.notes.extend((!is_repeated).then(|| unrepeated.into()));
    figure.notes.extend(has_copies.then(|| "Copies count once.".into()));
    Ok(figure)
}

/// The score of replayed searches after each trial.
fn progress(results: &Selection, metric: &str, mapping: Mapping, names: Names) -> Result<Figure> {
    let label = match metric {
        "regret" => "regret (%), lower is better",
        _ => "hypervolume, higher is better",
    };
    let mapping = Mapping {
        colour: [mapping.x, mapping.colour].concat(),
        x: vec!["trial".into()],
        y: vec![metric.into()],
        band: Band::Quartiles,
        ..mapping
    };
    let names = names.with(metric, label.into());
    Form::Line.figure(results, &mapping, &Style { names, free: vec![Side::Y], ..Style::default() })
}

/// Panels by data set, then categories and colours by the next sweep columns that vary. Returns
/// the columns that are left to be pooled too.
fn arrange<'a>(
    frame: &Frame,
    labels: &[&'a str],
    is_source: impl Fn(&str) -> bool,
) -> Result<(Mapping, Vec<&'a str>)> {
    let count = |columns: &[&str]| frame.count_groups(columns);
    let sources = labels.iter().filter(|name| is_source(name) && !name.ends_with("seed"));
    let mut sources: Vec<(usize, &str)> =
        sources.map(|&name| count(&[name]).map(|values| (values, name))).try_collect()?;
    sources.sort_by_key(|&(values, _)| std::cmp::Reverse(values));
    let mut used = Vec::new();
    for (values, name) in sources {
        // Of two columns that each name the panels, such as system and release, both are shown.
        let (before, after) = (count(&used)?, count(&[&used[..], &[name]].concat())?);
        if values > 1 && after <= MOST_CATEGORIES && (after > before || values == before) {
            used.push(name);
        }
    }
    let owned = |names: &[&str]| names.iter().map(|&name| name.to_owned()).collect_vec();
    let mut mapping = Mapping { facet: owned(&used), ..Mapping::default() };
    let mut pooled = Vec::new();
    for &name in labels.iter().filter(|name| !mapping.facet.iter().any(|used| used == *name)) {
        let before = count(&used)?;
        used.push(name);
        let (target, most) = if mapping.x.is_empty() {
            (&mut mapping.x, MOST_CATEGORIES)
        } else {
            (&mut mapping.colour, MOST_COLOURS)
        };
        if count(&used)? == before {
            used.pop();
        } else if target.is_empty() && !name.ends_with("seed") && count(&[name])? <= most {
            target.push(name.to_owned());
        } else {
            pooled.push(name);
        }
    }
    Ok((mapping, pooled))
}
