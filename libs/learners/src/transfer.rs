//! Learning from few rows, with the help of what other contexts measured.
//!
//! Up to three models of the default learner are blended. One sees only the options. One learns
//! how the target departs from the likeliest related contexts. One learns the target itself, with
//! those contexts as further columns. Their weights follow from held-out errors, and from the
//! evidence that the target follows any context at all.

mod guides;
mod likeness;
mod related;
mod surface;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use knobwise_numeric::Features;
use serde::{Deserialize, Serialize};

use crate::auto::{Blend, Scale};
use crate::columns::{deviation, mean};
use crate::{Extent, Interval, Learner, Model, Plausible, Training};
use guides::Guides;
pub use related::{Context, Related};

/// With fewer rows, slopes that start from 0 cannot compete with a first guess.
const LEAST_ROWS_FOR_COLUMNS: usize = 40;
/// A model's weight is its held-out error to this power, times the root of the rows.
const SHARPNESS: f64 = -1.5;
/// A model with less weight is dropped, so that unrelated data mostly changes nothing at all.
const LEAST_WEIGHT: f64 = 0.08;
/// The bounds of this level lie one standard deviation away.
const ONE_DEVIATION: f64 = 0.6827;
/// The first guess was fitted to the rows whose departures are learnt, so these understate its
/// errors. Their intervals are widened by this many parts in the number of rows.
const FITTED_ROWS: f64 = 4.0;
/// Rows are predicted this many at a time, since each has a value for every context.
const BATCH: usize = 1 << 15;

/// [`Auto`](crate::Auto) with related measurements.
pub struct Transfer(pub Arc<Related>);

/// The order of the variants is part of the cache's format.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
enum View {
    Alone,
    Departure,
    Columns,
}

struct Member {
    view: View,
    weight: f64,
    model: Blend,
}

/// Each member's view, weight and state, and whether predictions are lowered.
type Saved = (Vec<(View, f64, Vec<u8>)>, bool);

struct Guided {
    guides: Guides,
    scale: Scale,
    /// The constant of the first guess.
    level: f64,
    members: Vec<Member>,
    /// Whether the doubt is large enough to matter to the relative error.
    is_lowered: bool,
    extent: Extent,
    /// The factor on the intervals of departures.
    widening: f64,
}

impl View {
    /// The logarithm of its weight before any held-out error is known. Two unrelated responses to
    /// the same options are often alike by chance, so the evidence counts only in part.
    fn log_prior(self, log_odds: f64) -> f64 {
        let of_relation = 0.6 * log_odds.min(15.0) - 4.0;
        match self {
            Self::Alone => 0.0,
            Self::Departure => of_relation,
            Self::Columns => of_relation - 0.5,
        }
    }

    /// Of the effort of a process. Learning alone gets all that it would have without related data,
    /// unless the first guess `is_close`.
    fn share(self, is_close: bool) -> f64 {
        match (self, is_close) {
            (Self::Alone, false) => 1.0,
            (Self::Departure, true) => 0.5,
            _ => 0.2,
        }
    }
}

/// Gives the members weights that add up to 1, and drops those with next to none.
fn weigh(members: &mut Vec<Member>, errors: &[Vec<f64>], log_odds: f64) {
    let log_weight = |(member, errors): (&Member, &Vec<f64>)| {
        let error = errors.iter().map(|error| error.abs()).sum::<f64>().max(f64::MIN_POSITIVE);
        member.view.log_prior(log_odds)
            + SHARPNESS * (errors.len() as f64).sqrt() * libm::log(error)
    };
    let logs: Vec<f64> = members.iter().zip(errors).map(log_weight).collect();
    for (member, own) in members.iter_mut().zip(&logs) {
        member.weight = 1.0 / logs.iter().map(|other| libm::exp(other - own)).sum::<f64>();
    }
    members.retain(|member| member.weight >= LEAST_WEIGHT);
    let total: f64 = members.iter().map(|member| member.weight).sum();
    members.iter_mut().for_each(|member| member.weight /= total);
}

impl Learner for Transfer {
    fn fit(&self, training: Training) -> Box<dyn Model> {
        self.restore(training, &[])
    }

    fn restore(&self, training: Training, saved_state: &[u8]) -> Box<dyn Model> {
        let scale = Scale::of(training.target);
        let scaled = scale.all_to(training.target);
        let guides = Guides::new(self.0.clone(), training.features, &scaled, scale);
        let (guesses, features) = guides.of(training.features);
        let mut rests: Vec<f64> =
            scaled.iter().zip(guesses).map(|(own, guess)| own - guess).collect();
        let level = mean(&rests);
        rests.iter_mut().for_each(|rest| *rest -= level);
        let departures: Vec<f64> = rests.iter().map(|&rest| unscaled(scale, rest)).collect();

        let is_close = deviation(&rests) < deviation(&scaled) / 2.0;
        let fit = |view: View, weight, state: &[u8]| {
            let (features, target, count) = match view {
                View::Alone => (training.features, training.target, 0),
                View::Departure => (&features, &departures[..], guides.count()),
                View::Columns => (&features, training.target, guides.count()),
            };
            let training = Training { features, target, ..training };
            Member { view, weight, model: Blend::fit(training, view.share(is_close), count, state) }
        };
        let (members, is_lowered) = match postcard::from_bytes::<Saved>(saved_state) {
            Ok((saved, is_lowered)) => (
                saved.iter().map(|(view, weight, state)| fit(*view, *weight, state)).collect(),
                is_lowered,
            ),
            Err(_) => {
                let columns = (scaled.len() >= LEAST_ROWS_FOR_COLUMNS).then_some(View::Columns);
                let views = [View::Alone, View::Departure].into_iter().chain(columns);
                let mut members: Vec<Member> = views.map(|view| fit(view, 0.0, &[])).collect();
                let errors = |member: &Member| {
                    let truth = if member.view == View::Departure { &rests } else { &scaled };
                    Vec::from_iter(
                        member.model.held_out.iter().zip(truth).map(|(held, own)| held - own),
                    )
                };
                let errors: Vec<Vec<f64>> = members.iter().map(errors).collect();
                weigh(&mut members, &errors, guides.likeness.log_odds);
                (members, scale.is_logged && deviation(&errors[1]) > 0.1)
            }
        };
        let extents = self.0.contexts.iter().map(|context| Extent::new(&context.features));
        let extent = extents.fold(Extent::new(training.features), Extent::join);
        let widening = 1.0 + FITTED_ROWS / scaled.len() as f64;
        Box::new(Guided { guides, scale, level, members, is_lowered, extent, widening })
    }
}

