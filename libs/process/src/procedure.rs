//! All that is done for one run of a configuration, as a study states it.

mod script;

use std::collections::BTreeSet;

use knobwise_wording::quoted;

use knobwise_wording::{Message, refuse};

use crate::program::within;
use crate::{Filled, Probe, Program, ProgramName, RECORDED, SCRATCH, Setting, Settings, Template};

/// The name that stands for the folder which `build` fills.
pub const BUILT: &str = "built";

pub struct Procedure {
    /// The only one that is timed.
    pub command: Program,
    /// Once for each distinct command.
    pub build: Option<Program>,
    pub setup: Option<Program>,
    pub cleanup: Option<Program>,
    pub templates: Vec<FileTemplate>,
    pub probes: Vec<Probe>,
}

/// A file with holes, such as a program's settings.
pub struct FileTemplate {
    /// Stands for the path of the filled file.
    pub(crate) name: String,
    /// The filled file keeps it, since programs go by extensions.
    pub(crate) file_name: String,
    lines: Vec<Template>,
}

impl FileTemplate {
    pub fn new(name: &str, file_name: &str, text: &str) -> Result<Self, Message> {
        let parse = |(number, line): (usize, &str)| {
            Template::parse(line).map_err(|error| on_line(file_name, number, error))
        };
        let lines = (1..).zip(text.split('\n')).map(parse).collect::<Result<_, _>>()?;
        Ok(Self { name: name.into(), file_name: file_name.into(), lines })
    }

    /// A line is left out where an argument would be.
    pub(crate) fn fill(&self, settings: &Settings) -> String {
        let lines = self.lines.iter().filter_map(|line| line.fill(&|name| settings[name].clone()));
        lines.collect::<Vec<_>>().join("\n")
    }
}

/// What a configuration's runs are filed under.
pub struct Filing {
    /// Stored runs are found by these bytes, so their encoding never changes.
    pub(crate) place: Vec<u8>,
    /// Equal for configurations that can share a build.
    pub(crate) build: Option<Vec<u8>>,
    pub programs: BTreeSet<ProgramName>,
}

impl Procedure {
    /// The names of the values of a run.
    pub fn properties(&self) -> Vec<&str> {
        RECORDED.into_iter().chain(self.probes.iter().map(Probe::name)).collect()
    }

    fn programs(&self) -> impl Iterator<Item = &Program> {
        [&self.build, &self.setup, &self.cleanup].into_iter().flatten().chain([&self.command])
    }

    pub fn uses(&self, name: &str) -> bool {
        let lines = self.templates.iter().flat_map(|file| &file.lines);
        let mut others = lines.chain(self.probes.iter().filter_map(Probe::path));
        self.programs().any(|program| program.uses(name))
            || others.any(|template| template.names().contains(&name))
    }

    /// Refuses holes that name neither one of `options` nor a folder or file of its own.
    pub fn check_names(&self, options: &[&str]) -> Result<(), Message> {
        let mut known =
            [options, &[SCRATCH], self.build.as_ref().map_or(&[], |_| &[BUILT])].concat();
        for FileTemplate { name, file_name, lines } in &self.templates {
            if known.contains(&name.as_str()) {
                refuse!("templates" => "the name {} of a template already stands for something", quoted(name); "choose another");
            }
            for (number, line) in (1..).zip(lines) {
                line.check_names(&known).map_err(|error| on_line(file_name, number, error))?;
            }
        }
        known.extend(self.templates.iter().map(|file| file.name.as_str()));
        let mut paths = self.probes.iter().filter_map(Probe::path);
        paths.try_for_each(|path| {
            path.check_names(&known).map_err(|error| within("parse", error))
        })?;
        self.programs().try_for_each(|program| program.check_names(&known))
    }

    /// Adds the paths of its own folders and files. An option of the same name keeps its value.
    pub(crate) fn with_paths<'a>(
        &'a self,
        settings: &Settings<'a>,
        path_of: impl Fn(&str) -> String,
    ) -> Settings<'a> {
        let mut settings = settings.clone();
        for name in self.templates.iter().map(|file| file.name.as_str()).chain([SCRATCH, BUILT]) {
            settings.entry(name).or_insert_with(|| Setting { text: path_of(name), on: true });
        }
        settings
    }

    /// # Panics
    /// Unless [`Self::check_names`] accepts the names of `settings`.
    pub fn filing(&self, settings: &Settings) -> Result<Filing, Message> {
        // The real paths differ from run to run.
        let named = self.with_paths(settings, |name| format!("/{{{name}}}"));
        let mut programs = BTreeSet::new();
        let mut fill = |program: &Program| {
            let filled = program.fill(&named);
            programs.extend(filled.program_names(&program.directory));
            program.check_declared(&filled).map(|()| filled)
        };
        let command = fill(&self.command)?;
        let [build, setup, cleanup]: [Result<Option<Filled>, Message>; 3] =
            [&self.build, &self.setup, &self.cleanup]
                .map(|program| program.as_ref().map(&mut fill).transpose());
        let (build, setup, cleanup) = (build?, setup?, cleanup?);
        let files: Vec<_> = self
            .templates
            .iter()
            .map(|file| (&file.name, &file.file_name, file.fill(&named)))
            .collect();

        let configuration: Vec<_> =
            settings.iter().map(|(name, value)| (name, &value.text)).collect();
        let probes: Vec<_> = self.probes.iter().map(Probe::source).collect();
        let mut place = encode(&(configuration, command, probes));
        if self.programs().count() > 1 || !files.is_empty() {
            place.extend(encode(&(&build, setup, cleanup, &files)));
        }
        let build = self.build.as_ref().map(|program| {
            let read: Vec<_> = files.iter().filter(|(name, ..)| program.uses(name)).collect();
            let declared: Vec<_> = program.declared.iter().map(|path| path.as_os_str()).collect();
            encode(&(&build, read, declared))
        });
        Ok(Filing { place, build, programs })
    }
}

fn on_line(file_name: &str, line: usize, error: impl Into<Message>) -> Message {
    error.into().at(format_args!("{file_name}, line {line}")).about("templates")
}

fn encode(value: &impl serde::Serialize) -> Vec<u8> {
    postcard::to_stdvec(value).expect("plain data serializes")
}
