//! From the parameters of `measure` to the campaign that they describe.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result};
use itertools::Itertools;
use knobwise_engine::{Arguments, Message, Param, Type};
use knobwise_process::{Campaign, FileTemplate, Probe, Procedure};
use knobwise_wording as wording;
use serde::Deserialize;
use serde_json::json;

use super::program;

/// Beyond the command itself.
pub(super) fn procedure_params() -> [Param; 5] {
    let words = || Type::list(Type::Text);
    let located = Type::Fields(vec![
        Param::new("json", Type::Text, "A JSON pointer into the last JSON value printed."),
        Param::new("size_of", Type::Text, "A file, whose bytes are counted after the run."),
    ]);
    [
        Param::new("build", words(), "A command that fills the folder `{built}`. It is not timed, and runs once for each distinct text of it."),
        Param::new("setup", words(), "A command before each run. It is not timed. A server that it starts lives until the run is over."),
        Param::new("cleanup", words(), "A command after each run. It is not timed."),
        Param::new("templates", Type::map(Type::File), "Files with the same holes as a command. `{NAME}` is the path of the filled file.").default(json!({})),
        Param::new("parse", Type::map(Type::Text.or(located)), "Further properties, each a regular expression whose first group is a number in the output, `{json: POINTER}` or `{size_of: FILE}`.").default(json!({})),
    ].map(Param::yielding_to_variable)
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Parsed {
    Pattern(String),
    Located { json: Option<String>, size_of: Option<String> },
}

fn probe(name: &str, parsed: &Parsed) -> Result<Probe, String> {
    match parsed {
        Parsed::Pattern(source) => Probe::pattern(name, source),
        Parsed::Located { json: Some(pointer), size_of: None } => Probe::json(name, pointer),
        Parsed::Located { json: None, size_of: Some(path) } => Probe::size_of(name, path),
        Parsed::Located { .. } => Err(format!("`{name}` needs either `json` or `size_of`")),
    }
}

fn templates(params: &Arguments) -> Result<Vec<FileTemplate>> {
    let names: BTreeMap<String, String> = params.get("templates");
    let template = |(name, file): (&String, &knobwise_engine::InputFile)| {
        let text = String::from_utf8(file.read()?)
            .with_context(|| format!("{} is not UTF-8 text", file.name))?;
        let file_name = file.path.file_name().unwrap_or_default().to_string_lossy();
        FileTemplate::new(name, &file_name, &text).map_err(anyhow::Error::msg)
    };
    names.keys().zip(params.files("templates")).map(template).collect()
}

pub(super) fn campaign(params: &Arguments, directory: &Path) -> Result<Campaign, Message> {
    let parsed: BTreeMap<String, Parsed> = params.get("parse");
    let probes = parsed.iter().map(|(name, parsed)| probe(name, parsed));
    let optional = |role| {
        (!params.value(role).is_null()).then(|| program(params, role, directory)).transpose()
    };
    let procedure = Procedure {
        command: program(params, "command", directory)?,
        build: optional("build")?,
        setup: optional("setup")?,
        cleanup: optional("cleanup")?,
        templates: templates(params)
            .map_err(|error| Message::new(error.to_string()).about("templates"))?,
        probes: probes.try_collect().map_err(|message| Message::new(message).about("parse"))?,
    };
    let (target, properties) = (params.get::<String>("target"), procedure.properties());
    if !properties.contains(&target.as_str()) {
        let hint = wording::hint(&target, &properties);
        return Err(Message::new(format!(
            "`{target}` is neither recorded nor under `parse`{hint}"
        ))
        .about("target"));
    }
    Ok(Campaign {
        procedure,
        repeat: params.get("repeat"),
        warmup: params.get("warmup"),
        retries: params.get("retries"),
        seed: params.get("seed"),
    })
}
