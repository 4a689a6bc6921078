//! The methods that studies can use.

use std::sync::Arc;

use itertools::Itertools;

use crate::{InputFile, Kind, Message, Method, Registered};

/// Methods may share stage and method names if they accept different inputs.
#[derive(Clone, Default)]
pub struct Registry {
    methods: Vec<Arc<Registered>>,
    column_reader: Option<ColumnReader>,
}

/// Gives the distinct texts of a file's column, in the order of the file.
type ColumnReader = fn(&InputFile, &str) -> anyhow::Result<Vec<String>>;

impl Registry {
    pub fn add(&mut self, method: impl Method + 'static) -> &mut Self {
        self.methods.push(Arc::new(Registered::new(method)));
        self
    }

    /// Lets sweeps run over the values of a column.
    pub fn read_columns_with(&mut self, reader: ColumnReader) -> &mut Self {
        self.column_reader = Some(reader);
        self
    }

    pub fn values_of_column(&self, file: &InputFile, column: &str) -> Result<Vec<String>, Message> {
        let read = self.column_reader.ok_or("this program reads no tables for a sweep")?;
        read(file, column).map_err(|error| crate::message_of(&error))
    }

    pub fn methods(&self) -> &[Arc<Registered>] {
        &self.methods
    }

    /// In the order of registration.
    pub fn stage_names(&self) -> Vec<&'static str> {
        self.methods.iter().map(|method| method.declaration.stage).unique().collect()
    }

    /// The kind of result that has this name.
    pub fn kind(&self, name: &str) -> Option<&'static Kind> {
        self.methods
            .iter()
            .find_map(|method| method.declaration.output.filter(|kind| kind.name == name))
    }

    pub fn methods_of(&self, stage: &str) -> Vec<Arc<Registered>> {
        self.methods.iter().filter(|method| method.declaration.stage == stage).cloned().collect()
    }
}
