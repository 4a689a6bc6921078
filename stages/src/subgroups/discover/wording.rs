//! Rules in the words of the table that `show` prints.

use knobwise_discovery::Rule;
use knobwise_expr::{Comparison, Expr, Value};
use knobwise_frame::defuse_formula;
use knobwise_space::Entries;

use crate::data::dataset::Dataset;

/// A stored result's tag tells it, so that the result always shows the same table.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Spelling {
    Bare,
    /// In brackets if it starts with a minus, before which a CSV file would put an apostrophe.
    Inert,
}

/// Discovery sees a text option as one switch per value, and an inactive option as a number below
/// all others. The table has a column of text, and an empty entry, which no comparison holds for.
pub(super) fn texts(rules: &[Rule], dataset: &Dataset, spelling: Spelling) -> Vec<String> {
    let (encoding, space) = (dataset.encoding(), dataset.space());
    let shown = encoding.columns(space, &space.all_options());
    let features = encoding.rule_columns(space, &space.all_options());
    let reworded = |name: &str, least: f64, most: f64| {
        let feature = features.iter().find(|feature| feature.name == name)?;
        let column = shown.iter().find(|column| column.option == feature.option)?;
        let compared = |comparison, value| Expr::name(&column.name).compare(comparison, value);
        let has_label = |label: &String, is_equal| {
            compared(
                if is_equal { Comparison::Equal } else { Comparison::NotEqual },
                Expr::Text(label.clone()),
            )
        };
        let test = match (&column.entries, &feature.entries) {
            (Entries::Texts(_), _) if least != most => return None,
            (Entries::Texts(labels), &Entries::Is(level)) => {
                has_label(&labels[level as usize], least == 1.0)
            }
            (Entries::Texts(labels), Entries::IsNot(_)) if column.empty.is_some() => {
                let values = labels[1..].iter().cloned().map(Expr::Text).collect();
                let is_active = Expr::In(Expr::name(&column.name).into(), values);
                if least == 1.0 { is_active } else { !is_active }
            }
            (Entries::Texts(labels), &Entries::IsNot(off)) => {
                has_label(&labels[off? as usize], least == 0.0)
            }
            _ => match [column.empty?, column.empty? + 1].map(|level| feature.value(level)) {
                [Value::Number(inactive), _] if least > inactive => return None,
                [_, Value::Number(lowest)] if most < lowest => {
                    !compared(Comparison::GreaterOrEqual, Expr::Number(lowest))
                }
                _ => !compared(Comparison::Greater, Expr::Number(most)),
            },
        };
        Some(test.to_string())
    };
    let spell = |rule: &Rule| match rule.spell(reworded) {
        text if spelling == Spelling::Inert && defuse_formula(&text) != text => format!("({text})"),
        text => text,
    };
    rules.iter().map(spell).collect()
}
