//! The YAML form of a model, which is short enough to stand inside a study.

mod written;

use itertools::Itertools;
use knobwise_expr::{Expr, Operator};
use knobwise_wording::{message, suggestion};
use serde_json::{Map, Value};

use self::written::bare;
use crate::error::{Result, refuse};
use crate::model::{binary, stepped};
use crate::{ConfigOption, Domain, Error, FeatureModel};

const CHILDREN: [&str; 4] = ["options", "alternative", "or", "group"];
const VALUES: [&str; 5] = ["values", "first", "last", "step", "factor"];

type Fields = Map<String, Value>;

pub fn read(text: &str) -> Result<FeatureModel> {
    let value = written::parse(text).map_err(|error| {
        let line = error.location().map(|location| location.line() as usize);
        let reason =
            error.without_snippet().render_with_formatter(&serde_saphyr::UserMessageFormatter);
        Error::at(line, format!("this is not valid YAML: {reason}"))
    })?;
    from_value(&value)
}

pub fn from_value(value: &Value) -> Result<FeatureModel> {
    let mut model = FeatureModel::default();
    let fields = fields(value, "the model", &[&CHILDREN[..], &["name", "constraints"]].concat())?;
    model.name = fields.get("name").and_then(Value::as_str).unwrap_or_default().into();
    add_children(&mut model, fields, None, "the model")?;
    model.finish_tree()?;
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
        Value::Object(_) => {
            fields(value, &place, &[&VALUES[..], &CHILDREN, &["optional", "mandatory"]].concat())?
        }
        _ => refuse!(
            "{place} is `{value}`";
            "write `optional`, `mandatory`, a list of values, or a mapping"
        ),
    };
    let option = option(fields, name, &place)?;
    let mandatory = match (fields.get("mandatory").map(bare), fields.get("optional").map(bare)) {
        (None, None) => !option.is_binary(),
        (Some(Value::Bool(mandatory)), None) => *mandatory,
        (None, Some(Value::Bool(optional))) => !optional,
        _ => refuse!("{place} needs just one of `optional` and `mandatory`, set to true or false"),
    };
    let node = model.add(option, parent, mandatory, None);
    add_children(model, fields, Some(node), &place)?;
    Ok(node)
}

fn option(fields: &Fields, name: &str, place: &str) -> Result<ConfigOption> {
    let given: Vec<&str> = VALUES.into_iter().filter(|&key| fields.contains_key(key)).collect();
    let number = |key: &str| {
        let value = bare(&fields[key]);
        value.as_f64().ok_or_else(|| {
            Error::new(message!("`{key}` of {place} is `{value}`"; "write a number"))
        })
    };
    let (step, factor) = match given[..] {
        [] => return Ok(binary(name)),
        ["values"] => return listed(items(&fields["values"]), name, place),
        ["first", "last"] => {
            for end in given {
                let written = written::spelling(&fields[end]);
                if number(end)?.fract() != 0.0 || written.contains('.') {
                    refuse!(
                        "`{end}` of {place} is the decimal `{written}`, so the range needs a `step` or a `factor`";
                        "add one, such as `step: 0.1`"
                    );
                }
            }
            (1.0, None)
        }
        ["first", "last", "step"] => (number("step")?, None),
        ["first", "last", "factor"] => (0.0, Some(number("factor")?)),
        _ => refuse!(
            "{place} needs either `values`, or `first` and `last` with at most one of `step` and `factor`"
        ),
    };
    let next = |value: f64| match factor.map(|factor| value * factor) {
        None => Some(Operator::Add.apply_exactly(value, step)),
        Some(next) if next.fract() == 0.0 => Some(next),
        // Each product has more digits than the one before, so twelve are kept.
        Some(next) => format!("{next:.11e}").parse().ok(),
    };
    let values = stepped(name, number("first")?, number("last")?, next)?;
    Ok(ConfigOption::new(name, Domain::numeric(values)))
}

fn listed(values: &[Value], name: &str, place: &str) -> Result<ConfigOption> {
    let meanings = values.iter().map(bare).collect_vec();
    if matches!(meanings[..], [Value::Bool(first), Value::Bool(second)] if first != second) {
        return Ok(binary(name));
    }
    if let Some(value) = meanings.iter().find(|v| v.is_null() || v.is_array() || v.is_object()) {
        refuse!("{place} has the value `{value}`"; "list numbers or text");
    }
    let spellings = values.iter().map(written::spelling);
    Ok(match meanings.into_iter().map(Value::as_f64).collect::<Option<Vec<_>>>() {
        Some(numbers) => ConfigOption::listing(name, numbers.into_iter().zip(spellings).collect()),
        None => ConfigOption::new(name, Domain::Categorical(spellings.unique().collect())),
    })
}
