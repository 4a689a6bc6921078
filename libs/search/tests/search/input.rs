//! Input that is wrong or extreme.

use knobwise_search::{Error, Trial};

use super::*;

#[test]
fn flawed_dimensions_are_refused() {
    for flawed in [
        Dimension::Categorical(0),
        Dimension::Listed(vec![]),
        Dimension::Listed(vec![2.0, 1.0]),
        Dimension::Listed(vec![f64::NAN]),
        range(1.0, 0.0),
        range(0.0, f64::INFINITY),
        Dimension::Range { low: 0.0, high: 1.0, is_whole: false, is_log: true },
        Dimension::Range { low: 0.5, high: 3.0, is_whole: true, is_log: false },
    ] {
        let space = Free(vec![range(0.0, 1.0), flawed]);
        let error = Search::new(Candidates::Space(Box::new(space)), seeded(0)).err();
        assert!(matches!(error, Some(Error::Dimension { dimension: 1, .. })), "{error:?}");
    }
}

#[test]
fn a_refused_trial_changes_nothing() {
    let mut search = grid(&[3, 3], seeded(0));
    let good = Trial { point: vec![Some(1.0), Some(2.0)], outcome: Outcome::value(1.0) };
    let mut refusal = |point: &[Option<f64>], outcome| {
        let bad = Trial { point: point.to_vec(), outcome };
        search.tell_all(vec![good.clone(), bad]).unwrap_err().to_string()
    };
    assert_eq!(
        refusal(&[Some(1.0), Some(2.5)], Outcome::Failed),
        "2.5 is not a value of dimension 1; list it, or widen the range"
    );
    assert_eq!(refusal(&[None], Outcome::Failed), "expected 2 values in a point, but found 1");
    assert_eq!(
        refusal(&good.point, Outcome::value(f64::NAN)),
        "a measured value is NaN; give a finite number, or tell a failure"
    );
    let bounds = Outcome::TimedOut { at_least: vec![] };
    assert_eq!(refusal(&good.point, bounds), "expected 1 bounds, but found 0");
    assert!(search.trials().is_empty());
    assert_eq!(search.ask(), grid(&[3, 3], seeded(0)).ask());
}

#[test]
fn a_space_of_no_or_one_point_ends() {
    let empty = Table::new(vec![range(0.0, 1.0)], Vec::<Point>::new()).unwrap();
    assert_eq!(Search::new(Candidates::Table(empty), seeded(0)).unwrap().ask(), None);
    let fixed = vec![range(2.0, 2.0), Dimension::Categorical(1), Dimension::Listed(vec![5.0])];
    for mut search in [grid(&[], seeded(0)), unit_cube(0, seeded(0)), free(fixed, seeded(0))] {
        assert_eq!(run(&mut search, 3, |_| Outcome::value(1.0)).len(), 1);
    }
}

#[test]
fn extreme_values_and_ranges_do_not_stop_a_search() {
    let values = [f64::MAX, f64::MIN, 0.0, -0.0, 5e-324, 1.0, 1.0 + f64::EPSILON, -1e-300];
    for seed in 0..24 {
        let random = &mut Random::new(seed, "extremes");
        let (objectives, limits) = (1 + random.below(3), random.below(2));
        let settings = Settings { objectives, limits, is_noisy: seed % 2 == 0, ..seeded(seed) };
        let dimensions = vec![
            range(f64::MIN, f64::MAX),
            Dimension::Range { low: 5e-324, high: f64::MAX, is_whole: false, is_log: true },
            Dimension::Range { low: 0.0, high: 1e19, is_whole: true, is_log: false },
            Dimension::Categorical(100_000),
        ];
        let among = &values[random.below(6)..];
        let proposals = run(&mut free(dimensions, settings), 18, |_| {
            let kind = random.below(6);
            let mut draw = |count| -> Vec<f64> {
                (0..count).map(|_| among[random.below(among.len())]).collect()
            };
            match kind {
                0 => Outcome::Failed,
                1 => {
                    Outcome::TimedOut { at_least: draw(objectives).into_iter().map(Some).collect() }
                }
                _ => Outcome::Measured { objectives: draw(objectives), margins: draw(limits) },
            }
        });
        assert_eq!(proposals.len(), 18);
    }
}
