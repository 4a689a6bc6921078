//! The options of a table that has no model.

use std::collections::BTreeMap;

use itertools::Itertools;
use knobwise_expr::spelling::{listed, quoted};
use knobwise_space::{ConfigOption, Configurations, Domain, Space, fold_one_hot};
use unicode_normalization::UnicodeNormalization;

use super::table::{Fault, Faults, Table};
use super::{Load, suspects};
use crate::error::bail;
use crate::sheet::{Cell, Column, Occurring, Role, tidy};
use crate::{Result, Sheet};

/// Sets the table's configurations, and returns a space that has their options and no rows yet.
pub(super) fn read_options(load: &Load, target: usize, table: &mut Table) -> Result<Space> {
    let chosen: Vec<(usize, String)> = match &load.options {
        Some(names) => {
            let find =
                |name: &String| Ok((table.sheet.require(name, "options")?, tidy(name).into()));
            names.iter().map(find).collect::<Result<_>>()?
        }
        None => infer(target, table)?
            .into_iter()
            .map(|at| (at, table.sheet.columns[at].name.clone()))
            .collect(),
    };
    let chosen = chosen.into_iter().unique_by(|(at, _)| *at).collect_vec();
    if let Some((_, name)) =
        chosen.iter().find(|(at, _)| *at == target || table.set_aside.contains(at))
    {
        bail!("`options` names {}, but so does `target` or `ignore`; keep one", quoted(name));
    }
    if chosen.is_empty() {
        bail!(
            "{}: no column is left to be an option; name some with `options`",
            table.sheet.name()
        );
    }

    let mut faults = Faults::new(Fault::Unreadable, table.sheet.rows());
    for &(at, _) in &chosen {
        find_faults(&table.sheet, &table.sheet.columns[at], &mut faults)?;
    }
    table.settle(faults)?;
    let (mut options, mut codes, mut levels) = (Vec::new(), Vec::new(), Vec::new());
    for (at, name) in chosen {
        let (domain, of_codes) = domain_and_levels(&table.sheet, &table.sheet.columns[at])?;
        table.notes.extend(note_on_words(&name, &table.sheet.columns[at]));
        options.push(ConfigOption::new(name, domain));
        codes.push(table.sheet.columns[at].codes());
        levels.push(of_codes);
        table.identifying.push(at);
    }
    let mut rows = Configurations::from_columns(table.sheet.rows(), &codes);
    rows.recode(&levels);
    let is_numbered =
        |option: &ConfigOption| option.name.contains(|char: char| char.is_ascii_digit());
    let (options, rows) = if options.iter().any(is_numbered) || !load.keep_binary.is_empty() {
        fold_one_hot(options, &rows, &load.keep_binary)?
    } else {
        (options, rows)
    };
    let space = Space::from_rows(options, &Configurations::new(rows.options().to_vec()));
    table.rows = Some(rows);
    Ok(space)
}

/// Every column that has no other part, unless one of them may not be an option.
fn infer(target: usize, table: &mut Table) -> Result<Vec<usize>> {
    let sheet = &table.sheet;
    let mut candidates = table
        .free_columns()
        .filter(|&at| at != target && sheet.columns[at].role != Role::Property)
        .collect_vec();
    let mut empty = Vec::new();
    candidates.retain(|&at| {
        match (&sheet.columns[at].name, &sheet.columns[at].occurring().take(2).collect_vec()[..]) {
            (name, [only]) if only.cell == Cell::Missing => {
                empty.push(name);
                false
            }
            (name, [_]) => !suspects::is_label(name),
            _ => true,
        }
    });
    suspects::refuse_among(&candidates, sheet)?;
    if !empty.is_empty() {
        table.notes.push(format!("left out the empty columns {}", listed(empty)));
    }
    Ok(candidates)
}

fn is_finite(value: &Occurring) -> bool {
    value.cell.number().is_some_and(f64::is_finite)
}

/// Empty cells, and a stray word among numbers, which would turn the whole option into text.
/// A word that is common there, such as `auto`, is a value.
fn find_faults(sheet: &Sheet, column: &Column, faults: &mut Faults) -> Result<()> {
    sheet.refuse_ambiguous(column)?;
    let values = column.occurring().collect_vec();
    let numbers: usize =
        values.iter().filter(|value| is_finite(value)).map(|value| value.rows).sum();
    let words: usize =
        values.iter().filter(|value| value.cell == Cell::Text).map(|value| value.rows).sum();
    let is_textual = words > 0 && (words > numbers || (words > 1 && words * 20 > sheet.rows()));
    let is_faulty = |text: &str, cell: Cell| {
        if is_textual { text.is_empty() } else { !cell.number().is_some_and(f64::is_finite) }
    };
    if !values.iter().any(|value| is_faulty(value.text, value.cell)) {
        return Ok(());
    }
    for row in column.map(is_faulty).iter().positions(|&faulty| faulty) {
        faults.add(row, || match column.text(row) {
            "" => format!("{}: the option has no value", sheet.place(row, column)),
            text => format!(
                "{}: found {} where the other rows have numbers",
                sheet.place(row, column),
                quoted(text)
            ),
        });
    }
    Ok(())
}

fn note_on_words(name: &str, column: &Column) -> Option<String> {
    let words = || column.occurring().filter(|value| !is_finite(value));
    (1..column.occurring().filter(is_finite).count()).contains(&words().count()).then(|| {
        format!(
            "{} holds {} among numbers, so its values have no order; to give them one, put a number in its place",
            quoted(name),
            listed(words().map(|value| value.text))
        )
    })
}

/// The option's values, and the level that each code of the column stands for.
fn domain_and_levels(sheet: &Sheet, column: &Column) -> Result<(Domain, Vec<u32>)> {
    let values = column.occurring().collect_vec();
    if values.iter().all(is_finite) && !column.names_releases() {
        let numbers = values.iter().filter_map(|value| value.cell.number());
        if numbers.clone().all(|number| number == 0.0 || number == 1.0) {
            return Ok((
                Domain::Binary,
                column.lookup(|_, cell| u32::from(cell.number() == Some(1.0))),
            ));
        }
        let domain = Domain::numeric(numbers);
        let Domain::Numeric(sorted) = &domain else { unreachable!("it was made numeric") };
        let levels = column
            .lookup(|_, cell| sorted.partition_point(|&value| Some(value) < cell.number()) as u32);
        return Ok((domain, levels));
    }

    let mut spellings = BTreeMap::new();
    // Short values such as `-o` and `-O` differ on purpose.
    for value in values.iter().filter(|value| value.text.len() > 2) {
        if let Some(other) = spellings.insert(
            value.text.trim_end_matches('.').nfkc().collect::<String>().to_lowercase(),
            value,
        ) {
            bail!(
                "{}: {} is spelled {} in {}; spell it one way or, if they differ, list both in a `model`",
                sheet.place(value.first_row, column),
                quoted(value.text),
                quoted(other.text),
                sheet.sources[column.source].line(other.first_row),
            );
        }
    }
    let labels = values.iter().map(|value| value.text.to_owned()).sorted().collect_vec();
    let levels =
        column.lookup(|text, _| labels.partition_point(|label| label.as_str() < text) as u32);
    Ok((Domain::Categorical(labels), levels))
}
