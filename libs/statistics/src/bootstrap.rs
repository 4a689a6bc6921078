//! Bootstrap confidence intervals.

use crate::distributions::{normal_cdf, normal_quantile};
use crate::summary::{squares, sum};
use crate::{Observations, Undefined, mean};

/// The statistic that an interval is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Centre {
    Mean,
    Median,
}

impl Centre {
    pub fn of(self, observations: &Observations) -> f64 {
        match self {
            Self::Mean => observations.mean(),
            Self::Median => observations.median(),
        }
    }

    /// The statistic of the resample in which each value occurs as often as `times` says.
    /// Counting keeps the values in order, so a resample needs no sorting.
    fn of_resample(self, values: &[f64], times: &[u32]) -> f64 {
        match self {
            Self::Mean => {
                // Independent partial sums keep the processor busy, in an order that is fixed.
                let mut sums = [0.0; 4];
                let ((values4, last_values), (times4, last_times)) =
                    (values.as_chunks::<4>(), times.as_chunks::<4>());
                let mut add = |values: &[f64], times: &[u32]| {
                    for ((sum, value), &n) in sums.iter_mut().zip(values).zip(times) {
                        *sum += value * f64::from(n);
                    }
                };
                values4.iter().zip(times4).for_each(|(values, times)| add(values, times));
                add(last_values, last_times);
                sums.iter().sum::<f64>() / values.len() as f64
            }
            Self::Median => median_by(values.len(), |place| {
                let mut seen = 0;
                let index = times.iter().position(|&n| {
                    seen += n as usize;
                    seen > place
                });
                values[index.expect("a resample is as large as its sample")]
            }),
        }
    }

    /// The statistic with each value left out in turn.
    fn jackknife(self, observations: &Observations) -> Vec<f64> {
        let (values, total, rest) =
            (observations.values(), observations.sum(), observations.count() - 1);
        let without = |out: usize| match self {
            Self::Mean => (total - values[out]) / rest as f64,
            Self::Median => median_by(rest, |place| values[place + usize::from(place >= out)]),
        };
        (0..values.len()).map(without).collect()
    }
}

fn median_by(count: usize, value_at: impl Fn(usize) -> f64) -> f64 {
    let (below, above) = (value_at((count - 1) / 2), value_at(count / 2));
    below + (above - below) * 0.5
}

#[derive(Clone, Copy, Debug)]
pub struct Bootstrap {
    pub centre: Centre,
    /// Strictly between 0 and 1.
    pub confidence: f64,
    pub resamples: usize,
    /// Efron's bias-corrected and accelerated interval (BCa), or else plain percentiles.
    pub corrected: bool,
}

impl Bootstrap {
    /// `draw(n)` gives a uniform random integer below `n`.
    pub fn interval(
        &self,
        observations: &Observations,
        mut draw: impl FnMut(usize) -> usize,
    ) -> Result<(f64, f64), Undefined> {
        if observations.count() < 2 {
            return Err(Undefined("an interval needs at least two observations"));
        }
        if observations.min() == observations.max() {
            return Ok((observations.min(), observations.max()));
        }
        let mut times = vec![0; observations.count()];
        let estimates = (0..self.resamples).map(|_| {
            times.fill(0);
            (0..observations.count()).for_each(|_| times[draw(observations.count())] += 1);
            self.centre.of_resample(observations.values(), &times)
        });
        let too_few = Undefined("too few resamples for an interval; raise `resamples`");
        let estimates = Observations::new(estimates.collect()).ok_or(too_few)?;
        let tail = (1.0 - self.confidence) / 2.0;
        let [low, high] = if self.corrected {
            self.corrected_shares(observations, &estimates, tail).ok_or(too_few)?
        } else {
            [tail, 1.0 - tail]
        };
        Ok((estimates.quantile(low), estimates.quantile(high)))
    }

    /// `None` if every resample lies on one side of the estimate.
    fn corrected_shares(
        &self,
        observations: &Observations,
        estimates: &Observations,
        tail: f64,
    ) -> Option<[f64; 2]> {
        let estimate = Observations::new(vec![self.centre.of(observations)])?;
        let share_below = crate::Dominance::new(&estimate, estimates).a12();
        let bias = Some(normal_quantile(share_below)).filter(|bias| bias.is_finite())?;

        let jackknife = self.centre.jackknife(observations);
        let (centre, spread) = (mean(&jackknife), squares(&jackknife).sqrt());
        let cube = |value: f64| value * value * value;
        // A median among ties does not move when one value is left out: no skew to correct.
        let acceleration = if spread > 0.0 {
            sum(jackknife.iter().map(|value| cube((centre - value) / spread))) / 6.0
        } else {
            0.0
        };
        let z = normal_quantile(tail);
        Some([bias + z, bias - z].map(|shifted| {
            // Beyond its pole the formula would jump to the other end of the distribution.
            let stretch = (1.0 - acceleration * shifted).max(f64::EPSILON);
            normal_cdf(bias + shifted / stretch)
        }))
    }
}
