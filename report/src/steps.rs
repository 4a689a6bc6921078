//! Each step's parameters, notes, failures and first rows.

use anyhow::Result;
use itertools::Itertools;
use knobwise_engine::Step;
use knobwise_engine::section::Reported;
use knobwise_runner::Remark;
use knobwise_runner::history::{Counts, RecordedArgument};
use knobwise_stages::analysis::results::{Names, rests_on};
use minijinja::{Value, context};

use crate::page::Page;

const MOST_VALUES: usize = 12;
const MOST_MESSAGES: usize = 10;

pub fn all(page: &mut Page) -> Result<Vec<Value>> {
    let evaluation = page.evaluation;
    let mut steps = Vec::new();
    for step in evaluation.graph.steps() {
        let completeness = evaluation.completeness(step.cells.clone());
        let preview = (completeness.present > 0).then(|| preview(page, step)).transpose()?;
        let from = step.inputs().map(|input| evaluation.graph.steps()[input].name.clone());
        steps.push(context! {
            name => step.name.as_str(),
            stage => step.stage,
            from => from.collect::<Vec<_>>(),
            present => completeness.present,
            expected => completeness.expected,
            parameters => parameters(page, step),
            notes => notes(page, step),
            preview,
        });
    }
    Ok(steps)
}

fn preview(page: &mut Page, step: &Step) -> Result<Value> {
    let evaluation = page.evaluation;
    let head = || evaluation.table_head(step.cells.clone(), step.kind.previewed_rows);
    let (head, is_start) = match (Reported { evaluation, step }).attempt(head)? {
        Ok(head) => head,
        Err(reason) => return Ok(page.part(reason)),
    };
    let mut table = Names::verbatim(&head);
    table.note = rests_on(page.evaluation.completeness(step.cells.clone()));
    Ok(page.table(table, is_start))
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
    evaluation.graph.steps().iter().filter_map(of_step).collect()
}

fn messages(page: &mut Page, messages: &[Remark]) -> Value {
    let graph = page.evaluation.graph;
    let shown = messages.iter().take(MOST_MESSAGES).map(|each| {
        let step = graph.step_of(each.cell);
        let cell = step.labels.describe(each.cell - step.cells.start);
        context! { text => page.text(&each.message.to_string()), cell => page.text(&cell), others => each.cells - 1 }
    });
    context! { shown => shown.collect_vec(), more => messages.len().saturating_sub(MOST_MESSAGES) }
}
