//! What was measured besides the target.

use itertools::Itertools;
use knobwise_space::Space;
use knobwise_wording::{message, quoted, refuse, require};

use super::runs::Recorded;
use super::share_of_rows;
use super::table::Table;
use crate::Result;
use crate::sheet::{Field, tidy};

/// Finds the columns of the further properties, and keeps them from becoming options.
pub(super) fn set_aside(table: &mut Table, model: Option<&Space>) -> Result<()> {
    let (load, sheet) = (table.load, &table.sheet);
    let columns = sheet.require_all(&load.properties, "properties")?;
    let target = load.target_name().and_then(|name| sheet.find(name));
    let options = sheet.require_all(load.options.as_deref().unwrap_or_default(), "options")?;
    for (&at, name) in columns.iter().zip(&load.properties) {
        require!(
            !table.set_aside.contains(&at) && !options.contains(&at),
            "properties" => "`properties` names {}, but so does `options` or `ignore`", quoted(name);
            "keep one"
        );
        let is_its_column = |option: &str| option == tidy(name) || option == sheet.columns[at].name;
        require!(
            !model.is_some_and(|model| model.given_names().any(is_its_column)),
            "properties" => "the property {} has the name of an option", quoted(name);
            "remove it from `properties`, or `rename` it"
        );
    }
    let named = columns.into_iter().zip(load.properties.iter().map(|name| tidy(name).into()));
    table.properties = named.filter(|(at, _)| Some(*at) != target).unique_by(|it| it.0).collect();
    table.set_aside.extend(table.properties.iter().map(|(at, _)| at));
    for at in table.properties.iter().map(|(at, _)| *at).chain(target) {
        table.sheet.columns[at].read_lists();
    }
    Ok(())
}

/// A field that is missing, NaN or infinite gives NaN.
pub(super) fn read(table: &mut Table) -> Result<Vec<Recorded>> {
    let mut properties = Vec::new();
    for (at, name) in &table.properties {
        let (sheet, column) = (&table.sheet, &table.sheet.columns[*at]);
        sheet.refuse_unreadable(column)?;
        let fields = || (0..sheet.rows()).map(|row| column.field(row));
        if let Some(row) = fields().position(|field| field == Field::Text) {
            refuse!(
                "properties" => "{}: the property is {}, which is no number",
                sheet.place(row, column), quoted(column.text(row));
                "make it a plain number, name its unit in `units`, or leave it empty"
            );
        }
        let finite = fields().map(|field| field.number().filter(|number| number.is_finite()));
        let values = finite.map(|number| number.unwrap_or(f64::NAN)).collect_vec();
        let empty = values.iter().filter(|value| value.is_nan()).count();
        if empty > 0 {
            let share = share_of_rows(empty, values.len());
            table.notes.push(message!("{} has no finite value in {share}", quoted(name)));
        }
        properties.push(Recorded { name: name.clone(), values, lists: column.lists.clone() });
    }
    Ok(properties)
}
