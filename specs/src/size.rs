//! Refuses a study that is plainly too large before any of its cells is made.

use knobwise_engine::Registry;

use crate::diagnostic::Result;
use crate::expand::too_many_cells;
use crate::step::Grid;
use crate::{MAX_CELLS, Study, order, range};

/// Counts only the cells that are certain. The rest are counted as the steps are compiled.
pub(crate) fn check(study: &Study, registry: &Registry) -> Result<()> {
    let points = |grid: &Grid| {
        let values = |node| {
            study.constants.substitute(node).and_then(|list| range::count(&list)).unwrap_or(1)
        };
        grid.keys.iter().map(|setting| values(&setting.value)).fold(1, usize::saturating_mul)
    };
    let mut cells: Vec<usize> = Vec::new();
    for step in &study.steps {
        let methods = registry.methods_of(&step.stage.to_string());
        let rows = match &step.from[..] {
            [input] if methods.iter().all(|method| !method.declaration.is_gather()) => {
                cells[order::position(&study.steps, input)?]
            }
            _ => 1,
        };
        let own =
            step.grids.iter().filter(|grid| grid.when.is_empty()).map(points).max().unwrap_or(0);
        cells.push(rows.saturating_mul(own));
        if cells.iter().copied().fold(0, usize::saturating_add) > MAX_CELLS {
            return Err(too_many_cells(step));
        }
    }
    Ok(())
}
