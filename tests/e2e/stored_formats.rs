//! What users have stored opens whole in every later release. Never regenerate these fixtures.

use knobwise_cache::{Access, Cache, Digest};
use knobwise_engine::history::History;
use knobwise_engine::{Evaluation, Graph};

use crate::support::{Sandbox, repository};

#[test]
fn an_archive_and_cache_of_format_1_open_whole() {
    let sandbox = Sandbox::new();
    sandbox
        .knobwise(&[
            "cache",
            "import",
            repository("tests/fixtures/format-1.tar.gz").to_str().unwrap(),
        ])
        .succeeds();
    sandbox.knobwise(&["cache", "verify"]).succeeds();
    sandbox.knobwise(&["cache", "gc"]).succeeds().prints("removed 0 results");
    sandbox.knobwise(&["check", "format-1.yaml"]).succeeds();

    // Read through the run's record, since a later release may have other keys for this study.
    let cache = Cache::open(&sandbox.path(".knobwise"), Access::Read).unwrap();
    let (graph, registry) = (Graph::new(sandbox.path("")), knobwise_stages::registry());
    let evaluation = Evaluation::new(&graph, &cache, 1);
    let run = History::load(&cache).runs.pop().unwrap();
    let mut tables = String::new();
    for step in &run.steps {
        let manifest = run.manifest(&cache, &step.name).unwrap();
        assert_eq!(manifest.keys().count(), step.counts.cells);
        let kind = registry.kind(&manifest.kind).unwrap();
        let table =
            |key| evaluation.frame_of(cache.record(&key).unwrap().output, kind).unwrap().to_csv();
        tables += &format!(
            "{:.16} {}\n",
            Digest::of(&manifest.keys().flat_map(table).collect::<Vec<_>>()),
            step.name
        );
    }
    assert_eq!(tables, include_str!("../fixtures/format-1.txt"));
}
