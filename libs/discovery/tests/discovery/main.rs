//! The discoverers as a caller sees them.

mod brute_force;
mod consensus;
mod degenerate;
mod noise;
mod planted;
mod rules;

use knobwise_discovery::{Direction, Discoverer, Quality, Search, Syflow};
use knobwise_numeric::{Feature, Features, Random};

const QUALITIES: [Quality; 5] = [
    Quality::Kl,
    Quality::MeanShift(Direction::Both),
    Quality::MeanShift(Direction::Lower),
    Quality::MannWhitney(Direction::Both),
    Quality::MannWhitney(Direction::Higher),
];

/// Syflow, and both kinds of search with every quality.
fn methods() -> Vec<Box<dyn Discoverer>> {
    let mut methods: Vec<Box<dyn Discoverer>> = vec![Box::new(Syflow::default())];
    for quality in QUALITIES {
        methods.push(Box::new(Search { quality, ..Search::default() }));
        methods.push(Box::new(Search { quality, width: None, depth: 2, ..Search::default() }));
    }
    methods
}

/// Independent features `x0`, `x1`, … that take the values `0..levels`.
fn random_features(rows: usize, levels: &[usize], random: &mut Random) -> Features {
    let column = |(place, &levels): (usize, &usize)| {
        let values: Vec<_> = (0..rows).map(|_| random.below(levels) as f64).collect();
        Feature::from_values(format!("x{place}"), &values)
    };
    Features::new(rows, levels.iter().enumerate().map(column).collect())
}

/// A target with an effect of each feature, an interaction of the first two, and noise.
fn structured_target(features: &Features, random: &mut Random) -> Vec<f64> {
    let columns = features.columns();
    let effects: Vec<f64> = columns.iter().map(|_| random.normal()).collect();
    let share =
        |column: &Feature, row: usize| f64::from(column.codes[row]) / column.levels.len() as f64;
    let target = |row| {
        let main: f64 =
            columns.iter().zip(&effects).map(|(it, effect)| effect * share(it, row)).sum();
        main + 4.0 * share(&columns[0], row) * share(&columns[1], row) + random.normal() / 20.0
    };
    (0..features.rows()).map(target).collect()
}
