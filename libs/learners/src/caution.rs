//! Widens intervals where the training rows do not stand for the space.
//!
//! A process infers its errors from how well the training rows predict each other. If they lie
//! closer to each other than to the rest of the space, that says too little about the rest.

use knobwise_numeric::{Features, Random, distinct_levels};

use crate::auto::Scale;
use crate::columns::{deviation, mean, range};
use crate::extent::JointExtent;
use crate::{Extent, Interval, Training};

/// Real systems have rarer and larger surprises than a normal distribution, in any sample.
const ALLOWANCE: f64 = 1.18;
/// Training rows are clustered if their spacing, plus this many standard errors, is still less
/// than the space's distance from them.
const STANDARD_ERRORS: f64 = 3.0;
/// The factor on an interval of a row that is no further from the training rows than they are
/// from each other, and that of any row, are at most these.
const MOST_NEAR: f64 = 3.0;
const MOST_FAR: f64 = 10.0;
/// Of a logarithmic interval, only this much on each side is multiplied: a wide one doubts already.
const MOST_MULTIPLIED: f64 = 0.3;
/// Distances are measured to this many training rows.
const MOST_LANDMARKS: usize = 1024;

pub struct Caution {
    /// Per column and training row.
    landmarks: Vec<Vec<f32>>,
    /// Per column, those of the training.
    levels: Vec<Vec<f64>>,
    /// Per column, the values that some training row has.
    measured: Vec<Vec<f64>>,
    /// The mean distance from a landmark to the next.
    spacing: f64,
    /// How many times further a row of the space is; 1 if the training rows are spread over it.
    clustering: f64,
    extent: Extent,
    joint_extent: JointExtent,
    /// Whether bounds are factors away from the prediction.
    is_relative: bool,
    /// Of the targets, or if relative of their logarithms.
    deviation: f64,
}

/// Each column's values by their rank among the training's `levels`, from 0 to 1.
fn ranks(features: &Features, levels: &[Vec<f64>]) -> Vec<Vec<f32>> {
    let columns = features.columns().iter().zip(levels).map(|(column, levels)| {
        let last = levels.len().max(2) - 1;
        let rank = |value: &f64| levels.partition_point(|level| level < value) as f32 / last as f32;
        let of_code: Vec<f32> = column.levels.iter().map(rank).collect();
        column.codes.iter().map(|&code| of_code[code as usize]).collect()
    });
    columns.collect()
}

/// For each row, the distance to the nearest landmark other than itself, if there is one.
fn distances(landmarks: &[Vec<f32>], levels: &[Vec<f64>], rows: &Features) -> Vec<Option<f64>> {
    let (ranks, mut sums) = (ranks(rows, levels), vec![0.0; landmarks.first().map_or(0, Vec::len)]);
    let nearest = |row: usize| {
        sums.fill(0.0);
        for (landmarks, ranks) in landmarks.iter().zip(&ranks) {
            for (sum, landmark) in sums.iter_mut().zip(landmarks) {
                *sum += (landmark - ranks[row]).abs();
            }
        }
        let others = sums.iter().copied().filter(|&sum| sum > 0.0);
        others.reduce(f32::min).map(f64::from)
    };
    (0..rows.rows()).map(nearest).collect()
}

fn square(value: f64) -> f64 {
    value * value
}

impl Caution {
    /// `space` holds rows drawn evenly from all that may be asked about.
    pub fn new(Training { features, target, .. }: Training, space: &Features) -> Self {
        let mut kept = (0..features.rows() as u32).collect();
        Random::new(0, "landmarks").thin(&mut kept, MOST_LANDMARKS);
        let kept = features.take(&kept);
        let levels: Vec<_> =
            features.columns().iter().map(|column| column.levels.clone()).collect();
        let landmarks = ranks(&kept, &levels);
        let [own, others] = [&kept, space].map(|rows| {
            distances(&landmarks, &levels, rows).into_iter().flatten().collect::<Vec<_>>()
        });
        let spacing = mean(&own);
        let error = deviation(&own) / (own.len() as f64).sqrt();
        let is_relative = range(target).0 > 0.0;
        let scaled = |&value: &f64| if is_relative { libm::log(value) } else { value };
        Self {
            landmarks,
            levels,
            measured: features.columns().iter().map(|it| distinct_levels(it.values())).collect(),
            spacing,
            // Without distances the ratio is not a number, which `max` passes over.
            clustering: (mean(&others) / (spacing + STANDARD_ERRORS * error)).max(1.0),
            extent: Extent::new(features),
            joint_extent: JointExtent::new(&kept),
            is_relative,
            deviation: deviation(&target.iter().map(scaled).collect::<Vec<_>>()),
        }
    }

