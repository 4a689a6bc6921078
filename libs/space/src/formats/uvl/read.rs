//! Reads UVL's sections, its tree and its constraints.

use foldhash::HashMap;
use knobwise_expr::{Dialect, Expr, Operator};

use super::lines::{code, logical, split_commas, split_name};
use super::typed::{self, Type};
use crate::error::{Result, refuse};
use crate::formats::{Outline, cardinality};
use crate::model::binary;
use crate::{Error, FeatureModel};

#[derive(Clone, Copy)]
enum Item {
    Features,
    Constraints,
    Include,
    Feature(usize),
    Children { parent: usize, mandatory: bool, group: Option<usize> },
}

#[derive(Default)]
struct Reader<'a> {
    model: FeatureModel,
    groups: Vec<(usize, Vec<usize>, (usize, usize))>,
    types: Vec<(usize, Type)>,
    /// By key: the features that have a number for it.
    attributes: HashMap<&'a str, Vec<(usize, f64)>>,
    constraints: Vec<(usize, &'a str)>,
}

pub fn read(text: &str) -> Result<FeatureModel> {
    let lines = logical(text)?;
    let mut reader = Reader::default();
    let mut outline = Outline(Vec::new());
    for (number, line) in &lines {
        // The indentation of a constraint means nothing, and real files vary in it.
        if matches!(outline.0[..], [(_, Item::Constraints)]) {
            reader.constraints.push((*number, line.trim()));
            continue;
        }
        let (indent, outer) = outline.enter(line, *number)?;
        outline.0.extend(reader.line(line.trim(), *number, outer)?.map(|item| (indent, item)));
    }
    for (parent, members, (min, max)) in std::mem::take(&mut reader.groups) {
        reader.model.group(Some(parent), members, min, max);
    }
    let indexes = reader.model.indexes();
    let constraints = reader.constraints.iter().map(|&(line, text)| {
        let expr = reader.constraint(text, &indexes);
        Ok((expr.map_err(|reason| Error::at(line, format!("in `{text}`: {reason}")))?, line))
    });
    for (expr, line) in constraints.collect::<Result<Vec<_>>>()? {
        reader.model.constrain(expr, line);
    }
    typed::finish(&mut reader.model, &reader.types)?;
    Ok(reader.model)
}

impl<'a> Reader<'a> {
    /// Takes in a line, and gives what later lines can be inside of.
    fn line(&mut self, text: &'a str, number: usize, outer: Option<Item>) -> Result<Option<Item>> {
        Ok(Some(match (outer, text) {
            (None, "features") => Item::Features,
            (None, "constraints") => Item::Constraints,
            (None, "include") => Item::Include,
            (None, "imports") => {
                refuse!(number => "`imports` is not supported; paste the imported models into this one")
            }
            (None, _) if let ("namespace", name) = split_name(text) => {
                self.model.name = split_name(name).0.into();
                return Ok(None);
            }
            (None, _) => {
                refuse!(number => "found `{text}`; expected `namespace`, `include`, `features` or `constraints`, or an indented line")
            }
            (Some(Item::Include | Item::Constraints), _) => return Ok(None),
            (Some(Item::Features), _) => Item::Feature(self.feature(text, number, None, true)?),
            (Some(Item::Children { parent, mandatory, group }), _) => {
                let node = self.feature(text, number, Some(parent), mandatory)?;
                group.into_iter().for_each(|group| self.groups[group].1.push(node));
                Item::Feature(node)
            }
            (Some(Item::Feature(parent)), _) => {
                let bounds = match text {
                    "mandatory" | "optional" => None,
                    "alternative" => Some((1, 1)),
                    "or" => Some((1, usize::MAX)),
                    _ if let Some(bounds) = bracketed(text, '[', ']') => {
                        Some(cardinality(bounds, "..", number)?)
                    }
                    _ => {
                        refuse!(number => "found `{text}` under a feature; expected `mandatory`, `optional`, `alternative`, `or` or `[1..2]`")
                    }
                };
                let group = bounds.map(|_| self.groups.len());
                self.groups.extend(bounds.map(|bounds| (parent, Vec::new(), bounds)));
                Item::Children { parent, mandatory: text == "mandatory", group }
            }
        }))
    }

