//! What each sampler is for, on spaces where the right answer is known.

use itertools::Itertools;
use knobwise_space::{Choice, Counters, Distribution, Levels, Sampler, Size, Space, Terms, Ties};

use crate::{AS_GIVEN, fails_chi_square, shown, size, space, whole};

/// A model of `first` and then `free` independent options.
fn with_free_options(first: &str, free: usize, constraints: &str) -> Space {
    let free = (0..free).map(|index| format!("f{index}: optional")).join(", ");
    space(&format!("options: {{{first} {free}}}\nconstraints: [{constraints}]"))
}

fn selected(row: &[u32]) -> usize {
    row.iter().sum::<u32>() as usize
}

#[test]
fn random_sampling_is_uniform_in_a_space_too_large_to_list() {
    let space = with_free_options("a: {or: [b, c]}, n: [1, 2, 4],", 150, "b => n > 1");
    let rows = whole(&space).random(size("8000"), 3).unwrap().rows;
    let counts = rows.project(&[0, 1, 2, 3, 153]).iter().map(<[u32]>::to_vec).counts();
    assert_eq!(counts.len(), 20);
    assert!(!fails_chi_square(&counts.into_values().collect_vec(), &[1.0; 20]));
    assert!(space.broken_rules(&rows).iter().all(Option::is_none));
}

#[test]
fn distances_follow_their_distribution() {
    let cases = [
        (Distribution::Uniform, [1.0; 5]),
        (Distribution::Binomial, [1.0, 4.0, 6.0, 4.0, 1.0]),
        (Distribution::Geometric, [16.0, 8.0, 4.0, 2.0, 1.0]),
    ];
    let space = with_free_options("", 4, "");
    let sampler = whole(&space);
    for (distribution, chances) in cases {
        let mut counts = [0; 5];
        (0..3000).for_each(|seed| {
            counts[selected(
                sampler
                    .distance(size("1"), seed, distribution, Choice::Uniform)
                    .unwrap()
                    .rows
                    .row(0),
            )] += 1
        });
        assert!(!fails_chi_square(&counts, &chances), "{distribution:?}: {counts:?}");
    }
}

#[test]
fn diversification_selects_the_options_that_chance_would_miss() {
    // `rare` is on in about one row in 10^8 of the larger space.
    for free in [10, 60] {
        let all_off = (0..free / 2).map(|index| format!("not f{index}")).join(" and ");
        let space = with_free_options("rare: optional,", free, &format!("rare => {all_off}"));
        let sampler = whole(&space);
        let rare = |rows: knobwise_space::Configurations| {
            rows.iter().filter(|row| row[0] == 1 && selected(row) > free / 3).count()
        };
        let plain =
            sampler.distance(size("200"), 0, Distribution::Uniform, Choice::Uniform).unwrap().rows;
        let diverse = sampler
            .diversified_distance(
                size("200"),
                0,
                Distribution::Uniform,
                Choice::Uniform,
                Counters::Global,
            )
            .unwrap()
            .rows;
        assert!(space.broken_rules(&diverse).iter().all(Option::is_none));
        assert!(rare(diverse) > 2 * rare(plain) + 3);
    }
}

#[test]
fn a_larger_sample_begins_with_the_smaller_and_seeds_are_pinned() {
    let space = with_free_options("n: [1, 2, 4],", 5, "");
    let sampler = whole(&space);
    let draw = |count| shown(&space, &sampler.random(Size::rows(count), 7).unwrap().rows);
    assert_eq!(draw(40)[..3], draw(3));
    assert_eq!(draw(3), ["1 0 1 0 0 0", "2 0 1 1 0 1", "2 0 1 0 0 0"]);
}

#[test]
fn sizes_are_counts_shares_or_multiples() {
    let space = with_free_options("n: {first: 1, last: 25},", 2, "");
    let sampler = whole(&space);
    let rows = |text| {
        sampler
            .random(size(text), 0)
            .map(|sample| sample.rows.len())
            .map_err(|error| error.to_string())
    };
    // 29% of 100 is 28.999… in floating point.
    assert_eq!(["7", "29%", "2.5%", "100 %", "n", "1.5n"].map(rows), [7, 29, 2, 100, 3, 4].map(Ok));
    assert!(rows("101").unwrap_err().contains("more than the 100 valid configurations"));
    assert!(rows("0.5%").unwrap_err().contains("rounds down"));
    assert!(
        ["0", "-1", "101%", "0.5", "%", "many", "1e3n"]
            .iter()
            .all(|text| text.parse::<Size>().is_err())
    );
    assert_eq!(["2.50%", "10n", "100"].map(|text| size(text).to_string()), ["2.5%", "10n", "100"]);
    let nothing = Sampler::new(&space, &AS_GIVEN, &[]).random(size("12"), 0).unwrap().rows;
    assert_eq!((nothing.len(), nothing.options().len()), (1, 0));
}

