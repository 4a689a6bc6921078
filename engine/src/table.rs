//! The results of many cells as one table, sweep columns first.

use std::iter::repeat_n;
use std::ops::Range;

use itertools::Itertools;
use knobwise_cache::Key;
use knobwise_frame::{Column, Frame, Scalar, Stack};

use crate::artifact::untagged;
use crate::key::{self, Fingerprint};
use crate::{Cell, CellId, Evaluation, Outcome, Runs, Step, TABLE};

/// How many of the cells that a result should rest on have one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Completeness {
    pub present: usize,
    pub expected: usize,
}

impl Completeness {
    pub fn is_whole(self) -> bool {
        self.present == self.expected
    }
}

/// The results of some cells on top of each other.
pub struct Stacked {
    /// The sweep columns, then the results. A `step` column comes first if several steps are
    /// read. A failed cell has one row of its labels alone; an empty result has no row.
    pub frame: Frame,
    /// The number of leading columns that are labels.
    pub label_columns: usize,
    /// For each row, the position of its cell among them.
    pub origins: Vec<usize>,
}

impl Stacked {
    /// A result column with the name of a label fills in the rows that lack the label, as those of
    /// a file do. If the two differ in some row, it gets a trailing `_` instead.
    fn new(labels: &Frame, results: &Frame, origins: Vec<usize>) -> anyhow::Result<Self> {
        let (mut labels, mut results) = (labels.clone(), results.clone());
        let shared = labels.names().into_iter().filter(|name| results.has(name)).map(String::from);
        for name in shared.collect_vec() {
            let (label, result) = (labels.values(&name)?, results.values(&name)?);
            let merged = label.iter().zip(result.iter()).map(|pair| match pair {
                (Scalar::Null, entry) | (entry, Scalar::Null) => Some(entry),
                (label, result) => (label == result).then_some(label),
            });
            if let Some(entries) = merged.collect::<Option<Vec<_>>>() {
                labels = labels.updated(&Frame::new(vec![Column::new(&name, entries)])?)?;
                let others = results.names().into_iter().filter(|other| *other != name);
                results = results.select(&others.collect_vec())?;
            } else {
                let mut free = name.clone();
                while labels.has(&free) || results.has(&free) {
                    free.push('_');
                }
                results = results.renamed(&|own| if own == name { &free } else { own }.into())?;
            }
        }
        Ok(Self { frame: labels.beside(&results)?, label_columns: labels.names().len(), origins })
    }
}

/// The same with single runs in place of the results that have them.
pub struct StackedRuns {
    pub stacked: Stacked,
    /// For each row that is a run, its entry of [`Runs::identities`].
    pub identities: Vec<Option<u128>>,
}

impl Cell<'_> {
    /// The steps that a gather reads, each with the positions of its cells among the members.
    pub fn gathered_steps(&self) -> Vec<(&str, Range<usize>)> {
        let graph = self.evaluation.graph;
        let (members, mut end) = (graph.inputs(self.id).collect_vec(), 0);
        let steps = members.chunk_by(|&one, &next| graph.step_index(one) == graph.step_index(next));
        let step = |cells: &[CellId]| {
            end += cells.len();
            (graph.step_of(cells[0]).name.as_str(), end - cells.len()..end)
        };
        steps.map(step).collect()
    }

    /// Like [`Self::gathered`], for the members at these positions.
    pub fn gathered_part(&self, members: Range<usize>) -> anyhow::Result<Stacked> {
        self.evaluation.stack(&self.evaluation.graph.inputs(self.id).collect_vec()[members])
    }

    /// The same with single runs, as often as cells show them. `None` if no member has any.
    pub fn gathered_runs(&self, members: Range<usize>) -> anyhow::Result<Option<StackedRuns>> {
        self.evaluation.stack_runs(&self.evaluation.graph.inputs(self.id).collect_vec()[members])
    }
}

