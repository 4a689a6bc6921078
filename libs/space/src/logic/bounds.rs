//! Translates tests on ranges, whose values cannot be gone through one by one.

use std::cmp::Ordering;

use knobwise_expr::{Bound, Comparison, Expr, Value};

use super::{Builder, Gate, Term, Wire};
use crate::error::Result;
use crate::option::Literal;

impl Builder<'_> {
    pub(super) fn names_range(&self, expr: &Bound, terms: &[Term]) -> bool {
        let mut found = false;
        expr.visit_names(&mut |name| {
            found |= self.options[terms[name.index].option()].range().is_some()
        });
        found
    }

    /// `expr` names a range, and is no logical operator.
    pub(super) fn test_ranges(&mut self, expr: &Bound, terms: &[Term]) -> Result<Wire> {
        let mut links = Vec::new();
        match expr {
            Expr::Compare(first, rest) => {
                let lefts = [&**first].into_iter().chain(rest.iter().map(|link| &link.1));
                for (left, (comparison, right)) in lefts.zip(rest) {
                    links.push(self.link(left, *comparison, right, terms)?);
                }
                Ok(self.and(links))
            }
            Expr::In(value, items) => {
                for item in items {
                    links.push(self.link(value, Comparison::Equal, item, terms)?);
                }
                Ok(self.or(links))
            }
            Expr::Name(name) => {
                let option = terms[name.index].option();
                let parts =
                    [self.literal(self.options[option].on(option)), !self.exactly(option, 0.0)];
                Ok(self.and(parts))
            }
            _ => self.tried_on_rows(expr, terms),
        }
    }

    fn link(
        &mut self,
        left: &Bound,
        comparison: Comparison,
        right: &Bound,
        terms: &[Term],
    ) -> Result<Wire> {
        let whole = left.clone().compare(comparison, right.clone());
        let (name, other, is_left) =
            match (left, self.names_range(left, terms), right, self.names_range(right, terms)) {
                (_, false, _, false) => return self.test(&whole, terms),
                (Expr::Name(name), true, _, false) => (name, right, true),
                (_, false, Expr::Name(name), true) => (name, left, false),
                (Expr::Name(name), ..) if left == right => (name, right, true),
                _ => return self.tried_on_rows(&whole, terms),
            };
        self.check_types(&whole, terms)?;
        let option = terms[name.index].option();
        let inactive = self.options[option].inactive_level().unwrap_or(Literal::NO_LEVEL);
        let inactive = self.literal(Literal::is(option, inactive));
        let holds =
            |order: Ordering| comparison.holds(Some(if is_left { order } else { order.reverse() }));
        let mut ways = Vec::new();
        if left == right {
            ways.push(Wire::FALSE.inverted_if(holds(Ordering::Equal)));
        } else {
            for (value, case) in self.cases(other, terms)? {
                let fitting = match value {
                    Expr::Number(value) if !value.is_nan() => {
                        let outcomes = [
                            (Ordering::Less, !self.at_least(option, value)),
                            (Ordering::Equal, self.exactly(option, value)),
                            (Ordering::Greater, self.at_least(option, value.next_up())),
                        ];
                        self.or(outcomes
                            .into_iter()
                            .filter_map(|(order, wire)| holds(order).then_some(wire)))
                    }
                    _ => Wire::FALSE.inverted_if(comparison.holds(None)),
                };
                ways.push(self.and([case, fitting]));
            }
        }
        let with_value = self.or(ways);
        Ok(match comparison.holds(None) {
            true => self.or([inactive, with_value]),
            false => self.and([!inactive, with_value]),
        })
    }

    fn tried_on_rows(&mut self, expr: &Bound, terms: &[Term]) -> Result<Wire> {
        self.check_types(expr, terms)?;
        let (mut options, text) = (Vec::new(), expr.to_string());
        Expr::parse(&text).map_err(|error| error.message)?;
        expr.visit_names(&mut |name| options.push(terms[name.index].option() as u32));
        Ok(self.add(Gate::Test { options, text }))
    }

    /// An option's values all have one type, so one row shows a clash.
    fn check_types(&self, expr: &Bound, terms: &[Term]) -> Result<()> {
        let entry = |name: usize| match terms[name] {
            Term::Switch(_) => Value::Bool(true),
            Term::Option(option) => self.options[option].value(self.options[option].levels() - 1),
        };
        Ok(expr.test(&entry).map(drop).map_err(|error| error.0)?)
    }
}
