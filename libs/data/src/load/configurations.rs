//! Configurations that were chosen elsewhere.

use itertools::Itertools;
use knobwise_expr::Value;
use knobwise_space::{Configurations, Encoding, RowIndex, Sample, Sampler, Space};
use knobwise_wording::{Message, counted, listed, message, refuse};

use super::table::{Fault, Faults, Table};
use super::{Load, matching};
use crate::sheet::Field;
use crate::{Result, Sheet};

impl Load {
    /// The distinct rows of `sheet` over the ascending `options`. Of the settings, only `rename`,
    /// `ignore` and `drop_invalid` apply.
    pub fn configurations(
        &self,
        space: &Space,
        options: &[u32],
        mut sheet: Sheet,
    ) -> Result<Sample> {
        if sheet.rows() == 0 {
            refuse!("{}: found no configuration", sheet.name(); "check that it was written whole");
        }
        self.rename_columns(std::slice::from_mut(&mut sheet))?;
        let rounded = round_to_levels(space, options, &mut sheet);
        let mut table = Table::new(self, sheet);
        let ignored = table.sheet.expand_shared_names(&self.ignore);
        table.set_aside.extend(table.sheet.require_all(&ignored, "ignore")?);
        matching::read_some_options(space, &mut table, |index| {
            options.binary_search(&index).is_ok()
        })?;
        if options.len() == space.options().len() {
            matching::check_rules(space, &mut table)?;
        } else {
            check_completions(space, options, &mut table)?;
        }

        let all = table.configurations().project(options);
        let index = RowIndex::new(&all);
        let firsts = all.iter().filter_map(|row| index.find(&all, row)).unique().collect_vec();
        let repeated = (firsts.len() < all.len()).then(|| {
            message!("dropped {}", counted(all.len() - firsts.len(), "repeated configuration"))
        });
        let notes = table.notes.into_iter().chain(rounded).chain(repeated).collect();
        Ok(Sample { rows: all.take(&firsts), notes })
    }
}

/// A range has a level for each value that can be drawn, and another program knows none of them.
fn round_to_levels(space: &Space, options: &[u32], sheet: &mut Sheet) -> Option<Message> {
    let mut rounded = Vec::new();
    for option in options.iter().map(|&index| &space.options()[index as usize]) {
        let Some(range) = option.range() else { continue };
        let Some(at) = sheet.finder()(&option.name) else { continue };
        for field in &mut sheet.columns[at].fields {
            if let Field::Number(number) = field
                && range.contains(*number)
                && let Value::Number(near) = option.value(option.nearest_level(*number))
                && near != *number
            {
                *number = near;
                rounded.push(&option.name);
            }
        }
    }
    rounded.dedup();
    (!rounded.is_empty())
        .then(|| message!("rounded {} to the nearest values that can be drawn", listed(&rounded)))
}

fn check_completions(space: &Space, options: &[u32], table: &mut Table) -> Result<()> {
    let rows: Configurations = table.configurations().project(options);
    let valid = Sampler::new(space, &Encoding::default(), options).valid(&rows)?;
    let mut faults = Faults::new(Fault::BreaksModel, rows.len());
    for row in (0..rows.len()).filter(|&row| valid.binary_search(&(row as u32)).is_err()) {
        let place = || table.sheet.sources[0].place(row);
        faults.add(row, || format!("{}: no valid configuration has these values", place()));
    }
    table.settle(faults)
}
