//! The stages that run outside programs, and the parameters that they share.

mod discoverer;
mod exchange;
mod learner;
mod ledger;
mod machine;
mod measure;
mod plan;
mod procedure;
mod results;
mod stand_in;
mod transform;

use std::collections::BTreeMap;
use std::path::Path;

use itertools::Itertools;
use knobwise_engine::{Arguments, Message, Param, Registry, Type};
use knobwise_process::{Program, Template};
use serde_json::{Value, json};

pub fn register(registry: &mut Registry) {
    registry.add(measure::Measure);
    registry.add(learner::Learner).add(discoverer::Discoverer).add(transform::Transform);
}

/// `command` says what the holes in the arguments are.
fn program_params(command: &'static str) -> [Param; 4] {
    let duration = Type::Custom {
        description: "seconds, or a time such as `500ms`, `10m` or `2h`",
        normalize: seconds,
    };
    [
        Param::new("command", Type::list(Type::Text), command).required(),
        Param::new("env", Type::map(Type::Text), "Variables to add to the environment. Their values have the same holes.").default(json!({})),
        Param::new("files", Type::list(Type::File), "The files that the result depends on, such as the program and its input. A change to one runs the command again.").default(json!([])),
        Param::new("timeout", duration, "The time limit of one run. It ends the program and all that it started.").default("1h"),
    ]
}

fn seconds(value: &Value) -> Result<Value, String> {
    let with_unit = |text: &str| {
        let units =
            [("ms", 1e-3), ("s", 1.0), ("min", 60.0), ("m", 60.0), ("h", 3600.0), ("d", 86_400.0)];
        units.iter().find_map(|(unit, scale)| {
            Some(text.strip_suffix(unit)?.trim().parse::<f64>().ok()? * scale)
        })
    };
    let seconds = value.as_f64().or_else(|| with_unit(value.as_str()?));
    let seconds = seconds.filter(|seconds| seconds.is_finite() && *seconds > 0.0);
    seconds.map(Value::from).ok_or_else(|| {
        format!(
            "expected seconds above 0, or a time such as `500ms`, `10m` or `2h`, found `{value}`"
        )
    })
}

/// `role` is the parameter that holds its words.
fn program(params: &Arguments, role: &'static str, directory: &Path) -> Result<Program, Message> {
    let parse = |param, text: &str| {
        Template::parse(text).map_err(|message| Message::new(message).about(param))
    };
    let words: Vec<String> = params.get(role);
    if words.is_empty() {
        return Err(
            Message::new("the command is empty; list the program and its arguments").about(role)
        );
    }
    let variable = |(name, value): (String, String)| {
        if name.is_empty() || name.contains(['=', '\0']) {
            return Err(Message::new(format!(
                "`{name}` is no name for a variable; write `NAME: value`"
            ))
            .about("env"));
        }
        Ok((name, parse("env", &value)?))
    };
    Ok(Program {
        role,
        command: words.iter().map(|word| parse(role, word)).collect::<Result<_, _>>()?,
        environment: params
            .get::<BTreeMap<_, _>>("env")
            .into_iter()
            .map(variable)
            .collect::<Result<_, _>>()?,
        directory: directory.into(),
        declared: params.files("files").iter().map(|file| file.path.clone()).collect(),
        timeout: params.get("timeout"),
    })
}

/// The commands on one line, with quotes where an argument needs them to be seen as one.
fn shown(params: &Arguments) -> Option<String> {
    let quote = |word: String| {
        let is_plain = !word.is_empty()
            && !word
                .contains(|char: char| char.is_whitespace() || char.is_control() || char == '"');
        if is_plain { word } else { format!("{word:?}") }
    };
    let variables = params
        .get::<BTreeMap<String, String>>("env")
        .into_iter()
        .map(|(name, value)| format!("{name}={value}"))
        .collect_vec();
    let line = |role| {
        let words: Vec<String> =
            serde_json::from_value(params.value_if_declared(role)?.clone()).ok()?;
        Some(variables.clone().into_iter().chain(words).map(quote).join(" "))
    };
    Some(["build", "setup", "command", "cleanup"].into_iter().filter_map(line).join("; "))
}
