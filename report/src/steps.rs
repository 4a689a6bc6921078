//! Each step's parameters, notes, failures and first rows.

use anyhow::Result;
use itertools::Itertools;
use knobwise_engine::section::Reported;
use knobwise_engine::{Step, TABLE};
use knobwise_runner::history::{Counts, RecordedArgument};
use knobwise_runner::{Project, Remark};
use knobwise_stages::analysis::results::{Names, rests_on};
use minijinja::{Value, context};

use crate::page::Page;
use crate::state;
use crate::text::sentence;

const MOST_VALUES: usize = 12;
const MOST_MESSAGES: usize = 10;
/// A step's table is whole if it has no more rows and entries than this.
const WHOLE_ROWS: usize = 1000;
const WHOLE_ENTRIES: usize = 8000;

pub fn all(page: &mut Page, project: &Project) -> Result<Vec<Value>> {
    let evaluation = page.evaluation;
    let mut steps = Vec::new();
    for (index, step) in evaluation.graph.steps().iter().enumerate() {
        page.turn_to(step);
        let completeness = evaluation.completeness(step.cells.clone());
        let preview = (completeness.present > 0).then(|| preview(page, step)).transpose()?;
        let from = step.inputs().map(|input| evaluation.graph.steps()[input].name.clone());
        steps.push(context! {
            name => step.name.as_str(),
            stage => step.stage,
            from => from.collect::<Vec<_>>(),
            about => project.study.about(index).map(|about| page.prose(about)),
            cells => completeness.expected,
            trouble => state::trouble(evaluation, step).map(|trouble| trouble.words),
            parameters => parameters(page, step),
            notes => notes(page, step),
            preview,
            terms => page.terms.explain(),
        });
    }
    Ok(steps)
}

fn preview(page: &mut Page, step: &Step) -> Result<Value> {
    let evaluation = page.evaluation;
    let (cells, few) = (step.cells.len(), step.kind.previewed_rows);
    // Plain tables are quick to read.
    let may_be_whole = cells <= if *step.kind == TABLE { WHOLE_ROWS } else { few };
    let rows = if may_be_whole { WHOLE_ROWS } else { few };
    let head = || evaluation.table_head(step.cells.clone(), rows);
    let (head, is_start) = match (Reported { evaluation, step }).attempt(head)? {
        Ok(head) => head,
        Err(reason) => return Ok(page.part(reason)),
    };
    let is_small = head.rows() <= few || head.rows() * head.names().len() <= WHOLE_ENTRIES;
    let is_whole = !is_start && is_small;
    let mut table = Names::verbatim(&if is_whole { head } else { head.head(few) });
    let behind = Some(evaluation.rests_on(step)).filter(|behind| !behind.is_whole());
    table.note = behind.map(rests_on).unwrap_or_default();
    Ok(page.table(table, is_whole))
}

/// The values that each parameter takes, defaults included.
fn parameters(page: &mut Page, step: &Step) -> Vec<Value> {
    let methods = step.recipes.iter().map(|recipe| &recipe.method.declaration);
    let methods = methods.unique_by(|declaration| declaration.method_name()).collect_vec();
    let versions = methods
        .iter()
        .map(|declaration| format!("{} (version {})", declaration.name(), declaration.version));
    let mut rows = vec![context! { name => "method", values => versions.collect_vec() }];
    for name in methods
        .iter()
        .flat_map(|declaration| &declaration.parameters)
        .map(|param| param.name)
        .unique()
    {
        // Recipes share their arguments, so each is put into words once.
        let arguments = step.recipes.iter().flat_map(|recipe| recipe.arguments.arguments());
        let given = arguments.filter(|argument| argument.name == name && !argument.value.is_null());
        let given = given.unique_by(|argument| std::sync::Arc::as_ptr(argument));
        let texts = given
            .map(|argument| RecordedArgument::of(argument).to_string())
            .unique()
            .take(MOST_VALUES + 1)
            .collect_vec();
        let mut values = texts.iter().take(MOST_VALUES).map(|text| page.text(text)).collect_vec();
        values.extend((texts.len() > MOST_VALUES).then(|| "…".to_owned()));
        if !values.is_empty() {
            rows.push(context! { name, values });
        }
    }
    rows
}

pub fn notes(page: &mut Page, step: &Step) -> Value {
    messages(page, &knobwise_runner::notes(page.evaluation, step.cells.clone()))
}

/// The steps in which cells failed, or were blocked by a failure.
pub fn failures(page: &mut Page) -> Vec<Value> {
    let evaluation = page.evaluation;
    let of_step = |step: &Step| {
        let Counts { failed, blocked, cells, .. } = Counts::of(evaluation, step.cells.clone());
        (failed + blocked > 0).then(|| {
            let messages =
                messages(page, &knobwise_runner::failures(evaluation, step.cells.clone()));
            context! { step => step.name.as_str(), failed, blocked, cells, messages }
        })
    };
    let failures = evaluation.graph.steps().iter().filter_map(of_step).collect();
    page.terms.forget_used();
    failures
}

fn messages(page: &mut Page, messages: &[Remark]) -> Value {
    let graph = page.evaluation.graph;
    let shown = messages.iter().take(MOST_MESSAGES).map(|each| {
        let step = graph.step_of(each.cell);
        let cell = step.labels.describe(each.cell - step.cells.start);
        context! { text => page.prose(&sentence(&each.message.to_string())), cell => page.text(&cell.replace('`', "")), others => each.cells - 1 }
    });
    context! { shown => shown.collect_vec(), more => messages.len().saturating_sub(MOST_MESSAGES) }
}
