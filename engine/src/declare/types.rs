//! The values that a parameter accepts, and their normal form.

use std::fmt;
use std::ops::{Bound, RangeBounds};

use knobwise_expr::{Expr, ParseError};
use knobwise_wording::{Message, message, nearest, suggestion};
use serde_json::{Map, Value, json};

use crate::Param;

/// Ways of writing the same thing have one normal form, and only that reaches a method or a key.
#[derive(Clone)]
pub enum Type {
    Bool,
    Integer {
        min: i64,
        max: i64,
    },
    Number {
        min: Bound<f64>,
        max: Bound<f64>,
    },
    /// Numbers and booleans count as their text.
    Text,
    Choice(&'static [&'static str]),
    /// Text in the expression language. In a gather, its names are checked as columns.
    Expression,
    /// New columns, each with its formula. Their order stays, since one may use those before it.
    Formulas,
    /// A column of a gather's input.
    Column,
    /// The same, or the name of a step upstream.
    ColumnOrStep,
    /// A path from the study's folder. The file's content enters the key; its path does not.
    File,
    /// `{as: STEP}`. The cell of that step which pairs up with this one becomes a further input.
    Step,
    /// A single item stands for a list of one.
    List(Box<Type>),
    /// Any keys. They are sorted.
    Map(Box<Type>),
    /// A mapping with these keys. Defaults are filled in.
    Fields(Vec<Param>),
    /// The first that fits.
    Either(Vec<Type>),
    /// `normalize` checks a value and returns its normal form, or says what is wrong with it.
    Custom {
        description: &'static str,
        normalize: fn(&Value) -> Result<Value, String>,
    },
}

/// What a value names outside itself.
#[derive(Clone, Debug, Default)]
pub struct References {
    pub files: Vec<String>,
    pub steps: Vec<String>,
    pub columns: Vec<String>,
    pub columns_or_steps: Vec<String>,
}

impl Type {
    /// An optional parameter of this type, which [`crate::parameters!`] names after its field.
    pub fn about(self, about: &'static str) -> Param {
        Param::new("", self, about)
    }

    /// The integers from `min` on.
    pub fn integer(min: i64) -> Self {
        Self::Integer { min, max: i64::MAX }
    }

    pub fn number(range: impl RangeBounds<f64>) -> Self {
        Self::Number { min: range.start_bound().cloned(), max: range.end_bound().cloned() }
    }

    /// The numbers above 0.
    pub fn positive() -> Self {
        Self::Number { min: Bound::Excluded(0.0), max: Bound::Unbounded }
    }

    pub fn list(item: Self) -> Self {
        Self::List(item.into())
    }

    pub fn map(value: Self) -> Self {
        Self::Map(value.into())
    }

    pub fn or(self, other: Self) -> Self {
        match self {
            Self::Either(types) => Self::Either(types.into_iter().chain([other]).collect()),
            first => Self::Either(vec![first, other]),
        }
    }

    /// The normal form of `value`. Paths and step names in it are blanked and go to `found`.
    pub fn normalize(&self, value: &Value, found: &mut References) -> Result<Value, Message> {
        let mismatch = || self.mismatch(value);
        let text = || scalar_text(value).ok_or_else(mismatch);
        let noted = |names: &mut Vec<String>| text().inspect(|name| names.push(name.clone()));
        match self {
            Self::Bool => value.as_bool().map(Value::from).ok_or_else(mismatch),
            Self::Integer { min, max } => whole_number(value)
                .filter(|number| (min..=max).contains(&number))
                .map(Value::from)
                .ok_or_else(mismatch),
            Self::Number { min, max } => {
                // Adding zero folds -0.0 into 0.0.
                let number = value.as_f64().filter(|number| (*min, *max).contains(number));
                number.map(|number| Value::from(number + 0.0)).ok_or_else(mismatch)
            }
            Self::Text => text().map(Value::from),
            Self::Choice(choices) => value
                .as_str()
                .filter(|word| choices.contains(word))
                .map(Value::from)
                .ok_or_else(mismatch),
            Self::Expression => {
                let expression = Expr::parse(&text()?).map_err(|error| error.to_string())?;
                found.columns.extend(expression.names().into_iter().map(|name| name.to_string()));
                normal_text(&expression, Expr::parse)
            }
            Self::Formulas => normalize_formulas(value.as_object().ok_or_else(mismatch)?, found),
            Self::Column => noted(&mut found.columns).map(Value::from),
            Self::ColumnOrStep => noted(&mut found.columns_or_steps).map(Value::from),
            Self::File => noted(&mut found.files).map(|_| json!("file")),
            Self::Step => {
                let step = value
                    .as_object()
                    .filter(|map| map.len() == 1)
                    .and_then(|map| map.get("as")?.as_str());
                found.steps.push(step.ok_or_else(mismatch)?.to_owned());
                Ok(json!({"as": "step"}))
            }
            Self::List(item) => {
                let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
                items.iter().map(|value| item.normalize(value, found)).collect()
            }
            Self::Map(entry) => {
                let mut entries: Vec<_> = value.as_object().ok_or_else(mismatch)?.iter().collect();
                entries.sort_by_key(|(key, _)| *key);
                let normal = |(key, value): (&String, _)| {
                    Ok((
                        key.clone(),
                        entry
                            .normalize(value, found)
                            .map_err(|problem| problem.at(format_args!("`{key}`")))?,
                    ))
                };
                entries
                    .into_iter()
                    .map(normal)
                    .collect::<Result<Map<_, _>, Message>>()
                    .map(Value::from)
            }
            Self::Fields(fields) => {
                normalize_fields(fields, value.as_object().ok_or_else(mismatch)?, found)
            }
            Self::Either(types) => {
                let mut specific = None;
                for candidate in types {
                    let mut attempt = found.clone();
                    match candidate.normalize(value, &mut attempt) {
                        Ok(normal) => {
                            *found = attempt;
                            return Ok(normal);
                        }
                        Err(problem) if candidate.looks_inside(value) => {
                            specific = specific.or(Some(problem))
                        }
                        Err(_) => {}
                    }
                }
                Err(specific.unwrap_or_else(mismatch))
            }
            Self::Custom { normalize, .. } => normalize(value).map_err(Message::from),
        }
    }