    fn overall_factor(&self) -> f64 {
        square(square(self.clustering)).min(MOST_FAR)
    }

    /// Spread rows show how options act together where they were not measured together. Clustered
    /// ones do not, so what lies beyond them in a pair of options is as unknown as an unseen value.
    fn unknown(&self, features: &Features) -> Vec<bool> {
        let mut is_unknown = self.extent.unseen(features);
        if self.overall_factor() > MOST_NEAR {
            let in_pairs = self.joint_extent.unseen(features);
            is_unknown.iter_mut().zip(in_pairs).for_each(|(alone, in_pair)| *alone |= in_pair);
        }
        is_unknown
    }

    /// For each row, the widest gap between training values in which one of its values lies, as a
    /// share of that column's range.
    fn gaps(&self, features: &Features) -> Vec<f64> {
        let mut gaps = vec![0.0; features.rows()];
        for (column, known) in features.columns().iter().zip(&self.measured) {
            let gap = |value: &f64| match known.binary_search_by(|it| it.total_cmp(value)) {
                Err(above) if 0 < above && above < known.len() => {
                    (known[above] - known[above - 1]) / (known[known.len() - 1] - known[0])
                }
                _ => 0.0,
            };
            let of_code: Vec<f64> = column.levels.iter().map(gap).collect();
            for (widest, &code) in gaps.iter_mut().zip(&column.codes) {
                *widest = of_code[code as usize].max(*widest);
            }
        }
        gaps
    }

    /// A process guesses a smooth way between distant values, where a real system may have a step.
    fn factors(&self, features: &Features) -> Vec<f64> {
        let both = self.factors_of_clustering(features).into_iter().zip(self.gaps(features));
        both.map(|(factor, gap)| factor.max(1.0 + square(gap))).collect()
    }

    fn factors_of_clustering(&self, features: &Features) -> Vec<f64> {
        let overall = self.overall_factor();
        if overall <= MOST_NEAR {
            return vec![overall; features.rows()];
        }
        let factor = |distance: Option<f64>| {
            overall.min(MOST_NEAR * square((distance.unwrap_or(0.0) / self.spacing).max(1.0)))
        };
        distances(&self.landmarks, &self.levels, features).into_iter().map(factor).collect()
    }

    /// Unknown rows get the targets' deviation on top, which makes them worth measuring. The bounds
    /// of those outside the [`Extent`] promise nothing.
    pub fn widen(&self, features: &Features, intervals: &mut [Interval]) {
        self.widen_with(ALLOWANCE, features, intervals);
    }

    /// The doubt that [`Self::widen`] adds for want of training rows, as an independent error.
    pub fn further_doubt(&self, features: &Features, own: &[Interval]) -> Vec<Interval> {
        let mut widened = own.to_vec();
        self.widen_with(1.0, features, &mut widened);
        let scale = Scale { is_logged: self.is_relative };
        let further = |(own, wide): (&Interval, Interval)| {
            let centre = scale.to(own.predicted);
            let reach = |own: f64, wide: f64| {
                (square(scale.to(wide) - centre) - square(scale.to(own) - centre)).max(0.0).sqrt()
            };
            let low = scale.from(centre - reach(own.low, wide.low));
            let high = scale.from(centre + reach(own.high, wide.high)).min(f64::MAX);
            Interval { low, high, ..*own }
        };
        own.iter().zip(widened).map(further).collect()
    }

    fn widen_with(&self, allowance: f64, features: &Features, intervals: &mut [Interval]) {
        let rows = self.factors(features).into_iter().zip(self.unknown(features));
        for (Interval { low, predicted, high }, (factor, is_unknown)) in
            intervals.iter_mut().zip(rows)
        {
            let (centre, unknown) = (*predicted, if is_unknown { self.deviation } else { 0.0 });
            if self.is_relative {
                let widened = |ratio: f64| {
                    let reach = libm::log(ratio);
                    let reach = reach + (factor - 1.0) * reach.min(MOST_MULTIPLIED) + unknown;
                    1.0 + allowance * libm::expm1(reach)
                };
                *low = centre / widened(centre / *low);
                *high = (centre * widened(*high / centre)).min(f64::MAX);
            } else {
                *low = centre - allowance * factor * (centre - *low) - unknown;
                *high = centre + allowance * factor * (*high - centre) + unknown;
            }
        }
    }
}
