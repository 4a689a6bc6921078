//! The configurations that a recommendation chooses among.

use std::collections::BTreeSet;

use anyhow::Result;
use itertools::Itertools;
use knobwise_learners::{Interval, Learner, Model, RandomForest, Training};
use knobwise_numeric::Random;
use knobwise_search::front;
use knobwise_space::{BigUint, Configurations, Space};
use knobwise_wording::Message;

use super::judge::{Judge, Judged};
use crate::prediction::learn::{Fitted, evenly_drawn, failures};
use crate::prediction::predict::Predicted;

/// Spaces with up to this many configurations times options are predicted whole.
const MOST_LISTED_VALUES: usize = 10_000_000;
const DRAWN: usize = 5000;
/// Each round changes the best so many configurations, in so many ways in all.
const PARENTS: usize = 20;
const CHILDREN: usize = 5000;
/// Of the children that are valid and new, so many are predicted.
const PREDICTED_CHILDREN: usize = 1000;
const MOST_ROUNDS: usize = 100;
const PATIENCE: usize = 3;

/// What goes before any promise, the best first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Standing {
    Sound,
    /// Its prediction is a guess.
    Unseen,
    LikelyToFail,
    BreaksLimit,
}

#[derive(Clone, Copy)]
struct Merit {
    standing: Standing,
    shortfall: f64,
    promise: f64,
    is_measured: bool,
}

fn best_of(merits: &[Merit], count: usize) -> Vec<u32> {
    let order = |&first: &usize, &second: &usize| {
        let (left, right) = (merits[first], merits[second]);
        (left.standing.cmp(&right.standing))
            .then(left.shortfall.total_cmp(&right.shortfall))
            .then(right.promise.total_cmp(&left.promise))
            .then((!left.is_measured, first).cmp(&(!right.is_measured, second)))
    };
    (0..merits.len()).k_smallest_by(count, order).map(|row| row as u32).collect()
}

pub(super) struct Search<'a> {
    judge: &'a Judge<'a>,
    space: &'a Space,
    seed: u64,
    /// Whether unseen values are wanted, to measure them.
    explores: bool,
    /// Predicts the chance of a failure, if any is known.
    failing: Option<Box<dyn Model>>,
}

/// It learns which configurations gave a value, and never sees the values.
fn chance_of_failure(model: &Fitted) -> Option<Box<dyn Model>> {
    let sample = model.sample();
    let mut rows = failures(sample);
    if rows.is_empty() {
        return None;
    }
    let mut target = vec![1.0; rows.len()];
    sample.all_rows().into_iter().for_each(|row| rows.push(sample.data().rows().row(row as usize)));
    target.resize(rows.len(), 0.0);
    let features = sample.encoding().features(sample.space(), &rows);
    Some(RandomForest::default().fit(Training { features: &features, target: &target, seed: 0 }))
}

impl<'a> Search<'a> {
    pub fn new(judge: &'a Judge<'a>, space: &'a Space, seed: u64, explores: bool) -> Self {
        Self { judge, space, seed, explores, failing: chance_of_failure(judge.model) }
    }

    pub fn standings(&self, judged: &Judged) -> Vec<Standing> {
        let rows = &judged.first;
        let chances = self.failing.as_ref().map(|failing| failing.predict(&rows.features));
        let standing = |row: usize| match &chances {
            _ if judged.margins[row] < 0.0 => Standing::BreaksLimit,
            Some(chances) if chances[row] > 0.5 && !rows.is_measured[row] => Standing::LikelyToFail,
            _ if rows.is_unseen[row] && !self.explores => Standing::Unseen,
            _ => Standing::Sound,
        };
        (0..rows.values.len()).map(standing).collect()
    }

    /// The `count` rows of the best standing that promise most. Of equals, measured ones come
    /// first, then earlier ones.
    pub fn top(
        &self,
        judged: &Judged,
        count: usize,
        promise: impl Fn(Interval) -> f64,
    ) -> Vec<u32> {
        best_of(&self.merits(judged, promise), count)
    }

    fn merits(&self, judged: &Judged, promise: impl Fn(Interval) -> f64) -> Vec<Merit> {
        let merit = |(row, standing): (usize, Standing)| Merit {
            standing,
            shortfall: (-judged.margins[row]).max(0.0),
            promise: promise(judged.first.values[row]),
            is_measured: judged.first.is_measured[row],
        };
        self.standings(judged).into_iter().enumerate().map(merit).collect()
    }

