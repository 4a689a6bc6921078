//! Measuring many configurations, each several times, without ever repeating a recorded run.

use knobwise_numeric::Random;
use serde::{Deserialize, Serialize};

use crate::program::with_scratch;
use crate::{Ending, Filled, Outcome, Pattern, Program, Runner, SCRATCH, Settings};

pub const WALL_TIME: &str = "wall_time";

/// What every run records, before the parsed values: seconds, seconds, bytes and bytes.
pub const RECORDED: [&str; 4] = [WALL_TIME, "cpu_time", "peak_memory", "output_size"];

/// How much of each end of the output the patterns search.
const SEARCHED: usize = 256 << 10;
/// How much is kept without patterns, for the message of a failure.
const SHOWN: usize = 4 << 10;

/// Where runs are kept. To each `place` it adds the machine, the declared files and the
/// versions of the programs in `command`.
pub trait Ledger {
    fn find(&mut self, command: &Filled, place: &[u8]) -> Result<Option<(u128, Reading)>, String>;
    /// Gives the run's identity. It must be durable by then.
    fn record(&mut self, command: &Filled, place: &[u8], run: &Reading) -> Result<u128, String>;
    /// Called before each new run, with how many runs are left, this one included. It may refuse.
    fn will_run(&mut self, left: usize) -> Result<(), String>;
}

pub struct Campaign {
    pub program: Program,
    pub patterns: Vec<Pattern>,
    pub repeat: usize,
    pub warmup: usize,
    /// How often a run that fails is made again.
    pub retries: usize,
    pub seed: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Failure {
    pub ending: Ending,
    /// What was wrong, though the program may have exited with status 0.
    pub reason: String,
    /// The end of its error output.
    pub errors: String,
    /// How many attempts at the same run had failed before.
    earlier_attempts: usize,
}

impl Failure {
    pub fn new(ending: Ending, reason: String) -> Self {
        Self { ending, reason, errors: String::new(), earlier_attempts: 0 }
    }
}

/// The values of one run: those of [`RECORDED`], then one for each pattern. Its layout is part of
/// the cache's format.
pub type Reading = Result<Vec<f64>, Failure>;

/// A run that succeeded.
#[derive(Clone, Debug)]
pub struct Run {
    /// The same in every campaign that shows this run.
    pub identity: u128,
    pub values: Vec<f64>,
}

/// The repetitions of a configuration, up to its first failure.
#[derive(Clone, Debug, Default)]
pub struct Measured {
    pub runs: Vec<Run>,
    pub failure: Option<Failure>,
}

struct Job<'a> {
    settings: &'a Settings<'a>,
    command: Filled,
    /// Lacks only the number of the repetition. Stored runs are found by it, so it never changes.
    place: Vec<u8>,
    measured: Measured,
    /// How many attempts at the next repetition have failed.
    attempts: usize,
    warm: bool,
}

impl Job<'_> {
    fn next_place(&self) -> Vec<u8> {
        [&self.place[..], &(self.measured.runs.len() as u64).to_le_bytes()].concat()
    }

    fn has_failed(&self) -> bool {
        self.measured.failure.is_some()
    }

    fn push(&mut self, identity: u128, reading: Reading) {
        match reading {
            Ok(values) => self.measured.runs.push(Run { identity, values }),
            Err(failure) => self.measured.failure = Some(failure),
        }
    }
}

impl Campaign {
    /// The names of the values of a run.
    pub fn properties(&self) -> Vec<&str> {
        RECORDED.into_iter().chain(self.patterns.iter().map(Pattern::name)).collect()
    }

