//! The canonical text of an expression, with only the brackets that it needs.

use std::borrow::Cow;
use std::fmt::{self, Display, Formatter};

use crate::parse::Precedence;
use crate::token::keyword;
use crate::{Dialect, Expr};

/// Words that pandas' `query` would not take for a column.
const PYTHON_KEYWORDS: &str = "None as assert async await break class continue def del elif else \
    except finally for from global if import is lambda nonlocal pass raise return try while with \
    yield";
const UVL_KEYWORDS: &str = "Arithmetic Boolean Integer Real String Type alternative as avg \
    cardinality ceil constraint constraints false features floor imports include len mandatory \
    namespace optional or sum true";

/// A name as it is written in an expression: bare if it can be, else in backticks.
pub fn quote_name(name: &str) -> Cow<'_, str> {
    Dialect::Study.quote(name)
}

/// The shortest text that reads back as `value`, with no `.0` on a whole number.
pub fn format_number(value: f64) -> String {
    if value == 0.0 || (1e-6..1e16).contains(&value.abs()) {
        (value + 0.0).to_string()
    } else {
        format!("{value:e}")
    }
}

impl Dialect {
    pub fn quote(self, name: &str) -> Cow<'_, str> {
        let plain = |letter: fn(char) -> bool, reserved: &str| {
            name.starts_with(letter)
                && name.chars().all(|c| letter(c) || c.is_ascii_digit() || c == '_')
                && !reserved.split(' ').any(|word| word == name)
        };
        match self {
            Self::Study
                if !plain(|c| c.is_alphabetic() || c == '_', PYTHON_KEYWORDS)
                    || keyword(name).is_some() =>
            {
                format!("`{}`", name.replace('`', "``")).into()
            }
            Self::Uvl if !plain(|c| c.is_ascii_alphabetic(), UVL_KEYWORDS) => {
                format!("\"{name}\"").into()
            }
            _ => name.into(),
        }
    }
}

impl<N: AsRef<str>> Expr<N> {
    /// The text in another dialect. The caller first rewrites what that dialect lacks.
    pub fn display_in(&self, dialect: Dialect) -> impl Display {
        Written { expr: self, dialect, context: Precedence::Equivalent }
    }

    fn precedence(&self) -> Precedence {
        match self {
            Self::Equivalent(..) => Precedence::Equivalent,
            Self::Implies(..) => Precedence::Implies,
            Self::Or(_) => Precedence::Or,
            Self::And(_) => Precedence::And,
            Self::Not(inner) if matches!(**inner, Self::In(..)) => Precedence::Compare,
            Self::Not(_) => Precedence::Not,
            Self::Compare(..) | Self::In(..) => Precedence::Compare,
            Self::Arithmetic(_, rest) => {
                rest.first().map_or(Precedence::Sum, |&(operator, _)| Precedence::of(operator))
            }
            Self::Negate(_) => Precedence::Negate,
            Self::Number(value) if *value < 0.0 => Precedence::Negate,
            Self::Power(..) => Precedence::Power,
            _ => Precedence::Atom,
        }
    }
}

impl<N: AsRef<str>> Display for Expr<N> {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        self.display_in(Dialect::Study).fmt(out)
    }
}

struct Written<'a, N> {
    expr: &'a Expr<N>,
    dialect: Dialect,
    /// What binds looser than this needs brackets.
    context: Precedence,
}

impl<'a, N: AsRef<str>> Written<'a, N> {
    fn operand(&self, expr: &'a Expr<N>, context: Precedence) -> Self {
        Self { expr, dialect: self.dialect, context }
    }

    fn joined(&self, parts: &'a [Expr<N>], separator: &str, context: Precedence) -> String {
        let parts: Vec<_> = parts.iter().map(|e| self.operand(e, context).to_string()).collect();
        parts.join(separator)
    }

    fn unbracketed(&self, out: &mut Formatter<'_>) -> fmt::Result {
        let study = self.dialect == Dialect::Study;
        let tighter = self.expr.precedence().tighter();
        let operand = |expr| self.operand(expr, tighter);
        let list = |items| self.joined(items, ", ", Precedence::Equivalent);
        match self.expr {
            Expr::Bool(value) => out.write_str(if *value { "True" } else { "False" }),
            Expr::Number(value) if study => out.write_str(&format_number(*value)),
            Expr::Number(value) => write!(out, "{value}"),
            Expr::Text(text) if study => {
                let escaped = text.replace('\\', "\\\\").replace('"', "\\\"");
                // pandas takes the quote after a doubled backslash for an escaped one.
                let escaped = match escaped.strip_suffix("\\\\") {
                    Some(start) => format!("{start}\\x5c"),
                    None => escaped,
                };
                write!(out, "\"{}\"", escaped.replace('\n', "\\n").replace('\r', "\\r"))
            }
            Expr::Text(text) => write!(out, "'{text}'"),
            Expr::Name(name) => out.write_str(&self.dialect.quote(name.as_ref())),
            Expr::Not(inner) => match &**inner {
                Expr::In(value, items) => {
                    write!(out, "{} not in [{}]", operand(value), list(items))
                }
                _ if study => write!(out, "not {}", self.operand(inner, Precedence::Not)),
                _ => write!(out, "!{}", self.operand(inner, Precedence::Atom)),
            },
            Expr::And(parts) => {
                out.write_str(&self.joined(parts, if study { " and " } else { " & " }, tighter))
            }
            Expr::Or(parts) => {
                out.write_str(&self.joined(parts, if study { " or " } else { " | " }, tighter))
            }
            Expr::Implies(left, right) => write!(out, "{} => {}", operand(left), operand(right)),
            Expr::Equivalent(left, right) => {
                write!(out, "{} <=> {}", operand(left), operand(right))
            }
            Expr::Compare(first, rest) => {
                operand(first).fmt(out)?;
                rest.iter().try_for_each(|(op, e)| write!(out, " {} {}", op.symbol(), operand(e)))
            }
            Expr::Arithmetic(first, rest) => {
                operand(first).fmt(out)?;
                rest.iter().try_for_each(|(op, e)| write!(out, " {} {}", op.symbol(), operand(e)))
            }
            Expr::In(value, items) => write!(out, "{} in [{}]", operand(value), list(items)),
            Expr::Negate(inner) => write!(out, "-{}", operand(inner)),
            Expr::Power(base, exponent) => {
                write!(out, "{} ** {}", operand(base), self.operand(exponent, Precedence::Negate))
            }
            Expr::Call(function, arguments) => {
                write!(out, "{}({})", function.name(), list(arguments))
            }
        }
    }
}

impl<N: AsRef<str>> Display for Written<'_, N> {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        if self.expr.precedence() >= self.context {
            return self.unbracketed(out);
        }
        out.write_str("(")?;
        self.unbracketed(out)?;
        out.write_str(")")
    }
}
