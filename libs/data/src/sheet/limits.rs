//! Tables that are too large are refused before they are read.

use crate::Result;
use crate::error::bail;

/// Their codes alone would take a gigabyte.
const MAX_CELLS: usize = 250_000_000;

/// Over ten times the options of the largest published feature model.
const MAX_COLUMNS: usize = 250_000;

pub(crate) fn check_size(name: &str, rows: usize, columns: usize) -> Result<()> {
    if columns > MAX_COLUMNS {
        bail!("{name}: the table has more than {MAX_COLUMNS} columns; leave some out");
    }
    if rows.saturating_mul(columns) > MAX_CELLS {
        bail!("{name}: the table has more than {MAX_CELLS} cells; split it, or leave out columns");
    }
    Ok(())
}

/// Asks once for all the memory that a table may come to need, as a failure later would abort.
/// `text` is the number of bytes in its cells.
pub(crate) fn check_memory(name: &str, rows: usize, cells: usize, text: usize) -> Result<()> {
    // Above the measured peak of a whole run, which is highest if every cell differs.
    let needed = 96 * rows + 48 * cells + 12 * text;
    let mut room = Vec::<u8>::new();
    if needed > 1 << 28 && std::hint::black_box(&mut room).try_reserve_exact(needed).is_err() {
        bail!(
            "{name}: a table of {cells} cells may need {} GB of memory, which is more than this process can have; allow more, or leave out rows or columns",
            needed.div_ceil(1_000_000_000)
        );
    }
    Ok(())
}