    /// The rows of the best standing that no other such row beats, by the first objective.
    pub fn front(&self, judged: &Judged) -> Vec<u32> {
        let standings = self.standings(judged);
        let rows = (0..standings.len()).min_set_by_key(|&row| standings[row]);
        let signed = |&row: &usize| {
            judged
                .values(row)
                .zip(&self.judge.objectives)
                .map(|(value, objective)| value * objective.sign)
                .collect_vec()
        };
        let points = rows.iter().map(signed).collect_vec();
        let front = front(&points)
            .into_iter()
            .sorted_by(|&left, &right| points[left][0].total_cmp(&points[right][0]));
        front.map(|at| rows[at] as u32).collect()
    }

    fn predict(&self, rows: Configurations, level: Option<f64>) -> Result<Judged> {
        self.judge.judge(&rows, &|model, rows| Predicted::widened(model, rows, level))
    }

    /// All valid configurations or, in a large space, those that a local search for `promise` meets.
    pub fn candidates(
        &self,
        level: Option<f64>,
        promise: impl Fn(Interval) -> f64,
    ) -> Result<(Judged, Vec<Message>)> {
        let (sample, options) = (self.judge.model.sample(), self.space.all_options());
        let most_listed = BigUint::from((MOST_LISTED_VALUES / options.len().max(1)).max(DRAWN));
        if self.space.count().is_ok_and(|count| count <= most_listed) {
            return Ok((self.predict(self.space.enumerate()?, level)?, vec![]));
        }
        let (mut seen, mut random) = (BTreeSet::new(), Random::new(self.seed, "recommend"));
        // The pool has the rows that may become parents. The others are not predicted again.
        let mut pool = Configurations::new(options);
        let (mut retired, mut merits_of_retired) = (pool.clone(), Vec::new());
        let mut arrivals = evenly_drawn(self.space, sample.encoding(), DRAWN, self.seed)?;
        sample
            .data()
            .rows()
            .take(&sample.measured_rows()?)
            .iter()
            .for_each(|row| arrivals.push(row));
        let (mut record, mut idle) = ((f64::NEG_INFINITY, 0, f64::NEG_INFINITY), 0);
        for round in 0..MOST_ROUNDS {
            let checked = arrivals.iter().zip(self.space.broken_rules(&arrivals));
            checked
                .filter(|(row, broken)| broken.is_none() && seen.insert(row.to_vec()))
                .take(if round == 0 { usize::MAX } else { PREDICTED_CHILDREN })
                .for_each(|(row, _)| pool.push(row));
            let judged = self.predict(pool, level)?;
            let merits = self.merits(&judged, &promise);
            let (best, predicted) = (best_of(&merits, PARENTS), &judged.first);
            let front =
                if self.judge.objectives.len() > 1 { self.front(&judged) } else { Vec::new() };
            let parents = [&best[..], &spread(&front, PARENTS)].concat();
            let worth = |&row: &u32| promise(predicted.values[row as usize]);
            let shortfall: f64 =
                parents.iter().map(|&row| judged.margins[row as usize].min(0.0)).sum();
            let total = (shortfall, front.len(), parents.iter().map(worth).sum::<f64>());
            (record, idle) = if total > record { (total, 0) } else { (record, idle + 1) };
            let kept: BTreeSet<u32> = best.into_iter().chain(front).collect();
            for row in (0..merits.len()).filter(|&row| !kept.contains(&(row as u32))) {
                retired.push(predicted.configurations.row(row));
                merits_of_retired.push(merits[row]);
            }
            pool = predicted.configurations.take(&Vec::from_iter(kept));
            if idle == PATIENCE || pool.is_empty() {
                break;
            }
            arrivals = self.children(&predicted.configurations.take(&parents), &mut random);
        }
        retired.take(&best_of(&merits_of_retired, 2 * DRAWN)).iter().for_each(|row| pool.push(row));
        let note = "the space is too large to predict whole, so these come from a local search, and better ones may exist";
        Ok((self.predict(pool, level)?, vec![note.into()]))
    }

    /// Parents with one to three options changed, since constraints often tie options together.
    fn children(&self, parents: &Configurations, random: &mut Random) -> Configurations {
        let (mut children, live) =
            (Configurations::new(parents.options().to_vec()), self.space.live_levels());
        let free: Vec<usize> = live.iter().positions(|levels| levels.len() > 1).collect();
        for parent in parents.iter().cycle().take(if free.is_empty() { 0 } else { CHILDREN }) {
            let mut child = parent.to_vec();
            for _ in 0..=random.below(3) {
                let option = free[random.below(free.len())];
                child[option] = live[option][random.below(live[option].len())];
            }
            self.space.settle_conditions(&mut child, random);
            children.push(&child);
        }
        children
    }
}

/// At most `count` of `rows`, evenly from the first to the last.
pub(super) fn spread(rows: &[u32], count: usize) -> Vec<u32> {
    let count = count.min(rows.len());
    (0..count).map(|at| rows[at * (rows.len() - 1) / (count - 1).max(1)]).collect()
}
