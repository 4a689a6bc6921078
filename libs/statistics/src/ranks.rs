//! Fractional ranks, and scores made of them.

/// Ranks from 1, with tied values sharing the mean of their places.
pub fn fractional_ranks(values: &[f64]) -> Vec<f64> {
    Ranked::new(values).ranks
}

/// Each treatment's share of the total rank sum. A block holds one rank for every treatment.
pub fn rank_sum_scores(blocks: &[Vec<f64>]) -> Vec<f64> {
    let total: f64 = blocks.iter().flatten().sum();
    (0..blocks.first().map_or(0, Vec::len))
        .map(|treatment| blocks.iter().map(|ranks| ranks[treatment]).sum::<f64>() / total)
        .collect()
}

pub(crate) struct Ranked {
    pub ranks: Vec<f64>,
    /// Σ (t³ − t) over the runs of t equal values: what ties take from a rank variance.
    pub ties: f64,
}

impl Ranked {
    pub fn new(values: &[f64]) -> Self {
        let mut order: Vec<(f64, usize)> = values.iter().copied().zip(0..).collect();
        order.sort_unstable_by(|left, right| left.0.total_cmp(&right.0));
        let mut ranked = Self { ranks: vec![0.0; values.len()], ties: 0.0 };
        let mut before = 0.0;
        for run in order.chunk_by(|left, right| left.0 == right.0) {
            let length = run.len() as f64;
            for &(_, index) in run {
                ranked.ranks[index] = before + (length + 1.0) / 2.0;
            }
            ranked.ties += cube_less_self(length);
            before += length;
        }
        ranked
    }
}

pub(crate) fn cube_less_self(count: f64) -> f64 {
    count * count * count - count
}
