//! FeatureIDE's XML. Abstract and hidden features are options like any other.

use foldhash::HashMap;
use knobwise_expr::{Comparison, Expr, Operator};

use super::xml::Element;
use crate::FeatureModel;
use crate::error::{Result, refuse};
use crate::model::binary;

/// Elements that do not bear on which configurations are valid.
const REMARKS: [&str; 9] = [
    "attribute",
    "calculations",
    "comments",
    "description",
    "featureOrder",
    "graphics",
    "properties",
    "property",
    "tags",
];

fn content(element: &Element) -> impl Iterator<Item = &Element> {
    element.children.iter().filter(|child| !REMARKS.iter().any(|tag| child.is(tag)))
}

pub fn read(document: &Element) -> Result<FeatureModel> {
    let mut model = FeatureModel::default();
    for section in content(document) {
        for entry in content(section) {
            match (section.tag.as_str(), &content(entry).collect::<Vec<_>>()[..]) {
                ("struct", _) => drop(feature(&mut model, entry, None)?),
                ("constraints", [only]) if entry.is("rule") => {
                    model.constrain(formula(only)?, entry.line)
                }
                ("constraints", _) => {
                    refuse!(entry.line => "a constraint must be a `<rule>` that holds one formula")
                }
                (tag, _) => {
                    refuse!(
                        section.line => "the section `<{tag}>` is not supported";
                        "keep the whole model in `<struct>` and `<constraints>`"
                    )
                }
            }
        }
    }
    model.finish_tree()?;
    // Space round a name belongs to it, unless it is only the layout of a rule.
    let names = || model.nodes.iter().map(|node| node.option.name.clone());
    let trimmed = names().map(|name| (name.trim().to_owned(), name));
    let names: HashMap<_, _> = trimmed.chain(names().zip(names())).collect();
    for constraint in &mut model.constraints {
        constraint.expr = constraint.expr.substitute(|text| {
            let name = names.get(text).or_else(|| names.get(text.trim()));
            Expr::name(name.map_or(text.trim(), String::as_str))
        });
    }
    Ok(model)
}

fn feature(model: &mut FeatureModel, element: &Element, parent: Option<usize>) -> Result<usize> {
    let most = match element.tag.as_str() {
        "and" | "feature" => None,
        "alt" => Some(1),
        "or" => Some(usize::MAX),
        tag => {
            refuse!(
                element.line => "`<{tag}>` is not supported in the tree";
                "use `<and>`, `<or>`, `<alt>` or `<feature>`"
            )
        }
    };
    let mandatory = parent.is_none()
        || element.attribute("mandatory").is_some_and(|text| text.eq_ignore_ascii_case("true"));
    let node = model.add(
        binary(element.attribute("name").unwrap_or_default()),
        parent,
        mandatory,
        element.line,
    );
    let children = content(element)
        .map(|child| feature(model, child, Some(node)))
        .collect::<Result<Vec<_>>>()?;
    if let Some(most) = most.filter(|_| !children.is_empty()) {
        model.group(Some(node), children, 1, most);
    }
    Ok(node)
}

fn formula(element: &Element) -> Result<Expr> {
    let mut parts = content(element).map(formula).collect::<Result<Vec<_>>>()?;
    let count = parts.len();
    Ok(match (element.tag.as_str(), count) {
        ("var", 0) => Expr::name(&element.untrimmed_text),
        ("not", 1) => !parts.remove(0),
        ("conj", 1..) => Expr::all(parts),
        ("disj", 1..) => Expr::any(parts),
        ("imp", 2) => parts.remove(0).implies(parts.remove(0)),
        ("eq", 2) => Expr::Equivalent(Box::new(parts.remove(0)), Box::new(parts.remove(0))),
        ("atmost1", 1..) => {
            let terms = parts.into_iter().map(|part| (Operator::Add, part)).collect();
            Expr::Arithmetic(Box::new(Expr::Number(0.0)), terms)
                .compare(Comparison::LessOrEqual, Expr::Number(1.0))
        }
        (tag, _) => {
            refuse!(
                element.line => "`<{tag}>` with {count} operands is not supported in a rule";
                "use `<var>`, `<not>`, `<conj>`, `<disj>`, `<imp>`, `<eq>` or `<atmost1>`"
            )
        }
    })
}
