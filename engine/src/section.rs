//! How a stage appears among the findings of the report.
//!
//! ```
//! use knobwise_engine::Declaration;
//! use knobwise_engine::section::{Part, Section};
//!
//! static SECTION: Section = Section::new(5, |step| {
//!     step.by_cell(&step.done(), |cell| {
//!         let rows = step.evaluation.artifact(cell)?.frame()?.rows();
//!         Ok(vec![Part::Sentence(format!("{rows} configurations were tried."))])
//!     })
//! });
//! let declaration = Declaration::new("try", "Tries configurations.").reported(&SECTION);
//! ```

use anyhow::Result;
use itertools::Itertools;
use knobwise_figures::{Figure, Table};

use crate::{CellId, Evaluation, Step};

/// Of a step whose cells are shown one by one.
const MOST_CELLS: usize = 16;
/// Of a step whose figures read all rows of its data.
pub const MOST_EXAMPLES: usize = 8;
/// Of a table that the report holds whole.
pub const MOST_ROWS: usize = 5000;

/// What a stage shows for each of its steps that has a result.
pub struct Section {
    /// Lower ones stand first. The built-in ones run from 1 for `expect` to 110, with 10 for `rank`.
    pub order: u32,
    /// What kind of finding it is, such as `Ranking`. Without one, the stage's name stands there.
    pub title: Option<&'static str>,
    /// It is shown only if no other section is.
    pub is_last_resort: bool,
    /// A step without parts is left out.
    pub parts: fn(Reported) -> Result<Vec<Part>>,
}

impl Section {
    pub const fn new(order: u32, parts: fn(Reported) -> Result<Vec<Part>>) -> Self {
        Self { order, title: None, is_last_resort: false, parts }
    }

    pub const fn titled(self, title: &'static str) -> Self {
        Self { title: Some(title), ..self }
    }

    pub const fn last_resort(self) -> Self {
        Self { is_last_resort: true, ..self }
    }
}

/// The report escapes all text, and cuts what exceeds its limits.
pub enum Part {
    Heading(String),
    /// A finding in words.
    Sentence(String),
    /// Small print.
    Remark(String),
    /// All rows of a table, which the reader can then sort and filter.
    Table(Table),
    /// The first rows of a longer one.
    Excerpt(Table),
    Figure(Figure),
    /// The content of a file, such as a script.
    Listing {
        title: String,
        text: String,
    },
}

impl Part {
    pub fn not_shown(reason: &anyhow::Error) -> Self {
        Self::Remark(format!("Not shown: {reason:#}."))
    }
}

/// The step that a section is about.
#[derive(Clone, Copy)]
pub struct Reported<'a> {
    pub evaluation: &'a Evaluation<'a>,
    pub step: &'a Step,
}

impl Reported<'_> {
    /// The cells that have a result.
    pub fn done(self) -> Vec<CellId> {
        self.step.cells.clone().filter(|&cell| self.evaluation.done(cell).is_some()).collect()
    }

    /// All cells of a small step. Of a large one, the first for each data set.
    pub fn examples(self) -> Vec<CellId> {
        let (cells, graph) = (self.done(), self.evaluation.graph);
        if cells.len() <= MOST_EXAMPLES {
            return cells;
        }
        let source = |&cell: &CellId| {
            std::iter::successors(Some(cell), |&cell| graph.inputs(cell).next()).last()
        };
        cells.into_iter().unique_by(source).take(MOST_EXAMPLES).collect()
    }

    /// The parts of each of `cells`, under its labels.
    pub fn by_cell(
        self,
        cells: &[CellId],
        parts_of: impl Fn(CellId) -> Result<Vec<Part>>,
    ) -> Result<Vec<Part>> {
        let (mut parts, all) = (Vec::new(), &self.step.cells);
        for &cell in cells.iter().take(MOST_CELLS) {
            if all.len() > 1 {
                parts.push(Part::Heading(self.step.labels.describe(cell - all.start)));
            }
            parts.extend(parts_of(cell)?);
        }
        let shown = cells.len().min(MOST_CELLS);
        if shown < all.len() {
            parts.push(Part::Remark(format!("Shown: {shown} of the step's {} cells.", all.len())));
        }
        Ok(parts)
    }

    /// What cannot be made gives way to a remark with the reason. Damage to the cache stays an
    /// error, so that the run recomputes what was lost.
    pub fn attempt<T>(self, make: impl FnOnce() -> Result<T>) -> Result<Result<T, Part>> {
        let losses = self.evaluation.cache.losses();
        match make() {
            Err(error) if self.evaluation.cache.losses() == losses => {
                Ok(Err(Part::not_shown(&error)))
            }
            made => made.map(Ok),
        }
    }

    /// A figure, or the reason why it cannot be drawn.
    pub fn figure(self, draw: impl FnOnce() -> Result<Figure>) -> Result<Part> {
        Ok(self.attempt(draw)?.map_or_else(|reason| reason, Part::Figure))
    }
}
