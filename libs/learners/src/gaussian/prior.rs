//! The process's hyperparameters and their prior.
//!
//! Every hyperparameter is a function of a *state* of independent standard normal numbers, so the
//! sampler needs to know nothing about any of them. Sizes are in deviations of the warped target.

use super::inputs::Axis;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Form {
    /// Effects that add up. With about as many rows as options, little else can be learnt.
    Linear,
    /// Matérn 5/2, for interactions and curves.
    Matern,
}

/// The kernel's terms, with the prior means of their log amplitudes. Two Matérn terms let a few
/// options act strongly and others weakly, or different options in different regions.
pub(super) const TERMS: [(Form, f64); 3] =
    [(Form::Matern, 0.0), (Form::Matern, -1.2), (Form::Linear, -1.5)];

/// The size that a logarithm stands for, kept moderate however many options push the same way.
pub(super) fn size(log: f64) -> f64 {
    libm::exp(log.clamp(-24.0, 12.0))
}

/// `offset + slopes · ranks`: the logarithm of a size that may depend on the options.
#[derive(Clone)]
pub(super) struct Trend {
    pub offset: f64,
    pub slopes: Vec<f64>,
}

#[derive(Clone)]
pub(super) struct Term {
    pub form: Form,
    /// Per axis, the logarithm of the inverse length scale.
    pub relevance: Vec<f64>,
    /// Per gap, the logarithm of a factor on its length.
    pub stretch: Vec<f64>,
    pub amplitude: Trend,
}

/// Also holds the gradient with respect to itself.
#[derive(Clone)]
pub(super) struct Hyperparameters {
    pub terms: [Term; TERMS.len()],
    pub noise: Trend,
    /// Per training row, the logarithm of a factor on its noise, so that outliers can be ignored.
    pub outlying: Vec<f64>,
    pub power: f64,
}

pub(super) const MEDIAN_OUTLYING: f64 = 0.15;

/// Walks over every way in which a number of the state moves a hyperparameter.
struct Walk<'a, F> {
    state: &'a [f64],
    next: usize,
    /// Is given the hyperparameter, the index in the state, the summand and its derivative.
    visit: F,
}

impl<F: FnMut(&mut f64, usize, f64, f64)> Walk<'_, F> {
    fn fresh(&mut self) -> (usize, f64) {
        self.next += 1;
        (self.next - 1, self.state.get(self.next - 1).copied().unwrap_or(0.0))
    }

    fn shared(
        &mut self,
        value: &mut f64,
        (index, normal): (usize, f64),
        mean: f64,
        deviation: f64,
    ) {
        (self.visit)(value, index, mean + deviation * normal, deviation);
    }

    fn normal(&mut self, value: &mut f64, mean: f64, deviation: f64) {
        let own = self.fresh();
        self.shared(value, own, mean, deviation);
    }

    /// Mostly near 0, but sometimes far from it.
    fn sparse(&mut self, value: &mut f64, scale: f64) {
        let (index, normal) = self.fresh();
        let square = normal * normal;
        (self.visit)(value, index, scale * normal * (1.0 + square), scale * (1.0 + 3.0 * square));
    }

    fn log_normal(&mut self, value: &mut f64, median: f64) {
        let (index, normal) = self.fresh();
        let summand = median * libm::exp(normal);
        (self.visit)(value, index, summand, summand);
    }
}

#[derive(Clone, Copy)]
pub(super) struct Prior<'a> {
    pub axes: &'a [Axis],
    /// Their numbers come last, so a state for some rows is the start of one for more.
    pub rows: usize,
}

