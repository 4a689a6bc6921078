//! The configurations that a model recommends, beside those that were measured.

use anyhow::Result;
use itertools::{Itertools, izip};
use knobwise_engine::CellId;
use knobwise_engine::section::{Part, Reported, Section};
use knobwise_figures::{Figure, Tone};
use knobwise_frame::Frame;
use knobwise_statistics::Observations;

use super::estimates::{Estimate, Estimates, bounds, directed};
use super::{better, table};
use crate::data::dataset::Dataset;

/// Of the rows of the figure.
const MOST: usize = 12;
const PREDICTED: &str = "predicted";

pub(crate) static RECOMMENDATIONS: Section =
    Section::new(6, |step| step.by_cell(&step.examples(), |cell| parts(step, cell)))
        .titled("Recommendation");

fn parts(step: Reported, cell: CellId) -> Result<Vec<Part>> {
    let result = step.evaluation.load::<Dataset>(cell)?;
    let frame = result.frame_of_settings()?;
    if frame.rows() == 0 {
        return Ok(Vec::new());
    }
    let is_result = |name: &&str| result.space().find_option(name).is_err();
    let results = frame.names().into_iter().filter(is_result).collect_vec();
    let mut parts = vec![table(&frame, &results)?];
    let is_property = |name: &&&str| result.data().properties().any(|it| it.name == **name);
    if let Some(objective) = results.iter().find(is_property) {
        parts.push(step.figure(|| figure(step, cell, &result, &frame, objective))?);
    }
    Ok(parts)
}

fn figure(
    step: Reported,
    cell: CellId,
    result: &Dataset,
    frame: &Frame,
    objective: &str,
) -> Result<Figure> {
    let listed = izip!(1.., frame.numbers(objective)?, bounds(frame)?, frame.numbers("measured")?);
    let estimate = |(rank, value, bounds, measured): (usize, Option<f64>, _, _)| {
        let basis = if measured == Some(1.0) { "measured" } else { PREDICTED };
        let (name, verdict) = (format!("rank {rank}, {basis}"), ("recommended", Tone::Good));
        Some(Estimate { name, panel: String::new(), value: value?, bounds, verdict })
    };
    let mut rows = listed.filter_map(estimate).take(MOST).collect_vec();
    let mut notes = Vec::new();
    let is_bare = |row: &Estimate| row.name.ends_with(PREDICTED) && row.bounds.is_none();
    notes.extend(
        rows.iter()
            .any(is_bare)
            .then(|| "A prediction without a line has no interval, and may be far off.".into()),
    );
    // Over several contexts, a listed value sums up rows that are not comparable one by one.
    let data = result.data();
    let measured = data.properties().find(|it| it.name == objective && data.context().is_empty());
    let values = measured.map(|it| it.values.iter().copied().filter(|it| it.is_finite()).collect());
    if let Some(all) = values.and_then(Observations::new) {
        rows.push(Estimate {
            name: "all measured".into(),
            panel: String::new(),
            value: all.median(),
            bounds: Some((all.quantile(0.25), all.quantile(0.75))),
            verdict: ("median and middle half", Tone::Neutral),
        });
    }
    let label = directed(objective, better(step.evaluation.graph.recipe(cell), objective));
    Estimates { rows, label, notes, ..Estimates::default() }.figure()
}
