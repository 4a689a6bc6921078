//! A run's findings, steps and failures as one HTML file that needs nothing else.
//!
//! It holds no times, hosts or cache states, so equal results give an equal report. Its size and
//! the number of results that it reads are bounded, however large the study is.

mod data;
mod findings;
mod page;
mod state;
mod steps;
mod table;
mod terms;
mod text;

use std::borrow::Cow;

use anyhow::Result;
use knobwise_engine::Evaluation;
use knobwise_runner::{Project, picture};
use minijinja::{Environment, Value, context};

use crate::page::Page;
use crate::text::{cut, pieces};

const LONGEST_STUDY: usize = 60_000;
const LONGEST_QUESTION: usize = 2000;
const MOST_FILES: usize = 300;

const TEMPLATE: &str =
    concat!(include_str!("../page/parts.html"), include_str!("../page/report.html"));
const STYLE: &str = concat!(include_str!("../page/style.css"), include_str!("../page/tables.css"));
const SCRIPT: &str = concat!(
    include_str!("../page/steps.js"),
    include_str!("../page/saving.js"),
    include_str!("../page/tables.js")
);

pub fn html(project: &Project, evaluation: &Evaluation) -> Result<String> {
    let mut page = Page::new(evaluation);
    let data = data::overview(&mut page)?;
    let (summary, findings) = findings::all(&mut page, project)?;
    let failures = steps::failures(&mut page);
    let steps = steps::all(&mut page, project)?;
    let mut nodes = picture::nodes(evaluation, false);
    for (node, step) in nodes.iter_mut().zip(evaluation.graph.steps()) {
        node.trouble = state::trouble(evaluation, step);
    }

    let study = &project.study;
    let file = study.path.file_name().unwrap_or_default().to_string_lossy();
    let overrides = study.overrides();
    let overrides = overrides.iter().flat_map(|text| ["--set", text]);
    let words = ["knobwise", "run", &file].into_iter().chain(overrides);
    let command: Vec<Cow<str>> =
        words.map(|word| shlex::try_quote(word).unwrap_or(word.into())).collect();
    let files = project.files();
    let listed = files
        .iter()
        .take(MOST_FILES)
        .map(|file| context! { name => cut(&file.name, 200), digest => file.digest.to_string() });
    let completeness = evaluation.completeness(0..evaluation.graph.cell_count());
    let values = context! {
        name => study.name.as_str(),
        question => study.question.as_ref().map(|text| pieces(&cut(text, LONGEST_QUESTION))),
        shortfall => (!completeness.is_whole()).then(|| state::share(completeness.present, completeness.expected)),
        data,
        summary,
        findings,
        failures,
        steps,
        graph => Value::from_safe_string(picture::svg(&nodes)),
        version => env!("CARGO_PKG_VERSION"),
        command => command.join(" "),
        files => listed.collect::<Vec<_>>(),
        more_files => files.len().saturating_sub(MOST_FILES),
        file => file.as_ref(),
        text => cut(study.text(), LONGEST_STUDY),
        style => Value::from_safe_string(STYLE.into()),
        script => Value::from_safe_string(SCRIPT.into()),
    };
    // The extension turns on escaping.
    Ok(Environment::new().render_named_str("report.html", TEMPLATE, values)?)
}
