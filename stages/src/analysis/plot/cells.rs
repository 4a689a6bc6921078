//! Figures that show whole results, such as models, with a panel or more for each cell.

use anyhow::Result;
use knobwise_engine::{Cell, Completeness, Condition, Decode, Handle, Type, parameters};
use knobwise_frame::{Column, Frame, Scalar, Stack};
use knobwise_wording::require;

use crate::analysis::results::{Names, chosen_members, label_columns};

const MOST_CELLS: usize = 24;

type SweepValues<'a> = Vec<(&'a str, Scalar)>;

/// Some cells' results, each with the words that tell it from the others.
pub struct Shown<T> {
    pub(super) cells: Vec<(String, Handle<T>)>,
    pub(super) completeness: Completeness,
}

parameters! {
    pub(super) struct Chosen {
        r#where: Option<Condition> = Type::Expression.about("Keeps only the cells whose sweep columns satisfy it.").filtering_rows(),
        pub names: Option<Names> = Names::param(),
    }
}

impl<T: Decode> Shown<T> {
    /// Each result comes with its sweep values, of which those that vary make its title.
    pub fn new(
        cells: Vec<(SweepValues, Handle<T>)>,
        completeness: Completeness,
        names: &Names,
    ) -> Result<Self> {
        let mut labels = Stack::default();
        for (own, _) in &cells {
            labels.push_columns(
                1,
                own.iter().map(|(name, value)| Column::new(*name, [value.clone()])).collect(),
            );
        }
        let mut columns = labels.finish()?.columns();
        columns.retain(|column| column.values.iter().any(|value| value != column.values.get(0)));
        let varying: Vec<String> = columns.iter().map(|column| column.name.clone()).collect();
        let levels = names.levels(&Frame::with_rows(cells.len(), columns)?, &varying)?;
        let title = |&code: &usize| match &levels.names[code] {
            _ if varying.is_empty() => String::new(),
            name if levels.ordered => format!("{} = {name}", levels.label),
            name => name.clone(),
        };
        let results = cells.into_iter().map(|(_, result)| result);
        Ok(Self { cells: levels.codes.iter().map(title).zip(results).collect(), completeness })
    }

    /// The members of a gather that pass `where`.
    pub(super) fn gathered(cell: &Cell, chosen: &Chosen) -> Result<Self> {
        if let Some(condition) = &chosen.r#where {
            let columns = label_columns(&cell.members());
            for name in condition.names() {
                require!(
                    columns.iter().any(|column| column == name),
                    "where" => "this figure shows whole cells, so `where` can use only sweep columns, and not `{name}`"
                );
            }
        }
        let mut members = chosen_members(cell)?;
        let expected = members.len();
        members.retain(|member| member.is_present());
        require!(!members.is_empty(), "where" => "no cell of the input has a result and satisfies `where`");
        require!(
            members.len() <= MOST_CELLS,
            "where" => "{} cells are more than the {MOST_CELLS} that this figure can show",
            members.len();
            "choose some with `where`"
        );
        let cells = members
            .iter()
            .map(|member| Ok((member.labels(), member.load()?)))
            .collect::<Result<_>>()?;
        Self::new(
            cells,
            Completeness { present: members.len(), expected },
            &chosen.names.clone().unwrap_or_default(),
        )
    }
}
