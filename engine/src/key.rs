//! Keys. A cell's key covers its method and version, its parameters, the content of its files and
//! the digests of its inputs. Unless it reads its lineage, it does not cover their keys, so a rerun
//! stops spreading where a result comes out the same.

use std::io::{BufWriter, Write};

use knobwise_cache::{Digest, FORMAT, Key};
use serde::Serialize;

use crate::{Arguments, CellId, Declaration, Graph};

/// Hashes values in postcard's encoding, which puts a length before everything of variable size.
pub struct Fingerprint(BufWriter<blake3::Hasher>);

impl Fingerprint {
    pub fn new(purpose: &str) -> Self {
        let mut fingerprint = Self(BufWriter::with_capacity(1 << 14, blake3::Hasher::new()));
        fingerprint.add(&(FORMAT, purpose));
        fingerprint
    }

    pub fn add(&mut self, value: &(impl Serialize + ?Sized)) -> &mut Self {
        postcard::to_io(value, Unflushed(&mut self.0)).expect("hashing cannot fail");
        self
    }

    /// Like [`Self::add`], for many in a row.
    pub fn add_hash(&mut self, hash: Option<&[u8; 32]>) -> &mut Self {
        self.0.write_all(hash.unwrap_or(&[0; 32])).expect("hashing cannot fail");
        self
    }

    pub fn finish(&mut self) -> Key {
        self.0.flush().expect("hashing cannot fail");
        self.0.get_ref().finalize().into()
    }
}

/// postcard flushes after every value, which would leave BLAKE3 only scraps to work on.
struct Unflushed<'a>(&'a mut BufWriter<blake3::Hasher>);

impl Write for Unflushed<'_> {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        self.0.write(bytes)
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

pub(crate) fn of_recipe(declaration: &Declaration, arguments: &Arguments) -> Digest {
    let mut bytes = Vec::with_capacity(256);
    let write = |bytes: &mut Vec<u8>| -> serde_json::Result<()> {
        // JSON, since postcard would not tell 1 from true. Its values end unambiguously too.
        let method = (FORMAT, declaration.stage, declaration.method_name(), declaration.version);
        serde_json::to_writer(&mut *bytes, &method)?;
        arguments.arguments().iter().try_for_each(|argument| {
            let files: Vec<_> = argument.files.iter().map(|file| file.digest.to_string()).collect();
            serde_json::to_writer(&mut *bytes, &(argument.name, &argument.value, files))
        })
    };
    write(&mut bytes).expect("writing to a vector cannot fail");
    Digest::of(&bytes)
}

/// `known` gives the key and output of a cell upstream, unless it failed.
pub(crate) fn of_cell(
    graph: &Graph,
    cell: CellId,
    descent: Option<Key>,
    known: impl Fn(CellId) -> Option<(Key, Digest)>,
) -> Key {
    let recipe = graph.recipe(cell);
    let mut hasher = blake3::Hasher::new();
    hasher.update(recipe.digest.as_bytes());
    if graph.step_of(cell).gathers {
        let inputs: Vec<_> = graph.inputs(cell).collect();
        hasher.update(
            of_table(graph, &inputs, |input| known(input).map(|(_, output)| output)).as_bytes(),
        );
    } else {
        for (_, output) in graph.inputs(cell).filter_map(&known) {
            hasher.update(output.as_bytes());
        }
    }
    if let Some(descent) = descent {
        hasher.update(descent.as_bytes());
    }
    if recipe.method.declaration.reads_lineage {
        let mut lineage = Fingerprint::new("lineage");
        for ancestor in graph.with_ancestors(graph.inputs(cell)) {
            lineage.add(&known(ancestor).map(|(key, _)| key));
        }
        hasher.update(lineage.finish().as_bytes());
    }
    hasher.finalize().into()
}

/// Covers all that the table of `cells` shows: labels, results, and the holes left by failures.
pub(crate) fn of_table(
    graph: &Graph,
    cells: &[CellId],
    output: impl Fn(CellId) -> Option<Digest>,
) -> Key {
    let mut fingerprint = Fingerprint::new("table");
    let parts: Vec<_> = graph.by_step(cells).collect();
    for (step, cells) in &parts {
        fingerprint.add(&(parts.len() > 1).then_some(&step.name)).add(&cells.len());
        let rows: Vec<_> = cells.iter().map(|cell| cell - step.cells.start).collect();
        // One column at a time, and by value: codes shift when a sweep grows elsewhere.
        for position in 0..step.labels.columns.len() {
            fingerprint.add(&Some(step.labels.to_column(position, &rows)));
        }
        fingerprint.add(&None::<()>);
        for &cell in *cells {
            fingerprint.add_hash(output(cell).as_ref().map(Digest::as_bytes));
        }
    }
    fingerprint.finish()
}
