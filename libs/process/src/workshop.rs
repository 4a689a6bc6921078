//! Carrying out a procedure: its build, its files, and its commands in their order.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use knobwise_wording::{Message, message};

use crate::{
    BUILT, Ending, Failure, Filing, Invocation, Outcome, Procedure, Program, Reading, Runner,
    SCRATCH, Settings,
};

/// How much of each end of the output the probes search.
const SEARCHED: usize = 256 << 10;
/// How much is kept without probes, for the message of a failure.
const SHOWN: usize = 4 << 10;

/// The place where runs are made. It keeps each build until it is dropped.
pub struct Workshop {
    runner: Runner,
    /// The number of each build's folder, or why the build failed.
    builds: HashMap<Vec<u8>, Result<usize, Failure>>,
    started_builds: usize,
}

impl Workshop {
    pub fn new(runner: Runner) -> Self {
        Self { runner, builds: HashMap::new(), started_builds: 0 }
    }

    /// An error means that there is no reading: a program did not start, or was interrupted.
    pub(crate) fn perform(
        &mut self,
        procedure: &Procedure,
        settings: &Settings,
        filing: &Filing,
    ) -> Result<Reading, Message> {
        let mut built = 0;
        if let (Some(build), Some(identity)) = (&procedure.build, &filing.build) {
            if !self.builds.contains_key(identity) {
                self.started_builds += 1;
                let number = self.started_builds;
                let outcome =
                    self.in_scratch(procedure, settings, number, |runner, settings| {
                        start(runner, build, build.invocation(build.fill(settings), SHOWN)?)
                    })?;
                self.builds.insert(identity.clone(), untimed(build, &outcome).map(|()| number));
            }
            match &self.builds[identity] {
                Ok(number) => built = *number,
                Err(failure) => return Ok(Err(failure.clone())),
            }
        }
        self.in_scratch(procedure, settings, built, |runner, settings| {
            run(procedure, runner, settings)
        })
    }

    /// So that a retry builds again.
    pub(crate) fn forget_failed_build(&mut self, filing: &Filing) {
        self.builds
            .retain(|identity, build| build.is_ok() || filing.build.as_ref() != Some(identity));
    }

    /// Gives `work` an empty scratch folder and the filled templates.
    fn in_scratch<T>(
        &mut self,
        procedure: &Procedure,
        settings: &Settings,
        build: usize,
        work: impl FnOnce(&mut Runner, &Settings) -> Result<T, Message>,
    ) -> Result<T, Message> {
        if procedure.build.is_none() && procedure.templates.is_empty() && !procedure.uses(SCRATCH) {
            return work(&mut self.runner, settings);
        }
        let root = self.runner.folder()?;
        // A new name each time, in case that a program leaves what cannot be removed.
        let folder = self.runner.fill_folder(|| tempfile::tempdir_in(&root))?.map_err(no_room)?;
        let path_of = |name: &str| -> PathBuf {
            match procedure.templates.iter().position(|file| file.name == name) {
                Some(at) => {
                    folder.path().join(at.to_string()).join(&procedure.templates[at].file_name)
                }
                None if name == BUILT => root.join(format!("build-{build}")),
                None => folder.path().join(name),
            }
        };
        let settings =
            procedure.with_paths(settings, |name| path_of(name).to_string_lossy().into_owned());
        let prepare = || {
            [SCRATCH, BUILT].map(path_of).iter().try_for_each(std::fs::create_dir_all)?;
            let mut files = procedure.templates.iter();
            files.try_for_each(|file| write(&path_of(&file.name), &file.fill(&settings)))
        };
        self.runner.fill_folder(prepare)?.map_err(no_room)?;
        work(&mut self.runner, &settings)
    }
}

fn write(path: &Path, text: &str) -> std::io::Result<()> {
    path.parent().into_iter().try_for_each(std::fs::create_dir_all)?;
    std::fs::write(path, text)
}

fn no_room(error: std::io::Error) -> Message {
    message!("cannot write to the scratch folder ({error})"; "point TMPDIR at one with room")
}

/// For a program that another parameter than `command` gives.
fn start(runner: &mut Runner, program: &Program, call: Invocation) -> Result<Outcome, Message> {
    runner
        .run(call)
        .map_err(|error| Message { parameter: error.parameter.and(Some(program.role)), ..error })
}

fn untimed(program: &Program, outcome: &Outcome) -> Result<(), Failure> {
    match &outcome.ending {
        Ending::Exited(0) => Ok(()),
        ending => Err(Failure::of(outcome, format!("`{}` failed: {ending}", program.role))),
    }
}

fn run(
    procedure: &Procedure,
    runner: &mut Runner,
    settings: &Settings,
) -> Result<Reading, Message> {
    let filled = |program: &Program, keep| program.invocation(program.fill(settings), keep);
    // A server that the set-up starts lives until this runner is dropped.
    let mut host = runner.sibling();
    let prepared = match &procedure.setup {
        Some(setup) => untimed(setup, &start(&mut host, setup, filled(setup, SHOWN)?.lingering())?),
        None => Ok(()),
    };
    let keep = if procedure.probes.is_empty() { SHOWN } else { SEARCHED };
    let reading = match prepared {
        Ok(()) => read(procedure, &runner.run(filled(&procedure.command, keep)?)?, settings),
        Err(failure) => Err(failure),
    };
    let cleaned = match &procedure.cleanup {
        Some(cleanup) => untimed(cleanup, &start(runner, cleanup, filled(cleanup, SHOWN)?)?),
        None => Ok(()),
    };
    Ok(reading.and_then(|values| cleaned.map(|()| values)))
}

fn read(procedure: &Procedure, outcome: &Outcome, settings: &Settings) -> Reading {
    if outcome.ending != Ending::Exited(0) {
        return Err(Failure::of(outcome, outcome.ending.to_string()));
    }
    let mut values = vec![
        outcome.wall_time,
        outcome.cpu_time,
        outcome.peak_memory as f64,
        outcome.output.bytes as f64,
    ];
    if !procedure.probes.is_empty() {
        let texts = [outcome.output.text(), outcome.errors.text()];
        for probe in &procedure.probes {
            let value = probe.read(&texts, &procedure.command.directory, settings);
            values.push(value.map_err(|reason| Failure::of(outcome, reason))?);
        }
    }
    Ok(values)
}
