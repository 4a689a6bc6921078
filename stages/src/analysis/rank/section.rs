//! A ranking in the report.

use anyhow::Result;
use itertools::Itertools;
use knobwise_engine::section::{Part, Reported, Section};
use knobwise_engine::{Artifact, Parameters};
use knobwise_figures::Figure;

use crate::analysis::plot::{Form, Mapping, Side, Style};
use crate::analysis::results::{Compared, Findings, Selection, strs};

const MOST_BLOCKS: usize = 12;

pub(super) static SECTION: Section = Section::new(10, parts);

fn parts(step: Reported) -> Result<Vec<Part>> {
    step.by_cell(&step.done(), |cell| {
        let findings = step.evaluation.load::<Findings>(cell)?;
        let compared = Compared::read(&step.evaluation.graph.recipe(cell).arguments)?;
        Ok(vec![step.figure(|| figure(&findings, &compared))?, Part::Table(findings.table())])
    })
}

/// Each treatment's mean, coloured by its group; or for many blocks, the scores that sum them up.
fn figure(findings: &Findings, compared: &Compared) -> Result<Figure> {
    let frame = findings.frame()?;
    let labels = |columns: &[String]| columns.iter().map(|name| findings.label(name)).collect_vec();
    let (within, compare) = (labels(&compared.within), labels(&compared.compare));
    let blocks = frame.groups(&strs(&within))?.len();
    if blocks > MOST_BLOCKS && frame.numbers("score")?[0].is_some() {
        let treatments =
            frame.take(&frame.groups(&strs(&compare))?.iter().map(|rows| rows[0]).collect_vec());
        let mapping =
            Mapping { x: compare, y: vec!["score".into()], horizontal: true, ..Mapping::default() };
        let names =
            findings.names().clone().with("score", "rank-sum score (lowest is best)".into());
        let results = Selection::new(treatments.sort(&["score"])?, findings.completeness());
        return Form::Bar.figure(&results, &mapping, &Style { names, ..Style::default() });
    }
    let mapping = Mapping {
        x: compare,
        y: vec!["mean".into()],
        colour: vec!["group".into()],
        facet: within,
        horizontal: true,
        ..Mapping::default()
    };
    let metric = findings.names().column(&compared.metric, &[]);
    let names = findings
        .names()
        .clone()
        .with("mean", format!("mean {metric}"))
        .with("group", "group (1 is best)".into());
    let style = Style { names, free: vec![Side::Y], ..Style::default() };
    Form::Bar.figure(&Selection::new(frame, findings.completeness()), &mapping, &style)
}
