//! Whether a build or a release differs from the one before it.

use anyhow::Result;
use itertools::Itertools;
use knobwise_changes::{Direction, Estimate};
use knobwise_engine::section::Reported;
use knobwise_engine::{CellId, Words};
use knobwise_wording::{change_with_named_interval, counted, quoted, rounded};

use super::phrases::first_few;
use crate::changes::comparison::{Comparison, Pair};

pub(super) fn tell(step: Reported, cell: CellId) -> Result<Words> {
    let comparison = step.evaluation.load::<Comparison>(cell)?;
    let (pairs, target) = (comparison.pairs(), quoted(comparison.target_name()));
    if let [only] = pairs {
        return Ok(vec![sentence(&comparison, only, &target)].into());
    }
    let count = |test: fn(Estimate) -> bool| {
        pairs.iter().filter_map(|pair| pair.changes.overall()).filter(|&it| test(it)).count()
    };
    let (rises, falls) = (count(|it| it.low > 0.0), count(|it| it.high < 0.0));
    let headline = format!(
        "Over all configurations, {target} rose clearly in {rises} and fell clearly in {falls} of {} along {}.",
        counted(pairs.len(), "comparison"),
        quoted(&comparison.context().name)
    );
    let is_notable = |pair: &&Pair| {
        !pair.failing.is_empty()
            || pair.changes.overall().is_some_and(|it| it.low > 0.0 || it.high < 0.0)
    };
    let size = |pair: &Pair| pair.changes.overall().map_or(0.0, |it| it.change.abs());
    let notable =
        pairs.iter().filter(is_notable).sorted_by(|left, right| size(right).total_cmp(&size(left)));
    let lines = first_few(notable.map(|pair| sentence(&comparison, pair, &target)));
    Ok([vec![headline], lines].concat().into())
}

fn sentence(comparison: &Comparison, pair: &Pair, target: &str) -> String {
    let [before, after] = pair.levels.map(|level| quoted(&comparison.context().text(level)));
    let mut text = format!("From {before} to {after}, ");
    text += &match pair.changes.overall() {
        None => "no configuration has a value in both.".to_owned(),
        Some(Estimate { change, low, high }) => format!(
            "{target} {} over {}: {}.",
            match () {
                _ if low > 0.0 => "rose",
                _ if high < 0.0 => "fell",
                _ => "has not clearly changed",
            },
            counted(pair.rows.len(), "configuration"),
            change_with_named_interval([change, low, high], "%")
        ),
    };
    let moved = [(Direction::Higher, "rose"), (Direction::Lower, "fell")].into_iter().filter_map(
        |(side, verb)| {
            let share = pair.changes.share(side).filter(|&share| share > 0.0)?;
            Some(format!("{verb} in {}%", rounded(share)))
        },
    );
    if let moved @ [_, ..] = &moved.collect_vec()[..] {
        text += &format!(" Beyond noise, it {} of them.", moved.join(" and "));
    }
    if !pair.failing.is_empty() {
        text += &format!(
            " There is a new failure in {}.",
            counted(pair.failing.len(), "configuration")
        );
    }
    text
}
