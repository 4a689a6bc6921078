//! The figures that a stage gets without being asked.

use anyhow::{Result, ensure};
use itertools::Itertools;
use knobwise_engine::{Arguments, Artifact, CellId, Completeness, Evaluation, Handle, Step};
use knobwise_figures::Figure;
use knobwise_frame::{Column, Frame};
use knobwise_stages::analysis::plot::{self, Form, Mapping, Shown, Side, Style, is_wide};
use knobwise_stages::analysis::results::{Findings, Names, Results, listed};
use knobwise_stages::data::dataset::Dataset;
use knobwise_stages::prediction::learn::Fitted;
use knobwise_stages::subgroups::discover::Subgroups;

/// The cache holds a model's recipe, so drawing its predictions means fitting it again.
const MOST_TRAINING_ROWS: usize = 5000;
/// Of each kind, over all panels.
const MOST_POINTS: usize = 800;
const MOST_BLOCKS: usize = 12;

/// Each treatment's mean, coloured by its group; or for many blocks, the scores that sum them up.
pub fn ranking(findings: &Findings, params: &Arguments) -> Result<Figure> {
    let frame = findings.frame()?;
    let labels =
        |param| listed(params, param).iter().map(|name| findings.label(name)).collect_vec();
    let groups = |param| frame.groups(&labels(param).iter().map(String::as_str).collect_vec());
    let blocks = groups("within")?.len();
    if blocks > MOST_BLOCKS && frame.numbers("score")?[0].is_some() {
        let treatments = frame.take(&groups("compare")?.iter().map(|rows| rows[0]).collect_vec());
        let mapping = Mapping {
            x: labels("compare"),
            y: vec!["score".into()],
            horizontal: true,
            ..Mapping::default()
        };
        let names =
            findings.names().clone().with("score", "rank-sum score (lowest is best)".into());
        let results = Results::new(treatments.sort(&["score"])?, findings.coverage());
        return Form::Bar.figure(&results, &mapping, &Style { names, ..Style::default() });
    }
    let mapping = Mapping {
        x: labels("compare"),
        y: vec!["mean".into()],
        colour: vec!["group".into()],
        facet: labels("within"),
        horizontal: true,
        ..Mapping::default()
    };
    let metric = findings.names().column(&params.get::<String>("metric"), &[]);
    let names = findings
        .names()
        .clone()
        .with("mean", format!("mean {metric}"))
        .with("group", "group (1 is best)".into());
    let style = Style { names, free: vec![Side::Y], ..Style::default() };
    Form::Bar.figure(&Results::new(frame, findings.coverage()), &mapping, &style)
}

pub fn subgroups(found: Handle<Subgroups>, coverage: Completeness) -> Result<Figure> {
    let log = is_wide(&found.dataset().target()?.values).then_some(Side::X);
    let style = Style { log: Vec::from_iter(log), height: Some(110.0), ..Style::default() };
    plot::subgroups(&Shown::new(vec![(Vec::new(), found)], coverage, &style.names)?, &style)
}

pub fn predictions(evaluation: &Evaluation, step: &Step, cells: &[CellId]) -> Result<Figure> {
    let mut models = Vec::new();
    let mut is_log = true;
    for &cell in cells {
        let model = evaluation.load::<Fitted>(cell)?;
        let rows = model.sample().measured_rows()?.len();
        ensure!(
            rows <= MOST_TRAINING_ROWS,
            "a model of {rows} rows takes long to rebuild; `plot` with `method: predicted` draws it"
        );
        is_log &= is_wide(&model.sample().target()?.values);
        models.push((step.labels.of(cell - step.cells.start).collect(), model));
    }
    let style =
        Style { log: if is_log { vec![Side::X, Side::Y] } else { Vec::new() }, ..Style::default() };
    let shown = Shown::new(models, evaluation.coverage(cells.iter().copied()), &style.names)?;
    plot::predicted(&shown, MOST_POINTS / cells.len().max(2), 0, &style)
}

pub fn importance(evaluation: &Evaluation, cell: CellId, frame: Frame) -> Result<Figure> {
    let recipe = evaluation.graph.recipe(cell);
    let names = Names::default();
    let meaning = match recipe.method.declaration.method_name() {
        Some("permutation") => format!(
            "loss in {} when shuffled",
            names.column(&recipe.arguments.get::<String>("metric"), &[])
        ),
        Some("interactions") => "mean size of the interaction".to_owned(),
        _ => "mean size of the SHAP value".to_owned(),
    };
    let style = Style { names: names.with("importance", meaning), ..Style::default() };
    plot::importance(&Results::new(frame, evaluation.coverage([cell])), &[], 15, &style)
}

/// The distribution of the target.
pub fn measurements(dataset: &Dataset, coverage: Completeness) -> Result<Figure> {
    let target = dataset.target()?;
    let values: Vec<_> =
        dataset.measured_rows()?.iter().map(|&row| target.values[row as usize]).collect();
    let name = &target.name;
    let style = Style {
        log: Vec::from_iter(is_wide(&values).then_some(Side::X)),
        height: Some(150.0),
        ..Style::default()
    };
    let results = Results::new(Frame::new(vec![Column::new(name, values)])?, coverage);
    Form::Histogram.figure(
        &results,
        &Mapping { x: vec![name.clone()], ..Mapping::default() },
        &style,
    )
}
