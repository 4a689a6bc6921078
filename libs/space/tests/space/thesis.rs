//! The worked examples of the thesis on encodings and performance prediction, by table number.

use itertools::Itertools;
use knobwise_expr::{Expr, Value};
use knobwise_space::{Configurations, Levels, Sample, Sampler, Space};

use crate::{AS_GIVEN, shown, space};

const MODEL: &str = "
options:
  A:
    mandatory: true
    options:
      B: {or: [C, D]}
      E: {mandatory: true, alternative: [F, G]}
      M: [2, 4, 8, 16, 32]
      N: [-3, 0, 1, 8, 15]
      O: [1, 3, 5, 7, 9, 11, 17]
";
const NUMERIC: [u32; 3] = [7, 8, 9];

fn assert_rows(options: &[u32], draw: impl Fn(&Sampler<'_>) -> Sample, table: &str) {
    let space = space(MODEL);
    let rows = shown(&space, &draw(&Sampler::new(&space, &AS_GIVEN, options)).rows);
    assert_eq!(
        rows.iter().sorted().collect_vec(),
        table.split(',').map(str::trim).sorted().collect_vec()
    );
}

fn constrained() -> Space {
    space(MODEL).restrict(&Expr::parse("G => M > 8").unwrap()).unwrap()
}

#[test]
fn the_example_has_1400_configurations_and_980_under_its_constraint() {
    assert_eq!(space(MODEL).count().unwrap(), 1400u32.into());
    assert_eq!(constrained().count().unwrap(), 980u32.into());
}

#[test]
fn table_2_8_one_factor_at_a_time() {
    let base =
        [("M", 2.0), ("N", 0.0), ("O", 1.0)].map(|(name, value)| (name, Value::Number(value)));
    let table = "4 0 1, 8 0 1, 16 0 1, 32 0 1, 2 -3 1, 2 1 1, 2 8 1, 2 15 1,
                 2 0 3, 2 0 5, 2 0 7, 2 0 9, 2 0 11, 2 0 17, 2 0 1";
    assert_rows(
        &NUMERIC,
        |sampler| sampler.one_factor_at_a_time(&base, Levels::All).unwrap(),
        table,
    );
}

#[test]
fn table_2_9_plackett_burman() {
    let table = "2 1 17, 8 -3 7, 8 1 1, 32 1 7, 2 15 7, 32 -3 17, 32 15 1, 8 15 17, 2 -3 1";
    assert_rows(&NUMERIC, |sampler| sampler.plackett_burman(Some(9), 3).unwrap(), table);
}

#[test]
fn table_2_10_box_behnken() {
    let table = "32 1 17, 32 1 1, 32 15 7, 32 -3 7, 8 15 17, 8 15 1,
                 2 1 17, 2 1 1, 2 15 7, 2 -3 7, 8 -3 17, 8 -3 1, 8 1 7";
    assert_rows(&NUMERIC, |sampler| sampler.box_behnken().unwrap(), table);
}

#[test]
fn table_2_11_central_composite() {
    let two = "2 1, 8 -3, 8 15, 32 1, 4 0, 4 8, 16 0, 16 8, 8 1";
    assert_rows(&NUMERIC[..2], |sampler| sampler.central_composite().unwrap(), two);
    let three = "2 1 7, 8 -3 7, 8 1 1, 8 1 17, 8 15 7, 32 1 7, 8 1 7,
                 4 0 3, 4 0 11, 4 8 3, 4 8 11, 16 0 3, 16 0 11, 16 8 3, 16 8 11";
    assert_rows(&NUMERIC, |sampler| sampler.central_composite().unwrap(), three);
}

#[test]
fn table_2_13_cartesian_join() {
    let space = constrained();
    let mut table_2_7 = Configurations::new((0..7).collect());
    let (only_f, with_g) = (
        [1, 0, 0, 0, 1, 1, 0],
        [[1, 1, 1, 0, 1, 0, 1], [1, 1, 0, 1, 1, 0, 1], [1, 1, 1, 1, 1, 0, 1]],
    );
    [only_f].iter().chain(&with_g).for_each(|row| table_2_7.push(row));
    let design =
        Sampler::new(&space, &AS_GIVEN, &NUMERIC).plackett_burman(Some(9), 3).unwrap().rows;
    let joined = space.cartesian_join(&[&table_2_7, &design]).unwrap();

    let free = shown(&space, &design).into_iter().map(|numbers| format!("1 0 0 0 1 1 0 {numbers}"));
    let bound = itertools::iproduct!(with_g, ["32 1 7", "32 -3 17", "32 15 1"]);
    let table = free
        .chain(bound.map(|(switches, numbers)| format!("{} {numbers}", switches.iter().join(" "))));
    assert_eq!(
        shown(&space, &joined.rows).into_iter().sorted().collect_vec(),
        table.sorted().collect_vec()
    );
    assert_eq!(joined.notes, ["dropped 18 of 36 joined rows as invalid".into()]);
}
