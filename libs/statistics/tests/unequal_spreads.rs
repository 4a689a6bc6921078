//! The default ranking's level and power, over seeded trials.

use knobwise_numeric::Random;
use knobwise_statistics::{Observations, Split, scott_knott};

const WELCH: Split = Split::Welch { alpha: 0.05 };
const TRIALS: usize = 4000;

/// The number of observations, their mean and their deviation.
type Treatment = (usize, f64, f64);

/// The share of trials whose groups satisfy `is_found`.
fn rate(design: &[Treatment], split: Split, is_found: fn(&[usize]) -> bool) -> f64 {
    let mut random = Random::new(0, "trials");
    let mut draw = |&(count, mean, deviation): &Treatment| {
        Observations::new((0..count).map(|_| mean + deviation * random.normal()).collect()).unwrap()
    };
    let trial = |_: &usize| {
        is_found(&scott_knott(&design.iter().map(&mut draw).collect::<Vec<_>>(), split))
    };
    (0..TRIALS).filter(trial).count() as f64 / TRIALS as f64
}

fn is_split(groups: &[usize]) -> bool {
    groups.contains(&2)
}

#[test]
fn equal_means_are_seldom_split_whatever_their_spreads_and_counts() {
    let beside = |odd: Treatment, usual: Treatment| [vec![odd], vec![usual; 5]].concat();
    for design in [
        vec![(30, 30.0, 1.0); 6],
        vec![(5, 30.0, 1.0); 3],
        vec![(3, 30.0, 1.0); 15],
        vec![(5, 30.0, 1.0); 15],
        vec![(30, 30.0, 1.0); 15],
        beside((3, 30.0, 2.0), (3, 30.0, 1.0)),
        beside((3, 30.0, 3.0), (3, 30.0, 1.0)),
        beside((3, 30.0, 5.0), (3, 30.0, 1.0)),
        beside((3, 30.0, 10.0), (3, 30.0, 1.0)),
        beside((5, 30.0, 3.0), (5, 30.0, 1.0)),
        beside((3, 30.0, 1.0), (100, 30.0, 1.0)),
        beside((30, 30.0, 5.0), (30, 30.0, 1.0)),
        vec![(5, 30.0, 3.0), (100, 30.0, 1.0)],
        vec![(1, 30.0, 1.0), (30, 30.0, 1.0)],
    ] {
        let rate = rate(&design, WELCH, is_split);
        println!("{rate} {design:?}");
        assert!(rate <= 0.07, "{rate} for {design:?}");
    }
}

#[test]
fn a_bad_treatment_does_not_mask_a_clear_difference() {
    for bad in [(30, 100.0, 50.0), (30, 100.0, 1000.0), (30, 3.0, 50.0), (1, 100.0, 1.0)] {
        for count in [5, 30] {
            let design = [(count, 2.0, 0.1), (count, 4.0, 0.1), bad];
            let rate = rate(&design, WELCH, |groups| groups[0] < groups[1]);
            println!("{rate} {design:?}");
            assert!(rate >= 0.99, "{rate} for {design:?}");
        }
    }
}

#[test]
fn on_balanced_normal_data_it_has_nearly_the_power_of_the_pooled_test() {
    for (count, treatments, shift) in [
        (5, 2, 3.2),
        (5, 6, 3.2),
        (10, 3, 3.2),
        (30, 2, 3.2),
        (30, 6, 3.2),
        (3, 6, 3.6),
        (5, 15, 4.0),
    ] {
        let mut design = vec![(count, 0.0, 1.0); treatments];
        design[0].1 = shift / (count as f64).sqrt();
        let [new, old] =
            [WELCH, Split::Significant { alpha: 0.05 }].map(|split| rate(&design, split, is_split));
        println!("{new} {old} {design:?}");
        assert!(old > 0.4 && new >= 0.9 * old, "{new} against {old} for {design:?}");
    }
}

#[test]
fn values_without_spread_count_by_their_number() {
    let groups = |treatments: &[&[f64]]| {
        let sets: Vec<_> =
            treatments.iter().filter_map(|t| Observations::new(t.to_vec())).collect();
        scott_knott(&sets, WELCH)
    };
    assert_eq!(groups(&[&[3.0; 20], &[4.0; 20], &[4.0; 20]]), [1, 2, 2]);
    assert_eq!(groups(&[&[3.0; 2], &[4.0; 2]]), [1, 1]);
    assert_eq!(groups(&[&[0.3; 9], &[0.1 + 0.2; 9], &[0.4; 9]]), [1, 1, 2]);
    assert_eq!(groups(&[&[0.0; 9], &[0.0; 5], &[1e90; 9]]), [1, 1, 2]);
    assert_eq!(groups(&[&[1.0], &[100.0], &[1e4]]), [1, 1, 1]);
}
