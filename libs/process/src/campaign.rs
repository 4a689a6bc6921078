//! Measuring many configurations, each several times, without ever repeating a recorded run.

use knobwise_numeric::Random;
use serde::{Deserialize, Serialize};

use crate::{
    Ending, Outcome, Pattern, Program, Runner, SCRATCH, Setting, Settings, scratch_folder,
};

/// What every run records, before the parsed values: seconds, seconds, bytes and bytes.
pub const RECORDED: [&str; 4] = ["wall_time", "cpu_time", "peak_memory", "output_size"];

/// How much of each end of the output the patterns search.
const SEARCHED: usize = 256 << 10;
/// How much is kept without patterns, for the message of a failure.
const SHOWN: usize = 4 << 10;

/// Where runs are kept. It adds the machine and the declared files to each identity.
pub trait Ledger {
    fn find(&self, identity: &[u8]) -> Result<Option<Vec<u8>>, String>;
    /// Must be durable when it returns.
    fn record(&self, identity: &[u8], run: &[u8]) -> Result<(), String>;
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

/// The values of one run: those of [`RECORDED`], then one for each pattern.
type Run = Result<Vec<f64>, Failure>;

/// The values of each repetition of a configuration, or its first failure.
pub type Measured = Result<Vec<Vec<f64>>, Failure>;

struct Job<'a> {
    settings: &'a Settings<'a>,
    /// Lacks only the number of the repetition.
    identity: Vec<u8>,
    /// The repetitions so far. A failure is the last.
    runs: Vec<Run>,
    /// How many attempts at the next repetition have failed.
    attempts: usize,
    warm: bool,
}

impl Job<'_> {
    fn next_identity(&self) -> Vec<u8> {
        [&self.identity[..], &(self.runs.len() as u64).to_le_bytes()].concat()
    }

    fn has_failed(&self) -> bool {
        self.runs.last().is_some_and(Result::is_err)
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
            jobs.iter_mut().for_each(|job| job.runs.retain(Result::is_ok));
        }

        let due = |job: &Job| if job.has_failed() { 0 } else { self.repeat - job.runs.len() };
        let mut left: usize = jobs.iter().map(due).sum();
        let mut runner = Runner::default();
        let mut random = Random::new(self.seed, "measure");
        let mut order: Vec<usize> = (0..jobs.len()).collect();
        for round in 0..self.repeat {
            random.shuffle(&mut order);
            for &index in &order {
                let job = &mut jobs[index];
                while job.runs.len() == round && !job.has_failed() {
                    ledger.will_run(left)?;
                    let earlier_attempts = std::mem::take(&mut job.attempts);
                    let run = self.warm_up_and_run(job, &mut runner)?;
                    let run = run.map_err(|failure| Failure { earlier_attempts, ..failure });
                    ledger.record(&job.next_identity(), &encode(&run))?;
                    if run.is_err() && earlier_attempts < self.retries {
                        job.attempts = earlier_attempts + 1;
                    } else {
                        left -= due(job);
                        job.runs.push(run);
                        left += due(job);
                    }
                }
            }
        }
        Ok(jobs.into_iter().map(|job| job.runs.into_iter().collect()).collect())
    }

    /// A configuration's job, with the runs that are on record.
    fn recall<'a>(&self, settings: &'a Settings, ledger: &dyn Ledger) -> Result<Job<'a>, String> {
        // The folder's real name differs from run to run.
        let named = with_scratch(settings, "/{scratch}");
        self.program.check_names(&named.keys().copied().collect::<Vec<_>>())?;
        let filled = self.program.fill(&named);
        self.program.check_declared(&filled)?;
        let configuration: Vec<_> =
            settings.iter().map(|(name, value)| (name, &value.text)).collect();
        let patterns: Vec<_> = self.patterns.iter().map(Pattern::source).collect();
        let identity = encode(&(configuration, filled, patterns));

        let mut job = Job { settings, identity, runs: Vec::new(), attempts: 0, warm: false };
        while job.runs.len() < self.repeat && !job.has_failed() {
            let recorded = ledger.find(&job.next_identity())?;
            match recorded.and_then(|bytes| postcard::from_bytes(&bytes).ok()) {
                // The time limit is no part of the identity, so raising it repeats only such runs.
                Some(Err(Failure { ending: Ending::TimedOut(limit), .. }))
                    if limit < self.program.timeout =>
                {
                    break;
                }
                Some(Err(failure)) if failure.earlier_attempts < self.retries => {
                    job.attempts = failure.earlier_attempts + 1;
                    break;
                }
                Some(run) => job.runs.push(run),
                None => break,
            }
        }
        Ok(job)
    }

    fn warm_up_and_run(&self, job: &mut Job, runner: &mut Runner) -> Result<Run, String> {
        let mut warmups = if std::mem::replace(&mut job.warm, true) { 0 } else { self.warmup };
        loop {
            let scratch = self.program.uses(SCRATCH).then(scratch_folder).transpose()?;
            let folder =
                scratch.as_ref().map(|folder| folder.path().to_string_lossy()).unwrap_or_default();
            let filled = self.program.fill(&with_scratch(job.settings, &folder));
            let keep = if self.patterns.is_empty() { SHOWN } else { SEARCHED };
            let run = self.read(&runner.run(&self.program.invocation(filled, keep)?)?);
            if warmups == 0 || run.is_err() {
                return Ok(run);
            }
            warmups -= 1;
        }
    }

    fn read(&self, outcome: &Outcome) -> Run {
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

/// An option that is itself named `scratch` keeps its value.
fn with_scratch<'a>(settings: &Settings<'a>, folder: &str) -> Settings<'a> {
    let mut settings = settings.clone();
    settings.entry(SCRATCH).or_insert(Setting { text: folder.into(), on: true });
    settings
}

fn encode(value: &impl Serialize) -> Vec<u8> {
    postcard::to_stdvec(value).expect("plain data serializes")
}
