//! What a method can see and do while it runs.

use std::path::Path;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use knobwise_cache::Key;
use knobwise_cores::Cores;
use knobwise_frame::{Frame, Scalar};
use knobwise_wording::require;

use crate::event::Tally;
use crate::observation::SingleRuns;
use crate::{
    Arguments, CellId, Declaration, Decode, Evaluation, Handle, Kind, Loader, Output, RunId,
    Stacked, Surroundings, Take, lock,
};

/// One point of a step's sweep, as its method sees it.
pub struct Cell<'a> {
    pub(crate) arguments: &'a Arguments,
    pub(crate) evaluation: &'a Evaluation<'a>,
    loader: &'a Loader<'a>,
    pub(crate) id: CellId,
    pub(crate) run: RunId,
    pub(crate) single_runs: Mutex<SingleRuns>,
    pub(crate) tally: Option<&'a Tally<'a>>,
}

/// A cell that a gather reads, or one upstream of a cell that reads its lineage.
pub struct Upstream<'a> {
    reader: &'a Cell<'a>,
    id: CellId,
}

impl<'a> Cell<'a> {
    pub(crate) fn new(
        evaluation: &'a Evaluation<'a>,
        loader: &'a Loader<'a>,
        id: CellId,
        run: RunId,
    ) -> Self {
        let arguments = &evaluation.graph.recipe(id).arguments;
        Self { arguments, evaluation, loader, id, run, single_runs: Mutex::default(), tally: None }
    }

    pub(crate) fn execute(&self) -> anyhow::Result<Output> {
        let recipe = self.evaluation.graph.recipe(self.id);
        if recipe.command().is_none() {
            return recipe.method.code.run(self);
        }
        let may_run = self.rehearsal().is_none() || recipe.method.declaration.rehearses;
        require!(may_run, "the result of an outside command is missing"; "run the study");
        // A command reads its files itself, so they are compared with the key around it.
        self.refuse_changed_files()?;
        let output = recipe.method.code.run(self);
        self.refuse_changed_files().and(output)
    }

    /// Its parameters, as its own method's type or as one that is part of it.
    pub fn parameters<P: crate::Parameters>(&self) -> anyhow::Result<P> {
        P::read(self.arguments)
    }

    /// The inputs in the order of `from`, or for a gather, every cell that it reads.
    pub fn members(&'a self) -> Vec<Upstream<'a>> {
        let graph = self.evaluation.graph;
        let step = graph.step_of(self.id);
        let count = if step.gathers { usize::MAX } else { step.from.len() };
        graph.inputs(self.id).take(count).map(|id| Upstream { reader: self, id }).collect()
    }

    /// The result of the step at `position` in `from`.
    ///
    /// # Panics
    /// If `from` is shorter.
    pub fn input<T: Decode>(&'a self, position: usize) -> anyhow::Result<Handle<T>> {
        self.members()[position].load()
    }

    /// For [`crate::Method::check_inputs`]: the nearest known result along the first inputs, unless
    /// an outside command, which may change anything, lies between.
    pub fn nearest_result<T: Decode>(&'a self) -> anyhow::Result<Option<Handle<T>>> {
        let graph = self.evaluation.graph;
        let first_input = |&cell: &CellId| graph.inputs(cell).next();
        let nearest = std::iter::successors(first_input(&self.id), first_input)
            .take_while(|&id| graph.recipe(id).command().is_none())
            .find(|&id| self.evaluation.done(id).is_some());
        nearest.map(|id| Upstream { reader: self, id }.load()).transpose()
    }

    /// The result that a parameter names as `{as: STEP}`, if one does.
    pub fn referenced<T: Decode>(&'a self) -> anyhow::Result<Option<Handle<T>>> {
        let id = self.evaluation.graph.inputs(self.id).nth(self.members().len());
        id.map(|id| Upstream { reader: self, id }.load()).transpose()
    }

    /// The table that a gather reads.
    pub fn gathered(&self) -> anyhow::Result<Stacked> {
        self.evaluation.stack(&self.evaluation.graph.inputs(self.id).collect::<Vec<_>>())
    }

    /// Every cell that this one depends on, sources first.
    ///
    /// # Panics
    /// Unless the method declares [`Declaration::reads_lineage`].
    pub fn lineage(&'a self) -> Vec<Upstream<'a>> {
        let graph = self.evaluation.graph;
        assert!(
            graph.recipe(self.id).method.declaration.reads_lineage,
            "the lineage is not in this key"
        );
        graph
            .with_ancestors(graph.inputs(self.id))
            .into_iter()
            .map(|id| Upstream { reader: self, id })
            .collect()
    }

    /// The other cells of its method that are ready and wait to run alone.
    pub fn waiting_peers(&self) -> Vec<Self> {
        let (evaluation, graph) = (self.evaluation, self.evaluation.graph);
        let is_peer =
            |&&id: &&CellId| Arc::ptr_eq(&graph.recipe(id).method, &graph.recipe(self.id).method);
        let waiting = lock(&evaluation.waiting_alone);
        waiting
            .iter()
            .filter(is_peer)
            .map(|&id| Self {
                tally: self.tally,
                ..Self::new(evaluation, self.loader, id, self.run)
            })
            .collect()
    }

    /// Tells the run's observer. `left` includes the single run that now begins.
    pub fn will_make_single_run(&self, left: usize) {
        self.tally.inspect(|tally| tally.start_single_run(left));
    }

    /// No result may depend on them.
    pub fn surroundings(&self) -> &Surroundings {
        &self.evaluation.surroundings
    }

    /// The study's folder, where outside commands run.
    pub fn folder(&self) -> &Path {
        &self.evaluation.graph.folder
    }

    /// In a rehearsal, a method that [`Declaration::rehearses`] must start no command. It does all
    /// else as usual, on values that it makes up.
    pub fn rehearsal(&self) -> Option<Take> {
        Some(self.evaluation.rehearsal.as_ref()?.take)
    }
}

impl Upstream<'_> {
    pub fn kind(&self) -> &'static Kind {
        self.reader.evaluation.graph.step_of(self.id).kind
    }

