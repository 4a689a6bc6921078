//! Figures that show whole results, such as models, with a panel or more for each cell.

use anyhow::{Result, ensure};
use knobwise_engine::{Cell, Completeness, Decode, Handle, Param, Type};
use knobwise_frame::{Column, Frame, Scalar, Stack};

use super::Style;
use crate::analysis::results::{Names, chosen_members, label_columns};

const MOST_CELLS: usize = 24;

type SweepValues<'a> = Vec<(&'a str, Scalar)>;

/// Some cells' results, each with the words that tell it from the others.
pub struct Shown<T> {
    pub(super) cells: Vec<(String, Handle<T>)>,
    pub(super) coverage: Completeness,
}

pub(super) fn params(numeric: &'static [&'static str]) -> Vec<Param> {
    let condition = Param::new(
        "where",
        Type::Expression,
        "Keeps only the cells whose sweep columns satisfy it.",
    );
    [condition, Names::param()].into_iter().chain(Style::params(numeric)).collect()
}

impl<T: Decode> Shown<T> {
    /// Each result comes with its sweep values, of which those that vary make its title.
    pub fn new(
        cells: Vec<(SweepValues, Handle<T>)>,
        coverage: Completeness,
        names: &Names,
    ) -> Result<Self> {
        let mut labels = Stack::default();
        for (own, _) in &cells {
            labels.push_columns(
                1,
                own.iter().map(|(name, value)| Column::new(*name, [value.clone()])).collect(),
            );
        }
        let mut columns = labels.into_columns();
        columns.retain(|column| column.values.iter().any(|value| value != column.values.get(0)));
        let varying: Vec<String> = columns.iter().map(|column| column.name.clone()).collect();
        let levels = names.levels(&Frame::with_rows(cells.len(), columns)?, &varying)?;
        let title = |&code: &usize| match &levels.names[code] {
            _ if varying.is_empty() => String::new(),
            name if levels.ordered => format!("{} = {name}", levels.label),
            name => name.clone(),
        };
        let results = cells.into_iter().map(|(_, result)| result);
        Ok(Self { cells: levels.codes.iter().map(title).zip(results).collect(), coverage })
    }

    /// The members of a gather that pass `where`.
    pub(super) fn gathered(cell: &Cell) -> Result<Self> {
        if let Some(condition) = cell.params.expression("where") {
            let columns = label_columns(&cell.members());
            for name in condition.names() {
                ensure!(
                    columns.iter().any(|column| column == name),
                    "this figure shows whole cells, so `where` can use only sweep columns, and not `{name}`"
                );
            }
        }
        let mut members = chosen_members(cell);
        let expected = members.len();
        members.retain(|member| member.is_present());
        ensure!(!members.is_empty(), "no cell of the input has a result and satisfies `where`");
        ensure!(
            members.len() <= MOST_CELLS,
            "{} cells are more than the {MOST_CELLS} that this figure can show; choose some with `where`",
            members.len()
        );
        let cells = members
            .iter()
            .map(|member| Ok((member.labels(), member.load()?)))
            .collect::<Result<_>>()?;
        Self::new(cells, Completeness { present: members.len(), expected }, &Names::of(cell.params))
    }
}
