//! Trials that look for a better region, once the best one known has little left to give.

use knobwise_numeric::Random;

use super::Search;
use super::climb::Climb;
use super::models::Forecast;
use crate::candidates::Candidate;
use crate::model::Posterior;

/// Random candidates to explore among. The most hopeful fifth of them count as promising.
const POOL: usize = 512;

impl Forecast {
    /// Scores points by how low an objective would be with `luck` standard deviations. Points that
    /// are far likelier than others to fail or to break a limit have no hope.
    fn hopes(&self, objective: usize, luck: f64, points: &[&[f64]]) -> Vec<f64> {
        let chances = self.chances(points);
        let fair = chances.iter().copied().fold(0.0, f64::max) / 2.0;
        let start = |&chance: &f64| if chance < fair { f64::NEG_INFINITY } else { 0.0 };
        let mut hopes: Vec<f64> = chances.iter().map(start).collect();
        for beliefs in Posterior::predict_each(&self.objectives[objective], points, false) {
            for (hope, belief) in hopes.iter_mut().zip(beliefs) {
                *hope += belief.hope(luck);
            }
        }
        hopes
    }
}

impl Search {
    /// The model only rules out what is clearly poor. It has no say among the rest, since it may
    /// have dismissed an option that matters in just one region.
    pub(super) fn explore(
        &self,
        forecast: &Forecast,
        objective: usize,
        random: &mut Random,
    ) -> Option<Candidate> {
        let drawn = self.hinted(self.candidates.draw(POOL, &self.taken, random));
        let points: Vec<&[f64]> = drawn.iter().map(|drawn| &drawn.coordinates[..]).collect();
        let mut ranked: Vec<(f64, Candidate)> =
            forecast.hopes(objective, 1.0, &points).into_iter().zip(drawn).collect();
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        ranked.retain(|(hope, _)| hope.is_finite());
        ranked.truncate(ranked.len().div_ceil(5));
        let novelty = |points: &[&[f64]]| self.novelty(points);
        let mut climb = Climb::new(self, &novelty);
        climb.offer(ranked.into_iter().map(|(_, candidate)| candidate).collect());
        Some(climb.finish()?.1)
    }

    /// The neighbour of a trial that would be best with a great deal of luck. This gives a second
    /// chance to a value that was only ever tried in poor company.
    pub(super) fn challenge(
        &self,
        forecast: &Forecast,
        trial: usize,
        random: &mut Random,
    ) -> Option<Candidate> {
        let hopes = |points: &[&[f64]]| forecast.hopes(0, 8.0, points);
        let mut climb = Climb::new(self, &hopes);
        climb.offer_neighbours(&self.tried[trial], random);
        Some(climb.finish()?.1)
    }
}
