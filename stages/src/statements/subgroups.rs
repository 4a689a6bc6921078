//! Which corners of a space are exceptional.

use anyhow::Result;
use itertools::Itertools;
use knobwise_engine::section::Reported;
use knobwise_engine::{Artifact, CellId, Words};
use knobwise_wording::{counted, quoted, rounded};

use super::phrases::{Row, first_few};
use crate::subgroups::discover::Subgroups;

pub(super) fn tell(step: Reported, cell: CellId) -> Result<Words> {
    let found = step.evaluation.load::<Subgroups>(cell)?;
    let (frame, target) = (found.frame()?, quoted(&found.dataset().target()?.name));
    let rows = Row::all(&frame);
    // A method without the column lists only rules that exceed chance.
    let is_sure = |row: &Row| row.holds("beyond_chance") || !frame.has("beyond_chance");
    let sure = rows.iter().copied().filter(is_sure).collect_vec();
    let mut headline = match sure.len() {
        0 => format!(
            "No group of configurations stands out in {target} by more than chance explains."
        ),
        count => format!(
            "In {} of configurations, {target} is distributed unlike the rest, by more than chance explains.",
            counted(count, "group")
        ),
    };
    match rows.len() - sure.len() {
        0 => {}
        1 => headline += " One rule in the table may be chance.",
        others => headline += &format!(" {others} rules in the table may be chance."),
    }
    let kind = if found.predicted_sizes().is_some() { "predicted " } else { "" };
    let told = |row: Row| {
        let number = |column| row.number(column).unwrap_or_default();
        let confidence = row.number("confidence");
        let sureness = confidence.map(|it| format!("; confidence {}%", rounded(100.0 * it)));
        format!(
            "Where `{}`, the {kind}mean is {}, against {} overall ({}, {}% of all{}).",
            row.text("rule"),
            rounded(number("mean")),
            rounded(number("table_mean")),
            counted(number("size") as usize, "row"),
            rounded(100.0 * number("share")),
            sureness.unwrap_or_default()
        )
    };
    let lines = [vec![headline], first_few(sure.into_iter().map(told))].concat();
    Ok(Words { lines, says_all: rows.is_empty() })
}
