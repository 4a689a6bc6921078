//! A weighted sum of the target, and how sure it is.

use knobwise_statistics::{t_critical, t_tails};
use ndarray::Array1;

use crate::adjustment::Design;
use crate::span::{Span, squares};

/// Residuals count as at least this share of the target, which rounding errors stay below.
const ROUNDING: f64 = 1e-9;

/// A change with its interval.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Estimate {
    pub change: f64,
    pub low: f64,
    pub high: f64,
}

pub(crate) struct Fit<'a> {
    pub span: Span<'a>,
    design: &'a Design,
    leverages: Vec<f64>,
    target: Array1<f64>,
    residual: Array1<f64>,
}

#[derive(Clone, Copy)]
pub(crate) struct Contrast {
    pub value: f64,
    error: f64,
    freedom: f64,
}

impl<'a> Fit<'a> {
    pub fn new(span: Span<'a>, design: &'a Design, target: Array1<f64>) -> Self {
        let (leverages, residual) = (span.leverages(&design.units), span.residual(target.clone()));
        Self { span, design, leverages, target, residual }
    }

    /// The coefficient that `column` gets when it is added.
    pub fn added(&self, column: Array1<f64>) -> Option<Contrast> {
        let mut span = self.span.clone();
        span.add(column).ok()?;
        let weights = span.estimator(span.axes.len() - 1);
        Self::new(span, self.design, self.target.clone()).contrast(&weights)
    }

    /// Absent if the rows leave nothing to judge the noise by.
    ///
    /// The variance is the larger of the classical one and the sandwich (HC2) over the units: the
    /// first fails on unequal noise, and the second on few rows. The degrees of freedom count the
    /// units that carry the weight, after Satterthwaite.
    pub fn contrast(&self, weights: &Array1<f64>) -> Option<Contrast> {
        let left: f64 = self.leverages.iter().map(|leverage| 1.0 - leverage).sum();
        let loads = self.design.units.sums(weights.iter().map(|weight| weight * weight));
        let load = squares(weights);
        let carrying = load * load / loads.iter().map(|load| load * load).sum::<f64>();
        if left < 0.99 || self.span.freedom() == 0 {
            return None;
        }
        let scores = self.design.units.sums(weights.iter().zip(&self.residual).map(|(a, b)| a * b));
        let unshrunk = |(score, leverage): (&f64, &f64)| score * score / (1.0 - leverage).max(0.01);
        let sandwich: f64 = scores.iter().zip(&self.leverages).map(unshrunk).sum();
        let noise = squares(&self.residual).max(ROUNDING * ROUNDING * squares(&self.target));
        let classical = load * noise / self.span.freedom() as f64;
        // A row that was pulled in follows the fit, and so does not confirm it (Huber).
        let wild: f64 = self.design.wild.iter().map(|&row| weights[row] * weights[row]).sum();
        let confirmed = (1.0 - wild / load).max(0.01);
        let error = (sandwich.max(classical).sqrt() / confirmed).max(f64::MIN_POSITIVE);
        Some(Contrast { value: weights.dot(&self.target), error, freedom: carrying.min(left) })
    }
}

impl Contrast {
    pub fn p(self) -> f64 {
        t_tails(self.value / self.error, self.freedom)
    }

    /// The interval misses the truth with the chance `risk`.
    pub fn estimate(self, risk: f64, unscale: impl Fn(f64) -> f64) -> Estimate {
        let margin = t_critical(1.0 - risk, self.freedom) * self.error;
        let [low, change, high] = [-margin, 0.0, margin].map(|shift| unscale(self.value + shift));
        Estimate { change, low, high }
    }
}
