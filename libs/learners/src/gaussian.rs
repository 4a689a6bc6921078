//! A Gaussian process whose hyperparameters, target scale included, are sampled, not optimised.
//!
//! Its cost is cubic in the rows, so a regression tree divides a large sample into regions, and
//! each gets a process of its own.

mod axes;
mod conditioned;
mod consensus;
mod effort;
mod first_version;
mod groups;
mod inputs;
mod kernel;
mod knots;
mod layout;
mod likelihood;
mod links;
mod plausible;
mod posterior;
mod prior;
mod process;
mod sampler;
mod strip;
#[cfg(test)]
mod tests;
mod warp;

use std::f64::consts::SQRT_2;

use knobwise_cores::map;
use knobwise_numeric::{Features, Random};
use statrs::function::erf::erf_inv;

use crate::columns::take;
use crate::tree::Regions;
use crate::{Interval, Learner, Model, Plausible, Training};
pub(crate) use effort::Plan;
use first_version::FirstProcess;
pub(crate) use process::Draws;
use process::Process;

#[derive(Clone, Copy, Debug)]
pub struct GaussianProcess;

/// The process of one region.
trait Regional: Send + Sync {
    /// With bounds `deviations` standard deviations away; 0 saves most of the work.
    fn predict(&self, features: &Features, deviations: f64) -> Vec<Interval>;

    fn plausible(&self, _features: &Features, _count: usize, _seed: u64) -> Option<Plausible> {
        None
    }

    /// What it predicts for each training row from the other rows.
    fn leave_one_out(&self) -> Vec<f64>;

    fn draws(&self) -> &Draws;

    /// The mean Box-Cox power, if the target has one.
    fn power(&self) -> Option<f64>;
}

pub(crate) struct Processes {
    regions: Regions,
    /// Per region, the training rows that its process has seen, in its order.
    processes: Vec<(Vec<u32>, Box<dyn Regional>)>,
}

impl Processes {
    /// With the `draws` of an earlier fit, the sampling is skipped.
    pub fn fit(training: Training, plan: Plan, draws: Vec<Draws>) -> Self {
        let Plan { most_rows, share, guides, is_first_version } = plan;
        let Training { features, target, seed } = training;
        let scaled = warp::Target::new(target).offsets;
        let regions = Regions::new(Training { target: &scaled, ..training }, most_rows);
        let fit = |(region, mut rows): (usize, Vec<u32>)| {
            let mut random = Random::new(seed, &format!("gaussian-process {region}"));
            random.shuffle(&mut rows);
            // Only rows that no split can divide, such as repetitions, are too many.
            rows.truncate(2 * most_rows);
            let share = share * rows.len() as f64 / target.len() as f64;
            let (features, target) = (features.take(&rows), take(target, &rows));
            let process: Box<dyn Regional> = match draws.get(region).cloned() {
                Some(draws) if is_first_version => {
                    Box::new(FirstProcess::new(&features, &target, draws))
                }
                kept => {
                    let mut process = Process::new(&features, &target, guides);
                    match kept {
                        Some(draws) => process.draws = draws,
                        None => process.sample(&features, share, random.bits()),
                    }
                    Box::new(process)
                }
            };
            (rows, process)
        };
        let processes =
            map("learning regions", regions.divide(features).into_iter().enumerate(), fit);
        Self { regions, processes }
    }

    pub fn restore(training: Training, plan: Plan, saved_state: &[u8]) -> Self {
        Self::fit(training, plan, postcard::from_bytes(saved_state).unwrap_or_default())
    }

    /// Per region.
    pub fn draws(&self) -> Vec<&Draws> {
        self.processes.iter().map(|(_, process)| process.draws()).collect()
    }

    /// Per training row, the prediction from the other rows, under the hyperparameters of all.
    pub fn leave_one_out(&self, features: &Features) -> Vec<f64> {
        let seen: usize = self.processes.iter().map(|(rows, _)| rows.len()).sum();
        let mut predictions =
            if seen < features.rows() { self.predict(features) } else { vec![0.0; seen] };
        let left_out = map("checking regions", &self.processes, |(_, it)| it.leave_one_out());
        for ((rows, _), left_out) in self.processes.iter().zip(left_out) {
            for (&row, predicted) in rows.iter().zip(left_out) {
                predictions[row as usize] = predicted;
            }
        }
        predictions
    }

    fn predict_within(&self, features: &Features, deviations: f64) -> Vec<Interval> {
        let mut intervals = vec![Interval::default(); features.rows()];
        let divided = self.regions.divide(features);
        let pairs = divided.iter().zip(&self.processes);
        let predicted = map("predicting regions", pairs, |(rows, (_, process))| {
            process.predict(&features.take(rows), deviations)
        });
        for (rows, predicted) in divided.iter().zip(predicted) {
            for (&row, interval) in rows.iter().zip(predicted) {
                intervals[row as usize] = interval;
            }
        }
        intervals
    }
}

impl Learner for GaussianProcess {
    fn fit(&self, training: Training) -> Box<dyn Model> {
        self.restore(training, &[])
    }

    fn restore(&self, training: Training, saved_state: &[u8]) -> Box<dyn Model> {
        Box::new(Processes::restore(training, Plan::for_rows(training.target.len()), saved_state))
    }
}

impl Model for Processes {
    fn predict(&self, features: &Features) -> Vec<f64> {
        self.predict_within(features, 0.0).iter().map(|row| row.predicted).collect()
    }

    fn intervals(&self, features: &Features, level: f64) -> Option<Vec<Interval>> {
        Some(self.predict_within(features, SQRT_2 * erf_inv(level)))
    }

    fn plausible(&self, features: &Features, count: usize) -> Option<Plausible> {
        let divided = self.regions.divide(features);
        let regions = (0..).zip(divided.iter().zip(&self.processes));
        let regions = regions.filter(|(_, (rows, _))| !rows.is_empty());
        let drawn = map("drawing regions", regions, |(region, (rows, (_, process)))| {
            Some((rows, process.plausible(&features.take(rows), count, region)?))
        });
        let mut lists = vec![vec![0.0; features.rows()]; count];
        for region in drawn {
            let (rows, drawn) = region?;
            for (list, own) in lists.iter_mut().zip(drawn) {
                rows.iter().zip(own).for_each(|(&row, value)| list[row as usize] = value);
            }
        }
        Some(lists)
    }

    fn describe(&self) -> String {
        match &self.processes[..] {
            [(_, process)] => match process.power() {
                Some(power) => format!("Gaussian process, Box-Cox power {power:.2}"),
                None => "Gaussian process".into(),
            },
            several => format!("Gaussian processes in {} regions", several.len()),
        }
    }

    fn saved_state(&self) -> Vec<u8> {
        postcard::to_stdvec(&self.draws()).expect("lists of numbers can be serialised")
    }
}
