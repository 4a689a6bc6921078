//! What was studied: the systems, their configurations and options, and what was measured.

mod set;

use anyhow::Result;
use itertools::{Itertools, MinMaxResult};
use knobwise_engine::section::Reported;
use knobwise_engine::{CellId, Evaluation, Handle};
use knobwise_figures::Table;
use knobwise_frame::Scalar;
use knobwise_stages::data::dataset::{DATA, Dataset};
use minijinja::{Value, context};

use self::set::Set;
use crate::page::{Page, Subject};
use crate::text::with_commas;

/// Reading stops after so many data sets, or once they have had so many rows.
const MOST_SETS: usize = 64;
const MOST_ROWS: usize = 2_000_000;
const MOST_NAMES: usize = 12;
const MOST_OPTIONS: usize = 1000;

/// The facts, and a table of the options of one data set or of several data sets.
pub fn overview(page: &mut Page) -> Result<Value> {
    let evaluation = page.evaluation;
    let cells = sources(evaluation);
    let (mut sets, mut rows) = (Vec::new(), 0);
    let mut first: Option<(Handle<Dataset>, bool)> = None;
    for &cell in cells.iter().take(MOST_SETS) {
        let reported = Reported { evaluation, step: evaluation.graph.step_of(cell) };
        let Ok(dataset) = reported.attempt(|| evaluation.load::<Dataset>(cell))? else { continue };
        let set = Set::of(evaluation, cell, &dataset);
        // A space only matters here if nothing was measured in it.
        if first.as_ref().is_none_or(|(_, was_measured)| !was_measured && set.is_measured()) {
            first = Some((dataset.clone(), set.is_measured()));
        }
        sets.push(set);
        rows += dataset.data().rows().len();
        if rows > MOST_ROWS {
            break;
        }
    }
    let Some((first, is_measured)) = first else { return Ok(Value::from(())) };
    let unread = cells.len() - sets.len();
    sets.retain(|set| set.is_measured() == is_measured);

    page.subject = Subject { name: "data", ..Subject::default() };
    let (title, table) = match &sets[..] {
        [_] => ("The options and their values".to_owned(), options(&first)),
        _ => (format!("The {} data sets", sets.len()), table_of(&sets)),
    };
    let is_whole = sets.len() > 1 || sets[0].options <= MOST_OPTIONS;
    let facts = facts(&sets, &first).into_iter().filter(|(_, text)| !text.is_empty());
    let facts = facts.map(|(name, text)| context! { name, text => page.text(&text) }).collect_vec();
    Ok(context! { facts, title, unread, table => page.table(table, is_whole) })
}

/// The cells that read, make up or measure data.
fn sources(evaluation: &Evaluation) -> Vec<CellId> {
    let graph = evaluation.graph;
    let steps = graph.steps().iter().filter(|step| *step.kind == DATA);
    let cells = steps.flat_map(|step| {
        let is_source = ["load", "synthesize"].contains(&step.stage);
        step.cells.clone().filter(move |&cell| is_source || graph.recipe(cell).measures())
    });
    cells.filter(|&cell| evaluation.done(cell).is_some()).collect()
}

fn listed<'a>(names: impl Iterator<Item = &'a String>) -> String {
    let mut names = names.unique();
    let first = names.by_ref().take(MOST_NAMES).join(", ");
    match names.count() {
        0 => first,
        more => format!("{first} and {} more", with_commas(more)),
    }
}

fn span(counts: impl Iterator<Item = usize>) -> String {
    match counts.minmax() {
        MinMaxResult::MinMax(least, most) if least < most => {
            format!("{} to {}", with_commas(least), with_commas(most))
        }
        one => one.into_option().map(|(count, _)| with_commas(count)).unwrap_or_default(),
    }
}

fn facts(sets: &[Set], first: &Handle<Dataset>) -> [(&'static str, String); 6] {
    let mut configurations = match sets[0].is_measured() {
        true => format!("{} measured", span(sets.iter().map(|set| set.configurations))),
        false => "none measured".to_owned(),
    };
    let failures: usize = sets.iter().map(|set| set.failures).sum();
    if failures > 0 {
        configurations += &format!("; {} more failed", with_commas(failures));
    }
    let mut options = span(sets.iter().map(|set| set.options));
    if let [_] = sets {
        let (settable, all) = (first.data().settable(), first.space().options());
        options += &format!(": {}", listed(settable.iter().map(|&at| &all[at as usize].name)));
    }
    let (systems, targets) = (
        sets.iter().map(|set| &set.system).unique().collect_vec(),
        sets.iter().flat_map(|set| set.properties.first()).unique().collect_vec(),
    );
    let others = sets.iter().flat_map(|set| &set.properties).filter(|it| !targets.contains(it));
    [
        (if systems.len() > 1 { "Systems" } else { "System" }, listed(systems.iter().copied())),
        ("Configurations", configurations),
        (if targets.len() > 1 { "Targets" } else { "Target" }, listed(targets.iter().copied())),
        ("Options", options),
        ("Also measured", listed(others)),
        ("Measured in", listed(sets.iter().flat_map(|set| &set.context))),
    ]
}

fn options(dataset: &Dataset) -> Table {
    let row = |at: u32| {
        let option = &dataset.space().options()[at as usize];
        let values = if option.is_switch() { "off, on".to_owned() } else { option.describe() };
        vec![Scalar::text(&option.name), Scalar::text(&values)]
    };
    let rows = dataset.data().settable().into_iter().take(MOST_OPTIONS).map(row).collect();
    Table { columns: vec!["option".into(), "values".into()], rows, ..Table::default() }
}

fn table_of(sets: &[Set]) -> Table {
    let are_distinct = sets.iter().map(|set| (&set.system, set.properties.first())).all_unique();
    let row = |set: &Set| {
        let target = set.properties.first().map_or(Scalar::Null, |name| Scalar::text(name));
        let [configurations, options] = [set.configurations, set.options].map(|it| it as i64);
        let own =
            [Scalar::text(&set.system), Scalar::Int(configurations), Scalar::Int(options), target];
        own.into_iter().chain((!are_distinct).then(|| Scalar::text(&set.labels))).collect()
    };
    let names = ["system", "configurations", "options", "target", "step"];
    let columns = names[..names.len() - usize::from(are_distinct)].iter().map(|&name| name.into());
    Table { columns: columns.collect(), rows: sets.iter().map(row).collect(), ..Table::default() }
}
