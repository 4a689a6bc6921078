//! How several files become one table: below each other as contexts, or side by side.

use itertools::Itertools;
use knobwise_wording::{counted, quoted, refuse, require};

use super::table::Table;
use super::{Load, join};
use crate::{Result, Sheet};

pub(super) fn unite(load: &Load, mut sheets: Vec<Sheet>) -> Result<Table<'_>> {
    for (name, values) in &load.context_of_files {
        require!(
            values.len() == sheets.len(),
            "context" => "{} has {}, but `measurements` has {}",
            quoted(name), counted(values.len(), "value"), counted(sheets.len(), "file");
            "give one value for each file, or only name a column, as in `context: {name}`"
        );
        for (sheet, value) in sheets.iter_mut().zip(values) {
            require!(
                sheet.find(name).is_none(),
                "context" => "{}: has a column {} already", sheet.name(), quoted(name);
                "name the files' context otherwise, or name only the column, as in `context: {name}`"
            );
            sheet.add_constant(name, value);
        }
    }
    let is_measured = |sheet: &Sheet| {
        sheet.holds_results() || load.target_name().is_some_and(|name| sheet.find(name).is_some())
    };
    let are_alike = !load.context_of_files.is_empty() || sheets.iter().all(is_measured);
    if sheets.len() == 1 || !are_alike {
        return join::join(load, sheets);
    }
    require!(
        load.key.is_empty(),
        "key" => "`key` joins files side by side, but each of these has measurements of its own";
        "remove it"
    );
    let lacking = load.context.iter().find(|name| sheets.iter().all(|it| it.find(name).is_none()));
    if lacking.is_some() || load.context.is_empty() {
        let stem = |sheet: &Sheet| {
            let name = sheet.name();
            std::path::Path::new(&name).file_stem().map(|stem| stem.to_string_lossy().into_owned())
        };
        let values = match sheets.iter().filter_map(stem).unique().collect_vec() {
            stems if stems.len() == sheets.len() => stems.join(", "),
            _ => (1..=sheets.len()).join(", "),
        };
        refuse!(
            "measurements" => "{} each have the target, and no column says which is which",
            sheets.iter().map(Sheet::name).join(" and ");
            "name a context for each file, as in `context: {{{}: [{values}]}}`",
            lacking.map_or("build", String::as_str)
        );
    }
    Ok(Table::new(load, Sheet::stack(&sheets)?))
}
