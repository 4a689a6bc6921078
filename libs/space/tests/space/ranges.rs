//! Options whose values are never listed.

use itertools::Itertools;
use knobwise_expr::Value;
use knobwise_space::{
    Choice, Configurations, Counters, Coverage, Covering, Distribution, FeatureModel, Levels,
    Space, Terms, Ties,
};

use crate::{fails_chi_square, shown, size, space, whole};

pub fn numbers(space: &Space, rows: &Configurations, option: usize) -> Vec<f64> {
    let number = |level| match space.options()[option].value(level) {
        Value::Number(number) => Some(number),
        _ => None,
    };
    rows.column(option).filter_map(number).collect()
}

fn count(model: &str) -> String {
    let count = FeatureModel::read(model.as_bytes()).and_then(|model| model.count());
    count.map_or_else(|error| error.to_string(), |count| count.to_string())
}

#[test]
fn a_range_has_the_rows_of_the_list_of_its_values() {
    let constraints = [
        "x >= 10 and y < 3",
        "a => 5 < x <= 7",
        "x == 4 or y != 0 <=> a",
        "x in [1, 70, 99] or 2 * n > y",
        "x < y",
        "a * x == 0 or (a => 9 > y * (n - 2) * 3)",
        "x % 8 == 0 and (a or x * y < 40)",
        "y and not z",
        "z > 60 => x == n",
        "z == 0 or z + x == 80",
    ];
    for constraint in constraints {
        let model = |low: &str, high: &str| {
            format!(
                "options:\n  a: optional\n  n: [1, 4]\n  x: {{{low}: 1, {high}: 70}}\n  y: {{{low}: -30, {high}: 40}}\n  \
                 z: {{{low}: 1, {high}: 66, optional: true}}\nconstraints: ['{constraint}', 'z < 2 or z > 64']"
            )
        };
        let (ranged, listed) = (space(&model("low", "high")), space(&model("first", "last")));
        assert!(ranged.options()[2].range().is_some() && listed.options()[2].range().is_none());
        assert_eq!(ranged.enumerate().unwrap(), listed.enumerate().unwrap(), "{constraint}");
        assert_eq!(ranged.count(), listed.count(), "{constraint}");
        let drawn = whole(&ranged).random(size("100"), 0).unwrap().rows;
        assert!(listed.broken_rules(&drawn).iter().all(Option::is_none), "{constraint}");
    }
}

#[test]
fn draws_are_even_on_their_scale_and_have_few_digits() {
    let space = space(
        "options:\n  ratio: {low: 0.0, high: 1.0}\n  rate: {low: 1e-5, high: 1, log: true}\n  \
         size: {low: 100, high: 1e7, log: true}\n  huge: {low: 0, high: 9223372036854775807}",
    );
    let rows = whole(&space).random(size("5000"), 1).unwrap().rows;
    let fifths: [fn(f64) -> f64; 4] = [
        |ratio| ratio * 5.0,
        |rate| rate.log10() + 5.0,
        |size| size.log10() - 2.0,
        |huge| huge / 1.8446744e18,
    ];
    for (option, fifth) in fifths.into_iter().enumerate() {
        let counts = numbers(&space, &rows, option)
            .into_iter()
            .map(|value| (fifth(value) as usize).min(4))
            .counts();
        assert!(!fails_chi_square(&counts.into_values().collect_vec(), &[1.0; 5]), "{option}");
    }
    for line in shown(&space, &rows) {
        let digits =
            |text: &str| text.split('e').next().unwrap().replace('.', "").trim_matches('0').len();
        let [ratio, rate, size, huge] = line.split(' ').collect_array().unwrap();
        assert!(digits(ratio) <= 4 && digits(rate) <= 4 && digits(huge) <= 6, "{line}");
        assert!(size.parse::<u32>().is_ok() && huge.parse::<i64>().is_ok(), "{line}");
    }
    let fewer = whole(&space).random(size("70"), 1).unwrap().rows;
    assert!(fewer.iter().eq(rows.iter().take(70)));
}

