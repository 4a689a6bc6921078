//! Finding the cells that would fail, without running any outside command.

use std::sync::Arc;

use knobwise_cache::Key;

use crate::rehearsal::Scope;
use crate::{Cell, CellId, Evaluation, Message, Outcome, RunId, message_of};

impl Evaluation<'_> {
    /// Runs the cells that only read files, and the quick ones that follow from those. Each other
    /// cell fails if its method refuses what is known by then, or in a rehearsal of the commands.
    /// Returns the cells that it ran.
    pub fn check(&mut self) -> anyhow::Result<Vec<CellId>> {
        let graph = self.graph;
        let mut is_run = Vec::with_capacity(graph.cell_count());
        for cell in 0..graph.cell_count() {
            let is_quick = graph.recipe(cell).method.declaration.is_quick;
            is_run.push(
                graph.is_source(cell)
                    || (is_quick && graph.inputs(cell).all(|input| is_run[input])),
            );
        }
        let (quick, others): (Vec<_>, Vec<_>) = (0..is_run.len()).partition(|&cell| is_run[cell]);
        self.run(&quick, RunId::default(), &|_| {})?;
        for cell in others {
            let view = Cell::new(self, &self.loader, cell, RunId::default());
            if let Err(error) = graph.recipe(cell).method.code.check_inputs(&view) {
                self.foresee_failure(cell, message_of(&error).into());
            }
        }
        self.rehearse_for(Scope::All, &Vec::from_iter(0..graph.cell_count()))?;
        Ok(quick)
    }

    pub(crate) fn foresee_failure(&self, cell: CellId, message: Arc<Message>) {
        // Nothing stores this outcome, so any key will do.
        self.outcomes[cell].get_or_init(|| Outcome::Failed { key: Key::of(&[]), message });
    }
}
