//! What must hold for every model, checked against brute force.

use std::collections::BTreeSet;

use itertools::Itertools;
use knobwise_expr::Value;
use knobwise_space::{
    BackEnd, Choice, Column, Configurations, Counters, Coverage, Covering, Distribution, Encoding,
    Entries, FeatureModel, Form, Format, Levels, Sample, Sampler, Size, Space, Terms, Ties,
};

use crate::brute_force::{case, distinct};
use crate::{fails_chi_square, whole};

#[test]
fn counts_listings_and_row_checks_agree_with_brute_force() {
    for seed in 0..600 {
        let case = case(seed);
        assert_eq!(case.model.count().unwrap(), case.valid.len().into(), "seed {seed}");
        let space = match Space::from_model(&case.model, &[]) {
            Err(error) => {
                assert!(
                    case.valid.is_empty() && error.message.to_string().contains("contradictory")
                );
                continue;
            }
            Ok(space) => space,
        };
        let all = space.enumerate().unwrap();
        let columns = Encoding::default().columns(&space, all.options());
        let column = |name: &String| columns.iter().find(|column| column.name == *name).unwrap();
        let values = |row: &[u32]| {
            let columns = case.options.iter().map(|option| column(&option.name));
            format!("{:?}", columns.map(|column| column.value(row[column.position])).collect_vec())
        };
        let expected = case.valid.iter().map(|row| format!("{row:?}")).sorted();
        assert_eq!(
            all.iter().map(values).sorted().collect_vec(),
            expected.collect_vec(),
            "seed {seed}"
        );

        let mut every = Configurations::new(space.all_options());
        space
            .options()
            .iter()
            .map(|option| 0..option.levels())
            .multi_cartesian_product()
            .for_each(|row| every.push(&row));
        let unbroken =
            every.iter().zip(space.broken_rules(&every)).filter(|(_, rule)| rule.is_none());
        assert_eq!(distinct(unbroken.map(|(row, _)| row)), distinct(all.iter()));
        for (position, live) in space.live_levels().iter().enumerate() {
            assert_eq!(*live, all.column(position).sorted().dedup().collect_vec());
        }
    }
}

#[test]
fn conversions_keep_the_count() {
    for (seed, format) in
        itertools::iproduct!(0..300, [Format::Uvl, Format::Conqueror, Format::Dimacs])
    {
        let case = case(seed);
        let text = case.model.write(format).unwrap().text;
        let copy =
            FeatureModel::read(text.as_bytes()).unwrap_or_else(|error| panic!("{error}\n{text}"));
        assert_eq!(copy.count().unwrap(), case.valid.len().into(), "seed {seed}\n{text}");
        for then in [Format::Uvl, Format::Conqueror].into_iter().filter(|_| seed % 4 == 0) {
            let again = FeatureModel::read(copy.write(then).unwrap().text.as_bytes()).unwrap();
            assert_eq!(
                again.count().unwrap(),
                case.valid.len().into(),
                "seed {seed} {then:?}\n{text}"
            );
        }
    }
}

