//! Rules that were written elsewhere.

use std::collections::BTreeMap;

use itertools::Itertools;
use knobwise_expr::{Expr, Value};
use knobwise_numeric::Features;
use knobwise_wording::{Message, message};

use super::{Condition, Interval, Rule};

impl Rule {
    /// Reads tests joined by `and`, each of which leaves an interval of one feature's levels.
    pub fn parse(text: &str, features: &Features) -> Result<Self, Message> {
        let names = features.columns().iter().map(|column| &column.name).collect_vec();
        let tests = Expr::parse(text).map_err(|error| error.to_string())?.conjuncts();
        let mut allowed: BTreeMap<usize, Vec<u32>> = BTreeMap::new();
        for test in tests.iter().rev() {
            let bound = test.bind(&names).map_err(|error| error.to_string())?;
            let [name] = test.names()[..] else {
                return Err(message!(
                    "`{test}` is not about exactly one option";
                    "join such tests with `and`"
                ));
            };
            let feature = names.iter().position(|known| *known == name).expect("it was bound");
            let levels = &features.columns()[feature].levels;
            let passes = levels.iter().map(|&level| bound.test(&|_| Value::Number(level)));
            let passes: Vec<bool> = passes.try_collect().map_err(|error| error.to_string())?;
            let codes =
                allowed.entry(feature).or_insert_with(|| (0..levels.len() as u32).collect());
            codes.retain(|&code| passes[code as usize]);
        }

        let mut conditions = Vec::new();
        for (feature, codes) in allowed {
            let name = names[feature];
            match (codes.first(), codes.last()) {
                _ if codes.len() == features.columns()[feature].levels.len() => {}
                (Some(&low), Some(&high)) if (high - low) as usize + 1 == codes.len() => {
                    conditions.push(Condition::new(features, Interval { feature, low, high }));
                }
                _ => {
                    return Err(message!(
                        "the values that it leaves to `{name}` are no interval";
                        "give each option a lower bound, an upper bound or both"
                    ));
                }
            }
        }
        Ok(Self { conditions })
    }
}

#[cfg(test)]
mod tests {
    use knobwise_numeric::Feature;

    use super::*;

    #[test]
    fn tests_become_inclusive_bounds() {
        let columns = [("a b", [0.0, 1.0, 0.0, 1.0]), ("n", [1.0, 2.0, 4.0, 8.0])];
        let features = Features::new(
            4,
            columns.map(|(name, values)| Feature::from_values(name, &values)).into(),
        );
        let parse = |text| Rule::parse(text, &features).map(|rule| rule.to_string());
        assert_eq!(
            parse("n > 1.5 and (not `a b` and n < 8)").unwrap(),
            "`a b` == 0 and 2 <= n <= 4"
        );
        assert_eq!(parse("n >= 0 and `a b`").unwrap(), "`a b` == 1");
        for text in ["n != 2", "n > 9", "n > `a b`", "m > 1", "n == 'x'"] {
            assert!(parse(text).is_err(), "{text}");
        }
    }
}
