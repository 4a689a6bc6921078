//! The JSON and YAML files of the Python package ConfigSpace.

use foldhash::HashMap;
use itertools::Itertools;
use knobwise_expr::{Comparison, Expr, MAX_NESTING};
use knobwise_wording::{message, suggestion};
use serde_json::Value;

use super::native::written::{bare, spelling};
use super::native::{bounded, listed};
use crate::error::{Result, refuse};
use crate::{ConfigOption, Domain, FeatureModel};

pub const OPTIONS: &str = "hyperparameters";

pub fn read(value: &Value) -> Result<FeatureModel> {
    let mut model = FeatureModel {
        name: value["name"].as_str().unwrap_or_default().into(),
        ..Default::default()
    };
    let mut reader = Reader::default();
    for entry in list(value, OPTIONS)? {
        let option = option(entry)?;
        reader.options.insert(option.name.clone(), (option.clone(), entry));
        let is_mandatory = !option.is_binary();
        model.add(option, None, is_mandatory, None);
    }
    let mut conditions: HashMap<&str, Vec<Expr>> = HashMap::default();
    for entry in list(value, "conditions")? {
        let child = text(entry, "child")?;
        reader.option(child)?;
        conditions.entry(child).or_default().push(reader.test(entry, 0)?);
    }
    for option in model.nodes.iter_mut().map(|node| &mut node.option) {
        if let Some(tests) = conditions.remove(option.name.as_str()) {
            option.set_condition(Expr::all(tests));
        }
    }
    model.finish_tree()?;
    for entry in list(value, "forbiddens")? {
        model.constrain(!reader.test(entry, 0)?, None);
    }
    Ok(model)
}

fn list<'a>(entry: &'a Value, key: &str) -> Result<&'a [Value]> {
    match &entry[key] {
        Value::Array(items) => Ok(items),
        Value::Null => Ok(&[]),
        other => refuse!("`{key}` is `{}`, but must be a list", bare(other)),
    }
}

fn text<'a>(entry: &'a Value, key: &str) -> Result<&'a str> {
    match entry[key].as_str() {
        Some(text) => Ok(text),
        None => refuse!("the entry `{entry}` has no `{key}`"; "write the file with ConfigSpace"),
    }
}

/// Python's own words for the values that are neither numbers nor text.
fn label(value: &Value) -> String {
    match bare(value) {
        Value::Null => "None".into(),
        Value::Bool(true) => "True".into(),
        Value::Bool(false) => "False".into(),
        _ => spelling(value),
    }
}

/// The values of an option that lists them, in the file's order.
fn choices(entry: &Value) -> Result<&[Value]> {
    match text(entry, "type")? {
        "constant" | "unparametrized" => Ok(std::slice::from_ref(&entry["value"])),
        "ordinal" => list(entry, "sequence"),
        _ => list(entry, "choices"),
    }
}

fn option(entry: &Value) -> Result<ConfigOption> {
    let (name, kind) = (text(entry, "name")?, text(entry, "type")?);
    let place = format!("the option `{name}`");
    match kind.split_once('_') {
        _ if !entry["q"].is_null() => {
            refuse!("{place} has a `q`, which ConfigSpace no longer supports"; "list its values, or remove it")
        }
        Some(("uniform" | "normal" | "beta", numbers @ ("int" | "float"))) => {
            let log = *bare(&entry["log"]) == true;
            bounded(name, &place, [&entry["lower"], &entry["upper"]], numbers == "int", log)
        }
        None if ["categorical", "ordinal", "constant", "unparametrized"].contains(&kind) => {
            let values = choices(entry)?;
            let all = |is_kind: fn(&Value) -> bool| values.iter().map(bare).all(is_kind);
            if all(Value::is_number) || (all(Value::is_boolean) && values.len() == 2) {
                return listed(values, name, &place);
            }
            Ok(ConfigOption::new(
                name,
                Domain::Categorical(values.iter().map(label).unique().collect()),
            ))
        }
        _ => refuse!("{place} has the type `{kind}`, which is not supported"),
    }
}

#[derive(Default)]
struct Reader<'a> {
    /// As they are without their conditions.
    options: HashMap<String, (ConfigOption, &'a Value)>,
}

impl Reader<'_> {
    fn option(&self, name: &str) -> Result<&(ConfigOption, &Value)> {
        let advice = || suggestion(name, self.options.keys().sorted());
        self.options
            .get(name)
            .ok_or_else(|| message!("`{name}` is not an option").advise(advice()).into())
    }

    /// A condition, or what a clause forbids.
    fn test(&self, entry: &Value, depth: usize) -> Result<Expr> {
        let kind = text(entry, "type")?;
        if let "AND" | "OR" = kind {
            if depth > MAX_NESTING / 4 {
                refuse!("conditions are nested more than {} deep", MAX_NESTING / 4; "flatten them");
            }
            let parts = list(entry, "conditions")?.iter().chain(list(entry, "clauses")?);
            let parts: Vec<Expr> = parts.map(|part| self.test(part, depth + 1)).try_collect()?;
            return Ok(if kind == "AND" { Expr::all(parts) } else { Expr::any(parts) });
        }
        let word = if kind == "RELATION" {
            text(entry, "lambda")?
        } else {
            kind.rsplit('_').next().unwrap_or(kind)
        };
        let comparison = match word {
            "EQ" | "EQUALS" | "IN" => Comparison::Equal,
            "NEQ" => Comparison::NotEqual,
            "LT" | "LESS" => Comparison::Less,
            "LE" => Comparison::LessOrEqual,
            "GT" | "GREATER" => Comparison::Greater,
            "GE" => Comparison::GreaterOrEqual,
            _ => refuse!("the condition or clause `{kind}` is not supported"),
        };
        if kind.starts_with("RELATION") {
            let (left, right) = (text(entry, "left")?, text(entry, "right")?);
            return Ok(Expr::name(left).compare(comparison, Expr::name(right)));
        }
        let name = text(entry, if entry.get("parent").is_some() { "parent" } else { "name" })?;
        let values = if word == "IN" {
            list(entry, "values")?
        } else {
            std::slice::from_ref(&entry["value"])
        };
        let tests = values.iter().map(|value| self.compare(name, comparison, value));
        Ok(Expr::any(tests.collect::<Result<Vec<_>>>()?))
    }

    fn compare(&self, name: &str, comparison: Comparison, value: &Value) -> Result<Expr> {
        let (option, entry) = self.option(name)?;
        let constant = |value: &Value| match (&option.domain, bare(value)) {
            (Domain::Categorical(_), _) => Expr::Text(label(value)),
            (_, &Value::Bool(on)) => Expr::Number(on.into()),
            (_, other) => other.as_f64().map_or_else(|| Expr::Text(label(value)), Expr::Number),
        };
        let is_ordering = !matches!(comparison, Comparison::Equal | Comparison::NotEqual);
        if entry["type"] != "ordinal" || !is_ordering {
            return Ok(Expr::name(name).compare(comparison, constant(value)));
        }
        // An ordinal's values are ordered as they are listed.
        let sequence = choices(entry)?.iter().map(constant).collect_vec();
        let Some(own) = sequence.iter().position(|known| *known == constant(value)) else {
            refuse!("`{name}` is compared with `{}`, which is none of its values", label(value));
        };
        let fitting =
            (0usize..).zip(sequence).filter(|(place, _)| comparison.holds(Some(place.cmp(&own))));
        Ok(Expr::any(fitting.map(|(_, value)| Expr::name(name).compare(Comparison::Equal, value))))
    }
}
