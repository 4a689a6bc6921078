//! `replace` and `units`, which come right after `rename`.

use itertools::Itertools;
use knobwise_wording::{Message, listed, message, quoted};

use super::Load;
use crate::sheet::{Column, missing_column, tidy};
use crate::{Result, Sheet};

pub(super) fn apply(load: &Load, sheets: &mut [Sheet]) -> Result<Vec<Message>> {
    let mut notes = Vec::new();
    for (name, pairs) in &load.replace {
        let mut absent = pairs.iter().map(|(old, _)| tidy(old)).collect_vec();
        for column in columns(sheets, name, "replace")? {
            absent.retain(|old| column.texts().iter().all(|text| text != old));
            column.replace(pairs);
        }
        notes.extend((!absent.is_empty()).then(|| {
            message!("replace" => "`replace` names {}, which {} never holds", listed(absent), quoted(name))
        }));
    }
    for (name, unit) in &load.units {
        columns(sheets, name, "units")?.into_iter().for_each(|column| column.convert(&tidy(unit)));
    }
    Ok(notes)
}

/// In each sheet that has it.
fn columns<'a>(
    sheets: &'a mut [Sheet],
    name: &str,
    parameter: &'static str,
) -> Result<Vec<&'a mut Column>> {
    if sheets.iter().all(|sheet| sheet.find(name).is_none()) {
        return Err(missing_column(&sheets.iter().collect_vec(), name, parameter));
    }
    Ok(sheets
        .iter_mut()
        .filter_map(|sheet| sheet.find(name).map(|at| &mut sheet.columns[at]))
        .collect())
}
