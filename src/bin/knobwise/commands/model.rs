use std::path::PathBuf;

use anyhow::{Result, ensure};
use knobwise::model::{self, Format, Info};
use knobwise::{Status, counted};

use crate::print;
use crate::shared::Shared;

#[derive(clap::Subcommand)]
pub enum Model {
    /// Print the exact number of valid configurations
    Count {
        /// A model in any supported format
        file: PathBuf,
    },
    /// Print the count and the dead, core and falsely optional options, or the rules that conflict
    Info {
        /// A model in any supported format
        file: PathBuf,
    },
    /// Write a model in another format, with the same valid configurations
    Convert {
        /// A model in any supported format
        file: PathBuf,
        /// The new file [default: standard output]
        output: Option<PathBuf>,
        /// The format to write [default: that of the new file's extension, or uvl]
        #[arg(long, visible_alias = "format", ignore_case = true)]
        to: Option<Target>,
    },
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Target {
    /// The Universal Variability Language
    Uvl,
    /// SPL Conqueror's XML
    #[value(aliases = ["xml", "spl-conqueror", "conqueror"])]
    Splconqueror,
    /// Clauses for SAT solvers
    #[value(alias = "cnf")]
    Dimacs,
}

impl Model {
    pub fn execute(self, shared: &Shared) -> Result<Status> {
        match self {
            Self::Count { file } => {
                print::line(shared.progress.during("model", || model::count(file))?)?
            }
            Self::Info { file } => {
                let info = shared.progress.during("model", || model::info(file))?;
                print::either(shared.json, &info, describe(&info))?
            }
            Self::Convert { file, output, to } => {
                ensure!(
                    shared.settings.out.is_none(),
                    "`--out` is a study's folder of results; name the new file after the model's"
                );
                let format = match (to, &output) {
                    (None, Some(path)) => model::format_of(path)?,
                    (None | Some(Target::Uvl), _) => Format::Uvl,
                    (Some(Target::Splconqueror), _) => Format::Conqueror,
                    (Some(Target::Dimacs), _) => Format::Dimacs,
                };
                let converted = model::convert(file, format)?;
                print::notices(&converted.notices);
                match output {
                    Some(path) => converted.save(&path)?,
                    None => print::bytes(converted.text.as_bytes())?,
                }
            }
        }
        Ok(Status::Success)
    }
}

fn describe(info: &Info) -> String {
    let count = match (&info.count, &info.uncounted) {
        (Some(count), _) => count.clone(),
        (None, reason) => format!("unknown, as {}", reason.as_deref().unwrap_or_default()),
    };
    let mut lines = vec![format!("options: {}", info.options), format!("configurations: {count}")];
    let mut list = |title: String, entries: &[String]| {
        lines.push(title);
        lines.extend(entries.iter().map(|entry| format!("  {entry}")));
    };
    if info.conflict.is_empty() {
        let kinds = [
            ("dead", &info.dead),
            ("core", &info.core),
            ("falsely optional", &info.falsely_optional),
        ];
        for (kind, names) in kinds {
            list(format!("{kind}: {}", names.len()), names);
        }
    } else {
        list(format!("conflict: {}", counted(info.conflict.len(), "rule")), &info.conflict);
    }
    lines.join("\n")
}
