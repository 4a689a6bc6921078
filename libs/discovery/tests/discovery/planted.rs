use fixedbitset::FixedBitSet;
use knobwise_discovery::{Agreement, Discoverer, Search, Syflow, discover};
use knobwise_numeric::{Features, Random};

use crate::random_features;

fn best_f1(
    method: &dyn Discoverer,
    features: &Features,
    target: &[f64],
    truth: &FixedBitSet,
) -> f64 {
    let rules = discover(method, features, target).rules;
    let f1 = rules.iter().map(|rule| Agreement::between(&rule.select(features).unwrap(), truth).f1);
    f1.fold(0.0, f64::max)
}

/// The test of Syflow's paper: ten continuous features, and a box over four that holds a tenth
/// of the rows, with a normal target inside and a uniform one outside.
#[test]
fn both_methods_find_a_box_among_continuous_features() {
    const ROWS: usize = 20_000;
    const LEVELS: f64 = 1e9;
    let mut random = Random::new(0, "box");
    let features = random_features(ROWS, &[LEVELS as usize; 10], &mut random);
    let side = 0.1_f64.sqrt().sqrt();
    let corners = [(); 4].map(|()| random.unit() * (1.0 - side));
    let inside = |&row: &usize| {
        let mut sides = features.columns().iter().zip(corners);
        sides
            .all(|(column, corner)| (corner..corner + side).contains(&(column.value(row) / LEVELS)))
    };
    let truth: FixedBitSet = (0..ROWS).filter(inside).collect();
    let draw = |row| if truth.contains(row) { 1.5 + 0.5 * random.normal() } else { random.unit() };
    let target: Vec<f64> = (0..ROWS).map(draw).collect();

    let syflow = Syflow { subgroups: 1, gamma: 0.5, ..Syflow::default() };
    let search = Search { subgroups: 1, ..Search::default() };
    let scores =
        [&syflow as &dyn Discoverer, &search].map(|it| best_f1(it, &features, &target, &truth));
    assert!(scores.iter().all(|&f1| f1 > 0.9), "{scores:?}");
}

#[test]
fn search_finds_a_narrow_distribution_whose_mean_is_ordinary() {
    let mut random = Random::new(0, "narrow");
    let features = random_features(3000, &[2, 2, 3, 5, 2, 2, 4], &mut random);
    let inside =
        |&row: &usize| [0, 2, 4].iter().all(|&at| features.columns()[at].value(row) == 1.0);
    let truth: FixedBitSet = (0..3000).filter(inside).collect();
    let draw = |row| random.normal() * if truth.contains(row) { 0.1 } else { 1.0 };
    let target: Vec<f64> = (0..3000).map(draw).collect();
    let rules = discover(&Search::default(), &features, &target).rules;
    assert_eq!(rules[0].to_string(), "x0 == 1 and x2 == 1 and x4 == 1");
}

#[test]
fn search_finds_a_clear_corner_in_thirty_two_rows() {
    let mut random = Random::new(0, "small");
    let finds_it = |_: &usize| {
        let features = random_features(32, &[2, 2, 2, 2, 4], &mut random);
        let value = |column: usize, row| features.columns()[column].value(row);
        let time =
            |row| value(4, row) + 4.0 * value(0, row) * value(1, row) + random.normal() / 99.0;
        let target: Vec<f64> = (0..32).map(time).collect();
        let truth = (0..32).filter(|&row| value(0, row) * value(1, row) == 1.0).collect();
        best_f1(&Search::default(), &features, &target, &truth) >= 0.9
    };
    let found = (0..100).filter(finds_it).count();
    assert!(found >= 60, "{found} of 100");
}
