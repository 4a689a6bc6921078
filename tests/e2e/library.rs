//! Studies run by a program, through the library.

use std::path::Path;
use std::sync::{Arc, Mutex};
use std::thread;

use knobwise::{Cancelled, Event, Observer, Settings, Status, Study};

use crate::support::{STUDY, Sandbox, wait_until};
use crate::toy;

fn settings() -> Settings {
    Settings { helper: env!("CARGO_BIN_EXE_knobwise").into(), jobs: 2, ..Settings::default() }
}

fn measuring(script: &str) -> Sandbox {
    let sandbox = Sandbox::with_study(
        "steps:
  space: {stage: load, model: {options: {n: [1, 2]}}}
  timed: {stage: measure, from: space, command: [sh, job.sh, '{n}', '{scratch}'], files: job.sh, repeat: 2, warmup: 0}",
    );
    sandbox.write("job.sh", script);
    sandbox
}

/// It stalls in its second single run until the file `go` exists.
const STALLING: &str = "echo $1 >> log
[ $(wc -l < log) -eq 2 ] || exit 0
echo $$ $2 > seen; mv seen stalled
while [ ! -e go ]; do sleep 0.05; done";

#[test]
fn a_study_from_text_gives_the_bytes_of_the_command() {
    let (by_command, sandbox) = (toy::finished(), toy::with_times(""));
    let study = Study::from_text(toy::TOY_STUDY, sandbox.path(STUDY), &settings()).unwrap();
    assert_eq!(study.check().unwrap().status, Status::Success);
    assert!(study.table("ranking").unwrap_err().to_string().contains("run the study first"));
    let summary = study.run().unwrap();
    assert_eq!((summary.status, summary.steps["forest"].cells), (Status::Success, 4));
    assert_eq!(sandbox.files("results/study"), by_command.files("results/study"));
    assert_eq!(study.table("error").unwrap().rows(), 4);
    assert_eq!(study.plan(&[]).unwrap().will_run, 0);
}

#[test]
fn a_table_with_a_failed_cell_is_an_error() {
    let sandbox = toy::with_times(
        "steps:
  data: {stage: load, measurements: times.csv, target: time}
  drawn: {stage: sample, from: data, sweep: {size: [5, 500]}}",
    );
    let study = Study::open(sandbox.path(STUDY), &settings()).unwrap();
    assert_eq!(study.run().unwrap().status, Status::Faults);
    assert!(study.table("drawn").unwrap_err().to_string().contains("drawn.size=500): failed"));
}

#[test]
fn of_two_studies_that_run_at_once_one_is_cancelled_and_the_other_goes_on() {
    let (sandboxes, settings) = ([STALLING; 2].map(measuring), [settings(), settings()]);
    let [cancelled, other] = [0, 1].map(|at| {
        let study = Study::open(sandboxes[at].path(STUDY), &settings[at]).unwrap();
        thread::spawn(move || study.run())
    });
    wait_until(|| sandboxes.iter().all(|sandbox| sandbox.path("stalled").exists()));
    settings[0].cancellation.cancel().unwrap();
    assert!(cancelled.join().unwrap().is_err_and(|error| error.is::<Cancelled>()));

    let is_left = |sandbox: &Sandbox| {
        let stalled = sandbox.read("stalled");
        let (process, scratch) = stalled.trim().split_once(' ').unwrap();
        [Path::new("/proc").join(process).exists(), Path::new(scratch).exists()]
    };
    assert_eq!(sandboxes.each_ref().map(is_left), [[false; 2], [true; 2]]);
    assert!(!sandboxes[0].path("results").exists());
    sandboxes[1].write("go", "");
    assert_eq!(other.join().unwrap().unwrap().status, Status::Success);

    // Only the single run that was cut short is made again.
    assert_eq!(sandboxes[0].ran(&[]), "timed 1");
    assert_eq!(sandboxes.map(|sandbox| sandbox.read("log").lines().count()), [5, 4]);
}

#[test]
fn a_cancelled_run_does_not_wait_for_a_cell_that_computes() {
    use knobwise_engine::{Cell, Declaration, Method, Output};

    /// Cancels its run, and ends only when the test lets it.
    struct Stubborn(Arc<Mutex<()>>);

    impl Method for Stubborn {
        type Parameters = ();

        fn declaration(&self) -> Declaration {
            Declaration::new("stubborn", "").gathers(&[])
        }

        fn run(&self, cell: &Cell, (): ()) -> anyhow::Result<Output> {
            cell.surroundings().cancellation.cancel()?;
            let _let_go = self.0.lock();
            anyhow::bail!("too late")
        }
    }

    let sandbox =
        toy::with_times("steps: {data: {stage: load, measurements: times.csv, target: time}}");
    let (mut settings, gate) = (settings(), Arc::new(Mutex::new(())));
    let _closed = gate.lock().unwrap();
    settings.registry.add(Stubborn(gate.clone()));
    let text = sandbox.read(STUDY).replace("}}", "}, long: {stage: stubborn, from: data}}");
    let study = Study::from_text(text, sandbox.path(STUDY), &settings).unwrap();
    assert!(study.run().is_err_and(|error| error.is::<Cancelled>()));
    assert_eq!(sandbox.ran(&[]), "");
}

#[test]
fn progress_counts_the_single_runs_of_cells_that_measure_together() {
    let (sandbox, heard) = (measuring(""), Arc::new(Mutex::new(Vec::new())));
    sandbox.edit(STUDY, "repeat: 2,", "repeat: 2, env: {A: $a}, sweep: {a: [x, y]},");
    let log = heard.clone();
    let observer = Observer::new(move |event| {
        if let Event::Measuring { step: "timed", done, total } = event {
            log.lock().unwrap().push((done, total));
        }
    });
    Study::open(sandbox.path(STUDY), &Settings { observer, ..settings() }).unwrap().run().unwrap();
    assert_eq!(*heard.lock().unwrap(), Vec::from_iter((0..8).map(|done| (done, 8))));
}

#[test]
fn a_helper_that_is_missing_or_no_knobwise_is_named() {
    let sandbox = measuring("");
    for helper in [sandbox.path("absent"), "true".into()] {
        let study = Study::open(sandbox.path(STUDY), &Settings { helper, ..settings() }).unwrap();
        let said = study.run().unwrap().notices[0].to_string();
        assert!(said.contains("which supervises commands") && said.contains("`helper`"), "{said}");
    }
}
