//! The sweep values that tell a step's cells apart. They name a cell to people and across runs.

use knobwise_frame::{Column, Scalar, Values};
use serde::{Deserialize, Serialize};

/// A row for each cell, and a column for each sweep key of its step or of one upstream.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Labels {
    pub columns: Vec<LabelColumn>,
    pub cells: usize,
    /// Row by row, each an index into its column's `values`.
    pub codes: Vec<u32>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LabelColumn {
    /// `step.key`
    pub name: String,
    /// The first is null, for cells whose grid lacks the key.
    pub values: std::sync::Arc<Values>,
}

impl Labels {
    pub fn row(&self, cell: usize) -> &[u32] {
        &self.codes[cell * self.columns.len()..][..self.columns.len()]
    }

    pub fn position(&self, name: &str) -> Option<usize> {
        self.columns.iter().position(|column| column.name == name)
    }

    /// The labels that a cell has.
    pub fn of(&self, cell: usize) -> impl Iterator<Item = (&str, Scalar)> {
        let labels = self.columns.iter().zip(self.row(cell)).filter(|(_, code)| **code != 0);
        labels.map(|(column, &code)| (column.name.as_str(), column.values.get(code as usize)))
    }

    /// Such as `data.system=x264, drawn.seed=3`.
    pub fn describe(&self, cell: usize) -> String {
        self.of(cell).map(|(name, value)| format!("{name}={value}")).collect::<Vec<_>>().join(", ")
    }

    /// One column, with a row for each of `cells`.
    pub fn to_column(&self, position: usize, cells: &[usize]) -> Column {
        let LabelColumn { name, values } = &self.columns[position];
        let codes = cells.iter().map(|&cell| self.row(cell)[position] as usize);
        Column { name: name.clone(), values: values.take(codes) }
    }

    pub fn to_columns(&self, cells: &[usize]) -> Vec<Column> {
        (0..self.columns.len()).map(|position| self.to_column(position, cells)).collect()
    }
}