    fn feature(
        &mut self,
        text: &'a str,
        line: usize,
        parent: Option<usize>,
        mandatory: bool,
    ) -> Result<usize> {
        if matches!(text, "mandatory" | "optional" | "alternative" | "or") {
            refuse!(line => "found `{text}` where a feature belongs; indent it below its feature");
        }
        let (mut name, mut rest) = split_name(text);
        let declared = Type::named(name)
            .filter(|_| !text.starts_with('"') && !rest.is_empty() && !rest.starts_with('{'));
        if declared.is_some() {
            (name, rest) = split_name(rest);
        }
        let node = self.model.add(binary(name), parent, mandatory, line);
        self.types.extend(declared.filter(|&kind| kind != Type::Boolean).map(|kind| (node, kind)));
        let attributes = match bracketed(rest, '{', '}') {
            Some(attributes) => attributes,
            None if rest.is_empty() => "",
            None if rest.starts_with("cardinality") => {
                refuse!(line => "the feature cardinality of `{name}` is not supported; give each copy its own name")
            }
            None => {
                refuse!(line => "found `{rest}` after `{name}`; put a name with spaces in double quotes")
            }
        };
        for attribute in split_commas(attributes) {
            let keyword = attribute
                .split(|character: char| !character.is_alphanumeric() && character != '_')
                .next();
            match (keyword, split_name(attribute)) {
                (Some(word @ "constraint"), _) => {
                    self.constraints.push((line, &attribute[word.len()..]))
                }
                (Some(word @ "constraints"), _) => {
                    let list = attribute[word.len()..].trim();
                    let list = split_commas(bracketed(list, '[', ']').unwrap_or(list));
                    self.constraints.extend(list.into_iter().map(|text| (line, text)));
                }
                (_, (key, value)) => {
                    let number = value.parse().ok().filter(|number: &f64| number.is_finite());
                    self.attributes
                        .entry(key)
                        .or_default()
                        .extend(number.map(|number| (node, number)));
                }
            }
        }
        Ok(node)
    }

    fn constraint(
        &self,
        text: &str,
        indexes: &HashMap<&str, usize>,
    ) -> std::result::Result<Expr, String> {
        let parsed =
            Expr::parse_in(&quote_aggregates(text), Dialect::Uvl).map_err(|error| error.message)?;
        parsed.try_substitute(&mut |name: &String| {
            if indexes.contains_key(name.as_str()) {
                return Ok(Expr::name(name));
            }
            if let Some((function, arguments)) =
                name.strip_suffix(')').and_then(|call| call.split_once('('))
            {
                return self.aggregate(function == "avg", arguments, indexes);
            }
            let attribute = name.rsplit_once('.').and_then(|(feature, key)| {
                let feature = indexes.get(feature)?;
                self.attributes.get(key)?.iter().find(|(node, _)| node == feature)
            });
            Ok(attribute.map_or(Expr::name(name), |&(node, value)| self.weighted(node, value)))
        })
    }

    /// An attribute counts while its feature is selected, and is 0 otherwise.
    fn weighted(&self, node: usize, value: f64) -> Expr {
        // The double negation makes a test of a typed feature too.
        let selected = !!Expr::name(self.model.name_of(node));
        Expr::Arithmetic(Box::new(Expr::Number(value)), vec![(Operator::Multiply, selected)])
    }

    /// `sum(key)` or `avg(key)` over the selected features, or over those from one feature down.
    fn aggregate(
        &self,
        average: bool,
        arguments: &str,
        indexes: &HashMap<&str, usize>,
    ) -> std::result::Result<Expr, String> {
        let (top, key) = match split_commas(arguments)[..] {
            [key] => (None, key),
            [feature, key] | [key, feature] if let Some(&top) = indexes.get(feature) => {
                (Some(top), key)
            }
            _ => {
                return Err(format!(
                    "`{arguments}` is neither an attribute, nor a feature and an attribute"
                ));
            }
        };
        let is_below = |node| {
            std::iter::successors(Some(node), |&at: &usize| self.model.nodes[at].parent)
                .any(|at| Some(at) == top)
        };
        let holders = self.attributes.get(key).filter(|holders| !holders.is_empty());
        let holders =
            holders.ok_or_else(|| format!("no feature has a number for the attribute `{key}`"))?;
        let sum = |counting: bool| {
            let inside = holders.iter().filter(|&&(node, _)| top.is_none() || is_below(node));
            let terms = inside.map(|&(node, value)| {
                (Operator::Add, self.weighted(node, if counting { 1.0 } else { value }))
            });
            Expr::Arithmetic(Box::new(Expr::Number(0.0)), terms.collect())
        };
        Ok(if average {
            Expr::Arithmetic(Box::new(sum(false)), vec![(Operator::Divide, sum(true))])
        } else {
            sum(false)
        })
    }
}

fn bracketed(text: &str, open: char, close: char) -> Option<&str> {
    text.strip_prefix(open)?.strip_suffix(close)
}

/// Turns `sum(price)` into the name `"sum(price)"`, as its argument is no expression.
fn quote_aggregates(text: &str) -> String {
    let (mut result, mut copied) = (String::new(), 0);
    for (at, _) in code(text).filter(|&(_, character)| character == '(') {
        let before = text[..at].trim_end();
        let start = before
            .trim_end_matches(|character: char| character.is_alphanumeric() || character == '_')
            .len();
        if let (function @ ("sum" | "avg"), Some(length), true) =
            (&before[start..], text[at..].find(')'), start >= copied)
        {
            let arguments = text[at..=at + length].replace('"', "");
            result += &format!("{}\"{function}{arguments}\"", &text[copied..start]);
            copied = at + length + 1;
        }
    }
    result + &text[copied..]
}