    /// Each round runs every configuration once, in a new order, so drift favours none of them.
    pub fn measure(
        &self,
        configurations: &[Settings],
        ledger: &mut dyn Ledger,
    ) -> Result<Vec<Measured>, String> {
        let mut jobs = configurations
            .iter()
            .map(|settings| self.recall(settings, ledger))
            .collect::<Result<Vec<_>, _>>()?;
        // When nothing worked, the fault was not with the configurations, and may be gone by now.
        if jobs.iter().all(Job::has_failed) {
            jobs.iter_mut().for_each(|job| job.measured.failure = None);
        }

        let due =
            |job: &Job| if job.has_failed() { 0 } else { self.repeat - job.measured.runs.len() };
        let mut left: usize = jobs.iter().map(due).sum();
        let mut runner = Runner::default();
        let mut random = Random::new(self.seed, "measure");
        let mut order: Vec<usize> = (0..jobs.len()).collect();
        for round in 0..self.repeat {
            random.shuffle(&mut order);
            for &index in &order {
                let job = &mut jobs[index];
                while job.measured.runs.len() == round && !job.has_failed() {
                    ledger.will_run(left)?;
                    let earlier_attempts = std::mem::take(&mut job.attempts);
                    let run = self.warm_up_and_run(job, &mut runner)?;
                    let run = run.map_err(|failure| Failure { earlier_attempts, ..failure });
                    let identity = ledger.record(&job.command, &job.next_place(), &run)?;
                    if run.is_err() && earlier_attempts < self.retries {
                        job.attempts = earlier_attempts + 1;
                    } else {
                        left -= due(job);
                        job.push(identity, run);
                        left += due(job);
                    }
                }
            }
        }
        Ok(jobs.into_iter().map(|job| job.measured).collect())
    }

    /// A configuration's job, with the runs that are on record.
    fn recall<'a>(
        &self,
        settings: &'a Settings,
        ledger: &mut dyn Ledger,
    ) -> Result<Job<'a>, String> {
        let command = self.program.fill_for_record(settings)?;
        self.program.check_declared(&command)?;
        let configuration: Vec<_> =
            settings.iter().map(|(name, value)| (name, &value.text)).collect();
        let patterns: Vec<_> = self.patterns.iter().map(Pattern::source).collect();
        let place = postcard::to_stdvec(&(configuration, &command, patterns));
        let (place, measured) = (place.expect("plain data serializes"), Measured::default());

        let mut job = Job { settings, command, place, measured, attempts: 0, warm: false };
        while job.measured.runs.len() < self.repeat && !job.has_failed() {
            match ledger.find(&job.command, &job.next_place())? {
                // The time limit is no part of the place, so raising it repeats only such runs.
                Some((_, Err(Failure { ending: Ending::TimedOut(limit), .. })))
                    if limit < self.program.timeout =>
                {
                    break;
                }
                Some((_, Err(failure))) if failure.earlier_attempts < self.retries => {
                    job.attempts = failure.earlier_attempts + 1;
                    break;
                }
                Some((identity, reading)) => job.push(identity, reading),
                None => break,
            }
        }
        Ok(job)
    }

    fn warm_up_and_run(&self, job: &mut Job, runner: &mut Runner) -> Result<Reading, String> {
        let mut warmups = if std::mem::replace(&mut job.warm, true) { 0 } else { self.warmup };
        loop {
            let scratch =
                self.program.uses(SCRATCH).then(|| runner.scratch_folder()).transpose()?;
            let folder = scratch.unwrap_or_default();
            let filled = self.program.fill(&with_scratch(job.settings, &folder.to_string_lossy()));
            let keep = if self.patterns.is_empty() { SHOWN } else { SEARCHED };
            let run = self.read(&runner.run(self.program.invocation(filled, keep)?)?);
            if warmups == 0 || run.is_err() {
                return Ok(run);
            }
            warmups -= 1;
        }
    }

    fn read(&self, outcome: &Outcome) -> Reading {
        let failure = |reason| Failure {
            ending: outcome.ending.clone(),
            reason,
            errors: outcome.errors.last_words(),
            earlier_attempts: 0,
        };
        if outcome.ending != Ending::Exited(0) {
            return Err(failure(outcome.ending.to_string()));
        }
        let mut values = vec![
            outcome.wall_time,
            outcome.cpu_time,
            outcome.peak_memory as f64,
            outcome.output.bytes as f64,
        ];
        if !self.patterns.is_empty() {
            let texts = [outcome.output.text(), outcome.errors.text()];
            for pattern in &self.patterns {
                values.push(pattern.find(&texts).map_err(failure)?);
            }
        }
        Ok(values)
    }
}
