//! Translates expressions into gates.
//!
//! A number is held as its possible values, each with the condition under which it is taken. A sum
//! over many options thus grows with its distinct totals, and not with its combinations.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use knobwise_expr::{Bound, Comparison, Expr, Value};
use knobwise_wording::message;

use super::{Builder, Wire};
use crate::error::{Result, refuse};
use crate::option::Literal;
use crate::{ConfigOption, Error};

/// The most pairs of values that one operator may combine.
const MAX_PAIRS: usize = 2_000_000;
/// The most gates that the arithmetic of a model may need.
const MAX_GATES: usize = 4_000_000;

/// What a name stands for.
#[derive(Clone, Copy)]
pub enum Term {
    /// 1 if the literal holds, else 0.
    Switch(Literal),
    /// The value of the option with this index.
    Option(usize),
}

impl Term {
    /// The index of the option that it reads.
    pub fn option(self) -> usize {
        let (Self::Switch(Literal { position: index, .. }) | Self::Option(index)) = self;
        index
    }

    /// Its value in a `row` over all `options`.
    pub fn value<'a>(self, options: &'a [ConfigOption], row: &[u32]) -> Value<'a> {
        match self {
            Self::Switch(literal) => Value::Bool(literal.holds(row)),
            Self::Option(option) => options[option].value(row[option]),
        }
    }
}

/// A constant, as a number (NaN for "no value") or as text.
type Cases = Vec<(Bound, Wire)>;