    /// False for a member of a gather that has failed, and for an input that a check has not run.
    pub fn is_present(&self) -> bool {
        self.reader.evaluation.done(self.id).is_some()
    }

    pub fn load<T: Decode>(&self) -> anyhow::Result<Handle<T>> {
        self.reader.loader.load(self.reader.evaluation.required_output(self.id)?)
    }

    pub fn frame(&self) -> anyhow::Result<Frame> {
        self.reader.evaluation.artifact(self.id)?.frame()
    }

    /// Its sweep values by column.
    ///
    /// # Panics
    /// Unless the reader is a gather: only then are labels in the key.
    pub fn labels(&self) -> Vec<(&str, Scalar)> {
        let graph = self.reader.evaluation.graph;
        assert!(graph.step_of(self.reader.id).gathers, "labels are not in this key");
        let step = graph.step_of(self.id);
        step.labels.of(self.id - step.cells.start).collect()
    }

    /// # Panics
    /// Unless the reader declares [`Declaration::reads_lineage`].
    pub fn declaration(&self) -> &Declaration {
        let graph = self.reader.evaluation.graph;
        assert!(
            graph.recipe(self.reader.id).method.declaration.reads_lineage,
            "the lineage is not in this key"
        );
        &graph.recipe(self.id).method.declaration
    }

    /// Equal for cells that are one computation.
    ///
    /// # Panics
    /// Unless the reader declares [`Declaration::reads_lineage`].
    pub fn key(&self) -> Key {
        self.declaration();
        self.reader.evaluation.key(self.id).expect("a cell upstream has ended")
    }

    /// The cells of the steps in its `from`.
    ///
    /// # Panics
    /// Unless the reader declares [`Declaration::reads_lineage`].
    pub fn inputs(&self) -> Vec<Self> {
        let graph = self.reader.evaluation.graph;
        let count = if self.declaration().is_gather() {
            usize::MAX
        } else {
            graph.step_of(self.id).from.len()
        };
        graph.inputs(self.id).take(count).map(|id| Self { reader: self.reader, id }).collect()
    }

    /// Runs it again on freshly decoded inputs, so that it shares no work with any other cell, and
    /// returns the CPU time of the method alone. For an outside command, which must not run twice,
    /// it is the wall time that was recorded.
    pub fn time_alone(&self) -> anyhow::Result<Duration> {
        let evaluation = self.reader.evaluation;
        if evaluation.graph.recipe(self.id).command().is_some() {
            return Ok(evaluation.provenance(self.id).unwrap_or_default().wall);
        }
        let loader = Loader::new(evaluation.cache, 1);
        let decoded = |input| {
            loader.load_with(
                evaluation.required_output(input)?,
                evaluation.graph.step_of(input).kind.decode,
            )
        };
        let _inputs =
            evaluation.graph.inputs(self.id).map(decoded).collect::<anyhow::Result<Vec<_>>>()?;
        let cell = Cell::new(evaluation, &loader, self.id, self.reader.run);
        let one_core = Cores::new(1, evaluation.surroundings.cancellation.clone());
        let (output, time) = one_core.work(|| cell.execute());
        output.map(|_| time)
    }
}
