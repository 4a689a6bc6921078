//! What the steps do with a sweep key.

use knobwise_engine::{References, Registry, Type};
use serde_json::Value;

use crate::Study;
use crate::columns::Reading;
use crate::range;
use crate::step::StepSpec;
use crate::template;
use crate::yaml::{Node, Yaml, custom};

/// How a parameter of `step` reads a number, which may stand inside a mapping.
fn reading_of(
    parameter: &str,
    is_in_mapping: bool,
    step: &StepSpec,
    registry: &Registry,
) -> Reading {
    let methods = registry.methods_of(&step.stage.to_string());
    let declared = methods.iter().filter_map(|method| method.declaration.param(parameter));
    let reading = |accepts: &Type| {
        let normal = |number: Value| accepts.normalize(&number, &mut References::default());
        match (normal(1.into()), normal(1.0.into())) {
            _ if accepts.is_text() => Reading::Text,
            _ if is_in_mapping && custom(accepts).is_some() => Reading::Text,
            (Ok(count), Ok(share)) if count != share => Reading::CountOrShare,
            _ => Reading::Number,
        }
    };
    declared.map(|parameter| reading(&parameter.accepts)).max().unwrap_or(Reading::Number)
}

fn is_mapping(node: &Node) -> bool {
    matches!(node.yaml, Yaml::Map(_)) && !range::is_range(node)
}

/// Whether some step uses the `key` of step `index` as a variable, and the strictest way in which
/// any reads it.
pub(crate) fn of(key: &str, index: usize, study: &Study, registry: &Registry) -> (bool, Reading) {
    let owner = &study.steps[index];
    let qualified = format!("{}.{key}", owner.name);
    let is_meant = |name: &str| name == key || name == qualified;
    let (mut is_variable, mut reading) = (false, reading_of(key, false, owner, registry));
    let mut readers = Vec::new();
    for step in &study.steps[index..] {
        let mut upstream = step.from.iter().chain(&step.follows);
        if !readers.is_empty() && !upstream.any(|from| readers.contains(&from.to_string())) {
            continue;
        }
        readers.push(step.name.clone());
        is_variable |= step.conditions().any(|condition| is_meant(&condition.key));
        for setting in step.fixed.iter().chain(step.swept()).chain(step.conditions()) {
            for used in template::uses(&setting.value).iter().filter(|used| is_meant(used.name)) {
                is_variable = true;
                reading = reading.max(match used.is_embedded {
                    true => Reading::Text,
                    false => reading_of(
                        &setting.key,
                        setting.value.items().iter().any(is_mapping),
                        step,
                        registry,
                    ),
                });
            }
        }
    }
    (is_variable, reading)
}
