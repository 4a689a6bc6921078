//! Standard deviations that a table states: in columns `NAME_sd`, or in a file of relative ones.

use foldhash::HashMap;
use itertools::Itertools;
use knobwise_space::{Configurations, RowIndex};
use knobwise_wording::{message, quoted, refuse, require};

use super::duplicates::holds_labels;
use super::runs::Recorded;
use super::share_of_rows;
use super::table::Table;
use crate::data::deviation_name;
use crate::sheet::{Column, Field};
use crate::{Result, Sheet};

/// For each column that has a column of its deviations, that one.
pub(crate) fn columns(sheet: &Sheet) -> HashMap<usize, usize> {
    let find = sheet.finder();
    let own = |column: &Column| find(&deviation_name(&column.name));
    sheet.columns.iter().enumerate().filter_map(|(at, column)| Some((at, own(column)?))).collect()
}

/// The absolute deviations of those `properties`, in the columns `measured`, that have any.
/// Each comes with the position of its property.
pub(super) fn read(
    properties: &[Recorded],
    measured: &[usize],
    file: Option<&Sheet>,
    table: &mut Table,
) -> Result<Vec<(usize, Recorded)>> {
    let file = file.map(|file| partners(file, measured, table).map(|rows| (file, rows)));
    let (file, stated) = (file.transpose()?, columns(&table.sheet));
    let (sheet, mut found) = (&table.sheet, Vec::new());
    for (position, (property, at)) in properties.iter().zip(measured).enumerate() {
        let own = stated.get(at).filter(|own| {
            !table.identifying.contains(own)
                && (!table.set_aside.contains(own) || table.is_further_property(**own))
        });
        let relative = file
            .as_ref()
            .and_then(|(file, rows)| Some((file, file.find(&sheet.columns[*at].name)?, rows)));
        let values = match (own, relative) {
            (Some(&own), Some((file, ..))) => refuse!(
                "deviations" => "both {} and the column {} give deviations",
                file.name(), quoted(&sheet.columns[own].name);
                "remove `deviations`, or `ignore` the column"
            ),
            // The study has it read as a property already.
            (Some(&own), None) if table.is_further_property(own) => continue,
            (Some(&own), None) => numbers(sheet, own, (0..sheet.rows() as u32).map(Some))?,
            (None, Some((file, at, rows))) => {
                let shares = numbers(file, at, rows.iter().copied())?;
                if position == 0 && 2 * shares.iter().filter(|&&it| it > 1.0).count() > rows.len() {
                    table.notes.push(message!(
                        "most deviations are larger than their values";
                        "`deviations` holds shares, such as 0.05 for 5%; absolute ones go in a column {}",
                        quoted(&deviation_name(&property.name))
                    ));
                }
                shares.iter().zip(&property.values).map(|(share, it)| share * it.abs()).collect()
            }
            (None, None) => continue,
        };
        let name = deviation_name(&property.name);
        found.push((position, Recorded { name, values, lists: Vec::new() }));
    }
    Ok(found)
}

/// NaN stands for a deviation that is not known.
fn numbers(sheet: &Sheet, at: usize, rows: impl Iterator<Item = Option<u32>>) -> Result<Vec<f64>> {
    let column = &sheet.columns[at];
    sheet.refuse_unreadable(column)?;
    let number = |row: usize| match column.field(row) {
        Field::Number(number) if number.is_finite() && number >= 0.0 => Ok(number),
        Field::Number(number) if !number.is_finite() => Ok(f64::NAN),
        Field::Missing => Ok(f64::NAN),
        _ => refuse!(
            "{}: the deviation is {}", sheet.place(row, column), quoted(column.text(row));
            "make it a plain number from 0, with no unit, or leave it empty"
        ),
    };
    rows.map(|row| row.map_or(Ok(f64::NAN), |row| number(row as usize))).collect()
}

#[derive(PartialEq, Eq, Hash)]
enum Key<'a> {
    Number(u64),
    Text(&'a str),
}

