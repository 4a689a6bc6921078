use knobwise_discovery::{Search, discover, stability};
use knobwise_expr::{Expr, Value};
use knobwise_numeric::{Feature, Features, Random};

use crate::{methods, random_features, structured_target};

fn evaluate(text: &str, features: &Features) -> Vec<usize> {
    let columns = features.columns();
    let names: Vec<&str> = columns.iter().map(|column| column.name.as_str()).collect();
    let rule = Expr::parse(text).unwrap().bind(&names).unwrap();
    let holds =
        |&row: &usize| rule.test(&|column| Value::Number(columns[column].value(row))).unwrap();
    (0..features.rows()).filter(holds).collect()
}

/// Odd names, awkward numbers, a copied column, and levels that the rows do not have.
fn awkward_table(random: &mut Random) -> Features {
    let rows = 60 + random.below(300);
    let plain = random_features(rows, &[2 + random.below(6), 3, 90, 2], random);
    let names = ["cache size", "class", "größe", "a`b", "copy"];
    let scales = [-0.1, 1e-9, 1.0 / 3.0, 1e20, 1.0];
    let column = |place: usize| {
        let values = plain.columns()[place % 4].values().map(|value| (value - 1.0) * scales[place]);
        Feature::from_values(names[place], &values.collect::<Vec<_>>())
    };
    let kept: Vec<u32> = (0..rows as u32 * 2 / 3).collect();
    Features::new(rows, (0..5).map(column).collect()).take(&kept)
}

#[test]
fn a_printed_rule_selects_exactly_its_rows_and_needs_every_condition() {
    let (mut random, mut checked) = (Random::new(0, "printed rules"), 0);
    for _ in 0..24 {
        let features = awkward_table(&mut random);
        let target = structured_target(&features, &mut random);
        for method in methods() {
            let mut seen = Vec::new();
            for rule in discover(&*method, &features, &target).rules {
                let (text, rows) = (rule.to_string(), rule.select(&features).unwrap());
                let rows: Vec<usize> = rows.ones().collect();
                assert_eq!(evaluate(&text, &features), rows, "{text}");
                assert!(!rows.is_empty() && !seen.contains(&rows), "{text}");
                let conditions: Vec<&str> = text.split(" and ").collect();
                assert_eq!(conditions.len(), rule.conditions().len());
                for left_out in 0..conditions.len() {
                    let rest = [&["1 == 1"], &conditions[..left_out], &conditions[left_out + 1..]];
                    let wider = evaluate(&rest.concat().join(" and "), &features);
                    assert!(wider.len() > rows.len(), "{text}");
                }
                seen.push(rows);
                checked += 1;
            }
        }
    }
    assert!(checked > 800, "{checked}");
}

#[test]
fn a_rule_applies_to_other_tables_by_name_and_value() {
    let table = |name: &str, values: &[f64]| {
        Features::new(values.len(), vec![Feature::from_values(name, values)])
    };
    let levels: Vec<f64> = (0..200).map(|row| f64::from(row % 5 * 10)).collect();
    let target: Vec<f64> =
        levels.iter().map(|level| f64::from((10.0..=20.0).contains(level))).collect();
    let rule = discover(&Search::default(), &table("level", &levels), &target).rules.remove(0);
    assert_eq!(rule.to_string(), "10 <= level <= 20");
    let select = |name, values| {
        rule.select(&table(name, values)).map(|rows| rows.ones().collect::<Vec<_>>())
    };
    assert_eq!(select("level", &[15.0, 9.0, 20.0, 21.0]), Ok(vec![0, 2]));
    assert_eq!(select("level", &[21.0, 30.0]), Ok(vec![]));
    assert_eq!(select("other", &[15.0]), Err("level"));
}

#[test]
fn a_real_subgroup_is_stable_and_an_arbitrary_one_is_not() {
    let mut random = Random::new(0, "stability");
    let features = random_features(600, &[2, 4, 2, 2], &mut random);
    let is = |column: usize, row: usize| features.columns()[column].value(row) == 1.0;
    let target: Vec<f64> =
        (0..600).map(|row| 9.0 * f64::from(is(0, row) && is(1, row)) + random.normal()).collect();
    let real = (0..600).filter(|&row| is(0, row) && is(1, row)).collect();
    let arbitrary = (0..600).filter(|&row| is(2, row) && is(3, row)).collect();
    assert_eq!(
        stability(&Search::default(), &features, &target, &[arbitrary, real], 20, 0),
        [0.0, 1.0]
    );
}
