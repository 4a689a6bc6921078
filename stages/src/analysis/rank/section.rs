//! A ranking in the report.

use anyhow::Result;
use itertools::Itertools;
use knobwise_engine::section::{Part, Reported, Section};
use knobwise_engine::{Artifact, Parameters};
use knobwise_figures::{Figure, Tone};

use super::Ranking;
use crate::analysis::plot::{Form, Mapping, Style};
use crate::analysis::results::{Findings, Selection, rests_on, strs};
use crate::sections::estimates::{Estimate, Estimates, Verdict, directed};

const MOST_BLOCKS: usize = 12;

pub(super) static SECTION: Section = Section::new(10, parts).titled("Ranking");

fn parts(step: Reported) -> Result<Vec<Part>> {
    step.by_cell(&step.done(), |cell| {
        let findings = step.evaluation.load::<Findings>(cell)?;
        let recipe = step.evaluation.graph.recipe(cell);
        let ranking = Ranking::read(&recipe.arguments)?;
        let is_test = recipe
            .method
            .declaration
            .method_name()
            .is_some_and(|name| ["scott-knott", "scott-knott-welch"].contains(&name));
        let figure = step.figure(|| figure(&findings, &ranking, is_test))?;
        Ok(vec![figure, Part::Table(findings.table())])
    })
}

/// Of a treatment in `group`, among the `groups` of all in its block.
fn verdict(group: f64, groups: &[f64], tie: &'static str) -> Verdict {
    let leaders = groups.iter().filter(|&&group| group == 1.0).count();
    match leaders {
        _ if groups.len() == 1 => ("without a rival", Tone::Neutral),
        _ if leaders == groups.len() => (tie, Tone::Neutral),
        _ if group == 1.0 => ("in the best group", Tone::Good),
        _ => ("worse", Tone::Bad),
    }
}

/// Each treatment's mean with its interval; or for many blocks, the scores that sum them up.
fn figure(findings: &Findings, ranking: &Ranking, is_test: bool) -> Result<Figure> {
    let (frame, names, compared) = (findings.frame()?, findings.names(), &ranking.compared);
    let labels = |columns: &[String]| columns.iter().map(|name| findings.label(name)).collect_vec();
    let (within, compare) = (labels(&compared.within), labels(&compared.compare));
    let (blocks, metric) = (frame.groups(&strs(&within))?, names.column(&compared.metric, &[]));
    if blocks.len() > MOST_BLOCKS && frame.numbers("score")?[0].is_some() {
        let treatments =
            frame.take(&frame.groups(&strs(&compare))?.iter().map(|rows| rows[0]).collect_vec());
        let mapping =
            Mapping { x: compare, y: vec!["score".into()], horizontal: true, ..Mapping::default() };
        let names = names.clone().with("score", format!("score by {metric}, lower is better"));
        let results = Selection::new(treatments.sort(&["score"])?, findings.completeness());
        let mut figure =
            Form::Bar.figure(&results, &mapping, &Style { names, ..Style::default() })?;
        let note = format!("It sums up the ranks in {} blocks, and is no test.", blocks.len());
        figure.notes.insert(0, note);
        return Ok(figure);
    }
    let (treatments, panels) = (names.levels(&frame, &compare)?, names.levels(&frame, &within)?);
    let (means, groups) = (frame.numbers("mean")?, frame.numbers("group")?);
    let mut rows = Vec::new();
    for block in &blocks {
        let rivals = block.iter().filter_map(|&row| groups[row as usize]).collect_vec();
        let tie = match block.iter().any(|&row| findings.interval(row as usize).is_some()) {
            _ if !is_test => "tied",
            true => "no significant difference",
            false => "too few observations to tell",
        };
        for row in block.iter().map(|&row| row as usize) {
            let Some((value, group)) = means[row].zip(groups[row]) else { continue };
            let panel = (!within.is_empty()).then(|| panels.names[panels.codes[row]].clone());
            rows.push(Estimate {
                name: treatments.names[treatments.codes[row]].clone(),
                panel: panel.unwrap_or_default(),
                value,
                bounds: findings.interval(row),
                verdict: verdict(group, &rivals, tie),
            });
        }
    }
    let reading = match rows.iter().filter(|row| row.bounds.is_some()).count() {
        0 => "Each is one observation, so its uncertainty is not known.",
        some if some < rows.len() => "Means with 95% intervals; a single observation has none.",
        _ => "Means with 95% intervals.",
    };
    let estimates = Estimates {
        rows,
        row_label: treatments.label,
        panel_label: panels.label,
        label: directed(&format!("mean {metric}"), ranking.direction().ok()),
        shows_zero: false,
        notes: vec![reading.into(), rests_on(findings.completeness())],
    };
    estimates.figure()
}
