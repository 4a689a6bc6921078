//! What a step has found, in sentences. The terminal, the report and Python all show these.
//!
//! ```
//! use knobwise_engine::{Declaration, Teller};
//!
//! let teller = Teller::Cell(|step, cell| {
//!     let rows = step.evaluation.artifact(cell)?.frame()?.rows();
//!     Ok(vec![format!("{rows} configurations were tried.")].into())
//! });
//! let declaration = Declaration::new("try", "Tries configurations.").told(teller);
//! ```

use anyhow::Result;

use crate::section::{MOST_EXAMPLES, Reported};
use crate::{CellId, Completeness, Verdict};

/// The words of one cell, or of a whole step. Names and rules stand in backticks.
#[derive(Clone, Debug)]
pub struct Statement {
    pub step: String,
    /// The step with the cell's sweep values, such as `where (data.target=size)`.
    pub cell: String,
    /// Those values alone.
    pub labels: String,
    /// `None` if it is about the whole step.
    pub id: Option<CellId>,
    /// At least one. The first can stand alone, and says so if `completeness` is not whole.
    pub lines: Vec<String>,
    /// Whether it is a gate that has failed.
    pub is_unmet: bool,
    /// Whether a reader can do without the table.
    pub says_all: bool,
    pub completeness: Completeness,
}

/// How the results of a method are put in words. Only cached results are read, so a rerun says the same.
#[derive(Clone, Copy)]
pub enum Teller {
    Cell(fn(Reported, CellId) -> Result<Words>),
    /// For results that mean little one by one, such as the scores of a sweep.
    Step(fn(Reported) -> Result<Words>),
}

#[derive(Default)]
pub struct Words {
    pub lines: Vec<String>,
    pub says_all: bool,
}

impl From<Vec<String>> for Words {
    fn from(lines: Vec<String>) -> Self {
        Self { lines, says_all: false }
    }
}

impl Reported<'_> {
    /// Every verdict, and the words of a few cells of any other step.
    pub fn statements(self) -> Result<Vec<Statement>> {
        let (graph, mut done) = (self.evaluation.graph, self.done());
        let teller = |cell| graph.recipe(cell).method.declaration.teller;
        let Some(&first) = done.first() else { return Ok(Vec::new()) };
        let (present, mut statements) = (done.len(), Vec::new());
        if self.step.kind.has_verdicts {
            for &cell in &done {
                let Some(Verdict { lines, is_unmet }) = self.evaluation.artifact(cell)?.verdict()
                else {
                    continue;
                };
                let statement = self.statement(Some(cell), lines.into());
                statements.extend(statement.map(|it| Statement { is_unmet, ..it }));
            }
        } else if let Some(Teller::Step(tell)) = teller(first) {
            return Ok(Vec::from_iter(self.statement(None, self.words(|| tell(self))?)));
        } else if teller(first).is_some() {
            done = if self.step.gathers { done } else { self.examples() };
            done.truncate(MOST_EXAMPLES);
            for &cell in &done {
                if let Some(Teller::Cell(tell)) = teller(cell) {
                    statements.extend(self.statement(Some(cell), self.words(|| tell(self, cell))?));
                }
            }
        }
        let (told, all) = (done.len(), self.step.cells.len());
        if !statements.is_empty() && told < all {
            let missing = match all - present {
                0 => String::new(),
                missing => format!(" There is no result for {missing} of the others."),
            };
            let line = format!("These findings are of {told} of the step's {all} cells.{missing}");
            statements.push(self.about(None, vec![line].into()));
        }
        Ok(statements)
    }

    /// A result that cannot be put in words is still a result.
    fn words(self, tell: impl FnOnce() -> Result<Words>) -> Result<Words> {
        Ok(self.attempt(tell)?.unwrap_or_default())
    }

    fn statement(self, id: Option<CellId>, words: Words) -> Option<Statement> {
        let mut statement = self.about(id, words);
        let (headline, Completeness { present, expected }) =
            (statement.lines.first_mut()?, statement.completeness);
        if present < expected {
            let stop = if headline.ends_with('.') { "" } else { "." };
            *headline += &format!("{stop} This rests on only {present} of {expected} cells.");
        }
        Some(statement)
    }

    fn about(self, id: Option<CellId>, Words { lines, says_all }: Words) -> Statement {
        let Self { evaluation, step } = self;
        let labels = id.map(|cell| step.labels.describe(cell - step.cells.start));
        Statement {
            step: step.name.clone(),
            cell: id.map_or_else(|| step.name.clone(), |cell| evaluation.graph.describe(cell)),
            labels: labels.unwrap_or_default(),
            id,
            lines: lines.iter().map(|line| line.replace(char::is_control, " ")).collect(),
            is_unmet: false,
            says_all,
            completeness: match id {
                Some(cell) => evaluation.behind(&[cell]),
                None => evaluation.rests_on(step),
            },
        }
    }
}