/// Finite and, from a logarithm, positive.
fn unscaled(scale: Scale, value: f64) -> f64 {
    scale.from(if scale.is_logged { value.clamp(-700.0, 700.0) } else { value })
}

impl Guided {
    fn related_weight(&self) -> f64 {
        let related = self.members.iter().filter(|member| member.view != View::Alone);
        related.map(|member| member.weight).sum()
    }

    /// Of a member, on the scale.
    fn bounds(&self, model: &Blend, features: &Features, level: Option<f64>) -> Vec<[f64; 3]> {
        let intervals = level.and_then(|level| model.intervals(features, level));
        let exact = || model.predict(features).into_iter().map(Interval::exactly).collect();
        let scaled =
            |row: Interval| [row.low, row.predicted, row.high].map(|end| self.scale.to(end));
        intervals.unwrap_or_else(exact).into_iter().map(scaled).collect()
    }

    fn blend(&self, features: &Features, level: Option<f64>) -> Vec<Interval> {
        let (guesses, guided) = self.guides.of(features);
        let (mut sums, mut lowerings) = (vec![[0.0; 3]; guesses.len()], vec![0.0; guesses.len()]);
        for Member { view, weight, model } in &self.members {
            let features = if *view == View::Alone { features } else { &guided };
            let lowers = self.is_lowered && *view == View::Departure;
            let doubts = lowers.then(|| self.bounds(model, features, Some(ONE_DEVIATION)));
            // Too high a guess costs more relative error than too low a one. This goes half of the
            // way to the least expected error, which lies a variance below the median.
            for (lowering, [low, _, high]) in lowerings.iter_mut().zip(doubts.iter().flatten()) {
                *lowering = self.related_weight() * ((high - low) * (high - low) / 8.0).min(0.5);
            }
            let bounds = match doubts {
                Some(doubts) if level.is_none() => doubts.iter().map(|row| [row[1]; 3]).collect(),
                _ => self.bounds(model, features, level),
            };
            for ((sum, bounds), guess) in sums.iter_mut().zip(bounds).zip(&guesses) {
                let (start, widening) = match view {
                    View::Departure => (self.level + guess, self.widening),
                    _ => (0.0, 1.0),
                };
                for (sum, bound) in sum.iter_mut().zip(bounds) {
                    *sum += weight * (start + bounds[1] + widening * (bound - bounds[1]));
                }
            }
        }
        let interval = |([low, middle, high], lowering): ([f64; 3], f64)| {
            let [low, predicted, high] = [low.min(middle - lowering), middle - lowering, high]
                .map(|value| unscaled(self.scale, value));
            Interval { low, predicted, high }
        };
        sums.into_iter().zip(lowerings).map(interval).collect()
    }

    fn blend_all(&self, features: &Features, level: Option<f64>) -> Vec<Interval> {
        let rows: Vec<u32> = (0..features.rows() as u32).collect();
        rows.chunks(BATCH).flat_map(|rows| self.blend(&features.take(rows), level)).collect()
    }

    /// The only member, if related data has no say.
    fn alone(&self) -> Option<&Blend> {
        (self.related_weight() == 0.0).then(|| &self.members[0].model)
    }
}

impl Model for Guided {
    fn predict(&self, features: &Features) -> Vec<f64> {
        match self.alone() {
            Some(alone) => alone.predict(features),
            None => self.blend_all(features, None).iter().map(|row| row.predicted).collect(),
        }
    }

    fn intervals(&self, features: &Features, level: f64) -> Option<Vec<Interval>> {
        match self.alone() {
            Some(alone) => alone.intervals(features, level),
            None => Some(self.blend_all(features, Some(level))),
        }
    }

    fn plausible(&self, features: &Features, count: usize) -> Option<Plausible> {
        self.alone()?.plausible(features, count)
    }

    fn describe(&self) -> String {
        match (self.alone(), 100.0 * self.related_weight()) {
            (Some(alone), _) => format!("no use for the related data; {}", alone.describe()),
            (None, 99.5..) => format!("guided by {}", self.guides.describe()),
            (None, percent) => format!("{percent:.0}% guided by {}", self.guides.describe()),
        }
    }

    fn saved_state(&self) -> Vec<u8> {
        let saved = |member: &Member| (member.view, member.weight, member.model.saved_state());
        let state: Saved = (self.members.iter().map(saved).collect(), self.is_lowered);
        postcard::to_stdvec(&state).expect("lists of numbers can be serialised")
    }

    fn extent(&self) -> Option<Extent> {
        (self.related_weight() > 0.9).then(|| self.extent.clone())
    }
}
