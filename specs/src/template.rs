//! Variables: `$name`, `${name}`, `${step.key}`, and `$$` for a dollar sign.

use knobwise_wording::{message, suggestion};

use crate::diagnostic::{Problem, Result, Span};
use crate::yaml::{Node, Yaml};

/// Bounds what params that use other params can grow to, in bytes of text or in values.
const MAX_EXPANSION: usize = 1 << 20;

enum Part<'a> {
    Text(&'a str),
    Variable(&'a str),
}

fn parts(mut text: &str) -> Vec<Part<'_>> {
    let mut parts = Vec::new();
    while let Some((before, after)) = text.split_once('$') {
        parts.extend((!before.is_empty()).then_some(Part::Text(before)));
        let is_name = |letter: char| letter.is_alphanumeric() || letter == '_';
        let (bare, rest) =
            after.split_at(after.find(|letter| !is_name(letter)).unwrap_or(after.len()));
        let (part, rest) = match after.strip_prefix('{').and_then(|inside| inside.split_once('}')) {
            Some((name, rest)) => (Part::Variable(name.trim()), rest),
            // `${name` without its brace is reported as the unknown variable that it spells.
            None if after.starts_with('{') => (Part::Variable(after), ""),
            None if bare.is_empty() => (Part::Text("$"), after.strip_prefix('$').unwrap_or(after)),
            None => (Part::Variable(bare), rest),
        };
        parts.push(part);
        text = rest;
    }
    parts.extend((!text.is_empty()).then_some(Part::Text(text)));
    parts
}

/// A use of a variable.
pub(crate) struct Use<'a> {
    pub name: &'a str,
    /// Whether it is part of longer text.
    pub is_embedded: bool,
}

pub(crate) fn uses(node: &Node) -> Vec<Use<'_>> {
    let mut found = Vec::new();
    node.walk(&mut |node| {
        if let Yaml::Template(text) = &node.yaml {
            let parts = parts(text);
            found.extend(parts.iter().filter_map(|part| match part {
                Part::Variable(name) => Some(Use { name, is_embedded: parts.len() > 1 }),
                Part::Text(_) => None,
            }));
        }
    });
    found
}

/// Replaces every variable. A value that is only a variable keeps its type.
pub(crate) fn substitute<'a>(
    node: &Node,
    value_of: &impl Fn(&str, Span) -> Result<&'a Node>,
) -> Result<Node> {
    Expansion { value_of, size: 0, is_expression: false }.of(node)
}

/// The same in an expression, where a table's quotes and backslashes must stay text.
pub(crate) fn substitute_in_expression<'a>(
    node: &Node,
    value_of: &impl Fn(&str, Span) -> Result<&'a Node>,
) -> Result<Node> {
    Expansion { value_of, size: 0, is_expression: true }.of(node)
}

struct Expansion<'f, F> {
    value_of: &'f F,
    size: usize,
    is_expression: bool,
}

impl<'a, F: Fn(&str, Span) -> Result<&'a Node>> Expansion<'_, F> {
    fn of(&mut self, node: &Node) -> Result<Node> {
        let yaml = match &node.yaml {
            Yaml::Template(text) => match parts(text)[..] {
                [Part::Variable(name)] => return self.value(name, node.span).cloned(),
                ref parts => {
                    let mut text = String::new();
                    for part in parts {
                        text += &match part {
                            Part::Variable(name) if self.is_mark(&text, name, node.span) => {
                                format!("${name}")
                            }
                            _ => self.text(part, node.span)?,
                        };
                    }
                    Yaml::Text(text)
                }
            },
            Yaml::List(items) => {
                Yaml::List(items.iter().map(|item| self.of(item)).collect::<Result<_>>()?)
            }
            Yaml::Map(entries) => Yaml::Map(
                entries
                    .iter()
                    .map(|(key, value)| Ok((self.of(key)?, self.of(value)?)))
                    .collect::<Result<_>>()?,
            ),
            other => other.clone(),
        };
        Ok(Node { yaml, span: node.span })
    }

    /// Published tables have columns such as `<$performance`. Where a name begins so, and there is
    /// no such variable, the dollar sign is text.
    fn is_mark(&self, before: &str, name: &str, span: Span) -> bool {
        let start = before.strip_suffix(['<', '>']);
        start.is_some_and(|start| start.is_empty() || self.is_expression && start.ends_with('`'))
            && (self.value_of)(name, span).is_err()
    }

    fn text(&mut self, part: &Part, span: Span) -> Result<String> {
        match *part {
            Part::Text(text) => Ok(text.to_owned()),
            Part::Variable(name) => match self.value(name, span)? {
                value @ Node { yaml: Yaml::Null | Yaml::List(_) | Yaml::Map(_), .. } => {
                    Err(span
                        .problem(format!("`${name}` is `{value}`, which cannot stand inside text")))
                }
                Node { yaml: Yaml::Field(text), .. } if self.is_expression => {
                    Ok(text.replace('\\', r"\\").replace('"', "\\\"").replace('\'', r"\'"))
                }
                value => Ok(value.to_string()),
            },
        }
    }

    fn value(&mut self, name: &str, span: Span) -> Result<&'a Node> {
        let value = (self.value_of)(name, span)?;
        value.walk(&mut |node| self.size += 1 + node.as_str().map_or(0, str::len));
        if self.size > MAX_EXPANSION {
            return Err(
                span.problem(format!("this value grows past the limit of {MAX_EXPANSION} bytes"))
            );
        }
        Ok(value)
    }
}

pub(crate) fn unknown<'a>(
    name: &str,
    span: Span,
    known: impl IntoIterator<Item = &'a str>,
) -> Problem {
    let advice = suggestion(name, known);
    span.problem(
        message!("unknown variable `${name}` (write `$$` for a dollar sign)").advise(advice),
    )
}

/// A study's `params`, with their own variables replaced.
#[derive(Default)]
pub(crate) struct Constants(Vec<(String, Node)>);

impl Constants {
    /// They may use each other, in any order.
    pub fn resolve(entries: &[(Node, Node)]) -> Result<Self> {
        let mut constants = Self::default();
        let mut pending: Vec<_> =
            entries.iter().map(|(name, value)| (name.to_string(), value)).collect();
        while !pending.is_empty() {
            let is_pending = |name: &str| pending.iter().any(|(other, _)| other == name);
            let Some(next) = pending
                .iter()
                .position(|(_, value)| !uses(value).iter().any(|used| is_pending(used.name)))
            else {
                return Err(pending[0].1.span.problem("these params use each other in a circle"));
            };
            let (name, value) = pending.remove(next);
            let value = constants.substitute(value)?;
            constants.0.push((name, value));
        }
        Ok(constants)
    }

    pub fn get(&self, name: &str) -> Option<&Node> {
        self.0.iter().find(|(other, _)| other == name).map(|(_, value)| value)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|(name, _)| name.as_str())
    }

    pub fn substitute(&self, node: &Node) -> Result<Node> {
        substitute(node, &|name, span| {
            self.get(name).ok_or_else(|| unknown(name, span, self.names()))
        })
    }
}
