//! Reading a step's results from the cache.

use anyhow::Result;
use knobwise_cache::Access;
use knobwise_engine::section::Reported;
use knobwise_engine::{Recipe, Statement};
use knobwise_frame::Frame;
use knobwise_runner::Filter;
use knobwise_wording::{Message, message, require};

use crate::notice::{Notice, Status};
use crate::remarks;
use crate::study::Study;

#[derive(Clone, Default)]
pub struct Query {
    /// Only the rows that satisfy it.
    pub condition: Option<String>,
    /// Each single run, in place of the averages of its configuration.
    pub single_runs: bool,
}

pub struct Shown {
    /// Sweep columns first. `None` if a result is lost.
    pub table: Option<Frame>,
    pub notices: Vec<Notice>,
    /// What the step has found, unless the query asks for only some rows or for single runs.
    pub statements: Vec<Statement>,
    /// What keeps the table from being whole.
    flaw: Option<Message>,
}

impl Shown {
    pub fn status(&self) -> Status {
        if self.flaw.is_none() { Status::Success } else { Status::Faults }
    }

    /// The table and its notices. It is an error if a cell has no result.
    pub fn whole(self) -> Result<(Frame, Vec<Notice>)> {
        match self.flaw {
            Some(flaw) => Err(flaw.into()),
            None => Ok((self.table.expect("a lost table has a flaw"), self.notices)),
        }
    }
}

impl Study {
    /// A step's cached results, sweep columns first. It is an error if a cell has none.
    pub fn table(&self, step: &str) -> Result<Frame> {
        Ok(self.show(step, &Query::default())?.whole()?.0)
    }

    /// Like [`Self::table`], but a cell without a result has a row whose `status` says why.
    pub fn show(&self, step: &str, query: &Query) -> Result<Shown> {
        let (step, query) = (self.project.step(step)?, query.clone());
        self.cancellable(move |study| study.read(step, &query))
    }

    fn read(&self, step: usize, query: &Query) -> Result<Shown> {
        let (project, step) = (&self.project, &self.project.graph.steps()[step]);
        let filter = Filter::new(step, query.condition.as_deref())?;
        let (cells, cache) = (&filter.cells, project.cache(Access::Inspect)?);
        self.note_other_overrides(&cache);
        let evaluation = project.as_last_run(&cache, cells);
        let table = match query.single_runs {
            true => evaluation.runs_table(cells),
            false => evaluation.table(cells),
        };
        let is_damaged = self.settings.observer.report_damage(&cache);
        let unknown = cells.iter().filter(|&&cell| evaluation.outcome(cell).is_none()).count();
        if cache.losses() > 0 || (is_damaged && unknown > 0) {
            let cure = match step.recipes.iter().any(Recipe::measures) {
                true => {
                    "restore the cache from a backup, or run the study to measure anew what is missing"
                }
                false => "run the study to recompute it",
            };
            let flaw = message!("a result of `{}` is lost", step.name; "{cure}");
            return Ok(Shown {
                table: None,
                notices: vec![Notice::error(flaw.clone())],
                statements: Vec::new(),
                flaw: Some(flaw),
            });
        }
        require!(
            unknown == 0 || unknown < cells.len(),
            "`{}` has no cached result for the study as it is now", step.name; "run the study first"
        );
        let (table, note) = filter.apply(table?)?;
        let mut notices = Vec::from_iter(note.map(Notice::note));
        notices.extend(remarks::notes(project, &evaluation, cells));
        let flaw = cells.iter().find_map(|&cell| {
            let fault = evaluation.fault(cell)?;
            Some(Message::new(fault).at(project.graph.describe(cell)))
        });
        if flaw.is_some() {
            let present = evaluation.completeness(cells.iter().copied()).present;
            notices.push(Notice::warning(message!(
                "only {present}/{} cells have a result",
                cells.len()
            )));
        }
        let statements = match query.condition.is_none() && !query.single_runs {
            true => Reported { evaluation: &evaluation, step }.statements()?,
            false => Vec::new(),
        };
        Ok(Shown { table: Some(table), notices, statements, flaw })
    }
}
