//! Writes SPL Conqueror's XML, in the part of it that SPL Conqueror reads as it is meant.

use foldhash::HashSet;
use itertools::Itertools;
use knobwise_expr::{Dialect, Expr, Operator};
use quick_xml::escape::escape;

use super::{ROOT, stripped};
use crate::error::Result;
use crate::formats::Written;
use crate::formats::clauses::{Atom, Clauses, helper_note};
use crate::option::unused_name;
use crate::{ConfigOption, Domain, FeatureModel};

pub fn write(model: &FeatureModel) -> Result<Written> {
    let mut writer = Writer::new(model);
    let direct = writer.choose_numeric_options();
    let is_alternative =
        |&at: &usize| model.groups[at].is_alternative() && model.groups[at].members.len() > 1;
    let (alternatives, other_groups): (Vec<usize>, Vec<usize>) =
        (0..model.groups.len()).partition(is_alternative);
    let rewritten: Vec<usize> =
        (0..model.constraints.len()).filter(|at| direct.binary_search(at).is_err()).collect();
    let clauses = Clauses::new(model, &other_groups, &rewritten)?;
    writer.notes.extend(helper_note(&clauses.helpers));

    let mut rivals = vec![&[][..]; model.nodes.len()];
    for members in alternatives.iter().map(|&at| &model.groups[at].members) {
        members.iter().for_each(|&member| rivals[member] = members);
    }
    let (mut binary, mut numeric) = (binary_option(ROOT, "", false, &[]), String::new());
    for (node, rivals) in rivals.into_iter().enumerate() {
        match &model.nodes[node].option.domain {
            Domain::Numeric(values) if writer.is_numeric[node] => {
                let option = &model.nodes[node].option;
                let texts =
                    (0..).zip(values).map(|(level, &value)| option.decimal_text(level, value));
                numeric += &numeric_option(&writer.names[node], &texts.collect_vec())
            }
            _ => binary += &writer.binary_options(node, rivals),
        }
    }
    let helpers: foldhash::HashMap<&str, String> =
        clauses.helpers.iter().map(|name| (name.as_str(), writer.claim(name))).collect();
    binary.extend(
        clauses.helpers.iter().map(|name| binary_option(&helpers[name.as_str()], ROOT, true, &[])),
    );

    let literal = |(atom, negated): (Atom<'_>, bool)| {
        let (name, inverted) = match atom {
            Atom::Helper(name) => (&helpers[name], false),
            Atom::Level { node, level } => match writer.members[node].get(level as usize) {
                Some(Some(member)) => (member, false),
                off => (&writer.names[node], off.is_some()),
            },
        };
        format!("{}{}", if negated != inverted { "!" } else { "" }, stripped(name))
    };
    let boolean =
        clauses.iter().map(|clause| constraint("", &clause.map(literal).join(" | "))).collect();
    let (mut plain, mut mixed) = (String::new(), String::new());
    for &at in &direct {
        match writer.arithmetic(&model.constraints[at].expr).expect("chosen as direct") {
            (None, text) => plain += &constraint("", &text),
            (Some(attributes), text) => mixed += &constraint(&attributes, &text),
        }
    }
    let sections = [
        ("binaryOptions", binary),
        ("numericOptions", numeric),
        ("booleanConstraints", boolean),
        ("nonBooleanConstraints", plain),
        ("mixedConstraints", mixed),
    ];
    let body = sections.iter().map(|(tag, body)| format!("  <{tag}>\n{body}  </{tag}>\n")).join("");
    Ok(Written {
        text: format!("<vm name=\"{}\">\n{body}</vm>\n", escape(&model.name)),
        notes: writer.notes,
    })
}

struct Writer<'a> {
    model: &'a FeatureModel,
    indexes: foldhash::HashMap<&'a str, usize>,
    names: Vec<String>,
    /// For an option written as a one-hot group: the name of each level but "off".
    members: Vec<Vec<Option<String>>>,
    is_numeric: Vec<bool>,
    /// Stripped, as SPL Conqueror tells names apart.
    taken: HashSet<String>,
    notes: Vec<String>,
}

impl<'a> Writer<'a> {
    fn new(model: &'a FeatureModel) -> Self {
        let mut writer = Self {
            model,
            indexes: model.indexes(),
            names: Vec::new(),
            members: vec![Vec::new(); model.nodes.len()],
            is_numeric: Vec::new(),
            taken: [ROOT, ""].map(String::from).into_iter().collect(),
            notes: Vec::new(),
        };
        for wanted in model.nodes.iter().map(|node| &node.option.name) {
            let name = writer.claim(wanted);
            if name != *wanted {
                writer.notes.push(format!(
                    "wrote `{wanted}` as `{name}`, as SPL Conqueror would take it for another name"
                ));
            }
            writer.names.push(name);
        }
        writer
    }

    fn claim(&mut self, wanted: &str) -> String {
        let name = unused_name(wanted.trim(), |name| self.taken.contains(&stripped(name)));
        self.taken.insert(stripped(&name));
        name
    }