#[test]
fn levels_ascend_and_are_found_again() {
    for range in [
        "low: -0.37, high: 12.345678",
        "low: 0.9, high: 0.9001, log: true",
        "low: 1e-40, high: 3.5e40, log: true",
        "low: -1e20, high: 1e12",
        "low: 1, high: 9, log: true",
        "low: -7, high: 1e6, step: 0.25",
    ] {
        let space = space(&format!("options: {{x: {{{range}}}}}"));
        let stored: Space = postcard::from_bytes(&postcard::to_stdvec(&space).unwrap()).unwrap();
        assert_eq!(stored.options(), space.options());
        let (option, last) = (&space.options()[0], space.options()[0].levels() - 1);
        for level in (0..last).step_by(last as usize / 500 + 1).chain([last - 1]) {
            let [value, next] =
                [level, level + 1].map(|level| option.text(level).parse::<f64>().unwrap());
            assert!(
                value < next && option.value(level) == Value::Number(value),
                "{range}: {value}"
            );
            assert_eq!(option.level_of(Value::Number(value)), Some(level));
            assert_eq!(option.nearest_level(value + (next - value) * 0.7), level + 1);
        }
        assert_eq!([f64::MIN, f64::MAX].map(|value| option.nearest_level(value)), [0, last]);
    }
}

#[test]
fn every_method_draws_distinct_valid_rows() {
    let space = space(
        "options:\n  a: optional\n  mode: [x, y]\n  r: {low: 0.0, high: 1.0}\n  s: {low: 1, high: 1e9, log: true}\n  \
         t: {low: 0.5, high: 8, log: true, when: mode == 'y'}\n  f: {when: r > 0.25}\n\
         constraints: ['a => 0.61 < r < 0.62', 'r * t < 7', 'f => s > 5']",
    );
    let rows = whole(&space).random(size("60"), 9).unwrap().rows;
    for space in [&space.with_rows(&rows), &space] {
        let (sampler, some) = (whole(space), size("40"));
        let sized = [
            sampler.random(some, 0),
            sampler.latin_hypercube(some, 0),
            sampler.solver(some, 0),
            sampler.randomized_solver(some, 0),
            sampler.distance(some, 0, Distribution::Uniform, Choice::Uniform),
            sampler.diversified_distance(
                some,
                0,
                Distribution::Uniform,
                Choice::Uniform,
                Counters::Global,
            ),
            sampler.d_optimal(some, Terms::Linear, 0),
        ];
        assert!(sized.iter().all(|sample| sample.as_ref().unwrap().rows.len() == 40));
        let mut samples = Vec::from(sized);
        samples.extend([
            sampler.covering(Covering::new(2, Coverage::All)),
            sampler.option_wise(Ties::Spread(0)),
            sampler.negative_option_wise(true),
        ]);
        if space.exact_count().is_err() {
            samples.extend([
                sampler.box_behnken(),
                sampler.central_composite(),
                sampler.plackett_burman(None, 3),
                sampler.full_factorial(Levels::Count(4)),
                sampler.one_factor_at_a_time(&[("r", Value::Number(0.3))], Levels::Count(3)),
            ]);
        }
        for (method, sample) in samples.into_iter().enumerate() {
            let rows = sample.unwrap().rows;
            assert!(!rows.is_empty() && rows.iter().all_unique(), "{method}");
            assert!(space.broken_rules(&rows).iter().all(Option::is_none), "{method}");
        }
    }
    assert!(
        whole(&space)
            .all()
            .unwrap_err()
            .to_string()
            .contains("`r` (0 to 1, continuous) cannot be listed")
    );
    assert!(whole(&space).random(size("1%"), 0).unwrap_err().to_string().contains("as a count"));
}

