//! Measuring many configurations, each several times, without ever repeating a recorded run.

use std::collections::{BTreeSet, HashSet};

use knobwise_numeric::Random;

use knobwise_wording::Message;

use crate::{Ending, Failure, Filing, Procedure, ProgramName, Reading, Settings, Workshop};

/// Where runs are kept. To each `place` it adds the machine, the declared files and the versions
/// of the `programs`.
pub trait Ledger {
    fn identity(&mut self, programs: &BTreeSet<ProgramName>, place: &[u8]) -> u128;
    /// With the identity that the run has.
    fn find(
        &mut self,
        programs: &BTreeSet<ProgramName>,
        place: &[u8],
    ) -> Result<Option<(u128, Reading)>, Message>;
    /// Must be durable when it returns.
    fn record(
        &mut self,
        programs: &BTreeSet<ProgramName>,
        place: &[u8],
        run: &Reading,
    ) -> Result<(), Message>;
    /// Called before each new run, with how many runs are left, this one included. It may refuse.
    fn will_run(&mut self, left: usize) -> Result<(), Message>;
}

pub struct Campaign {
    pub procedure: Procedure,
    pub repeat: usize,
    pub warmup: usize,
    /// How often a run that fails is made again.
    pub retries: usize,
    pub seed: u64,
}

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

/// A campaign's configurations, with the runs that they have so far.
pub struct Agenda<'a> {
    campaign: &'a Campaign,
    ledger: &'a mut dyn Ledger,
    jobs: Vec<Job<'a>>,
    /// The jobs that run one after the other in each round.
    blocks: Vec<Vec<usize>>,
}

struct Job<'a> {
    settings: &'a Settings<'a>,
    filing: Filing,
    measured: Measured,
    /// How many attempts at the next repetition have failed.
    attempts: usize,
    warm: bool,
}

impl Job<'_> {
    fn place(&self, repetition: usize) -> Vec<u8> {
        [&self.filing.place[..], &(repetition as u64).to_le_bytes()].concat()
    }

    /// The numbers of the repetitions that it lacks.
    fn due(&self, campaign: &Campaign) -> std::ops::Range<usize> {
        self.measured.runs.len()..if self.measured.failure.is_some() { 0 } else { campaign.repeat }
    }

    fn push(&mut self, identity: u128, reading: Reading) {
        match reading {
            Ok(values) => self.measured.runs.push(Run { identity, values }),
            Err(failure) => self.measured.failure = Some(failure),
        }
    }

    /// Takes in the runs that are on record.
    fn recall(&mut self, campaign: &Campaign, ledger: &mut dyn Ledger) -> Result<(), Message> {
        while let Some(repetition) = self.due(campaign).next() {
            match ledger.find(&self.filing.programs, &self.place(repetition))? {
                // The time limit is no part of the place, so raising it repeats only such runs.
                Some((_, Err(Failure { ending: Ending::TimedOut(limit), .. })))
                    if limit < campaign.procedure.command.timeout =>
                {
                    break;
                }
                Some((_, Err(failure))) if failure.earlier_attempts < campaign.retries => {
                    self.attempts = failure.earlier_attempts + 1;
                    break;
                }
                Some((identity, reading)) => self.push(identity, reading),
                None => break,
            }
        }
        Ok(())
    }

    fn warm_up_and_run(
        &mut self,
        campaign: &Campaign,
        workshop: &mut Workshop,
    ) -> Result<Reading, Message> {
        let mut warmups = if std::mem::replace(&mut self.warm, true) { 0 } else { campaign.warmup };
        loop {
            let run = workshop.perform(&campaign.procedure, self.settings, &self.filing)?;
            if warmups == 0 || run.is_err() {
                return Ok(run);
            }
            warmups -= 1;
        }
    }
}

