//! Drawing hyperparameters from their posterior.
//!
//! With few rows, many explanations fit, and their consensus predicts better than the best one.

use knobwise_numeric::Random;

/// How far a number of the state may stray from its prior mean, in deviations.
const BOUND: f64 = 6.0;
const CLIMBING_RATE: f64 = 0.25;
const STRIDE: f64 = 0.35;
const PERSISTENCE: f64 = 0.96;

/// Climbs to a mode with Adam, and walks around it with underdamped Langevin dynamics. Both take
/// the gradient of the negative log density.
///
/// Under the posterior a gradient's mean square equals the mean curvature, so its running mean
/// serves as each number's mass and no step size needs tuning. No step is rejected, so the draws
/// are approximate.
#[derive(Default)]
pub(super) struct Chain {
    pub state: Vec<f64>,
    momenta: Vec<f64>,
    squares: Vec<f64>,
    steps: usize,
}

impl Chain {
    /// Adds numbers near their prior mean, and comes to rest.
    pub fn extend(&mut self, dimensions: usize, random: &mut Random) {
        self.state.resize_with(dimensions, || 0.5 * random.normal());
        self.squares.resize(dimensions, 1.0);
        self.momenta = vec![0.0; dimensions];
    }

    /// `advance` is given a number, its momentum, its slope, and the slope's mean square.
    fn step(&mut self, slopes: &[f64], mut advance: impl FnMut(&mut f64, &mut f64, f64, f64)) {
        self.steps += 1;
        let novelty = (1.0 / self.steps as f64).max(0.1);
        for (index, value) in self.state.iter_mut().enumerate() {
            // Where the likelihood breaks down, the prior leads back.
            let slope =
                if slopes[index].is_finite() { slopes[index].clamp(-1e6, 1e6) } else { *value };
            self.squares[index] += novelty * (slope * slope - self.squares[index]);
            advance(value, &mut self.momenta[index], slope, self.squares[index]);
            *value = value.clamp(-BOUND, BOUND);
        }
    }

    pub fn climb(&mut self, slopes: &[f64]) {
        self.step(slopes, |value, momentum, slope, square| {
            *momentum += 0.3 * (slope - *momentum);
            *value -= CLIMBING_RATE * *momentum / (square + 0.3).sqrt();
        });
    }

    pub fn walk(&mut self, slopes: &[f64], random: &mut Random) {
        // Uniform kicks are cheaper than normal ones, and add up alike.
        let kick = (12.0 * (1.0 - PERSISTENCE * PERSISTENCE)).sqrt();
        self.step(slopes, |value, momentum, slope, square| {
            let stride = STRIDE / (square + 1.0).sqrt();
            *momentum -= stride * slope;
            *value += stride / 2.0 * *momentum;
            *momentum = PERSISTENCE * *momentum + kick * (random.unit() - 0.5);
            *value += stride / 2.0 * *momentum;
        });
    }
}
