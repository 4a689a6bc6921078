//! Finding the cells behind an outside command that will fail whatever the command gives.
//!
//! Each command gives a made-up result, and the cells behind it run on that, in memory. An error
//! may be due to the made-up values, so it counts only if a second, very different take repeats it.

mod conditions;
mod work;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use itertools::Itertools;
use knobwise_cache::{Access, Cache};
use knobwise_frame::Frame;

use crate::{Arguments, CellId, Evaluation, Message, Outcome, RunId};
use conditions::{RealColumns, widened};
pub use work::Work;

/// A pass over the cells starts none after this time.
const PATIENCE: Duration = Duration::from_secs(10);

/// Which made-up result a method gives in a rehearsal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Take {
    /// Small values that all differ, and nothing fails.
    First,
    /// A few large values, and the columns that only failures bring.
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
    /// What some cells run with in place of their own.
    pub arguments: &'a BTreeMap<CellId, Arguments>,
}

/// One take, and what it has computed so far.
struct Performance<'a> {
    real: &'a Evaluation<'a>,
    grounds: &'a [Ground],
    take: Take,
    memory: Cache,
    arguments: BTreeMap<CellId, Arguments>,
}

type Failures = BTreeMap<CellId, Arc<Message>>;

/// Which of the failures that a rehearsal finds are wanted.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Scope {
    /// Those of the commands themselves, and of what they read, too.
    All,
    BehindCommands,
}

impl Evaluation<'_> {
    /// Fails those of `cells` that wait for an outside command and cannot succeed whatever it
    /// gives, and says whether there are any. It starts no command and stores nothing.
    pub fn rehearse(&mut self, cells: &[CellId]) -> anyhow::Result<bool> {
        self.rehearse_for(Scope::BehindCommands, cells)
    }

    pub(crate) fn rehearse_for(&mut self, scope: Scope, cells: &[CellId]) -> anyhow::Result<bool> {
        let Some(grounds) = self.grounds(cells) else { return Ok(false) };
        let failures = self.certain_failures(scope, cells, &grounds)?;
        let has_failures = !failures.is_empty();
        failures.into_iter().for_each(|(cell, message)| self.foresee_failure(cell, message));
        Ok(has_failures)
    }

    fn certain_failures(
        &self,
        scope: Scope,
        cells: &[CellId],
        grounds: &[Ground],
    ) -> anyhow::Result<Failures> {
        let graph = self.graph;
        let is_behind =
            |cell: &CellId| graph.inputs(*cell).any(|input| grounds[input] == Ground::MadeUp);
        let is_wanted = |cell: &CellId| scope == Scope::All || is_behind(cell);
        let made_up = cells.iter().copied().filter(|&cell| grounds[cell] == Ground::MadeUp);
        let cells = graph.with_ancestors(made_up.filter(is_wanted));
        if cells.is_empty() {
            return Ok(Failures::new());
        }
        let mut first = Performance::new(self, grounds, Take::First)?;
        let mut failures = first.failures(&cells)?;
        if failures.keys().any(is_behind) {
            let mut second = Performance::new(self, grounds, Take::Second)?;
            let real = first.columns_shared_with(&second, &cells)?;
            // A `where` that no made-up row passes would hide the errors behind it.
            while first.widen(failures.keys().copied().filter(is_behind), &real) {
                failures = first.failures(&cells)?;
            }
            let doubtful = graph.with_ancestors(failures.keys().copied().filter(is_behind));
            second.widen(doubtful.iter().copied().filter(is_behind), &real);
            let again = second.failures(&doubtful)?;
            failures.retain(|cell, message| {
                !is_behind(cell)
                    || again.get(cell).is_some_and(|again| wording(again) == wording(message))
            });
        }
        failures.retain(|cell, _| is_wanted(cell));
        Ok(failures)
    }

    /// For each cell of the graph, unless none of `cells` runs a command that can be rehearsed.
    fn grounds(&self, cells: &[CellId]) -> Option<Vec<Ground>> {
        let graph = self.graph;
        let rehearses = |&cell: &CellId| graph.recipe(cell).method.declaration.rehearses;
        cells.iter().find(|cell| rehearses(cell))?;
        let is_command = |&cell: &CellId| graph.recipe(cell).command().is_some();
        let commands = cells.iter().copied().filter(is_command).collect_vec();
        let mut known = Evaluation::new(graph, self.cache, self.surroundings.clone());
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
}

