//! Made-up systems whose effects are known.

use knobwise_effects::{Class, Effect, Effects, Estimate, Finding, Rows, Variable};
use knobwise_numeric::Random;

#[derive(Clone, Copy)]
enum Role {
    Text,
    Number,
    Context,
}
use Role::{Context, Number, Text};

fn table(roles: &[Role], rows: impl IntoIterator<Item = (Vec<u32>, f64)>) -> Rows {
    let (levels, target): (Vec<_>, Vec<_>) = rows.into_iter().unzip();
    let variable = |(index, role): (usize, &Role)| Variable {
        levels: levels.iter().map(|row| row[index]).collect(),
        is_ordered: matches!(role, Number),
        is_context: matches!(role, Context),
        ..Variable::default()
    };
    Rows { variables: roles.iter().enumerate().map(variable).collect(), target }
}

fn draw(random: &mut Random, levels: &[usize]) -> Vec<u32> {
    levels.iter().map(|&levels| random.below(levels) as u32).collect()
}

fn noise(random: &mut Random, size: f64) -> f64 {
    (size * random.normal()).exp()
}

fn estimated(effects: &Effects, option: usize) -> Effect {
    let Finding::Estimated(effect) = effects.of(option) else {
        panic!("option {option} is unknown")
    };
    effect
}

fn is_effective(effects: &Effects, option: usize) -> bool {
    matches!(effects.of(option), Finding::Estimated(it) if it.is_detected || !it.depends_on.is_empty())
}

/// In how many of 200 trials `holds` is true.
fn count(name: &str, holds: impl Fn(&mut Random) -> bool) -> usize {
    let count = (0..200).filter(|&seed| holds(&mut Random::new(seed, name))).count();
    println!("{name}: {count} of 200");
    count
}

/// Options 0 to 2 of the rows act, and the later ones do not.
fn assert_idle(name: &str, roles: &[Role], rows: impl Fn(&mut Random) -> Vec<(Vec<u32>, f64)>) {
    let alarms = count(name, |random| {
        let effects = Effects::new(table(roles, rows(random)), true);
        (3..roles.len()).any(|it| !matches!(roles[it], Context) && is_effective(&effects, it))
    });
    assert!(alarms <= 14, "{name}: {alarms} of 200");
}

fn rugged(row: &[u32]) -> f64 {
    let [a, b, n] = [0, 1, 2].map(|option| f64::from(row[option]));
    10.0 + 30.0 * a * b + 5.0 * a + 200.0 / (1.0 + n)
}

#[test]
fn idle_options_are_rarely_called_effective() {
    let (roles, levels) =
        ([Text, Text, Number, Text, Text, Number, Number], [2, 2, 30, 2, 5, 4, 1000]);
    for size in [12, 40, 200] {
        type Noise = fn(&mut Random, &[u32]) -> f64;
        let kinds: [(&str, Noise); 4] = [
            ("exact", |_, row| rugged(row)),
            ("pure noise", |random, _| noise(random, 0.3)),
            ("outliers", |random, row| {
                rugged(row) * noise(random, 0.05) * [1.0, 9.0][usize::from(random.unit() < 0.05)]
            }),
            ("unequal noise", |random, row| {
                rugged(row) * noise(random, [0.02, 0.5][usize::from(row[4] == 0)])
            }),
        ];
        for (name, measure) in kinds {
            assert_idle(&format!("{name}, {size} rows"), &roles, |random| {
                let row = |_| {
                    let row = draw(random, &levels);
                    let value = measure(random, &row);
                    (row, value)
                };
                (0..size).map(row).collect()
            });
        }
    }
}

#[test]
fn an_idle_option_is_not_blamed_for_what_it_comes_with() {
    let roles = [Text, Text, Number, Text, Number, Number, Context];
    assert_idle("confounded", &roles, |random| {
        let row = |_| {
            let mut row = draw(random, &[2, 2, 30, 2, 8, 10, 3]);
            row[3] *= row[0] * row[1];
            row[4] += row[2];
            row[5] += 4 * row[6];
            let value = rugged(&row) * f64::from(1 + row[6]) * noise(random, 0.05);
            (row, value)
        };
        (0..200).map(row).collect()
    });
}

#[test]
fn a_configuration_counts_once_however_many_contexts_it_has() {
    assert_idle("contexts", &[Text, Text, Number, Text, Number, Context], |random| {
        let mut rows = Vec::new();
        for _ in 0..25 {
            let (row, own) = (draw(random, &[2, 2, 30, 2, 50]), noise(random, 0.3));
            let measure = |context| {
                ([&row[..], &[context]].concat(), own * rugged(&row) * noise(random, 0.01))
            };
            rows.extend((0..8).map(measure));
        }
        rows
    });
}

#[test]
fn an_interval_holds_the_change_and_a_small_effect_is_found() {
    let trial = |random: &mut Random| {
        let row = |_| {
            let row = draw(random, &[2, 2, 30, 2, 3]);
            let value = rugged(&row) * [1.0, 0.9][row[3] as usize] * noise(random, 0.05);
            (row, value)
        };
        let rows = table(&[Text, Text, Number, Text, Text], (0..80).map(row));
        estimated(&Effects::new(rows, true), 3).estimate
    };
    let holds = |estimate: Estimate| estimate.low < -10.0 && -10.0 < estimate.high;
    assert!(count("held", |random| holds(trial(random))) >= 190);
    assert!(count("found", |random| trial(random).high < 0.0) >= 190);
}

