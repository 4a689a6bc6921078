//! The manual of the stages in a registry, such as [`crate::Settings::registry`].

use knobwise_engine::Registry;
use knobwise_specs::reference::{of_all, of_stage};
pub use knobwise_specs::schema;

/// The page of a stage, of a method's stage, or for `stages`, of them all.
pub fn page(registry: &Registry, topic: &str) -> Option<String> {
    if topic == "stages" {
        return Some(of_all(registry));
    }
    let mut methods = registry.methods().iter().map(|method| &method.declaration);
    let method = methods.find(|method| method.method_name() == Some(topic));
    of_stage(registry, topic).or_else(|| of_stage(registry, method?.stage))
}

/// What the methods of a stage, a method, or for `stages` all methods declare, for programs to read.
pub fn declarations(registry: &Registry, topic: &str) -> Option<Vec<serde_json::Value>> {
    let methods = registry.methods().iter().map(|method| &method.declaration);
    let meant = methods.filter(|method| ["stages", method.stage, method.name()].contains(&topic));
    Some(Vec::from_iter(meant.map(knobwise_specs::declaration_json))).filter(|all| !all.is_empty())
}

/// The names of the stages, then of their methods.
pub fn topics(registry: &Registry) -> Vec<&'static str> {
    let methods = registry.methods().iter().filter_map(|method| method.declaration.method_name());
    registry.stage_names().into_iter().chain(methods).collect()
}
