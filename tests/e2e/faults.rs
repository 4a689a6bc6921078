//! Signals, concurrent runs, damage and disks that refuse.

use std::fs;
use std::io::Write;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::time::Instant;

use knobwise_numeric::Random;

use crate::support::{Reply, Running, STUDY, Sandbox, wait_until};
use crate::toy;

const PACKS: &str = ".knobwise/format-1/packs";

fn start(sandbox: &Sandbox, arguments: &[&str]) -> Running {
    Running::start(
        sandbox
            .command(&[&["run", STUDY], arguments].concat())
            .stdout(Stdio::null())
            .stderr(Stdio::null()),
    )
}

#[test]
fn ctrl_c_stops_inside_a_long_cell_and_keeps_what_has_finished() {
    let sandbox = toy::with_times(
        "steps:
  data: {stage: load, measurements: times.csv, target: time}
  endless: {stage: discover, from: data, method: syflow, epochs: 1000000, subgroups: 100}",
    );
    let mut run = start(&sandbox, &[]);
    wait_until(|| sandbox.knobwise(&["show", STUDY, "data"]).status == 0);
    run.signal("INT");
    assert_eq!(run.wait().unwrap().code(), Some(130));
    sandbox.knobwise(&["cache", "gc"]).succeeds();
    assert_eq!(
        sandbox.ran(&["--set", "endless.epochs=8", "--set", "endless.subgroups=1"]),
        "endless 1"
    );
}

#[test]
fn after_a_kill_at_any_moment_a_plain_rerun_gives_the_same_bytes() {
    let sandbox = toy::many_cells(20);
    let start_time = Instant::now();
    sandbox.run(&["--cache", "calm-cache", "--out", "calm"]);
    let duration = start_time.elapsed();
    let mut random = Random::new(1, "kills");
    for moment in 0..50 {
        let mut run = start(&sandbox, &[]);
        std::thread::sleep(duration.mul_f64(1.1 * random.unit()));
        run.kill().and_then(|()| run.wait()).unwrap();
        let rerun = sandbox.knobwise(&["run", STUDY]).succeeds();
        assert!(!rerun.stderr.contains("warning"), "moment {moment}: {}", rerun.stderr);
        assert_eq!(sandbox.files("results/study"), sandbox.files("calm"), "moment {moment}");
        for folder in [".knobwise", "results"] {
            fs::remove_dir_all(sandbox.path(folder)).unwrap();
        }
    }
}

#[test]
fn runs_share_a_cache_while_it_is_collected() {
    let sandbox = toy::many_cells(30);
    sandbox.run(&["--cache", "calm-cache", "--out", "calm"]);
    sandbox.run(&["--set", "forest.trees=2"]);
    let outs = ["one", "two", "two"];
    let mut runs = outs.map(|out| start(&sandbox, &["--out", out]));
    while runs.iter_mut().any(|run| run.try_wait().unwrap().is_none()) {
        let collection = sandbox.knobwise(&["cache", "gc"]);
        assert!(collection.status == 0 || collection.stderr.contains("in use"), "{collection:?}");
    }
    for (mut run, out) in runs.into_iter().zip(outs) {
        assert!(run.wait().unwrap().success());
        assert_eq!(sandbox.files(out), sandbox.files("calm"));
    }
    sandbox.knobwise(&["cache", "verify"]).succeeds();
    assert_eq!(sandbox.ran(&[]), "");
}

#[test]
fn damage_is_reported_and_recomputed_never_served() {
    let mut random = Random::new(1, "damage");
    for (extension, harm) in ["blobs", "index"]
        .into_iter()
        .flat_map(|file| ["flip", "flip", "cut", "delete"].map(|harm| (file, harm)))
    {
        let sandbox = toy::finished();
        let (files, drawn) = (sandbox.files("results/study"), sandbox.show("drawn"));
        let (name, mut bytes) =
            sandbox.files(PACKS).into_iter().find(|(name, _)| name.ends_with(extension)).unwrap();
        let (path, at) = (sandbox.path(PACKS).join(name), random.below(bytes.len()));
        bytes[at] ^= 4;
        match harm {
            "flip" => fs::write(path, bytes),
            "cut" => fs::write(path, &bytes[..at]),
            _ => fs::remove_file(path),
        }
        .unwrap();
        sandbox.knobwise(&["cache", "verify"]).exits(1).prints("damaged: ");
        sandbox.run(&["--out", "mended"]);
        assert_eq!(
            (sandbox.files("mended"), sandbox.show("drawn")),
            (files, drawn),
            "{harm} {extension} at {at}"
        );
        sandbox.knobwise(&["cache", "verify"]).succeeds();
    }
}

#[test]
fn a_run_mends_a_damaged_input_that_it_meets() {
    let sandbox = toy::finished();
    let (name, mut bytes) =
        sandbox.files(PACKS).into_iter().find(|(name, _)| name.ends_with("blobs")).unwrap();
    let data = bytes.windows(8).position(|window| window == b"dataset\0").unwrap();
    bytes[data + 12] ^= 1;
    fs::write(sandbox.path(PACKS).join(name), bytes).unwrap();
    sandbox.edit(STUDY, "trees: 5", "trees: 6");
    sandbox.knobwise(&["run", STUDY]).succeeds().says("the cache is damaged");
    sandbox.run(&["--cache", "cold-cache", "--out", "cold"]);
    assert_eq!(sandbox.files("results/study"), sandbox.files("cold"));
}

