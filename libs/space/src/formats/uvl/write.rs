//! Writes UVL. A numeric or categorical option is a typed feature with a constraint on its values.

use itertools::Itertools;
use knobwise_expr::{Comparison, Dialect, Expr, Operator};

use super::constraint::divides;
use super::typed::is_logic;
use crate::error::{Result, refuse};
use crate::formats::Written;
use crate::formats::clauses::{Atom, Clauses, helper_note};
use crate::model::Group;
use crate::option::unused_name;
use crate::{ConfigOption, Domain, FeatureModel};

pub fn write(model: &FeatureModel) -> Result<Written> {
    let mut notes = check_names(model)?;
    let indexes = model.indexes();
    let option = |name: &str| &model.nodes[indexes[name]].option;
    let (plain, rewritten): (Vec<usize>, Vec<usize>) = (0..model.constraints.len())
        .partition(|&at| is_plain_test(&model.constraints[at].expr, &option));
    let empty_groups: Vec<usize> =
        model.groups.iter().positions(|group| group.members.is_empty()).collect();
    let clauses = Clauses::new(model, &empty_groups, &rewritten)?;
    notes.extend(helper_note(&clauses.helpers));

    let valued = model.nodes.iter().map(|node| &node.option).filter(|option| !option.is_binary());
    let mut constraints = valued.map(list_of_values).collect_vec();
    let written = |expr: &Expr| expr.display_in(Dialect::Uvl).to_string();
    constraints.extend(plain.iter().map(|&at| written(&model.constraints[at].expr)));
    let literal = |(atom, negated): (Atom<'_>, bool)| {
        let test = match atom {
            Atom::Helper(name) => Expr::name(name),
            Atom::Level { node, level } => has_level(&model.nodes[node].option, level),
        };
        if negated { !test } else { test }
    };
    constraints.extend(clauses.iter().map(|clause| written(&Expr::any(clause.map(literal)))));

    let mut text = String::new();
    if !model.name.is_empty() && !model.name.contains(['"', '.', '\n']) {
        text += &format!("namespace {}\n\n", Dialect::Uvl.quote(&model.name));
    }
    text += "features\n";
    text += &tree(model, &clauses.helpers);
    if !constraints.is_empty() {
        text += "\nconstraints\n";
        text.extend(constraints.iter().map(|constraint| format!("\t{constraint}\n")));
    }
    Ok(Written { text, notes })
}

fn check_names(model: &FeatureModel) -> Result<Vec<String>> {
    let mut dotted = None;
    for node in &model.nodes {
        let labels =
            if let Domain::Categorical(labels) = &node.option.domain { &labels[..] } else { &[] };
        for (text, quote) in
            labels.iter().map(|label| (label, '\'')).chain([(&node.option.name, '"')])
        {
            if text.contains([quote, '\n']) {
                refuse!(node.line => "UVL cannot hold the {quote} or a line break in `{text}`"; "rename it");
            }
            dotted = dotted.or(text.contains('.').then_some(text));
        }
    }
    Ok(Vec::from_iter(
        dotted.map(|text| format!("other readers of UVL may refuse the dot in `{text}`")),
    ))
}

fn list_of_values(option: &ConfigOption) -> String {
    let test = |level| match option.constant::<String>(level) {
        Expr::Number(number) => format!(
            "{} == {}",
            Dialect::Uvl.quote(&option.name),
            option.decimal_text(level, number)
        ),
        _ => equals(option, level).display_in(Dialect::Uvl).to_string(),
    };
    option.on_levels().map(test).join(" | ")
}

fn equals(option: &ConfigOption, level: u32) -> Expr {
    Expr::name(&option.name).compare(Comparison::Equal, option.constant(level))
}

/// A typed feature that is not selected has no value in UVL.
fn has_level(option: &ConfigOption, level: u32) -> Expr {
    let selected = Expr::name(&option.name);
    match option.off {
        None if option.is_binary() => selected,
        None => equals(option, level),
        Some(off) if off == level => !selected,
        Some(_) => Expr::all([selected, equals(option, level)]),
    }
}