impl Builder<'_> {
    /// The wire that is true where `expr` is. Each name's index is its place in `terms`.
    pub fn test(&mut self, expr: &Bound, terms: &[Term]) -> Result<Wire> {
        let mut each = |parts: &[&Bound]| -> Result<Vec<Wire>> {
            parts.iter().map(|part| self.test(part, terms)).collect()
        };
        Ok(match expr {
            Expr::Not(inner) => !self.test(inner, terms)?,
            Expr::And(_) | Expr::Or(_) | Expr::Implies(..) | Expr::Equivalent(..) => {
                let parts = each(&expr.operands())?;
                match expr {
                    Expr::And(_) => self.and(parts),
                    Expr::Or(_) => self.or(parts),
                    Expr::Implies(..) => self.implies(parts[0], parts[1]),
                    _ => {
                        let both =
                            [self.implies(parts[0], parts[1]), self.implies(parts[1], parts[0])];
                        self.and(both)
                    }
                }
            }
            Expr::Compare(..) | Expr::In(..) if self.names_range(expr, terms) => {
                self.test_ranges(expr, terms)?
            }
            Expr::Compare(first, rest) => {
                let mut left = (&**first, self.cases(first, terms)?);
                let mut links = Vec::new();
                for (comparison, operand) in rest {
                    let right = (operand, self.cases(operand, terms)?);
                    links.push(self.compare(&left, *comparison, &right)?);
                    left = right;
                }
                self.and(links)
            }
            Expr::In(value, items) => {
                let left = (&**value, self.cases(value, terms)?);
                let mut matches = Vec::new();
                for item in items {
                    let right = (item, self.cases(item, terms)?);
                    matches.push(self.compare(&left, Comparison::Equal, &right)?);
                }
                self.or(matches)
            }
            Expr::Name(column) if let Term::Switch(literal) = terms[column.index] => {
                self.literal(literal)
            }
            _ if self.names_range(expr, terms) => self.test_ranges(expr, terms)?,
            _ => {
                let mut holds = Vec::new();
                for (value, wire) in self.cases(expr, terms)? {
                    let outcome = standing_for(expr, &value).test(&|_| constant(&value));
                    holds.extend(outcome.map_err(|error| Error::new(error.0))?.then_some(wire));
                }
                self.or(holds)
            }
        })
    }

    fn compare(
        &mut self,
        left: &(&Bound, Cases),
        comparison: Comparison,
        right: &(&Bound, Cases),
    ) -> Result<Wire> {
        let (Some(first_left), Some(first_right)) = (typical(&left.1), typical(&right.1)) else {
            return Ok(Wire::FALSE);
        };
        // Compared once under their own names, so that a clash of types is reported in those.
        let named = standing_for(left.0, &first_left.0)
            .compare(comparison, standing_for(right.0, &first_right.0));
        let left_index = if let Expr::Name(column) = left.0 { Some(column.index) } else { None };
        let entry = |index| {
            constant(if Some(index) == left_index { &first_left.0 } else { &first_right.0 })
        };
        named.test(&entry).map_err(|error| Error::new(error.0))?;

        // The side with fewer values is sorted, so that "below" and "above" are one wire each.
        let swapped = right.1.len() > left.1.len();
        let (many, few) = if swapped { (&right.1, &left.1) } else { (&left.1, &right.1) };
        let holds =
            |order: Ordering| comparison.holds(Some(if swapped { order.reverse() } else { order }));
        let (mut sorted, valueless): (Vec<_>, Vec<_>) =
            few.iter().partition(|case| order(&case.0, &case.0).is_some());
        sorted.sort_by(|a, b| order(&a.0, &b.0).unwrap_or(Ordering::Equal));
        let below = self.running_or(sorted.iter().map(|case| case.1));
        let above = self.running_or(sorted.iter().rev().map(|case| case.1));
        let valueless = self.or(valueless.iter().map(|case| case.1));

        let mut ways = Vec::new();
        for (value, wire) in many {
            let less =
                sorted.partition_point(|case| order(value, &case.0) == Some(Ordering::Greater));
            let equal =
                sorted.get(less).filter(|case| order(value, &case.0) == Some(Ordering::Equal));
            let greater = sorted.len() - less - usize::from(equal.is_some());
            let outcomes = match order(value, value) {
                None => vec![(comparison.holds(None), Wire::TRUE)],
                Some(_) => vec![
                    (holds(Ordering::Greater), below[less]),
                    (holds(Ordering::Equal), equal.map_or(Wire::FALSE, |case| case.1)),
                    (holds(Ordering::Less), above[greater]),
                    (comparison.holds(None), valueless),
                ],
            };
            let fitting =
                self.or(outcomes.into_iter().filter_map(|(fits, when)| fits.then_some(when)));
            ways.push(self.and([*wire, fitting]));
        }
        Ok(self.or(ways))
    }

    /// For each count from 0 on, whether one of the first so many `wires` is true.
    fn running_or(&mut self, wires: impl Iterator<Item = Wire>) -> Vec<Wire> {
        let mut so_far = vec![Wire::FALSE];
        for wire in wires {
            so_far.push(self.or([so_far[so_far.len() - 1], wire]));
        }
        so_far
    }

    pub(super) fn cases(&mut self, expr: &Bound, terms: &[Term]) -> Result<Cases> {
        Ok(match expr {
            Expr::Number(_) | Expr::Text(_) => vec![(expr.clone(), Wire::TRUE)],
            Expr::Bool(value) => vec![(Expr::Number(f64::from(*value)), Wire::TRUE)],
            Expr::Name(column) if let Term::Option(index) = terms[column.index] => {
                let option = &self.options[index];
                let case =
                    |level| (option.constant(level), self.literal(Literal::is(index, level)));
                (0..option.levels()).map(case).collect()
            }
            Expr::Arithmetic(first, rest) => {
                let mut result = self.cases(first, terms)?;
                for (operator, operand) in rest {
                    let right = self.cases(operand, terms)?;
                    let apply = |a, b| Expr::Arithmetic(Box::new(a), vec![(*operator, b)]);
                    result = self.combine(&result, &right, apply)?;
                }
                result
            }
            Expr::Negate(_) | Expr::Power(..) | Expr::Call(..) => {
                let operands = expr.operands();
                let mut result = self.cases(operands[0], terms)?;
                if operands.len() == 1 {
                    let nothing = vec![(Expr::Number(0.0), Wire::TRUE)];
                    result = self.combine(&result, &nothing, |a, _| expr.with_operands(vec![a]))?;
                }
                for operand in &operands[1..] {
                    let right = self.cases(operand, terms)?;
                    result =
                        self.combine(&result, &right, |a, b| expr.with_operands(vec![a, b]))?;
                }
                result
            }
            _ => {
                let wire = self.test(expr, terms)?;
                vec![(Expr::Number(0.0), !wire), (Expr::Number(1.0), wire)]
            }
        })
    }

    fn combine(
        &mut self,
        left: &Cases,
        right: &Cases,
        apply: impl Fn(Bound, Bound) -> Bound,
    ) -> Result<Cases> {
        self.check_size(left, right)?;
        let mut ways: BTreeMap<u64, Vec<Wire>> = BTreeMap::new();
        for ((a, when_a), (b, when_b)) in itertools::iproduct!(left, right) {
            let value =
                apply(a.clone(), b.clone()).exact_number(&|_| Value::Null).map_err(|_| {
                    Error::new(message!("text is used in arithmetic"; "a categorical option can only be compared"))
                })?;
            let when = self.and([*when_a, *when_b]);
            if when != Wire::FALSE {
                ways.entry(value.map_or(f64::NAN, |value| value + 0.0).to_bits())
                    .or_default()
                    .push(when);
            }
        }
        let case = |(bits, ways)| (Expr::Number(f64::from_bits(bits)), self.or(ways));
        Ok(ways.into_iter().map(case).collect())
    }

    fn check_size(&self, left: &Cases, right: &Cases) -> Result<()> {
        let pairs = left.len() * right.len();
        if pairs > MAX_PAIRS || self.circuit.gates.len() + pairs > MAX_GATES {
            refuse!(
                "its arithmetic combines {} with {} values, past the limit of {MAX_PAIRS} pairs \
                 for an operator or {MAX_GATES} in all", left.len(), right.len();
                "give its options fewer values"
            );
        }
        Ok(())
    }
}

/// `expr` if it is a name, which a message can then use, and otherwise its value.
fn standing_for(expr: &Bound, value: &Bound) -> Bound {
    if matches!(expr, Expr::Name(_)) { expr.clone() } else { value.clone() }
}

/// A case that has a value, if one does.
fn typical(cases: &Cases) -> Option<&(Bound, Wire)> {
    cases.iter().find(|case| constant(&case.0) != Value::Null).or(cases.first())
}

fn order(left: &Bound, right: &Bound) -> Option<Ordering> {
    match (left, right) {
        (Expr::Number(left), Expr::Number(right)) => left.partial_cmp(right),
        (Expr::Text(left), Expr::Text(right)) => Some(left.cmp(right)),
        _ => None,
    }
}

fn constant(value: &Bound) -> Value<'_> {
    match value {
        Expr::Number(number) if !number.is_nan() => Value::Number(*number),
        Expr::Text(text) => Value::Text(text),
        _ => Value::Null,
    }
}
