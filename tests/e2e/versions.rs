//! A method whose output changes must change its version, or caches would serve stale results.
//!
//! `fixtures/digests.txt` holds the key and digest of each cell of `fixtures/methods.yaml`. After a
//! deliberate change, `KNOBWISE_BLESS=1` rewrites it, unless a key now has another digest.

use std::collections::BTreeMap;
use std::fs;
use std::sync::Arc;

use knobwise_cache::{Access, Digest};
use knobwise_engine::{Evaluation, RunId};
use knobwise_frame::Scalar;
use knobwise_runner::Project;

use crate::support::{Sandbox, repository};

fn rounded(evaluation: &Evaluation, cell: usize) -> Digest {
    let columns = evaluation.table(&[cell]).unwrap().columns();
    let text = |entry| {
        if let Scalar::Float(number) = entry {
            format!("{number:.5e},")
        } else {
            format!("{entry},")
        }
    };
    Digest::of(
        columns
            .iter()
            .flat_map(|column| column.values.iter().map(text))
            .collect::<String>()
            .as_bytes(),
    )
}

#[test]
fn no_output_changes_while_its_version_does_not() {
    let registry = knobwise_stages::registry();
    let study = knobwise_specs::Study::load(&repository("tests/fixtures/methods.yaml"), &[]);
    let mut project = study
        .and_then(|study| Project::compile(study, &registry))
        .unwrap_or_else(|error| panic!("{error}"));
    let sandbox = Sandbox::new();
    project.surroundings.jobs = 2;
    project.cache_folder = sandbox.path("cache");
    let (graph, cache) = (&project.graph, project.cache(Access::Read).unwrap());
    let cells: Vec<_> = (0..graph.cell_count()).collect();
    for method in registry.methods().iter().filter(|method| !method.declaration.observes) {
        let declaration = &method.declaration;
        let is_covered = cells.iter().any(|&cell| Arc::ptr_eq(&graph.recipe(cell).method, method));
        assert!(
            is_covered
                || [Some(declaration.stage), declaration.method_name()].contains(&Some("command")),
            "add `{}` {:?} to methods.yaml",
            declaration.stage,
            declaration.method_name()
        );
    }

    let mut evaluation = project.evaluation(&cache);
    evaluation.run(&cells, RunId::default(), &|_| {}).unwrap();
    let path = repository("tests/fixtures/digests.txt");
    let recorded = fs::read_to_string(&path).unwrap();
    let known: BTreeMap<_, _> = recorded.lines().map(|line| (&line[..16], &line[17..33])).collect();
    let mut current = String::new();
    for cell in cells {
        let name = graph.describe(cell);
        let (key, output) =
            evaluation.done(cell).unwrap_or_else(|| panic!("{name}: {:?}", evaluation.fault(cell)));
        let output = if name.starts_with("inexact_") { rounded(&evaluation, cell) } else { output };
        let (key, output) = (format!("{key:.16}"), format!("{output:.16}"));
        let is_stale = known.get(key.as_str()).is_some_and(|known| *known != output);
        assert!(
            !is_stale,
            "{name} gives other bytes for the same key: raise its method's version, and say so in the changelog"
        );
        current += &format!("{key} {output} {name}\n");
    }
    if std::env::var_os("KNOBWISE_BLESS").is_some() {
        fs::write(path, current).unwrap();
    } else {
        assert!(
            current == recorded,
            "keys have changed; if that is meant, run this test with KNOBWISE_BLESS=1"
        );
    }
}
