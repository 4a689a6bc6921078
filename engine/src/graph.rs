//! A compiled study: steps, their cells, and which cells each cell reads.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use itertools::Itertools;
use knobwise_cache::Digest;
use knobwise_expr::Expr;
use petgraph::Direction;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::{Dfs, Reversed, VisitMap, Visitable};

use crate::{Arguments, Conduct, Facts, InputFile, Kind, Labels, Message, Registered, key};

/// A cell's position in the graph. Inputs stand before the cells that read them.
pub type CellId = usize;

/// A walk from fewer than one in this many cells is quicker without a bit for each cell.
const SPARSE: usize = 4096;

/// A method with its arguments: all that a cell's result depends on but its inputs.
pub struct Recipe {
    pub method: Arc<Registered>,
    pub arguments: Arguments,
    pub digest: Digest,
    pub(crate) conduct: Conduct,
}

impl Recipe {
    /// Fails if the method refuses the arguments.
    pub fn new(method: Arc<Registered>, arguments: Arguments) -> Result<Self, Message> {
        let conduct = method.code.check(&arguments)?;
        Ok(Self {
            digest: key::of_recipe(&method.declaration, &arguments),
            conduct,
            method,
            arguments,
        })
    }

    /// The outside command that it runs, if any.
    pub fn command(&self) -> Option<String> {
        self.conduct.command.as_deref().map(Into::into)
    }

    /// Its parameter that [`crate::Param::filters_rows`], and the condition that this is given.
    pub fn row_filter(&self) -> Option<(&'static str, Expr)> {
        let declared = self.method.declaration.parameters.iter().find(|each| each.filters_rows)?;
        let condition = self.arguments.find(declared.name)?.value.as_str()?;
        Some((declared.name, Expr::parse(condition).ok()?))
    }

    /// Whether running it again would give other bytes. A method that watches outside programs
    /// observes nothing while it runs none.
    pub fn observes(&self) -> bool {
        let declaration = &self.method.declaration;
        declaration.observes && (self.conduct.command.is_some() || !declaration.has_facts)
    }

    /// Whether its result is what it observes of an outside command.
    pub fn measures(&self) -> bool {
        self.method.declaration.observes && self.command().is_some()
    }
}

pub struct Step {
    pub name: String,
    pub stage: &'static str,
    /// The steps in its `from`.
    pub from: Vec<usize>,
    /// Further steps that its parameters name.
    pub references: Vec<usize>,
    pub kind: &'static Kind,
    /// Its cells read many cells each, and run even where some of those have failed.
    pub gathers: bool,
    pub labels: Labels,
    pub recipes: Vec<Recipe>,
    pub cells: Range<CellId>,
}

impl Step {
    pub fn inputs(&self) -> impl Iterator<Item = usize> + '_ {
        self.from.iter().chain(&self.references).copied()
    }
}

#[derive(Clone, Copy)]
struct Node {
    step: u32,
    recipe: u32,
}

pub struct Graph {
    /// The folder that the study's paths start from.
    pub folder: PathBuf,
    /// What the study saw where it was exported, if it is an imported one.
    pub(crate) pinned_facts: Facts,
    /// The files that sweeps took their values from. No recipe need name them.
    pub swept_files: Vec<InputFile>,
    steps: Vec<Step>,
    /// A node for each step, and an edge to each step that reads it.
    flow: DiGraph<(), ()>,
    cells: DiGraph<Node, ()>,
}

impl Graph {
    pub fn new(folder: PathBuf) -> Self {
        Self {
            folder,
            pinned_facts: Facts::new(),
            swept_files: Vec::new(),
            steps: Vec::new(),
            flow: DiGraph::new(),
            cells: DiGraph::new(),
        }
    }

    pub fn with_pinned_facts(self, pinned_facts: Facts) -> Self {
        Self { pinned_facts, ..self }
    }

    /// Adds a cell to the step that [`Self::add_step`] is given next.
    pub fn add_cell(&mut self, recipe: usize, inputs: impl DoubleEndedIterator<Item = CellId>) {
        let cell =
            self.cells.add_node(Node { step: self.steps.len() as u32, recipe: recipe as u32 });
        // petgraph lists the latest edge first.
        for input in inputs.rev() {
            self.cells.add_edge(NodeIndex::new(input), cell, ());
        }
    }

