//! Which options matter.

use anyhow::{Context, Result};
use itertools::Itertools;
use knobwise_engine::section::Reported;
use knobwise_engine::{CellId, Words};
use knobwise_frame::Frame;
use knobwise_wording::{
    change_with_interval, change_with_named_interval, counted, quoted, rounded,
};

use super::phrases::{Row, first_few, joined, method};
use crate::data::dataset::Dataset;
use crate::prediction::learn::{Fitted, MODEL};

/// Of the options with an effect.
const MOST: usize = 12;
/// Of the names in one list.
const MOST_NAMED: usize = 20;

pub(super) fn of_measurements(step: Reported, cell: CellId) -> Result<Words> {
    let (frame, target) =
        (step.evaluation.artifact(cell)?.frame()?, quoted(&explained_target(step, cell)?));
    if !frame.has("effect") {
        return Ok(by_context(&frame, &target).into());
    }
    let rows = Row::all(&frame).into_iter().map(|row| (row.text("effect"), row)).collect_vec();
    let with = |verdicts: &[&str]| {
        rows.iter().filter(|it| verdicts.contains(&&*it.0)).map(|it| it.1).collect_vec()
    };
    let names =
        |rows: &[Row], most| joined(rows.iter().map(|row| quoted(&row.text("option"))), most);
    let (acting, unknown) = (with(&["higher", "lower", "varies"]), with(&["unknown"]));
    let (idle, options) = (with(&["no detectable effect"]), counted(rows.len(), "option"));
    let headline = match acting.len() {
        0 if idle.is_empty() => {
            format!("The measurements cannot show what any option does to {target}.")
        }
        0 => format!("No option has a detectable effect on {target}.{}", room(&idle)),
        1 => {
            format!("Of {options}, only {} has a detectable effect on {target}.", names(&acting, 1))
        }
        count @ 2..=4 if count == rows.len() => {
            format!("Every option has an effect on {target}: {}.", names(&acting, 4))
        }
        count if count == rows.len() => format!(
            "All {options} have an effect on {target}, above all {}.",
            names(&acting[..3], 3)
        ),
        count @ 2..=4 => {
            format!("Of {options}, {count} have an effect on {target}: {}.", names(&acting, 4))
        }
        count => format!(
            "Of {options}, {count} have an effect on {target}, above all {}.",
            names(&acting[..3], 3)
        ),
    };
    let mut lines = vec![headline];
    let told = acting.iter().take(MOST).enumerate();
    lines.extend(told.map(|(place, &row)| effect(row, &target, place == 0)));
    let others = [
        ("These have an effect too", acting.get(MOST..).unwrap_or_default()),
        ("No detectable effect", &idle),
        ("Too few measurements to tell", &unknown),
        ("Never varied", &with(&["never varied"])),
    ];
    let says_all = others[0].1.is_empty() && others.iter().all(|it| it.1.len() <= MOST_NAMED);
    let others = others.iter().filter(|(_, rows)| !rows.is_empty());
    lines.extend(others.map(|(verdict, rows)| format!("{verdict}: {}.", names(rows, MOST_NAMED))));
    // A model adds its importances to the table.
    Ok(Words { lines, says_all: says_all && !frame.has("importance") })
}

pub(crate) fn explained_target(
    Reported { evaluation, .. }: Reported,
    cell: CellId,
) -> Result<String> {
    let input = evaluation.graph.inputs(cell).next().context("there is no input")?;
    let data = match *evaluation.graph.step_of(input).kind == MODEL {
        true => evaluation.load::<Fitted>(input)?.sample().clone(),
        false => evaluation.load::<Dataset>(input)?,
    };
    Ok(data.target()?.name.clone())
}

/// The first of several says what its brackets hold.
fn change(row: Row, is_first: bool) -> String {
    let parts = ["change", "low", "high"].map(|part| row.number(part).unwrap_or(f64::NAN));
    let word = if is_first { change_with_named_interval } else { change_with_interval };
    word(parts, if row.text("unit") == "%" { "%" } else { "" })
}

