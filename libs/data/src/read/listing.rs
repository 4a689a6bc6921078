//! Rows that name what they hold, as SPL Conqueror writes them.

use indexmap::IndexMap;
use knobwise_wording::{quoted, refuse};

use crate::Result;
use crate::sheet::{ColumnBuilder, Layout, Role, Sheet, check_memory, check_size};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Switch,
    Numeric,
    Property,
}

impl Kind {
    /// The field of a row that does not name the column.
    fn absent(self) -> &'static str {
        if self == Self::Switch { "0" } else { "" }
    }
}

/// Builds a sheet whose columns appear as rows name them.
pub(super) struct Listing<'a> {
    name: &'a str,
    columns: IndexMap<String, (Kind, ColumnBuilder), foldhash::fast::RandomState>,
    lines: Vec<u32>,
}

impl<'a> Listing<'a> {
    pub fn new(name: &'a str) -> Self {
        Self { name, columns: IndexMap::default(), lines: Vec::new() }
    }

    pub fn begin_row(&mut self, line: u32) -> Result<()> {
        self.lines.push(line);
        check_size(self.name, self.lines.len(), self.columns.len())
    }

    pub fn select(&mut self, option: &str) -> Result<()> {
        self.set(Kind::Switch, option, "1")
    }

    pub fn set_numeric(&mut self, option: &str, value: &str) -> Result<()> {
        self.set(Kind::Numeric, option, value)
    }

    pub fn set_property(&mut self, property: &str, value: &str) -> Result<()> {
        self.set(Kind::Property, property, value)
    }

    /// `list` holds at least one of a property's repeated measurements.
    pub fn set_repeated(&mut self, property: &str, list: Vec<f64>) -> Result<()> {
        let mean = list.iter().sum::<f64>() / list.len() as f64;
        self.set_property(property, &mean.to_string())?;
        let (_, column) = &mut self.columns[property.trim_ascii()];
        column.lists.resize(self.lines.len() - 1, Vec::new());
        column.lists.push(list);
        Ok(())
    }

    fn set(&mut self, kind: Kind, name: &str, value: &str) -> Result<()> {
        let (name, row) = (name.trim_ascii(), self.lines.len() - 1);
        let index = match self.columns.get_index_of(name) {
            Some(index) => index,
            None => {
                check_size(self.name, row + 1, self.columns.len() + 1)?;
                let role = if kind == Kind::Property { Role::Property } else { Role::Option };
                self.columns.insert_full(name.into(), (kind, ColumnBuilder::new(name, role))).0
            }
        };
        let (known, column) = &mut self.columns[index];
        let repeated = column.codes.len() > row;
        if *known != kind || (repeated && kind != Kind::Switch) {
            let (file, line) = (self.name, self.lines[row]);
            refuse!(
                "{file}, line {line}: {} is given twice, or in two roles", quoted(name);
                "keep one"
            );
        }
        column.fill(row, kind.absent());
        column.fill(row + 1, value);
        Ok(())
    }

    pub fn finish(self) -> Result<Sheet> {
        let complete = |(kind, mut column): (Kind, ColumnBuilder)| {
            column.fill(self.lines.len(), kind.absent());
            column
        };
        let mut columns: Vec<_> = self.columns.into_values().map(complete).collect();
        columns.sort_by_key(|column| column.role == Role::Property);
        check_memory(self.name, self.lines.len(), self.lines.len() * columns.len(), 0)?;
        Ok(Sheet::new(self.name, Layout::Listing, columns, self.lines))
    }
}
