//! Several files, one below the other.

use indexmap::IndexMap;
use itertools::Itertools;

use super::{Column, Field, Layout, Role, Sheet, Source, check_size};
use crate::Result;

impl Sheet {
    /// Adds a column that has `text` in every row.
    pub(crate) fn add_constant(&mut self, name: &str, text: &str) {
        let mut builder = super::ColumnBuilder::new(name, Role::Unknown);
        builder.fill(self.rows(), text);
        self.columns.extend(super::builder::finish(vec![builder], Default::default()));
    }

    /// The rows of all `sheets`. A column that one lacks is empty in its rows.
    pub(crate) fn stack(sheets: &[Self]) -> Result<Self> {
        let mut names = IndexMap::new();
        for column in sheets.iter().flat_map(|sheet| &sheet.columns) {
            names.entry(&column.name).or_insert(column.role);
        }
        let finders = sheets.iter().map(Self::finder).collect_vec();
        let places = |name: &&String| finders.iter().map(|find| find(name)).collect_vec();
        let source = Source::stack(sheets.iter().map(|sheet| &sheet.sources[0]).collect());
        check_size(&source.name, source.lines.len(), names.len())?;
        // A name that differs in case finds the same columns again.
        let columns = names.keys().map(|name| (name, places(name))).unique_by(|it| it.1.clone());
        let columns = columns.map(|(name, places)| {
            let parts = sheets.iter().zip(places);
            let parts = parts.map(|(sheet, at)| (at.map(|at| &sheet.columns[at]), sheet.rows()));
            stacked(name, &parts.collect_vec())
        });
        Ok(Self { sources: vec![source], columns: columns.collect() })
    }
}

impl Source {
    fn stack(sources: Vec<&Self>) -> Self {
        let layout = sources.iter().map(|source| source.layout).all_equal_value();
        let files =
            (0..).zip(&sources).flat_map(|(file, it)| std::iter::repeat_n(file, it.lines.len()));
        Self {
            name: sources.iter().map(|source| &source.name).join(" and "),
            layout: layout.unwrap_or(Layout::Delimited),
            lines: sources.iter().flat_map(|source| &source.lines).copied().collect(),
            files: sources.iter().map(|source| (source.name.clone(), source.layout)).collect(),
            file_of_row: files.collect(),
        }
    }
}

/// Each part has its number of rows.
fn stacked(name: &str, parts: &[(Option<&Column>, usize)]) -> Column {
    let present = || parts.iter().filter_map(|(column, _)| *column);
    let (mut texts, mut fields, mut codes) = (super::texts::Texts::default(), vec![], vec![]);
    let mut lists = Vec::new();
    for &(column, rows) in parts {
        let first = fields.len() as u32;
        let Some(column) = column else {
            texts.push("");
            fields.push(Field::Missing);
            codes.resize(codes.len() + rows, first);
            continue;
        };
        if !column.lists.is_empty() {
            lists.resize(codes.len(), Vec::new());
            lists.extend(column.lists.iter().cloned());
        }
        column.texts().iter().for_each(|text| _ = texts.push(text));
        fields.extend(&column.fields);
        codes.extend(column.codes().iter().map(|code| first + code));
    }
    if !lists.is_empty() {
        lists.resize(codes.len(), Vec::new());
    }
    let roles = || present().map(|column| column.role);
    let role = roles().find(|role| *role == Role::Parameter).or(roles().all_equal_value().ok());
    let mut column =
        Column::new(name.into(), role.unwrap_or(Role::Unknown), fields, codes, Some(texts));
    column.holds_floats = present().all(|column| column.holds_floats);
    column.damage = present().find_map(|column| column.damage.clone());
    column.lists = lists;
    column
}
