//! How much of an outside program a run would start.

use std::collections::{BTreeMap, BTreeSet};

use super::{Ground, Performance, Take};
use crate::{Cell, CellId, Evaluation, RunId};

/// Each by an identity, since cells may share them.
#[derive(Clone, Debug, Default)]
pub struct Work {
    pub runs: BTreeSet<u128>,
    pub builds: BTreeSet<u128>,
}

impl Evaluation<'_> {
    /// That of the measuring cells among `cells`, unless it depends on a command that has not run.
    /// What they read is computed in memory.
    pub fn work(&self, cells: &[CellId]) -> anyhow::Result<BTreeMap<CellId, Work>> {
        let (graph, mut all) = (self.graph, BTreeMap::new());
        let Some(grounds) = self.grounds(cells) else { return Ok(all) };
        let is_foreseeable = |&cell: &CellId| {
            graph.recipe(cell).measures()
                && grounds[cell] == Ground::MadeUp
                && graph.inputs(cell).all(|input| grounds[input] == Ground::Real)
        };
        let cells: Vec<_> = cells.iter().copied().filter(is_foreseeable).collect();
        let performance = Performance::new(self, &grounds, Take::First)?;
        let inputs = cells.iter().flat_map(|&cell| graph.inputs(cell));
        let staged = performance.run(&graph.with_ancestors(inputs))?;
        for cell in cells.into_iter().filter(|&cell| staged.key(cell).is_some()) {
            let view = Cell::new(&staged, &staged.loader, cell, RunId::default());
            all.extend(graph.recipe(cell).method.code.work(&view).map(|work| (cell, work)));
        }
        Ok(all)
    }
}
