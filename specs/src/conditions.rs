//! Finds values of `when` that no cell has. A slip there would silently drop a grid.

use knobwise_engine::Registry;
use knobwise_wording::{message, suggestion};

use crate::columns::KeyColumn;
use crate::diagnostic::{Problem, Result};
use crate::step::StepSpec;
use crate::{Study, expand, range};

/// Returns warnings for those that cannot be slips, and fails on the others.
pub(crate) fn check(
    study: &Study,
    registry: &Registry,
    step: &StepSpec,
    upstream: &[&KeyColumn],
) -> Result<Vec<Problem>> {
    let mut warnings = Vec::new();
    for condition in step.conditions() {
        let column = upstream[expand::named_column(upstream, &condition.key, condition.span)?];
        // A value that holds a sweep variable differs from cell to cell.
        let Ok(wanted) = study.constants.substitute(&condition.value) else { continue };
        for value in range::values(&wanted)?.iter().filter(|value| column.code_of(value).is_none())
        {
            let (text, name) = (value.to_string(), &column.name);
            let is_narrowed_by_caller = column.nodes().iter().any(|node| node.span.source != 0);
            if is_narrowed_by_caller || is_valid_word(study, registry, column, &text) {
                warnings.push(
                    value
                        .span
                        .problem(format!("`{name}` is never `{text}`, so this has no effect")),
                );
            } else {
                let taken: Vec<_> =
                    column.nodes().iter().take(1000).map(ToString::to_string).collect();
                return Err(value.span.problem(
                    message!("`{name}` is never `{text}`").advise(suggestion(&text, &taken)),
                ));
            }
        }
    }
    Ok(warnings)
}

fn is_valid_word(study: &Study, registry: &Registry, column: &KeyColumn, word: &str) -> bool {
    registry.methods_of(&study.steps[column.step].stage.to_string()).iter().any(|method| {
        match &*column.key {
            "method" => method.declaration.method_name() == Some(word),
            key => method
                .declaration
                .param(key)
                .is_some_and(|parameter| parameter.accepts.choices().contains(&word)),
        }
    })
}