    fn option(&self, name: &str) -> &'a ConfigOption {
        &self.model.nodes[self.indexes[name]].option
    }

    /// Keeps numeric options as such where their place and constraints allow it. Gives the
    /// constraints that are then written as arithmetic.
    fn choose_numeric_options(&mut self) -> Vec<usize> {
        let (model, children) = (self.model, self.model.children());
        let fits = |(node, children): (&crate::model::Node, Vec<usize>)| {
            node.option.is_numeric() && node.option.off.is_none() && children.is_empty()
        };
        self.is_numeric = model.nodes.iter().zip(children).map(fits).collect();
        let valued =
            |expr: &'a Expr| expr.names().into_iter().filter(|name| !self.option(name).is_binary());
        let on_values: Vec<usize> =
            model.constraints.iter().positions(|c| valued(&c.expr).next().is_some()).collect();
        if on_values.iter().all(|&at| self.arithmetic(&model.constraints[at].expr).is_some()) {
            return on_values;
        }
        for name in model.constraints.iter().flat_map(|constraint| constraint.expr.names()) {
            self.is_numeric[self.indexes[name]] = false;
        }
        Vec::new()
    }

    /// The attributes, if it is mixed, and the text of a constraint that is one comparison.
    fn arithmetic(&self, expr: &Expr) -> Option<(Option<String>, String)> {
        let (required, test) = match expr {
            Expr::Implies(condition, test) => (Some(&**condition), &**test),
            _ => (None, expr),
        };
        let (kind, test) =
            if let Expr::Not(test) = test { ("neg", &**test) } else { ("pos", test) };
        let Expr::Compare(left, rest) = test else { return None };
        let [(comparison, right)] = &rest[..] else { return None };
        let binaries = |expr: &Expr| -> Vec<String> {
            expr.names()
                .into_iter()
                .filter(|name| self.option(name).is_binary())
                .map(String::from)
                .sorted()
                .collect()
        };
        let mut left = self.sum(left)?;
        let attributes = match required {
            None if kind == "pos" && binaries(test).is_empty() => None,
            None => Some("none"),
            Some(condition) => {
                // With `req="all"`, the binary options in the comparison are its condition.
                let parts = if let Expr::And(parts) = condition {
                    &parts[..]
                } else {
                    std::slice::from_ref(condition)
                };
                let is_switch =
                    |part: &Expr| matches!(part, Expr::Name(name) if self.option(name).is_binary());
                if !parts.iter().all(is_switch) || binaries(expr) != binaries(condition) {
                    return None;
                }
                for part in parts.iter().filter(|part| !test.names().contains(&part.names()[0])) {
                    left = format!("{} * ({left})", self.sum(part)?);
                }
                Some("all")
            }
        };
        let attributes = attributes.map(|req| format!(" req=\"{req}\" exprKind=\"{kind}\""));
        Some((
            attributes,
            format!("{left} {} {}", comparison.symbol().replace("==", "="), self.sum(right)?),
        ))
    }

    /// Only `+` and `*`: SPL Conqueror groups `-` and `/` wrongly.
    fn sum(&self, expr: &Expr) -> Option<String> {
        let mut pending = vec![expr];
        while let Some(part) = pending.pop() {
            match part {
                Expr::Number(number) if *number >= 0.0 => {}
                Expr::Name(name)
                    if self.option(name).is_binary()
                        || self.is_numeric[self.indexes[name.as_str()]] => {}
                Expr::Arithmetic(_, rest)
                    if rest
                        .iter()
                        .all(|(op, _)| matches!(op, Operator::Add | Operator::Multiply)) =>
                {
                    pending.extend(part.operands());
                }
                _ => return None,
            }
        }
        let renamed =
            expr.substitute(|name| Expr::name(stripped(&self.names[self.indexes[name.as_str()]])));
        let reads_as_number =
            renamed.names().iter().any(|name| name.parse::<f64>().is_ok_and(f64::is_finite));
        (!reads_as_number).then(|| renamed.display_in(Dialect::Conqueror).to_string())
    }

    /// A node as a binary option, with a one-hot group below it if it has values.
    fn binary_options(&mut self, index: usize, rivals: &[usize]) -> String {
        let node = &self.model.nodes[index];
        let name = self.names[index].clone();
        let parent = node.parent.map_or(ROOT, |parent| &self.names[parent]);
        let excluded: Vec<&String> = rivals.iter().map(|&rival| &self.names[rival]).collect();
        let mut text =
            binary_option(&name, parent, !node.mandatory && rivals.is_empty(), &excluded);
        if !node.option.is_binary() {
            self.notes.push(format!("wrote `{name}` as a one-hot group"));
            let member = |level| {
                (Some(level) != node.option.off)
                    .then(|| self.claim(&format!("{name}_{}", node.option.text(level))))
            };
            self.members[index] = (0..node.option.levels()).map(member).collect();
            let members: Vec<&String> = self.members[index].iter().flatten().collect();
            text.extend(members.iter().map(|member| binary_option(member, &name, false, &members)));
        }
        text
    }
}

fn option(name: &str, fields: &[String]) -> String {
    let name = escape(name);
    let fields = fields.iter().map(|field| format!("      {field}\n")).join("");
    format!(
        "    <configurationOption>\n      <name>{name}</name>\n{fields}    </configurationOption>\n"
    )
}

fn binary_option(name: &str, parent: &str, optional: bool, rivals: &[&String]) -> String {
    let excluded = rivals
        .iter()
        .filter(|&&rival| rival != name)
        .map(|rival| format!("<options>{}</options>", escape(*rival)));
    let fields = [
        format!(
            "<outputString>{}</outputString>",
            if name == ROOT { "".into() } else { escape(name) }
        ),
        format!("<parent>{}</parent>", escape(parent)),
        format!("<excludedOptions>{}</excludedOptions>", excluded.format("")),
        format!("<optional>{}</optional>", if optional { "True" } else { "False" }),
    ];
    option(name, &fields)
}

fn numeric_option(name: &str, values: &[String]) -> String {
    option(
        name,
        &[
            format!("<parent>{ROOT}</parent>"),
            format!("<values>{}</values>", values.iter().format(";")),
        ],
    )
}

fn constraint(attributes: &str, text: &str) -> String {
    format!("    <constraint{attributes}>{}</constraint>\n", escape(text))
}
