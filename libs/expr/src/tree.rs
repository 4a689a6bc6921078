//! The syntax tree. Runs of one precedence are flat, so a long formula is not a deep one.

use std::collections::BTreeSet;
use std::convert::Infallible;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::Tabular;

/// An expression whose names are of type `N`: text as parsed, columns once bound.
#[derive(Clone, Debug, PartialEq)]
pub enum Expr<N = String> {
    Bool(bool),
    Number(f64),
    Text(String),
    Name(N),
    Not(Box<Self>),
    And(Vec<Self>),
    Or(Vec<Self>),
    Implies(Box<Self>, Box<Self>),
    Equivalent(Box<Self>, Box<Self>),
    /// `a < b <= c`: every neighbouring pair must hold.
    Compare(Box<Self>, Vec<(Comparison, Self)>),
    /// `a in [b, c]`. `not in` is its negation.
    In(Box<Self>, Vec<Self>),
    Negate(Box<Self>),
    /// Operators of one precedence, applied from the left.
    Arithmetic(Box<Self>, Vec<(Operator, Self)>),
    Power(Box<Self>, Box<Self>),
    Call(Function, Vec<Self>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    /// With the sign of the divisor, as in Python.
    Remainder,
    /// Rounds down.
    FloorDivide,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Function {
    Abs,
    Ceil,
    Exp,
    Floor,
    Log,
    Log2,
    Log10,
    Max,
    Min,
    Sqrt,
    /// Only [`Expr::parse_formula`] gives these.
    Tabular(Tabular),
}

impl Comparison {
    pub fn symbol(self) -> &'static str {
        ["==", "!=", "<", "<=", ">", ">="][self as usize]
    }
}

impl Operator {
    pub fn symbol(self) -> &'static str {
        ["+", "-", "*", "/", "%", "//"][self as usize]
    }
}

impl Function {
    pub(crate) const ALL: [Self; 10] = {
        use Function::*;
        [Abs, Ceil, Exp, Floor, Log, Log2, Log10, Max, Min, Sqrt]
    };

    pub fn name(self) -> &'static str {
        match self {
            Self::Abs => "abs",
            Self::Ceil => "ceil",
            Self::Exp => "exp",
            Self::Floor => "floor",
            Self::Log => "log",
            Self::Log2 => "log2",
            Self::Log10 => "log10",
            Self::Max => "max",
            Self::Min => "min",
            Self::Sqrt => "sqrt",
            Self::Tabular(function) => function.name(),
        }
    }
}

impl<N> Expr<N> {
    /// The conjunction of `parts`, which is true if there are none.
    pub fn all(parts: impl IntoIterator<Item = Self>) -> Self {
        Self::joined(parts.into_iter().collect(), true, Self::And)
    }

    /// The disjunction of `parts`, which is false if there are none.
    pub fn any(parts: impl IntoIterator<Item = Self>) -> Self {
        Self::joined(parts.into_iter().collect(), false, Self::Or)
    }

    fn joined(mut parts: Vec<Self>, empty: bool, join: fn(Vec<Self>) -> Self) -> Self {
        if parts.len() > 1 { join(parts) } else { parts.pop().unwrap_or(Self::Bool(empty)) }
    }

    pub fn implies(self, consequence: Self) -> Self {
        Self::Implies(Box::new(self), Box::new(consequence))
    }

    pub fn compare(self, comparison: Comparison, other: Self) -> Self {
        Self::Compare(Box::new(self), vec![(comparison, other)])
    }

    /// The direct operands, from left to right.
    pub fn operands(&self) -> Vec<&Self> {
        use Expr::*;
        let once = std::iter::once;
        match self {
            Bool(_) | Number(_) | Text(_) | Name(_) => Vec::new(),
            Not(inner) | Negate(inner) => vec![inner],
            And(parts) | Or(parts) | Call(_, parts) => parts.iter().collect(),
            Implies(left, right) | Equivalent(left, right) | Power(left, right) => {
                vec![left, right]
            }
            Compare(first, rest) => once(&**first).chain(rest.iter().map(|(_, e)| e)).collect(),
            Arithmetic(first, rest) => once(&**first).chain(rest.iter().map(|(_, e)| e)).collect(),
            In(value, list) => once(&**value).chain(list).collect(),
        }
    }