    /// Whether its complaint about `value` says more than a list of the accepted types.
    fn looks_inside(&self, value: &Value) -> bool {
        match self {
            Self::Custom { .. } => true,
            Self::Expression => value.is_string(),
            Self::List(_) => value.is_array(),
            Self::Map(_) | Self::Fields(_) | Self::Formulas => value.is_object(),
            _ => false,
        }
    }

    /// Whether it, or each of its entries, takes a number for a text.
    pub fn is_text(&self) -> bool {
        match self {
            Self::Text | Self::File | Self::Column | Self::ColumnOrStep => true,
            Self::List(entry) | Self::Map(entry) => entry.is_text(),
            _ => false,
        }
    }

    /// The words that it accepts.
    pub fn choices(&self) -> Vec<&'static str> {
        match self {
            Self::Choice(choices) => choices.to_vec(),
            Self::Bool => vec!["true", "false"],
            Self::Either(types) => types.iter().flat_map(Self::choices).collect(),
            _ => Vec::new(),
        }
    }

    fn mismatch(&self, value: &Value) -> Message {
        let cure = match value {
            Value::String(word) if is_range(word) => {
                Some("a range stands under `sweep`, as in `{first: 0, last: 9}`".to_owned())
            }
            Value::String(word) => {
                nearest(word, self.choices()).map(|near| format!("did you mean `{near}`?"))
            }
            Value::Array(_) => Some("to try several values, put it under `sweep`".to_owned()),
            _ => None,
        };
        let found = scalar_text(value).unwrap_or_else(|| value.to_string());
        message!("expected {self}, found `{found}`").advise(cure)
    }
}

/// Its brackets may nest deeper than those written, and a cell parses it again.
fn normal_text(
    expression: &Expr,
    parse: fn(&str) -> Result<Expr, ParseError>,
) -> Result<Value, Message> {
    let normal = expression.to_string();
    parse(&normal).map(|_| normal.into()).map_err(|error| error.message)
}

fn normalize_formulas(
    given: &Map<String, Value>,
    found: &mut References,
) -> Result<Value, Message> {
    let mut normal = Map::new();
    for (name, value) in given {
        let mut normalize = || {
            let text = scalar_text(value).ok_or_else(|| Type::Expression.mismatch(value))?;
            let formula = Expr::parse_formula(&text).map_err(|error| error.message)?;
            let read = formula.names().into_iter().filter(|name| !normal.contains_key(*name));
            found.columns.extend(read.map(String::from));
            normal_text(&formula, Expr::parse_formula)
        };
        let text = normalize().map_err(|problem| problem.at(format_args!("`{name}`")))?;
        normal.insert(name.clone(), text);
    }
    Ok(normal.into())
}

fn normalize_fields(
    fields: &[Param],
    given: &Map<String, Value>,
    found: &mut References,
) -> Result<Value, Message> {
    let names = || fields.iter().map(|field| field.name);
    if let Some(key) = given.keys().find(|key| !names().any(|name| name == *key)) {
        return Err(message!("unknown key `{key}`").advise(suggestion(key, names())));
    }
    let normal =
        |field: &Param| Ok((field.name.to_owned(), field.normalize(given.get(field.name), found)?));
    fields.iter().map(normal).collect::<Result<Map<_, _>, Message>>().map(Value::from)
}

