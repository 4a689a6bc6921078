//! Runs of another program or another machine are never served, and never lost.

use std::os::unix::fs::PermissionsExt;
use std::process::{Command, Stdio};

use crate::support::{Reply, Running, STUDY, Sandbox, number, ran, repository, wait_until};

fn study(command: &str, more: &str) -> Sandbox {
    Sandbox::with_study(&format!(
        "steps:
  space: {{stage: load, model: {{options: {{n: [1, 2]}}}}}}
  measured: {{stage: measure, from: space, command: {command}, parse: {{v: '(\\d+)'}}, target: v, repeat: 1, {more}}}"
    ))
}

fn install(sandbox: &Sandbox, name: &str, script: &str) {
    sandbox.write(name, format!("#!/bin/sh\necho ran >> log\n{script}\n"));
    std::fs::set_permissions(sandbox.path(name), PermissionsExt::from_mode(0o755)).unwrap();
}

/// With the sandbox's `bin` first in `PATH`.
fn knobwise(sandbox: &Sandbox, arguments: &[&str]) -> Reply {
    let path = format!("{}:{}", sandbox.path("bin").display(), std::env::var("PATH").unwrap());
    Reply::of(sandbox.command(arguments).env("PATH", path))
}

/// The values after a run, and how often the program ran in it.
fn values_and_runs(sandbox: &Sandbox, study: &str) -> (Vec<f64>, usize) {
    sandbox.write("log", "");
    knobwise(sandbox, &["run", study]).succeeds();
    let rows = knobwise(sandbox, &["show", study, "measured", "--json"]).succeeds().json();
    let values = rows.as_array().unwrap().iter().map(|row| number(row, "v")).collect();
    (values, sandbox.read("log").lines().count())
}

#[test]
fn an_upgraded_program_is_measured_afresh_and_the_old_runs_stay() {
    for command in [
        "[prog1]",
        "[BIN/prog1]",
        "[nice, -n, 1, prog1]",
        "[sh, -c, 'prog1 | cat']",
        "['prog{n}']",
        "[timeout, -s, KILL, 99, prog1]",
        "[env, PATH=BIN, prog1]",
        "[sh, job.sh], files: job.sh",
    ] {
        let sandbox = study(command, "");
        let text = sandbox.read(STUDY).replace("BIN", sandbox.path("bin").to_str().unwrap());
        sandbox.write(STUDY, text).write("job.sh", "# Runs it.\nprog1 | cat");
        let upgrade =
            |script| ["bin/prog1", "bin/prog2"].map(|name| install(&sandbox, name, script));
        upgrade("echo 100");
        assert_eq!(values_and_runs(&sandbox, STUDY), (vec![100.0; 2], 2), "{command}");
        upgrade("echo 5");
        knobwise(&sandbox, &["plan", STUDY]).succeeds().prints("the program `").prints("prog1` ");
        assert_eq!(values_and_runs(&sandbox, STUDY), (vec![5.0; 2], 2), "{command}");
        upgrade("echo 100");
        sandbox.edit(STUDY, "repeat: 1", "repeat: 1, average: mean");
        assert_eq!(values_and_runs(&sandbox, STUDY), (vec![100.0; 2], 0), "{command}");
    }
}

#[test]
fn a_program_or_file_that_changes_during_a_campaign_leaves_no_run_under_its_old_version() {
    let sandbox = study("[prog]", "files: input");
    let script = "if rm edit; then echo 999 > input; fi; if rm upgrade; then echo >> bin/prog; fi; cat input";
    install(&sandbox, "bin/prog", script);
    for change in ["edit", "upgrade"] {
        sandbox.write("input", "100").write(change, "");
        knobwise(&sandbox, &["run", STUDY]).exits(1).says("changed during the run");
    }
    assert_eq!(values_and_runs(&sandbox, STUDY), (vec![100.0; 2], 2));
}

fn on_one_core(sandbox: &Sandbox, arguments: &[&str]) -> Reply {
    let mut command = Command::new("taskset");
    command.args(["-c", "0", env!("CARGO_BIN_EXE_knobwise")]).args(arguments);
    Reply::of(command.current_dir(sandbox.path("")))
}

#[test]
#[ignore = "needs taskset and two cores"]
fn other_hardware_is_another_machine() {
    let sandbox = study("[nproc]", "");
    on_one_core(&sandbox, &["run", STUDY]).succeeds();
    assert!(values_and_runs(&sandbox, STUDY).0.iter().all(|&cores| cores > 1.0));

    sandbox.edit(STUDY, "repeat: 1", "repeat: 1, machine: lab").run(&[]);
    assert_eq!(ran(&on_one_core(&sandbox, &["run", STUDY, "--json"]).succeeds().json()), "");
    let more = on_one_core(&sandbox, &["run", STUDY, "--set", "measured.repeat=2"]);
    more.exits(1).says("other hardware");
}

#[test]
fn an_archive_needs_neither_the_program_nor_its_version() {
    let sandbox = study("[prog]", "");
    install(&sandbox, "bin/prog", "echo 100");
    knobwise(&sandbox, &["run", STUDY]).succeeds();
    knobwise(&sandbox, &["cache", "export", STUDY, "a.tar.gz"]).succeeds();
    install(&sandbox, "bin/prog", "echo 5");
    sandbox.knobwise(&["cache", "import", "a.tar.gz", "copy"]).succeeds();
    assert_eq!(values_and_runs(&sandbox, "copy/study.yaml").0, [100.0; 2]);
    let more = knobwise(&sandbox, &["run", "copy/study.yaml", "--set", "measured.repeat=2"]);
    more.exits(1).says("is not what it was measured with");

    std::fs::remove_file(sandbox.path("bin/prog")).unwrap();
    for study in [STUDY, "copy/study.yaml"] {
        sandbox.edit(study, "repeat: 1", "repeat: 1, average: max");
        assert_eq!(values_and_runs(&sandbox, study), (vec![100.0; 2], 0));
    }
}

#[test]
fn runs_from_0_2_0_count_until_the_program_changes() {
    let sandbox = Sandbox::new();
    let archive = repository("tests/fixtures/measured-0.2.0.tar.gz");
    sandbox.knobwise(&["cache", "import", archive.to_str().unwrap()]).succeeds();
    install(&sandbox, "bin/prog", "echo 5");
    assert_eq!(values_and_runs(&sandbox, STUDY), (vec![100.0; 2], 0));
    install(&sandbox, "bin/prog", "echo 6");
    assert_eq!(values_and_runs(&sandbox, STUDY), (vec![6.0; 2], 4));
}

#[test]
fn a_program_is_told_the_folder_that_it_runs_in() {
    let sandbox = study("[printenv, PWD]", "");
    sandbox.write("in7/study.yaml", sandbox.read(STUDY).replace(r"(\d+)", r"in(\d)$$"));
    assert_eq!(values_and_runs(&sandbox, "in7/study.yaml").0, [7.0; 2]);
}

#[test]
fn no_scratch_folder_outlives_an_interruption() {
    for signal in ["INT", "KILL"] {
        let sandbox = study("[sh, -c, 'touch $$0/file started; sleep 600', '{scratch}']", "");
        sandbox.write("tmp/kept", "");
        let mut command = sandbox.command(&["run", STUDY]);
        let mut run =
            Running::start(command.env("TMPDIR", sandbox.path("tmp")).stderr(Stdio::null()));
        wait_until(|| sandbox.path("started").exists());
        run.signal(signal);
        run.wait().unwrap();
        wait_until(|| sandbox.path("tmp").read_dir().unwrap().count() == 1);
    }
}
