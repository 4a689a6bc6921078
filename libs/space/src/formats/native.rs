//! The YAML form of a model, which is short enough to stand inside a study.

mod values;
pub(super) mod written;

use knobwise_expr::Expr;
use knobwise_wording::{message, suggestion};
use serde_json::{Map, Value};

pub(super) use self::values::{bounded, listed};
use self::written::bare;
use crate::error::{Result, refuse};

use crate::{Error, FeatureModel};

const CHILDREN: [&str; 4] = ["options", "alternative", "or", "group"];

type Fields = Map<String, Value>;

pub fn parse(text: &str) -> Result<Value> {
    written::parse(text).map_err(|error| {
        let line = error.location().map(|location| location.line() as usize);
        let reason =
            error.without_snippet().render_with_formatter(&serde_saphyr::UserMessageFormatter);
        Error::at(line, format!("this is not valid YAML: {reason}"))
    })
}

pub fn from_value(value: &Value) -> Result<FeatureModel> {
    let mut model = FeatureModel::default();
    let fields = fields(value, "the model", &[&CHILDREN[..], &["name", "constraints"]].concat())?;
    model.name = fields.get("name").and_then(Value::as_str).unwrap_or_default().into();
    add_children(&mut model, fields, None, "the model")?;
    model.finish_tree()?;
    model.spare_inactive()?;
    for constraint in fields.get("constraints").map(items).unwrap_or_default() {
        let Some(text) = constraint.as_str() else {
            let constraint = written::spelling(constraint);
            refuse!("the constraint `{constraint}` is not text"; "put it in quotes");
        };
        let expr = Expr::parse(text).map_err(|error| {
            Error::new(error.message.at(format_args!("in the constraint `{text}`")))
        })?;
        model.constrain(expr, None);
    }
    model.checked()
}

/// A single value counts as a list of one.
fn items(value: &Value) -> &[Value] {
    match value {
        Value::Array(items) => items,
        Value::Null => &[],
        _ => std::slice::from_ref(value),
    }
}

fn fields<'a>(value: &'a Value, place: &str, known: &[&str]) -> Result<&'a Fields> {
    let value = bare(value);
    let Some(fields) = value.as_object() else {
        refuse!("{place} is `{value}`, but must be a mapping with keys such as `{}`", known[0]);
    };
    if let Some(key) = fields.keys().find(|key| !known.contains(&key.as_str())) {
        let unknown = message!("{place} has the unknown key `{key}`");
        return Err(unknown.advise(suggestion(key, known)).into());
    }
    Ok(fields)
}

fn add_children(
    model: &mut FeatureModel,
    owner: &Fields,
    parent: Option<usize>,
    place: &str,
) -> Result<()> {
    for (key, value) in owner.iter().filter(|(key, _)| CHILDREN.contains(&key.as_str())) {
        let place = format!("`{key}` of {place}");
        let (members, bounds) = match key.as_str() {
            "options" => (value, None),
            "alternative" => (value, Some((1, 1))),
            "or" => (value, Some((1, usize::MAX))),
            _ => {
                let group = fields(value, &place, &["options", "min", "max"])?;
                let bound = |key, default| {
                    group.get(key).map_or(Some(default), |v| Some(bare(v).as_u64()? as usize))
                };
                match (bound("min", 0), bound("max", usize::MAX)) {
                    (Some(min), Some(max)) if min <= max => {
                        (group.get("options").unwrap_or(&Value::Null), Some((min, max)))
                    }
                    _ => refuse!("{place} needs whole numbers `min` and `max`, the smaller first"),
                }
            }
        };
        let mut added = Vec::new();
        for item in items(members).iter().map(bare) {
            match item {
                Value::String(name) => added.push(add_option(model, name, &Value::Null, parent)?),
                Value::Object(options) => {
                    for (name, value) in options {
                        added.push(add_option(model, name, value, parent)?);
                    }
                }
                _ => refuse!(
                    "{place} lists `{item}`, which is no name";
                    "for numbers or true and false, write `name: [values]`"
                ),
            }
        }
        match bounds {
            Some(_) if added.is_empty() => refuse!("{place} has no options"; "list its members"),
            Some((min, max)) => model.group(parent, added, min, max),
            None => {}
        }
    }
    Ok(())
}

fn add_option(
    model: &mut FeatureModel,
    name: &str,
    value: &Value,
    parent: Option<usize>,
) -> Result<usize> {
    let place = format!("the option `{name}`");
    let short = |key: &str, value: Value| Fields::from_iter([(key.to_owned(), value)]);
    let value = bare(value);
    let fields = match value {
        Value::Null => &Fields::new(),
        Value::String(word) if word == "optional" || word == "mandatory" => {
            &short(word, true.into())
        }
        Value::Array(_) => &short("values", value.clone()),
        Value::Object(_) => fields(
            value,
            &place,
            &[&values::KEYS[..], &CHILDREN, &["optional", "mandatory", "when"]].concat(),
        )?,
        _ => refuse!(
            "{place} is `{value}`";
            "write `optional`, `mandatory`, a list of values, or a mapping"
        ),
    };
    let mut option = values::option(fields, name, &place)?;
    let mandatory = match (fields.get("mandatory").map(bare), fields.get("optional").map(bare)) {
        (None, None) => !option.is_binary(),
        (Some(Value::Bool(mandatory)), None) => *mandatory,
        (None, Some(Value::Bool(optional))) => !optional,
        _ => refuse!("{place} needs just one of `optional` and `mandatory`, set to true or false"),
    };
    if let Some(when) = fields.get("when") {
        let Some(text) = when.as_str() else {
            refuse!("`when` of {place} is `{}`", written::spelling(when); "write a test, such as `mode == \"fast\"`");
        };
        option.set_condition(
            Expr::parse(text)
                .map_err(|error| error.message.at(format_args!("in `when` of {place}")))?,
        );
    }
    let node = model.add(option, parent, mandatory, None);
    add_children(model, fields, Some(node), &place)?;
    Ok(node)
}
