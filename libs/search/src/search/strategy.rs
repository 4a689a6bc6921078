//! Decides what the next trial is for.

use knobwise_numeric::Random;

use super::Search;
use super::climb::Climb;
use super::models::Forecast;
use super::promise::Goal;
use crate::candidates::Candidate;
use crate::model::spread;
use crate::{Reason, front};

/// Trials that cover the space before any model is asked.
const COVER: usize = 10;
/// In their place, a guided search follows related contexts, and covers to see how far they hold.
const GUIDED_OPENING: [Step; COVER] = {
    use Step::{Cover, Follow, Model};
    [Follow, Follow, Cover, Follow, Cover, Model, Cover, Model, Model, Model]
};
/// For so many rounds of turns it does not explore, since related contexts have done that.
const GUIDED_ROUNDS: usize = 5;
/// Random candidates from which a climb starts.
const POOL: usize = 128;
const STEPS: usize = 4;

#[derive(Clone, Copy, PartialEq)]
enum Step {
    Follow,
    Cover,
    Model,
}

struct Turn {
    /// Below this expected gain, as a share of what is at stake, the turn goes elsewhere.
    least_gain: f64,
    challenges: bool,
}

/// Trials take these turns. The less there is to gain, the more of them go elsewhere, but the last
/// one always refines the best.
const TURNS: [Turn; 4] = [
    Turn { least_gain: 0.027, challenges: false },
    Turn { least_gain: 0.009, challenges: false },
    Turn { least_gain: 0.003, challenges: true },
    Turn { least_gain: f64::NEG_INFINITY, challenges: false },
];

impl Search {
    /// The next point, with its reason and its predicted objectives.
    pub(super) fn choose(&self, random: &mut Random) -> Option<(Candidate, Reason, Vec<f64>)> {
        let taken = self.trials.len() + self.pending.len();
        let opening = if self.guidance.is_some() { GUIDED_OPENING } else { [Step::Cover; COVER] };
        let step = opening.get(taken).copied().unwrap_or(Step::Model);
        if step == Step::Follow
            && let Some(candidate) = self.follow(taken)
        {
            return Some((candidate, Reason::Related, Vec::new()));
        }
        if step != Step::Model || !self.trials.iter().any(|trial| trial.outcome.is_measured()) {
            let novelty = |points: &[&[f64]]| self.novelty(points);
            let mut climb = Climb::new(self, &novelty);
            let start = climb.offer(self.candidates.draw(POOL, &self.taken, random));
            climb.ascend(start, STEPS - 1, random);
            return Some((climb.finish()?.1, Reason::Cover, Vec::new()));
        }
        let forecast = self.forecast();
        let number = taken.checked_sub(COVER).unwrap_or(TURNS.len() - 1);
        let (candidate, reason) = self.take_turn(&forecast, number, random)?;
        let predicted = forecast.medians(&[&candidate.coordinates]).remove(0);
        Some((candidate, reason, predicted))
    }

    fn take_turn(
        &self,
        forecast: &Forecast,
        number: usize,
        random: &mut Random,
    ) -> Option<(Candidate, Reason)> {
        let (round, turn) = (number / TURNS.len(), &TURNS[number % TURNS.len()]);
        let (trials, values) = self.believed(forecast);
        let mut leaders = front(&values);
        random.shuffle(&mut leaders);
        let (goal, reason) = match leaders.first() {
            None => (Goal::Feasible, Reason::MeetLimits),
            Some(&best) if values[best].len() == 1 => {
                (Goal::Below(values[best][0]), Reason::Improve)
            }
            Some(_) => (Goal::front(&values, &leaders), Reason::ExtendFront),
        };
        let objective = round % self.settings.objectives;
        let column: Vec<f64> = values.iter().map(|value| value[objective]).collect();
        let starts = leaders.iter().copied().take(2).chain(among_best(&column, random));
        let starts: Vec<usize> = starts.map(|start| trials[start]).collect();
        let score = |points: &[&[f64]]| forecast.promise(&goal, points, self.settings.is_noisy);
        let (gain, candidate) = self.most_promising(Climb::new(self, &score), &starts, random)?;

        let goes_elsewhere = match goal {
            Goal::Below(best) => credible_share(gain, best, &column) < turn.least_gain,
            // Once a round, if the front took nothing from the last two.
            Goal::Front { .. } => {
                let is_old = |&leader: &usize| trials[leader] + 2 * TURNS.len() < self.trials.len();
                number.is_multiple_of(TURNS.len()) && leaders.iter().all(is_old)
            }
            Goal::Feasible => false,
        };
        let waits = self.guidance.is_some() && round < GUIDED_ROUNDS && !turn.challenges;
        let elsewhere = if !goes_elsewhere || waits {
            None
        } else if turn.challenges {
            let trial = starts[0];
            self.challenge(forecast, trial, random)
                .map(|found| (found, Reason::Challenge { trial }))
        } else {
            self.explore(forecast, objective, random).map(|found| (found, Reason::Explore))
        };
        elsewhere.or(Some((candidate, reason)))
    }

    /// Climbs from the best of some random candidates, and from some trials.
    fn most_promising(
        &self,
        mut climb: Climb,
        trials: &[usize],
        random: &mut Random,
    ) -> Option<(f64, Candidate)> {
        let start = climb.offer(self.candidates.draw(POOL, &self.taken, random));
        climb.ascend(start, STEPS, random);
        let start = climb.offer(self.favourites());
        climb.ascend(start, STEPS, random);
        for &trial in trials {
            let start = climb.offer_neighbours(&self.tried[trial], random);
            climb.ascend(start, STEPS, random);
        }
        climb.ascend(climb.highest(0), 3 * STEPS, random);
        climb.finish()
    }
}

/// A random one of the lowest third.
fn among_best(values: &[f64], random: &mut Random) -> Option<usize> {
    let mut order: Vec<usize> = (0..values.len()).collect();
    order.sort_by(|&a, &b| values[a].total_cmp(&values[b]));
    (!order.is_empty()).then(|| order[random.below(order.len().div_ceil(3))])
}

/// An expected gain as a share of what is at stake: the best value, or its lead over a typical one
/// if that is less. The longer no trial has gained a percent of that, the less a model is believed.
fn credible_share(gain: f64, best: f64, values: &[f64]) -> f64 {
    let lead = spread(values);
    let stake = if best == 0.0 { lead } else { lead.min(best.abs()) };
    let (mut record, mut latest) = (f64::INFINITY, 0);
    for (index, &value) in values.iter().enumerate() {
        if index < COVER || value < record - 0.01 * stake {
            (record, latest) = (record.min(value), index);
        }
    }
    let idle = (values.len() - 1 - latest) as f64;
    if stake > 0.0 { gain / stake / (1.0 + 0.4 * idle) } else { 0.0 }
}
