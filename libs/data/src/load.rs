//! From a model, sheets of measurements or both to [`Data`].

mod bare;
mod duplicates;
mod filter;
mod join;
mod matching;
mod suspects;
mod table;

use std::sync::Arc;

use itertools::Itertools;
use knobwise_expr::Expr;
use knobwise_expr::spelling::{counted, listed, quoted};
use knobwise_space::{Encoding, FeatureModel, Space, one_hot_note};

pub use duplicates::Duplicates;
use table::{Fault, Faults, Table};

use crate::error::bail;
use crate::sheet::{Cell, Column, Role, missing_column, tidy};
use crate::{Data, Error, Result, Sheet, Target};

/// What a study says about its data. Columns are named as they are after `rename`.
#[derive(Clone, Debug, Default)]
pub struct Load {
    /// May be left out if the table has one property.
    pub target: Option<String>,
    /// `where`.
    pub filter: Option<Expr>,
    /// Without a model, the columns that are options.
    pub options: Option<Vec<String>>,
    pub ignore: Vec<String>,
    /// Old and new names of columns.
    pub rename: Vec<(String, String)>,
    pub keep_binary: Vec<String>,
    /// The columns that two files are joined on; if none, those they share.
    pub key: Vec<String>,
    /// If absent, plain repetitions are averaged and any others are an error.
    pub duplicates: Option<Duplicates>,
    /// Drops rows that are no valid configuration.
    pub drop_invalid: bool,
    /// Drops rows whose target is no finite number.
    pub drop_missing: bool,
    /// Makes the measured rows the space, also with a model.
    pub only_measured: bool,
}

impl Load {
    /// The data, and notes for the user, which name no file.
    pub fn run(
        &self,
        model: Option<&FeatureModel>,
        sheets: Vec<Sheet>,
    ) -> Result<(Data, Vec<String>)> {
        let space = model.map(|model| Space::from_model(model, &self.keep_binary)).transpose()?;
        if space.is_some() && self.options.is_some() {
            bail!(
                "`options` is for a table without a model; remove it, and fix an option's value with `where`"
            );
        }
        match space {
            Some(space) if sheets.is_empty() => self.model_alone(space),
            None if sheets.is_empty() => {
                bail!("there is nothing to load; give `model`, `measurements` or both")
            }
            space => self.measurements(space, sheets),
        }
    }

    fn model_alone(&self, space: Space) -> Result<(Data, Vec<String>)> {
        let about_columns = [
            ("target", self.target.is_some()),
            ("ignore", !self.ignore.is_empty()),
            ("rename", !self.rename.is_empty()),
        ];
        if let Some((parameter, _)) = about_columns.iter().find(|(_, given)| *given) {
            bail!(
                "`{parameter}` names a column, but there are no `measurements`; add them, or remove it"
            );
        }
        let space = filter::restrict(space, self.filter.as_slice())?;
        let notes = one_hot_note(space.options()).into_iter().collect();
        Ok((Data::unmeasured(Arc::new(space), Encoding::default()), notes))
    }

    fn measurements(
        &self,
        model: Option<Space>,
        mut sheets: Vec<Sheet>,
    ) -> Result<(Data, Vec<String>)> {
        if let Some(sheet) = sheets.iter().find(|sheet| sheet.rows() == 0) {
            bail!("{}: found no rows of data; check that the file was saved whole", sheet.name());
        }
        self.rename_columns(&mut sheets)?;
        let mut table = join::join(self, sheets)?;
        for name in &self.ignore {
            table.set_aside.push(table.sheet.require(name, "ignore")?);
        }
        let tests = self.filter.iter().flat_map(Expr::conjuncts).collect();
        let (early, late) = filter::split_by_need_of_options(tests, &table.sheet, model.as_ref());
        filter::apply(&early, &mut table, &[])?;

        let has_model = model.is_some();
        let (space, encoding, target) = match model {
            Some(space) => {
                let encoding = matching::read_options(&space, &mut table)?;
                (space, encoding, self.find_target(&table, true)?)
            }
            None => {
                let target = self.find_target(&table, false)?;
                (bare::read_options(self, target, &mut table)?, Encoding::default(), target)
            }
        };
        table.notes.extend(one_hot_note(space.options()));
        filter::apply(&late, &mut table, space.options())?;
        if has_model {
            matching::check_rules(&space, &mut table)?;
        }

        let name = self
            .target
            .as_deref()
            .map_or_else(|| table.sheet.columns[target].name.clone(), |name| tidy(name).into());
        if space.given_names().contains(&name.as_str()) {
            bail!(
                "the target {} has the name of an option; name another `target`, or `rename` it",
                quoted(&name)
            );
        }
        let values = read_target(target, &mut table)?;
        table.notes.extend(note_on_markers(&name, &values));
        let (distinct, values) =
            duplicates::combine(self.duplicates, space.options(), target, &values, &mut table)?;
        let (rows, mut notes) = table.finish(&distinct);

        let space = if !has_model || self.only_measured {
            space.with_rows(&rows)
        } else {
            let on_options = filter::on_options(late, &space);
            let space = filter::restrict(space, &on_options)?;
            if let Some(valid) = space.count().ok().filter(|valid| *valid > rows.len().into()) {
                notes.push(format!(
                    "{} of the {valid} valid configurations are measured; `space: measured` samples only those",
                    rows.len()
                ));
            }
            space
        };
        Ok((Data::measured(Arc::new(space), encoding, rows, Target { name, values }), notes))
    }