/// The fields of two columns as codes that are equal where the values are.
fn common_codes(own: &Column, theirs: &Column, is_literal: bool) -> [Vec<u32>; 2] {
    let mut known = HashMap::default();
    [own, theirs].map(|column| {
        let code = |(text, field): (_, &Field)| {
            let number = field.number().filter(|_| !is_literal);
            let key = number.map_or(Key::Text(text), |it| Key::Number((it + 0.0).to_bits()));
            let next = known.len() as u32;
            *known.entry(key).or_insert(next)
        };
        let codes = column.texts().iter().zip(&column.fields).map(code).collect_vec();
        column.codes().iter().map(|&field| codes[field as usize]).collect()
    })
}

/// The rows of the table and of `file`, over the columns that say which row is which.
fn keys(file: &Sheet, measured: &[usize], table: &Table) -> Result<[Configurations; 2]> {
    let (sheet, find, mut codes) = (&table.sheet, file.finder(), [Vec::new(), Vec::new()]);
    for (at, own) in sheet.columns.iter().enumerate().filter(|(at, _)| !measured.contains(at)) {
        let is_identifying = table.identifying.contains(&at);
        let Some(theirs) = find(&own.name) else {
            require!(
                !is_identifying || own.source > 0 || own.fields.len() == 1,
                "deviations" => "{}: found no column {} to tell its rows by", file.name(), quoted(&own.name);
                "give it the columns of the measurements"
            );
            continue;
        };
        let is_literal = table.is_context(at) || own.lookalike().is_some();
        let [ours, theirs] = common_codes(own, &file.columns[theirs], is_literal);
        // A column that `where` chose by holds the same values in both; a measured one does not.
        let is_shared = || {
            let theirs: foldhash::HashSet<_> = theirs.iter().collect();
            ours.iter().all(|code| theirs.contains(code))
        };
        let is_chosen = table.load.filter.iter().flat_map(|test| test.names());
        let is_chosen = { is_chosen }.any(|name| sheet.find(name) == Some(at));
        if is_identifying || (is_chosen && (holds_labels(own) || is_shared())) {
            codes[0].push(ours);
            codes[1].push(theirs);
        }
    }
    let [ours, theirs] = codes;
    Ok([(sheet, ours), (file, theirs)].map(|(of, it)| Configurations::from_columns(of.rows(), &it)))
}

/// For each row of the table, its row in `file`. Repeated rows pair up in their order.
fn partners(file: &Sheet, measured: &[usize], table: &mut Table) -> Result<Vec<Option<u32>>> {
    file.require(&table.sheet.columns[measured[0]].name, "target")
        .map_err(|error| error.about("deviations"))?;
    let [ours, theirs] = keys(file, measured, table)?;
    let index = RowIndex::new(&theirs);
    let by_first = |rows: &Configurations| {
        let firsts =
            rows.iter().zip(0..).filter_map(|(row, at)| Some((index.find(&theirs, row)?, at)));
        firsts.sorted_unstable().collect::<Vec<(u32, u32)>>()
    };
    let (all, mut partners) = (by_first(&theirs), vec![None; ours.len()]);
    for group in by_first(&ours).chunk_by(|one, next| one.0 == next.0) {
        let start = |first: u32| all.partition_point(|entry| entry.0 < first);
        let offered = &all[start(group[0].0)..start(group[0].0 + 1)];
        require!(
            offered.len() == 1 || offered.len() == group.len(),
            "deviations" => "{} and {} both fit {}",
            file.sources[0].place(offered[0].1 as usize), file.sources[0].line(offered[1].1 as usize),
            table.sheet.sources[0].place(group[0].1 as usize);
            "give both files the same rows, or name what tells them apart under `context`"
        );
        for (&(_, row), &(_, partner)) in group.iter().zip(offered.iter().cycle()) {
            partners[row as usize] = Some(partner);
        }
    }
    match partners.iter().filter(|partner| partner.is_none()).count() {
        0 => {}
        lacking if lacking == partners.len() => refuse!(
            "deviations" => "{}: no row has the options and the context of a measured one", file.name();
            "give both files the same rows"
        ),
        lacking => table.notes.push(message!(
            "the file of deviations lacks {}",
            share_of_rows(lacking, partners.len())
        )),
    }
    Ok(partners)
}