impl Param {
    /// The normal form of the value given, or of the default if that is absent or null.
    pub(crate) fn normalize(
        &self,
        given: Option<&Value>,
        found: &mut References,
    ) -> Result<Value, Message> {
        match given.filter(|value| !value.is_null()).unwrap_or(&self.default) {
            Value::Null if self.required => {
                Err(message!("`{}` is missing", self.name; "it takes {}", self.accepts))
            }
            Value::Null => Ok(Value::Null),
            value => self
                .accepts
                .normalize(value, found)
                .map_err(|problem| problem.at(format_args!("`{}`", self.name))),
        }
    }
}

/// Such as `0..9`, `0-9` or `0:9`.
fn is_range(text: &str) -> bool {
    let ends = ["..", "-", ":"].into_iter().filter_map(|mark| text.split_once(mark));
    { ends }.any(|ends| [ends.0, ends.1].iter().all(|end| end.trim().parse::<u64>().is_ok()))
}

fn scalar_text(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        _ => None,
    }
}

/// Also accepts `1e3`, which YAML reads as a float.
fn whole_number(value: &Value) -> Option<i64> {
    let exact = |number: &f64| number.fract() == 0.0 && number.abs() < (1u64 << 53) as f64;
    value.as_i64().or_else(|| value.as_f64().filter(exact).map(|number| number as i64))
}

/// Completes the sentence "it takes …".
impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let quoted = |words: &[&str]| {
            words.iter().map(|word| format!("`{word}`")).collect::<Vec<_>>().join(", ")
        };
        match self {
            Self::Bool => f.write_str("`true` or `false`"),
            Self::Integer { min: i64::MIN, max: i64::MAX } => f.write_str("a whole number"),
            Self::Integer { min, max: i64::MAX } => write!(f, "a whole number from {min}"),
            Self::Integer { min, max } => write!(f, "a whole number from {min} to {max}"),
            Self::Number { min, max } => {
                f.write_str("a number")?;
                for (bound, included, excluded) in [(min, "from", "above"), (max, "up to", "below")]
                {
                    match bound {
                        Bound::Included(limit) => write!(f, " {included} {limit}")?,
                        Bound::Excluded(limit) => write!(f, " {excluded} {limit}")?,
                        Bound::Unbounded => {}
                    }
                }
                Ok(())
            }
            Self::Text => f.write_str("text"),
            Self::Choice(only @ [_]) => f.write_str(&quoted(only)),
            Self::Choice(choices) => write!(f, "one of {}", quoted(choices)),
            Self::Expression => f.write_str("an expression"),
            Self::Formulas => f.write_str("a mapping from new columns to their formulas"),
            Self::Column => f.write_str("a column"),
            Self::ColumnOrStep => f.write_str("a column or step"),
            Self::File => f.write_str("a file"),
            Self::Step => f.write_str("`{as: STEP}`"),
            Self::List(item) => write!(f, "{item}, or a list of such"),
            Self::Map(value) => write!(f, "a mapping from names to {value}"),
            Self::Fields(fields) => {
                write!(
                    f,
                    "a mapping with {}",
                    quoted(&fields.iter().map(|field| field.name).collect::<Vec<_>>())
                )
            }
            Self::Either(types) => {
                f.write_str(&types.iter().map(Self::to_string).collect::<Vec<_>>().join(", or "))
            }
            Self::Custom { description, .. } => f.write_str(description),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn normal(accepts: &Type, value: Value) -> Result<String, String> {
        accepts
            .normalize(&value, &mut References::default())
            .map(|value| value.to_string())
            .map_err(|problem| problem.to_string())
    }

    #[test]
    fn spellings_of_one_value_share_a_normal_form() {
        for (accepts, one, other) in [
            (Type::number(..), json!(1), json!(1.0)),
            (Type::number(..), json!(0.0), json!(-0.0)),
            (Type::integer(0), json!(1000), json!(1e3)),
            (Type::list(Type::Text), json!("a"), json!(["a"])),
            (Type::map(Type::Text), json!({"a": 1, "b": 2}), json!({"b": 2, "a": 1})),
            (Type::Expression, json!("a>1"), json!("(a > 1)")),
            (Type::Fields(vec![Param::seed()]), json!({}), json!({"seed": 0})),
        ] {
            assert_eq!(normal(&accepts, one).unwrap(), normal(&accepts, other).unwrap());
        }
    }

    #[test]
    fn an_expression_is_accepted_only_if_its_normal_form_parses() {
        assert!(
            normal(&Type::Expression, json!("-".repeat(150) + "a")).unwrap_err().contains("nested")
        );
    }

    #[test]
    fn a_mismatch_names_what_is_accepted() {
        let depth = Type::integer(1).or(Type::Choice(&["none"]));
        let expected =
            "expected a whole number from 1, or `none`, found `nome`; did you mean `none`?";
        assert_eq!(normal(&depth, json!("nome")).unwrap_err(), expected);
        assert!(normal(&depth, json!(1.5)).is_err());
        assert!(normal(&depth, json!([1, 2])).unwrap_err().ends_with("under `sweep`"));
    }
}
