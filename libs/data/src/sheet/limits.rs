//! Tables that are too large are refused before they are read.

use knobwise_wording::refuse;

use crate::Result;

/// Their codes alone would take a gigabyte.
const MAX_FIELDS: usize = 250_000_000;

/// Over ten times the options of the largest published feature model.
const MAX_COLUMNS: usize = 250_000;

pub(crate) fn check_size(name: &str, rows: usize, columns: usize) -> Result<()> {
    if columns > MAX_COLUMNS {
        refuse!("{name}: the table has more than {MAX_COLUMNS} columns"; "leave some out");
    }
    if rows.saturating_mul(columns) > MAX_FIELDS {
        refuse!(
            "{name}: the table has more than {MAX_FIELDS} fields";
            "split it, or leave out columns"
        );
    }
    Ok(())
}
