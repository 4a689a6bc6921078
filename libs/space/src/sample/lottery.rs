//! The distributions over distances.

use knobwise_numeric::Random;

/// How likely the `i`th of the `m` distances that occur is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Distribution {
    Uniform,
    /// `m - 1` trials with a chance of one half.
    Binomial,
    /// Each half as likely as the one before.
    Geometric,
}

/// Draws among the distances that are still open, in proportion to their probabilities.
pub struct Lottery {
    /// The logarithm of each distance's weight, as the tails are too small for plain numbers.
    log_weights: Vec<f64>,
    closed: Vec<bool>,
    /// Distances that are as yet too unlikely to matter, the most likely last.
    waiting: Vec<usize>,
    /// The others, each with the sum of the weights up to it.
    tickets: Vec<(usize, f64)>,
}

impl Lottery {
    pub fn new(distances: usize, distribution: Distribution) -> Self {
        let log_weight = |index: usize| match distribution {
            Distribution::Uniform => 0.0,
            Distribution::Binomial => {
                -libm::lgamma(index as f64 + 1.0) - libm::lgamma((distances - index) as f64)
            }
            Distribution::Geometric => -(index as f64) * std::f64::consts::LN_2,
        };
        let log_weights: Vec<f64> = (0..distances).map(log_weight).collect();
        let mut waiting: Vec<usize> = (0..distances).rev().collect();
        waiting.sort_by(|&left, &right| log_weights[left].total_cmp(&log_weights[right]));
        let mut lottery =
            Self { log_weights, closed: vec![false; distances], waiting, tickets: Vec::new() };
        lottery.reissue();
        lottery
    }

    fn reissue(&mut self) {
        /// Below e^-45 of the likeliest, a weight is lost in the rounding of their sum.
        const NEGLIGIBLE: f64 = -45.0;
        self.tickets.retain(|&(distance, _)| !self.closed[distance]);
        let likeliest =
            self.tickets.first().map(|ticket| ticket.0).or(self.waiting.last().copied());
        let top = self.log_weights[likeliest.expect("the size is at most the count")];
        while let Some(distance) =
            self.waiting.pop_if(|distance| self.log_weights[*distance] - top > NEGLIGIBLE)
        {
            self.tickets.push((distance, 0.0));
        }
        let mut sum = 0.0;
        for (distance, up_to) in &mut self.tickets {
            sum += libm::exp(self.log_weights[*distance] - top);
            *up_to = sum;
        }
    }

    pub fn close(&mut self, distance: usize) {
        self.closed[distance] = true;
    }

    /// Closed distances keep their tickets until they come up too often.
    pub fn draw(&mut self, random: &mut Random) -> usize {
        const TRIES: usize = 16;
        loop {
            for _ in 0..TRIES {
                let last = self.tickets.len() - 1;
                let point = random.unit() * self.tickets[last].1;
                let (distance, _) =
                    self.tickets[self.tickets[..last].partition_point(|ticket| ticket.1 <= point)];
                if !self.closed[distance] {
                    return distance;
                }
            }
            self.reissue();
        }
    }
}
