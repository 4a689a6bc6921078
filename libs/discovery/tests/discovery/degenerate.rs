use knobwise_discovery::{Histogram, beyond_chance, discover, influential};
use knobwise_numeric::{Features, Random};

use crate::{methods, random_features, structured_target};

#[test]
fn a_table_without_variation_has_no_subgroups_and_says_why() {
    let mut random = Random::new(0, "constant");
    let ramp: Vec<f64> = (0..50).map(f64::from).collect();
    let cases = [
        (random_features(0, &[2], &mut random), &ramp[..0], "fewer than two rows"),
        (random_features(1, &[2], &mut random), &ramp[..1], "fewer than two rows"),
        (random_features(50, &[2, 3], &mut random), &[7.0; 50], "the target is the same"),
        (random_features(50, &[1, 1], &mut random), &ramp, "no option varies"),
        (Features::new(50, Vec::new()), &ramp, "no option varies"),
    ];
    for (features, target, reason) in cases {
        for method in methods() {
            let discovery = discover(&*method, &features, target);
            assert!(
                discovery.rules.is_empty() && discovery.notes[0].fact.contains(reason),
                "{discovery:?}"
            );
        }
    }
}

#[test]
fn tiny_tied_and_extreme_targets_give_sound_subgroups_or_a_reason() {
    let mut random = Random::new(0, "extreme");
    let distortions: [fn(usize, f64) -> f64; 6] = [
        |_, value| value,
        |_, value| value.round(),
        |row, _| f64::from(row == 0),
        |row, value| if row % 50 == 0 { 1e4 } else { 10.0 + value },
        |row, value| if row == 0 { f64::MAX } else { value * -1e306 },
        |row, _| 1.0 + (row % 2) as f64 * f64::EPSILON,
    ];
    for rows in [2, 3, 10, 64, 65, 700] {
        let features = random_features(rows, &[2, 4, 1, 40], &mut random);
        let plain = structured_target(&features, &mut random);
        for distort in distortions {
            let target: Vec<f64> =
                plain.iter().enumerate().map(|(row, &it)| distort(row, it)).collect();
            assert!(!influential(&features, &target)[2], "a constant has no effect");
            for method in methods() {
                let discovery = discover(&*method, &features, &target);
                let verdicts = beyond_chance(&discovery.rules, &features, &target);
                assert!(rows > 3 || !verdicts.contains(&true));
                assert!(discovery.rules.len() == 5 || !discovery.notes.is_empty());
                for rule in discovery.rules {
                    let members = rule.select(&features).unwrap();
                    assert!((1..rows).contains(&members.count_ones(..)), "{rule}");
                    assert!(Histogram::new(&target, 16).divergence(&members, 0.3).wkl.is_finite());
                }
            }
        }
    }
}
