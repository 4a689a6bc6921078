//! YAML as a tree that remembers where each value stands. Only this file knows the YAML library.

use std::fmt;

use knobwise_engine::{References, Type};
use knobwise_expr::format_number;
use knobwise_wording::{AS_WRITTEN, is_bare_scalar, message, quoted, suggestion};
use serde::de::{self, Deserialize, Deserializer, MapAccess, SeqAccess};
use serde_json::{Value, json};
use serde_saphyr::{Location, MessageFormatter, Spanned, UserMessageFormatter};

use crate::diagnostic::{Problem, Result, Span};

/// Bounds what aliases can expand to.
const MAX_EVENTS: usize = 200_000;

#[derive(Clone, Debug)]
pub(crate) struct Node {
    pub yaml: Yaml,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub(crate) enum Yaml {
    Null,
    /// With its spelling, if that is not the usual one: a command may need `+2` or `True`.
    Bool(bool, Option<Box<str>>),
    Int(i64, Option<Box<str>>),
    /// With its spelling, since the release `8.10` is not the release `8.1`.
    Float(f64, String),
    /// Text that may hold variables.
    Template(String),
    /// Text in which a dollar sign means nothing.
    Text(String),
    /// The same from a table. Nobody could escape it, so an expression that quotes it does.
    Field(String),
    List(Vec<Node>),
    Map(Vec<(Node, Node)>),
}

impl Node {
    pub fn as_str(&self) -> Option<&str> {
        match &self.yaml {
            Yaml::Template(text) | Yaml::Text(text) | Yaml::Field(text) => Some(text),
            _ => None,
        }
    }

    pub fn name(&self, what: &str) -> Result<&str> {
        self.as_str().ok_or_else(|| self.is_not(what))
    }

    /// The entry `key` as words for a reader, in which a dollar sign means nothing.
    pub fn prose(&self, key: &str) -> Result<Option<String>> {
        let Some(node) = self.get(key) else { return Ok(None) };
        match node.yaml {
            Yaml::Null => Ok(None),
            Yaml::List(_) | Yaml::Map(_) => Err(node.span.problem(
                message!("`{key}` is text for a reader, not a list or a mapping"; "put it in quotes"),
            )),
            _ => Ok(Some(node.to_string().trim().to_owned()).filter(|text| !text.is_empty())),
        }
    }

    pub fn entries(&self, what: &str) -> Result<&[(Node, Node)]> {
        match &self.yaml {
            Yaml::Map(entries) => Ok(entries),
            Yaml::Null => Ok(&[]),
            _ => Err(self.is_not(what)),
        }
    }

    fn is_not(&self, what: &str) -> Problem {
        self.span.problem(format!("expected {what}, found {}", quoted(&self.to_string())))
    }

    /// A single value stands for a list of one.
    pub fn items(&self) -> &[Node] {
        match &self.yaml {
            Yaml::List(items) => items,
            _ => std::slice::from_ref(self),
        }
    }

    pub fn get(&self, key: &str) -> Option<&Node> {
        let Yaml::Map(entries) = &self.yaml else { return None };
        entries.iter().find(|(name, _)| name.as_str() == Some(key)).map(|(_, value)| value)
    }

    pub fn get_mut(&mut self, key: &str) -> Option<&mut Node> {
        let Yaml::Map(entries) = &mut self.yaml else { return None };
        entries.iter_mut().find(|(name, _)| name.as_str() == Some(key)).map(|(_, value)| value)
    }

    pub fn refuse_keys_but(&self, known: &[&str], what: &str) -> Result<()> {
        match self
            .entries(what)?
            .iter()
            .find(|(key, _)| !key.as_str().is_some_and(|key| known.contains(&key)))
        {
            Some((key, _)) => Err(key.span.problem(
                message!("unknown key `{key}`").advise(suggestion(&key.to_string(), known)),
            )),
            None => Ok(()),
        }
    }

    /// Visits this node and all below it, keys included.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Node)) {
        visit(self);
        match &self.yaml {
            Yaml::List(items) => items.iter().for_each(|item| item.walk(visit)),
            Yaml::Map(entries) => entries
                .iter()
                .flat_map(|(key, value)| [key, value])
                .for_each(|node| node.walk(visit)),
            _ => {}
        }
    }

