//! Which cells of its inputs each cell of a step reads.
//!
//! Two cells descend from the same cell of a step exactly when they agree in that step's sweep
//! columns, so pairing is a natural join on the columns that both have. The compiler refuses the
//! one exception, a step that only some cells of an input descend from.

use foldhash::HashMap;
use indexmap::IndexMap;
use knobwise_engine::{CellId, Step};

/// A compiled step, and which sweep key each of its label columns is.
#[derive(Clone, Copy)]
pub(crate) struct Input<'a> {
    pub step: &'a Step,
    pub columns: &'a [usize],
}

impl Input<'_> {
    fn codes(&self, cell: CellId) -> &[u32] {
        self.step.labels.row(cell - self.step.cells.start)
    }
}

/// The cells that a step would have without a sweep of its own.
pub(crate) struct Rows {
    pub columns: Vec<usize>,
    codes: Vec<u32>,
    inputs: Vec<CellId>,
    /// Where each row's inputs start, and where the last one's end.
    bounds: Vec<usize>,
}

impl Rows {
    fn empty(columns: Vec<usize>) -> Self {
        Self { columns, codes: Vec::new(), inputs: Vec::new(), bounds: vec![0] }
    }

    fn push(&mut self, codes: &[u32], inputs: impl IntoIterator<Item = CellId>) {
        self.codes.extend(codes);
        self.inputs.extend(inputs);
        self.bounds.push(self.inputs.len());
    }

    /// For a step that takes the sweeps of further steps, but not their results.
    pub fn keep_inputs(&mut self, count: usize) {
        self.inputs = (0..self.len()).flat_map(|row| &self.inputs(row)[..count]).copied().collect();
        self.bounds = (0..self.bounds.len()).map(|row| row * count).collect();
    }

    pub fn len(&self) -> usize {
        self.bounds.len() - 1
    }

    pub fn codes(&self, row: usize) -> &[u32] {
        &self.codes[row * self.columns.len()..][..self.columns.len()]
    }

    pub fn inputs(&self, row: usize) -> &[CellId] {
        &self.inputs[self.bounds[row]..self.bounds[row + 1]]
    }

    /// One row for each way to take a cell of every input. `None` if there are over `limit`.
    pub fn paired(inputs: &[Input], limit: usize) -> Option<Self> {
        let mut rows = Self::empty(Vec::new());
        rows.push(&[], []);
        for &input in inputs {
            let mut columns = rows.columns.clone();
            let partners = Partners::new(&rows.columns, input, &mut columns);
            let count: usize = (0..rows.len()).map(|row| partners.of(rows.codes(row)).len()).sum();
            if count > limit {
                return None;
            }
            let mut codes = vec![0; columns.len()];
            let mut joined = Self::empty(columns);
            for row in 0..rows.len() {
                codes[..rows.columns.len()].copy_from_slice(rows.codes(row));
                for &cell in partners.of(rows.codes(row)) {
                    partners.copy_labels(cell, &mut codes);
                    joined.push(&codes, rows.inputs(row).iter().copied().chain([cell]));
                }
            }
            rows = joined;
        }
        Some(rows)
    }

    /// One row for each combination of the columns `by`, which all inputs must have.
    pub fn grouped(inputs: &[Input], by: Vec<usize>) -> Self {
        let mut groups: IndexMap<Vec<u32>, Vec<CellId>> = IndexMap::new();
        for input in inputs {
            let picked: Vec<_> = by
                .iter()
                .filter_map(|column| input.columns.iter().position(|c| c == column))
                .collect();
            for cell in input.step.cells.clone() {
                groups.entry(pick(input.codes(cell), &picked)).or_default().push(cell);
            }
        }
        let mut rows = Self::empty(by);
        groups.into_iter().for_each(|(codes, cells)| rows.push(&codes, cells));
        rows
    }
}

pub(crate) fn pick(codes: &[u32], positions: &[usize]) -> Vec<u32> {
    positions.iter().map(|&position| codes[position]).collect()
}

/// Finds the cells of one input that pair up with a row.
pub(crate) struct Partners<'a> {
    input: Input<'a>,
    /// The positions in a row of the columns that the input has too.
    shared: Vec<usize>,
    cells: HashMap<Vec<u32>, Vec<CellId>>,
    /// For each of the input's columns, its position in a joined row.
    targets: Vec<usize>,
}

impl<'a> Partners<'a> {
    /// Adds the input's columns to `joined`, as far as it lacks them.
    pub fn new(row_columns: &[usize], input: Input<'a>, joined: &mut Vec<usize>) -> Self {
        let in_both =
            |(theirs, column)| Some((row_columns.iter().position(|ours| ours == column)?, theirs));
        let (shared, theirs): (Vec<_>, Vec<_>) =
            input.columns.iter().enumerate().filter_map(in_both).unzip();
        let mut cells: HashMap<_, Vec<_>> = HashMap::default();
        for cell in input.step.cells.clone() {
            cells.entry(pick(input.codes(cell), &theirs)).or_default().push(cell);
        }
        let mut target = |column: &usize| {
            joined.iter().position(|other| other == column).unwrap_or_else(|| {
                joined.push(*column);
                joined.len() - 1
            })
        };
        Self { input, shared, cells, targets: input.columns.iter().map(&mut target).collect() }
    }

    pub fn of(&self, row: &[u32]) -> &[CellId] {
        self.cells.get(&pick(row, &self.shared)).map_or(&[], Vec::as_slice)
    }

    pub fn copy_labels(&self, cell: CellId, joined: &mut [u32]) {
        for (&target, &code) in self.targets.iter().zip(self.input.codes(cell)) {
            joined[target] = code;
        }
    }
}
