//! Rows that name what they hold, as SPL Conqueror and JSON write them.

use indexmap::IndexMap;
use knobwise_wording::{quoted, refuse};

use crate::Result;
use crate::sheet::{ColumnBuilder, Layout, Role, Sheet, check_memory, check_size};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Switch,
    Numeric,
    Property,
    Parameter,
    /// The file does not say what it is.
    Unknown,
}

impl Kind {
    /// The field of a row that does not name the column.
    fn absent(self) -> &'static str {
        if self == Self::Switch { "0" } else { "" }
    }

    fn role(self) -> Role {
        match self {
            Self::Switch | Self::Numeric => Role::Option,
            Self::Property => Role::Property,
            Self::Parameter => Role::Parameter,
            Self::Unknown => Role::Unknown,
        }
    }
}

/// Builds a sheet whose columns appear as rows name them.
pub(super) struct Listing<'a> {
    name: &'a str,
    layout: Layout,
    columns: IndexMap<String, (Kind, ColumnBuilder), foldhash::fast::RandomState>,
    lines: Vec<u32>,
}

impl<'a> Listing<'a> {
    pub fn new(name: &'a str, layout: Layout) -> Self {
        Self { name, layout, columns: IndexMap::default(), lines: Vec::new() }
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

    pub fn set_parameter(&mut self, parameter: &str, value: &str) -> Result<()> {
        self.set(Kind::Parameter, parameter, value)
    }

    pub fn set_field(&mut self, column: &str, value: &str) -> Result<()> {
        self.set(Kind::Unknown, column, value)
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
                let mut column = ColumnBuilder::new(name, kind.role());
                // JSON spells numbers one way, so `0,1` is a text there.
                column.written = (self.layout != Layout::Listing).then(Default::default);
                self.columns.insert_full(name.into(), (kind, column)).0
            }
        };
        let (known, column) = &mut self.columns[index];
        let repeated = column.codes.len() > row;
        if *known != kind || (repeated && kind != Kind::Switch) {
            let (file, unit, line) = (self.name, self.layout.unit(), self.lines[row]);
            refuse!(
                "{file}, {unit} {line}: {} is given twice, or in two roles", quoted(name);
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
        Ok(Sheet::new(self.name, self.layout, columns, self.lines))
    }
}