    /// Whether it calls, at any depth, a function of tables that passes `test`.
    pub fn calls(&self, test: fn(Tabular) -> bool) -> bool {
        matches!(self, Self::Call(Function::Tabular(function), _) if test(*function))
            || self.operands().into_iter().any(|operand| operand.calls(test))
    }

    /// Calls `visit` for every occurrence of a name, from left to right.
    pub fn visit_names<'a>(&'a self, visit: &mut impl FnMut(&'a N)) {
        match self {
            Self::Name(name) => visit(name),
            _ => self.operands().into_iter().for_each(|operand| operand.visit_names(visit)),
        }
    }

    /// Replaces every name by an expression.
    pub fn substitute<M>(&self, mut replace: impl FnMut(&N) -> Expr<M>) -> Expr<M> {
        let Ok(result) = self.try_substitute(&mut |name| Ok::<_, Infallible>(replace(name)));
        result
    }

    /// Replaces every name by an expression, stopping at the first that `replace` refuses.
    pub fn try_substitute<M, E>(
        &self,
        replace: &mut impl FnMut(&N) -> Result<Expr<M>, E>,
    ) -> Result<Expr<M>, E> {
        match self {
            Self::Name(name) => replace(name),
            _ => {
                let operands = self.operands().into_iter().map(|e| e.try_substitute(replace));
                Ok(self.with_operands(operands.collect::<Result<_, _>>()?))
            }
        }
    }

    /// The same operation on other operands.
    ///
    /// # Panics
    /// If this is a name, or there are fewer operands than [`Expr::operands`] gives.
    pub fn with_operands<M>(&self, operands: Vec<Expr<M>>) -> Expr<M> {
        use Expr::*;
        let mut operands = operands.into_iter();
        let mut next = || Box::new(operands.next().expect("an operand for each one replaced"));
        match self {
            Bool(value) => Bool(*value),
            Number(value) => Number(*value),
            Text(value) => Text(value.clone()),
            Name(_) => unreachable!("a name has no operands"),
            Not(_) => Not(next()),
            Negate(_) => Negate(next()),
            And(_) => And(operands.collect()),
            Or(_) => Or(operands.collect()),
            Call(function, _) => Call(*function, operands.collect()),
            Implies(..) => Implies(next(), next()),
            Equivalent(..) => Equivalent(next(), next()),
            Power(..) => Power(next(), next()),
            Compare(_, rest) => Compare(next(), rest.iter().map(|r| r.0).zip(operands).collect()),
            Arithmetic(_, rest) => {
                Arithmetic(next(), rest.iter().map(|r| r.0).zip(operands).collect())
            }
            In(..) => In(next(), operands.collect()),
        }
    }
}

impl<N> std::ops::Not for Expr<N> {
    type Output = Self;

    fn not(self) -> Self {
        Self::Not(Box::new(self))
    }
}

impl Expr {
    pub fn name(name: impl Into<String>) -> Self {
        Self::Name(name.into())
    }

    /// The distinct names, in the order they first occur.
    pub fn names(&self) -> Vec<&str> {
        let (mut names, mut seen) = (Vec::new(), BTreeSet::new());
        self.visit_names(&mut |name| names.extend(seen.insert(name).then_some(name.as_str())));
        names
    }

    /// The tests that must all hold for it to hold.
    pub fn conjuncts(&self) -> Vec<Self> {
        match self {
            Self::And(parts) => parts.iter().flat_map(Self::conjuncts).collect(),
            whole => vec![whole.clone()],
        }
    }

    /// Each name that is compared with a text, and that text.
    pub fn compared_texts(&self) -> Vec<(&str, &str)> {
        let operands = self.operands();
        let mut found: Vec<_> =
            operands.iter().flat_map(|operand| operand.compared_texts()).collect();
        let texts: Vec<_> = operands
            .iter()
            .filter_map(|e| if let Self::Text(text) = e { Some(text) } else { None })
            .collect();
        for name in &operands {
            let Self::Name(name) = name else { continue };
            found.extend(texts.iter().map(|text| (name.as_str(), text.as_str())));
        }
        found
    }
}

/// Stored as its canonical text, so spacing and quoting never change a cache key.
impl Serialize for Expr {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.to_string())
    }
}

impl<'de> Deserialize<'de> for Expr {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::parse(&String::deserialize(deserializer)?).map_err(serde::de::Error::custom)
    }
}
