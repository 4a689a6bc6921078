//! What a search found, with its best value by trial or its front.

use anyhow::Result;
use itertools::{Itertools, chain};
use knobwise_engine::CellId;
use knobwise_engine::section::{Part, Reported, Section};
use knobwise_figures::{Chart, Figure, Geometry, Levels, Numbers, Tone};
use knobwise_frame::Frame;

use super::estimates::directed;
use super::table;
use crate::analysis::plot::is_wide;
use crate::analysis::results::metrics::Better;
use crate::data::dataset::{Dataset, SearchSummary};

/// They say how the search went, and stay in the step's own table.
const WORKINGS: [&str; 8] =
    ["best", "winner", "on_front", "reason", "expected", "gain", "gain_low", "gain_high"];

pub(crate) static SEARCHES: Section =
    Section::new(5, |step| step.by_cell(&step.examples(), |cell| parts(step, cell)))
        .titled("Search");

fn parts(step: Reported, cell: CellId) -> Result<Vec<Part>> {
    let result = step.evaluation.load::<Dataset>(cell)?;
    let Some(search) = result.search() else { return Ok(Vec::new()) };
    let trials = result.frame_of_settings()?;
    let mut parts = vec![step.figure(|| figure(&trials, search))?];
    if step.step.cells.len() == 1 {
        let files = search.files.iter().map(|(ending, text)| Part::Listing {
            title: format!("{}.{ending}", step.step.name),
            text: text.clone(),
        });
        parts.extend(files.chain([best_first(&trials, search)?]));
    }
    Ok(parts)
}

fn marks(trials: &Frame, column: &str) -> Result<Vec<bool>> {
    Ok(trials.numbers(column)?.into_iter().map(|mark| mark == Some(1.0)).collect())
}

/// The winner or the front, then the other trials that meet every condition, then the rest.
fn best_first(trials: &Frame, search: &SearchSummary) -> Result<Part> {
    let is_front = search.objectives.len() > 1;
    let is_best = marks(trials, if is_front { "on_front" } else { "winner" })?;
    let value = |row: usize| Some(search.feasible.get(row)?.as_ref()?[0]);
    let order = (0..trials.rows()).sorted_by(|&left, &right| {
        let [first, second] = [left, right].map(|row| value(row).unwrap_or(f64::INFINITY));
        is_best[right].cmp(&is_best[left]).then(first.total_cmp(&second))
    });
    let names = trials.names().into_iter().filter(|name| !WORKINGS.contains(name)).collect_vec();
    let sorted = trials.select(&names)?.take(&order.map(|row| row as u32).collect_vec());
    let objectives = search.objectives.iter().map(|(name, _)| name.as_str());
    let mut part = table(&sorted, &chain(["trial"], objectives).collect_vec())?;
    if let Part::Table(table) | Part::Excerpt(table) = &mut part {
        table.bold = (0..is_best.iter().filter(|is_best| **is_best).count()).collect();
        let best = if is_front { "those on the Pareto front" } else { "the winner" };
        table.note = format!("The trials from best to worst, with {best} in bold.");
    }
    Ok(part)
}

fn figure(trials: &Frame, search: &SearchSummary) -> Result<Figure> {
    let label = |(name, sign): &(String, f64)| {
        directed(name, Some(if *sign < 0.0 { Better::Higher } else { Better::Lower }))
    };
    let axis = |label: String, values: Vec<f64>, may_be_log: bool| Numbers {
        log: may_be_log && is_wide(&values),
        label,
        values,
        limits: None,
    };
    let (first, second) = (&search.objectives[0], search.objectives.get(1));
    let values = trials.numbers(&first.0)?;
    // Each point is a series, an x and a y.
    let (points, labels, names): (Vec<_>, _, _) = match second {
        Some(second) => (
            itertools::izip!(marks(trials, "on_front")?, values, trials.numbers(&second.0)?)
                .map(|(is_on_front, x, y)| (usize::from(!is_on_front), x, y))
                .collect(),
            [label(first), label(second)],
            ["on the front", "not on the front"].map(String::from),
        ),
        None => {
            let by_trial = |series: usize, values: Vec<Option<f64>>| {
                (1..).zip(values).map(move |(trial, y)| (series, Some(f64::from(trial)), y))
            };
            (
                chain(by_trial(0, trials.numbers("best")?), by_trial(1, values)).collect(),
                ["trial".to_owned(), label(first)],
                [format!("best {} so far", first.0), "each trial".to_owned()],
            )
        }
    };
    let (codes, x, y) =
        points.into_iter().filter_map(|(series, x, y)| Some((series, x?, y?))).multiunzip();
    let [x_label, y_label] = labels;
    let (x, y) = (axis(x_label, x, second.is_some()), axis(y_label, y, true));
    let geometry = Geometry::Scatter { x, y, diagonal: false };
    let colour = Some(Levels { names: names.to_vec(), codes, ..Levels::default() });
    let mut figure = Chart { geometry, colour, facet: None, free: (false, false) }.figure()?;
    figure.set_tones(|name| if name == names[0] { Tone::Good } else { Tone::Neutral });
    if second.is_none() {
        figure.connect(0);
    }
    let failed = trials.filled("failure")?;
    figure.notes.extend((failed > 0).then(|| format!("Failed trials, not drawn: {failed}.")));
    figure.width = Some(640.0);
    Ok(figure)
}
