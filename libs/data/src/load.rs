//! From a model, sheets of measurements or both to [`Data`].

mod bare;
mod configurations;
mod context;
pub(crate) mod deviations;
mod duplicates;
mod files;
mod filter;
pub(crate) mod inactive;
mod join;
mod matching;
mod properties;
mod rewriting;
mod runs;
pub(crate) mod suspects;
mod table;
mod target;
pub(crate) mod values;

use std::borrow::Cow;
use std::sync::Arc;

use itertools::Itertools;
use knobwise_expr::Expr;
use knobwise_space::{Encoding, FeatureModel, Space, one_hot_note};
use knobwise_wording::{Message, counted, message, quoted, refuse};

use duplicates::Combined;
pub use duplicates::Duplicates;
use runs::Recorded;

use crate::sheet::{missing_column, tidy};
use crate::{Data, Result, Sheet};

/// What a study says about its data. Columns are named as they are after `rename`.
#[derive(Clone, Debug, Default)]
pub struct Load {
    /// May be left out if the table has one property.
    pub target: Option<String>,
    /// What was measured. Without a `target`, the first is the target.
    pub properties: Vec<String>,
    /// The columns that say where a row was measured.
    pub context: Vec<String>,
    /// Those of them that are no column, each with a value for each file.
    pub context_of_files: Vec<(String, Vec<String>)>,
    /// For some of the context, all their values in the order that they are to have.
    pub order: Vec<(String, Vec<String>)>,
    /// The rows of the measurements again, with relative standard deviations for values.
    pub deviations: Option<Sheet>,
    /// `where`.
    pub filter: Option<Expr>,
    /// Without a model, the columns that are options.
    pub options: Option<Vec<String>>,
    pub ignore: Vec<String>,
    /// Old and new names of columns.
    pub rename: Vec<(String, String)>,
    /// For some columns, the texts of fields and what to read in their place.
    pub replace: Vec<(String, Vec<(String, String)>)>,
    /// For some columns, the unit to read their amounts in.
    pub units: Vec<(String, String)>,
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
    ) -> Result<(Data, Vec<Message>)> {
        let space = model.map(|model| Space::from_model(model, &self.keep_binary)).transpose()?;
        if space.is_some() && self.options.is_some() {
            refuse!(
                "options" => "`options` is for a table without a model";
                "remove it, and fix an option's value with `where`"
            );
        }
        match space {
            Some(space) if sheets.is_empty() => self.model_alone(space),
            None if sheets.is_empty() => {
                refuse!(
                    "measurements" => "there is nothing to load";
                    "give `model`, `measurements` or both"
                )
            }
            space => self.measurements(space, sheets),
        }
    }

    pub(crate) fn target_name(&self) -> Option<&String> {
        self.target.as_ref().or(self.properties.first())
    }

    fn model_alone(&self, space: Space) -> Result<(Data, Vec<Message>)> {
        let about_columns = [
            ("target", self.target.is_some()),
            ("properties", !self.properties.is_empty()),
            ("context", !self.context.is_empty()),
            ("deviations", self.deviations.is_some()),
            ("ignore", !self.ignore.is_empty()),
            ("rename", !self.rename.is_empty()),
        ];
        if let Some((parameter, _)) = about_columns.iter().find(|(_, given)| *given) {
            return Err(message!(
                "`{parameter}` names a column, but there are no `measurements`";
                "add them, or remove it"
            )
            .about(parameter));
        }
        let space = filter::restrict(space, self.filter.as_slice())?;
        let notes = one_hot_note(space.options()).into_iter().collect();
        Ok((Data::unmeasured(Arc::new(space), Encoding::default()), notes))
    }

    fn measurements(
        &self,
        model: Option<Space>,
        mut sheets: Vec<Sheet>,
    ) -> Result<(Data, Vec<Message>)> {
        if let Some(sheet) = sheets.iter().find(|sheet| sheet.rows() == 0) {
            refuse!(
                "measurements" => "{}: found no rows of data", sheet.name();
                "check that the file was saved whole"
            );
        }
        let notes = self.prepare(&mut sheets)?;
        let relative = self.deviations.as_ref().map(|sheet| self.renamed(sheet));
        let mut table = files::unite(self, sheets)?;
        table.notes.extend(notes);
        let ignored = table.sheet.expand_shared_names(&self.ignore);
        table.set_aside.extend(table.sheet.require_all(&ignored, "ignore")?);
        properties::set_aside(&mut table, model.as_ref())?;
        context::set_aside(&mut table, model.as_ref())?;
        let tests = self.filter.iter().flat_map(Expr::conjuncts).collect();
        let (early, late) = filter::split_by_need_of_options(tests, &table.sheet, model.as_ref());
        filter::apply(&early, &mut table, &[])?;
        context::require_values(&mut table)?;

        let has_model = model.is_some();
        let (space, encoding, target) = match model {
            Some(space) => {
                let space = matching::with_values_of(space, &table);
                let encoding = matching::read_options(&space, &mut table)?;
                (space, encoding, target::find(&table, true)?)
            }
            None => {
                let target = target::find(&table, false)?;
                (bare::read_options(self, target, &mut table)?, Encoding::default(), target)
            }
        };
        table.notes.extend(one_hot_note(space.options()));
        filter::apply(&late, &mut table, space.options())?;
        if has_model {
            matching::check_rules(&space, &mut table)?;
        }

        let name = self
            .target_name()
            .map_or_else(|| table.sheet.columns[target].name.clone(), |name| tidy(name).into());
        if space.given_names().contains(&name.as_str()) {
            refuse!(
                "target" => "the target {} has the name of an option", quoted(&name);
                "name another `target`, or `rename` it"
            );
        }
        let is_listed = !has_model || self.only_measured;
        let on_options = if is_listed { Vec::new() } else { filter::on_options(late, &space) };
        // Before failed rows are dropped, since a whole context may have failed.
        let space = context::append(filter::restrict(space, &on_options)?, &mut table)?;
        let (values, failed) = target::read(target, &mut table)?;
        table.notes.extend(target::note_on_markers(&name, &values));
        let lists = std::mem::take(&mut table.sheet.columns[target].lists);
        let mut recorded = vec![Recorded { name, values, lists }];
        recorded.extend(properties::read(&mut table)?);
        let measured = [target].into_iter().chain(table.properties.iter().map(|(at, _)| *at));
        let stated =
            deviations::read(&recorded, &measured.collect_vec(), relative.as_deref(), &mut table)?;
        let Combined { distinct, mut properties, runs } =
            duplicates::combine(space.options(), target, recorded, stated, &mut table)?;
        let options = space.options().len();
        let context = ((options - table.context.len()) as u32..options as u32).collect();
        let (rows, mut notes) = table.finish(&distinct);

        let space = if is_listed {
            space.with_rows(&rows)
        } else {
            if let Some(valid) = space.quick_count().filter(|valid| *valid > rows.len().into()) {
                let all = match self.context.is_empty() {
                    true => "valid configurations",
                    false => "pairs of a valid configuration and a context",
                };
                notes.push(message!(
                    "{} of the {valid} {all} are measured", rows.len();
                    "`space: measured` samples only those"
                ));
            }
            space
        };
        let mut data = Data::measured(Arc::new(space), encoding, rows, properties.remove(0))
            .with_properties(properties)
            .with_context(context);
        if let Some(runs) = runs {
            data = data.with_runs(runs);
        }
        let failures = target::failures(&failed, &data);
        Ok((data.with_failures(failures), notes))
    }

    /// Gives the sheets the names and fields that the other parameters speak of.
    pub(crate) fn prepare(&self, sheets: &mut [Sheet]) -> Result<Vec<Message>> {
        self.rename_columns(sheets)?;
        let mut notes = rewriting::apply(self, sheets)?;
        for sheet in sheets {
            notes.extend(sheet.drop_summaries()?);
        }
        Ok(notes)
    }

    /// Unlike the measurements, it need not have every column that `rename` names.
    fn renamed<'a>(&self, sheet: &'a Sheet) -> Cow<'a, Sheet> {
        let (find, mut renamed) = (sheet.finder(), Cow::Borrowed(sheet));
        for (at, name) in self.rename.iter().filter_map(|(old, new)| Some((find(old)?, new))) {
            renamed.to_mut().columns[at].name = tidy(name).into();
        }
        renamed
    }

    fn rename_columns(&self, sheets: &mut [Sheet]) -> Result<()> {
        // All are found before any is renamed, so that two names can be swapped.
        let mut changes = Vec::new();
        let finders = sheets.iter().map(Sheet::finder).collect_vec();
        for (old, new) in &self.rename {
            let found =
                finders.iter().enumerate().filter_map(|(at, find)| Some((at, find(old)?, new)));
            let found = found.collect_vec();
            if found.is_empty() {
                return Err(missing_column(&sheets.iter().collect_vec(), old, "rename"));
            }
            changes.extend(found);
        }
        drop(finders);
        for (sheet, column, name) in changes {
            sheets[sheet].columns[column].name = tidy(name).into();
        }
        for sheet in sheets {
            if let Some(name) = sheet.columns.iter().map(|column| &column.name).duplicates().next()
            {
                refuse!(
                    "rename" => "{}: after `rename`, two columns are named {}",
                    sheet.name(), quoted(name);
                    "choose another name"
                );
            }
        }
        Ok(())
    }
}

/// `1 of 9 rows`.
fn share_of_rows(some: usize, all: usize) -> String {
    format!("{some} of {}", counted(all, "row"))
}
