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
    /// Whether some text holds it as a variable, so that its spelling matters.
    is_embedded: bool,
    nodes: Vec<Node>,
    codes: HashMap<Identity, u32>,
}

#[derive(PartialEq, Eq, Hash)]
enum Identity {
    Int(i64),
    Other(String),
}

impl KeyColumn {
    pub fn new(step: usize, step_name: &str, key: &str, is_embedded: bool) -> Self {
        let name = format!("{step_name}.{key}");
        Self {
            step,
            key: key.to_owned(),
            name,
            is_embedded,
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
        match &node.yaml {
            Yaml::Bool(value) => Scalar::Bool(*value),
            Yaml::Int(value) => Scalar::Int(*value),
            Yaml::Float(value, written)
                if !self.is_embedded || *written == format!("{value:?}") =>
            {
                Scalar::Float(*value)
            }
            _ => Scalar::text(&node.to_string()),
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
            Yaml::Int(value) => Identity::Other(Scalar::Float(value as f64).to_string()),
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
        // As numbers, `1` and `1.0` would be one treatment to a gather.
        let has_twins = self
            .nodes
            .iter()
            .any(|node| matches!(node.yaml, Yaml::Float(..)) && self.code_of_twin(node).is_some());
        let label = |node: &Node| {
            if has_twins { Scalar::text(&node.to_string()) } else { self.label(node) }
        };
        let values = [Scalar::Null].into_iter().chain(self.nodes.iter().map(label)).collect();
        LabelColumn { name: self.name.clone(), values: Arc::new(values) }
    }
}
