//! What an archive holds for those who read it without knobwise: result files and a README.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use anyhow::Result;
use knobwise_engine::Evaluation;

use crate::Project;
use crate::results::write_results_to;

/// The places in the archive. No file of the study has them.
pub(super) struct Readable {
    pub readme: PathBuf,
    pub folder: PathBuf,
}

impl Readable {
    pub fn new(project: &Project, taken: &[&PathBuf]) -> Self {
        let free = |folder: &str, name: &str| {
            let mut name = name.to_owned();
            while taken.iter().any(|place| place.starts_with(Path::new(folder).join(&name))) {
                name.insert(0, '_');
            }
            Path::new(folder).join(name)
        };
        Self { readme: free("", "README.md"), folder: free("results", &project.study.name) }
    }

    /// Writes the result files to `staging`, and returns the README. They are made from the cache,
    /// since those on disk may be stale or edited.
    pub fn write(
        &self,
        project: &Project,
        evaluation: &Evaluation,
        staging: &Path,
        report: impl FnOnce(&Project, &Evaluation) -> Result<String>,
    ) -> Result<String> {
        let steps = project.graph.steps();
        let mut targets = project.targets(&[])?;
        targets.retain(|&step| evaluation.completeness(steps[step].cells.clone()).present > 0);
        let written = write_results_to(staging, project, evaluation, &targets, report)?;
        targets.retain(|step| written.unlisted.iter().all(|(other, _)| other != step));

        let cells = evaluation.completeness(0..project.graph.cell_count());
        let (name, folder) = (&project.study.name, self.folder.display());
        let study = project.study.path.file_name().unwrap_or_default().to_string_lossy();
        let mut text = format!(
            "# The study `{name}`\n\n\
             `{study}` describes this study, step by step. knobwise {} exported it with its input files \
             and the results of {} of its {} cells. A cell is one combination of a step's settings.\n\n\
             ## Read it\n\n\
             Open `{folder}/report.html` in a browser. It shows the findings and each step's parameters.\n",
            env!("CARGO_PKG_VERSION"),
            cells.present,
            cells.expected,
        );
        if !targets.is_empty() {
            text += "The tables beside it hold every digit. \
                     Figures and tables for a paper have the name of their step too.\n\n\
                     | table | stage | cells with a result |\n|---|---|--:|\n";
        }
        for step in targets.iter().map(|&step| &steps[step]) {
            let own = evaluation.completeness(step.cells.clone());
            let (name, stage) = (&step.name, step.stage);
            writeln!(text, "| `{name}.csv` | `{stage}` | {}/{} |", own.present, own.expected)?;
        }
        let study = shlex::try_quote(&study)?;
        write!(
            text,
            "\n## Run it again\n\n    knobwise cache import ARCHIVE copy\n    knobwise run copy/{study}\n\n\
             The run takes the stored results from `{}`. \
             Add `--cache EMPTY_FOLDER` to compute all of them anew.\n",
            Project::CACHE
        )?;
        Ok(text)
    }
}
