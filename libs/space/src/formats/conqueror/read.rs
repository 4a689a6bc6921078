//! Reads SPL Conqueror's XML. What that program would misread in silence is refused.

use std::collections::BTreeSet;

use foldhash::HashMap;
use itertools::Itertools;
use knobwise_expr::{Comparison, Dialect, Expr, Value};
use knobwise_wording::{message, suggestion};

use super::values::{number, numeric_values};
use super::{ROOT, stripped, undefined};
use crate::error::{Result, refuse};
use crate::formats::xml::Element;
use crate::model::binary;
use crate::{ConfigOption, Error, FeatureModel};

const SECTIONS: [&str; 6] = [
    "binaryOptions",
    "numericOptions",
    "booleanConstraints",
    "nonBooleanConstraints",
    "numericConstraints",
    "mixedConstraints",
];

pub fn read(document: &Element) -> Result<FeatureModel> {
    let is_unknown = |section: &&Element| {
        !section.children.is_empty() && !SECTIONS.iter().any(|tag| section.is(tag))
    };
    if let Some(section) = document.children.iter().find(is_unknown) {
        let unknown = message!("the section `<{}>` is not supported", section.tag);
        return Err(Error::at(section.line, unknown.advise(suggestion(&section.tag, SECTIONS))));
    }
    let mut reader = Reader::default();
    reader.model.name = document.attribute("name").unwrap_or_default().into();
    let (roots, binaries): (Vec<_>, Vec<_>) =
        document.entries("binaryOptions").partition(|entry| entry.field("name") == Some(ROOT));
    reader.alias(ROOT, Expr::Bool(true));
    for entry in &binaries {
        let mandatory = !flag(entry, "optional")?;
        reader.add(binary(entry.field("name").unwrap_or_default()), mandatory, entry);
    }
    for entry in document.entries("numericOptions") {
        reader.add_numeric(entry)?;
    }
    reader.indexes =
        reader.model.indexes().into_iter().map(|(name, node)| (name.into(), node)).collect();
    for (node, entry) in binaries.iter().enumerate() {
        if let Some(parent) = entry.field("parent") {
            reader.model.nodes[node].parent = reader.binary_node(parent, entry.line)?;
        }
    }
    reader.exclusions(&binaries)?;
    reader.model.finish_tree()?;
    for entry in binaries.iter().chain(&roots) {
        let option = reader.look_up(entry.field("name").unwrap_or_default(), entry.line)?;
        for implied in entry.texts("impliedOptions") {
            let consequence = reader.boolean(implied)?;
            reader.model.constrain(option.clone().implies(consequence), implied.line);
        }
    }
    for section in &SECTIONS[2..] {
        for entry in document.texts(section) {
            let expr = match *section {
                "booleanConstraints" => reader.boolean(entry)?,
                _ => reader.arithmetic(entry)?,
            };
            reader.model.constrain(expr, entry.line);
        }
    }
    Ok(reader.model)
}

#[derive(Default)]
struct Reader {
    model: FeatureModel,
    indexes: HashMap<String, usize>,
    /// By stripped name. None where two options share one.
    aliases: HashMap<String, Option<Expr>>,
}

impl Reader {
    fn alias(&mut self, name: &str, meaning: Expr) {
        self.aliases
            .entry(stripped(name))
            .and_modify(|known| *known = None)
            .or_insert(Some(meaning));
    }

    fn add(&mut self, option: ConfigOption, mandatory: bool, entry: &Element) {
        self.alias(&option.name, Expr::name(&option.name));
        self.model.add(option, None, mandatory, entry.line);
    }

    fn look_up(&self, name: &str, line: usize) -> Result<Expr> {
        match self.aliases.get(&stripped(name)) {
            _ if self.indexes.contains_key(name) => Ok(Expr::name(name)),
            _ if name == ROOT => Ok(Expr::Bool(true)),
            Some(Some(meaning)) => Ok(meaning.clone()),
            _ => Err(Error::at(
                line,
                message!("`{name}` is not an option").advise(self.model.suggestion(name)),
            )),
        }
    }

    /// The binary option with this name, or none for the root.
    fn binary_node(&self, name: &str, line: usize) -> Result<Option<usize>> {
        match self.look_up(name, line)? {
            Expr::Bool(true) => Ok(None),
            Expr::Name(name) if self.model.nodes[self.indexes[&name]].option.is_binary() => {
                Ok(Some(self.indexes[&name]))
            }
            _ => {
                refuse!(
                    line => "`{name}` is numeric, but a binary option is needed here";
                    "use a mixed constraint"
                )
            }
        }
    }

    fn add_numeric(&mut self, entry: &Element) -> Result<()> {
        let name = entry.field("name").unwrap_or_default();
        for list in ["impliedOptions", "excludedOptions"] {
            if let Some(item) = entry.texts(list).first() {
                refuse!(
                    item.line => "`<{list}>` of the numeric option `{name}` is not supported";
                    "use a mixed constraint"
                );
            }
        }
        let mut values = numeric_values(entry, name).map_err(|error| error.on(entry.line))?;
        if let Some(flag) = entry.field("deselectedFlag") {
            let flag = number(flag, name).map_err(|error| error.on(entry.line))?;
            values.add(flag);
            for (prefix, comparison) in
                [("Enabled", Comparison::NotEqual), ("Disabled", Comparison::Equal)]
            {
                self.alias(
                    &format!("{prefix}{name}"),
                    Expr::name(name).compare(comparison, Expr::Number(flag)),
                );
            }
        }
        self.add(values.into_option(name), true, entry);
        Ok(())
    }

