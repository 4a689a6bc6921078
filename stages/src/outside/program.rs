//! The parameters of every step that runs a program.

use std::collections::BTreeMap;
use std::path::Path;

use itertools::Itertools;
use knobwise_engine::{Files, Group, Message, Param, Type, parameters};
use knobwise_process::{Program, Template};
use knobwise_wording::require;
use serde_json::{Value, json};

parameters! {
    pub(crate) struct Launch {
        pub command: Vec<String> = Type::list(Type::Text).about("").required(),
        env: BTreeMap<String, String> = Type::map(Type::Text)
            .about("Variables to add to the environment. Their values have the same holes.")
            .default(json!({})),
        pub files: Files = Type::list(Type::File)
            .about("The files that the result depends on, such as the program and its input. A change to one runs the command again.")
            .default(json!([])),
        timeout: f64 = DURATION
            .about("The time limit of one run. It ends the program and all that it started.")
            .default("1h"),
    }
}

const DURATION: Type = Type::Custom {
    description: "seconds, or a time such as `500ms`, `10m` or `2h`",
    normalize: seconds,
};

/// Says for one method what the holes in its `command` are.
pub(super) fn with_holes(parameters: Group, about: &'static str) -> Group {
    parameters.with("command", |command| Param { about, ..command })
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

impl Launch {
    /// `role` is the parameter that holds the `words`.
    pub fn program(
        &self,
        role: &'static str,
        words: &[String],
        directory: &Path,
    ) -> Result<Program, Message> {
        let parse = |role, text: &str| Template::parse(text).map_err(|error| error.about(role));
        if words.is_empty() {
            let advice = "list the program and its arguments".to_owned();
            return Err(Message::new("the command is empty").advise(advice).about(role));
        }
        let mut environment = BTreeMap::new();
        for (name, value) in &self.env {
            require!(
                !name.is_empty() && !name.contains(['=', '\0']),
                "env" => "`{name}` is no name for a variable"; "write `NAME: value`"
            );
            environment.insert(name.clone(), parse("env", value)?);
        }
        Ok(Program {
            role,
            command: words.iter().map(|word| parse(role, word)).try_collect()?,
            environment,
            directory: directory.into(),
            declared: self.files.iter().map(|file| file.path.clone()).collect(),
            timeout: self.timeout,
        })
    }

    /// On one line, with quotes where an argument needs them to be seen as one.
    pub fn shown(&self, words: &[String]) -> String {
        let quote = |word: String| {
            let is_special = |char: char| char.is_whitespace() || char.is_control() || char == '"';
            if word.is_empty() || word.contains(is_special) { format!("{word:?}") } else { word }
        };
        let variables = self.env.iter().map(|(name, value)| format!("{name}={value}"));
        variables.chain(words.iter().cloned()).map(quote).join(" ")
    }
}
