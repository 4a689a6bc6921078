//! Shards, and job arrays on a real Slurm. `.ci/slurm` starts one.

use std::io::{BufRead, BufReader, Lines};
use std::process::{ChildStderr, Command, Stdio};

use crate::support::{Reply, Running, STUDY, Sandbox, ran, wait_until};
use crate::toy;

#[test]
fn shards_split_the_work_and_leave_only_the_gather() {
    let sandbox = toy::many_cells(12);
    sandbox.run(&["--cache", "calm-cache", "--out", "calm"]);
    let shards = ["1/3", "2/3", "3/3"].map(|shard| sandbox.ran(&["--shard", shard]));
    assert_eq!(
        shards,
        [
            "data 1, drawn 8, forest 8, error 8",
            "drawn 8, forest 8, error 8",
            "drawn 8, forest 8, error 8"
        ]
    );
    assert_eq!(sandbox.ran(&["--shard", "0/3"]), "");
    assert!(!sandbox.path("results").exists());
    sandbox.knobwise(&["cache", "gc"]).succeeds();
    assert_eq!(sandbox.ran(&[]), "ranking 1");
    assert_eq!(sandbox.files("results/study"), sandbox.files("calm"));
}

const STALLING_STEP: &str = "
  rules: {stage: command, from: drawn, method: discoverer, command: [sh, stall.sh, '{input}', '{output}'], files: stall.sh}";

fn slurm(program: &str, arguments: &[&str]) -> String {
    Reply::of(Command::new(program).args(arguments)).succeeds().stdout
}

/// Starts a run, and returns once it has submitted an array: with the job's number and size.
fn submit(
    sandbox: &Sandbox,
    more: &[&str],
) -> (Running, Lines<BufReader<ChildStderr>>, String, usize) {
    let arguments = [
        &["run", STUDY, "--json", "--executor", "slurm", "--time", "10", "--memory", "100M"],
        more,
    ]
    .concat();
    // Each of these would hide the tasks from its command.
    let habits = [("SQUEUE_STATES", "FAILED"), ("SCANCEL_PARTITION", "other")];
    let mut run = Running::start(
        sandbox.command(&arguments).envs(habits).stdout(Stdio::piped()).stderr(Stdio::piped()),
    );
    let mut messages = BufReader::new(run.stderr.take().unwrap()).lines();
    let line = messages.next().unwrap().unwrap();
    let ["submitted", tasks, _, "as", "job", job] = line.split(' ').collect::<Vec<_>>()[..] else {
        panic!("{line}")
    };
    (run, messages, job.to_owned(), tasks.parse().unwrap())
}

#[test]
#[ignore = "needs Slurm"]
fn an_array_gives_the_bytes_of_a_local_run_even_if_a_task_is_cancelled() {
    let sandbox = toy::many_cells(12);
    // This step stalls once, in task 0, so that the task is certain to be midway when cancelled.
    sandbox.write(
        "stall.sh",
        "[ \"$SLURM_ARRAY_TASK_ID\" = 0 ] && mkdir midway && sleep 600\nprintf 'rule\\nlevel > 2\\n' > \"$2\"\n",
    );
    sandbox.write(STUDY, sandbox.read(STUDY) + STALLING_STEP);
    let local = sandbox.ran(&["--cache", "local-cache", "--out", "local"]);
    let (mut run, mut messages, job, tasks) = submit(&sandbox, &["--tasks", "1000"]);
    assert_eq!(tasks, 4, "the `max_array_tasks` of .ci/slurm");

    let first = format!("{job}_0");
    wait_until(|| sandbox.path("midway").exists());
    slurm("scancel", &[&first]);
    let resubmitted = messages.next().unwrap().unwrap();
    assert!(resubmitted.starts_with("resubmitted 1 task "), "{resubmitted}");
    assert_eq!(ran(&serde_json::from_reader(run.stdout.take().unwrap()).unwrap()), local);
    assert!(run.wait().unwrap().success());
    assert_eq!(sandbox.files("results/study"), sandbox.files("local"));

    let again = sandbox.knobwise(&["run", STUDY, "--json", "--executor", "slurm"]).succeeds();
    assert_eq!((again.stderr.as_str(), ran(&again.json()).as_str()), ("", ""));
}

#[test]
#[ignore = "needs Slurm"]
fn ctrl_c_cancels_the_array() {
    let sandbox = toy::many_cells(20);
    let (mut run, _messages, job, _) = submit(&sandbox, &["--sbatch=--hold"]);
    run.signal("INT");
    assert_eq!(run.wait().unwrap().code(), Some(130));
    wait_until(|| !slurm("squeue", &["--noheader", "--format=%F"]).lines().any(|line| line == job));
}

#[test]
#[ignore = "needs Slurm"]
fn failing_fast_cancels_the_other_tasks() {
    let sandbox = toy::many_cells(12);
    sandbox.write("stall.sh", "[ \"${SLURM_ARRAY_TASK_ID:-0}\" = 0 ] || sleep 600\nexit 7\n");
    sandbox.write(STUDY, sandbox.read(STUDY) + STALLING_STEP);
    let (mut run, messages, job, _) = submit(&sandbox, &["--fail-fast"]);
    assert!(messages.map(Result::unwrap).collect::<String>().contains("exit status 7"));
    assert_eq!(run.wait().unwrap().code(), Some(1));
    wait_until(|| !slurm("squeue", &["--noheader", "--format=%F"]).lines().any(|line| line == job));
}

#[test]
#[ignore = "needs Slurm"]
fn a_refused_submission_says_why() {
    let arguments = ["run", STUDY, "--executor", "slurm", "--partition", "absent"];
    toy::many_cells(2).knobwise(&arguments).exits(2).says("`sbatch` failed").says("partition");
}

#[test]
fn a_task_refuses_a_study_that_has_changed_since_it_was_submitted() {
    let task = ["run", STUDY, "--shard=0/1", "--part-of=1", "--expect=0"];
    toy::many_cells(1).knobwise(&task).exits(2).says("has changed");
}