impl<'a> Agenda<'a> {
    /// Reads the runs that are on record, and makes none.
    pub fn new(
        campaign: &'a Campaign,
        configurations: &'a [Settings<'a>],
        ledger: &'a mut dyn Ledger,
    ) -> Result<Self, Message> {
        let mut jobs = Vec::with_capacity(configurations.len());
        for settings in configurations {
            let (filing, measured) = (campaign.procedure.filing(settings)?, Measured::default());
            let mut job = Job { settings, filing, measured, attempts: 0, warm: false };
            job.recall(campaign, ledger)?;
            jobs.push(job);
        }
        let blocks = (0..jobs.len()).map(|job| vec![job]).collect();
        Ok(Self { campaign, ledger, jobs, blocks })
    }

    /// Runs the configurations of each block back to back, so that they meet nearly the same
    /// load. Each configuration must be in one block.
    pub fn in_blocks(self, blocks: Vec<Vec<usize>>) -> Self {
        Self { blocks, ..self }
    }

    /// When nothing worked, the fault was not with the configurations, and may be gone by now.
    pub fn retry_if_all_failed(&mut self) {
        if self.jobs.iter().all(|job| job.measured.failure.is_some()) {
            self.jobs.iter_mut().for_each(|job| job.measured.failure = None);
        }
    }

    /// The identities of the runs that are left to make, if none fails.
    pub fn due_runs(&mut self) -> Vec<u128> {
        let due = self
            .jobs
            .iter()
            .flat_map(|job| job.due(self.campaign).map(move |repetition| (job, repetition)));
        due.map(|(job, repetition)| {
            self.ledger.identity(&job.filing.programs, &job.place(repetition))
        })
        .collect()
    }

    /// What tells apart the builds that those runs need.
    pub fn due_builds(&self) -> impl Iterator<Item = &[u8]> {
        let due = self.jobs.iter().filter(|job| !job.due(self.campaign).is_empty());
        due.filter_map(|job| job.filing.build.as_deref())
    }

    /// Makes the missing runs. Each round runs every configuration once, in a new order, so drift
    /// favours none of them. Those of `others` take part in the same rounds. One of those that
    /// meets an error drops out.
    pub fn measure(
        self,
        others: Vec<Self>,
        workshop: &mut Workshop,
    ) -> Result<Vec<Measured>, Message> {
        let mut random = Random::new(self.campaign.seed, "measure");
        let mut agendas: Vec<_> = [self].into_iter().chain(others).collect();
        let mut due: HashSet<_> = agendas.iter_mut().flat_map(Self::due_runs).collect();
        let rounds = agendas.iter().map(|agenda| agenda.campaign.repeat).max().unwrap_or(0);
        let mut order: Vec<_> = agendas
            .iter()
            .enumerate()
            .flat_map(|(agenda, own)| own.blocks.iter().map(move |block| (agenda, block.clone())))
            .collect();
        let mut has_dropped_out = vec![false; agendas.len()];
        for round in 0..rounds {
            random.shuffle(&mut order);
            order.iter_mut().for_each(|(_, block)| random.shuffle(block));
            let jobs =
                order.iter().flat_map(|(agenda, block)| block.iter().map(|&job| (*agenda, job)));
            for (agenda, job) in jobs {
                if !has_dropped_out[agenda] {
                    let advanced = agendas[agenda].advance(job, round, &mut due, workshop);
                    has_dropped_out[agenda] = advanced.is_err();
                    advanced.or_else(|error| if agenda == 0 { Err(error) } else { Ok(()) })?;
                }
            }
        }
        Ok(agendas.swap_remove(0).jobs.into_iter().map(|job| job.measured).collect())
    }

    /// Gives one job its run of this round, if it lacks it.
    fn advance(
        &mut self,
        job: usize,
        round: usize,
        due: &mut HashSet<u128>,
        workshop: &mut Workshop,
    ) -> Result<(), Message> {
        let (campaign, job) = (self.campaign, &mut self.jobs[job]);
        let is_due = |job: &Job| job.due(campaign).next() == Some(round);
        if !is_due(job) {
            return Ok(());
        }
        let place = job.place(round);
        let identity = self.ledger.identity(&job.filing.programs, &place);
        // Another agenda has made it.
        if !due.contains(&identity) {
            job.recall(campaign, self.ledger)?;
        }
        while is_due(job) {
            due.insert(identity);
            self.ledger.will_run(due.len())?;
            let earlier_attempts = std::mem::take(&mut job.attempts);
            if earlier_attempts > 0 {
                workshop.forget_failed_build(&job.filing);
            }
            let run = job.warm_up_and_run(campaign, workshop)?;
            let run = run.map_err(|failure| Failure { earlier_attempts, ..failure });
            self.ledger.record(&job.filing.programs, &place, &run)?;
            if run.is_err() && earlier_attempts < campaign.retries {
                job.attempts = earlier_attempts + 1;
                continue;
            }
            for repetition in round..if run.is_err() { campaign.repeat } else { round + 1 } {
                due.remove(&self.ledger.identity(&job.filing.programs, &job.place(repetition)));
            }
            job.push(identity, run);
        }
        Ok(())
    }
}