/// No file may grow past 2 KiB, so a write fails half done, as on a full disk.
fn cramped(sandbox: &Sandbox, arguments: &[&str]) -> Reply {
    let script = ["-c", "ulimit -f 4; exec \"$@\"", "sh", env!("CARGO_BIN_EXE_knobwise")];
    Reply::of(Command::new("sh").args(script).args(arguments).current_dir(sandbox.path("")))
}

#[test]
fn a_collection_that_fails_leaves_no_copy() {
    let sandbox = toy::finished();
    let packs = sandbox.files(PACKS);
    cramped(&sandbox, &["cache", "gc"]).exits(2).says("cannot write to the cache");
    assert_eq!(sandbox.files(PACKS), packs);
}

/// Opening a pipe waits for its other end, which holds a command up in the middle of its work.
fn make_pipe(sandbox: &Sandbox, name: &str) {
    Reply::of(Command::new("mkfifo").arg(sandbox.path(name))).succeeds();
}

#[test]
fn ctrl_c_leaves_no_staged_result_file() {
    let (sandbox, staging) = (toy::many_cells(2), "results/study/.knobwise-staging");
    fs::create_dir_all(sandbox.path("results/study")).unwrap();
    make_pipe(&sandbox, "results/study/report.html");
    let mut run = start(&sandbox, &[]);
    wait_until(|| sandbox.path(staging).join("ranking.csv").exists());
    run.signal("INT");
    assert_eq!(run.wait().unwrap().code(), Some(130));
    assert_eq!(fs::read_dir(sandbox.path("results/study")).unwrap().count(), 1);
}

#[test]
fn ctrl_c_leaves_nothing_of_an_import() {
    let sandbox = toy::finished();
    sandbox.knobwise(&["cache", "export", STUDY, "a.tgz"]).succeeds();
    let archive = fs::read(sandbox.path("a.tgz")).unwrap();
    make_pipe(&sandbox, "pipe");
    let mut import = Running::start(&mut sandbox.command(&["cache", "import", "pipe", "copy"]));
    let mut pipe = fs::File::create(sandbox.path("pipe")).unwrap();
    pipe.write_all(&archive[..archive.len() - 4]).unwrap();
    let entries = || fs::read_dir(sandbox.path("copy")).into_iter().flatten().flatten();
    wait_until(|| entries().any(|staging| staging.path().join(STUDY).exists()));
    import.signal("INT");
    assert_eq!(import.wait().unwrap().code(), Some(130));
    assert_eq!(entries().count(), 0);
}

#[test]
fn a_full_disk_leaves_the_cache_and_the_results_whole() {
    let sandbox = toy::many_cells(10);
    sandbox.run(&[]);
    let results = sandbox.files("results/study");
    let cramped = |more: &[&str]| cramped(&sandbox, &[&["run", STUDY], more].concat());
    cramped(&["--set", "forest.trees=3"]).exits(2).says("cannot write to the cache");
    sandbox.knobwise(&["cache", "verify"]).succeeds();
    sandbox.run(&["--set", "forest.trees=3", "--out", "elsewhere"]);
    cramped(&["--set", "forest.trees=3"]).exits(2).says("cannot write");
    assert_eq!(sandbox.files("results/study"), results);
    assert_eq!(sandbox.ran(&[]), "");
}

#[test]
fn a_read_only_cache_can_be_shown_but_not_run() {
    let sandbox = toy::finished();
    let (cache, results) = (sandbox.files(PACKS), sandbox.files("results/study"));
    // Permissions do not bind root, so then the command runs as nobody, from where nobody may read it.
    let is_root = sandbox.path("").metadata().unwrap().uid() == 0;
    Command::new("cp").arg(env!("CARGO_BIN_EXE_knobwise")).arg(sandbox.path("")).status().unwrap();
    for (folder, mode) in [("", 0o755), (PACKS, 0o555)] {
        fs::set_permissions(sandbox.path(folder), fs::Permissions::from_mode(mode)).unwrap();
    }
    let knobwise = |arguments: &[&str]| {
        let mut command = Command::new(sandbox.path("knobwise"));
        if is_root {
            command.uid(65534);
        }
        Reply::of(command.args(arguments).current_dir(sandbox.path("")))
    };
    knobwise(&["show", STUDY, "error"]).succeeds();
    knobwise(&["run", STUDY, "--set", "forest.trees=6"]).exits(2).says("cannot write to the cache");
    assert_eq!((sandbox.files(PACKS), sandbox.files("results/study")), (cache, results));
    fs::set_permissions(sandbox.path(PACKS), fs::Permissions::from_mode(0o755)).unwrap();
}

#[test]
fn a_newer_format_is_refused_by_name_and_untouched() {
    let sandbox = toy::with_times(toy::TOY_STUDY);
    sandbox.write(".knobwise/format-9/anything", "later");
    for command in [&["run", STUDY][..], &["plan", STUDY], &["cache", "gc"], &["cache", "verify"]] {
        sandbox.knobwise(command).exits(2).says("format 9");
    }
    assert_eq!(fs::read_dir(sandbox.path(".knobwise")).unwrap().count(), 1);
}
