//! Where a row was measured: a release, a workload or a machine. It becomes the last options.

use foldhash::{HashMap, HashSet};
use itertools::Itertools;
use knobwise_space::{Configurations, Space};
use knobwise_wording::{listed, message, quoted, refuse, require, suggestion};

use super::table::{Fault, Faults, Table};
use super::values::two_spellings;
use crate::Result;
use crate::sheet::{Column, tidy};

/// Finds the columns of the context, and keeps them from becoming options.
pub(super) fn set_aside(table: &mut Table, model: Option<&Space>) -> Result<()> {
    let (load, sheet) = (table.load, &table.sheet);
    let columns = sheet.require_all(&load.context, "context")?;
    let target = load.target_name().and_then(|name| sheet.find(name));
    let options = sheet.require_all(load.options.as_deref().unwrap_or_default(), "options")?;
    for (&at, name) in columns.iter().zip(&load.context) {
        require!(
            !table.set_aside.contains(&at) && !options.contains(&at) && Some(at) != target,
            "context" => "`context` names {}, but so does `options`, `target`, `properties` or `ignore`", quoted(name);
            "keep one"
        );
        let is_its_column = |option: &str| option == tidy(name) || option == sheet.columns[at].name;
        require!(
            !model.is_some_and(|model| model.given_names().any(is_its_column)),
            "context" => "the context {} is an option of the model", quoted(name);
            "remove it from one of them"
        );
        sheet.refuse_damaged(&sheet.columns[at])?;
    }
    for (name, _) in &load.order {
        if !sheet.find(name).is_some_and(|at| columns.contains(&at)) {
            let error = message!("order" => "`order` names {}, which is no context", quoted(name));
            return Err(error.advise(suggestion(name, &load.context)));
        }
    }
    let named = columns.into_iter().zip(load.context.iter().map(|name| tidy(name).into()));
    table.context = named.unique_by(|it| it.0).collect();
    table.set_aside.extend(table.context.iter().map(|(at, _)| at));
    Ok(())
}

/// A row must say where it was measured.
pub(super) fn require_values(table: &mut Table) -> Result<()> {
    let sheet = &table.sheet;
    let mut faults = Faults::new(Fault::NoContext, sheet.rows());
    for column in table.context.iter().map(|(at, _)| &sheet.columns[*at]) {
        for row in column.map(|text, _| text.is_empty()).iter().positions(|&empty| empty) {
            faults.add(row, || format!("{}: the context has no value", sheet.place(row, column)));
        }
    }
    table.settle(faults)
}

/// Adds the context to the table's configurations, and returns `space` with it.
pub(super) fn append(space: Space, table: &mut Table) -> Result<Space> {
    if table.context.is_empty() {
        return Ok(space);
    }
    let rows = table.configurations();
    let mut levels = (0..rows.options().len()).map(|at| rows.column(at).collect()).collect_vec();
    let (mut context, mut notes) = (Vec::new(), Vec::new());
    for (at, name) in &table.context {
        let column = &table.sheet.columns[*at];
        let values = ordered_values(*at, table)?;
        let level: HashMap<&str, u32> = values.iter().copied().zip(0..).collect();
        levels.push(column.map(|text, _| level.get(text).copied().unwrap_or_default()));
        context.push((name.clone(), values.into_iter().map(String::from).collect()));
        notes.extend(note_on_spellings(column));
    }
    table.notes.extend(notes);
    table.rows = Some(Configurations::from_columns(table.sheet.rows(), &levels));
    table.identifying.extend(table.context.iter().map(|(at, _)| at));
    space.with_context(context).map_err(|error| message!("context" => "`context`: {error}"))
}

/// The values that the rows have, as the file first has them or as `order` lists them.
fn ordered_values<'a>(at: usize, table: &'a Table) -> Result<Vec<&'a str>> {
    let (sheet, column) = (&table.sheet, &table.sheet.columns[at]);
    let mut values = column.occurring().map(|value| value.text).collect_vec();
    let Some((_, order)) = table.load.order.iter().find(|(name, _)| sheet.find(name) == Some(at))
    else {
        return Ok(values);
    };
    let in_file: HashSet<&str> = column.texts().iter().collect();
    let mut places = HashMap::default();
    for (place, value) in order.iter().enumerate() {
        let Some(&text) = in_file.get(&*tidy(value)) else {
            let error = message!(
                "order" => "{}: `order` lists {}, but no row has it as its {}",
                sheet.name(), quoted(value), quoted(&column.name)
            );
            return Err(error.advise(suggestion(value, &values)));
        };
        if places.insert(text, place).is_some() {
            refuse!("order" => "`order` lists {} twice", quoted(value); "keep one");
        }
    }
    let unlisted = listed(values.iter().filter(|value| !places.contains_key(**value)));
    require!(
        unlisted.is_empty(),
        "order" => "{}: the column {} also holds {unlisted}", sheet.name(), quoted(&column.name);
        "list every value in `order`, or leave rows out with `where`"
    );
    values.sort_by_key(|value| places[value]);
    Ok(values)
}

fn note_on_spellings(column: &Column) -> Option<knobwise_wording::Message> {
    let values = column.occurring().collect_vec();
    let (one, other) = two_spellings(&values)?;
    Some(message!(
        "in {}, {} and {} are two contexts", quoted(&column.name), quoted(one.text), quoted(other.text);
        "if they are one, spell it one way"
    ))
}
