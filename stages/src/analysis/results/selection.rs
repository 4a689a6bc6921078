//! The rows and cells that `where` leaves, and how many of those cells have a result.

use itertools::Itertools;
use knobwise_engine::{Cell, Completeness, Message, TABLE, Upstream};
use knobwise_expr::{Expr, Value};
use knobwise_frame::Values;
use knobwise_wording::{self as wording, message};

use super::input::Input;
use super::origins::Origins;
use super::{Filter, Findings, Named, STATISTICS, Selection, about, strs};

impl Selection {
    /// The rows of `input` that satisfy `where`. The step will group them by `grouping`.
    pub(super) fn select(
        cell: &Cell,
        filter: &Filter,
        input: Input,
        origins: Origins,
        grouping: &[String],
        named: Named,
    ) -> anyhow::Result<Self> {
        let Input { frame, label_columns, members: member_of_row, options, repetition, .. } = input;
        let members = cell.members();
        let keys: Vec<String> =
            frame.names()[..label_columns].iter().map(|&name| name.into()).collect();
        for &(parameter, columns) in named {
            columns
                .iter()
                .try_for_each(|column| frame.select(&[column]).map(drop))
                .map_err(|error| about(parameter, error))?;
        }
        frame.select(&strs(grouping))?;
        let condition = filter.r#where.as_deref();
        let mut rows = match condition {
            Some(condition) => {
                frame.rows_where(condition).map_err(|error| about("where", error))?
            }
            None => (0..frame.rows() as u32).collect(),
        };
        let mut notes = Vec::new();
        for (name, text) in condition.into_iter().flat_map(Expr::compared_texts) {
            if let Values::Text(entries) = frame.values(name)? {
                notes.extend(wording::note_on_absent(
                    name,
                    text,
                    entries.iter().flatten().map(|entry| &**entry),
                ));
            }
        }
        let is_present = |row: u32| members[member_of_row[row as usize]].is_present();
        if !rows.iter().any(|&row| is_present(row)) {
            let error = condition.map_or(Message::new("the input has no rows"), |condition| {
                let held = frame.describe_named_columns(condition);
                message!("where" => "`where` leaves no row of the input{held}")
            });
            return Err(error.into());
        }

        // A cell without results counts unless its labels alone show that `where` excludes it.
        let mut counts = vec![None; members.len()];
        (0..frame.rows())
            .filter(|&row| is_present(row as u32))
            .for_each(|row| counts[member_of_row[row]] = Some(false));
        rows.iter().for_each(|&row| counts[member_of_row[row as usize]] = Some(true));
        let counted = members.iter().zip(counts).filter(|(member, counts)| {
            counts.unwrap_or_else(|| {
                condition.is_none_or(|condition| may_satisfy(member, condition, &keys))
            })
        });
        let counted: Vec<_> = counted.collect();
        let empty_cells = counted
            .iter()
            .filter(|(member, counts)| member.is_present() && counts.is_none())
            .count();
        notes.extend(
            (empty_cells > 0)
                .then(|| message!("{empty_cells} of the cells that it reads have no rows")),
        );
        let completeness = completeness_of(counted.into_iter().map(|(member, _)| member))?;

        // A failed cell keeps its group in the table, as long as its labels say which that is.
        if !grouping.iter().all(|name| keys.contains(name)) {
            rows.retain(|&row| is_present(row));
        }
        let is_present = rows.iter().map(|&row| is_present(row)).collect();
        let row_key = members.iter().find_map(|member| member.kind().row_key);
        let is_table = members.iter().all(|member| *member.kind() == TABLE);
        let are_tables =
            members.iter().all(|member| [&TABLE, &STATISTICS].contains(&member.kind()));
        Ok(Self {
            frame: frame.take(&rows),
            keys: keys.into_iter().chain(options).chain(repetition.clone()).collect(),
            label_columns,
            row_key,
            repetition,
            is_from_file: is_table && origins.steps.is_empty(),
            is_untraced: are_tables && origins.steps.is_empty(),
            inferred_keys: Vec::new(),
            origins: origins.take(&rows),
            is_present,
            completeness,
            empty_cells,
            notes,
            named: named
                .iter()
                .flat_map(|&(parameter, columns)| {
                    columns.iter().map(move |column| (column.clone(), parameter))
                })
                .collect(),
        })
    }
}

/// The sweep columns that any of `members` has.
pub(crate) fn label_columns(members: &[Upstream]) -> Vec<String> {
    let names = members.iter().flat_map(Upstream::labels).map(|(name, _)| name);
    names.unique().map(Into::into).collect()
}

/// The members of a gather, but for those whose labels show that `where` excludes them.
pub(crate) fn chosen_members<'a>(cell: &'a Cell) -> anyhow::Result<Vec<Upstream<'a>>> {
    let mut members = cell.members();
    if let Some(condition) = cell.parameters::<Filter>()?.r#where {
        let columns = label_columns(&members);
        members.retain(|member| may_satisfy(member, &condition, &columns));
    }
    Ok(members)
}

fn may_satisfy(member: &Upstream, condition: &Expr, label_columns: &[String]) -> bool {
    let labels = member.labels();
    let value = |column: usize| {
        let label = labels.iter().find(|(name, _)| *name == label_columns[column]);
        label.map_or(Value::Null, |(_, value)| value.operand())
    };
    let parts =
        if let Expr::And(parts) = condition { parts } else { std::slice::from_ref(condition) };
    // A cell's labels do not say which of several steps it belongs to.
    let mut decidable = parts.iter().filter(|part| !part.names().contains(&"step"));
    decidable.all(|part| {
        part.bind(label_columns).map_or(true, |bound| bound.test(&value).unwrap_or(true))
    })
}

/// Tables of statistics pass on the cells that they rest on: those of the least complete one.
fn completeness_of<'a>(
    members: impl Iterator<Item = &'a Upstream<'a>>,
) -> anyhow::Result<Completeness> {
    let (mut own, mut inherited) = (Completeness::default(), Vec::new());
    for member in members {
        own.expected += 1;
        own.present += usize::from(member.is_present());
        if member.is_present() && *member.kind() == STATISTICS {
            inherited.push(member.load::<Findings>()?.completeness());
        }
    }
    let worst =
        inherited.into_iter().max_by_key(|each| (each.expected - each.present, each.expected));
    Ok(worst.filter(|_| own.is_whole()).unwrap_or(own))
}
