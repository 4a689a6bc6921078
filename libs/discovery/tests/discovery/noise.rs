//! Nothing is found where there is nothing to find.

use knobwise_discovery::{Quality, Search, beyond_chance, discover, influential};
use knobwise_numeric::{Features, Random};

use crate::{QUALITIES, random_features};

const TRIALS: usize = 400;
const MOST_FINDINGS: usize = 28;

/// Normal, skewed, heavy-tailed, and nearly all tied.
const NOISES: [fn(&mut Random) -> f64; 4] = [
    Random::normal,
    |random| (2.0 * random.normal()).exp(),
    |random| random.normal() / random.normal(),
    |random| f64::from(random.unit() < 0.1),
];

const DESIGNS: [(usize, &[usize]); 3] = [(12, &[3]), (30, &[2, 2, 2, 2, 3]), (150, &[2, 2, 6])];

fn assert_rare(name: &str, finds: impl Fn(&Features, &[f64]) -> bool) {
    let mut random = Random::new(0, "noise");
    let mut counts = Vec::new();
    for (rows, levels) in DESIGNS {
        for noise in NOISES {
            let trial = |_: &usize| {
                let features = random_features(rows, levels, &mut random);
                finds(&features, &(0..rows).map(|_| noise(&mut random)).collect::<Vec<_>>())
            };
            counts.push((0..TRIALS).filter(trial).count());
        }
    }
    println!("{name}: {counts:?} of {TRIALS}");
    assert!(counts.iter().all(|&count| count <= MOST_FINDINGS));
}

#[test]
fn no_quality_finds_subgroups_in_noise() {
    for quality in QUALITIES {
        let search = Search { quality, ..Search::default() };
        assert_rare(&format!("{quality:?}"), |features, target| {
            !discover(&search, features, target).rules.is_empty()
        });
    }
}

#[test]
fn no_feature_influences_noise() {
    assert_rare("influence", |features, target| influential(features, target).contains(&true));
}

#[test]
fn the_best_rules_of_noise_are_not_beyond_chance() {
    let search = Search { quality: QUALITIES[3], chance_percent: None, ..Search::default() };
    assert_rare("best rules", |features, target| {
        beyond_chance(&discover(&search, features, target).rules, features, target).contains(&true)
    });
}

/// Only `x0` matters, and the noise grows with the target.
fn one_effect(rows: usize, random: &mut Random) -> (Features, Vec<f64>) {
    let features = random_features(rows, &[2, 2, 2, 2, 3, 4], random);
    let time = |x0: f64| (1.0 + 4.0 * x0) * (1.0 + random.normal() / 10.0);
    let target = features.columns()[0].values().map(time).collect();
    (features, target)
}

#[test]
fn a_real_effect_does_not_bring_invented_ones_with_it() {
    let mut random = Random::new(0, "one effect");
    let (mut rules, mut options) = (0, 0);
    for _ in 0..100 {
        let (features, target) = one_effect(60, &mut random);
        let quality = Quality::MeanShift(knobwise_discovery::Direction::Both);
        let found = discover(&Search { quality, ..Search::default() }, &features, &target).rules;
        assert!(beyond_chance(&found, &features, &target)[0] && found[0].constrains("x0"));
        rules += usize::from(found.len() > 2);
        let verdicts = influential(&features, &target);
        assert!(verdicts[0]);
        options += usize::from(verdicts[1..].contains(&true));
    }
    println!("of 100 tables, {rules} have further rules and {options} further options");
    assert!(rules <= 10 && options <= 15);
}

#[test]
fn features_that_matter_only_together_are_influential() {
    let mut random = Random::new(0, "together");
    let features = random_features(200, &[2; 6], &mut random);
    let value = |column: usize, row| features.columns()[column].value(row);
    let time = |row| f64::from(value(1, row) == value(4, row)) + random.normal() / 10.0;
    let verdicts = influential(&features, &(0..200).map(time).collect::<Vec<_>>());
    assert!(verdicts[1] && verdicts[4], "{verdicts:?}");
}
