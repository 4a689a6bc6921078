//! The parameters of `measure`, and the campaign that they describe.

use std::collections::BTreeMap;
use std::path::Path;

use itertools::Itertools;
use knobwise_data::Duplicates;
use knobwise_engine::{Argument, InputFile, Message, Param, Type, parameters};
use knobwise_process::{Campaign, FileTemplate, Probe, Procedure};
use knobwise_wording::{message, suggestion};
use serde::Deserialize;
use serde_json::json;

use super::machine::this_host;
use super::program::{Launch, with_holes};
use crate::shared_parameters::{Reach, space_param};

const HOLES: &str = "The program and its arguments; no shell reads them. `{option}` is an option's value, `{option?--flag|--no-flag}` a text for on and one for off, and `{scratch}` an empty folder.";

parameters! {
    pub(crate) struct Measuring {
        pub launch: Launch = with_holes(Launch::declared(), HOLES),
        build: Option<Vec<String>> = words("A command that fills the folder `{built}`. It is not timed, and runs once for each distinct text of it."),
        setup: Option<Vec<String>> = words("A command before each run. It is not timed. A server that it starts lives until the run is over."),
        cleanup: Option<Vec<String>> = words("A command after each run. It is not timed."),
        templates: Argument = Type::map(Type::File)
            .about("Files with the same holes as a command. `{NAME}` is the path of the filled file.")
            .default(json!({}))
            .yielding_to_variable(),
        parse: BTreeMap<String, Parsed> = Type::map(Type::Text.or(located()))
            .about("Further properties, each a regular expression whose first group is a number in the output, `{json: POINTER}` or `{size_of: FILE}`.")
            .default(json!({})),
        repeat: usize = count(1)
            .about("How often each configuration is measured. Each round has a new order.")
            .default(3),
        warmup: usize = count(0)
            .about("How many unrecorded runs precede a configuration's first measurement.")
            .default(0),
        pub context: BTreeMap<String, Vec<String>> = Type::map(Type::list(Type::Text))
            .about("What is varied but cannot be set, such as workloads or builds. Each configuration is measured with each value, and `{NAME}` is that value.")
            .default(json!({}))
            .yielding_to_variable(),
        pub target: String = Type::Text
            .about("The property that later steps use: `wall_time`, `cpu_time`, `peak_memory`, `output_size` or a parsed one.")
            .default("wall_time"),
        pub average: Duplicates = Type::Choice(&["median", "mean", "min", "max"])
            .about("How the repetitions become one value.")
            .default("median"),
        retries: usize = count(0)
            .about("How often a run that fails is made again. Raising it retries the recorded failures.")
            .default(0),
        pub concurrent: bool = Type::Bool
            .about("Lets other cells run at the same time, which disturbs timings.")
            .default(false),
        pub machine: Option<String> = Type::Text
            .about("What the measurements are filed under. Another name measures afresh; one without `host:` is shared by all hosts that use it.")
            .local_default(this_host()),
        pub space: Reach = space_param(),
        seed: u64 = Param::seed(),
    }
}

fn words(about: &'static str) -> Param {
    Type::list(Type::Text).about(about).yielding_to_variable()
}

fn count(min: i64) -> Type {
    Type::Integer { min, max: 100_000 }
}

fn located() -> Type {
    Type::Fields(vec![
        Param::new("json", Type::Text, "A JSON pointer into the last JSON value printed."),
        Param::new("size_of", Type::Text, "A file, whose bytes are counted after the run."),
    ])
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Parsed {
    Pattern(String),
    Located { json: Option<String>, size_of: Option<String> },
}

fn probe(name: &str, parsed: &Parsed) -> Result<Probe, Message> {
    let probe = match parsed {
        Parsed::Pattern(source) => Probe::pattern(name, source),
        Parsed::Located { json: Some(pointer), size_of: None } => Probe::json(name, pointer),
        Parsed::Located { json: None, size_of: Some(path) } => Probe::size_of(name, path),
        Parsed::Located { .. } => Err(message!("`{name}` needs either `json` or `size_of`")),
    };
    probe.map_err(|error| error.about("parse"))
}

fn template(name: &str, file: &InputFile) -> Result<FileTemplate, Message> {
    let bytes = file.read().map_err(|error| message!("templates" => "{error:#}"))?;
    let text = String::from_utf8(bytes).map_err(
        |_| message!("templates" => "{} is not UTF-8 text", file.name; "save it as that"),
    )?;
    FileTemplate::new(name, &file.path.file_name().unwrap_or_default().to_string_lossy(), &text)
}

impl Measuring {
    pub fn campaign(&self, directory: &Path) -> Result<Campaign, Message> {
        let optional = |role, words: &Option<Vec<String>>| {
            words.as_ref().map(|words| self.launch.program(role, words, directory)).transpose()
        };
        let names = self.templates.value.as_object().into_iter().flat_map(|files| files.keys());
        let procedure = Procedure {
            command: self.launch.program("command", &self.launch.command, directory)?,
            build: optional("build", &self.build)?,
            setup: optional("setup", &self.setup)?,
            cleanup: optional("cleanup", &self.cleanup)?,
            templates: names
                .zip(&self.templates.files)
                .map(|(name, file)| template(name, file))
                .try_collect()?,
            probes: self.parse.iter().map(|(name, parsed)| probe(name, parsed)).try_collect()?,
        };
        let (target, properties) = (&self.target, procedure.properties());
        if !properties.contains(&target.as_str()) {
            let unknown = message!("target" => "`{target}` is neither recorded nor under `parse`");
            return Err(unknown.advise(suggestion(target, &properties)));
        }
        let Self { repeat, warmup, retries, seed, .. } = *self;
        Ok(Campaign { procedure, repeat, warmup, retries, seed })
    }

    /// All its commands, in the order in which they run.
    pub fn shown(&self) -> String {
        let all = [
            self.build.as_ref(),
            self.setup.as_ref(),
            Some(&self.launch.command),
            self.cleanup.as_ref(),
        ];
        all.into_iter().flatten().map(|words| self.launch.shown(words)).join("; ")
    }
}
