//! What a study found: each step's statements, and the section that its stage declares.

use anyhow::Result;
use itertools::Itertools;
use knobwise_engine::section::{MOST_EXAMPLES, Part, Reported, Section};
use knobwise_engine::{Statement, Step};
use knobwise_runner::Project;
use minijinja::{Value, context};

use crate::page::Page;
use crate::{state, steps};

/// The place of a step that has statements but no section: behind the scores.
const UNDECLARED_ORDER: u32 = 65;
/// In the summary: of the findings, and of the statements of one.
const MOST_SUMMED_UP: usize = 8;
const MOST_HEADLINES: usize = 3;
/// Of a step with a verdict in each of very many cells.
const MOST_STATEMENTS: usize = 32;
/// Of a statement with more lines, only the first stands above the figure.
const MOST_LINES_ABOVE: usize = 5;
/// A longer `about` is a paragraph under the step's name.
const LONGEST_HEADING: usize = 110;

struct Finding<'a> {
    index: usize,
    step: &'a Step,
    section: Option<&'static Section>,
    /// A failed gate first.
    statements: Vec<Statement>,
    parts: Vec<Part>,
}

impl Finding<'_> {
    fn title(&self) -> &'static str {
        self.section.and_then(|section| section.title).unwrap_or(self.step.stage)
    }

    fn heading<'a>(&self, project: &'a Project) -> Option<&'a str> {
        project.study.about(self.index).filter(|about| about.chars().count() <= LONGEST_HEADING)
    }
}

/// The summary that opens the page, and an article for each finding.
pub fn all<'a>(page: &mut Page<'a>, project: &Project) -> Result<(Value, Vec<Value>)> {
    let mut found = Vec::new();
    for is_last_resort in [false, true] {
        if found.is_empty() {
            found = collect(page, is_last_resort)?;
        }
    }
    // A lone finding stands at the top anyway.
    let summary = if found.len() > 1 { summary(page, project, &found) } else { Value::from(()) };
    Ok((summary, found.into_iter().map(|finding| article(page, project, finding)).collect()))
}

fn collect<'a>(page: &Page<'a>, is_last_resort: bool) -> Result<Vec<Finding<'a>>> {
    let (evaluation, mut found) = (page.evaluation, Vec::new());
    for (index, step) in evaluation.graph.steps().iter().enumerate() {
        let reported = Reported { evaluation, step };
        let section = step.recipes.first().and_then(|recipe| recipe.method.declaration.section);
        if section.is_some_and(|it| it.is_last_resort) != is_last_resort
            || reported.done().is_empty()
        {
            continue;
        }
        let parts = section.map_or(Ok(Vec::new()), |section| (section.parts)(reported))?;
        let mut statements = reported.statements()?;
        statements.sort_by_key(|statement| !statement.is_unmet);
        if statements.iter().any(|statement| statement.id.is_some()) {
            // The words of a few cells among many are examples. They stand only beside a section's,
            // which says how many cells it shows.
            let are_examples =
                step.cells.len() > MOST_EXAMPLES && !step.kind.has_verdicts && !step.gathers;
            statements.retain(|it| it.id.is_some() && !(are_examples && parts.is_empty()));
        }
        if !(parts.is_empty() && statements.is_empty()) {
            found.push(Finding { index, step, section, statements, parts });
        }
    }
    found.sort_by_key(|finding| finding.section.map_or(UNDECLARED_ORDER, |section| section.order));
    Ok(found)
}

fn summary<'a>(page: &mut Page<'a>, project: &Project, found: &[Finding<'a>]) -> Value {
    let told = found.iter().filter(|finding| !finding.statements.is_empty());
    let mut items = Vec::new();
    for finding @ Finding { step, statements, .. } in told.take(MOST_SUMMED_UP) {
        page.turn_to(step);
        let shown = if statements.len() > MOST_HEADLINES { 1 } else { MOST_HEADLINES };
        let headlines =
            statements.iter().take(shown).map(|it| words(page, it, &it.lines[..1], true));
        let headlines = headlines.collect_vec();
        items.push(context! {
            step => step.name.as_str(),
            title => finding.title(),
            heading => finding.heading(project).map(|about| page.prose(about)),
            statements => headlines,
            rest => rest(step, &statements[..shown.min(statements.len())]),
            trouble => state::trouble(page.evaluation, step).map(|trouble| trouble.words),
        });
    }
    context! { items, terms => page.terms.explain() }
}

/// What the headlines of these statements leave out, so that they do not pass for the whole finding.
fn rest(step: &Step, shown: &[Statement]) -> Option<String> {
    let is_list = step.kind.has_verdicts && step.stage == "discover";
    if shown[0].id.is_some() && shown.len() < step.cells.len() {
        Some(format!("Shown here: {}.", state::share(shown.len(), step.cells.len())))
    } else {
        (is_list && shown.iter().any(|it| it.lines.len() > 1)).then(|| "More follow below.".into())
    }
}

fn words(page: &mut Page, statement: &Statement, lines: &[String], is_labelled: bool) -> Value {
    let lines = lines.iter().map(|line| page.prose(line)).collect_vec();
    let labels = is_labelled.then(|| page.text(&statement.labels.replace('`', "")));
    context! { lines, labels, is_unmet => statement.is_unmet }
}

/// The parts of a section, with the words of each cell under its heading.
fn interleaved(page: &mut Page, statements: &[Statement], parts: Vec<Part>) -> Vec<Value> {
    let is_about = |part: &Part, statement: &Statement| matches!(part, Part::Heading(labels) if *labels == statement.labels);
    let (placed, others): (Vec<_>, Vec<_>) =
        statements.iter().partition(|it| parts.iter().any(|part| is_about(part, it)));
    let (mut waiting, mut shown) = (others, Vec::new());
    let more = waiting.len().saturating_sub(MOST_STATEMENTS);
    waiting.truncate(MOST_STATEMENTS);
    let remark = (more > 0)
        .then(|| Part::Remark(format!("The findings of {more} more cells are left out.")));
    let mut is_labelled = true;
    // A last turn without a part tells what still waits.
    for part in remark.into_iter().chain(parts).map(Some).chain([None]) {
        let is_above_figure = matches!(part, Some(Part::Figure(_))) && waiting.len() == 1;
        let mut details = Vec::new();
        for statement in waiting.drain(..) {
            let is_split = is_above_figure && statement.lines.len() > MOST_LINES_ABOVE;
            let (above, below) =
                statement.lines.split_at(if is_split { 1 } else { statement.lines.len() });
            shown.push(context! { statement => words(page, statement, above, is_labelled) });
            details.extend(below.iter().map(|line| page.prose(line)));
        }
        let Some(part) = part else { break };
        waiting.extend(placed.iter().filter(|statement| is_about(&part, statement)));
        is_labelled = false;
        shown.push(page.part(part));
        shown.extend((!details.is_empty()).then(|| context! { details }));
    }
    shown
}

fn article<'a>(page: &mut Page<'a>, project: &Project, finding: Finding<'a>) -> Value {
    let (step, title, heading) = (finding.step, finding.title(), finding.heading(project));
    page.turn_to(step);
    let about = project.study.about(finding.index).filter(|_| heading.is_none());
    context! {
        step => step.name.as_str(),
        title,
        heading => heading.map(|heading| page.prose(heading)),
        about => about.map(|about| page.prose(about)),
        trouble => state::trouble(page.evaluation, step).map(|trouble| trouble.words),
        parts => interleaved(page, &finding.statements, finding.parts),
        notes => steps::notes(page, step),
        terms => page.terms.explain(),
    }
}
