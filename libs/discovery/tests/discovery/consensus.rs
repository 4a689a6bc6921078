//! The confidence of rules that plausible tables agree on.

use knobwise_discovery::{Belief, Consensus, Estimate, thoroughness};

use super::*;

/// Those of the best rules of a large table, of which 6,000 rows are low and so many are high.
fn confidences(high_rows: usize) -> Vec<f64> {
    let level = |row| {
        if row < 6000 {
            0.0
        } else if row < 30_000 - high_rows {
            1.0
        } else {
            2.0
        }
    };
    let target = Vec::from_iter((0..30_000).map(level));
    let features = Features::new(target.len(), vec![Feature::from_values("x0", &target)]);
    let exactly = |&value: &f64| Estimate { low: value, predicted: value, high: value };
    let belief = Belief {
        estimates: &Vec::from_iter(target.iter().map(exactly)),
        targets: &[target],
        measured: &[],
    };
    let search = Search { subgroups: 1, ..Search::default() };
    let found =
        Consensus { subgroups: 2, max_overlap: 0.5 }.find(&search, &features, belief, |_| true);
    found.into_iter().map(|(_, confidence)| confidence).collect()
}

#[test]
fn two_rules_that_tie_share_the_confidence() {
    let tied = confidences(6000);
    assert!(tied.len() == 2 && tied.iter().all(|it| (0.3..0.7).contains(it)), "{tied:?}");
    assert_eq!(confidences(2000), [1.0]);
}

#[test]
fn a_small_sample_may_miss_a_tenth_of_the_table() {
    assert!((thoroughness(3, 10) - 0.3).abs() < 1e-12);
    assert!((thoroughness(20, 10_000_000) - (1.0 - 0.9_f64.powi(20))).abs() < 1e-5);
    assert_eq!([thoroughness(0, 10), thoroughness(10, 10), thoroughness(1, 1)], [0.0, 1.0, 1.0]);
}
