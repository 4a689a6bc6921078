//! What to set, or what to measure next.

use anyhow::Result;
use itertools::Itertools;
use knobwise_engine::section::Reported;
use knobwise_engine::{CellId, Parameters, Words};
use knobwise_wording::{counted, quoted, rounded};

use super::phrases::{Row, argument, joined, method};
use crate::data::dataset::Dataset;
use crate::goals::Goals;

pub(super) fn tell(step: Reported, cell: CellId) -> Result<Words> {
    let result = step.evaluation.load::<Dataset>(cell)?;
    let goals = Goals::read(&step.evaluation.graph.recipe(cell).arguments)?;
    let (frame, target) = (result.frame_of_settings()?, &result.target()?.name);
    let objectives = goals.minimize.iter().chain(&goals.maximize).collect_vec();
    let (first, count) = (Row { frame: &frame, at: 0 }, counted(frame.rows(), "configuration"));
    if frame.rows() == 0 {
        return Ok(Words { lines: vec!["No configuration qualifies.".into()], says_all: true });
    }
    let configuration = first.configuration(result.space());
    if method(step, cell) == "next" {
        return Ok(vec![format!(
            "The model asks for {count} to be measured next, starting with {configuration}."
        )]
        .into());
    }
    if objectives.len() > 1 {
        let names = joined(objectives.iter().map(|name| quoted(name)), 4);
        return Ok(vec![format!(
            "The table has {count} with the best trade-offs that the model finds between {names}."
        )]
        .into());
    }
    let objective = objectives.first().copied().unwrap_or(target);
    let is_high = !goals.maximize.is_empty() || argument(step, cell, "better") == Some("higher");
    let (name, extreme) = (quoted(objective), if is_high { "highest" } else { "lowest" });
    let is_limited = goals.subject_to.is_some() || argument(step, cell, "where").is_some();
    let limits = if is_limited { " within the limits" } else { "" };
    let value = first.number(objective).map_or("unknown".into(), rounded);
    let over = if result.data().context().is_empty() { "" } else { " over the contexts" };
    let basis = match first.number("low").zip(first.number("high")) {
        _ if first.holds("measured") => format!(
            "It was measured at {value}{over}; with noisy measurements, that is partly luck."
        ),
        _ if first.holds("unseen") => {
            format!("Its predicted {value}{over} is a guess, since nothing like it was measured.")
        }
        Some((low, high)) => format!(
            "It is predicted at {value}{over} ({} to {}), so measure it before you rely on it.",
            rounded(low),
            rounded(high)
        ),
        None => format!("It is predicted at {value}{over}, so measure it before you rely on it."),
    };
    Ok(vec![format!("For the {extreme} {name}{limits}, set {configuration}. {basis}")].into())
}
