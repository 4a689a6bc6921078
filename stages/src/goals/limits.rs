//! The parts of `subject_to` that concern measured properties.

use anyhow::Result;
use knobwise_expr::{Bound, Comparison, Expr, Value};
use knobwise_wording::message;

/// A test of one configuration's options and properties.
pub(crate) struct Limit {
    test: Bound,
    /// Of each inequality in it, the side that must be the lesser and the other.
    sides: Vec<(Bound, Bound)>,
}

impl Limit {
    /// `names` are those of the values that [`Self::margin`] gets.
    pub fn new(test: &Expr, names: &[&str]) -> Result<Self> {
        let bind =
            |part: &Expr| part.bind(names).map_err(|error| message!("subject_to" => "{error}"));
        let mut sides = Vec::new();
        if let Expr::Compare(first, rest) = test {
            let lefts = [&**first].into_iter().chain(rest.iter().map(|(_, side)| side));
            for (left, (comparison, right)) in lefts.zip(rest) {
                match comparison {
                    Comparison::Less | Comparison::LessOrEqual => {
                        sides.push((bind(left)?, bind(right)?))
                    }
                    Comparison::Greater | Comparison::GreaterOrEqual => {
                        sides.push((bind(right)?, bind(left)?))
                    }
                    Comparison::Equal | Comparison::NotEqual => {}
                }
            }
        }
        Ok(Self { test: bind(test)?, sides })
    }

    /// At least 0 exactly if the test holds. For an inequality it says by how much, so that a
    /// search can learn how near the limit it is.
    pub fn margin<'a>(&self, value: &impl Fn(usize) -> Value<'a>) -> Result<f64> {
        let holds = self.test.test(value).map_err(|error| message!("subject_to" => "{error}"))?;
        let gap = |(lesser, greater): &(Bound, Bound)| {
            Some(greater.number(value).ok()?? - lesser.number(value).ok()??)
                .filter(|gap| gap.is_finite())
        };
        let distance = self.sides.iter().filter_map(gap).reduce(f64::min).map_or(1.0, f64::abs);
        Ok(if holds { distance } else { -distance.max(f64::MIN_POSITIVE) })
    }
}
