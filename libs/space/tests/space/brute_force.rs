//! Small random models, and their valid configurations found by trying every assignment.

use std::collections::BTreeSet;

use itertools::Itertools;
use knobwise_expr::{Expr, Value};
use knobwise_numeric::Random;
use knobwise_space::FeatureModel;
use serde_json::{Map, json};

/// An option, with its values while it is on and its value while it is off.
pub struct Knob {
    pub name: String,
    values: Vec<Value<'static>>,
    off: Value<'static>,
}

pub struct Case {
    pub model: FeatureModel,
    pub options: Vec<Knob>,
    /// A value for each of `options`.
    pub valid: Vec<Vec<Value<'static>>>,
}

struct Maker {
    random: Random,
    options: Vec<Knob>,
    /// The meaning of the tree, spelled out as constraints.
    rules: Vec<String>,
}

impl Maker {
    fn on(&self, option: usize) -> String {
        let Knob { name, off, .. } = &self.options[option];
        match off {
            Value::Text(text) => format!("(`{name}` != '{text}')"),
            Value::Number(number) => format!("(`{name}` != {number})"),
            _ => unreachable!(),
        }
    }

    fn children(&mut self, parent: &str, depth: usize) -> Map<String, serde_json::Value> {
        let (kind, count) =
            (self.random.below(if depth == 0 { 8 } else { 6 }), 1 + self.random.below(3));
        let count = if depth == 0 { count + 1 } else { count };
        let (family, mut members, mut on) = (self.options.len(), Map::new(), Vec::new());
        for member in 0..count {
            let index = self.options.len();
            let name = match kind {
                0 => format!("group{family}_{}", member * 4),
                _ => format!(
                    "{}{}",
                    ["o", "a-", "größe ", "a and <$"][self.random.below(4)],
                    char::from(b'a' + index as u8)
                ),
            };
            let number = Value::Number;
            let (mut fields, values, off) = match self.random.below(if kind == 0 { 4 } else { 7 }) {
                4 => (
                    json!({"values": [1, 2, 4]}),
                    vec![number(1.0), number(2.0), number(4.0)],
                    number(0.0),
                ),
                5 => (json!({"values": [0, 1.5]}), vec![number(0.0), number(1.5)], number(-1.0)),
                6 => (
                    json!({"values": ["x", "y"]}),
                    vec![Value::Text("x"), Value::Text("y")],
                    Value::Text("off"),
                ),
                _ => (json!({}), vec![number(1.0)], number(0.0)),
            };
            self.options.push(Knob { name: name.clone(), values, off });
            let (own, mandatory) = (self.on(index), kind > 3 && self.random.below(3) == 0);
            self.rules.push(format!("{own} {} {parent}", if mandatory { "<=>" } else { "=>" }));
            fields["mandatory"] = mandatory.into();
            if self.options.len() < 5 && self.random.below(2) == 0 {
                fields.as_object_mut().unwrap().extend(self.children(&own, depth + 1));
            }
            members.insert(name, fields);
            on.push(own);
        }
        let (min, max) = match kind {
            0 | 1 => (1, 1),
            2 => (1, count),
            3 => (self.random.below(3), 2),
            _ => return Map::from_iter([("options".into(), members.into())]),
        };
        self.rules.push(format!("{parent} => {min} <= {} <= {max}", on.join(" + ")));
        Map::from_iter([("group".into(), json!({"min": min, "max": max, "options": members}))])
    }

    fn test(&mut self, depth: usize) -> String {
        if depth > 0 {
            let operator = ["and", "or", "or not", "=>", "<=>"][self.random.below(5)];
            return format!("({} {operator} {})", self.test(depth - 1), self.test(0));
        }
        let [first, second] =
            [(); 2].map(|()| &self.options[self.random.below(self.options.len())]);
        let (a, b) = (&first.name, &second.name);
        match (first.off, second.off, self.random.below(9)) {
            (Value::Text(_), ..) => format!("`{a}` != 'x'"),
            (_, Value::Text(_), _) | (.., 0..4) => format!("`{a}`"),
            (.., 4) => format!("`{a}` * 2 + `{b}` <= 4"),
            (.., 5) => format!("-1 < `{a}` - `{b}` < 2"),
            (.., 6) => format!("max(`{a}`, 1) / `{b}` not in [1, 4]"),
            (.., 7) => {
                format!("`{a}` / `{b}` {} 2 / `{a}`", ["==", "!=", "<", ">="][self.random.below(4)])
            }
            _ => format!("1 <= `{a}`"),
        }
    }
}

pub fn case(seed: u64) -> Case {
    let mut maker =
        Maker { random: Random::new(seed, "model"), options: Vec::new(), rules: Vec::new() };
    let mut model = maker.children("true", 0);
    let constraints =
        (0..maker.random.below(3)).map(|at| maker.test(at + seed as usize % 2)).collect_vec();
    model.insert("constraints".into(), constraints.clone().into());

    let names = maker.options.iter().map(|option| &option.name).collect_vec();
    let rules = maker.rules.iter().chain(&constraints).map(|rule| Expr::parse(rule).unwrap());
    let rules = Expr::all(rules).bind(&names).unwrap();
    let choices =
        maker.options.iter().map(|option| option.values.iter().copied().chain([option.off]));
    let valid = choices
        .multi_cartesian_product()
        .filter(|row| rules.test(&|at| row[at]).unwrap())
        .collect();
    Case { model: FeatureModel::from_native(&model.into()).unwrap(), options: maker.options, valid }
}

pub fn distinct<'a>(rows: impl IntoIterator<Item = &'a [u32]>) -> BTreeSet<&'a [u32]> {
    rows.into_iter().collect()
}
