//! Translates tests on ranges, whose values cannot be gone through one by one.

use std::cmp::Ordering;

use knobwise_expr::{Bound, Comparison, Expr, Operator, Value};

use super::{Builder, Gate, Term, Wire};
use crate::error::Result;
use crate::option::Literal;

/// A comparison that would cut a range in more places is tried on rows instead.
const MOST_BOUNDS: usize = 1000;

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
        let (product, other, is_left) =
            match [left, right].map(|side| self.names_range(side, terms)) {
                [false, false] => return self.test(&whole, terms),
                [false, true] => (right, left, false),
                [true, is_too] if !is_too || (left == right && matches!(left, Expr::Name(_))) => {
                    (left, right, true)
                }
                _ => return self.tried_on_rows(&whole, terms),
            };
        let Some((option, factor)) = self.as_multiple(product, terms) else {
            return self.tried_on_rows(&whole, terms);
        };
        self.check_types(&whole, terms)?;
        let inactive = self.options[option].inactive_level().unwrap_or(Literal::NO_LEVEL);
        let inactive = self.literal(Literal::is(option, inactive));
        let holds = |order: Option<Ordering>| {
            comparison.holds(order.map(|order| if is_left { order } else { order.reverse() }))
        };
        let mut ways = Vec::new();
        if left == right {
            ways.push(Wire::FALSE.inverted_if(holds(Some(Ordering::Equal))));
        } else {
            let (factors, limits) = (self.cases(&factor, terms)?, self.cases(other, terms)?);
            if factors.len() * limits.len() > MOST_BOUNDS {
                return self.tried_on_rows(&whole, terms);
            }
            for ((factor, when), (limit, case)) in itertools::iproduct!(&factors, &limits) {
                let fitting = match (factor, limit) {
                    (&Expr::Number(factor), &Expr::Number(limit)) => {
                        self.bound(option, factor, limit, holds)
                    }
                    _ => Wire::FALSE.inverted_if(holds(None)),
                };
                ways.push(self.and([*when, *case, fitting]));
            }
        }
        let with_value = self.or(ways);
        Ok(match comparison.holds(None) {
            true => self.or([inactive, with_value]),
            false => self.and([!inactive, with_value]),
        })
    }

    /// The range and its factor, if `expr` is a range alone or times what has no range.
    fn as_multiple(&self, expr: &Bound, terms: &[Term]) -> Option<(usize, Bound)> {
        let factors = match expr {
            Expr::Arithmetic(_, rest) if rest.iter().all(|link| link.0 == Operator::Multiply) => {
                expr.operands()
            }
            _ => vec![expr],
        };
        let (ranges, others): (Vec<_>, Vec<_>) =
            factors.into_iter().partition(|factor| self.names_range(factor, terms));
        let [Expr::Name(name)] = ranges[..] else { return None };
        let others =
            others.into_iter().map(|factor| (Operator::Multiply, factor.clone())).collect();
        Some((terms[name.index].option(), Expr::Arithmetic(Expr::Number(1.0).into(), others)))
    }

    /// That the order of `factor` times the range and `limit` is one that `holds`.
    fn bound(
        &mut self,
        option: usize,
        factor: f64,
        limit: f64,
        holds: impl Fn(Option<Ordering>) -> bool,
    ) -> Wire {
        if factor == 0.0 || factor.is_nan() || limit.is_nan() {
            return Wire::FALSE.inverted_if(holds(factor.partial_cmp(&limit)));
        }
        let value =
            if factor == 1.0 { limit } else { Operator::Divide.apply_exactly(limit, factor) };
        let outcomes = [
            (Ordering::Less, !self.at_least(option, value)),
            (Ordering::Equal, self.exactly(option, value)),
            (Ordering::Greater, self.at_least(option, value.next_up())),
        ];
        let fits =
            |order: Ordering| holds(Some(if factor < 0.0 { order.reverse() } else { order }));
        self.or(outcomes.into_iter().filter_map(|(order, wire)| fits(order).then_some(wire)))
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
