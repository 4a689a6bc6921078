use std::collections::BTreeMap;

use knobwise_statistics::{Observations, Split, fractional_ranks, rank_sum_scores, scott_knott};

const SIGNIFICANT: Split = Split::Significant { alpha: 0.05 };
const NOT_NEGLIGIBLE: Split = Split::NotNegligible { effect: 0.2 };

fn groups(treatments: &[&[f64]], split: Split) -> Vec<usize> {
    let sets: Vec<Observations> =
        treatments.iter().filter_map(|t| Observations::new(t.to_vec())).collect();
    scott_knott(&sets, split)
}

#[test]
fn distant_means_split_and_close_ones_do_not() {
    let treatments: [&[f64]; 4] =
        [&[9.0, 10.0, 11.0], &[1.0, 2.0, 3.0], &[9.1, 10.1, 11.1], &[1.5, 2.5, 3.5]];
    assert_eq!(groups(&treatments, SIGNIFICANT), [2, 1, 2, 1]);
    assert_eq!(groups(&treatments, NOT_NEGLIGIBLE), [3, 1, 3, 2]);
    assert_eq!(groups(&treatments, Split::Different), [3, 1, 4, 2]);
}

#[test]
fn many_observations_make_a_negligible_difference_significant() {
    let (low, high) = ([-1.0, 1.0].repeat(2000), [-0.9, 1.1].repeat(2000));
    assert_eq!(groups(&[&low, &high], SIGNIFICANT), [1, 2]);
    assert_eq!(groups(&[&low, &high], NOT_NEGLIGIBLE), [1, 1]);
}

#[test]
fn rounding_error_is_no_difference() {
    for split in [SIGNIFICANT, NOT_NEGLIGIBLE, Split::Different] {
        assert_eq!(groups(&[&[0.3; 9], &[0.1 + 0.2; 9], &[0.4; 9]], split), [1, 1, 2]);
    }
}

#[test]
fn single_observations_show_no_significant_difference() {
    assert_eq!(groups(&[&[1.0], &[100.0]], SIGNIFICANT), [1, 1]);
    assert_eq!(groups(&[&[1.0], &[100.0]], NOT_NEGLIGIBLE), [1, 2]);
    assert_eq!(groups(&[&[1.0]], SIGNIFICANT), [1]);
}

#[test]
fn a_score_is_a_share_of_the_rank_sum() {
    let blocks = [[1.0, 2.0], [1.0, 1.0], [1.0, 2.0]].map(|groups| fractional_ranks(&groups));
    assert_eq!(rank_sum_scores(&blocks), [3.5 / 9.0, 5.5 / 9.0]);
}

/// The third column of a file in `../shared/expected`, by case and treatment.
fn expected(file: &str) -> BTreeMap<String, BTreeMap<String, Vec<f64>>> {
    let path = format!("{}/../../../shared/expected/{file}", env!("CARGO_MANIFEST_DIR"));
    let mut cases = BTreeMap::<_, BTreeMap<_, Vec<f64>>>::new();
    for line in std::fs::read_to_string(path).unwrap().lines().skip(1) {
        let fields: Vec<&str> = line.split(',').collect();
        let case = cases.entry(fields[0].to_owned()).or_default();
        case.entry(fields[1].to_owned()).or_default().push(fields[2].parse().unwrap());
    }
    cases
}

#[test]
#[ignore = "needs ../shared"]
fn groups_equal_those_of_the_r_package() {
    let observations = expected("scott-knott-observations.csv");
    let cases = expected("scott-knott-groups.csv");
    assert_eq!(cases.len(), 83);
    for (case, wanted) in cases {
        let treatments: Vec<&[f64]> = observations[&case].values().map(Vec::as_slice).collect();
        let wanted: Vec<usize> = wanted.values().map(|group| group[0] as usize).collect();
        assert_eq!(groups(&treatments, SIGNIFICANT), wanted, "{case}");
    }
}
