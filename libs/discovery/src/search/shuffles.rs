//! Whether the same search does as well on a shuffled target.

use itertools::Itertools;
use knobwise_numeric::{Features, Random};

use super::index::Index;
use super::round::Round;
use crate::chance::beats_shuffles;

impl Round<'_> {
    /// Whether `score` is beyond chance. Rows trade places only with rows of which the same is
    /// known, so that an earlier subgroup keeps its own noise.
    pub fn beats_shuffles(
        &self,
        percent: usize,
        score: f64,
        features: &Features,
        order: &[u32],
    ) -> bool {
        let scorer = self.scorer.without_effects();
        let models = &scorer.strata().models;
        let places = (0..order.len()).sorted_by_key(|&place| models[place]).collect_vec();
        let mut rows = places.iter().map(|&place| order[place]).collect_vec();
        let (mut random, mut shuffled) = (Random::new(0, "shuffles"), order.to_vec());
        let reached = score * (1.0 - 1e-9);
        // A floor lets an exhaustive search prune, but would keep a beam from polishing its best.
        let floor = if self.settings.width.is_none() { reached } else { 0.0 };
        beats_shuffles(percent, || {
            let mut start = 0;
            for stratum in places.chunk_by(|&a, &b| models[a] == models[b]) {
                random.shuffle(&mut rows[start..start + stratum.len()]);
                start += stratum.len();
            }
            places.iter().zip(&rows).for_each(|(&place, &row)| shuffled[place] = row);
            let index = Index::new(features, &shuffled, self.settings.cuts);
            let round =
                Round { index: &index, scorer: &*scorer, earlier: &[], floor, best: None, ..*self };
            round.run().is_some_and(|best| best.score > reached)
        })
    }
}
