//! What a model has not seen, and what that does to its intervals.

use std::sync::OnceLock;

use anyhow::Result;
use knobwise_learners::{Caution, Extent, Interval, Plausible};
use knobwise_numeric::Features;
use knobwise_space::{BigUint, Configurations, Encoding, Sampler, Size, Space};

use super::{Fitted, training};

/// A sample is compared with this many configurations of its space.
pub(super) const COMPARED: usize = 500;
/// Each takes a search, so a space that is too tangled to count gives no more than these.
const MOST_SOLVED: usize = 20;

/// Found when first needed.
#[derive(Default)]
pub(super) struct Knowledge {
    extent: OnceLock<Extent>,
    caution: OnceLock<Caution>,
}

/// Up to `most` valid configurations from all over `space`.
pub(crate) fn evenly_drawn(
    space: &Space,
    encoding: &Encoding,
    most: usize,
    seed: u64,
) -> Result<Configurations> {
    match space.count() {
        Ok(count) if count <= BigUint::from(most) => Ok(space.enumerate()?),
        _ => drawn_or_solved(space, encoding, [most, MOST_SOLVED], seed),
    }
}

/// So many random configurations or, of a space that is too tangled for that, so many solutions.
pub(crate) fn drawn_or_solved(
    space: &Space,
    encoding: &Encoding,
    [drawn, solved]: [usize; 2],
    seed: u64,
) -> Result<Configurations> {
    let sampler = Sampler::new(space, encoding, &space.all_options());
    let drawn = sampler.random(Size::rows(drawn), seed);
    Ok(drawn.or_else(|_| sampler.randomized_solver(Size::rows(solved), seed))?.rows)
}

pub(super) fn once<T>(cell: &OnceLock<T>, find: impl FnOnce() -> Result<T>) -> Result<&T> {
    match cell.get() {
        Some(known) => Ok(known),
        None => find().map(|found| cell.get_or_init(|| found)),
    }
}

impl Fitted {
    /// For each row, whether it has a value outside what the model learnt from.
    pub(crate) fn unseen(&self, features: &Features) -> Result<Vec<bool>> {
        let find = || {
            let wider = if self.related().is_empty() { None } else { self.model()?.extent() };
            let own = || Ok(Extent::new(&training::rows(self.sample())?.features));
            wider.map_or_else(own, Ok)
        };
        Ok(once(&self.knowledge.extent, find)?.unseen(features))
    }

    fn caution(&self) -> Result<&Caution> {
        once(&self.knowledge.caution, || {
            let (space, encoding) = (self.sample().space(), self.sample().encoding());
            let restricted =
                encoding.restriction(space).map(|test| space.restrict(&test)).transpose()?;
            let drawn = evenly_drawn(restricted.as_ref().unwrap_or(space), encoding, COMPARED, 0)?;
            let rows = training::rows(self.sample())?;
            Ok(Caution::new(rows.training(0), &encoding.features(space, &drawn)))
        })
    }

    /// Predictions with finite bounds, wide where the model knows little. They guide a search.
    pub(crate) fn widened(&self, features: &Features, level: Option<f64>) -> Result<Vec<Interval>> {
        let mut intervals = self.predict(features, level)?;
        if level.is_some() {
            self.caution()?.widen(features, &mut intervals);
        }
        Ok(intervals)
    }

    /// So many lists of what measuring these rows might give, and the doubt that they leave out. A
    /// model that has only intervals gives its prediction alone, and one without gives nothing.
    pub(crate) fn doubts(
        &self,
        features: &Features,
        count: usize,
        level: f64,
    ) -> Result<Option<(Plausible, Vec<Interval>)>> {
        if !self.says_how_sure(features)? {
            return Ok(None);
        }
        if let Some(plausible) = self.model()?.plausible(features, count) {
            let own = self.predict(features, Some(level))?;
            return Ok(Some((plausible, self.caution()?.further_doubt(features, &own))));
        }
        let doubts = self.widened(features, Some(level))?;
        let predicted = Vec::from_iter(doubts.iter().map(|row| row.predicted));
        Ok(Some((vec![predicted], doubts)))
    }

    /// Predictions with bounds meant to hold the share `level` of new measurements. A bound that
    /// the model cannot know is infinite.
    pub(crate) fn stated(&self, features: &Features, level: Option<f64>) -> Result<Vec<Interval>> {
        let mut intervals = self.widened(features, level)?;
        if level.is_some() {
            let bounds = training::time_outs(self.sample())?.into_iter().map(|(_, bound)| bound);
            let limit = bounds.fold(f64::INFINITY, f64::min);
            for (row, is_unseen) in intervals.iter_mut().zip(self.unseen(features)?) {
                if is_unseen {
                    row.low = f64::NEG_INFINITY;
                }
                if is_unseen || row.high >= limit {
                    row.high = f64::INFINITY;
                }
            }
        }
        Ok(intervals)
    }
}