impl<'a> Performance<'a> {
    fn new(real: &'a Evaluation<'a>, grounds: &'a [Ground], take: Take) -> anyhow::Result<Self> {
        let memory = Cache::open(real.cache.folder(), Access::Read)?;
        Ok(Self { real, grounds, take, memory, arguments: BTreeMap::new() })
    }

    /// `cells` must be in order, with all that they depend on.
    fn run(&self, cells: &[CellId]) -> anyhow::Result<Evaluation<'_>> {
        let mut staged =
            Evaluation::new(self.real.graph, &self.memory, self.real.surroundings.clone());
        let deadline = Instant::now() + PATIENCE;
        staged.rehearsal =
            Some(Rehearsal { take: self.take, deadline, arguments: &self.arguments });
        // One cell of each step comes first, so that a large sweep leaves time for the other steps.
        let graph = self.real.graph;
        let firsts = graph.by_step(cells).map(|(_, cells)| graph.with_ancestors([cells[0]]));
        for mut part in firsts.sorted_by_key(Vec::len).chain([cells.to_vec()]) {
            part.retain(|&cell| staged.outcome(cell).is_none());
            staged.run(&part, RunId::default(), &|_| {})?;
        }
        Ok(staged)
    }

    /// Lets every made-up row pass the `where` of `cells`. Says whether that changes any.
    fn widen(&mut self, cells: impl Iterator<Item = CellId>, real: &RealColumns) -> bool {
        let (graph, before) = (self.real.graph, self.arguments.len());
        self.arguments.extend(cells.filter_map(|cell| Some((cell, widened(graph, cell, real)?))));
        self.arguments.len() > before
    }

    /// Of the commands among `cells`. What is equal in both takes has not been made up.
    fn columns_shared_with(&self, other: &Self, cells: &[CellId]) -> anyhow::Result<RealColumns> {
        let graph = self.real.graph;
        let is_command =
            |&cell: &CellId| self.grounds[cell] == Ground::MadeUp && graph.recipe(cell).measures();
        let commands = cells.iter().copied().filter(is_command).collect_vec();
        let needed = graph.with_ancestors(commands.iter().copied());
        let (one, other) = (self.run(&needed)?, other.run(&needed)?);
        let shared = |cell| {
            let table =
                |take: &Evaluation| -> Option<Frame> { take.artifact(cell).ok()?.frame().ok() };
            let (one, other) = (table(&one)?, table(&other)?);
            let names = one
                .names()
                .into_iter()
                .filter(|name| one.values(name).ok() == other.values(name).ok());
            Some((cell, names.map(str::to_owned).collect()))
        };
        Ok(commands.into_iter().filter_map(shared).collect())
    }

    /// Those of `cells` that fail although they have all that they read.
    fn failures(&self, cells: &[CellId]) -> anyhow::Result<Failures> {
        let (graph, grounds, staged) = (self.real.graph, self.grounds, self.run(cells)?);
        // Made-up values may hold no findings where real ones do.
        let is_empty = |input| {
            let start = staged.artifact(input).and_then(|result| result.frame_start(1));
            start.is_ok_and(|start| start.rows() == 0)
        };
        let mut is_whole = vec![false; graph.cell_count()];
        let mut failures = Failures::new();
        for &cell in cells {
            let inputs = || graph.inputs(cell);
            let has_inputs =
                inputs().all(|input| is_whole[input] || grounds[input] == Ground::Real);
            match staged.outcome(cell).filter(|_| has_inputs) {
                Some(Outcome::Done { .. }) => is_whole[cell] = true,
                Some(Outcome::Failed { message, .. })
                    if !inputs().any(|input| grounds[input] != Ground::Real && is_empty(input)) =>
                {
                    failures.insert(cell, message.clone());
                }
                _ => {}
            }
        }
        Ok(failures)
    }
}

/// What a message says is wrong, without the numbers, which may count what a take has made up.
fn wording(message: &Message) -> String {
    message.fact.replace(|letter: char| letter.is_ascii_digit(), "")
}
