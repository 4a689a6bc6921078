//! The JSON Schema of studies, from the methods' declarations. Editors use it to complete and check.

use std::ops::Bound;

use knobwise_engine::{Declaration, Param, Registry, Type};
use serde_json::{Map, Value, json};

pub fn schema(registry: &Registry) -> Value {
    let stages = registry.stage_names();
    let stage = |name: &&str| {
        let step = reference(&format!("stages/definitions/{name}"));
        json!({"if": {"properties": {"stage": {"const": name}}, "required": ["stage"]}, "then": step})
    };
    let definition = |name: &&str| {
        let methods = registry.methods_of(name);
        let declarations: Vec<_> = methods.iter().map(|method| &method.declaration).collect();
        (name.to_string(), step_of(&declarations))
    };
    json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "knobwise study",
        "type": "object",
        "required": ["steps"],
        "additionalProperties": false,
        "properties": {
            "name": {"type": "string", "description": "Names the folder of results. The default is the file's stem."},
            "question": {"type": "string", "description": "What the study asks. The report opens with it."},
            "params": {"type": ["object", "null"], "description": "Constants, used as `$name`. `--set` overrides them."},
            "steps": {"type": "object", "minProperties": 1, "additionalProperties": reference("step")},
        },
        "definitions": {
            "stages": {"definitions": stages.iter().map(definition).collect::<Map<_, _>>()},
            "variable": {"type": "string", "pattern": "\\$"},
            "range": {
                "type": "object",
                "required": ["first", "last"],
                "additionalProperties": false,
                "properties": {"first": {}, "last": {}, "step": {}, "factor": {}},
            },
            "each": {
                "type": "object",
                "required": ["each", "in"],
                "additionalProperties": false,
                "properties": {"each": {"description": "A column."}, "in": {"description": "Its file."}},
            },
            "step": {
                "type": "object",
                "required": ["stage"],
                "properties": {"stage": or_variable(json!({"enum": stages}))},
                "allOf": stages.iter().map(stage).collect::<Vec<_>>(),
            },
        },
    })
}

fn reference(definition: &str) -> Value {
    json!({"$ref": format!("#/definitions/{definition}")})
}

fn or_variable(schema: Value) -> Value {
    json!({"anyOf": [schema, reference("variable")]})
}

/// Accepts the parameters of all of a stage's methods, since a sweep may mix them.
fn step_of(methods: &[&Declaration]) -> Value {
    let mut values = Map::new();
    let names: Vec<_> = methods.iter().filter_map(|method| method.method_name()).collect();
    if !names.is_empty() {
        let mut distinct = names.clone();
        distinct.sort_unstable();
        distinct.dedup();
        values.insert("method".into(), or_variable(json!({"enum": distinct})));
    }
    for parameter in methods.iter().flat_map(|method| &method.parameters) {
        let blank = || json!({"description": parameter.about, "anyOf": [reference("variable"), {"type": "null"}]});
        let forms = values.entry(parameter.name).or_insert_with(blank)["anyOf"]
            .as_array_mut()
            .expect("it was made a list");
        let form = of_type(&parameter.accepts);
        if !forms.contains(&form) {
            forms.push(form);
        }
    }
    let own = |path: String| reference(&format!("stages/definitions/{}/{path}", methods[0].stage));
    let swept = |name: &String| {
        let item = json!({"anyOf": [own(format!("properties/{name}")), reference("range"), reference("each")]});
        (name.clone(), json!({"anyOf": [item, {"type": "array", "items": item}]}))
    };
    let mut keys: Map<_, _> = values.keys().map(swept).collect();
    keys.insert("when".into(), json!({"type": "object", "description": "Limits the grid to cells with these sweep values."}));
    let grid = or_variable(own("definitions/grid".into()));
    values.insert("stage".into(), json!({"description": methods[0].about}));
    values.insert("from".into(), json!({"type": ["string", "array"], "description": format!("Reads {}.", methods[0].inputs)}));
    values.insert(
        "about".into(),
        json!({"type": "string", "description": "What the step is for. The report shows it."}),
    );
    values.insert("sweep".into(), json!({"anyOf": [grid, {"type": "array", "items": grid}]}));
    let definitions = json!({"grid": {"type": "object", "properties": keys}});
    json!({"properties": values, "additionalProperties": false, "definitions": definitions})
}

pub(crate) fn of_type(accepts: &Type) -> Value {
    match accepts {
        Type::Bool => json!({"type": "boolean"}),
        Type::Integer { min, .. } => json!({"type": "integer", "minimum": min}),
        Type::Number { min, max } => {
            let mut schema = json!({"type": "number"});
            for (bound, included, excluded) in
                [(min, "minimum", "exclusiveMinimum"), (max, "maximum", "exclusiveMaximum")]
            {
                match bound {
                    Bound::Included(limit) => schema[included] = json!(limit),
                    Bound::Excluded(limit) => schema[excluded] = json!(limit),
                    Bound::Unbounded => {}
                }
            }
            schema
        }
        Type::Choice(choices) => json!({"enum": choices}),
        Type::Text | Type::Expression | Type::Column | Type::ColumnOrStep | Type::File => {
            json!({"type": ["string", "number", "boolean"]})
        }
        Type::Step => {
            json!({"type": "object", "required": ["as"], "additionalProperties": false, "properties": {"as": {"type": "string"}}})
        }
        Type::List(item) => {
            json!({"anyOf": [of_type(item), {"type": "array", "items": or_variable(of_type(item))}]})
        }
        Type::Formulas => of_type(&Type::map(Type::Expression)),
        Type::Map(value) => {
            json!({"type": "object", "additionalProperties": or_variable(of_type(value))})
        }
        Type::Fields(fields) => {
            let field =
                |field: &Param| (field.name.to_owned(), or_variable(of_type(&field.accepts)));
            json!({"type": "object", "additionalProperties": false, "properties": fields.iter().map(field).collect::<Map<_, _>>()})
        }
        Type::Either(types) => json!({"anyOf": types.iter().map(of_type).collect::<Vec<_>>()}),
        Type::Custom { description, .. } => json!({"description": description}),
    }
}