    /// Like [`Self::to_json`], but where `wanted` is text, a number stays as it was written.
    pub fn to_json_as(&self, wanted: &Type) -> Value {
        match (wanted, &self.yaml) {
            (Type::List(item), Yaml::List(items)) => {
                items.iter().map(|node| node.to_json_as(item)).collect()
            }
            (Type::List(item), _) => self.to_json_as(item),
            (Type::Map(entry), Yaml::Map(entries)) => entries
                .iter()
                .map(|(key, node)| (key.to_string(), node.to_json_as(entry)))
                .collect(),
            (Type::Fields(fields), Yaml::Map(entries)) => {
                let entry = |(key, node): &(Self, Self)| {
                    let field = fields.iter().find(|field| Some(field.name) == key.as_str());
                    (
                        key.to_string(),
                        field.map_or_else(
                            || node.to_json(),
                            |field| node.to_json_as(&field.accepts),
                        ),
                    )
                };
                entries.iter().map(entry).collect()
            }
            (Type::Custom { .. }, Yaml::Map(_)) => self.to_spelled_json(),
            (Type::Either(types), _) => {
                let value = self.to_json();
                let fits = |one: &&Type| one.normalize(&value, &mut References::default()).is_ok();
                // Whether a mapping fits a custom type may depend on its spellings.
                let chosen = types.iter().find(fits).or(custom(wanted));
                chosen.map_or_else(|| value.clone(), |one| self.to_json_as(one))
            }
            (_, Yaml::Bool(..) | Yaml::Int(..) | Yaml::Float(..)) if wanted.is_text() => {
                self.to_string().into()
            }
            _ => self.to_json(),
        }
    }

    /// Like [`Self::to_json`], with each unusual spelling under [`AS_WRITTEN`]. A model needs those.
    fn to_spelled_json(&self) -> Value {
        match &self.yaml {
            Yaml::Float(value, written) if *written == format_number(*value) => self.to_json(),
            Yaml::Bool(_, Some(_)) | Yaml::Int(_, Some(_)) | Yaml::Float(..) => {
                json!({AS_WRITTEN: [self.to_json(), self.to_string()]})
            }
            Yaml::List(items) => items.iter().map(Self::to_spelled_json).collect(),
            Yaml::Map(entries) => entries
                .iter()
                .map(|(key, node)| (key.to_string(), node.to_spelled_json()))
                .collect(),
            _ => self.to_json(),
        }
    }

    pub fn to_json(&self) -> Value {
        match &self.yaml {
            Yaml::Null => Value::Null,
            Yaml::Bool(value, _) => (*value).into(),
            Yaml::Int(value, _) => (*value).into(),
            Yaml::Float(value, _) => (*value).into(),
            Yaml::Template(text) | Yaml::Text(text) | Yaml::Field(text) => text.as_str().into(),
            Yaml::List(items) => items.iter().map(Self::to_json).collect(),
            Yaml::Map(entries) => {
                entries.iter().map(|(key, value)| (key.to_string(), value.to_json())).collect()
            }
        }
    }
}

/// The part of a type that gets a mapping with its spellings, as an inline model does.
pub(crate) fn custom(wanted: &Type) -> Option<&Type> {
    match wanted {
        Type::Custom { .. } => Some(wanted),
        Type::Either(types) => types.iter().find_map(custom),
        _ => None,
    }
}

/// On one line, without quotes.
impl fmt::Display for Node {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.yaml {
            Yaml::Null => f.write_str("null"),
            Yaml::Bool(_, Some(written)) | Yaml::Int(_, Some(written)) => written.fmt(f),
            Yaml::Bool(value, None) => value.fmt(f),
            Yaml::Int(value, None) => value.fmt(f),
            Yaml::Float(_, text) | Yaml::Template(text) | Yaml::Text(text) | Yaml::Field(text) => {
                text.fmt(f)
            }
            Yaml::List(items) => {
                write!(f, "[{}]", items.iter().map(Self::to_string).collect::<Vec<_>>().join(", "))
            }
            Yaml::Map(entries) => {
                let entries: Vec<_> =
                    entries.iter().map(|(key, value)| format!("{key}: {value}")).collect();
                write!(f, "{{{}}}", entries.join(", "))
            }
        }
    }
}