/// Few measurements detect nothing, which must not read as proof that there is nothing.
fn room(idle: &[Row]) -> String {
    let ends = idle.iter().flat_map(|row| ["low", "high"].map(|end| row.number(end))).flatten();
    let unit = if idle[0].text("unit") == "%" { "%" } else { "" };
    match ends.map(f64::abs).reduce(f64::max).filter(|&reach| reach > 0.0) {
        Some(reach) if reach.is_finite() && (unit.is_empty() || reach < 1000.0) => {
            format!(" The measurements leave room for changes of up to {}{unit}.", rounded(reach))
        }
        Some(_) => " The measurements are too few to rule out even a large one.".into(),
        None => String::new(),
    }
}

/// Such as `` `level` at 9 instead of 1 ``.
fn contrast(row: Row) -> String {
    let (before, after) = (row.text("before"), row.text("after"));
    let at = if ["on", "off"].contains(&&*after) { "" } else { "at " };
    format!("{} {at}{after} instead of {before}", quoted(&row.text("option")))
}

fn effect(row: Row, target: &str, is_first: bool) -> String {
    let names = |column| joined(row.text(column).split_terminator(", ").map(quoted), 4);
    let (partners, twins, best) = (names("depends_on"), names("tied_to"), row.text("best"));
    if row.text("effect") == "varies" {
        let option = quoted(&row.text("option"));
        return format!(
            "{option} raises {target} in some places and lowers it in others, depending on {partners}."
        );
    }
    let mut text = format!("{} changes {target} by {}", contrast(row), change(row, is_first));
    text += &if partners.is_empty() {
        ".".into()
    } else {
        format!(" on average; this depends on {partners}.")
    };
    text.extend((!best.is_empty()).then(|| format!(" Best on average: {best}.")));
    text.extend(
        (!twins.is_empty()).then(|| {
            format!(" The effect may belong to {twins}, which cannot be set apart from it.")
        }),
    );
    text
}

fn by_context(frame: &Frame, target: &str) -> Vec<String> {
    let rows = Row::all(frame).into_iter().filter(|row| row.number("change").is_some());
    let by_option = rows.chunk_by(|row| row.text("option"));
    let spans = by_option.into_iter().filter_map(|(_, rows)| {
        let rows = rows.collect_vec();
        let is_clear = |row: &Row| row.number("low") > Some(0.0) || row.number("high") < Some(0.0);
        let span = rows.iter().copied().minmax_by_key(|row| row.number("change"));
        span.into_option().filter(|_| rows.iter().any(is_clear))
    });
    let told = |(least, most): (Row, Row)| {
        let [from, to] = [least, most]
            .map(|row| format!("{} in {}", change(row, false), quoted(&row.text("context"))));
        let span = if least.at == most.at { from } else { format!("between {from} and {to}") };
        format!("{} changes {target} by {span}.", contrast(least))
    };
    match spans.collect_vec() {
        spans if spans.is_empty() => {
            vec![format!("No option has a detectable effect on {target} in any context.")]
        }
        spans => first_few(spans.into_iter().map(told)),
    }
}

/// Permutation importance, SHAP values and interactions describe a model, and come with no test.
pub(super) fn of_model(step: Reported, cell: CellId) -> Result<Words> {
    let frame = step.evaluation.artifact(cell)?.frame()?;
    let line = match method(step, cell) {
        "terms" => format!("The model is a sum of {}.", counted(frame.rows(), "term")),
        _ if !frame.has("importance") => {
            format!(
                "The table splits each of {} into the shares of the options.",
                counted(frame.rows(), "prediction")
            )
        }
        method => {
            let top = frame.head(3);
            let used =
                Row::all(&top).into_iter().filter(|row| row.number("importance") > Some(0.0));
            let name = |row: Row| match method {
                "interactions" => {
                    format!("{} with {}", quoted(&row.text("option")), quoted(&row.text("other")))
                }
                _ => quoted(&row.text("option")),
            };
            match (joined(used.map(name), 3), method) {
                (names, "interactions") if names.is_empty() => {
                    "The model has no interactions.".into()
                }
                (names, _) if names.is_empty() => {
                    "The model's predictions rest on no option.".into()
                }
                (names, "interactions") => format!(
                    "The model's strongest interactions are {names}. Whether the system has them is not tested."
                ),
                (names, _) => format!(
                    "The model relies most on {names}. Whether they matter to the system is not tested."
                ),
            }
        }
    };
    Ok(vec![line].into())
}
