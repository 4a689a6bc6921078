//! What users have stored opens whole in every later release. Never regenerate these fixtures.

use knobwise_cache::{Access, Cache, Digest};
use knobwise_engine::{Evaluation, Graph};
use knobwise_runner::history::History;

use crate::support::{Sandbox, repository};

/// A step's name, and the CSV of each of its cells.
type StepTables = (String, Vec<Vec<u8>>);

/// Imports an archive, and reads all that it holds.
fn tables_of(archive: &str) -> (Sandbox, Vec<StepTables>) {
    let (sandbox, archive) = (Sandbox::new(), repository("tests/fixtures").join(archive));
    sandbox.knobwise(&["cache", "import", archive.to_str().unwrap()]).succeeds();
    sandbox.knobwise(&["cache", "verify"]).succeeds();
    sandbox.knobwise(&["cache", "gc"]).succeeds().prints("removed 0 results");
    let tables = stored_tables(&sandbox);
    (sandbox, tables)
}

/// Read through the last run's record, since a later release may have other keys for its study.
fn stored_tables(sandbox: &Sandbox) -> Vec<StepTables> {
    let cache = Cache::open(&sandbox.path(".knobwise"), Access::Read).unwrap();
    let (graph, registry) = (Graph::new(sandbox.path("")), knobwise_stages::registry());
    let evaluation = Evaluation::new(&graph, &cache, Default::default());
    let run = History::load(&cache).runs.pop().unwrap();
    let mut tables = Vec::new();
    for step in &run.steps {
        let manifest = run.manifest(&cache, &step.name).unwrap();
        assert_eq!(manifest.keys().count(), step.counts.cells);
        let kind = registry.kind(&manifest.kind).unwrap();
        let table =
            |key| evaluation.frame_of(cache.record(&key).unwrap().output, kind).unwrap().to_csv();
        tables.push((step.name.clone(), manifest.keys().map(table).collect()));
    }
    tables
}

#[test]
fn derived_tables_that_refer_to_their_inputs_read_as_those_that_were_stored_whole() {
    let (sandbox, whole) = tables_of("derived-1.tar.gz");
    sandbox.knobwise(&["run", "derived-1.yaml"]).succeeds().says("9 ran, 0 cached");
    sandbox.knobwise(&["cache", "gc"]).succeeds();
    assert_eq!(stored_tables(&sandbox), whole);
}

#[test]
fn an_archive_and_cache_of_format_1_open_whole() {
    let (sandbox, tables) = tables_of("format-1.tar.gz");
    sandbox.knobwise(&["check", "format-1.yaml"]).succeeds();
    let line = |(step, cells): &(String, Vec<Vec<u8>>)| {
        format!("{:.16} {step}\n", Digest::of(&cells.concat()))
    };
    assert_eq!(
        tables.iter().map(line).collect::<String>(),
        include_str!("../fixtures/format-1.txt")
    );
}

/// `learners-1.txt` has a line for each prediction that release 0.2.0 showed: the sums of its values
/// and bounds, each weighted by its row's number.
#[test]
fn the_predictions_of_release_0_2_keep_their_numbers_with_every_learner() {
    let mut sums = Vec::new();
    for table in tables_of("learners-1.tar.gz").1.into_iter().flat_map(|(_, cells)| cells) {
        let table = String::from_utf8(table).unwrap();
        let rows: Vec<Vec<&str>> = table.lines().map(|line| line.split(',').collect()).collect();
        if let Some(marks) = rows[0].iter().position(|name| *name == "measured") {
            for column in (marks - 1..rows[0].len()).filter(|&column| column != marks) {
                let weighted = |row: usize| row as f64 * rows[row][column].parse::<f64>().unwrap();
                sums.push((1..rows.len()).map(weighted).sum::<f64>());
            }
        }
    }
    let expected: Vec<&str> =
        include_str!("../fixtures/learners-1.txt").split_whitespace().collect();
    assert_eq!(sums.len(), expected.len());
    for (sum, expected) in sums.iter().zip(expected) {
        assert!(
            (sum / expected.parse::<f64>().unwrap() - 1.0).abs() < 1e-12,
            "{sum} for {expected}"
        );
    }
}