/// Calls `check` with samplers over models and bare tables, in both encodings and over some or all
/// options, and with the valid rows and the columns of each.
pub fn for_each_sampler(check: impl Fn(&Sampler<'_>, &Configurations, &[Column], u64)) {
    for seed in 0..240 {
        let Ok(mut space) = Space::from_model(&case(seed).model, &[]) else { continue };
        let mut all = space.enumerate().unwrap();
        if all.len() > 150 {
            continue;
        }
        if seed % 3 == 0 {
            all = all.take(&(0..all.len() as u32).filter(|row| row % 3 != 1).collect_vec());
            space = Space::from_rows(space.options().to_vec(), &all);
        } else if seed % 3 == 1 {
            space = space.using_only(if seed % 5 == 0 { BackEnd::Diagram } else { BackEnd::Dnnf });
        }
        let mut encoding = Encoding::default();
        let form = if seed % 2 == 0 { Form::OneHot } else { Form::Numeric };
        space
            .all_options()
            .into_iter()
            .for_each(|option| encoding.set(&space, option, form).unwrap());
        let some =
            space.all_options().into_iter().filter(|&option| seed >> option & 1 == 1).collect();
        for options in [space.all_options(), some] {
            let mut valid = Configurations::new(options.clone());
            distinct(all.project(&options).iter()).into_iter().for_each(|row| valid.push(row));
            check(
                &Sampler::new(&space, &encoding, &options),
                &valid,
                &encoding.feature_columns(&space, &options),
                seed,
            );
        }
    }
}

#[test]
fn samples_are_valid_distinct_and_of_the_size_asked() {
    for_each_sampler(|sampler, valid, _, seed| {
        let length = |sample: Sample| {
            let rows = distinct(sample.rows.iter());
            assert!(
                !rows.is_empty()
                    && rows.len() == sample.rows.len()
                    && rows.is_subset(&distinct(valid.iter())),
                "seed {seed}"
            );
            rows.len()
        };
        assert_eq!(length(sampler.all().unwrap()), valid.len());
        for count in [1, valid.len().div_ceil(2), valid.len()] {
            let size = Size::rows(count);
            let distribution =
                [Distribution::Uniform, Distribution::Binomial, Distribution::Geometric][count % 3];
            let sized = [
                sampler.random(size, seed),
                sampler.distance(size, seed, distribution, Choice::Uniform),
                sampler.diversified_distance(
                    size,
                    seed,
                    distribution,
                    Choice::Uniform,
                    Counters::PerDistance,
                ),
                sampler.diversified_distance(
                    size,
                    seed,
                    distribution,
                    Choice::Uniform,
                    Counters::Global,
                ),
                sampler.solver(size, seed),
                sampler.first_rows(size),
                sampler.distance(size, seed, distribution, Choice::Solver),
                sampler.diversified_distance(
                    size,
                    seed,
                    distribution,
                    Choice::Solver,
                    Counters::PerDistance,
                ),
                sampler.randomized_solver(size, seed),
                sampler.latin_hypercube(size, seed),
                sampler.d_optimal(size, Terms::Linear, seed),
            ];
            sized.into_iter().for_each(|sample| assert_eq!(length(sample.unwrap()), count));
        }
        let others = [
            sampler.option_wise(Ties::Spread(seed)),
            sampler.t_option_wise(9, Ties::Spread(seed)),
            sampler.negative_option_wise(true),
            sampler.covering(Covering {
                effort: 0.001,
                seed,
                ..Covering::new(9, Coverage::Selected)
            }),
        ];
        others.into_iter().for_each(|sample| _ = length(sample.unwrap()));
        let designs = [
            sampler.one_factor_at_a_time(&[], Levels::Count(3)),
            sampler.box_behnken(),
            sampler.central_composite(),
            sampler.plackett_burman(None, 3),
        ];
        for design in designs {
            assert!(
                design
                    .map(length)
                    .err()
                    .is_none_or(|error| error.message.to_string().starts_with("none of"))
            );
        }
    });
}

#[test]
fn option_wise_samples_hold_just_a_smallest_row_for_each_set() {
    for_each_sampler(|sampler, valid, columns, seed| {
        if columns.iter().any(|column| matches!(column.entries, Entries::Numbers(_))) {
            return;
        }
        let selected = |row: &[u32]| -> BTreeSet<usize> {
            columns
                .iter()
                .positions(|column| column.value(row[column.position]) == Value::Number(1.0))
                .collect()
        };
        let valid = valid.iter().map(selected).collect_vec();
        let least = |rows: &[BTreeSet<usize>], set: &[usize]| {
            rows.iter()
                .filter(|row| set.iter().all(|column| row.contains(column)))
                .map(BTreeSet::len)
                .min()
        };
        for t in 1..=3 {
            let sample = sampler
                .t_option_wise(t, Ties::Spread(seed))
                .unwrap()
                .rows
                .iter()
                .map(selected)
                .collect_vec();
            // Only a set in which one option implies another can have been skipped as related.
            let implies = |a, b| valid.iter().all(|row| !row.contains(a) || row.contains(b));
            let sets = (0..columns.len()).combinations(t).collect_vec();
            for set in sets.iter().filter(|set| {
                set.iter().tuple_combinations().all(|(a, b)| !implies(a, b) && !implies(b, a))
            }) {
                assert_eq!(least(&sample, set), least(&valid, set), "seed {seed}");
            }
            let is_needed = |row: &BTreeSet<usize>| {
                (0..=t)
                    .flat_map(|size| row.iter().copied().combinations(size))
                    .any(|set| least(&valid, &set) == Some(row.len()))
            };
            assert!(sample.iter().all(is_needed), "seed {seed}");
        }
    });
}

#[test]
fn random_sampling_is_uniform() {
    let spaces = (0..40).filter_map(|seed| Space::from_model(&case(seed).model, &[]).ok());
    for space in spaces {
        let (sampler, all) = (whole(&space), space.enumerate().unwrap());
        let size = Size::rows(all.len().min(3));
        // The last row of a sample, so that a bias from the earlier ones would show.
        let last = |seed| sampler.random(size, seed).unwrap().rows.iter().last().unwrap().to_vec();
        let drawn = (0..20 * all.len() as u64).map(last).counts();
        let counts = all.iter().map(|row| drawn.get(row).copied().unwrap_or(0)).collect_vec();
        assert!(!fails_chi_square(&counts, &vec![1.0; counts.len()]), "{counts:?}");
    }
}
