//! Measurements under collection, damage, export and edits of their files.

use std::fs;

use knobwise_cache::{Access, Cache};
use knobwise_runner::history::History;

use crate::support::{STUDY, Sandbox, repository};

const PACKS: &str = ".knobwise/format-1/packs";
const DROP: [&str; 3] = ["cache", "gc", "--drop-measurements"];

/// Each run gives a new value: the number of runs so far.
fn campaign() -> Sandbox {
    let sandbox = Sandbox::with_study(
        "steps:
  space: {stage: load, model: {options: {n: {first: 1, last: 5}}}}
  timed: {stage: measure, from: space, command: [sh, job.sh, '{n}'], files: job.sh, parse: {v: 'v= *([0-9]+)'}, target: v, repeat: 1}",
    );
    sandbox.write("job.sh", "echo $1 >> log; echo v=$(wc -l < log)");
    sandbox
}

fn runs(sandbox: &Sandbox) -> usize {
    sandbox.read("log").lines().count()
}

fn pack_file(sandbox: &Sandbox, extension: &str) -> (String, Vec<u8>) {
    let (name, bytes) =
        sandbox.files(PACKS).into_iter().find(|(name, _)| name.ends_with(extension)).unwrap();
    (format!("{PACKS}/{name}"), bytes)
}

#[test]
fn gc_drops_exactly_the_runs_that_no_kept_run_uses() {
    let sandbox = campaign();
    sandbox.run(&[]);
    sandbox.edit(STUDY, "last: 5", "last: 3").run(&[]);
    assert_eq!(sandbox.ran(&[]), "");
    for _twice in 0..2 {
        sandbox.knobwise(&DROP).succeeds();
    }
    sandbox.run(&["--set", "timed.average=mean"]);
    assert_eq!(runs(&sandbox), 5);
    sandbox.edit(STUDY, "last: 3", "last: 5").run(&[]);
    assert_eq!(runs(&sandbox), 5 + 2);
}

#[test]
fn gc_keeps_the_runs_that_a_failed_cell_has_recalled() {
    let sandbox = campaign();
    let script = sandbox.read("job.sh");
    sandbox.write("job.sh", format!("[ -e edit ] && echo >> job.sh\n{script}")).run(&[]);
    let script = sandbox.read("job.sh");
    sandbox.write("edit", "").edit(STUDY, "repeat: 1", "repeat: 2");
    sandbox.knobwise(&["run", STUDY]).exits(1).says("job.sh: changed during the run");
    sandbox.knobwise(&DROP).succeeds();
    fs::remove_file(sandbox.path("edit")).unwrap();
    sandbox.write("job.sh", script).run(&[]);
    assert_eq!(runs(&sandbox), 5 + 1 + 5);
}

#[test]
fn gc_keeps_the_runs_that_a_result_of_0_2_0_may_use() {
    let (sandbox, archive) = (Sandbox::new(), repository("tests/fixtures/format-1.tar.gz"));
    sandbox.knobwise(&["cache", "import", archive.to_str().unwrap()]).succeeds();
    // Makes them the work of no kept run, as if the kept one had found its results cached.
    let cache = Cache::open(&sandbox.path(".knobwise"), Access::Write).unwrap();
    let mut later = History::load(&cache).runs.pop().unwrap();
    later.id.0 += 1;
    cache.put_journal(&later.to_bytes()).and_then(|()| cache.seal()).unwrap();
    drop(cache);
    sandbox.knobwise(&DROP).succeeds().prints("removed 0 results (0 B) and the records of 1 run");
}

#[test]
fn an_archive_carries_runs_that_another_study_made() {
    let sandbox = campaign();
    sandbox
        .write("first.yaml", sandbox.read(STUDY).replace("repeat: 1", "repeat: 1, average: min"));
    sandbox.knobwise(&["run", "first.yaml"]).succeeds();
    sandbox.run(&[]);
    sandbox.knobwise(&["cache", "export", STUDY, "a.tgz"]).succeeds();
    sandbox.knobwise(&["cache", "import", "a.tgz", "copy"]).succeeds();
    sandbox.knobwise(&["run", "copy/study.yaml", "--set", "timed.average=max"]).succeeds();
    assert!(!sandbox.path("copy/log").exists());
}

#[test]
fn lost_measurements_are_called_so_and_their_last_table_is_set_aside() {
    for harm in ["delete", "overwrite", "unlist", "remove the cache"] {
        let sandbox = campaign();
        sandbox.run(&[]);
        let table = sandbox.read("results/study/timed.csv");
        let (blobs, bytes) = pack_file(&sandbox, "blobs");
        match harm {
            "delete" => fs::remove_file(sandbox.path(&blobs)),
            "overwrite" => fs::write(sandbox.path(&blobs), vec![7; bytes.len()]),
            "unlist" => fs::remove_file(sandbox.path(&pack_file(&sandbox, "index").0)),
            _ => fs::remove_dir_all(sandbox.path(".knobwise")),
        }
        .unwrap();
        let reply = sandbox.knobwise(&["run", STUDY]).succeeds().says("the cache has lost");
        if matches!(harm, "delete" | "overwrite") {
            reply.says("5 measurements were lost and are measured anew");
        }
        sandbox.edit(STUDY, "repeat: 1", "repeat: 2").run(&[]);
        let tables = sandbox.tables("results/study");
        let (name, kept) = tables.first_key_value().unwrap();
        assert!(name.starts_with("earlier-") && *kept == table && tables.len() == 2, "{harm}");
    }
}

#[test]
fn gc_spares_blobs_whose_index_can_still_be_restored() {
    for is_deleted in [true, false] {
        let sandbox = campaign();
        sandbox.run(&[]);
        let (index, backup) = pack_file(&sandbox, "index");
        match is_deleted {
            true => fs::remove_file(sandbox.path(&index)).unwrap(),
            false => drop(sandbox.write(&index, &backup[..20])),
        }
        sandbox.knobwise(&["cache", "gc"]).exits(1).says("nothing was removed");
        for _twice in 0..2 {
            sandbox.knobwise(&DROP).succeeds().says(".blobs is kept");
        }
        sandbox.write(&index, backup);
        assert_eq!(sandbox.ran(&[]), "");
    }
}

#[test]
fn nothing_made_after_an_edit_is_filed_under_the_old_content() {
    let sandbox = campaign();
    sandbox.edit(STUDY, "files: job.sh", "files: [job.sh, input]").write("input", "100");
    let script =
        "echo $1 >> log; [ $(wc -l < log) -eq 3 ] && printf 999 > input; echo v=$(cat input)";
    sandbox.write("job.sh", script);
    sandbox.knobwise(&["run", STUDY]).exits(1).says("input: changed during the run");
    sandbox.write("input", "100").run(&[]);
    assert!(sandbox.show("timed").iter().all(|row| row["v"] == 100.0));
    assert_eq!(runs(&sandbox), 3 + 3);
}

#[test]
fn nor_is_the_table_of_a_command() {
    let sandbox = Sandbox::with_study(
        "steps:
  data: {stage: synthesize, system: dataset-4}
  top: {stage: command, method: table, from: data, files: [job.sh, input], command: [sh, job.sh, '{input}', '{output}']}",
    );
    sandbox.write("job.sh", r#"mkdir once && printf 'v\n999\n' > input; cp input "$2""#);
    sandbox.write("input", "v\n100\n");
    sandbox.knobwise(&["run", STUDY]).exits(1).says("input: changed during the run");
    sandbox.write("input", "v\n100\n").run(&[]);
    assert_eq!(sandbox.show("top")[0]["v"], 100);
}
