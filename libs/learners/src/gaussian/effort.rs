//! How much work a process gets. It follows from sizes alone, never from a clock.

/// The floating-point operations that one model aims at: about two CPU seconds.
const BUDGET: f64 = 1e11;
/// Predicting a row takes one kernel value for each draw and training row; this many are aimed at.
const KERNEL_VALUES: usize = 2400;

/// How a sample is divided among processes, and what they may cost together.
#[derive(Clone, Copy)]
pub(crate) struct Plan {
    /// Regions with more rows are split.
    pub most_rows: usize,
    /// Of the budget.
    pub share: f64,
    /// So many of the last columns hold what other contexts measured.
    pub guides: usize,
    /// Whether stored draws are those of release 0.2.0.
    pub is_first_version: bool,
}

impl Plan {
    /// Larger regions would cost more and, with the steps that are affordable, predict worse.
    pub fn for_rows(rows: usize) -> Self {
        let most_rows = rows.min(if rows <= 20_000 { 512 } else { 256 });
        Self { most_rows, share: 1.0, guides: 0, is_first_version: false }
    }
}

pub(super) struct Effort {
    pub chains: usize,
    /// The rows that a chain sees and the steps that it walks on them, in stages. It does its
    /// long-distance moves while steps are cheap.
    pub stages: Vec<(usize, usize)>,
    /// Per chain, spread over the last stage.
    pub draws: usize,
}

impl Effort {
    /// For a process with this share of the budget. It never gets too few steps to settle.
    pub fn new(rows: usize, axes: usize, share: f64) -> Self {
        let step_cost = (rows * rows * (rows + 300 + 12 * axes)) as f64;
        let affordable = (BUDGET * share / step_cost) as usize;
        let chains = (affordable / 150).clamp(1, 4);
        let steps = (affordable / chains).clamp(40, 300);
        let stages = if steps < 250 && rows >= 100 {
            vec![(rows / 4, 2 * steps), (rows / 2, steps * 3 / 2), (rows, steps * 2 / 3)]
        } else {
            vec![(rows, steps)]
        };
        // The few rows of a small sample leave more in doubt, and its draws are cheap.
        let draws = KERNEL_VALUES / rows / chains;
        let most_draws = ((draws as f64 * share) as usize).clamp(4, 12);
        Self { chains, stages, draws: draws.clamp(2, most_draws) }
    }
}
