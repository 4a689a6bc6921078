//! What a run has done.

use anyhow::Result;
use indexmap::IndexMap;
use knobwise_engine::{CellId, Completeness, Evaluation, Statement, Step};
use knobwise_frame::Frame;
use knobwise_runner::history::Counts;
use knobwise_runner::{Project, SetAside, Written};
use knobwise_wording::message;

use crate::notice::{Notice, Status};
use crate::remarks;

pub struct Summary {
    pub status: Status,
    /// Whether nothing ran, because a rehearsal found cells that cannot succeed.
    pub is_refused: bool,
    /// The notes and failures of cells, and warnings about result files.
    pub notices: Vec<Notice>,
    pub total: Counts,
    pub steps: IndexMap<String, Counts>,
    /// The names of the result files in [`crate::Study::out_folder`].
    pub files: Vec<String>,
    pub previews: Vec<Preview>,
    /// What the steps have found, in words.
    pub statements: Vec<Statement>,
}

/// The start of a final table.
pub struct Preview {
    pub step: String,
    pub head: Frame,
    pub is_cut: bool,
    /// Of its own cells if some have failed, and else of those that it rests on.
    pub completeness: Completeness,
}

impl Summary {
    pub(crate) fn of(project: &Project, evaluation: &Evaluation, cells: &[CellId]) -> Self {
        let (status, notices) = remarks::review(project, evaluation, cells);
        let counts = |cells: &[CellId]| Counts::of(evaluation, cells.iter().copied());
        let steps = project.graph.by_step(cells);
        Self {
            status,
            is_refused: false,
            notices,
            total: counts(cells),
            steps: steps.map(|(step, cells)| (step.name.clone(), counts(cells))).collect(),
            files: Vec::new(),
            previews: Vec::new(),
            statements: Vec::new(),
        }
    }

    pub(crate) fn of_refusal(project: &Project, evaluation: &Evaluation) -> Self {
        let mut summary = Self::of(project, evaluation, &[]);
        summary.notices.push(Notice::error(message!(
            "nothing was run, since these cells would fail whatever the commands before them give";
            "mend them, or name the steps to run"
        )));
        Self { status: Status::BadInput, is_refused: true, ..summary }
    }

    pub(crate) fn with_statements(mut self, statements: Vec<Statement>) -> Self {
        for Statement { cell, lines, .. } in statements.iter().filter(|it| it.is_unmet) {
            let outcome = lines.first().map_or("failed", String::as_str);
            self.notices.push(Notice::error(message!("{cell} {outcome}")));
            if self.status == Status::Success {
                self.status = Status::Unmet;
            }
        }
        Self { statements, ..self }
    }

    pub(crate) fn with_files(mut self, project: &Project, written: Written) -> Self {
        let set_aside = written.set_aside.iter().map(|file| match file {
            SetAside::Edited(path) => {
                message!("a result file had been edited"; "it is kept as {}", path.display())
            }
            SetAside::LastCopy(path) => message!(
                "a result file rests on measurements that the cache has lost";
                "it is kept as {}", path.display()
            ),
        });
        let withheld = written.withheld.iter().map(|name| {
            message!(
                "{name} is not written, since the study reads {}", project.out_folder.join(name).display();
                "move that file, rename the step, or choose another folder with --out"
            )
        });
        let unlisted = written.unlisted.into_iter().map(|(step, reason)| {
            reason.at(format_args!("{}.csv is not written", project.graph.steps()[step].name))
        });
        self.notices.extend(set_aside.chain(withheld).chain(unlisted).map(Notice::warning));
        Self { files: written.files, ..self }
    }
}

pub(crate) fn previews(
    evaluation: &Evaluation,
    steps: impl Iterator<Item = usize>,
    rows: usize,
) -> Result<Vec<Preview>> {
    let all = evaluation.graph.steps();
    let preview = |step: &Step| {
        let (head, is_cut) = evaluation.table_head(step.cells.clone(), rows)?;
        let completeness = evaluation.rests_on(step);
        Ok(Preview { step: step.name.clone(), head, is_cut, completeness })
    };
    // Figures and the like are for their files.
    let is_shown = |step: &&Step| {
        rows > 0 && step.kind.is_printed && evaluation.completeness(step.cells.clone()).present > 0
    };
    let mut previews: Vec<_> =
        steps.map(|step| &all[step]).filter(is_shown).map(preview).collect::<Result<_>>()?;
    // A gate that no row breaks says so in words.
    let speaks = |name: &str| all.iter().any(|step| step.name == name && step.kind.has_verdicts);
    previews.retain(|preview| preview.head.rows() > 0 || !speaks(&preview.step));
    Ok(previews)
}
