//! The entries and columns of tables, as plain values: what frames are built from and read as.

use std::fmt;
use std::sync::Arc;

use knobwise_expr::Value;
use serde::{Deserialize, Serialize};

/// One entry of a table.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Scalar {
    Null,
    Bool(bool),
    Int(i64),
    Float(f64),
    Text(Arc<str>),
}

impl Scalar {
    pub fn text(text: &str) -> Self {
        Self::Text(text.into())
    }

    pub fn to_json(&self) -> serde_json::Value {
        match self {
            Self::Null => serde_json::Value::Null,
            Self::Bool(value) => (*value).into(),
            Self::Int(value) => (*value).into(),
            Self::Float(value) => (*value).into(),
            Self::Text(value) => (**value).into(),
        }
    }

    /// As an expression sees it.
    pub fn operand(&self) -> Value<'_> {
        match self {
            Self::Null => Value::Null,
            Self::Bool(value) => Value::Bool(*value),
            Self::Int(value) => Value::Number(*value as f64),
            Self::Float(value) => Value::Number(*value),
            Self::Text(value) => Value::Text(value),
        }
    }
}

impl From<f64> for Scalar {
    fn from(number: f64) -> Self {
        Self::Float(number)
    }
}

impl<T: Into<Self>> From<Option<T>> for Scalar {
    fn from(entry: Option<T>) -> Self {
        entry.map_or(Self::Null, Into::into)
    }
}

/// Nothing for a null, and the shortest digits that read back as the same number.
impl fmt::Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Null => Ok(()),
            Self::Bool(value) => value.fmt(f),
            Self::Int(value) => value.fmt(f),
            Self::Float(value) => write!(f, "{value:?}"),
            Self::Text(value) => value.fmt(f),
        }
    }
}

/// A column's entries. The order of the variants is part of the cache's format.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Values {
    Bool(Vec<Option<bool>>),
    Int(Vec<Option<i64>>),
    Float(Vec<Option<f64>>),
    Text(Vec<Option<Arc<str>>>),
}

macro_rules! with_vector {
    ($values:expr, $vector:ident => $body:expr) => {
        match $values {
            Values::Bool($vector) => $body,
            Values::Int($vector) => $body,
            Values::Float($vector) => $body,
            Values::Text($vector) => $body,
        }
    };
}

impl Values {
    pub fn len(&self) -> usize {
        with_vector!(self, vector => vector.len())
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub fn get(&self, row: usize) -> Scalar {
        let entry = match self {
            Self::Bool(vector) => vector[row].map(Scalar::Bool),
            Self::Int(vector) => vector[row].map(Scalar::Int),
            Self::Float(vector) => vector[row].map(Scalar::Float),
            Self::Text(vector) => vector[row].clone().map(Scalar::Text),
        };
        entry.unwrap_or(Scalar::Null)
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = Scalar> + '_ {
        (0..self.len()).map(|row| self.get(row))
    }

    /// As an expression sees the entry.
    pub fn operand(&self, row: usize) -> Value<'_> {
        let entry = match self {
            Self::Bool(vector) => vector[row].map(Value::Bool),
            Self::Int(vector) => vector[row].map(|value| Value::Number(value as f64)),
            Self::Float(vector) => vector[row].map(Value::Number),
            Self::Text(vector) => vector[row].as_deref().map(Value::Text),
        };
        entry.unwrap_or(Value::Null)
    }

    /// Appends nulls until there are `length` entries.
    pub fn pad_to(&mut self, length: usize) {
        with_vector!(self, vector => vector.resize(length, None));
    }

    /// Appends an entry, widening the column where it must: integers to floats, the rest to text.
    pub fn push(&mut self, entry: Scalar) {
        match (&mut *self, entry) {
            (_, Scalar::Null) => self.pad_to(self.len() + 1),
            (Self::Bool(vector), Scalar::Bool(value)) => vector.push(Some(value)),
            (Self::Int(vector), Scalar::Int(value)) => vector.push(Some(value)),
            (Self::Float(vector), Scalar::Int(value)) => vector.push(Some(value as f64)),
            (Self::Float(vector), Scalar::Float(value)) => vector.push(Some(value)),
            (Self::Text(vector), Scalar::Text(value)) => vector.push(Some(value)),
            (Self::Text(vector), other) => vector.push(Some(other.to_string().into())),
            (_, other) => {
                let earlier = std::mem::replace(self, self.widened_for(&other));
                earlier.iter().chain([other]).for_each(|entry| self.push(entry));
            }
        }
    }

    /// An empty column of a type that holds both this one's entries and `entry`.
    fn widened_for(&self, entry: &Scalar) -> Self {
        let is_blank = self.iter().all(|entry| entry == Scalar::Null);
        match (self, entry) {
            (_, Scalar::Bool(_)) if is_blank => Self::Bool(Vec::new()),
            (_, Scalar::Int(_)) if is_blank => Self::Int(Vec::new()),
            (_, Scalar::Float(_)) if is_blank => Self::Float(Vec::new()),
            (Self::Int(_), Scalar::Float(_)) => Self::Float(Vec::new()),
            _ => Self::Text(Vec::new()),
        }
    }

    /// The entries at `rows`, as a column of the same type.
    pub fn take(&self, rows: impl Iterator<Item = usize>) -> Self {
        match self {
            Self::Bool(vector) => Self::Bool(rows.map(|row| vector[row]).collect()),
            Self::Int(vector) => Self::Int(rows.map(|row| vector[row]).collect()),
            Self::Float(vector) => Self::Float(rows.map(|row| vector[row]).collect()),
            Self::Text(vector) => Self::Text(rows.map(|row| vector[row].clone()).collect()),
        }
    }
}

/// The narrowest column that holds the entries.
impl FromIterator<Scalar> for Values {
    fn from_iter<I: IntoIterator<Item = Scalar>>(entries: I) -> Self {
        let mut values = Self::Bool(Vec::new());
        entries.into_iter().for_each(|entry| values.push(entry));
        values
    }
}

macro_rules! collect_into {
    ($($variant:ident: $item:ty => $convert:expr),* $(,)?) => {$(
        impl FromIterator<Option<$item>> for Values {
            fn from_iter<I: IntoIterator<Item = Option<$item>>>(entries: I) -> Self {
                Self::$variant(entries.into_iter().map(|entry| entry.map($convert)).collect())
            }
        }

        impl FromIterator<$item> for Values {
            fn from_iter<I: IntoIterator<Item = $item>>(entries: I) -> Self {
                entries.into_iter().map(Some).collect()
            }
        }
    )*};
}

collect_into! {
    Bool: bool => bool::from,
    Int: i64 => i64::from,
    Int: usize => |count| count as i64,
    Float: f64 => f64::from,
    Text: String => Arc::from,
}

impl<'a> FromIterator<&'a str> for Values {
    fn from_iter<I: IntoIterator<Item = &'a str>>(entries: I) -> Self {
        Self::Text(entries.into_iter().map(|entry| Some(entry.into())).collect())
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Column {
    pub name: String,
    pub values: Values,
}

impl Column {
    /// From booleans, integers, floats, strings, options of them, or [`Scalar`]s.
    pub fn new<T>(name: impl Into<String>, entries: impl IntoIterator<Item = T>) -> Self
    where
        Values: FromIterator<T>,
    {
        Self { name: name.into(), values: entries.into_iter().collect() }
    }
}
