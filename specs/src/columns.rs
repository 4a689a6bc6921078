//! The values that each sweep key takes, numbered from 1. Code 0 means that a grid lacks the key.

use std::sync::Arc;

use foldhash::HashMap;
use knobwise_engine::LabelColumn;
use knobwise_frame::Scalar;

use crate::yaml::{Node, Yaml};

pub(crate) struct KeyColumn {
    pub step: usize,
    pub key: String,
    /// `step.key`
    pub name: String,
    reading: Reading,
    nodes: Vec<Node>,
    codes: HashMap<Identity, u32>,
}

/// How the steps read a key's numbers.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Reading {
    Number,
    /// `1` is a count, and `1.0` a share.
    CountOrShare,
    /// `3.10` is not `3.1`.
    Text,
}

#[derive(PartialEq, Eq, Hash)]
enum Identity {
    Int(i64),
    Other(String),
}

impl KeyColumn {
    pub fn new(step: usize, step_name: &str, key: &str, reading: Reading) -> Self {
        let name = format!("{step_name}.{key}");
        Self {
            step,
            key: key.to_owned(),
            name,
            reading,
            nodes: Vec::new(),
            codes: HashMap::default(),
        }
    }

    pub fn is_called(&self, name: &str) -> bool {
        self.key == name || self.name == name
    }

    /// Values that are written alike are one value. `1` and `1.0` are two, as a count and a share are.
    fn identity(&self, node: &Node) -> Identity {
        match self.label(node) {
            Scalar::Int(value) => Identity::Int(value),
            other => {
                let text = other.to_string();
                let whole = text.parse().ok().filter(|value: &i64| value.to_string() == text);
                whole.map_or(Identity::Other(text), Identity::Int)
            }
        }
    }

    fn label(&self, node: &Node) -> Scalar {
        let value = match &node.yaml {
            Yaml::Bool(value, _) => Scalar::Bool(*value),
            Yaml::Int(value, None) => return Scalar::Int(*value),
            Yaml::Int(value, _) => Scalar::Int(*value),
            Yaml::Float(value, _) => Scalar::Float(*value),
            _ => return Scalar::text(&node.to_string()),
        };
        match self.reading == Reading::Text && value.to_string() != node.to_string() {
            true => Scalar::text(&node.to_string()),
            false => value,
        }
    }

    pub fn intern(&mut self, node: Node) -> u32 {
        *self.codes.entry(self.identity(&node)).or_insert_with(|| {
            self.nodes.push(node);
            self.nodes.len() as u32
        })
    }

    /// The code of this value or, failing that, of the same number in its other type.
    pub fn code_of(&self, node: &Node) -> Option<u32> {
        self.codes.get(&self.identity(node)).copied().or_else(|| self.code_of_twin(node))
    }

    fn code_of_twin(&self, node: &Node) -> Option<u32> {
        let twin = match node.yaml {
            Yaml::Int(value, _) => Identity::Other(Scalar::Float(value as f64).to_string()),
            Yaml::Float(value, _) if value.fract() == 0.0 => Identity::Int(value as i64),
            _ => return None,
        };
        self.codes.get(&twin).copied()
    }

    pub fn node(&self, code: u32) -> Option<&Node> {
        self.nodes.get((code as usize).checked_sub(1)?)
    }

    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    pub fn to_labels(&self) -> LabelColumn {
        // In a column of numbers, `1` would turn into `1.0`: one treatment to a gather, or a share.
        let is_confused = |node: &Node| {
            matches!(node.yaml, Yaml::Float(..))
                && (self.code_of_twin(node).is_some()
                    || (self.reading == Reading::CountOrShare
                        && self.codes.contains_key(&Identity::Int(1))))
        };
        let as_text = (self.nodes.iter())
            .any(|node| is_confused(node) || matches!(self.label(node), Scalar::Text(_)));
        let label = |node: &Node| match self.label(node) {
            label if as_text => Scalar::text(&label.to_string()),
            label => label,
        };
        let values = [Scalar::Null].into_iter().chain(self.nodes.iter().map(label)).collect();
        LabelColumn { name: self.name.clone(), values: Arc::new(values) }
    }
}
