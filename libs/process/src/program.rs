//! A command as a study states it, and what it becomes once its holes are filled.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Serialize;

use knobwise_wording::{Message, refuse};

use crate::{Invocation, Setting, Template};

/// The values of the names in templates.
pub type Settings<'a> = BTreeMap<&'a str, Setting>;

pub struct Program {
    /// The parameter that gives it, for messages.
    pub role: &'static str,
    pub command: Vec<Template>,
    pub environment: BTreeMap<String, Template>,
    /// Where it runs.
    pub directory: PathBuf,
    /// The files whose content the results are keyed on.
    pub declared: Vec<PathBuf>,
    /// In seconds, for one run.
    pub timeout: f64,
}

/// A command with no holes left.
#[derive(Serialize)]
pub struct Filled {
    pub(crate) words: Vec<String>,
    pub(crate) environment: Vec<(String, String)>,
}

impl Program {
    fn templates(&self) -> impl Iterator<Item = &Template> {
        self.command.iter().chain(self.environment.values())
    }

    pub fn uses(&self, name: &str) -> bool {
        self.templates().any(|template| template.names().contains(&name))
    }

    pub fn check_names(&self, known: &[&str]) -> Result<(), Message> {
        let check = |role: &'static str| {
            move |template: &Template| {
                template.check_names(known).map_err(|error| within(role, error))
            }
        };
        self.command.iter().try_for_each(check(self.role))?;
        self.environment.values().try_for_each(check("env"))
    }

    /// # Panics
    /// Unless [`Self::check_names`] accepts the names of `settings`.
    pub fn fill(&self, settings: &Settings) -> Filled {
        let setting = |name: &str| settings[name].clone();
        let variable =
            |(name, value): (&String, &Template)| Some((name.clone(), value.fill(&setting)?));
        Filled {
            words: self.command.iter().filter_map(|word| word.fill(&setting)).collect(),
            environment: self.environment.iter().filter_map(variable).collect(),
        }
    }

    /// Refuses a command that names an undeclared file beside the study: after an edit to that
    /// file, the old results would be served.
    pub fn check_declared(&self, filled: &Filled) -> Result<(), Message> {
        // A bare name in first place is looked up in `PATH`.
        let skipped =
            usize::from(filled.words.first().is_some_and(|program| !program.contains('/')));
        let texts =
            filled.words[skipped..].iter().chain(filled.environment.iter().map(|(_, value)| value));
        for name in texts
            .flat_map(|text| [text.as_str(), text.split_once('=').map_or("", |(_, value)| value)])
        {
            let path = self.directory.join(name);
            let is_it =
                |declared: &PathBuf| declared.canonicalize().ok() == path.canonicalize().ok();
            if Path::new(name).is_relative() && path.is_file() && !self.declared.iter().any(is_it) {
                refuse!(
                    "files" => "the command names the file `{name}`"; "list it under `files`, so that a change to it is noticed, or, if the command writes it, put it under `{{scratch}}/`"
                );
            }
        }
        Ok(())
    }

    /// `keep` is how many bytes to keep from each end of each output.
    pub fn invocation(&self, filled: Filled, keep: usize) -> Result<Invocation, Message> {
        let Filled { mut words, environment } = filled;
        if words.is_empty() {
            refuse!("the command is empty"; "start it with the program to run");
        }
        let (name, arguments) = (words.remove(0), words);
        let directory =
            self.directory.join(".").canonicalize().map_err(|error| error.to_string())?;
        let program =
            if name.contains('/') { directory.join(&name).into() } else { name.clone().into() };
        Ok(Invocation {
            name,
            program,
            arguments,
            environment,
            directory: directory.into(),
            timeout: self.timeout,
            keep,
            lingers: false,
        })
    }
}

/// An error in the value of a parameter.
pub(crate) fn within(parameter: &'static str, error: impl Into<Message>) -> Message {
    error.into().at(format_args!("`{parameter}`")).about(parameter)
}

/// The name that stands for an empty folder, which is removed after the run.
pub const SCRATCH: &str = "scratch";