#[test]
fn requests_past_the_limits_are_refused() {
    let space = with_free_options("", 100, "");
    let sampler = whole(&space);
    let halves = [(0..50).collect_vec(), (50..100).collect()];
    let [left, right] = halves.map(|options| {
        Sampler::new(&space, &AS_GIVEN, &options).solver(size("5000"), 0).unwrap().rows
    });
    let too_much = [
        sampler.all(),
        sampler.random(size("1%"), 0),
        sampler.t_option_wise(20, Ties::First),
        sampler.central_composite(),
        space.cartesian_join(&[&left, &right]),
    ];
    too_much
        .into_iter()
        .for_each(|result| assert!(result.unwrap_err().message.to_string().contains("limit")));
    assert!(
        space
            .cartesian_join(&[&left, &left])
            .unwrap_err()
            .message
            .to_string()
            .contains("both set `f0`")
    );
    assert!(space.union(&[&left, &right]).is_err());
    assert_eq!(space.union(&[&left, &left]).unwrap().rows, left);
}

#[test]
fn a_t_that_is_too_large_acts_as_the_largest_possible() {
    let space = space("options: {a: {mandatory: true, alternative: [x, y]}, b: optional}");
    let sample = whole(&space).t_option_wise(4, Ties::First).unwrap();
    assert_eq!(shown(&space, &sample.rows), ["1 1 0 1", "1 0 1 1"]);
    assert!(sample.notes[0].fact.ends_with("`t` acts as 2"));
}

#[test]
fn negative_option_wise_drops_one_option_at_a_time() {
    let space = space(
        "options: {a: {options: [b]}, c: optional, m: {mandatory: true, alternative: [x, y]}}",
    );
    let rows =
        |all_largest| shown(&space, &whole(&space).negative_option_wise(all_largest).unwrap().rows);
    assert_eq!(
        rows(false),
        ["1 1 1 1 1 0", "1 1 1 1 0 1", "0 0 1 1 1 0", "1 0 1 1 1 0", "1 1 0 1 1 0"]
    );
    assert_eq!(rows(true).len(), 5);
}

#[test]
fn designs_use_spread_values_and_count_invalid_points() {
    let space = space("options: {A: [0, 2], B: [1, 2, 4, 8]}");
    let sampler = whole(&space);
    let rows = |sample: Result<knobwise_space::Sample, _>| shown(&space, &sample.unwrap().rows);
    assert_eq!(
        rows(sampler.one_factor_at_a_time(&[], Levels::Count(3))),
        ["2 4", "0 4", "2 1", "2 8"]
    );
    assert_eq!(rows(sampler.full_factorial(Levels::Percent(50.0))), ["0 1", "0 8", "2 1", "2 8"]);
    assert_eq!(rows(sampler.full_factorial(Levels::All)).len(), 8);

    let space = crate::space(
        "options: {A: [0, 1, 2], B: [0, 1, 2], on: optional}\nconstraints: [A + B > 0, A == 2 => on]",
    );
    let sample = whole(&space).box_behnken().unwrap();
    assert_eq!(shown(&space, &sample.rows), ["2 0 1", "0 2 0", "2 2 1", "1 1 0"]);
    assert_eq!(sample.notes[1].fact, "dropped 1 of the design's 5 points as invalid");
}

#[test]
fn plackett_burman_grows_with_the_options_but_never_aliases_them() {
    let space = space("options: {a: &v [1, 2, 3], b: *v, c: *v, d: *v, e: *v}");
    assert_eq!(whole(&space).plackett_burman(None, 3).unwrap().rows.len(), 27);
    assert!(
        whole(&space)
            .plackett_burman(Some(9), 3)
            .unwrap_err()
            .message
            .to_string()
            .ends_with("27, 81")
    );
    assert_eq!(
        whole(&with_free_options("", 10, "")).plackett_burman(None, 2).unwrap().rows.len(),
        12
    );
}

#[test]
fn d_optimal_finds_the_known_optima() {
    let space = with_free_options("", 7, "");
    let rows = whole(&space).d_optimal(size("8"), Terms::Linear, 0).unwrap().rows;
    for (first, second) in (0..7).tuple_combinations() {
        assert_eq!(rows.iter().filter(|row| row[first] == row[second]).count(), 4, "orthogonal");
    }
    let space = crate::space("options: {x: {first: 0, last: 20}}");
    let rows =
        shown(&space, &whole(&space).d_optimal(size("3"), Terms::Quadratic, 0).unwrap().rows);
    assert_eq!(rows.iter().sorted().collect_vec(), ["0", "10", "20"]);
}

#[test]
fn a_latin_hypercube_has_one_row_in_each_slice() {
    let space = space(
        "options: {x: &v {first: 0, last: 99}, y: *v, on: optional}\nconstraints: [x + y > 50]",
    );
    let sample = whole(&space).latin_hypercube(size("20"), 0).unwrap();
    assert_eq!(sample.notes, []);
    for position in 0..2 {
        assert!(sample.rows.column(position).map(|level| level / 5).sorted().eq(0..20));
    }
    assert_eq!(sample.rows.column(2).sum::<u32>(), 10);
}
