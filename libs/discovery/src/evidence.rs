//! Which features the measured rows show to matter.
//!
//! A model fits the noise of its sample too, and its prediction repeats that noise over thousands
//! of rows. No test on the prediction can tell it from an effect, so these tests never see it.

mod stepwise;

use knobwise_numeric::{Features, Random};

use crate::chance::beats_shuffles;
use crate::target::{ascending, midranks, standardize};
use crate::{Search, discover};
use stepwise::{Stepwise, Terms};

/// How often each test may pass on pure noise. Together, that is at most 4%.
const SEARCH_PERCENT: usize = 1;
const REGRESSION_PERCENT: usize = 3;
/// More rows would only reveal effects too small to make a subgroup.
const MOST_ROWS: usize = 4096;
/// The fit that tells whether there is any effect. Shuffles judge it, so it needs no margin.
const TESTED: Terms = Terms { most: 5, margin: 0.0 };
/// The fit that tells which. The best of many useless terms clears this margin about once in twenty.
const NAMED: Terms = Terms { most: 48, margin: 1.7 };

/// For each feature, whether it has an effect on the `target` beyond chance.
pub fn influential(features: &Features, target: &[f64]) -> Vec<bool> {
    // The search sees interactions whose features have no effect alone; the regression pools
    // effects that are too small for any one rule.
    let search = Search { chance_percent: Some(SEARCH_PERCENT), ..Search::default() };
    let rules = discover(&search, features, target).rules;
    let is_in_rule = |name: &str| rules.iter().any(|rule| rule.constrains(name));
    let mut influential: Vec<_> =
        features.columns().iter().map(|it| is_in_rule(&it.name)).collect();

    let mut random = Random::new(0, "evidence");
    let mut rows: Vec<u32> = (0..target.len() as u32).collect();
    random.thin(&mut rows, MOST_ROWS);
    let values: Vec<f64> = rows.iter().map(|&row| target[row as usize]).collect();
    let (regression, mut scales) = (Stepwise::new(&features.take(&rows)), scales(&values));
    let best_fit = |scales: &[Vec<f64>; 2], terms| {
        let [ranks, sizes] = scales.each_ref().map(|values| regression.fit(values, terms));
        if sizes.gain > ranks.gain { sizes } else { ranks }
    };
    let named = best_fit(&scales, NAMED).features;
    let mut beats_chance = || {
        let reached = best_fit(&scales, TESTED).gain;
        let mut order: Vec<usize> = (0..values.len()).collect();
        beats_shuffles(REGRESSION_PERCENT, || {
            random.shuffle(&mut order);
            scales = scales.each_ref().map(|values| order.iter().map(|&at| values[at]).collect());
            // Equal fits may differ in their last digits.
            best_fit(&scales, TESTED).gain >= reached - 1e-6
        })
    };
    if !rules.is_empty() || beats_chance() {
        named.into_iter().for_each(|feature| influential[feature] = true);
    }
    influential
}

/// Ranks, which outliers do not disturb, and sizes, which say more in few rows. Effects on a
/// positive target tend to multiply, so its sizes are logarithms.
fn scales(values: &[f64]) -> [Vec<f64>; 2] {
    let is_positive = values.iter().all(|&value| value > 0.0);
    let size = |&value: &f64| if is_positive { libm::log(value) } else { value };
    let sizes: Vec<f64> = values.iter().map(size).collect();
    let varies = sizes.iter().any(|&size| size != sizes[0]);
    let sizes = if varies { standardize(&sizes) } else { vec![0.0; sizes.len()] };
    [midranks(values, &ascending(values)), sizes]
}
