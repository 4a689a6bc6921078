//! The configurations that a recommendation chooses among.

use std::collections::BTreeSet;

use anyhow::Result;
use itertools::Itertools;
use knobwise_learners::Interval;
use knobwise_numeric::Random;
use knobwise_space::{BigUint, Configurations, Sampler, Size, Space};

use crate::learn::Fitted;
use crate::predict::Predicted;

/// Spaces with up to this many configurations times options are predicted whole.
const MOST_LISTED_VALUES: usize = 10_000_000;
const DRAWN: usize = 5000;
/// Each round changes the best so many configurations, in so many ways in all.
const PARENTS: usize = 20;
const CHILDREN: usize = 5000;
const MOST_ROUNDS: usize = 100;
const PATIENCE: usize = 3;

pub(super) struct Search<'a> {
    pub model: &'a Fitted,
    pub space: &'a Space,
    pub seed: u64,
}

/// The `count` rows that promise most. Of equals, measured ones come first, then earlier ones.
pub(super) fn top(rows: &Predicted, count: usize, promise: impl Fn(Interval) -> f64) -> Vec<u32> {
    let ranked = |row: usize| (-promise(rows.values[row]), !rows.is_measured[row], row as u32);
    let order = |left: &(f64, bool, u32), right: &(f64, bool, u32)| {
        left.0.total_cmp(&right.0).then((left.1, left.2).cmp(&(right.1, right.2)))
    };
    (0..rows.values.len()).map(ranked).k_smallest_by(count, order).map(|(.., row)| row).collect()
}

impl Search<'_> {
    /// All valid configurations or, in a large space, those that a local search for `promise` meets.
    pub fn candidates(
        &self,
        level: Option<f64>,
        promise: impl Fn(Interval) -> f64,
    ) -> Result<(Predicted, Vec<String>)> {
        let (sample, options) = (self.model.sample(), self.space.all_options());
        let most_listed = BigUint::from((MOST_LISTED_VALUES / options.len().max(1)).max(DRAWN));
        let sampler = Sampler::new(self.space, sample.encoding(), &options);
        let drawn = match self.space.count() {
            Ok(count) if count <= most_listed => {
                return Ok((Predicted::new(self.model, self.space.enumerate()?, level)?, vec![]));
            }
            Ok(_) => sampler.random(Size::rows(DRAWN), self.seed)?,
            Err(_) => sampler.randomized_solver(Size::rows(PARENTS), self.seed)?,
        };
        let (mut seen, mut random) = (BTreeSet::new(), Random::new(self.seed, "recommend"));
        let mut pool = Configurations::new(options);
        let mut arrivals = drawn.rows;
        sample
            .data()
            .rows()
            .take(&sample.measured_rows()?)
            .iter()
            .for_each(|row| arrivals.push(row));
        let (mut record, mut idle) = (f64::NEG_INFINITY, 0);
        for _ in 0..MOST_ROUNDS {
            for (row, broken) in arrivals.iter().zip(self.space.broken_rules(&arrivals)) {
                if broken.is_none() && seen.insert(row.to_vec()) {
                    pool.push(row);
                }
            }
            let predicted = Predicted::new(self.model, pool, level)?;
            let best = top(&predicted, 2 * DRAWN, &promise);
            let parents = &best[..PARENTS.min(best.len())];
            let total: f64 =
                parents.iter().map(|&row| promise(predicted.values[row as usize])).sum();
            (record, idle) = if total > record { (total, 0) } else { (record, idle + 1) };
            pool = predicted.configurations.take(&best);
            if idle == PATIENCE || pool.is_empty() {
                break;
            }
            arrivals = self.children(&predicted.configurations.take(parents), &mut random);
        }
        let note = "the space is too large to predict whole, so these come from a local search, and better ones may exist";
        Ok((Predicted::new(self.model, pool, level)?, vec![note.into()]))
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
            children.push(&child);
        }
        children
    }
}
