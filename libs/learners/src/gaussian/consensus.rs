//! Joins what the draws predict.

use super::warp::Target;
use crate::Interval;
use crate::columns::{mean, middle_mean};

/// What the draws say of some rows, as offsets of the target.
#[derive(Default)]
pub(super) struct Opinions {
    /// Per draw and row.
    pub offsets: Vec<Vec<f64>>,
    /// For some draws and each row, how far the bounds lie below and above. None gives no bounds.
    pub reaches: Vec<Vec<[f64; 2]>>,
}

impl Opinions {
    /// The bounds lie `deviations` standard deviations away. Disagreement widens them.
    pub fn consensus(&self, target: &Target, deviations: f64) -> Vec<Interval> {
        let mut offsets = vec![];
        let interval = |row: usize| {
            offsets.clear();
            offsets.extend(self.offsets.iter().map(|draw| draw[row]));
            let centre = middle_mean(&mut offsets);
            let predicted = target.value(centre);
            if self.reaches.is_empty() {
                return Interval::exactly(predicted);
            }
            offsets.iter_mut().for_each(|offset| *offset = (*offset - centre) * (*offset - centre));
            let disagreement = deviations * mean(&offsets).sqrt();
            let [below, above] = [0, 1].map(|side| {
                let sum: f64 = self.reaches.iter().map(|draw| draw[row][side]).sum();
                libm::hypot(sum / self.reaches.len() as f64, disagreement)
            });
            let (low, high) = (target.value(centre - below), target.value(centre + above));
            Interval { low, predicted, high }
        };
        (0..self.offsets[0].len()).map(interval).collect()
    }
}
