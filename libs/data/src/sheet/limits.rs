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

/// Asks once for all the memory that a table may come to need, as a failure later would abort.
/// `text` is the number of bytes in its fields.
pub(crate) fn check_memory(name: &str, rows: usize, fields: usize, text: usize) -> Result<()> {
    // Above the measured peak of a whole run, which is highest if every field differs.
    let needed = 96 * rows + 48 * fields + 12 * text;
    let mut room = Vec::<u8>::new();
    if needed > 1 << 28 && std::hint::black_box(&mut room).try_reserve_exact(needed).is_err() {
        refuse!(
            "{name}: a table of {fields} fields may need {} GB of memory, which is more than this process can have",
            needed.div_ceil(1_000_000_000);
            "allow more, or leave out rows or columns"
        );
    }
    Ok(())
}
