//! A run's findings, steps and failures as one HTML file that needs nothing else.
//!
//! It holds no times, hosts or cache states, so equal results give an equal report. Its size and
//! the number of results that it reads are bounded, however large the study is.

mod findings;
mod page;

mod steps;

use std::borrow::Cow;

use anyhow::Result;
use knobwise_engine::Evaluation;
use knobwise_runner::{Project, picture};
use minijinja::{Environment, Value, context};

use crate::page::{Page, cut};

const LONGEST_STUDY: usize = 60_000;
const MOST_FILES: usize = 300;

pub fn html(project: &Project, evaluation: &Evaluation) -> Result<String> {
    let mut page = Page::new(evaluation);
    let findings = findings::all(&mut page)?;
    let failures = steps::failures(&mut page);
    let steps = steps::all(&mut page)?;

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
        present => completeness.present,
        expected => completeness.expected,
        findings,
        failures,
        steps,
        graph => Value::from_safe_string(picture::svg(&picture::nodes(evaluation, false))),
        version => env!("CARGO_PKG_VERSION"),
        command => command.join(" "),
        files => listed.collect::<Vec<_>>(),
        more_files => files.len().saturating_sub(MOST_FILES),
        file => file.as_ref(),
        text => cut(study.text(), LONGEST_STUDY),
        style => Value::from_safe_string(include_str!("../page/style.css").into()),
        script => Value::from_safe_string(include_str!("../page/script.js").into()),
    };
    // The extension turns on escaping.
    Ok(Environment::new().render_named_str(
        "report.html",
        include_str!("../page/report.html"),
        values,
    )?)
}
