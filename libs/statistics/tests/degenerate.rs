//! Ties, single observations and zero variance give a defined result or a reason.

use knobwise_numeric::Random;
use knobwise_statistics::*;

fn observations(values: &[f64]) -> Observations {
    Observations::new(values.to_vec()).unwrap()
}

#[test]
fn equal_observations_are_no_evidence() {
    let groups = [observations(&[0.1; 3]), observations(&[0.1; 4])];
    assert_eq!(mann_whitney(&groups[0], &groups[1]).p, 1.0);
    assert_eq!(kruskal_wallis(&groups).unwrap().p, 1.0);
    assert_eq!(levene(&groups, Centre::Mean).unwrap().p, 1.0);
    assert_eq!(wilcoxon(&[0.0; 20]).unwrap().p, 1.0);
    assert_eq!(friedman(&[vec![0.1; 3], vec![0.2; 3]]).unwrap().p, 1.0);
    assert_eq!(groups[0].mean_interval(0.95), Some((0.1, 0.1)));
}

#[test]
fn what_cannot_be_answered_says_why() {
    let reason = |result: Result<Test, Undefined>| result.unwrap_err().to_string();
    assert!(reason(spearman(&[1.0, 2.0, 3.0], &[5.0; 3])).contains("never changes"));
    assert!(reason(kruskal_wallis(&[observations(&[1.0, 2.0])])).contains("two groups"));
    let pairs = [observations(&[0.1, 0.7]), observations(&[0.2, 1.9])];
    assert!(reason(levene(&pairs, Centre::Median)).contains("add observations"));
    assert_eq!(observations(&[1.0]).mean_interval(0.95), None);
}

#[test]
fn no_input_gives_nan_or_an_impossible_value() {
    const VALUES: [f64; 8] = [0.0, -0.0, 1.0, 0.1, -3.0, 1e-300, LARGEST_VALUE, -LARGEST_VALUE];
    let mut random = Random::new(0, "degenerate");
    for _ in 0..3000 {
        let (size, levels) = ([1, 2, 3, 5, 15][random.below(5)], 1 + random.below(VALUES.len()));
        let mut column = || (0..size).map(|_| VALUES[random.below(levels)]).collect::<Vec<_>>();
        let columns = [column(), column(), column()];
        let groups = columns.each_ref().map(|values| observations(values));
        let tests = [
            Ok(mann_whitney(&groups[0], &groups[1])),
            kruskal_wallis(&groups),
            levene(&groups, Centre::Median),
            wilcoxon(&columns[0]),
            friedman(&columns),
            spearman(&columns[0], &columns[1]),
        ];
        for test in tests.into_iter().flatten() {
            assert!(test.statistic.is_finite() && (0.0..=1.0).contains(&test.p), "{columns:?}");
        }
        for centre in [Centre::Mean, Centre::Median] {
            let bootstrap = Bootstrap { centre, confidence: 0.95, resamples: 50, corrected: true };
            if let Ok((low, high)) = bootstrap.interval(&groups[0], |bound| random.below(bound)) {
                assert!(low <= high && (high - low).is_finite(), "{columns:?}");
            }
        }
        let (low, high) = groups[0].whiskers();
        assert!(groups[0].min() <= low && low <= high && high <= groups[0].max(), "{columns:?}");
        assert!(scott_knott(&groups, Split::Significant { alpha: 0.05 }).contains(&1));
    }
}

#[test]
fn paired_ties_and_zeros_do_not_depend_on_the_unit() {
    let (first, second) = ([88.0, 86.0, 30.0, 7.0], [83.0, 81.0, 35.0, 7.0]);
    for unit in [0.01, 0.1, 1.0 / 3.0, 1e-9, 1e7] {
        let first = first.map(|value| value * unit);
        let second = second.map(|value| (value - 1.0) * unit + unit);
        let paired = Paired { first: &first, second: &second };
        let found = paired.differences();
        assert_eq!(found, [found[0], found[0], -found[0], 0.0], "{unit}");
        assert_eq!(paired.dominance().unwrap().cliffs_delta(), 0.25);
    }
}
