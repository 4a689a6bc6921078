//! The diagram and the decision-DNNF, each against brute force. Neither may list the space here.

use itertools::Itertools;
use knobwise_space::{
    BackEnd, Choice, Configurations, Distribution, FeatureModel, Sampler, Size, Space, Ties,
};
use serde_json::json;

use crate::brute_force::{case, distinct};
use crate::{AS_GIVEN, fails_chi_square, whole};

const BOTH: [BackEnd; 2] = [BackEnd::Diagram, BackEnd::Dnnf];

/// Each with its valid rows, found by trying all.
fn spaces(seeds: u64) -> impl Iterator<Item = (Space, Configurations, u64)> {
    itertools::iproduct!(0..seeds, BOTH).filter_map(|(seed, back_end)| {
        let case = case(seed);
        let space = Space::from_model(&case.model, &[]).ok()?.using_only(back_end);
        let valid = valid_rows(&space);
        assert_eq!(valid.len(), case.valid.len());
        Some((space, valid, seed))
    })
}

fn every_row(space: &Space) -> Configurations {
    let mut every = Configurations::new(space.all_options());
    let levels = space.options().iter().map(|option| 0..option.levels());
    levels.multi_cartesian_product().for_each(|row| every.push(&row));
    every
}

fn valid_rows(space: &Space) -> Configurations {
    let every = every_row(space);
    let broken = space.broken_rules(&every);
    every.take(&broken.iter().positions(Option::is_none).map(|row| row as u32).collect_vec())
}

#[test]
fn counts_shares_and_projections_are_exact() {
    for (space, valid, seed) in spaces(300) {
        assert_eq!(space.count().unwrap(), valid.len().into(), "seed {seed}");
        let mut expected = Vec::new();
        for (position, option) in space.options().iter().enumerate() {
            let rows = |level| valid.column(position).filter(|&own| own == level).count() as f64;
            let on = (0..option.levels()).filter(|&level| option.is_on(level));
            expected.extend(on.map(|level| rows(level) / valid.len() as f64));
        }
        assert_eq!(space.shares().unwrap().iter().map(|share| share.1).collect_vec(), expected);

        let some = space.all_options().into_iter().filter(|at| seed >> at & 1 == 1).collect_vec();
        let (sampler, valid) = (Sampler::new(&space, &AS_GIVEN, &some), valid.project(&some));
        let (valid, every) = (distinct(valid.iter()), every_row(&space).project(&some));
        assert_eq!(sampler.count().unwrap(), valid.len().into(), "seed {seed}");
        assert_eq!(distinct(sampler.all().unwrap().rows.iter()), valid);
        assert_eq!(distinct(every.take(&sampler.valid(&every).unwrap()).iter()), valid);
    }
}

#[test]
fn random_rows_are_uniform_also_over_some_options() {
    for (space, valid, seed) in spaces(30) {
        let kept = |&option: &u32| seed % 2 == 0 || option % 2 == 1;
        let options = space.all_options().into_iter().filter(kept).collect_vec();
        let (sampler, valid) = (Sampler::new(&space, &AS_GIVEN, &options), valid.project(&options));
        let valid = distinct(valid.iter());
        let first = |seed| sampler.random(Size::rows(1), seed).unwrap().rows.row(0).to_vec();
        let drawn = (0..20 * valid.len() as u64).map(first).counts();
        let counts = valid.iter().map(|&row| drawn[row]).collect_vec();
        assert!(!fails_chi_square(&counts, &vec![1.0; counts.len()]), "{counts:?}");
    }
}

/// Its rules are too long to spell out as clauses, so they need helper variables.
fn with_helpers(back_end: BackEnd) -> Space {
    let names = ('a'..='l').map(String::from).collect_vec();
    let model = json!({
        "group": {"min": 2, "max": 3, "options": names},
        "constraints": ["a => b or c", "d => e", "not (f and g)"],
    });
    Space::from_model(&FeatureModel::from_native(&model).unwrap(), &[])
        .unwrap()
        .using_only(back_end)
}

fn size_of(row: &[u32]) -> u32 {
    row.iter().sum()
}

#[test]
fn each_size_is_as_likely_as_another_and_so_is_each_row_of_it() {
    for space in BOTH.map(with_helpers) {
        let (sampler, valid) = (whole(&space), valid_rows(&space));
        let by_size = valid.iter().map(size_of).counts();
        let draw =
            |seed| sampler.distance(Size::rows(1), seed, Distribution::Uniform, Choice::Uniform);
        let drawn = (0..10_000).map(|seed| draw(seed).unwrap().rows.row(0).to_vec()).counts();
        let counts = valid.iter().map(|row| drawn[row]).collect_vec();
        let chances = valid.iter().map(|row| 1.0 / by_size[&size_of(row)] as f64).collect_vec();
        assert!(!fails_chi_square(&counts, &chances), "{counts:?}");

        let hypercube = sampler.latin_hypercube(Size::rows(40), 0).unwrap().rows;
        assert!(distinct(hypercube.iter()).is_subset(&distinct(valid.iter())));
        let largest = sampler.negative_option_wise(true).unwrap().rows;
        assert_eq!(largest.iter().filter(|row| size_of(row) == 3).count(), by_size[&3]);
    }
}

#[test]
fn spread_ties_give_each_smallest_row_the_same_chance() {
    for space in BOTH.map(with_helpers) {
        let valid = valid_rows(&space);
        // The first row is a smallest of all, and the next one with `a`, unless they are the same.
        let samples =
            (0..2000).map(|seed| whole(&space).option_wise(Ties::Spread(seed)).unwrap().rows);
        let samples = samples.collect_vec();
        for (at, least) in [(0, 0), (1, 1)] {
            let samples = samples.iter().filter(|rows| at == 0 || rows.row(0)[0] == 0);
            let drawn = samples.map(|rows| rows.row(at)).counts();
            let smallest = valid.iter().filter(|row| size_of(row) == 2 && row[0] >= least);
            let counts = smallest.map(|row| drawn[row]).collect_vec();
            assert!(
                counts.len() == drawn.len() && !fails_chi_square(&counts, &vec![1.0; counts.len()])
            );
        }
    }
}

#[test]
fn ranges_and_conditions_are_counted_and_drawn_alike() {
    let model = "options: {a: optional, n: {low: 1, high: 1000}, m: {low: 1, high: 300, when: a}}
constraints: [a => n <= 100]";
    for space in BOTH.map(|back_end| crate::space(model).using_only(back_end)) {
        assert_eq!(space.count().unwrap(), (1000u32 + 100 * 300).into());
        let first = |seed| whole(&space).random(Size::rows(1), seed).unwrap().rows.row(0)[0];
        let drawn = (0..1000).map(first).counts();
        assert!(!fails_chi_square(&[drawn[&0], drawn[&1]], &[1.0, 0.1]), "{drawn:?}");
    }
}
