//! A study's file, with its overrides applied.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use knobwise_engine::Facts;
use knobwise_wording::{Message, message};
use serde::{Deserialize, Serialize};

use crate::diagnostic::{Diagnostic, Result, Source};
use crate::overrides::{Pin, is_pin};
use crate::step::StepSpec;
use crate::template::Constants;
use crate::{order, overrides, yaml};

const MAX_BYTES: u64 = 4 << 20;
const MAX_STEPS: usize = 500;

/// A well-formed study. [`Self::compile`] checks what it says.
pub struct Study {
    pub name: String,
    /// What it asks, for a reader. No result depends on it.
    pub question: Option<String>,
    pub path: PathBuf,
    pub(crate) sources: Vec<Source>,
    pub(crate) constants: Constants,
    pub(crate) steps: Vec<StepSpec>,
    pub(crate) pins: Vec<Pin>,
    pub(crate) pinned_facts: Facts,
    pub(crate) relocated: BTreeMap<String, String>,
}

/// What lets a study from an archive run unchanged in its new folder. It lies beside the study.
#[derive(Default, Serialize, Deserialize)]
pub struct Imported {
    /// Applied before the caller's own.
    pub set: Vec<String>,
    /// The hardware and the versions of programs that its measurements were made with.
    #[serde(default)]
    pub facts: Facts,
    /// For paths that led out of the study's folder: where those files are now.
    pub files: BTreeMap<String, String>,
}

impl Imported {
    pub fn path_for(study: &Path) -> PathBuf {
        study.with_added_extension("imported.json")
    }

    fn read(study: &Path) -> std::result::Result<Self, Diagnostic> {
        let path = Self::path_for(study);
        if !path.exists() {
            return Ok(Self::default());
        }
        serde_json::from_str(&read_text(&path)?)
            .map_err(|error| Diagnostic::without_place(message!("{}: {error}", path.display())))
    }
}

fn read_text(path: &Path) -> std::result::Result<String, Diagnostic> {
    let refuse = |reason: Message| Diagnostic::without_place(reason.at(path.display()));
    let file = path.metadata().map_err(|error| refuse(message!("{error}")))?;
    if !file.is_file() || file.len() > MAX_BYTES {
        return Err(refuse(message!("expected a study: a YAML file of at most 4 MB")));
    }
    let bytes = std::fs::read(path).map_err(|error| refuse(message!("{error}")))?;
    match encoding_rs::UTF_8.decode(&bytes) {
        (text, _, false) => Ok(text.into_owned()),
        _ => Err(refuse(message!("the file is not UTF-8 text"; "save it as that"))),
    }
}

impl Study {
    /// Each of `overrides` is `NAME=VALUE` or `STEP.PARAMETER=VALUE`.
    pub fn load(path: &Path, overrides: &[String]) -> std::result::Result<Self, Diagnostic> {
        let text = read_text(path)?;
        let Imported { set, facts, files } = Imported::read(path)?;
        let overrides: Vec<_> = set.into_iter().chain(overrides.iter().cloned()).collect();
        Ok(Self { relocated: files, pinned_facts: facts, ..Self::parse(text, path, &overrides)? })
    }

    /// Reads no file; `path` gives the default name and the folder that paths start from.
    pub fn parse(
        text: String,
        path: &Path,
        overrides: &[String],
    ) -> std::result::Result<Self, Diagnostic> {
        let file = Source { name: path.display().to_string(), text };
        let overrides =
            overrides.iter().map(|text| Source { name: "--set".into(), text: text.clone() });
        let sources: Vec<_> = [file].into_iter().chain(overrides).collect();
        let Sections { name, question, constants, steps } =
            read(&sources).map_err(|problem| problem.error(&sources))?;
        let pins = sources.iter().enumerate().skip(1).filter(|(_, source)| is_pin(&source.text));
        let pins = pins.map(|(index, source)| Pin::parse(&source.text, index));
        let pins = pins.collect::<Result<_>>().map_err(|problem| problem.error(&sources))?;
        let name = name
            .unwrap_or_else(|| path.file_stem().unwrap_or_default().to_string_lossy().into_owned());
        Ok(Self {
            name,
            question,
            path: path.to_owned(),
            sources,
            constants,
            steps,
            pins,
            pinned_facts: Facts::new(),
            relocated: BTreeMap::new(),
        })
    }

    pub fn text(&self) -> &str {
        &self.sources[0].text
    }

    /// What a step is for, in its author's words. No result depends on it.
    pub fn about(&self, step: usize) -> Option<&str> {
        self.steps[step].about.as_deref()
    }

    /// The overrides in force.
    pub fn overrides(&self) -> Vec<String> {
        self.overrides_and_pins().filter(|text| !is_pin(text)).collect()
    }

    /// The same with the defaults of another machine, each as `STEP.PARAMETER?=VALUE`.
    pub fn overrides_and_pins(&self) -> impl Iterator<Item = String> {
        self.sources[1..].iter().map(|source| source.text.clone())
    }

    /// An error that points at where a step sets the parameter that `message` is about, if it does.
    pub fn locate(&self, step: usize, message: &Message) -> Option<Diagnostic> {
        let (step, parameter) = (&self.steps[step], message.parameter?);
        let setting = step.fixed.iter().chain(step.swept()).find(|each| each.key == parameter)?;
        Some(setting.value.span.problem(message.clone()).error(&self.sources))
    }

    pub fn folder(&self) -> &Path {
        folder_of(&self.path)
    }
}

/// Unlike [`Path::parent`], never empty.
pub fn folder_of(file: &Path) -> &Path {
    file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

struct Sections {
    name: Option<String>,
    question: Option<String>,
    constants: Constants,
    steps: Vec<StepSpec>,
}

fn read(sources: &[Source]) -> Result<Sections> {
    let mut root = yaml::parse(&sources[0].text, 0, 0)?;
    root.refuse_keys_but(
        &["name", "question", "params", "steps"],
        "a study, which names its data in `steps` (`knobwise init` writes one)",
    )?;
    for (index, Source { text, .. }) in sources.iter().enumerate().skip(1) {
        if !is_pin(text) {
            overrides::apply(&mut root, text, index)?;
        }
    }
    let section = |key, what| root.get(key).map_or(Ok(&[][..]), |section| section.entries(what));
    let (params, steps) = (
        section("params", "a mapping from names to values")?,
        section("steps", "a mapping from names to steps")?,
    );
    if let Some((excess, _)) = params.get(MAX_STEPS).or(steps.get(MAX_STEPS)) {
        return Err(excess.span.problem(
            message!("a study has at most {MAX_STEPS} steps and as many params"; "use sweeps"),
        ));
    }
    if steps.is_empty() {
        return Err(root
            .span
            .problem(message!("this study has no `steps`"; "`knobwise init` writes an example")));
    }
    let constants = Constants::resolve(params)?;
    let steps = steps
        .iter()
        .map(|(name, body)| StepSpec::parse(name, body, &constants))
        .collect::<Result<_>>()?;
    let name = root.get("name").map(|node| match constants.substitute(node)?.to_string() {
        name if name.is_empty() || name.starts_with('.') || name.contains(['/', '\\', '\0']) => {
            Err(node.span.problem(
                message!("the name becomes a folder's"; "leave out slashes and a leading dot"),
            ))
        }
        name => Ok(name),
    });
    let (name, question) = (name.transpose()?, root.prose("question")?);
    Ok(Sections { name, question, constants, steps: order::sorted(steps)? })
}