#[test]
fn designs_spread_their_values_on_the_scale() {
    let space = space(
        "options: {r: {low: 0.0, high: 1.0}, s: {low: 1, high: 10000, log: true}}\nconstraints: [r <= 0.5]",
    );
    let rows = whole(&space).full_factorial(Levels::Count(3)).unwrap().rows;
    assert_eq!(
        shown(&space, &rows).join(","),
        "0.0 1,0.0 100,0.0 10000,0.25 1,0.25 100,0.25 10000,0.5 1,0.5 100,0.5 10000"
    );
    let rows = whole(&space).latin_hypercube(size("10"), 3).unwrap().rows;
    assert!(numbers(&space, &rows, 0).iter().map(|r| (r * 20.0) as u32).sorted().eq(0..10));
}

#[test]
fn a_small_range_can_be_drawn_whole() {
    let space = space("options: {n: {low: 1, high: 900, log: true}}");
    assert_eq!(whole(&space).random(size("900"), 0).unwrap().rows.iter().unique().count(), 900);
    assert!(whole(&space).random(size("901"), 0).is_err());
}

#[test]
fn counts_are_exact_or_refused() {
    let xml = |most: &str| {
        format!(
            "<vm><numericOptions><configurationOption><name>n</name><minValue>1</minValue><maxValue>{most}</maxValue>\
             <stepFunction>n + 1</stepFunction></configurationOption></numericOptions></vm>"
        )
    };
    for most in ["1000000", "87960930222", "9223372036854775807", "10485759999999998951424"] {
        assert_eq!(count(&xml(most)), most);
    }
    assert_eq!(
        count("options: {a: optional, n: {low: 1, high: 1e9}}\nconstraints: [a => n <= 10]"),
        "1000000010"
    );
    assert!(count("options: {r: {low: 0.0, high: 1}}").contains("continuous"));
    assert_eq!(count("options: {n: {low: 1, high: 1e12}}\nconstraints: [n > 7]"), "999999999993");
    assert!(
        count("options: {n: {low: 1, high: 1e12}}\nconstraints: [n > 1e9]")
            .contains("too many values")
    );
    assert_eq!(count("options: {r: {low: 0.0, high: 1}}\nconstraints: [r > 2]"), "0");
}

#[test]
fn steps_are_listed_while_that_is_cheap_or_needed() {
    let are_ranges = |model: &str| {
        space(model).options().iter().map(|option| option.range().is_some()).collect_vec()
    };
    assert_eq!(
        are_ranges("options: {x: {first: 1, last: 3000}, y: {first: 0, last: 2, step: 0.001}}"),
        [false, false]
    );
    let wide = "options: {x: {first: 1, last: 2000}, y: {first: 1, last: 100000}}";
    assert_eq!(are_ranges(wide), [true, true]);
    assert_eq!(are_ranges(&format!("{wide}\nconstraints: [x % 7 == 0, y > 5]")), [false, true]);
}

#[test]
fn slips_are_refused() {
    for (option, fault) in [
        ("low: 0, high: 1, log: true", "start it above 0"),
        ("low: 2, high: 1", "smaller value first"),
        ("low: a, high: 1", "two numbers"),
        ("low: 1", "`low` and `high`"),
        ("low: 1, high: 9, log: 10", "true or false"),
        ("low: -1.0e308, high: 1.0e308", "another unit"),
        ("low: 1, high: 9, when: y", "not an option"),
        ("low: 1, high: 9, when: x > 2", "depend on themselves"),
        ("low: 1, high: 9, optional: true, when: a", "switched off as well"),
        ("low: 1, high: 99, when: 3", "write a test"),
    ] {
        let reply = count(&format!("options: {{a: optional, x: {{{option}}}}}"));
        assert!(reply.contains(fault), "{option}: {reply}");
    }
    assert!(count("options: {x: {low: 1, high: 99}}\nconstraints: [x == 'a']").contains("is text"));
    let space = space(
        "options: {x: {low: 0.0, high: 1}, y: {low: 0.0, high: 1}}\nconstraints: [x < y, y < x]",
    );
    assert!(whole(&space).random(size("1"), 0).unwrap_err().to_string().contains("were valid"));
}