impl Prior<'_> {
    fn zeros(self) -> Hyperparameters {
        let per_axis = vec![0.0; self.axes.len()];
        let per_gap = vec![0.0; self.axes.last().map_or(0, |axis| axis.gaps.end)];
        let trend = Trend { offset: 0.0, slopes: per_axis.clone() };
        let terms = TERMS.map(|(form, _)| Term {
            form,
            relevance: per_axis.clone(),
            stretch: per_gap.clone(),
            amplitude: trend.clone(),
        });
        Hyperparameters { terms, noise: trend, outlying: vec![0.0; self.rows], power: 0.0 }
    }

    pub fn dimensions(self) -> usize {
        self.walk(&[], &mut self.zeros(), |_, _, _, _| {})
    }

    pub fn hyperparameters(self, state: &[f64]) -> Hyperparameters {
        let mut values = self.zeros();
        self.walk(state, &mut values, |value, _, summand, _| *value += summand);
        values
    }

    /// The gradient of the negative log posterior, given that of the negative log likelihood.
    pub fn gradient(self, state: &[f64], mut of_likelihood: Hyperparameters) -> Vec<f64> {
        let mut gradient = state.to_vec();
        self.walk(state, &mut of_likelihood, |outer, index, _, inner| {
            gradient[index] += *outer * inner
        });
        gradient
    }

    fn walk(
        self,
        state: &[f64],
        values: &mut Hyperparameters,
        visit: impl FnMut(&mut f64, usize, f64, f64),
    ) -> usize {
        let mut walk = Walk { state, next: 0, visit };
        let Hyperparameters { terms, noise, outlying, power } = values;
        walk.normal(power, 0.2, 0.5);
        walk.normal(&mut noise.offset, -3.5, 1.5);
        // The more options there are, the smaller the share of them that matters.
        let guides = self.axes.iter().filter(|axis| axis.is_guide).count();
        let crowding = libm::log((self.axes.len() - guides).max(16) as f64 / 16.0) / 2.0;
        let guide_crowding = libm::log(guides.max(4) as f64 / 4.0) / 2.0;
        for (term, (_, log_amplitude)) in terms.iter_mut().zip(TERMS) {
            walk.normal(&mut term.amplitude.offset, log_amplitude, 1.0);
            let overall = walk.fresh();
            let (mean, deviation) =
                if term.form == Form::Matern { (-1.0, 0.7) } else { (0.0, 0.0) };
            for relevance in &mut term.relevance {
                walk.shared(relevance, overall, mean - crowding, deviation);
            }
        }
        for (index, axis) in self.axes.iter().enumerate() {
            // A guide most likely adds its share, and may well say where the doubt is.
            if axis.is_guide {
                walk.sparse(&mut noise.slopes[index], 0.2);
                for term in terms.iter_mut() {
                    let mean = if term.form == Form::Linear { 1.5 } else { 0.0 };
                    walk.normal(&mut term.relevance[index], mean + crowding - guide_crowding, 1.5);
                    if term.form == Form::Matern {
                        walk.sparse(&mut term.amplitude.slopes[index], 0.15);
                    }
                }
                continue;
            }
            walk.sparse(&mut noise.slopes[index], 0.1);
            let (importance, is_numeric) = (walk.fresh(), axis.gaps.len() > 1);
            for term in terms.iter_mut() {
                walk.shared(
                    &mut term.relevance[index],
                    importance,
                    if is_numeric { 1.2 } else { 0.0 },
                    1.4,
                );
                walk.normal(&mut term.relevance[index], 0.0, 1.1);
                if term.form == Form::Matern {
                    walk.sparse(&mut term.amplitude.slopes[index], 0.07);
                }
            }
            if is_numeric {
                let tilt = walk.fresh();
                for (rank, gap) in axis.gaps.clone().enumerate() {
                    let lever = (rank as f64 + 0.5) / axis.gaps.len() as f64 - 0.5;
                    let step = walk.fresh();
                    for term in terms.iter_mut() {
                        walk.shared(&mut term.stretch[gap], tilt, 0.0, 1.5 * lever);
                        walk.shared(&mut term.stretch[gap], step, 0.0, 0.8);
                        walk.normal(&mut term.stretch[gap], 0.0, 0.3);
                    }
                }
            }
        }
        for outlying in outlying {
            walk.log_normal(outlying, MEDIAN_OUTLYING);
        }
        walk.next
    }
}
