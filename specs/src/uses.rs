//! What the steps do with a sweep key.

use knobwise_engine::{References, Registry, Type};
use serde_json::Value;

use crate::Study;
use crate::columns::Reading;
use crate::step::StepSpec;
use crate::template;

/// How a parameter of `step` reads a number.
fn reading_of(param: &str, step: &StepSpec, registry: &Registry) -> Reading {
    let methods = registry.methods_of(&step.stage.to_string());
    let declared = methods.iter().filter_map(|method| method.declaration.param(param));
    let reading = |accepts: &Type| {
        let normal = |number: Value| accepts.normalize(&number, &mut References::default());
        match (normal(1.into()), normal(1.0.into())) {
            _ if accepts.is_text() => Reading::Text,
            (Ok(count), Ok(share)) if count != share => Reading::CountOrShare,
            _ => Reading::Number,
        }
    };
    declared.map(|param| reading(&param.accepts)).max().unwrap_or(Reading::Number)
}

/// Whether some step uses the `key` of step `index` as a variable, and the strictest way in which
/// any reads it.
pub(crate) fn of(key: &str, index: usize, study: &Study, registry: &Registry) -> (bool, Reading) {
    let owner = &study.steps[index];
    let qualified = format!("{}.{key}", owner.name);
    let is_meant = |name: &str| name == key || name == qualified;
    let (mut is_variable, mut reading) = (false, reading_of(key, owner, registry));
    let mut readers = Vec::new();
    for step in &study.steps[index..] {
        if !readers.is_empty() && !step.from.iter().any(|from| readers.contains(&from.to_string()))
        {
            continue;
        }
        readers.push(step.name.clone());
        is_variable |= step.conditions().any(|condition| is_meant(&condition.key));
        for setting in step.fixed.iter().chain(step.swept()).chain(step.conditions()) {
            for used in template::uses(&setting.value).iter().filter(|used| is_meant(used.name)) {
                is_variable = true;
                reading = reading.max(match used.is_embedded {
                    true => Reading::Text,
                    false => reading_of(&setting.key, step, registry),
                });
            }
        }
    }
    (is_variable, reading)
}
