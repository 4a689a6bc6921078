//! A site with several clusters, whose Slurm commands print a banner. Scripts play its commands,
//! since real clusters can be named only with an accounting database.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::{Command, Stdio};

use crate::support::{Reply, Running, STUDY, Sandbox, wait_until};
use crate::toy;

/// The queue of the cluster `far` is the file `queued`. Its tasks run at the second look at it.
const COMMANDS: &str = r#"#!/bin/sh
echo "Welcome; MAINTENANCE (Friday)"
for word; do case $word in --*=*) eval "$(echo "${word%%=*}" | tr -d -)"='${word#*=}';; esac; done
case ${0##*/}:$clusters in
  scontrol:near) echo "MaxArraySize = 100";;
  scontrol:far) printf 'MaxArraySize = 100\nSchedulerParameters = defer,max_array_tasks=2\n';;
  sbatch:*) echo "$chdir" > queued; echo "$array" >> submitted; echo "41;far";;
  scancel:far) [ -n "$SCANCEL_STATE" ] || rm -f queued;;
  squeue:far)
    [ -e queued ] && [ -z "$SQUEUE_STATES" ] || exit 0
    if mkdir seen 2> /dev/null || [ -e held ]; then echo "$format" | sed 's/%T/PENDING/'; exit; fi
    for task in 0 1; do (cd "$(cat queued)"; SLURM_ARRAY_TASK_ID=$task sh task.sh > /dev/null 2>&1); done
    rm queued;;
esac
echo "Goodbye"
"#;

fn site() -> (Sandbox, Command) {
    let sandbox = toy::many_cells(4);
    for name in ["sbatch", "squeue", "scancel", "scontrol"].map(|name| format!("bin/{name}")) {
        sandbox.write(&name, COMMANDS);
        fs::set_permissions(sandbox.path(&name), fs::Permissions::from_mode(0o755)).unwrap();
    }
    let mut run =
        sandbox.command(&["run", STUDY, "--executor=slurm", "--sbatch=--clusters=near,far"]);
    let path = format!("{}:{}", sandbox.path("bin").display(), std::env::var("PATH").unwrap());
    run.env("PATH", path).env("SQUEUE_STATES", "FAILED").env("SCANCEL_STATE", "RUNNING");
    (sandbox, run)
}

#[test]
fn an_array_is_submitted_once_and_awaited_on_its_cluster() {
    let (sandbox, mut run) = site();
    Reply::of(&mut run).succeeds().says("submitted 2 tasks as job 41\n");
    assert_eq!(sandbox.read("submitted"), "0,1\n");
}

#[test]
fn ctrl_c_cancels_it_there() {
    let (sandbox, mut run) = site();
    sandbox.write("held", "");
    let mut run = Running::start(run.stderr(Stdio::null()));
    wait_until(|| sandbox.path("seen").exists());
    run.signal("INT");
    assert_eq!(run.wait().unwrap().code(), Some(130));
    assert!(!sandbox.path("queued").exists());
}