    /// Non-optional siblings that exclude each other are alternatives. Any other exclusion is a
    /// constraint.
    fn exclusions(&mut self, binaries: &[&Element]) -> Result<()> {
        let mut excluded = vec![Vec::new(); binaries.len()];
        for (node, entry) in binaries.iter().enumerate() {
            for item in entry.texts("excludedOptions") {
                if item.text.contains('|') && !self.indexes.contains_key(&item.text) {
                    refuse!(
                        item.line => "an exclusion of several options, `{}`, is not supported, as SPL Conqueror ignores it", item.text;
                        "give each its own entry"
                    );
                }
                match self.binary_node(&item.text, item.line)? {
                    Some(other) if other != node => excluded[node].push((other, item.line)),
                    _ => {
                        refuse!(
                            item.line => "`{}` cannot be excluded here, as it is always on with the option", item.text;
                            "remove the entry"
                        )
                    }
                }
            }
        }
        let nodes = self.model.nodes.clone();
        let are_siblings = |a: usize, b: usize| nodes[a].parent == nodes[b].parent;
        let mut group_of = vec![None; binaries.len()];
        for node in (0..binaries.len()).filter(|&node| nodes[node].mandatory) {
            let others = excluded[node].iter().map(|&(other, _)| other);
            let others =
                others.filter(|&other| nodes[other].mandatory && are_siblings(node, other));
            let members: Vec<usize> = others.chain([node]).sorted().dedup().collect();
            if group_of[node].is_some() || members.len() == 1 {
                continue;
            }
            if let Some(&shared) = members.iter().find(|&&member| group_of[member].is_some()) {
                let (name, shared) = (self.model.name_of(node), self.model.name_of(shared));
                refuse!(
                    nodes[node].line => "`{name}` is an alternative of `{shared}`, which is already in another group";
                    "let the first option of the group exclude all others"
                );
            }
            members.iter().for_each(|&member| group_of[member] = Some(node));
            self.model.group(nodes[node].parent, members, 1, 1);
        }
        let mut stated = BTreeSet::new();
        for (node, excluded) in excluded.iter().enumerate() {
            for &(other, line) in excluded {
                let (name, other_name) = (&nodes[node].option.name, &nodes[other].option.name);
                let mixed =
                    are_siblings(node, other) && nodes[node].mandatory != nodes[other].mandatory;
                if mixed || (nodes[node].mandatory && group_of[node].is_none()) {
                    refuse!(
                        line => "the exclusion of `{other_name}` by `{name}` is not supported, as SPL Conqueror does not read it as written";
                        "make both optional, or use the boolean constraint `!{name} | !{other_name}`"
                    );
                }
                let grouped = group_of[node].is_some() && group_of[node] == group_of[other];
                if !grouped && stated.insert((node.min(other), node.max(other))) {
                    self.model
                        .constrain(Expr::any([!Expr::name(name), !Expr::name(other_name)]), line);
                }
            }
        }
        Ok(())
    }

    /// Literals joined by `&` and then by `|`.
    fn boolean(&self, entry: &Element) -> Result<Expr> {
        let literal = |text: &str| {
            let text = text.trim();
            let name = text.trim_start_matches(['!', '-']).trim_start();
            if self.indexes.contains_key(text) {
                return Ok(Expr::name(text));
            }
            if !self.indexes.contains_key(name) && name.contains(['(', ')', '=', '>']) {
                refuse!(
                    entry.line => "brackets and arrows, as in `{}`, are not supported in this format", entry.text;
                    "write clauses such as `!a | b`"
                );
            }
            let option = self.look_up(name, entry.line)?;
            if let Expr::Name(name) = &option {
                self.binary_node(name, entry.line)?;
            }
            let signs = text[..text.len() - name.len()].trim().len();
            Ok(if signs % 2 == 1 { !option } else { option })
        };
        let conjunction =
            |text: &str| Ok(Expr::all(text.split('&').map(literal).collect::<Result<Vec<_>>>()?));
        Ok(Expr::any(entry.text.split('|').map(conjunction).collect::<Result<Vec<_>>>()?))
    }

    fn arithmetic(&self, entry: &Element) -> Result<Expr> {
        let parsed = Expr::parse_in(&entry.text, Dialect::Conqueror).map_err(|error| {
            Error::at(entry.line, error.message.at(format_args!("in `{}`", entry.text)))
        })?;
        let expr = parsed.try_substitute(&mut |name| self.look_up(name, entry.line))?;
        let can_be_zero = |name: &str| {
            self.model.nodes[self.indexes[name]].option.level_of(Value::Number(0.0)).is_some()
        };
        let mut expr =
            undefined::as_zero(&expr, &can_be_zero).map_err(|error| error.on(entry.line))?;
        let setting = |name: &str, allowed: [&str; 2]| {
            let value = entry.attribute(name).unwrap_or(allowed[0]);
            match allowed.iter().position(|known| known.eq_ignore_ascii_case(value.trim())) {
                Some(at) => Ok(at == 1),
                None => {
                    refuse!(entry.line => "`{name}` is `{value}`"; "use `{}` or `{}`", allowed[0], allowed[1])
                }
            }
        };
        let is_binary = |name: &&str| self.model.nodes[self.indexes[*name]].option.is_binary();
        let required: Vec<Expr> =
            expr.names().into_iter().filter(is_binary).map(Expr::name).collect();
        if setting("exprKind", ["pos", "neg"])? {
            expr = !expr;
        }
        let always = setting("req", ["all", "none"])? || required.is_empty();
        Ok(if always { expr } else { Expr::all(required).implies(expr) })
    }
}

fn flag(entry: &Element, tag: &str) -> Result<bool> {
    match entry.field(tag).map(str::to_lowercase).as_deref() {
        None | Some("false") => Ok(false),
        Some("true") => Ok(true),
        Some(other) => {
            refuse!(entry.line => "`<{tag}>` holds `{other}`"; "write `True` or `False`")
        }
    }
}
