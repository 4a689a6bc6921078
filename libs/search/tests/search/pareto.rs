//! Fronts and hypervolumes, against their definitions.

use knobwise_numeric::Random;
use knobwise_search::{front, hypervolume};

fn covers(point: &[f64], other: &[f64]) -> bool {
    point.iter().zip(other).all(|(a, b)| a <= b)
}

#[test]
fn fronts_and_volumes_match_their_definitions() {
    let random = &mut Random::new(0, "pareto");
    for case in 0..200 {
        let objectives = 1 + case % 4;
        let points: Vec<Vec<f64>> = (0..random.below(15))
            .map(|_| (0..objectives).map(|_| random.below(7) as f64).collect())
            .collect();
        let is_beaten = |point| points.iter().any(|other| other != point && covers(other, point));
        let expected: Vec<usize> = (0..points.len()).filter(|&i| !is_beaten(&points[i])).collect();
        assert_eq!(front(&points), expected);

        let corner =
            |cube: u32| (0..objectives).map(move |axis| f64::from(cube / 5u32.pow(axis) % 5));
        let is_dominated = |corner: &Vec<f64>| points.iter().any(|point| covers(point, corner));
        let cubes =
            (0..5u32.pow(objectives)).map(|cube| corner(cube).collect()).filter(is_dominated);
        assert_eq!(hypervolume(&points, &vec![5.0; objectives as usize]), cubes.count() as f64);
    }
}

#[test]
fn a_point_with_a_gap_is_left_out() {
    let points = [[f64::NAN, 0.0], [1.0, 1.0]];
    assert_eq!((front(&points), hypervolume(&points, &[2.0, 3.0])), (vec![1], 2.0));
}
