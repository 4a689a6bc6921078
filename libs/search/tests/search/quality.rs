//! How good the best trial is.

use knobwise_search::{Reason, Trial, hypervolume};

use super::*;

#[test]
fn the_bottom_of_a_bowl_is_found_in_any_unit() {
    for (unit, zero) in [(1.0, 0.0), (1e-9, 0.0), (1e6, -1e9)] {
        let mut search = unit_cube(3, seeded(0));
        run(&mut search, 40, |point| Outcome::value(zero + unit * bowl(point, 0.3)));
        let missed = (best_value(&search) - zero) / unit;
        assert!(missed < 2e-3, "{missed} in units of {unit}");
    }
}

#[test]
fn a_flat_mode_is_left_for_a_better_one_that_needs_two_options() {
    let finds = |seed: u64| {
        let mut dimensions = vec![Dimension::Categorical(5), Dimension::Categorical(2)];
        dimensions.extend(vec![Dimension::Listed(vec![1.0, 2.0, 4.0, 8.0, 16.0]); 4]);
        let mut search = free(dimensions, seeded(seed));
        run(&mut search, 50, |point| {
            let base = match (point[0], point[1]) {
                (3.0, 1.0) if point[2] <= 4.0 => 1.0,
                (0.0, _) => 2.0,
                _ => 3.0,
            };
            Outcome::value(base * (point[2] / 4.0).max(1.0) + point[3] / 1000.0)
        });
        best_value(&search) < 1.1
    };
    let found = (0..10).filter(|&seed| finds(seed)).count();
    assert!(found >= 9, "{found}");
}

#[test]
fn the_few_switches_that_matter_are_set_right() {
    let mut search = free(vec![Dimension::Categorical(2); 25], seeded(1));
    let cost = |point: &[f64]| (0..6).map(|i| (point[4 * i] - (i % 2) as f64).abs()).sum::<f64>();
    run(&mut search, 30, |point| Outcome::value(10.0 + cost(point)));
    assert_eq!(best_value(&search), 10.0);
}

#[test]
fn a_front_is_found_from_end_to_end() {
    let mut search = unit_cube(3, Settings { objectives: 2, ..seeded(2) });
    let objectives = |point: &[f64]| vec![point[0], 1.0 - point[0] + bowl(&point[1..], 0.4)];
    let proposals = run(&mut search, 40, |point| Outcome::Measured {
        objectives: objectives(point),
        margins: Vec::new(),
    });
    assert_eq!(proposals[10].reason, Reason::ExtendFront);
    let values = |&trial: &usize| search.trials()[trial].outcome.feasible().unwrap();
    let front: Vec<&[f64]> = search.front().iter().map(values).collect();
    // The true front dominates half of the unit square.
    let volume = hypervolume(&front, &[1.0, 1.0]);
    assert!(volume > 0.46, "{volume}");
}

#[test]
fn earlier_measurements_save_the_first_trials() {
    for earlier in [40, 3000] {
        let mut search = unit_cube(3, seeded(3));
        let random = &mut Random::new(3, "earlier");
        let trial = |_| {
            let point: Point = (0..3).map(|_| Some(random.unit())).collect();
            Trial { outcome: Outcome::value(bowl(&numbers(&point), 0.6)), point }
        };
        search.tell_all((0..earlier).map(trial).collect()).unwrap();
        let before = best_value(&search);
        let proposals = run(&mut search, 4, |point| Outcome::value(bowl(point, 0.6)));
        assert!(proposals.iter().all(|proposal| proposal.reason != Reason::Cover));
        assert!(best_value(&search) < before / 2.0, "{before} to {}", best_value(&search));
    }
}
