//! Which configurations a dataset holds.

use knobwise_data::Data;
use knobwise_space::Configurations;
use knobwise_wording::{Message, require};
use serde::{Deserialize, Serialize};

/// The order of the variants is part of the cache's format.
#[derive(Clone, Serialize, Deserialize)]
pub(super) enum Rows {
    All,
    Measured(Chosen),
    /// Some are not measured, or they set only some options.
    Listed(Configurations),
}

/// Ascending indexes as the gaps between them, which are small and compress well.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Chosen(Vec<u32>);

impl Chosen {
    fn new(mut indexes: Vec<u32>) -> Self {
        indexes.sort_unstable();
        for position in (1..indexes.len()).rev() {
            indexes[position] -= indexes[position - 1];
        }
        Self(indexes)
    }

    pub fn indexes(&self) -> Vec<u32> {
        let mut index = 0;
        let next = |gap: &u32| {
            index += gap;
            index
        };
        self.0.iter().map(next).collect()
    }
}

pub(super) fn is_complete(data: &Data, rows: &Configurations) -> bool {
    rows.options().len() == data.space().options().len()
}

pub(super) fn require_complete(data: &Data, rows: &Configurations) -> Result<(), Message> {
    require!(
        is_complete(data, rows),
        "this sample sets only some options";
        "complete it with `cartesian-join` first"
    );
    Ok(())
}

impl Rows {
    pub fn of(data: &Data, rows: Configurations) -> Self {
        let could_be_measured = data.target().is_some() && is_complete(data, &rows);
        match could_be_measured.then(|| rows.iter().map(|row| data.find(row)).collect()).flatten() {
            Some(indexes) => Self::Measured(Chosen::new(indexes)),
            None => Self::Listed(rows),
        }
    }
}
