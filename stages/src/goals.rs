//! What makes one configuration better than another, for `optimize` and `recommend`.

mod limits;

use knobwise_engine::{Condition, Message, Type, parameters};
use knobwise_expr::Expr;
use knobwise_wording::{message, suggestion};
use serde_json::json;

pub(crate) use limits::Limit;

parameters! {
    pub(crate) struct Goals {
        pub minimize: Vec<String> = Type::list(Type::Text)
            .about("The properties that should be low. Several objectives ask for a Pareto front.")
            .default(json!([])),
        pub maximize: Vec<String> = Type::list(Type::Text)
            .about("The properties that should be high.")
            .default(json!([])),
        pub subject_to: Option<Condition> = Type::Expression
            .about("A condition on properties or options, such as `size < 20000`."),
    }
}

/// A property, and the factor that makes lower values the better ones.
#[derive(Clone, Debug)]
pub(crate) struct Objective {
    pub property: String,
    pub sign: f64,
}

impl Goals {
    /// Those to minimize first. Each must be one of `properties`, once.
    pub fn objectives(&self, properties: &[&str]) -> Result<Vec<Objective>, Message> {
        let lists = [("minimize", &self.minimize, 1.0), ("maximize", &self.maximize, -1.0)];
        let mut objectives: Vec<Objective> = Vec::new();
        for (parameter, names, sign) in lists {
            for name in names {
                if !properties.contains(&name.as_str()) {
                    let unknown = message!("`{name}` is not a measured property").about(parameter);
                    return Err(unknown.advise(suggestion(name, properties)));
                }
                if objectives.iter().any(|known| known.property == *name) {
                    return Err(
                        message!("`{name}` is an objective twice"; "name it once").about(parameter)
                    );
                }
                objectives.push(Objective { property: name.clone(), sign });
            }
        }
        Ok(objectives)
    }

    /// The parts of `subject_to` that name only options, and those that name one of `properties`.
    pub fn conditions(&self, properties: &[&str]) -> (Vec<Expr>, Vec<Expr>) {
        let parts = self.subject_to.iter().flat_map(|condition| condition.0.clone().conjuncts());
        parts.partition(|part| part.names().iter().all(|name| !properties.contains(name)))
    }
}