    fn rename_columns(&self, sheets: &mut [Sheet]) -> Result<()> {
        // All are found before any is renamed, so that two names can be swapped.
        let mut changes = Vec::new();
        for (old, new) in &self.rename {
            let found = sheets
                .iter()
                .enumerate()
                .filter_map(|(at, sheet)| Some((at, sheet.find(old)?, new)));
            let found = found.collect_vec();
            if found.is_empty() {
                return Err(missing_column(&sheets.iter().collect_vec(), old, "rename"));
            }
            changes.extend(found);
        }
        for (sheet, column, name) in changes {
            sheets[sheet].columns[column].name = tidy(name).into();
        }
        for sheet in sheets {
            if let Some(name) = sheet.columns.iter().map(|column| &column.name).duplicates().next()
            {
                bail!(
                    "{}: after `rename`, two columns are named {}; choose another name",
                    sheet.name(),
                    quoted(name)
                );
            }
        }
        Ok(())
    }

    /// The column that `target` names, or else the only one that can be meant.
    fn find_target(&self, table: &Table, has_model: bool) -> Result<usize> {
        let sheet = &table.sheet;
        if let Some(name) = &self.target {
            return sheet.require(name, "target");
        }
        let listed_options =
            self.options.iter().flatten().filter_map(|name| sheet.find(name)).collect_vec();
        let candidates = table.free_columns().filter(|at| {
            let column = &sheet.columns[*at];
            let is_property = has_model || self.options.is_some() || column.role == Role::Property;
            is_property
                && !listed_options.contains(at)
                && !suspects::is_label(&column.name)
                && column.cells.iter().any(|cell| matches!(cell, Cell::Number(_)))
        });
        candidates.exactly_one().map_err(|candidates| {
            let mut shown = candidates.collect_vec();
            if shown.is_empty() {
                shown = table.free_columns().rev().collect();
            }
            Error(match listed(shown.iter().map(|&at| &sheet.columns[at].name)) {
                names if names.is_empty() => format!(
                    "{}: every column is an option; add the measured values, or load the model alone",
                    sheet.name()
                ),
                names => format!("{}: say with `target` which column was measured, such as one of {names}", sheet.name()),
            })
        })
    }
}

/// The target's finite values, once the rows without one are dropped.
fn read_target(target: usize, table: &mut Table) -> Result<Vec<f64>> {
    let (sheet, column) = (&table.sheet, &table.sheet.columns[target]);
    sheet.refuse_ambiguous(column)?;
    let mut faults = Faults::new(Fault::Missing, sheet.rows());
    for row in finite_numbers(column).positions(|number| number.is_none()) {
        faults.add(row, || match column.text(row) {
            "" => format!("{}: the target is empty", sheet.place(row, column)),
            text => format!(
                "{}: the target is {}, which is no finite number",
                sheet.place(row, column),
                quoted(text)
            ),
        });
    }
    table.settle(faults)?;
    Ok(finite_numbers(&table.sheet.columns[target]).flatten().collect())
}

/// A few values such as -1 among positive ones would spoil every relative error.
fn note_on_markers(target: &str, values: &[f64]) -> Option<String> {
    let others = values.iter().filter(|&&value| value <= 0.0).collect_vec();
    (!others.is_empty() && others.iter().all_equal() && 10 * others.len() <= values.len()).then(|| {
        format!(
            "the target is {} in {}, and else positive; if that marks a failed run, keep only `{} > 0` with `where`",
            others[0],
            share_of_rows(others.len(), values.len()),
            knobwise_expr::quote_name(target),
        )
    })
}

fn finite_numbers(column: &Column) -> impl Iterator<Item = Option<f64>> {
    (0..column.rows()).map(|row| column.cell(row).number().filter(|number| number.is_finite()))
}

/// `1 of 9 rows`.
fn share_of_rows(some: usize, all: usize) -> String {
    format!("{some} of {}", counted(all, "row"))
}
