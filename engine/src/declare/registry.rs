//! The methods that studies can use.

use std::sync::Arc;

use itertools::Itertools;

use crate::{Kind, Method, Registered};

/// Methods may share stage and method names if they accept different inputs.
#[derive(Clone, Default)]
pub struct Registry(Vec<Arc<Registered>>);

impl Registry {
    pub fn add(&mut self, method: impl Method + 'static) -> &mut Self {
        self.0.push(Arc::new(Registered::new(method)));
        self
    }

    pub fn methods(&self) -> &[Arc<Registered>] {
        &self.0
    }

    /// In the order of registration.
    pub fn stage_names(&self) -> Vec<&'static str> {
        self.0.iter().map(|method| method.declaration.stage).unique().collect()
    }

    /// The kind of result that has this name.
    pub fn kind(&self, name: &str) -> Option<&'static Kind> {
        self.0.iter().find_map(|method| method.declaration.output.filter(|kind| kind.name == name))
    }

    pub fn methods_of(&self, stage: &str) -> Vec<Arc<Registered>> {
        self.0.iter().filter(|method| method.declaration.stage == stage).cloned().collect()
    }
}
