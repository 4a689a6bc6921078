//! Measuring many configurations, each several times, without ever repeating a recorded run.

use std::path::PathBuf;

use knobwise_numeric::Random;
use serde::{Deserialize, Serialize};

use crate::{Ending, Invocation, Outcome, Pattern, Runner, Setting, Template};

/// What every run records, before the parsed values: seconds, seconds, bytes and bytes.
pub const RECORDED: [&str; 4] = ["wall_time", "cpu_time", "peak_memory", "output_size"];

/// How much of each end of the output the patterns search.
const SEARCHED: usize = 256 << 10;

/// Where runs are kept. The caller adds the machine and the declared files to each identity.
pub trait Ledger {
    fn find(&self, identity: &[u8]) -> Option<Vec<u8>>;
    /// Must be durable when it returns.
    fn record(&self, identity: &[u8], run: &[u8]) -> Result<(), String>;
}

pub struct Campaign {
    pub command: Vec<Template>,
    pub environment: Vec<(String, Template)>,
    pub patterns: Vec<Pattern>,
    pub directory: PathBuf,
    pub repeat: usize,
    pub warmup: usize,
    /// In seconds, for one run.
    pub timeout: f64,
    /// Whether runs that are recorded as failed are made again.
    pub retry: bool,
    pub seed: u64,
}

/// The options of one configuration, by name.
pub type Settings<'a> = Vec<(&'a str, Setting)>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Failure {
    pub ending: Ending,
    /// What was wrong, though the program may have exited with status 0.
    pub reason: String,
    /// The end of its error output.
    pub errors: String,
}

/// The values of one run: those of [`RECORDED`], then one for each pattern.
type Run = Result<Vec<f64>, Failure>;

/// The values of each repetition of a configuration, or its first failure.
pub type Measured = Result<Vec<Vec<f64>>, Failure>;

struct Job {
    invocation: Invocation,
    /// Lacks only the number of the repetition.
    identity: Vec<u8>,
    warm: bool,
    measured: Measured,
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
        ledger: &dyn Ledger,
    ) -> Result<Vec<Measured>, String> {
        let mut jobs = configurations
            .iter()
            .map(|settings| self.job(settings))
            .collect::<Result<Vec<_>, _>>()?;
        let recorded = |job: &Job, repetition, retry: bool| {
            let run = postcard::from_bytes(&ledger.find(&job.identity(repetition))?).ok()?;
            self.still_holds(run).filter(|run| run.is_ok() || !retry)
        };
        // When nothing worked, the fault was not with the configurations, and may be gone by now.
        let retry =
            self.retry || jobs.iter().all(|job| matches!(recorded(job, 0, false), Some(Err(_))));

        let mut runner = Runner::start()?;
        let mut random = Random::new(self.seed, "measure");
        let mut order: Vec<usize> = (0..jobs.len()).collect();
        for repetition in 0..self.repeat {
            random.shuffle(&mut order);
            for &index in &order {
                let job = &mut jobs[index];
                if job.measured.is_err() {
                    continue;
                }
                let run = match recorded(job, repetition, retry) {
                    Some(run) => run,
                    None => {
                        let run = self.warm_up_and_run(job, &mut runner)?;
                        ledger.record(&job.identity(repetition), &encode(&run))?;
                        run
                    }
                };
                match (run, &mut job.measured) {
                    (Ok(values), Ok(runs)) => runs.push(values),
                    (run, measured) => *measured = run.map(|_| Vec::new()),
                }
            }
        }
        Ok(jobs.into_iter().map(|job| job.measured).collect())
    }

    fn job(&self, settings: &Settings) -> Result<Job, String> {
        let names: Vec<&str> = settings.iter().map(|(name, _)| *name).collect();
        let values = self.environment.iter().map(|(_, value)| value);
        self.command.iter().chain(values).try_for_each(|template| template.check_names(&names))?;
        let setting = |name: &str| {
            settings.iter().find(|(known, _)| *known == name).expect("names are checked").1.clone()
        };
        let words: Vec<String> =
            self.command.iter().filter_map(|word| word.fill(&setting)).collect();
        let fill = |(name, value): &(String, Template)| Some((name.clone(), value.fill(&setting)?));
        let mut environment: Vec<_> = self.environment.iter().filter_map(fill).collect();
        environment.sort();

        let mut configuration: Vec<_> =
            settings.iter().map(|(name, value)| (name, &value.text)).collect();
        configuration.sort();
        let patterns: Vec<_> = self.patterns.iter().map(Pattern::source).collect();
        let identity = encode(&(configuration, &words, &environment, patterns));
        let invocation =
            Invocation::new(&words, environment, &self.directory, self.timeout, SEARCHED)?;
        Ok(Job { invocation, identity, warm: false, measured: Ok(Vec::new()) })
    }

    /// The time limit is no part of a run's identity, so raising it loses no measurement.
    fn still_holds(&self, run: Run) -> Option<Run> {
        match &run {
            Err(Failure { ending: Ending::TimedOut(limit), .. }) if *limit < self.timeout => None,
            _ => Some(run),
        }
    }

    fn warm_up_and_run(&self, job: &mut Job, runner: &mut Runner) -> Result<Run, String> {
        let mut left = if std::mem::replace(&mut job.warm, true) { 0 } else { self.warmup };
        loop {
            let run = self.read(&runner.run(&job.invocation)?);
            if left == 0 || run.is_err() {
                return Ok(run);
            }
            left -= 1;
        }
    }

    fn read(&self, outcome: &Outcome) -> Run {
        let failure = |reason| Failure {
            ending: outcome.ending.clone(),
            reason,
            errors: outcome.errors.last_words(),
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

impl Job {
    fn identity(&self, repetition: usize) -> Vec<u8> {
        [&self.identity[..], &(repetition as u64).to_le_bytes()].concat()
    }
}

fn encode(value: &impl Serialize) -> Vec<u8> {
    postcard::to_stdvec(value).expect("plain data serializes")
}
