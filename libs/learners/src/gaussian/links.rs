//! Hyperparameters as functions of a *state* of independent standard normal numbers.
//!
//! The sampler then needs to know nothing about any of them.

use std::ops::Range;

/// The median of the logarithm of the factor on a row's noise.
pub(super) const MEDIAN_OUTLYING: f64 = 0.17;

/// A number of the state.
#[derive(Clone, Copy)]
pub(super) struct Normal(usize);

/// Adds `factor` times a number of the state to a hyperparameter.
struct Link {
    value: usize,
    from: usize,
    factor: f64,
}

/// A link whose summand is mostly near 0, but sometimes far from it.
struct Sparse {
    link: Link,
    parent: usize,
    heredity: f64,
}

impl Sparse {
    /// The summand, and its derivatives by its own number and by the parent.
    fn at(&self, state: &[f64]) -> [f64; 3] {
        let (own, parent) = (state[self.link.from], self.heredity * state[self.parent]);
        // Near 0, `parent + root` grows like the exponential, which would cost more.
        let root = (1.0 + parent * parent).sqrt();
        let scale = self.link.factor * (parent + root) * (parent + root);
        let summand = scale * own * (1.0 + own * own);
        [summand, scale * (1.0 + 3.0 * own * own), 2.0 * summand * self.heredity / root]
    }
}

/// Lowers some hyperparameters by up to `depth` where a number lies below a bar.
pub(super) struct Mute {
    pub values: Vec<Range<usize>>,
    pub depth: f64,
    pub own: Normal,
    /// The bar's number, mean and deviation.
    pub bar: (Normal, f64, f64),
}

impl Mute {
    const STEEPNESS: f64 = 2.5;

    /// The summand, and its derivatives by its own number and by that of the bar.
    fn at(&self, state: &[f64]) -> [f64; 3] {
        let (bar, mean, deviation) = self.bar;
        let below = Self::STEEPNESS * (mean + deviation * state[bar.0] - state[self.own.0]);
        let root = (1.0 + below * below).sqrt();
        let slope = self.depth / 2.0 * Self::STEEPNESS / (root * root * root);
        [-self.depth / 2.0 * (1.0 + below / root), slope, -slope * deviation]
    }
}

pub(super) struct Links {
    means: Vec<f64>,
    plain: Vec<Link>,
    sparse: Vec<Sparse>,
    mutes: Vec<Mute>,
    dimensions: usize,
}

impl Links {
    /// For so many hyperparameters, apart from those of the rows.
    pub fn new(values: usize) -> Self {
        Self {
            means: vec![0.0; values],
            plain: vec![],
            sparse: vec![],
            mutes: vec![],
            dimensions: 0,
        }
    }

    /// The numbers of the rows come last, so a state for some rows is the start of one for more.
    pub fn dimensions(&self, rows: usize) -> usize {
        self.dimensions + rows
    }

    pub fn fresh(&mut self) -> Normal {
        self.dimensions += 1;
        Normal(self.dimensions - 1)
    }

    /// Adds `mean + deviation * from` to each of `values`.
    pub fn shared(&mut self, values: Range<usize>, from: Normal, mean: f64, deviation: f64) {
        for value in values {
            self.means[value] += mean;
            self.plain.push(Link { value, from: from.0, factor: deviation });
        }
    }

    pub fn normal(&mut self, values: Range<usize>, mean: f64, deviation: f64) {
        let own = self.fresh();
        self.shared(values, own, mean, deviation);
    }

    /// The summand's scale grows with `heredity` times `parent`.
    pub fn sparse(&mut self, value: usize, scale: f64, parent: Normal, heredity: f64) {
        let link = Link { value, from: self.fresh().0, factor: scale };
        self.sparse.push(Sparse { link, parent: parent.0, heredity });
    }

    pub fn mute(&mut self, mute: Mute) {
        self.mutes.push(mute);
    }

    /// The hyperparameters of a state.
    pub fn values(&self, state: &[f64]) -> Vec<f64> {
        let of_rows = state[self.dimensions..].iter().map(|&own| MEDIAN_OUTLYING * libm::exp(own));
        let mut values = Vec::from_iter(self.means.iter().copied().chain(of_rows));
        for link in &self.plain {
            values[link.value] += link.factor * state[link.from];
        }
        for sparse in &self.sparse {
            values[sparse.link.value] += sparse.at(state)[0];
        }
        for mute in &self.mutes {
            let summand = mute.at(state)[0];
            mute.values.iter().cloned().flatten().for_each(|at| values[at] += summand);
        }
        values
    }

    /// The gradient of the negative log posterior, given that of the negative log likelihood.
    pub fn gradient(&self, state: &[f64], values: &[f64], by_value: &[f64]) -> Vec<f64> {
        let mut gradient = state.to_vec();
        for link in &self.plain {
            gradient[link.from] += link.factor * by_value[link.value];
        }
        for sparse in &self.sparse {
            let ([_, by_own, by_parent], outer) = (sparse.at(state), by_value[sparse.link.value]);
            gradient[sparse.link.from] += outer * by_own;
            gradient[sparse.parent] += outer * by_parent;
        }
        for mute in &self.mutes {
            let [_, by_own, by_bar] = mute.at(state);
            let outer: f64 = mute.values.iter().cloned().flatten().map(|at| by_value[at]).sum();
            gradient[mute.own.0] += outer * by_own;
            gradient[mute.bar.0.0] += outer * by_bar;
        }
        let of_rows = values.iter().zip(by_value).skip(self.means.len());
        for (slope, (value, outer)) in gradient[self.dimensions..].iter_mut().zip(of_rows) {
            *slope += value * outer;
        }
        gradient
    }
}
