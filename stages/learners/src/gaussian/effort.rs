//! How much work a process gets. It follows from sizes alone, never from a clock.

/// The work that one model aims at, in the units of `step_cost`: about two CPU seconds.
const BUDGET: f64 = 1.2e11;
pub(super) const CLIMBING_STEPS: usize = 50;

/// Floating-point operations of one gradient, roughly.
fn step_cost(rows: usize, axes: usize) -> f64 {
    let rows = rows as f64;
    rows * rows * (rows + 300.0 + 12.0 * axes as f64)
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
    /// For a process on `rows` of the model's `all_rows`.
    pub fn new(rows: usize, all_rows: usize, axes: usize) -> Self {
        let budget = BUDGET * rows as f64 / all_rows as f64;
        let affordable = (budget / step_cost(rows, axes)) as usize;
        let chains = (affordable / 150).clamp(1, 8);
        let steps = (affordable / chains).clamp(40, 300);
        let stages = if steps < 250 && rows >= 100 {
            vec![(rows / 4, 2 * steps), (rows / 2, steps * 3 / 2), (rows, steps * 2 / 3)]
        } else {
            vec![(rows, steps)]
        };
        Self { chains, stages, draws: (6000 / rows / chains).clamp(2, 5) }
    }
}

/// The most rows that one process takes. Larger samples are divided among several.
pub(super) fn most_rows(all_rows: usize) -> usize {
    if all_rows <= 20_000 { 512 } else { 256 }
}
