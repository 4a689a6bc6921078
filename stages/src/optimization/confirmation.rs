//! The winner and the baseline, measured again: the best of noisy trials flatters itself.

use anyhow::Result;
use itertools::Itertools;
use knobwise_process::Measured;
use knobwise_statistics::Observations;

use super::live::Bench;
use super::problem::{Configuration, Problem};

const CONFIDENCE: f64 = 0.95;

#[derive(Clone, Copy)]
pub(super) struct Estimate {
    pub value: f64,
    pub low: f64,
    pub high: f64,
}

pub(super) enum Confirmation {
    /// The winner did not hold up, for this reason.
    Refuted(String),
    Held {
        rounds: usize,
        objective: Estimate,
        /// Over a baseline that ran too, and whether it is in percent of that. Above 0 is better.
        gain: Option<(Estimate, bool)>,
    },
}

impl Confirmation {
    /// For a rehearsal, in which later steps must find the columns of a gain.
    pub fn made_up(take: u8) -> Self {
        let estimate = Estimate { value: take.into(), low: take.into(), high: take.into() };
        Self::Held { rounds: 2, objective: estimate, gain: Some((estimate, true)) }
    }
}

impl Estimate {
    /// Of the mean. There are at least two values.
    fn of(values: impl Iterator<Item = f64>) -> Option<Self> {
        let observations = Observations::new(values.collect())?;
        let (low, high) = observations.mean_interval(CONFIDENCE)?;
        Some(Self { value: observations.mean(), low, high })
    }

    /// `rising` must keep the order of numbers.
    fn map(self, rising: impl Fn(f64) -> f64) -> Self {
        Self { value: rising(self.value), low: rising(self.low), high: rising(self.high) }
    }
}

pub(super) fn confirm(
    problem: &Problem,
    bench: &mut Bench,
    winner: &Configuration,
    baseline: Option<&Configuration>,
    rounds: usize,
) -> Result<Option<Confirmation>> {
    let both = [winner].into_iter().chain(baseline).dedup().collect_vec();
    let measured = bench.measure_afresh(&both, rounds)?;
    let fresh = problem.assess(winner, &measured[0])?;
    if let Err(reason) = fresh.values {
        return Ok(Some(Confirmation::Refuted(format!("it failed ({reason})"))));
    }
    if fresh.outcome.feasible().is_none() {
        return Ok(Some(Confirmation::Refuted("it broke `subject_to`".into())));
    }
    let own = by_round(problem, &measured[0])?;
    let has_run = |measured: &&Vec<Measured>| measured.iter().all(|one| one.failure.is_none());
    let other =
        measured.get(1).filter(has_run).map(|measured| by_round(problem, measured)).transpose()?;
    let gain = other.and_then(|other| gain(&own, &other, problem.objectives[0].sign));
    Ok(Estimate::of(own.into_iter()).map(|objective| Confirmation::Held {
        rounds,
        objective,
        gain,
    }))
}

/// The objective over all contexts in each round.
fn by_round(problem: &Problem, measured: &[Measured]) -> Result<Vec<f64>> {
    let property = &problem.objectives[0].property;
    let position = problem.ground.position(property);
    let values =
        |round: usize| measured.iter().map(|one| one.runs[round].values[position]).collect_vec();
    (0..measured[0].runs.len()).map(|round| problem.combined(property, &values(round))).collect()
}

/// Paired by round, which cancels a drift of the machine.
fn gain(winner: &[f64], baseline: &[f64], sign: f64) -> Option<(Estimate, bool)> {
    let pairs = || winner.iter().zip(baseline);
    if winner.iter().chain(baseline).all(|&value| value > 0.0) {
        let logarithm =
            Estimate::of(pairs().map(|(winner, baseline)| sign * libm::log(baseline / winner)))?;
        return Some((logarithm.map(|gain| 100.0 * sign * (1.0 - libm::exp(-sign * gain))), true));
    }
    Some((Estimate::of(pairs().map(|(winner, baseline)| sign * (baseline - winner)))?, false))
}

#[cfg(test)]
mod tests {
    use knobwise_numeric::Random;

    use super::*;

    #[test]
    fn a_gain_is_in_percent_of_the_baseline_in_either_direction() {
        let percent = |winner, sign| gain(&[winner; 2], &[10.0; 2], sign).unwrap().0.value;
        assert!(
            (percent(8.0, 1.0) - 20.0).abs() < 1e-9 && (percent(13.0, -1.0) - 30.0).abs() < 1e-9
        );
        assert!(percent(12.0, 1.0) < 0.0 && percent(9.0, -1.0) < 0.0);
    }

    #[test]
    fn equal_programs_seldom_show_a_gain() {
        let mut random = Random::new(0, "equal");
        // Times are skewed: now and then a run is disturbed.
        let mut times = || (0..10).map(|_| 1.0 + libm::exp(random.normal()) / 10.0).collect_vec();
        let claims = (0..2000).filter(|_| gain(&times(), &times(), 1.0).unwrap().0.low > 0.0);
        assert!(claims.count() < 80);
    }
}
