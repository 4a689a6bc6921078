//! Options in their natural form, whatever the encoding of the file they came from.

mod added;
mod grid;
mod literal;
mod range;
mod scale;
mod spelled;
mod stored;

use foldhash::HashSet;
use knobwise_expr::{Comparison, Expr, Value, format_number};
use serde::{Deserialize, Serialize};

pub use range::Range;
pub use spelled::counted_release;

pub(crate) use literal::Literal;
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
    /// Numbers that are never listed.
    Range(Range),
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
    pub(crate) log: bool,
    /// While it fails, the option is inactive. That is the level `off`, which is then 0.
    pub(crate) when: Option<When>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct When {
    pub test: Expr,
    /// Whether the option is binary by nature. Its numbers 0 and 1 follow the inactive level.
    pub is_switch: bool,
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
        Self {
            name: name.into(),
            domain,
            off: None,
            one_hot: None,
            spellings: Vec::new(),
            log: false,
            when: None,
        }
    }

    pub fn levels(&self) -> u32 {
        match &self.domain {
            Domain::Binary => 2,
            Domain::Numeric(values) => values.len() as u32,
            Domain::Categorical(labels) => labels.len() as u32,
            Domain::Range(range) => range.levels(),
        }
    }

    pub fn is_binary(&self) -> bool {
        self.domain == Domain::Binary
    }

    pub fn is_numeric(&self) -> bool {
        matches!(self.domain, Domain::Numeric(_) | Domain::Range(_)) && !self.is_switch()
    }

    /// Whether it is on or off. Unlike a binary option, it may be inactive as well.
    pub fn is_switch(&self) -> bool {
        self.is_binary() || self.when.as_ref().is_some_and(|when| when.is_switch)
    }

    pub fn range(&self) -> Option<&Range> {
        if let Domain::Range(range) = &self.domain { Some(range) } else { None }
    }

    /// The level that it has while its `when` fails. Its value is `Null`, and its text is empty.
    pub fn inactive_level(&self) -> Option<u32> {
        self.when.as_ref().and(self.off)
    }

    /// Whether it is neither switched off nor inactive.
    pub fn is_on(&self, level: u32) -> bool {
        self.on(0).admits(level)
    }

    pub fn value(&self, level: u32) -> Value<'_> {
        match &self.domain {
            _ if Some(level) == self.inactive_level() => Value::Null,
            _ if self.is_switch() => Value::Bool(self.is_on(level)),
            Domain::Binary => unreachable!("it is a switch"),
            Domain::Range(range) => Value::Number(range.value(level)),
            Domain::Numeric(values) => Value::Number(values[level as usize]),
            Domain::Categorical(labels) => Value::Text(&labels[level as usize]),
        }
    }

    /// The value as the model spells it, which is what a command receives.
    pub fn text(&self, level: u32) -> String {
        match self.value(level) {
            _ if let Some(spelling) = self.spellings.get(level as usize) => spelling.clone(),
            Value::Number(value) if let Some(range) = self.range() => range.text(value),
            Value::Number(value) => format_number(value),
            Value::Text(label) => label.into(),
            Value::Bool(on) => u8::from(on).to_string(),
            Value::Null => String::new(),
        }
    }

    /// Its values for people to read, such as `1, 2, 4` or `0 to 1, continuous`. Empty for a
    /// binary option.
    pub fn describe(&self) -> String {
        const SHOWN: usize = 8;
        let mut parts = match self.range() {
            _ if self.is_switch() => Vec::new(),
            Some(range) => vec![range.describe()],
            None => self.active_levels().map(|level| self.text(level)).collect(),
        };
        if parts.len() > SHOWN {
            parts.splice(SHOWN - 3..parts.len() - 1, ["…".to_owned()]);
        }
        parts.extend(self.log.then(|| "log scale".to_owned()));
        parts.extend(match (&self.when, self.off) {
            (Some(when), _) => Some(format!("when {}", when.test)),
            (None, Some(off)) if self.range().is_some() => {
                Some(format!("{} when off", self.text(off)))
            }
            _ => None,
        });
        parts.join(", ")
    }

    /// The level that has exactly this value. True and false equal 1 and 0.
    pub fn level_of(&self, value: Value<'_>) -> Option<u32> {
        let level = match (&self.domain, value) {
            (_, Value::Null) => return self.inactive_level(),
            (Domain::Range(range), Value::Number(number)) => {
                range.level_of(number).map(|level| level as usize)
            }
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
        level.map(|level| level as u32).filter(|&level| Some(level) != self.inactive_level())
    }

    /// The level that has the value of `level` in `other`, be it a number here and text there.
    pub fn same_level(&self, other: &Self, level: u32) -> Option<u32> {
        let text = other.text(level);
        let by_text = || self.level_of(Value::Text(&text));
        let by_number = || self.level_of(Value::Number(text.parse().ok()?));
        let off = self.off.filter(|_| other.off == Some(level));
        self.level_of(other.value(level)).or_else(by_text).or_else(by_number).or(off)
    }

    /// The value as it is written in an expression. A switch's is 0 or 1, and NaN is none.
    pub(crate) fn constant<N>(&self, level: u32) -> Expr<N> {
        match self.value(level) {
            Value::Number(value) => Expr::Number(value),
            Value::Text(label) => Expr::Text(label.into()),
            Value::Bool(on) => Expr::Number(on.into()),
            Value::Null => Expr::Number(f64::NAN),
        }
    }

    /// The expression that the option has one of `levels`.
    pub(crate) fn among(&self, levels: Vec<u32>) -> Expr {
        let (inactive, active): (Vec<u32>, Vec<u32>) =
            levels.into_iter().partition(|&level| Some(level) == self.inactive_level());
        let values = active.into_iter().map(|level| self.constant(level)).collect();
        let listed = Expr::In(Box::new(Expr::name(&self.name)), values);
        Expr::any([listed].into_iter().chain(inactive.first().map(|_| !is_active(&self.name))))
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
        match self.is_switch() {
            true => Literal::is(position, self.levels() - 1),
            false => !Literal::is(position, self.off.unwrap_or(Literal::NO_LEVEL)),
        }
    }
}

impl Domain {
    /// The numeric domain of finite `values`, given in any order.
    pub fn numeric(values: impl IntoIterator<Item = f64>) -> Self {
        Self::Numeric(knobwise_numeric::distinct_levels(values))
    }
}

/// The test that the option `name` has a value, as only then does it equal itself.
pub(crate) fn is_active(name: &str) -> Expr {
    Expr::name(name).compare(Comparison::Equal, Expr::name(name))
}

/// `wanted`, with as many underscores appended as it takes to be free.
pub(crate) fn unused_name(wanted: &str, taken: impl Fn(&str) -> bool) -> String {
    let mut name = wanted.to_owned();
    while taken(&name) {
        name.push('_');
    }
    name
}