/// Parses `whole[from..]`; spans count from the start of `whole`.
pub(crate) fn parse(whole: &str, from: usize, source: usize) -> Result<Node> {
    let options = serde_saphyr::options! {
        strict_booleans: true,
        leading_zero_numbers_as_strings: true,
        with_snippet: false,
        budget: serde_saphyr::budget! { max_events: MAX_EVENTS, enforce_alias_anchor_ratio: false },
    };
    let text = &whole[from..];
    let span = |location: Location| {
        let span = location.span();
        let by_chars = || {
            text.char_indices().nth(span.offset() as usize).map_or(text.len(), |(start, _)| start)
        };
        let start = from + span.byte_offset().map_or_else(by_chars, |start| start as usize);
        Span { source, start, end: start + span.byte_len().unwrap_or(1) as usize }
    };
    match serde_saphyr::from_str_with_options::<Spanned<Raw>>(text, options) {
        Ok(raw) => Ok(located(raw, whole, &span)),
        Err(error) => {
            let place = error.location().map_or(Span { source, start: from, end: from }, span);
            let cure = match whole.split_at_checked(place.start) {
                Some((before, _)) if before.ends_with('$') => {
                    Some("inside `{…}` or `[…]`, put quotes around a value with `${…}`")
                }
                Some((_, rest)) if rest.starts_with('`') => {
                    Some("put single quotes around a value that starts with a backtick")
                }
                Some((before, rest))
                    if rest.starts_with(['[', '{'])
                        && before.trim_end().ends_with(char::is_alphanumeric) =>
                {
                    Some("put quotes around a name that holds a bracket")
                }
                _ => None,
            };
            Err(place.problem(
                message!("not valid YAML: {}", UserMessageFormatter.format_message(&error))
                    .advise(cure.map(str::to_owned)),
            ))
        }
    }
}

fn located(raw: Spanned<Raw>, whole: &str, span_of: &impl Fn(Location) -> Span) -> Node {
    let span = span_of(raw.defined);
    let node = |raw| located(raw, whole, span_of);
    let written = whole.get(span.start..span.end).filter(|written| is_bare_scalar(written));
    let unless = |usual: String| written.filter(|written| *written != usual).map(Box::from);
    let yaml = match raw.value {
        Raw::Scalar(Yaml::Bool(value, _)) => Yaml::Bool(value, unless(value.to_string())),
        Raw::Scalar(Yaml::Int(value, _)) => Yaml::Int(value, unless(value.to_string())),
        Raw::Scalar(Yaml::Float(value, shortest)) => {
            Yaml::Float(value, written.map_or(shortest, str::to_owned))
        }
        Raw::Scalar(scalar) => scalar,
        Raw::List(items) => Yaml::List(items.into_iter().map(node).collect()),
        Raw::Map(entries) => {
            Yaml::Map(entries.into_iter().map(|(key, value)| (node(key), node(value))).collect())
        }
    };
    Node { yaml, span }
}

enum Raw {
    Scalar(Yaml),
    List(Vec<Spanned<Raw>>),
    Map(Vec<(Spanned<Raw>, Spanned<Raw>)>),
}

impl<'de> Deserialize<'de> for Raw {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        deserializer.deserialize_any(RawVisitor)
    }
}

struct RawVisitor;

type Visited<E> = std::result::Result<Raw, E>;

impl<'de> de::Visitor<'de> for RawVisitor {
    type Value = Raw;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a number, text, a list or a mapping")
    }

    fn visit_unit<E>(self) -> Visited<E> {
        Ok(Raw::Scalar(Yaml::Null))
    }

    fn visit_none<E>(self) -> Visited<E> {
        Ok(Raw::Scalar(Yaml::Null))
    }

    fn visit_bool<E>(self, value: bool) -> Visited<E> {
        Ok(Raw::Scalar(Yaml::Bool(value, None)))
    }

    fn visit_i64<E>(self, value: i64) -> Visited<E> {
        Ok(Raw::Scalar(Yaml::Int(value, None)))
    }

    fn visit_u64<E>(self, value: u64) -> Visited<E> {
        Ok(Raw::Scalar(
            i64::try_from(value)
                .map_or_else(|_| Yaml::Text(value.to_string()), |value| Yaml::Int(value, None)),
        ))
    }

    fn visit_f64<E>(self, value: f64) -> Visited<E> {
        Ok(Raw::Scalar(Yaml::Float(value, format!("{value:?}"))))
    }

    fn visit_str<E>(self, text: &str) -> Visited<E> {
        Ok(Raw::Scalar(if text.contains('$') {
            Yaml::Template(text.into())
        } else {
            Yaml::Text(text.into())
        }))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Visited<A::Error> {
        std::iter::from_fn(|| items.next_element().transpose())
            .collect::<std::result::Result<_, _>>()
            .map(Raw::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Visited<A::Error> {
        std::iter::from_fn(|| entries.next_entry().transpose())
            .collect::<std::result::Result<_, _>>()
            .map(Raw::Map)
    }
}
