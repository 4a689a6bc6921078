//! A file of configurations and a file of measurements, joined on a key.

use foldhash::{HashMap, HashSet};
use itertools::Itertools;

use knobwise_wording::{counted, listed, message, quoted, refuse};

use super::Load;
use super::table::{Fault, Faults, Table};
use crate::sheet::{Field, Role, check_size};
use crate::{Result, Sheet};

/// `7` and `7.0` are one key. Long integers are compared as text, since floats would merge them.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Key<'a> {
    Integer(i64),
    Text(&'a str),
}

fn key_of<'a>(sheet: &'a Sheet, columns: &[usize], row: usize) -> Vec<Key<'a>> {
    let part = |&at: &usize| match sheet.columns[at].field(row) {
        Field::Number(number) if knobwise_numeric::is_whole(number) => Key::Integer(number as i64),
        _ => Key::Text(sheet.columns[at].text(row)),
    };
    columns.iter().map(part).collect()
}

fn describe(sheet: &Sheet, columns: &[usize], row: usize) -> String {
    let key = columns.iter().map(|&at| sheet.columns[at].text(row)).join(", ");
    format!("{}: the key {}", sheet.place(row, &sheet.columns[columns[0]]), quoted(&key))
}

/// The file that has the target, or else the second, gives the rows; the other is looked up.
pub(super) fn join(load: &Load, mut sheets: Vec<Sheet>) -> Result<Table<'_>> {
    if sheets.len() == 1 && load.key.is_empty() {
        return Ok(Table::new(load, sheets.remove(0)));
    }
    let Ok([mut lookup, mut measured]) = <[Sheet; 2]>::try_from(sheets) else {
        refuse!(
            "measurements" => "`measurements` takes one file, or two that are joined on a `key`";
            "for files of further rows, name the `target` and a `context`"
        );
    };
    if load
        .target_name()
        .is_some_and(|target| measured.find(target).is_none() && lookup.find(target).is_some())
    {
        std::mem::swap(&mut lookup, &mut measured);
    }
    let (own_keys, lookup_keys) = key_columns(load, &measured, &lookup)?;
    for (sheet, keys) in [(&measured, &own_keys), (&lookup, &lookup_keys)] {
        keys.iter().try_for_each(|&at| sheet.refuse_damaged(&sheet.columns[at]))?;
    }
    check_size(&measured.name(), measured.rows(), measured.columns.len() + lookup.columns.len())?;

    let mut index = HashMap::default();
    for row in 0..lookup.rows() {
        if let Some(earlier) = index.insert(key_of(&lookup, &lookup_keys, row), row as u32) {
            refuse!(
                "key" => "{} is also in {}",
                describe(&lookup, &lookup_keys, row), lookup.sources[0].line(earlier as usize);
                "the file of configurations must hold each key once"
            );
        }
    }
    let mut faults = Faults::new(Fault::Unmatched, measured.rows());
    let mut partners = Vec::new();
    for row in 0..measured.rows() {
        match index.get(&key_of(&measured, &own_keys, row)) {
            Some(&partner) => partners.push(partner),
            None => faults.add(row, || {
                format!("{} is not in {}", describe(&measured, &own_keys, row), lookup.name())
            }),
        }
    }
    let mut table = Table::new(load, measured);
    table.settle(faults)?;
    let unused = lookup.rows() - partners.iter().unique().count();
    if unused > 0 {
        table.notes.push(message!(
            "the measurements lack {} of the file of configurations",
            counted(unused, "key")
        ));
    }

    // A single key is an id. Several are the options themselves.
    table.identifying.extend(own_keys.iter().exactly_one().ok());
    let own_keys = HashSet::from_iter(own_keys);
    for (at, column) in table.sheet.columns.iter_mut().enumerate() {
        if column.role == Role::Unknown && !own_keys.contains(&at) {
            column.role = Role::Property;
        }
    }
    lookup.take(&partners);
    let known: HashSet<String> = table.sheet.columns.iter().map(|own| own.name.clone()).collect();
    let lookup_keys = HashSet::from_iter(lookup_keys);
    for (at, mut column) in lookup.columns.into_iter().enumerate() {
        if !known.contains(&column.name) && !lookup_keys.contains(&at) {
            column.source = 1;
            table.sheet.columns.push(column);
        }
    }
    table.sheet.sources.extend(lookup.sources);
    Ok(table)
}

/// The key's columns in each of the two sheets.
fn key_columns(load: &Load, measured: &Sheet, lookup: &Sheet) -> Result<(Vec<usize>, Vec<usize>)> {
    let both = format!("{} and {}", measured.name(), lookup.name());
    let ignored =
        HashSet::from_iter(load.ignore.iter().map(String::as_str).filter_map(measured.finder()));
    let shared = measured.columns.iter().enumerate().filter(|(at, _)| !ignored.contains(at));
    let find = lookup.finder();
    let shared = shared.filter_map(|(at, column)| Some((at, find(&column.name)?))).collect_vec();
    let named = |name: &String| Ok((measured.require(name, "key")?, lookup.require(name, "key")?));
    let keys = if load.key.is_empty() {
        shared.clone()
    } else {
        load.key.iter().map(named).collect::<Result<_>>()?
    };
    if keys.is_empty() {
        refuse!(
            "key" => "{both} share no column to join on";
            "give the key one name in both, with `rename`"
        );
    }
    let known: HashSet<_> = keys.iter().collect();
    let clashes = shared
        .iter()
        .filter(|pair| !known.contains(pair))
        .map(|&(at, _)| &measured.columns[at].name);
    match listed(clashes) {
        names if names.is_empty() => Ok(keys.into_iter().unzip()),
        names => refuse!(
            "key" => "{both} both have {names}";
            "add to `key` or to `ignore` what they share"
        ),
    }
}