#[test]
fn a_few_wild_measurements_hide_no_effect() {
    let found = count("wild", |random| {
        let row = |index| {
            let row = draw(random, &[2, 2, 30, 2]);
            let factor = [1.0, 0.93][row[3] as usize] * if index % 40 == 0 { 6.0 } else { 1.0 };
            let value = rugged(&row) * factor * noise(random, 0.05);
            (row, value)
        };
        let rows = table(&[Text, Text, Number, Text], (0..200).map(row));
        estimated(&Effects::new(rows, true), 3).is_detected
    });
    assert!(found >= 190);
}

#[test]
fn the_best_range_may_lie_in_the_middle() {
    let random = &mut Random::new(0, "valley");
    let row = |_| {
        let row = draw(random, &[100, 2]);
        let value = (10.0 + (f64::from(row[0]) - 50.0).powi(2) / 100.0) * noise(random, 0.05);
        (row, value)
    };
    let effect = estimated(&Effects::new(table(&[Number, Text], (0..300).map(row)), true), 0);
    assert!(effect.is_detected);
    assert!(
        effect.lowest.iter().all(|class| class.first > 25 && class.last < 75),
        "{:?}",
        effect.lowest
    );
}

#[test]
fn only_a_true_dependence_on_the_context_is_reported() {
    let depends = |name, value: fn(f64, f64, f64) -> f64| {
        count(name, |random| {
            let row = |_| {
                let row = draw(random, &[2, 50, 3]);
                let [on, n, host] = [0, 1, 2].map(|option| f64::from(row[option]));
                (row, value(on, n, host) * noise(random, 0.04))
            };
            let rows = table(&[Text, Number, Context], (0..120).map(row));
            estimated(&Effects::new(rows, true), 0).depends_on.contains(&2)
        })
    };
    assert!(depends("factors", |on, n, host| (1.0 + on) * (50.0 + n) * (1.0 + host)) <= 10);
    assert!(depends("sums", |on, n, host| 50.0 + 60.0 * on + n + 50.0 * host) <= 10);
    assert!(
        depends("one host", |on, n, host| (50.0 + n) * (1.0 + 0.3 * on * f64::from(host == 1.0)))
            >= 190
    );
    assert!(
        depends("opposed", |on, n, host| (50.0 + n)
            * (1.0 + 0.2 * (on - 0.5) * (host - 1.0) * 2.0))
            >= 190
    );
}

#[test]
fn an_alternative_is_compared_with_the_others_under_their_parent() {
    let random = &mut Random::new(0, "alternatives");
    let row = |_| {
        let [choice, other] = draw(random, &[4, 50])[..] else { unreachable!() };
        let row = [choice > 0, choice == 1, choice == 2, choice == 3].map(u32::from);
        (
            [&row[..], &[other]].concat(),
            [1.0, 20.0, 10.0, 10.0][choice as usize] * noise(random, 0.01),
        )
    };
    let effects = Effects::new(table(&[Text, Text, Text, Text, Number], (0..100).map(row)), true);
    let effect = estimated(&effects, 1);
    assert_eq!(effect.tied_to, [2, 3]);
    assert!((effect.estimate.change - 100.0).abs() < 3.0, "{:?}", effect.estimate);
    assert_eq!(estimated(&effects, 0).tied_to, [1, 2, 3]);
}

#[test]
fn what_the_rows_cannot_say_is_unknown() {
    let rows = (0..40).map(|row| (vec![row % 2, 7, row / 2, row % 2], f64::from(row) - 3.0));
    let effects = Effects::new(table(&[Text, Number, Number, Context], rows), false);
    assert!(matches!((effects.of(0), effects.of(1)), (Finding::Unknown, Finding::Constant)));
    let [before, after] = [0, 19].map(|level| Class { first: level, last: level });
    assert!((effects.between(2, before, after).unwrap().change - 38.0).abs() < 1e-6);
}

#[test]
fn no_small_table_panics_or_gives_a_nan() {
    for seed in 0..2000 {
        let random = &mut Random::new(seed, "small");
        let roles =
            draw(random, &[3; 4]).into_iter().map(|it| [Text, Number, Context][it as usize]);
        let (roles, levels) =
            (Vec::from_iter(roles), [1, 2, 3, 6].map(|most| 1 + random.below(most)));
        let (size, scale) = (1 + random.below(14), [0.0, 1.0, 1e80][random.below(3)]);
        let row = |_| (draw(random, &levels), 1.0 + scale * random.below(3) as f64);
        let mut rows = table(&roles, (0..size).map(row));
        (rows.variables[3].off, rows.variables[3].is_conditional) = (Some(0), seed % 3 == 0);
        let effects = Effects::new(rows, seed % 2 == 0);
        for option in (0..4).filter(|&option| !matches!(roles[option], Context)) {
            if let Finding::Estimated(Effect { estimate, .. }) = effects.of(option) {
                assert!(
                    estimate.low <= estimate.change && estimate.change <= estimate.high,
                    "{seed}"
                );
            }
        }
    }
}