    pub fn add_step(&mut self, step: Step) {
        assert_eq!(step.cells.end, self.cell_count(), "a step follows its cells");
        let reader = self.flow.add_node(());
        self.flow.extend_with_edges(step.inputs().map(|input| (NodeIndex::new(input), reader)));
        self.steps.push(step);
    }

    /// Inputs stand before the steps that read them.
    pub fn steps(&self) -> &[Step] {
        &self.steps
    }

    /// For each step, whether it is one of `steps` or upstream of one.
    pub fn steps_behind(&self, steps: impl IntoIterator<Item = usize>) -> Vec<bool> {
        let behind = upstream(&self.flow, nodes(steps), self.flow.visit_map());
        (0..self.steps.len()).map(|step| behind[step]).collect()
    }

    /// Whether no step reads it.
    pub fn is_final(&self, step: usize) -> bool {
        self.flow.neighbors(NodeIndex::new(step)).next().is_none()
    }

    /// Whether it only reads files, so that running it checks them.
    pub fn is_source(&self, cell: CellId) -> bool {
        self.inputs(cell).next().is_none() && self.recipe(cell).command().is_none()
    }

    pub fn cell_count(&self) -> usize {
        self.cells.node_count()
    }

    pub fn step_index(&self, cell: CellId) -> usize {
        self.cells[NodeIndex::new(cell)].step as usize
    }

    pub fn step_of(&self, cell: CellId) -> &Step {
        &self.steps[self.step_index(cell)]
    }

    pub fn recipe_index(&self, cell: CellId) -> usize {
        self.cells[NodeIndex::new(cell)].recipe as usize
    }

    pub fn recipe(&self, cell: CellId) -> &Recipe {
        &self.step_of(cell).recipes[self.recipe_index(cell)]
    }

    /// Those of `from` in order, then those that parameters name.
    pub fn inputs(&self, cell: CellId) -> impl Iterator<Item = CellId> + '_ {
        self.cells
            .neighbors_directed(NodeIndex::new(cell), Direction::Incoming)
            .map(NodeIndex::index)
    }

    /// The cells that read it, the last first.
    pub fn readers(&self, cell: CellId) -> impl Iterator<Item = CellId> + '_ {
        self.cells
            .neighbors_directed(NodeIndex::new(cell), Direction::Outgoing)
            .map(NodeIndex::index)
    }

    /// `cells` and everything that they depend on, in order.
    pub fn with_ancestors(&self, cells: impl IntoIterator<Item = CellId>) -> Vec<CellId> {
        let starts = nodes(cells);
        if starts.len() >= self.cell_count() / SPARSE {
            return upstream(&self.cells, starts, self.cells.visit_map()).ones().collect();
        }
        let found = upstream(&self.cells, starts, foldhash::HashSet::default());
        found.into_iter().map(NodeIndex::index).sorted_unstable().collect()
    }

    /// Splits `cells` into runs of the same step.
    pub fn by_step<'a>(
        &'a self,
        cells: &'a [CellId],
    ) -> impl Iterator<Item = (&'a Step, &'a [CellId])> {
        let runs = cells.chunk_by(|&one, &next| self.step_index(one) == self.step_index(next));
        runs.map(|cells| (self.step_of(cells[0]), cells))
    }

    /// Such as `forest (data.system=x264, drawn.seed=3)`.
    pub fn describe(&self, cell: CellId) -> String {
        let step = self.step_of(cell);
        match step.labels.describe(cell - step.cells.start) {
            labels if labels.is_empty() => step.name.clone(),
            labels => format!("{} ({labels})", step.name),
        }
    }
}

fn nodes(positions: impl IntoIterator<Item = usize>) -> Vec<NodeIndex> {
    positions.into_iter().map(NodeIndex::new).collect()
}

/// Adds `starts` and their ancestors to `found`.
fn upstream<N, Set: VisitMap<NodeIndex>>(
    graph: &DiGraph<N, ()>,
    starts: Vec<NodeIndex>,
    found: Set,
) -> Set {
    let mut walk = Dfs::from_parts(starts, found);
    while walk.next(Reversed(graph)).is_some() {}
    walk.discovered
}
