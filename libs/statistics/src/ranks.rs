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

/// The share of a value that reading it, changing its unit and averaging it can get wrong.
pub(crate) const NOISE: f64 = 1e-14;

/// Makes values equal that differ only by rounding, such as the means of 0.1, 0.5 and of 0.2, 0.4.
pub fn restore_ties(values: &mut [f64]) {
    let noise: Vec<f64> = values.iter().map(|value| NOISE * value.abs()).collect();
    tie(values, &noise);
}

/// Gives each run of values that lie within the larger `noise` of its least that least value.
pub(crate) fn tie(values: &mut [f64], noise: &[f64]) {
    let mut order: Vec<(f64, usize)> = values.iter().copied().zip(0..).collect();
    order.sort_unstable_by(|left, right| left.0.total_cmp(&right.0).then(left.1.cmp(&right.1)));
    let mut least = (f64::NEG_INFINITY, 0.0);
    for (value, index) in order {
        if value - least.0 > noise[index].max(least.1) {
            least = (value, noise[index]);
        }
        values[index] = least.0;
    }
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
