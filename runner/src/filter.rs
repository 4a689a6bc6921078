//! `--where` on a step's results.

use anyhow::{Context, Result};
use itertools::Itertools;
use knobwise_cache::Cache;
use knobwise_engine::{CellId, Evaluation, Graph, Stacked, Step};
use knobwise_expr::{Comparison, Expr, Value};
use knobwise_frame::{Column, Frame};
use knobwise_wording::{refuse, require};

use crate::Project;

/// A condition, split so that the part on sweep columns picks cells before any result is read.
pub struct Filter {
    pub cells: Vec<CellId>,
    /// The part on result columns.
    pub on_results: Option<Expr>,
    /// Why there are no cells, if there are none.
    note: Option<String>,
}

impl Filter {
    pub fn new(step: &Step, condition: Option<&str>) -> Result<Self> {
        let Some(text) = condition else {
            return Ok(Self { cells: step.cells.clone().collect(), on_results: None, note: None });
        };
        let parts = Expr::parse(text).with_context(|| format!("--where `{text}`"))?.conjuncts();
        let is_on_labels =
            |part: &Expr| part.names().iter().all(|name| step.labels.position(name).is_some());
        let (on_labels, on_results): (Vec<_>, Vec<_>) = parts.into_iter().partition(is_on_labels);
        let on_labels = Expr::all(on_labels);
        let all: Vec<_> = (0..step.cells.len()).collect();
        let named = on_labels.names().into_iter().filter_map(|name| step.labels.position(name));
        let labels = Frame::with_rows(
            all.len(),
            named.map(|position| step.labels.to_column(position, &all)).collect(),
        )?;
        let rows = labels.rows_where(&on_labels).context("--where")?;
        let note = rows.is_empty().then(|| none_passes(&labels, &on_labels));
        let cells = rows.into_iter().map(|row| step.cells.start + row as usize).collect();
        Ok(Self {
            cells,
            note,
            on_results: (!on_results.is_empty()).then(|| Expr::all(on_results)),
        })
    }

    /// The cells that have a row which passes the whole condition. It is an error if none has.
    pub fn matching_cells(&self, project: &Project, cache: &Cache) -> Result<Vec<CellId>> {
        if let Some(note) = &self.note {
            refuse!("--where: {note}");
        }
        let Some(condition) = &self.on_results else { return Ok(self.cells.clone()) };
        let Stacked { frame, origins, .. } =
            project.as_last_run(cache, &self.cells).stack(&self.cells)?;
        let rows = frame.rows_where(condition).context("--where")?;
        require!(!rows.is_empty(), "--where: {}", none_passes(&frame, condition));
        Ok(rows.into_iter().map(|row| self.cells[origins[row as usize]]).dedup().collect())
    }

    /// The row of a cell that the condition means, if that is one row.
    pub fn only_row(&self, evaluation: &Evaluation, cell: CellId) -> Option<Frame> {
        evaluation.done(cell)?;
        let (table, _) = match self.on_results {
            Some(_) => self.apply(evaluation.table(&[cell]).ok()?).ok()?,
            None => (evaluation.table_head(cell..cell + 1, 2).ok()?.0, None),
        };
        (table.rows() == 1).then_some(table)
    }

    /// The rows of `table` that pass the part on result columns, and a note if there are none.
    pub fn apply(&self, table: Frame) -> Result<(Frame, Option<String>)> {
        let Some(condition) = self.on_results.as_ref().filter(|_| table.rows() > 0) else {
            return Ok((table, self.note.clone()));
        };
        let kept = table.filter(condition).context("--where")?;
        let note = (kept.rows() == 0).then(|| none_passes(&table, condition));
        Ok((kept, note))
    }
}

fn none_passes(table: &Frame, condition: &Expr) -> String {
    format!("no row passes `{condition}`{}", table.describe_named_columns(condition))
}

/// For a `row` of a gather: each step that it reads, and the condition that picks the rows behind
/// it there.
pub fn rows_behind<'a>(graph: &'a Graph, cell: CellId, row: &Frame) -> Vec<(&'a str, Expr)> {
    let (step, columns) = (graph.step_of(cell), row.columns());
    let own = graph.recipe(cell).row_filter().map(|(_, condition)| condition);
    let of_input = |input: &'a Step| {
        let labels = columns.iter().filter(|column| input.labels.position(&column.name).is_some());
        let tests = labels.filter_map(|Column { name, values }| {
            let value = match values.operand(0) {
                Value::Null => return None,
                Value::Bool(truth) => Expr::Bool(truth),
                Value::Number(number) => Expr::Number(number),
                Value::Text(text) => Expr::Text(text.into()),
            };
            Some(Expr::name(name).compare(Comparison::Equal, value))
        });
        let tests = tests.collect_vec();
        (!tests.is_empty()).then(|| (&*input.name, Expr::all(own.iter().cloned().chain(tests))))
    };
    let inputs = step.from.iter().filter(|_| step.gathers).map(|&input| &graph.steps()[input]);
    inputs.filter_map(of_input).collect()
}
