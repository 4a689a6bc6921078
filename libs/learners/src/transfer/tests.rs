use knobwise_numeric::Random;

use super::*;
use crate::fixtures::{Table, rugged};
use crate::{Auto, Metric};

const LEVELS: [usize; 4] = [3, 4, 5, 4];

fn context(Table { features, target }: Table) -> Context {
    Context { name: "other".into(), features, values: target }
}

fn transfer(tables: impl IntoIterator<Item = Table>, is_relative: bool) -> Transfer {
    Transfer(Arc::new(Related::new(tables.into_iter().map(context).collect(), is_relative)))
}

/// On 16 rows, summed over a few samples.
fn error(learner: &dyn Learner, law: fn(&[f64]) -> f64) -> f64 {
    let test = Table::random(99, 200, &LEVELS, law);
    let of_sample = |seed| {
        let model = learner.fit(Table::random(seed, 16, &LEVELS, law).training());
        Metric::Mae.of(&test.target, &model.predict(&test.features)).unwrap()
    };
    (0..4).map(of_sample).sum()
}

fn shuffled(seed: u64) -> Table {
    let mut table = Table::random(seed, 1000, &LEVELS, rugged);
    Random::new(seed, "shuffle").shuffle(&mut table.target);
    table
}

#[test]
fn a_related_context_is_found_among_unrelated_ones_on_any_scale() {
    let laws: [fn(&[f64]) -> f64; 3] = [
        |row| 3.0 * rugged(row) * (1.0 + 0.01 * row[1]),
        |row| 1000.0 / rugged(row),
        |row| 40.0 - 2.0 * rugged(row),
    ];
    for (law, is_relative) in laws.into_iter().zip([true, true, false]) {
        let related = [shuffled(1), Table::random(50, 2000, &LEVELS, rugged), shuffled(2)];
        let ratio = error(&transfer(related, is_relative), law) / error(&Auto, law);
        assert!(ratio < 0.15, "{ratio}");
    }
}

#[test]
fn small_samples_of_other_configurations_help_together() {
    let sample = |seed: u64| Table::random(50 + seed, 30, &LEVELS, |row| seed as f64 * rugged(row));
    let ratio = error(&transfer((1..7).map(sample), true), rugged) / error(&Auto, rugged);
    assert!(ratio < 0.6, "{ratio}");
}

#[test]
fn shuffled_contexts_do_no_harm() {
    let ratio = error(&transfer((0..5).map(shuffled), true), rugged) / error(&Auto, rugged);
    assert!(ratio < 1.02, "{ratio}");
}

#[test]
fn a_restored_model_is_the_same_and_its_intervals_hold_its_predictions() {
    let law = |row: &[f64]| rugged(row) * libm::exp(0.3 * libm::sin(7.0 * row[2] * row[3]));
    let learner = transfer([Table::random(50, 100, &LEVELS, |row| law(row) * rugged(row))], true);
    let (table, asked) = (Table::random(0, 45, &LEVELS, law), Table::random(1, 50, &LEVELS, law));
    let model = learner.fit(table.training());
    let predicted =
        learner.restore(table.training(), &model.saved_state()).predict(&asked.features);
    for (row, predicted) in model.intervals(&asked.features, 0.9).unwrap().iter().zip(predicted) {
        assert!(row.low <= predicted && row.predicted == predicted && predicted <= row.high);
    }
}

#[test]
fn tiny_constant_and_extreme_tables_give_finite_predictions() {
    let laws: [fn(&[f64]) -> f64; 4] =
        [|_| 5.0, |_| 0.0, |row| libm::pow(10.0, 100.0 - 100.0 * row[1]), |row| row[0] - 1.0];
    let asked = Table::random(1, 20, &LEVELS, rugged).features;
    for (own, other) in laws.iter().flat_map(|own| laws.iter().map(move |other| (own, other))) {
        for (rows, related_rows) in [(1, 1), (2, 30), (6, 2)] {
            let table = Table::random(0, rows, &LEVELS, own);
            let related = [7, 8].map(|seed| Table::random(seed, related_rows, &LEVELS, other));
            let model = transfer(related, Scale::of(&table.target).is_logged).fit(table.training());
            for row in model.intervals(&asked, 0.9).unwrap() {
                assert!([row.low, row.predicted, row.high].iter().all(|end| end.is_finite()));
            }
        }
    }
}
