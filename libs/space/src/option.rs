//! Options in their natural form, whatever the encoding of the file they came from.

mod spelled;
mod stored;

use foldhash::HashSet;
use knobwise_expr::{Expr, Value, format_number};
use serde::{Deserialize, Serialize};

pub use spelled::counted_release;

pub(crate) use spelled::Spelled;

/// The values of an option. A value's position is its *level*.
#[derive(Clone, Debug, PartialEq)]
pub enum Domain {
    /// Level 0 is off and level 1 is on.
    Binary,
    /// Finite and strictly ascending.
    Numeric(Vec<f64>),
    /// Distinct.
    Categorical(Vec<String>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct ConfigOption {
    pub name: String,
    pub domain: Domain,
    /// The level of a numeric or categorical option that stands for "switched off".
    pub off: Option<u32>,
    /// Set if the model or table held this numeric option as a group of binary ones.
    pub one_hot: Option<OneHot>,
    /// How the number of each level was written. Empty if all were written in the shortest way.
    pub spellings: Vec<String>,
}

/// The binary options that a numeric option was made from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OneHot {
    /// Whether the option's own name was a binary option too, on whenever a member is.
    pub has_parent: bool,
    /// A name for each level, and none for the level `off`.
    pub members: Vec<Option<String>>,
}

impl ConfigOption {
    pub fn new(name: impl Into<String>, domain: Domain) -> Self {
        Self { name: name.into(), domain, off: None, one_hot: None, spellings: Vec::new() }
    }

    pub fn levels(&self) -> u32 {
        match &self.domain {
            Domain::Binary => 2,
            Domain::Numeric(values) => values.len() as u32,
            Domain::Categorical(labels) => labels.len() as u32,
        }
    }

    pub fn is_binary(&self) -> bool {
        self.domain == Domain::Binary
    }

    pub fn is_numeric(&self) -> bool {
        matches!(self.domain, Domain::Numeric(_))
    }

    pub fn value(&self, level: u32) -> Value<'_> {
        match &self.domain {
            Domain::Binary => Value::Bool(level == 1),
            Domain::Numeric(values) => Value::Number(values[level as usize]),
            Domain::Categorical(labels) => Value::Text(&labels[level as usize]),
        }
    }

    /// The value as the model spells it, which is what a command receives.
    pub fn text(&self, level: u32) -> String {
        match self.value(level) {
            _ if let Some(spelling) = self.spellings.get(level as usize) => spelling.clone(),
            Value::Number(value) => format_number(value),
            Value::Text(label) => label.into(),
            _ => level.to_string(),
        }
    }

    /// The level that has exactly this value. True and false equal 1 and 0.
    pub fn level_of(&self, value: Value<'_>) -> Option<u32> {
        let level = match (&self.domain, value) {
            (Domain::Categorical(labels), Value::Text(text)) => {
                labels.iter().position(|label| label == text)
            }
            (_, Value::Bool(on)) => return self.level_of(Value::Number(f64::from(on))),
            (Domain::Binary, Value::Number(number)) => [0.0, 1.0].iter().position(|&v| v == number),
            (Domain::Numeric(values), Value::Number(number)) => {
                let level = values.partition_point(|&value| value < number);
                (values.get(level) == Some(&number)).then_some(level)
            }
            _ => None,
        };
        level.map(|level| level as u32)
    }

    /// Adds the level "off": 0 or the text `off`, unless that is already one of the values.
    pub fn add_off_level(&mut self) {
        let level = match &mut self.domain {
            Domain::Binary => return,
            Domain::Numeric(values) => {
                let below_all = (values[0] - 1.0).min(values[0].next_down());
                let off = if values.contains(&0.0) { below_all } else { 0.0 };
                let level = values.partition_point(|&value| value < off);
                values.insert(level, off);
                if !self.spellings.is_empty() {
                    self.spellings.insert(level, format_number(off));
                }
                level
            }
            Domain::Categorical(labels) => {
                let off = unused_name("off", |label| labels.iter().any(|known| known == label));
                labels.insert(0, off);
                0
            }
        };
        self.off = Some(level as u32);
        if let Some(one_hot) = &mut self.one_hot {
            one_hot.members.insert(level, None);
        }
    }

    /// The value as it is written in an expression. A binary option's is 0 or 1.
    pub(crate) fn constant<N>(&self, level: u32) -> Expr<N> {
        match self.value(level) {
            Value::Number(value) => Expr::Number(value),
            Value::Text(label) => Expr::Text(label.into()),
            _ => Expr::Number(level.into()),
        }
    }

    /// The expression that the option has one of `levels`.
    pub(crate) fn among(&self, levels: Vec<u32>) -> Expr {
        let values = levels.into_iter().map(|level| self.constant(level)).collect();
        Expr::In(Box::new(Expr::name(&self.name)), values)
    }

    /// A new name, such as `threads_4`, for the binary option that stands for one level.
    pub(crate) fn member_name(&self, level: u32, taken: &mut HashSet<String>) -> String {
        let name = unused_name(&format!("{}_{}", self.name, self.text(level)), |name| {
            taken.contains(name)
        });
        taken.insert(name.clone());
        name
    }

    /// The levels other than `off`.
    pub(crate) fn on_levels(&self) -> impl Iterator<Item = u32> + '_ {
        (0..self.levels()).filter(|&level| Some(level) != self.off)
    }

    /// The test that this option, standing at `position`, is switched on.
    pub(crate) fn on(&self, position: usize) -> Literal {
        match self.domain {
            Domain::Binary => Literal::is(position, 1),
            _ => !Literal::is(position, self.off.unwrap_or(Literal::NO_LEVEL)),
        }
    }
}

impl Domain {
    /// The numeric domain of finite `values`, given in any order.
    pub fn numeric(values: impl IntoIterator<Item = f64>) -> Self {
        Self::Numeric(knobwise_numeric::distinct_levels(values))
    }
}

/// `wanted`, with as many underscores appended as it takes to be free.
pub(crate) fn unused_name(wanted: &str, taken: impl Fn(&str) -> bool) -> String {
    let mut name = wanted.to_owned();
    while taken(&name) {
        name.push('_');
    }
    name
}

/// The test that the option at a position of a row has, or has not, one level.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Literal {
    pub position: usize,
    pub level: u32,
    pub negated: bool,
}

impl Literal {
    /// No row has this level, so not having it is always true.
    pub const NO_LEVEL: u32 = u32::MAX;

    pub fn is(position: usize, level: u32) -> Self {
        Self { position, level, negated: false }
    }

    /// The literals that only `row` satisfies.
    pub fn all_of(row: &[u32]) -> Vec<Self> {
        row.iter().enumerate().map(|(position, &level)| Self::is(position, level)).collect()
    }

    pub fn admits(self, level: u32) -> bool {
        (level == self.level) != self.negated
    }

    pub fn holds(self, row: &[u32]) -> bool {
        self.admits(row[self.position])
    }
}

impl std::ops::Not for Literal {
    type Output = Self;

    fn not(self) -> Self {
        Self { negated: !self.negated, ..self }
    }
}
