//! Writing a run's result files.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Context, Result};
use itertools::Itertools;
use knobwise_cache::{Digest, Key};
use knobwise_engine::{Evaluation, Message, Outcome, Recipe, Step, TABLE, message_of};
use knobwise_frame::Frame;

use crate::Project;
use crate::out_folder::{OutFolder, SetAside, Source};

/// File systems allow 255 bytes, and an edited file's name grows.
const LONGEST_STEM: usize = 200;
const REPORT: &str = "report.html";

#[derive(Default)]
pub struct Written {
    /// The names of the current result files, whether written now or before.
    pub files: Vec<String>,
    pub set_aside: Vec<SetAside>,
    /// The files that are not written, because the study reads a file in their place.
    pub withheld: Vec<String>,
    /// The steps whose results make no table, each with the reason.
    pub unlisted: Vec<(usize, Message)>,
}

/// Writes the files of the steps `targets`, and the report. Those of other steps stay as long as
/// they are current.
pub fn write_results(
    project: &Project,
    evaluation: &Evaluation,
    targets: &[usize],
    report: impl FnOnce(&Project, &Evaluation) -> Result<String>,
) -> Result<Written> {
    write_results_to(&project.out_folder, project, evaluation, targets, report).context(
        "cannot write the results (all cells are cached, so the next run goes on from here)",
    )
}

pub(crate) fn write_results_to(
    path: &Path,
    project: &Project,
    evaluation: &Evaluation,
    targets: &[usize],
    report: impl FnOnce(&Project, &Evaluation) -> Result<String>,
) -> Result<Written> {
    let inputs = project.files().into_iter().filter_map(|file| file.path.canonicalize().ok());
    let mut folder = OutFolder::open(
        path,
        &project.study.name,
        inputs.collect(),
        &project.surroundings.cancellation,
    )?;
    let mut written = Written::default();
    for (index, step) in project.graph.steps().iter().enumerate() {
        let is_target = targets.contains(&index);
        if !is_target && !path.join(table_name(step)).exists() {
            continue;
        }
        let source = Source {
            key: source_of(evaluation, step),
            measurements: measurements_behind(evaluation, index),
        };
        if let Some(names) = folder.keep(&source)? {
            written.files.extend(names);
            continue;
        }
        if !is_target {
            continue;
        }
        match evaluation.table(&step.cells.clone().collect::<Vec<_>>()) {
            Ok(table) => {
                written.files.extend(stage_step(&mut folder, evaluation, step, &table, &source)?)
            }
            Err(error) if error.is::<knobwise_cache::Error>() => return Err(error),
            // Such as a space that is too large to list. The other results still count.
            Err(error) => written.unlisted.push((index, message_of(&error))),
        }
    }
    let source = Source { key: source_of_report(project, evaluation), measurements: Vec::new() };
    if folder.keep(&source)?.is_none() {
        folder.stage(REPORT, &source, report(project, evaluation)?.as_bytes())?;
    }
    written.files.push(REPORT.to_owned());
    written.withheld = std::mem::take(&mut folder.withheld);
    written.files.retain(|name| !written.withheld.contains(name));
    let is_lost = |digest: &Digest| evaluation.cache.blob(digest).is_err();
    written.set_aside = folder.commit(is_lost, evaluation.measured_anew() > 0)?;
    Ok(written)
}

fn measurements_behind(evaluation: &Evaluation, step: usize) -> Vec<Digest> {
    let graph = evaluation.graph;
    let behind = graph.steps().iter().zip(graph.steps_behind([step]));
    let measuring =
        behind.filter(|(step, is_behind)| *is_behind && step.recipes.iter().any(Recipe::measures));
    let cells = measuring.flat_map(|(step, _)| step.cells.clone());
    cells.filter_map(|cell| evaluation.output(cell)).unique().collect()
}

fn table_name(step: &Step) -> String {
    format!("{}.csv", step.name)
}

/// Another release may render the same results differently, so its version counts.
fn source_of(evaluation: &Evaluation, step: &Step) -> Key {
    let table = evaluation.table_key(&step.cells.clone().collect::<Vec<_>>());
    let notes: Vec<_> = step.cells.clone().flat_map(|cell| evaluation.notes(cell)).collect();
    Key::of(format!("{} {} {table} {notes:?}", env!("CARGO_PKG_VERSION"), step.name).as_bytes())
}

/// Covers the study as it is written, its files, and how every cell has ended.
fn source_of_report(project: &Project, evaluation: &Evaluation) -> Key {
    let study = &project.study;
    let described =
        (env!("CARGO_PKG_VERSION"), study.path.file_name(), project.digest(), study.overrides());
    let mut bytes = format!("{described:?}").into_bytes();
    for cell in 0..project.graph.cell_count() {
        match evaluation.outcome(cell) {
            Some(Outcome::Done { key, output, .. }) => {
                [b"d", &key.as_bytes()[..], output.as_bytes()]
                    .iter()
                    .for_each(|part| bytes.extend_from_slice(part));
            }
            Some(Outcome::Failed { message, .. }) => {
                bytes.extend(format!("f{:?}", message.to_string()).bytes())
            }
            Some(Outcome::Blocked { .. }) => bytes.push(b'b'),
            None => bytes.push(b'n'),
        }
    }
    Key::of(&bytes)
}

fn stage_step(
    folder: &mut OutFolder,
    evaluation: &Evaluation,
    step: &Step,
    table: &Frame,
    source: &Source,
) -> Result<Vec<String>> {
    let mut names = vec![table_name(step)];
    folder.stage(&names[0], source, &table.to_csv())?;
    let mut stems = BTreeSet::new();
    for cell in
        step.cells.clone().filter(|&cell| *step.kind != TABLE && evaluation.done(cell).is_some())
    {
        let files = evaluation.artifact(cell)?.files()?;
        if files.is_empty() {
            continue;
        }
        let stem = file_stem(step, cell - step.cells.start, &mut stems);
        for (extension, bytes) in files {
            let name = format!("{stem}.{extension}");
            folder.stage(&name, source, &bytes)?;
            names.push(name);
        }
    }
    Ok(names)
}

/// The step's name and the cell's labels, made safe and distinct even where case is ignored.
fn file_stem(step: &Step, cell: usize, taken: &mut BTreeSet<String>) -> String {
    if step.cells.len() == 1 {
        return step.name.clone();
    }
    let safe = |text: String| {
        text.replace(|letter: char| !letter.is_alphanumeric() && !"-_.".contains(letter), "_")
    };
    let labels: Vec<_> = step.labels.of(cell).map(|(_, value)| safe(value.to_string())).collect();
    let mut stem = format!("{}.{}", step.name, labels.join("-"));
    stem.truncate(stem.floor_char_boundary(LONGEST_STEM));
    while !taken.insert(stem.to_lowercase()) {
        stem = format!("{stem}.{cell}");
    }
    stem
}
