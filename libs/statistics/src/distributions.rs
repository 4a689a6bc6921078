//! The tails and quantiles that the tests need. All degrees of freedom are positive.

use statrs::distribution::{ChiSquared, ContinuousCDF, FisherSnedecor, Normal, StudentsT};

const POSITIVE: &str = "callers pass positive degrees of freedom";

pub fn chi_squared_tail(statistic: f64, freedom: f64) -> f64 {
    ChiSquared::new(freedom).expect(POSITIVE).sf(statistic)
}

pub fn f_tail(statistic: f64, between: f64, within: f64) -> f64 {
    FisherSnedecor::new(between, within).expect(POSITIVE).sf(statistic)
}

/// Both tails beyond `z`. The chi-squared tail keeps more digits than statrs's error function.
pub fn normal_tails(z: f64) -> f64 {
    chi_squared_tail(z * z, 1.0)
}

pub fn normal_cdf(z: f64) -> f64 {
    let tail = normal_tails(z) / 2.0;
    if z < 0.0 { tail } else { 1.0 - tail }
}

pub fn normal_quantile(share: f64) -> f64 {
    Normal::standard().inverse_cdf(share)
}

pub fn t_tails(t: f64, freedom: f64) -> f64 {
    2.0 * StudentsT::new(0.0, 1.0, freedom).expect(POSITIVE).sf(t.abs())
}

/// The `t` within which `confidence` of the distribution lies.
///
/// Found by bisection: statrs's own inverse loses its digits at thousands of degrees of freedom.
pub fn t_critical(confidence: f64, freedom: f64) -> f64 {
    let is_enough = |t| t_tails(t, freedom) <= 1.0 - confidence;
    let (mut low, mut high) = (0.0, 4.0);
    while !is_enough(high) {
        (low, high) = (high, 2.0 * high);
    }
    for _ in 0..52 {
        let middle = (low + high) / 2.0;
        if is_enough(middle) { high = middle } else { low = middle }
    }
    high
}
