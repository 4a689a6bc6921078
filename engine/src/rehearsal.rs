//! Finding the cells behind an outside command that will fail whatever the command gives.
//!
//! Each command gives a made-up result, and the cells behind it run on that, in memory. An error
//! may be due to the made-up values, so it counts only if a second, very different take repeats it.

use std::sync::Arc;
use std::time::{Duration, Instant};

use itertools::Itertools;
use knobwise_cache::{Access, Cache};

use crate::{Argument, CellId, Evaluation, Graph, Outcome, Params, RunId};

/// A take starts no cell after this time. It works branch by branch, so it has by then seen most
/// kinds of cell.
const PATIENCE: Duration = Duration::from_secs(10);

/// Which made-up result a method gives in a rehearsal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Take {
    /// Small values that all differ, and nothing fails.
    First,
    /// A few large values, and the columns that only failures bring. Every row passes a `where`.
    Second,
}

/// What a cell's result would rest on. The greatest among its inputs is a cell's own.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Ground {
    Real,
    MadeUp,
    /// A command whose result cannot be made up.
    Unknown,
}

pub(crate) struct Rehearsal<'a> {
    pub take: Take,
    pub deadline: Instant,
    grounds: &'a [Ground],
}

/// Which of the failures that a rehearsal finds are wanted.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Scope {
    /// Those of the commands themselves, and of what they read, too.
    All,
    BehindCommands,
}

impl Rehearsal<'_> {
    /// The cell's parameters in this take, if they are not its own: each part of its `where` that
    /// is not about sweep columns still has its names looked up, but holds for every row.
    pub fn params(&self, graph: &Graph, cell: CellId) -> Option<Params> {
        if self.take == Take::First || self.grounds[cell] == Ground::Real {
            return None;
        }
        let params = &graph.recipe(cell).params;
        let condition = params.value_if_declared("where")?.as_str()?;
        let inputs = || graph.step_of(cell).from.iter().map(|&step| &graph.steps()[step]);
        let is_label = |name| inputs().any(|step| step.labels.position(name).is_some());
        let parts = knobwise_expr::Expr::parse(condition).ok()?.conjuncts();
        let widened = parts.iter().map(|part| match part.names().into_iter().all(is_label) {
            true => format!("({part})"),
            false => format!("(({part}) or not ({part}))"),
        });
        let value = widened.collect_vec().join(" and ").into();
        let widened = Arc::new(Argument { name: "where", value, files: Vec::new() });
        let others = params.arguments().iter().filter(|argument| argument.name != "where");
        Some(Params::new(others.cloned().chain([widened]).collect()))
    }
}

impl Evaluation<'_> {
    /// Fails those of `cells` that wait for an outside command and cannot succeed whatever it
    /// gives, and says whether there are any. It starts no command and stores nothing.
    pub fn rehearse(&mut self, cells: &[CellId]) -> anyhow::Result<bool> {
        self.rehearse_for(Scope::BehindCommands, cells)
    }

    pub(crate) fn rehearse_for(&mut self, scope: Scope, cells: &[CellId]) -> anyhow::Result<bool> {
        let graph = self.graph;
        let Some(grounds) = self.grounds(cells) else { return Ok(false) };
        let is_behind = |cell| graph.inputs(cell).any(|input| grounds[input] == Ground::MadeUp);
        let is_wanted = |cell| scope == Scope::All || is_behind(cell);
        let made_up = cells.iter().copied().filter(|&cell| grounds[cell] == Ground::MadeUp);
        let made_up = made_up.filter(|&cell| is_wanted(cell));
        let mut failures = self.failures_in(Take::First, made_up.collect(), &grounds)?;
        failures.retain(|(cell, _)| is_wanted(*cell));

        let doubtful = failures.iter().map(|(cell, _)| *cell).filter(|&cell| is_behind(cell));
        let again = self.failures_in(Take::Second, doubtful.collect(), &grounds)?;
        let is_repeated = |cell: &CellId, message: &str| {
            let found = again.binary_search_by_key(cell, |(other, _)| *other);
            found.is_ok_and(|position| wording(&again[position].1) == wording(message))
        };
        failures.retain(|(cell, message)| !is_behind(*cell) || is_repeated(cell, message));
        let has_failures = !failures.is_empty();
        failures.into_iter().for_each(|(cell, message)| self.foresee_failure(cell, message));
        Ok(has_failures)
    }

    /// For each cell of the graph, unless none of `cells` runs a command that can be rehearsed.
    fn grounds(&self, cells: &[CellId]) -> Option<Vec<Ground>> {
        let graph = self.graph;
        let rehearses = |&cell: &CellId| graph.recipe(cell).method.declaration.rehearses;
        cells.iter().find(|cell| rehearses(cell))?;
        let is_command = |&cell: &CellId| graph.recipe(cell).command().is_some();
        let commands = cells.iter().copied().filter(is_command).collect_vec();
        let mut known = Evaluation::new(graph, self.cache, 1);
        known.look_up(graph.with_ancestors(commands.iter().copied()));

        let mut grounds = vec![Ground::Real; graph.cell_count()];
        for cell in commands.into_iter().filter(|&cell| known.done(cell).is_none()) {
            grounds[cell] = if rehearses(&cell) { Ground::MadeUp } else { Ground::Unknown };
        }
        for &cell in cells {
            let inputs = graph.inputs(cell).map(|input| grounds[input]);
            grounds[cell] = inputs.fold(grounds[cell], Ord::max);
        }
        Some(grounds)
    }

    /// Those among `cells` and their ancestors that fail although they have all that they read.
    fn failures_in(
        &self,
        take: Take,
        cells: Vec<CellId>,
        grounds: &[Ground],
    ) -> anyhow::Result<Vec<(CellId, Arc<str>)>> {
        if cells.is_empty() {
            return Ok(Vec::new());
        }
        let (graph, cells) = (self.graph, self.graph.with_ancestors(cells));
        let memory = Cache::open(self.cache.folder(), Access::Read)?;
        let mut staged = Evaluation::new(graph, &memory, self.jobs);
        staged.rehearsal = Some(Rehearsal { take, deadline: Instant::now() + PATIENCE, grounds });
        staged.run(&cells, RunId::default(), &|_| {})?;

        // Made-up values may hold no findings where real ones do.
        let is_empty = |input| {
            let start = staged.artifact(input).and_then(|result| result.frame_start(1));
            start.is_ok_and(|start| start.rows() == 0)
        };
        let mut is_whole = vec![false; graph.cell_count()];
        let mut failures = Vec::new();
        for cell in cells {
            let inputs = || graph.inputs(cell);
            let has_inputs =
                inputs().all(|input| is_whole[input] || grounds[input] == Ground::Real);
            match staged.outcome(cell).filter(|_| has_inputs) {
                Some(Outcome::Done { .. }) => is_whole[cell] = true,
                Some(Outcome::Failed { message, .. })
                    if !inputs().any(|input| grounds[input] != Ground::Real && is_empty(input)) =>
                {
                    failures.push((cell, message.clone()));
                }
                _ => {}
            }
        }
        Ok(failures)
    }
}

/// What a message says is wrong: without its cure, its hints and its numbers, which may list or
/// count what a take has made up.
fn wording(message: &str) -> String {
    let problem = message.split(';').next().unwrap_or_default();
    problem.replace(|letter: char| letter.is_ascii_digit(), "")
}
