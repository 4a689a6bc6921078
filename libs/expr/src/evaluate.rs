//! Evaluation over rows: names are bound to column indexes once, then each row is a lookup.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use crate::{Comparison, Expr, Function, Operator, exact, format_number};
use knobwise_wording::{Message, message, suggestion};

/// An entry of a table, or a result. Arithmetic with no finite answer, such as `1 / 0`, gives `Null`.
/// As in pandas, `Null` differs from everything and is neither less nor greater.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Value<'a> {
    Null,
    Bool(bool),
    Number(f64),
    Text(&'a str),
}

/// A name and the index that rows are asked for.
#[derive(Clone, Debug, PartialEq)]
pub struct Column {
    pub index: usize,
    pub name: String,
}

impl AsRef<str> for Column {
    fn as_ref(&self) -> &str {
        &self.name
    }
}

pub type Bound = Expr<Column>;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct UnknownName {
    pub name: String,
    pub message: Message,
}

/// Text where a number or a test is needed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct TypeError(pub Message);

impl Expr {
    /// Binds each name to its position in `columns`.
    pub fn bind<S: AsRef<str>>(&self, columns: &[S]) -> Result<Bound, UnknownName> {
        let indexes: BTreeMap<&str, usize> =
            columns.iter().enumerate().rev().map(|(index, name)| (name.as_ref(), index)).collect();
        self.try_substitute(&mut |name| match indexes.get(name.as_str()) {
            Some(&index) => Ok(Expr::Name(Column { index, name: name.clone() })),
            None => {
                let message = message!("unknown name `{name}`").advise(suggestion(name, columns));
                Err(UnknownName { name: name.clone(), message })
            }
        })
    }
}

impl Bound {
    /// The value for the row whose entries `row` gives by column index.
    pub fn evaluate<'a: 'r, 'r>(
        &'r self,
        row: &impl Fn(usize) -> Value<'a>,
    ) -> Result<Value<'r>, TypeError> {
        Ok(match self {
            Self::Bool(value) => Value::Bool(*value),
            Self::Number(value) => Value::Number(*value),
            Self::Text(value) => Value::Text(value),
            Self::Name(column) => row(column.index),
            Self::Negate(_) | Self::Arithmetic(..) | Self::Power(..) | Self::Call(..) => {
                self.exact_number(row)?.map_or(Value::Null, Value::Number)
            }
            _ => Value::Bool(self.test(row)?),
        })
    }

    /// Whether the row satisfies the expression. A number is true unless it is 0; `Null` is false.
    pub fn test<'a>(&self, row: &impl Fn(usize) -> Value<'a>) -> Result<bool, TypeError> {
        match self {
            Self::Not(inner) => Ok(!inner.test(row)?),
            Self::And(parts) | Self::Or(parts) => {
                let decisive = matches!(self, Self::Or(_));
                for part in parts {
                    if part.test(row)? == decisive {
                        return Ok(decisive);
                    }
                }
                Ok(!decisive)
            }
            Self::Implies(left, right) => Ok(!left.test(row)? || right.test(row)?),
            Self::Equivalent(left, right) => Ok(left.test(row)? == right.test(row)?),
            Self::Compare(first, rest) => {
                let mut left = (&**first, first.evaluate(row)?);
                for (comparison, operand) in rest {
                    let right = (operand, operand.evaluate(row)?);
                    if !comparison.holds(order(left, right)?) {
                        return Ok(false);
                    }
                    left = right;
                }
                Ok(true)
            }
            Self::In(operand, items) => {
                let left = (&**operand, operand.evaluate(row)?);
                for item in items {
                    if order(left, (item, item.evaluate(row)?))? == Some(Ordering::Equal) {
                        return Ok(true);
                    }
                }
                Ok(false)
            }
            _ => match self.evaluate(row)? {
                Value::Text(text) => Err(self.misused(text, "true or false")),
                other => Ok(as_number(other).is_some_and(|number| number != 0.0)),
            },
        }
    }

    /// The finite value of a formula in floats, if it has one. True and false are 1 and 0.
    pub fn number<'a>(&self, row: &impl Fn(usize) -> Value<'a>) -> Result<Option<f64>, TypeError> {
        self.calculate(row, false)
    }

    /// The same as tests see it, in which `0.1 + 0.2` is `0.3`.
    pub fn exact_number<'a>(
        &self,
        row: &impl Fn(usize) -> Value<'a>,
    ) -> Result<Option<f64>, TypeError> {
        self.calculate(row, true)
    }

    fn calculate<'a>(
        &self,
        row: &impl Fn(usize) -> Value<'a>,
        exactly: bool,
    ) -> Result<Option<f64>, TypeError> {
        let apply = if exactly { Operator::apply_exactly } else { Operator::apply };
        let exact_power = |base, exponent| exactly.then(|| exact::power(base, exponent)).flatten();
        // NaN stands for "no value" within one operation.
        let operand = |expr: &Self| Ok(expr.calculate(row, exactly)?.unwrap_or(f64::NAN));
        let result = match self {
            Self::Negate(inner) => -operand(inner)?,
            Self::Arithmetic(first, rest) => {
                rest.iter().try_fold(operand(first)?, |left, (operator, right)| {
                    Ok(apply(*operator, left, operand(right)?))
                })?
            }
            Self::Power(base, exponent) => {
                let both = base.calculate(row, exactly)?.zip(exponent.calculate(row, exactly)?);
                both.map_or(f64::NAN, |(base, exponent)| {
                    exact_power(base, exponent).unwrap_or_else(|| libm::pow(base, exponent))
                })
            }
            Self::Call(Function::Sqrt, arguments) => {
                let square = operand(&arguments[0])?;
                exact_power(square, 0.5).unwrap_or(square.sqrt())
            }
            Self::Call(function, arguments) => {
                let mut result = None;
                for argument in arguments {
                    let Some(value) = argument.calculate(row, exactly)? else { return Ok(None) };
                    result = Some(function.apply(result.unwrap_or(value), value));
                }
                result.unwrap_or(f64::NAN)
            }
            _ => match self.evaluate(row)? {
                Value::Text(text) => return Err(self.misused(text, "a number")),
                other => as_number(other).unwrap_or(f64::NAN),
            },
        };
        Ok(result.is_finite().then_some(result))
    }

    fn misused(&self, text: &str, wanted: &str) -> TypeError {
        TypeError(match self {
            Self::Name(Column { name, .. }) => {
                message!("`{name}` holds text, not {wanted}"; "compare it, as in {self} == {text:?}")
            }
            _ => {
                message!("{self} is text, not {wanted}"; "a name goes in backticks, not in quotes")
            }
        })
    }
}

