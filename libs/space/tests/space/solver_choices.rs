//! The choices that published samplers leave to a solver.

use itertools::Itertools;
use knobwise_space::{Choice, Configurations, Counters, Distribution, Size, Space, Ties};

use crate::{fails_chi_square, space, whole};

/// With 60 options it is too large to list.
fn free_options(count: usize) -> Space {
    let free = (0..count).map(|index| format!("f{index}: optional")).join(", ");
    space(&format!("options: {{codec: [x, y, z], {free}}}\nconstraints: [f0 => f1]"))
}

fn differences(left: &[u32], right: &[u32]) -> usize {
    left.iter().zip(right).filter(|(left, right)| left != right).count()
}

/// The median number of options that change from one row to the next of the same size.
fn step(rows: &Configurations, by_size: bool) -> usize {
    let size = |row: &&[u32]| if by_size { row[1..].iter().sum() } else { 0 };
    let groups = rows.iter().into_group_map_by(size).into_values();
    let steps = groups.flat_map(|rows| rows.into_iter().tuple_windows());
    let steps = steps.map(|(left, right)| differences(left, right)).sorted().collect_vec();
    steps[steps.len() / 2]
}

#[test]
fn a_solver_takes_small_steps_that_depend_on_its_seed() {
    for options in [14, 60] {
        let space = free_options(options);
        let (sampler, size, uniform) = (whole(&space), Size::rows(300), Distribution::Uniform);
        let draws: [&dyn Fn(Size, u64) -> _; 3] = [
            &|size, seed| sampler.solver(size, seed),
            &|size, seed| sampler.distance(size, seed, uniform, Choice::Solver),
            &|size, seed| {
                let counters = Counters::PerDistance;
                sampler.diversified_distance(size, seed, uniform, Choice::Solver, counters)
            },
        ];
        for (index, draw) in draws.into_iter().enumerate() {
            let rows = draw(size, 1).unwrap().rows;
            assert_eq!(rows.iter().unique().count(), 300);
            assert!(space.broken_rules(&rows).iter().all(Option::is_none));
            assert!(
                step(&rows, index > 0) <= [1, 2, 3][index],
                "{options} options, method {index}"
            );
            assert!(rows.iter().sorted().ne(draw(size, 2).unwrap().rows.iter().sorted()));
            assert!(draw(Size::rows(40), 1).unwrap().rows.iter().eq(rows.iter().take(40)));
        }
        assert!(step(&sampler.distance(size, 1, uniform, Choice::Uniform).unwrap().rows, true) > 3);
    }
}

#[test]
fn diversification_reaches_the_values_that_a_solver_passes_over() {
    let space = space("options: {a: &v [p, q, r, s, t, u], b: *v, c: *v, d: *v, e: *v}");
    let (sampler, size, uniform) = (whole(&space), Size::rows(30), Distribution::Uniform);
    let values = |rows: Configurations| -> usize {
        (0..5).map(|position| rows.column(position).unique().count()).sum()
    };
    for seed in 0..20 {
        let plain = sampler.distance(size, seed, uniform, Choice::Solver);
        let diverse =
            sampler.diversified_distance(size, seed, uniform, Choice::Solver, Counters::Global);
        assert!(values(plain.unwrap().rows) < 30);
        assert_eq!(values(diverse.unwrap().rows), 30);
    }
}

#[test]
fn equally_small_rows_are_equally_likely() {
    // The first row is any of ten, and that for `z` any of the five in which `g` is `b`.
    let space = space(
        "options: {f: {mandatory: true, alternative: [p, q, r, s, t]}, z: optional, g: [a, b], h: [c, d]}\n\
         constraints: [\"g == 'a' => h == 'c'\", \"g == 'b' and not z => h == 'd'\", \"z => g == 'b' and h == 'c'\"]",
    );
    let sampler = whole(&space);
    let samples = (0..2000).map(|seed| sampler.option_wise(Ties::Spread(seed)).unwrap().rows);
    let ends = |rows: Configurations| {
        (rows.row(0).to_vec(), rows.iter().find(|row| row[6] == 1).unwrap().to_vec())
    };
    let (first, with_z): (Vec<_>, Vec<_>) = samples.map(ends).unzip();
    for (rows, expected) in [(first, 10), (with_z, 5)] {
        let counts = rows.into_iter().counts().into_values().collect_vec();
        assert_eq!(counts.len(), expected);
        assert!(!fails_chi_square(&counts, &vec![1.0; expected]), "{counts:?}");
    }
}
