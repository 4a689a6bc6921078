//! What a result depends on outside its study, such as the version of an installed program.

use std::collections::BTreeMap;
use std::sync::{Mutex, OnceLock};

use foldhash::HashMap;
use knobwise_cache::Key;
use knobwise_wording::refuse;

use crate::key::Fingerprint;
use crate::{Cell, CellId, Evaluation, RunId, lock};

/// Values by name, such as a digest for ``program `zstd` on host:lab``. They are part of a cell's key.
pub type Facts = BTreeMap<String, String>;

#[derive(Default)]
pub(crate) struct KnownFacts {
    /// Each cell is asked once for each key that it has without them, so it runs with those of its key.
    of_cells: Mutex<HashMap<CellId, (Key, Facts)>>,
    recorded: OnceLock<Facts>,
}

impl Evaluation<'_> {
    pub(crate) fn key_with_facts(&self, cell: CellId, key: Key) -> Key {
        let recipe = self.graph.recipe(cell);
        if !recipe.method.declaration.has_facts {
            return key;
        }
        let known = lock(&self.facts.of_cells).get(&cell).filter(|known| known.0 == key).cloned();
        let facts = known.map(|(_, facts)| facts).or_else(|| {
            let view = Cell::new(self, &self.loader, cell, RunId::default());
            // The cell will report an error itself, when it runs.
            let facts = recipe.method.code.facts(&view).ok()?;
            lock(&self.facts.of_cells).insert(cell, (key, facts.clone()));
            Some(facts)
        });
        Fingerprint::new("facts").add(&key).add(&facts).finish()
    }

    /// Those in the key of a cell, once it has one.
    pub fn facts_of(&self, cell: CellId) -> Option<Facts> {
        lock(&self.facts.of_cells).get(&cell).map(|(_, facts)| facts.clone())
    }

    /// Those of all cells that have a key.
    pub fn facts(&self) -> Facts {
        lock(&self.facts.of_cells).values().flat_map(|(_, facts)| facts.clone()).collect()
    }

    /// The latest value of each fact in any run that the cache knows of.
    pub fn recorded_facts(&self) -> &Facts {
        self.facts.recorded.get_or_init(|| (self.surroundings.recorded_facts)(self.cache))
    }
}

impl Cell<'_> {
    /// What [`crate::Method::facts`] said when the cell got its key.
    pub fn facts(&self) -> anyhow::Result<Facts> {
        if let Some(facts) = self.evaluation.facts_of(self.id) {
            return Ok(facts);
        }
        self.evaluation.graph.recipe(self.id).method.code.facts(self)?;
        refuse!("the program or its input changed during the run"; "run again")
    }

    /// The value that an imported study had where it was exported.
    pub fn pinned_fact(&self, name: &str) -> Option<String> {
        self.evaluation.graph.pinned_facts.get(name).cloned()
    }

    /// The value in the latest run that had one, for a fact that cannot be seen from here.
    pub fn recorded_fact(&self, name: &str) -> Option<String> {
        self.evaluation.recorded_facts().get(name).cloned()
    }
}
