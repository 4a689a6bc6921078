//! Reads UVL's sections, its tree and its constraints.

use super::constraint::{Attributes, Scope};
use super::lines::{logical, split_commas, split_name};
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
    attributes: Attributes<'a>,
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
    let scope = Scope::new(&reader.model, &reader.attributes);
    let constraints = reader.constraints.iter().map(|&(line, text)| {
        let expr = scope.constraint(text);
        Ok((expr.map_err(|reason| Error::at(line, reason.at(format_args!("in `{text}`"))))?, line))
    });
    for (expr, line) in constraints.collect::<Result<Vec<_>>>()? {
        reader.model.constrain(expr, line);
    }
    let texts: Vec<&str> = reader.constraints.iter().map(|&(_, text)| text).collect();
    typed::finish(&mut reader.model, &reader.types, &texts)?;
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
                refuse!(number => "`imports` is not supported"; "paste the imported models into this one")
            }
            (None, _) if let ("namespace", name) = split_name(text) => {
                self.model.name = split_name(name).0.into();
                return Ok(None);
            }
            (None, _) => {
                refuse!(
                    number => "found `{text}`";
                    "expected `namespace`, `include`, `features` or `constraints`, or an indented line"
                )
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
                        refuse!(
                            number => "found `{text}` under a feature";
                            "expected `mandatory`, `optional`, `alternative`, `or` or `[1..2]`"
                        )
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
            refuse!(line => "found `{text}` where a feature belongs"; "indent it below its feature");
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
                refuse!(
                    line => "the feature cardinality of `{name}` is not supported";
                    "give each copy its own name"
                )
            }
            None => {
                refuse!(line => "found `{rest}` after `{name}`"; "put a name with spaces in double quotes")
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
                (_, (key, value)) => self.attributes.add(node, key, value),
            }
        }
        Ok(node)
    }
}

fn bracketed(text: &str, open: char, close: char) -> Option<&str> {
    text.strip_prefix(open)?.strip_suffix(close)
}
