//! A method's declaration as JSON. The signatures of the Python module are made from it.

use knobwise_engine::{Declaration, Param};
use serde_json::{Value, json};

use crate::schema::of_type;

pub fn to_json(declaration: &Declaration) -> Value {
    let parameter = |parameter: &Param| {
        json!({
            "name": parameter.name,
            "about": parameter.about,
            "accepts": parameter.accepts.to_string(),
            "schema": of_type(&parameter.accepts),
            "default": if parameter.is_local { &Value::Null } else { &parameter.default },
            "required": parameter.required,
        })
    };
    json!({
        "stage": declaration.stage,
        "method": declaration.method_name(),
        "about": declaration.method.map_or(declaration.about, |(_, about)| about),
        "is_default": declaration.is_default,
        "reads": declaration.inputs.to_string(),
        "parameters": declaration.parameters.iter().map(parameter).collect::<Vec<_>>(),
    })
}
