//! Failures, time-outs, limits and noise.

use knobwise_search::Reason;

use super::*;

fn unmeasured_after_cover(search: &Search) -> usize {
    let is_measured = |outcome: &Outcome| matches!(outcome, Outcome::Measured { .. });
    search.trials()[10..].iter().filter(|trial| !is_measured(&trial.outcome)).count()
}

#[test]
fn a_region_that_fails_is_avoided() {
    for seed in 0..3 {
        let mut search = grid(&[10, 10, 4, 4], seeded(seed));
        run(&mut search, 50, |point| match point[0] > 5.0 || point[2] == 4.0 {
            true => Outcome::Failed,
            false => Outcome::value(100.0 - 5.0 * point[0] + bowl(&point[1..], 2.0)),
        });
        // Of 40 random trials, 25 would fail.
        assert!(unmeasured_after_cover(&search) <= 12, "{}", unmeasured_after_cover(&search));
        assert_eq!(best_value(&search), 75.0);
    }
}

#[test]
fn time_outs_lead_away_from_what_is_slow() {
    for seed in 0..3 {
        let mut search = unit_cube(3, seeded(seed));
        run(&mut search, 40, |point| match 1.0 + 10.0 * bowl(point, 0.3) {
            seconds if seconds > 3.0 => Outcome::TimedOut { at_least: vec![Some(3.0)] },
            seconds => Outcome::value(seconds),
        });
        // Of 30 random trials, 21 would time out.
        assert!(unmeasured_after_cover(&search) <= 10, "{}", unmeasured_after_cover(&search));
        assert!(best_value(&search) < 1.05, "{}", best_value(&search));
    }
}

#[test]
fn nothing_is_best_while_all_fails() {
    let mut search = grid(&[6, 6], seeded(0));
    let proposals = run(&mut search, 30, |_| Outcome::Failed);
    assert_eq!((proposals.len(), search.best(), search.front()), (30, None, vec![]));
}

#[test]
fn the_best_lies_on_the_limit() {
    let mut search = unit_cube(2, Settings { limits: 1, ..seeded(1) });
    run(&mut search, 40, |point| Outcome::Measured {
        objectives: vec![1.0 + bowl(point, 0.0)],
        margins: vec![point[0] + point[1] - 1.0],
    });
    assert!((1.5..1.52).contains(&best_value(&search)), "{}", best_value(&search));
}

#[test]
fn a_limit_that_few_points_meet_is_sought_first() {
    let mut search = unit_cube(4, Settings { limits: 1, ..seeded(2) });
    let proposals = run(&mut search, 35, |point| Outcome::Measured {
        objectives: vec![point[0]],
        margins: vec![0.02 - bowl(point, 0.7)],
    });
    assert_eq!(proposals[10].reason, Reason::MeetLimits);
    assert!(search.best().is_some());
}

#[test]
fn under_noise_the_trial_believed_best_is_better_than_the_luckiest() {
    let (mut believed, mut luckiest) = (0.0, 0.0);
    for seed in 0..10 {
        let mut search = unit_cube(2, Settings { is_noisy: true, ..seeded(seed) });
        let random = &mut Random::new(seed, "noise");
        run(&mut search, 50, |point| {
            Outcome::value(1.0 + bowl(point, 0.3) + 0.05 * random.normal())
        });
        let missed = |trial: usize| bowl(&numbers(&search.trials()[trial].point), 0.3);
        believed += missed(search.best().unwrap());
        luckiest += missed(search.front()[0]);
    }
    assert!(believed < 0.7 * luckiest, "{believed} against {luckiest}");
}

#[test]
fn where_nothing_matters_the_trials_stay_spread_and_the_predictions_flat() {
    let mut search = unit_cube(2, seeded(3));
    let proposals = run(&mut search, 40, |_| Outcome::value(7.0));
    assert!(proposals[10..].iter().all(|proposal| proposal.predicted == [7.0]));
    let cell = |p: &Proposal| numbers(&p.point).iter().map(|v| (v * 2.999) as u8).collect();
    let cells: std::collections::HashSet<Vec<u8>> = proposals[10..].iter().map(cell).collect();
    assert_eq!(cells.len(), 9);
}

#[test]
fn under_noise_the_few_switches_that_matter_are_set_right() {
    let effects = [0.2, 0.1, 0.1, 0.05, 0.05];
    let slowdown = |point: &[f64]| -> f64 {
        (0..5).map(|i| effects[i] * (point[5 * i] - (i % 2) as f64).abs()).sum()
    };
    let finds = |seed: u64| {
        let settings = Settings { is_noisy: true, ..seeded(seed) };
        let mut search = free(vec![Dimension::Categorical(2); 25], settings);
        let random = &mut Random::new(seed, "noise");
        run(&mut search, 50, |point| {
            Outcome::value(libm::exp(slowdown(point) + 0.03 * random.normal()))
        });
        slowdown(&numbers(&search.trials()[search.best().unwrap()].point)) == 0.0
    };
    let found = (0..10).filter(|&seed| finds(seed)).count();
    assert!(found >= 9, "{found}");
}