/// Whether UVL has this constraint as it stands, with the same meaning.
fn is_plain_test<'a>(expr: &Expr, option: &impl Fn(&str) -> &'a ConfigOption) -> bool {
    match expr {
        Expr::Name(name) => option(name).is_binary(),
        Expr::Compare(first, rest) if let [(comparison, second)] = &rest[..] => {
            is_plain_value(first, option)
                && is_plain_value(second, option)
                && !(*comparison == Comparison::NotEqual && divides(expr))
        }
        _ => {
            is_logic(expr)
                && expr.operands().into_iter().all(|operand| is_plain_test(operand, option))
        }
    }
}

fn is_plain_value<'a>(expr: &Expr, option: &impl Fn(&str) -> &'a ConfigOption) -> bool {
    match expr {
        Expr::Number(_) => true,
        Expr::Text(text) => !text.contains(['\'', '\n']),
        Expr::Name(name) => !option(name).is_binary() && option(name).off.is_none(),
        Expr::Arithmetic(_, rest) => {
            rest.iter().all(|(operator, _)| {
                !matches!(operator, Operator::Remainder | Operator::FloorDivide)
            }) && expr.operands().into_iter().all(|operand| is_plain_value(operand, option))
        }
        _ => false,
    }
}

enum Line {
    Node(usize),
    Text(String),
}

fn tree(model: &FeatureModel, helpers: &[String]) -> String {
    let children = model.children();
    let top = model.nodes.len();
    let groups = model.groups.iter().into_group_map_by(|group| group.parent.unwrap_or(top));
    let mut is_member = vec![false; top];
    model
        .groups
        .iter()
        .flat_map(|group| &group.members)
        .for_each(|&member| is_member[member] = true);
    // UVL has one root, which is always selected.
    let root = match children[top][..] {
        [only] if model.nodes[only].mandatory && model.nodes[only].option.is_binary() => only,
        _ => top,
    };

    let mut text = String::new();
    let mut pending = vec![(1, Line::Node(root))];
    while let Some((depth, line)) = pending.pop() {
        let node = match line {
            Line::Node(node) => node,
            Line::Text(line) => {
                text += &format!("{}{line}\n", "\t".repeat(depth));
                continue;
            }
        };
        let mut lines = vec![(depth, Line::Text(heading(model, node)))];
        let mut section = |keyword: String, members: Vec<Line>| {
            lines.extend((!members.is_empty()).then_some((depth + 1, Line::Text(keyword))));
            lines.extend(members.into_iter().map(|member| (depth + 2, member)));
        };
        let single = children[node].iter().copied().filter(|&child| !is_member[child]);
        for (mandatory, run) in &single.chunk_by(|&child| model.nodes[child].mandatory) {
            section(
                if mandatory { "mandatory" } else { "optional" }.into(),
                run.map(Line::Node).collect(),
            );
        }
        for group in groups.get(&node).into_iter().flatten() {
            section(keyword(group), group.members.iter().copied().map(Line::Node).collect());
        }
        if node == root {
            section(
                "optional".into(),
                helpers.iter().map(|name| Line::Text(format!("{name} {{abstract}}"))).collect(),
            );
        }
        pending.extend(lines.into_iter().rev());
    }
    text
}

fn heading(model: &FeatureModel, node: usize) -> String {
    let Some(option) = model.nodes.get(node).map(|node| &node.option) else {
        let indexes = model.indexes();
        return unused_name("root", |name| indexes.contains_key(name)) + " {abstract}";
    };
    let kind = match &option.domain {
        Domain::Binary => "",
        Domain::Numeric(values) if values.iter().all(|value| value.fract() == 0.0) => "Integer ",
        Domain::Numeric(_) | Domain::Range(_) => "Real ",
        Domain::Categorical(_) => "String ",
    };
    format!("{kind}{}", Dialect::Uvl.quote(&option.name))
}

fn keyword(group: &Group) -> String {
    match (group.min, group.max) {
        (1, 1) => "alternative".into(),
        (1, max) if max == group.members.len() => "or".into(),
        (min, max) => format!("[{min}..{max}]"),
    }
}
