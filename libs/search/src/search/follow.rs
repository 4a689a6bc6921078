//! Trials that related contexts suggest.

use super::Search;
use crate::candidates::Candidate;
use crate::guide::consensus;

impl Search {
    /// Appends what related contexts expect to the coordinates.
    pub(super) fn hinted(&self, mut candidates: Vec<Candidate>) -> Vec<Candidate> {
        if let Some(guidance) = &self.guidance {
            guidance.hint(&self.candidates, &mut candidates);
        }
        candidates
    }

    pub(super) fn favourites(&self) -> Vec<Candidate> {
        self.guidance.as_ref().map(|guidance| guidance.favourites.clone()).unwrap_or_default()
    }

    /// The untried favourite that best serves the contexts that the earlier trials serve poorly.
    /// Objectives take turns.
    pub(super) fn follow(&self, turn: usize) -> Option<Candidate> {
        let guidance = self.guidance.as_ref()?;
        let places = guidance.places[..self.settings.objectives].iter();
        let place = places.filter(|place| !place.is_empty()).cycle().nth(turn)?;
        let served = |at: usize| {
            let taken = self.tried.iter().chain(&self.pending);
            taken.map(|taken| taken.coordinates[at]).fold(f64::INFINITY, f64::min)
        };
        let served: Vec<f64> = place.clone().map(served).collect();
        let loss = |candidate: &Candidate| {
            let heights = candidate.coordinates[place.clone()].iter().zip(&served);
            let left: f64 = heights.map(|(height, served)| height.min(*served)).sum();
            left + 0.01 * consensus(&candidate.coordinates, place)
        };
        let untried = guidance.favourites.iter().filter(|it| !self.taken.contains(&it.key));
        untried.min_by(|a, b| loss(a).total_cmp(&loss(b))).cloned()
    }
}
