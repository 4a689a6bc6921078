//! Options that are inactive while their `when` fails.

use itertools::Itertools;
use knobwise_numeric::Random;
use knobwise_space::Configurations;

use crate::{AS_GIVEN, fails_chi_square, shown, size, space, whole};

fn rows(model: &str) -> String {
    let space = space(model);
    shown(&space, &space.enumerate().unwrap())
        .iter()
        .map(|row| row.replace(' ', "/"))
        .sorted()
        .join(" ")
}

#[test]
fn an_option_has_a_value_just_when_its_condition_holds() {
    assert_eq!(rows("options: {a: optional, n: {values: [0, 2], when: a}}"), "0/ 1/0 1/2");
    assert_eq!(
        rows("options: {m: [x, y], f: {when: m == 'y'}, g: {mandatory: true, when: f}}"),
        "x// y/0/ y/1/1"
    );
    // The child of an inactive option is inactive too, however its test is worded.
    for test in ["m != 'x'", "m not in ['x']", "not m == 'x'"] {
        let model = format!(
            "options: {{a: optional, m: {{values: [x, y], when: a}}, n: {{values: [5], when: \"{test}\"}}}}"
        );
        assert_eq!(rows(&model), "0// 1/x/ 1/y/5");
    }
}

#[test]
fn a_constraint_does_not_force_an_option_to_be_active() {
    let with = |constraint: &str| {
        rows(&format!(
            "options: {{a: optional, k: [1, 3], n: {{values: [1, 2], when: a}}}}\nconstraints: ['{constraint}']"
        ))
    };
    assert_eq!(with("n > k"), "0/1/ 0/3/ 1/1/2");
    assert_eq!(with("not n <= k"), "0/1/ 0/3/ 1/1/2");
    assert_eq!(with("n != 1 => k == 1"), "0/1/ 0/3/ 1/1/1 1/1/2 1/3/1");
    assert_eq!(with("k + 1 * n <= 2"), "0/1/ 1/1/1");
    assert_eq!(
        rows("options: {a: optional, b: optional, f: {when: a}}\nconstraints: [b + f >= 1]"),
        "0/1/ 1/0/1 1/1/0 1/1/1"
    );
}

#[test]
fn the_values_of_a_conditional_option_do_not_favour_its_condition() {
    for values in ["low: 100, high: 10000", "values: [1, 2, 3, 4, 5, 6, 7, 8, 9]"] {
        let space = space(&format!(
            "options: {{m: [x, y, z], n: {{{values}, when: m == 'y'}}, id: {{first: 1, last: 1000}}, j: {{first: 1, last: 200}}}}"
        ));
        let drawn = whole(&space).random(size("3000"), 0).unwrap().rows;
        assert!(!fails_chi_square(
            &drawn.column(0).counts().into_values().collect_vec(),
            &[1.0; 3]
        ));
    }
}

#[test]
fn a_changed_row_is_settled() {
    let space = space(
        "options: {c: {low: 0.0, high: 1, when: b > 1}, b: {values: [2, 3], when: a}, a: optional}",
    );
    let (mut random, mut row) = (Random::new(0, "settling"), [0, 0, 0]);
    for a in [1, 0, 1] {
        row[2] = a;
        space.settle_conditions(&mut row, &mut random);
        assert_eq!(row.map(|level| level > 0), [a == 1; 3]);
    }
    let kept = row;
    space.settle_conditions(&mut row, &mut random);
    assert_eq!(row, kept);
}

#[test]
fn learners_see_logarithms_and_no_number_for_an_inactive_option() {
    let space = space("options: {a: optional, rate: {low: 0.01, high: 100, log: true, when: a}}");
    let rows =
        Configurations::from_columns(2, &[[0, 1], [0, space.options()[1].nearest_level(10.0)]]);
    let features = AS_GIVEN.features(&space, &rows);
    let columns = features
        .columns()
        .iter()
        .map(|column| format!("{}: {}", column.name, column.values().join(" ")));
    assert_eq!(columns.collect_vec(), ["a: 0 1", "log10(rate): 0 1", "rate is active: 0 1"]);
}