impl Evaluation<'_> {
    /// The results of `cells`. If any is absent or partial, a last column `status` says so, and
    /// an absent one has a row of its labels alone: a table with holes never passes as whole.
    pub fn table(&self, cells: &[CellId]) -> anyhow::Result<Frame> {
        self.table_start(cells, usize::MAX)
    }

    /// The same, but a result may be cut after `rows` rows.
    fn table_start(&self, cells: &[CellId], rows: usize) -> anyhow::Result<Frame> {
        self.with_statuses(cells, self.stack_start(cells, rows)?)
    }

    /// The single runs of `cells`, each under the labels of the first cell that shows it, with a
    /// `status` as in [`Self::table`]. A result without single runs gives its own rows.
    pub fn runs_table(&self, cells: &[CellId]) -> anyhow::Result<Frame> {
        let Some(StackedRuns { stacked, identities }) = self.stack_runs(cells)? else {
            return self.table(cells);
        };
        let mut seen = foldhash::HashSet::default();
        let is_new = |&row: &u32| identities[row as usize].is_none_or(|run| seen.insert(run));
        let rows: Vec<u32> = (0..identities.len() as u32).filter(is_new).collect();
        let origins = rows.iter().map(|&row| stacked.origins[row as usize]).collect();
        self.with_statuses(cells, Stacked { frame: stacked.frame.take(&rows), origins, ..stacked })
    }

    fn with_statuses(&self, cells: &[CellId], stacked: Stacked) -> anyhow::Result<Frame> {
        let Stacked { frame, origins, .. } = stacked;
        let statuses = self.statuses(cells);
        if statuses.iter().all(Option::is_none) {
            return Ok(frame);
        }
        let mut name = "status".to_owned();
        while frame.names().contains(&name.as_str()) {
            name.insert(0, '_');
        }
        let statuses = origins.iter().map(|&at| statuses[at].as_deref().unwrap_or("ok"));
        Ok(frame.with_columns(vec![Column::new(name, statuses)])?)
    }

    /// The first `rows` rows of the table, from no more results than that needs, and whether
    /// there may be more.
    pub fn table_head(&self, cells: Range<CellId>, rows: usize) -> anyhow::Result<(Frame, bool)> {
        let mut count = 1;
        loop {
            let table =
                self.table_start(&cells.clone().take(count).collect::<Vec<_>>(), rows + 1)?;
            if table.rows() > rows || count >= cells.len().min(16 * rows) {
                return Ok((table.head(rows), table.rows() > rows || count < cells.len()));
            }
            count *= 4;
        }
    }

    /// Changes whenever [`Self::table`] would, and reads no result.
    pub fn table_key(&self, cells: &[CellId]) -> Key {
        let content = key::of_table(self.graph, cells, |cell| self.output(cell));
        Fingerprint::new("statuses").add(&content).add(&self.statuses(cells)).finish()
    }

    /// The table without a `status`.
    pub fn stack(&self, cells: &[CellId]) -> anyhow::Result<Stacked> {
        self.stack_start(cells, usize::MAX)
    }

    fn stack_start(&self, cells: &[CellId], most: usize) -> anyhow::Result<Stacked> {
        self.stack_with(cells, most, &|_| None)
    }

    fn stack_runs(&self, cells: &[CellId]) -> anyhow::Result<Option<StackedRuns>> {
        let mut runs = foldhash::HashMap::default();
        for &cell in cells {
            if self.done(cell).is_some() && *self.graph.step_of(cell).kind != TABLE {
                runs.extend(self.artifact(cell)?.runs()?.map(|own| (cell, own)));
            }
        }
        if runs.is_empty() {
            return Ok(None);
        }
        let frame_of = &|cell| runs.get(&cell).map(|own: &Runs| own.frame.clone());
        let stacked = self.stack_with(cells, usize::MAX, frame_of)?;
        let mut identities = Vec::with_capacity(stacked.origins.len());
        for rows in stacked.origins.chunk_by(usize::eq) {
            let own = runs.get(&cells[rows[0]]);
            identities.extend((0..rows.len()).map(|row| Some(own?.identities[row])));
        }
        Ok(Some(StackedRuns { stacked, identities }))
    }

    /// `instead` may give a frame to stand for a cell's result.
    fn stack_with(
        &self,
        cells: &[CellId],
        most: usize,
        instead: &dyn Fn(CellId) -> Option<Frame>,
    ) -> anyhow::Result<Stacked> {
        let frame_of =
            |cell| instead(cell).map_or_else(|| self.artifact(cell)?.frame_start(most), Ok);
        // A lone result, such as a large file's, is shared instead of copied.
        if let &[cell] = cells
            && self.done(cell).is_some()
        {
            let (step, result) = (self.graph.step_of(cell), frame_of(cell)?);
            let labels = Frame::with_rows(1, step.labels.to_columns(&[cell - step.cells.start]))?;
            let rows = result.rows();
            return Stacked::new(&labels.take(&vec![0; rows]), &result, vec![0; rows]);
        }
        let (mut labels, mut results) = (Stack::default(), Stack::default());
        let mut origins = Vec::with_capacity(cells.len());
        let several_steps = self.graph.by_step(cells).nth(1).is_some();
        let mut position = 0;
        for (step, part) in self.graph.by_step(cells) {
            let first_row = origins.len();
            for &cell in part {
                match self.output(cell) {
                    None => results.push_empty_row(),
                    Some(output) if *step.kind == TABLE => {
                        results.push_encoded(
                            untagged::<Frame>(&self.cache.blob(&output)?).unwrap_or_default(),
                        )?;
                    }
                    Some(_) => results.push(&frame_of(cell)?),
                }
                origins.resize(results.rows(), position);
                position += 1;
            }
            let shown = origins[first_row..].iter().dedup();
            let shown = shown.map(|&at| cells[at] - step.cells.start).collect_vec();
            let name = several_steps
                .then(|| Column::new("step", shown.iter().map(|_| step.name.as_str())));
            labels.push_columns(
                shown.len(),
                name.into_iter().chain(step.labels.to_columns(&shown)).collect(),
            );
        }
        let rows_of_cells = (0..).zip(origins.chunk_by(usize::eq));
        let label_rows = rows_of_cells.flat_map(|(own, rows)| repeat_n(own, rows.len()));
        let labels = labels.finish()?.take(&label_rows.collect_vec());
        Stacked::new(&labels, &results.finish()?, origins)
    }

    /// What is amiss with each of `cells`, if anything.
    fn statuses(&self, cells: &[CellId]) -> Vec<Option<String>> {
        let gaps = self.gaps(cells);
        let partial = |Completeness { present, expected }: &Completeness| {
            format!("partial: rests on {present}/{expected} cells")
        };
        cells
            .iter()
            .map(|&cell| self.fault(cell).or_else(|| gaps.get(&cell).map(partial)))
            .collect()
    }

    /// Why a cell has no result, if it has none.
    pub fn fault(&self, cell: CellId) -> Option<String> {
        match self.outcome(cell) {
            Some(Outcome::Done { .. }) => None,
            Some(Outcome::Failed { message, .. }) => Some(format!("failed: {message}")),
            Some(Outcome::Blocked { by }) => {
                Some(format!("blocked: {} failed", self.graph.describe(*by)))
            }
            None => Some("not run".to_owned()),
        }
    }

    /// Among `cells` and those upstream, the ones whose results rest on a gather with holes, each
    /// with the first such gather's completeness.
    fn gaps(&self, cells: &[CellId]) -> foldhash::HashMap<CellId, Completeness> {
        let mut gaps = foldhash::HashMap::default();
        let own = self.graph.by_step(cells).map(|(_, cells)| self.graph.step_index(cells[0]));
        for (step, is_behind) in self.graph.steps().iter().zip(self.graph.steps_behind(own)) {
            if !is_behind || (!step.gathers && gaps.is_empty()) {
                continue;
            }
            for cell in step.cells.clone().filter(|&cell| self.done(cell).is_some()) {
                let own = Some(self.completeness(self.graph.inputs(cell)))
                    .filter(|completeness| !completeness.is_whole());
                let gap = own.or_else(|| {
                    self.graph.inputs(cell).find_map(|input| gaps.get(&input).copied())
                });
                gaps.extend(gap.map(|completeness| (cell, completeness)));
            }
        }
        gaps
    }

    /// The step's own cells if some lack a result. Otherwise, what those cells rest on.
    pub fn rests_on(&self, step: &Step) -> Completeness {
        let own = self.completeness(step.cells.clone());
        if own.is_whole() { self.behind(&step.cells.clone().collect_vec()) } else { own }
    }

    /// For some cells of one step: a gather with holes among them or upstream. Without one, the
    /// cells that they gather, or else themselves.
    pub(crate) fn behind(&self, cells: &[CellId]) -> Completeness {
        let (gaps, graph) = (self.gaps(cells), self.graph);
        let gap = cells.iter().find_map(|cell| gaps.get(cell).copied());
        gap.unwrap_or_else(|| match cells.first().is_some_and(|&it| graph.step_of(it).gathers) {
            true => self.completeness(cells.iter().flat_map(|&it| graph.inputs(it)).unique()),
            false => self.completeness(cells.iter().copied()),
        })
    }

    pub fn completeness(&self, cells: impl IntoIterator<Item = CellId>) -> Completeness {
        cells.into_iter().fold(Completeness::default(), |so_far, cell| Completeness {
            present: so_far.present + usize::from(self.done(cell).is_some()),
            expected: so_far.expected + 1,
        })
    }
}
