//! Drawing hyperparameters from their posterior.
//!
//! With few rows, many explanations fit, and their consensus predicts better than the best one.

use knobwise_numeric::Random;

use super::Draws;

/// How far a number of the state may stray from its prior mean, in deviations.
const BOUND: f64 = 6.0;
const CLIMBING_STEPS: usize = 50;
const CLIMBING_RATE: f64 = 0.25;
const STRIDE: f64 = 0.4;
const PERSISTENCE: f64 = 0.96;

/// Climbs to a mode with Adam, and walks around it with underdamped Langevin dynamics. Both take
/// the gradient of the negative log density.
///
/// Under the posterior a gradient's mean square equals the mean curvature, so its running mean
/// serves as each number's mass and no step size needs tuning. No step is rejected, so the draws
/// are approximate.
pub(super) struct Chain {
    random: Random,
    state: Vec<f64>,
    momenta: Vec<f64>,
    squares: Vec<f64>,
    /// A random byte for each number.
    kicks: Vec<u8>,
    steps: usize,
}

impl Chain {
    pub fn new(random: Random) -> Self {
        Self { random, state: vec![], momenta: vec![], squares: vec![], kicks: vec![], steps: 0 }
    }

    /// Goes on in so many `dimensions`, and returns `count` states spread over the `steps`.
    pub fn run(
        &mut self,
        dimensions: usize,
        steps: usize,
        count: usize,
        mut slopes: impl FnMut(&[f64]) -> Vec<f64>,
    ) -> Draws {
        self.extend(dimensions);
        if self.steps == 0 {
            (0..CLIMBING_STEPS).for_each(|_| self.climb(&slopes(&self.state)));
            self.extend(dimensions);
        }
        let (spacing, mut draws) = (steps / (count + 1), vec![]);
        for to_go in (0..steps).rev() {
            self.walk(&slopes(&self.state));
            if to_go % spacing == 0 && to_go / spacing < count {
                draws.push(self.state.iter().map(|&value| value as f32).collect());
            }
        }
        draws
    }

    /// Adds numbers near their prior mean, and comes to rest.
    fn extend(&mut self, dimensions: usize) {
        self.state.resize_with(dimensions, || 0.5 * self.random.normal());
        self.squares.resize(dimensions, 1.0);
        self.kicks.resize(dimensions.next_multiple_of(8), 0);
        self.momenta = vec![0.0; dimensions];
    }

    /// `advance` is given a number, its momentum, its slope, the slope's mean square, and its kick.
    fn step(&mut self, slopes: &[f64], advance: impl Fn(&mut f64, &mut f64, f64, f64, u8)) {
        self.steps += 1;
        let novelty = (1.0 / self.steps as f64).max(0.1);
        let motions = self.momenta.iter_mut().zip(&mut self.squares).zip(&self.kicks);
        for ((value, slope), ((momentum, square), &kick)) in
            self.state.iter_mut().zip(slopes).zip(motions)
        {
            // Where the likelihood breaks down, the prior leads back.
            let slope = if slope.is_finite() { slope.clamp(-1e6, 1e6) } else { *value };
            *square += novelty * (slope * slope - *square);
            advance(value, momentum, slope, *square, kick);
            *value = value.clamp(-BOUND, BOUND);
        }
    }

    fn climb(&mut self, slopes: &[f64]) {
        self.step(slopes, |value, momentum, slope, square, _| {
            *momentum += 0.3 * (slope - *momentum);
            *value -= CLIMBING_RATE * *momentum / (square + 0.3).sqrt();
        });
    }

    fn walk(&mut self, slopes: &[f64]) {
        // Uniform kicks are cheaper than normal ones, and add up alike.
        let force = (12.0 * (1.0 - PERSISTENCE * PERSISTENCE)).sqrt() / 256.0;
        for kicks in self.kicks.as_chunks_mut().0 {
            *kicks = self.random.bits().to_le_bytes();
        }
        self.step(slopes, |value, momentum, slope, square, kick| {
            let stride = STRIDE / (square + 1.0).sqrt();
            *momentum -= stride * slope;
            *value += stride / 2.0 * *momentum;
            *momentum = PERSISTENCE * *momentum + force * (f64::from(kick) - 127.5);
            *value += stride / 2.0 * *momentum;
        });
    }
}
