//! The `mean-shift` and `mann-whitney` qualities: how far a subgroup's values, or their ranks,
//! lie from what is known.
//!
//! Both are a sum of residuals over a concave function of the size. The sum is tallied with one
//! layer per binary digit of the values.

use super::Direction;
use super::index::Rows;
use super::quality::{Memo, Scorer, Strata, log_rules, members};
use super::round::Candidate;
use super::tally::{BINS, Layer, Tally};
use crate::target::equal_frequency_bins;

/// Values are rounded to this many binary digits of their range.
const DIGITS: u32 = 30;
/// Nats beyond the number of rules at which a rule needs no shuffles.
const CLEAR_MARGIN: f64 = 6.0;

#[derive(Clone)]
pub struct Shift {
    /// The number of conditions on offer.
    conditions: usize,
    direction: Direction,
    /// The rounded values, ascending from zero.
    values: Vec<i64>,
    strata: Strata,
    /// Each model's mean value.
    means: Vec<i64>,
    /// The digits' layers, then the strata's.
    layers: Vec<Layer>,
    /// For higher and for lower values: the bins, by the largest residual in that direction.
    extremes: [Vec<(i64, usize)>; 2],
    size_weight: Memo,
}

impl Shift {
    /// The mean's shift times the size to the power γ. `sorted` is the standardized target.
    pub fn of_mean(
        sorted: &[f64],
        midranks: &[f64],
        conditions: usize,
        direction: Direction,
        gamma: f64,
    ) -> Self {
        Self::new(sorted, midranks, conditions, direction, move |size| libm::pow(size, gamma - 1.0))
    }

    /// The z-score of the Mann-Whitney test of the subgroup against the other rows.
    pub fn of_ranks(midranks: &[f64], conditions: usize, direction: Direction) -> Self {
        let rows = midranks.len() as f64;
        Self::new(midranks, midranks, conditions, direction, move |size| {
            1.0 / (size * (rows - size)).sqrt()
        })
    }

    fn new(
        sorted: &[f64],
        midranks: &[f64],
        conditions: usize,
        direction: Direction,
        size_weight: impl Fn(f64) -> f64 + Send + Sync + 'static,
    ) -> Self {
        let scale = f64::from((1 << DIGITS) - 1) / (sorted[sorted.len() - 1] - sorted[0]);
        let round = |value: &f64| ((value - sorted[0]) * scale + 0.5) as i64;
        let values: Vec<i64> = sorted.iter().map(round).collect();
        let digit = |digit: u32| {
            let word = |values: &[i64]| {
                let bit = |(place, value): (usize, &i64)| ((value >> digit) as u64 & 1) << place;
                values.iter().enumerate().map(bit).fold(0, |word, bit| word | bit)
            };
            Layer { words: values.chunks(64).map(word).collect(), ..Layer::new(None, 1 << digit) }
        };
        let mut shift = Self {
            conditions,
            direction,
            strata: Strata::new(equal_frequency_bins(midranks, BINS)),
            means: vec![values.iter().sum::<i64>() / values.len() as i64],
            layers: (0..DIGITS).map(digit).collect(),
            extremes: Default::default(),
            size_weight: Memo::new(values.len(), size_weight),
            values,
        };
        shift.lay_out();
        shift
    }

    /// For each model, the mean of `of` over the rows that it now explains.
    fn average(&self, of: impl Fn(usize, i64) -> f64) -> Vec<f64> {
        let mut sums = vec![(0.0, 0.0_f64); self.means.len()];
        for (&model, &value) in self.strata.models.iter().zip(&self.values) {
            let (sum, count) = &mut sums[model as usize];
            (*sum, *count) = (*sum + of(model as usize, value), *count + 1.0);
        }
        sums.iter().map(|(sum, count)| sum / count.max(1.0)).collect()
    }

    fn lay_out(&mut self) {
        self.layers.truncate(DIGITS as usize);
        self.layers.extend(self.strata.layers(self.means.len(), |model, _| -self.means[model]));
        for (extremes, sign) in self.extremes.iter_mut().zip([1, -1]) {
            *extremes = (0..BINS).map(|bin| (-1 << DIGITS, bin)).collect();
            for (row, value) in self.values.iter().enumerate() {
                let residual = sign * (value - self.means[self.strata.models[row] as usize]);
                let extreme = &mut extremes[self.strata.bins[row] as usize].0;
                *extreme = residual.max(*extreme);
            }
            extremes.sort_by(|a, b| b.cmp(a));
        }
    }
}

impl Scorer for Shift {
    fn layers(&self) -> &[Layer] {
        &self.layers
    }

    fn score(&self, tally: &Tally, _: usize) -> f64 {
        let shift = match self.direction {
            Direction::Both => tally.sum.abs(),
            Direction::Higher => tally.sum,
            Direction::Lower => -tally.sum,
        };
        // Rounding alone can shift each row by up to two units.
        (shift - 2 * i64::from(tally.size)) as f64 * self.size_weight.at(tally.size)
    }

    /// The best rows are at most as extreme as their bins allow. Within a bin, their score is a
    /// line over a concave function, which is highest at an end.
    fn bound(&self, tally: &Tally, least: u32) -> f64 {
        let sides = match self.direction {
            Direction::Both => &self.extremes[..],
            Direction::Higher => &self.extremes[..1],
            Direction::Lower => &self.extremes[1..],
        };
        let mut bound = 0.0_f64;
        for extremes in sides {
            let (mut size, mut sum) = (0, 0);
            for &(residual, bin) in extremes {
                let end = size + tally.bins[bin];
                for taken in
                    [least, end].into_iter().filter(|taken| (size.max(least)..=end).contains(taken))
                {
                    let shift = sum + residual * i64::from(taken - size);
                    bound = bound.max(shift as f64 * self.size_weight.at(taken));
                }
                (size, sum) = (end, sum + residual * i64::from(tally.bins[bin]));
            }
        }
        bound
    }

    fn learn(&mut self, rows: &Rows) {
        self.strata.assign(rows, self.means.len());
        self.means.push(
            members(rows).map(|row| self.values[row]).sum::<i64>() / members(rows).count() as i64,
        );
        self.lay_out();
    }

    fn strata(&self) -> &Strata {
        &self.strata
    }

    /// By Bernstein's inequality, which holds for skewed values too.
    fn is_clear(&self, rule: &Candidate) -> bool {
        let means = self.average(|_, value| value as f64);
        let variances = self
            .average(|model, value| (value as f64 - means[model]) * (value as f64 - means[model]));
        let variance: f64 =
            members(&rule.rows).map(|row| variances[self.strata.models[row] as usize]).sum();
        let largest = self.extremes[0][0].0.max(self.extremes[1][0].0) as f64;
        let shift = rule.score / self.size_weight.at(rule.size);
        let rules = log_rules(self.conditions, rule.conditions.len() as f64);
        shift * shift / (2.0 * (variance + largest * shift / 3.0)) > rules + CLEAR_MARGIN
    }

    /// A model's rows may have another mean than the model, as later subgroups take some away.
    /// That is an effect too, which no shuffle among them would remove.
    fn without_effects(&self) -> Box<dyn Scorer> {
        let means = self.average(|_, value| value as f64).iter().map(|&mean| mean as i64).collect();
        let mut centred = Self { means, ..self.clone() };
        centred.lay_out();
        Box::new(centred)
    }
}