impl Operator {
    #[inline]
    pub fn apply(self, left: f64, right: f64) -> f64 {
        match self {
            Self::Add => left + right,
            Self::Subtract => left - right,
            Self::Multiply => left * right,
            Self::Divide => left / right,
            Self::FloorDivide => ((left - Self::Remainder.apply(left, right)) / right).round(),
            Self::Remainder => match libm::fmod(left, right) {
                rest if rest != 0.0 && (rest < 0.0) != (right < 0.0) => rest + right,
                rest => rest,
            },
        }
    }
}

impl Function {
    /// `so_far` is the result for the earlier arguments of `min` or `max`. A function of tables
    /// has no value for a single row.
    pub fn apply(self, so_far: f64, value: f64) -> f64 {
        match self {
            Self::Abs => value.abs(),
            Self::Ceil => value.ceil(),
            Self::Exp => libm::exp(value),
            Self::Floor => value.floor(),
            Self::Log => libm::log(value),
            Self::Log2 => libm::log2(value),
            Self::Log10 => libm::log10(value),
            Self::Max => so_far.max(value),
            Self::Min => so_far.min(value),
            Self::Sqrt => value.sqrt(),
            Self::Tabular(_) => f64::NAN,
        }
    }
}

fn as_number(value: Value<'_>) -> Option<f64> {
    match value {
        Value::Bool(value) => Some(f64::from(value)),
        Value::Number(value) => Some(value).filter(|value| !value.is_nan()),
        Value::Null | Value::Text(_) => None,
    }
}

impl Comparison {
    /// Whether it holds between two values in this order, which is none if one is `Null`.
    pub fn holds(self, order: Option<Ordering>) -> bool {
        order.map_or(self == Self::NotEqual, |order| match self {
            Self::Equal => order.is_eq(),
            Self::NotEqual => order.is_ne(),
            Self::Less => order.is_lt(),
            Self::LessOrEqual => order.is_le(),
            Self::Greater => order.is_gt(),
            Self::GreaterOrEqual => order.is_ge(),
        })
    }
}

type Operand<'a> = (&'a Bound, Value<'a>);

fn order(left: Operand<'_>, right: Operand<'_>) -> Result<Option<Ordering>, TypeError> {
    match (left.1, right.1) {
        (Value::Null, _) | (_, Value::Null) => Ok(None),
        (Value::Text(left), Value::Text(right)) => Ok(Some(left.cmp(right))),
        (Value::Text(text), _) => Err(mismatch(left.0, text, right)),
        (_, Value::Text(text)) => Err(mismatch(right.0, text, left)),
        (left, right) => {
            Ok(as_number(left).zip(as_number(right)).and_then(|(l, r)| l.partial_cmp(&r)))
        }
    }
}

fn mismatch(textual: &Bound, text: &str, (numeric, value): Operand<'_>) -> TypeError {
    let number = format_number(as_number(value).unwrap_or_default());
    TypeError(match (textual, numeric) {
        (Expr::Text(_), _) if ["0", "1"].contains(&&*number) && text.parse::<f64>().is_err() => {
            message!(
                "{numeric} is a number, but {textual} is text";
                "yes and no, or on and off, are 1 and 0"
            )
        }
        (Expr::Text(_), _) => message!(
            "{numeric} is a number, such as {number}, but {textual} is text";
            "write a number without quotes"
        ),
        // The number has lost the zero of `3.10`, and text is not ordered as releases are.
        (_, Expr::Number(number)) if number.fract() != 0.0 => message!(
            "{textual} is text, such as {text:?}, but is compared with a number";
            "put it in quotes, or list the values, as in {textual} in [{text:?}]"
        ),
        (_, Expr::Number(_) | Expr::Bool(_)) => message!(
            "{textual} is text, such as {text:?}, but {numeric} is not";
            "put it in quotes: \"{numeric}\""
        ),
        _ => message!(
            "{textual} is text, such as {text:?}, but {numeric} is a number";
            "compare text with text in quotes"
        ),
    })
}
