//! Rules in the words of the table that `show` prints.

use knobwise_discovery::Rule;
use knobwise_expr::{Comparison, Expr};
use knobwise_frame::defuse_formula;
use knobwise_space::Cells;

use crate::data::dataset::Dataset;

/// A stored result's tag tells it, so that the result always shows the same table.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Spelling {
    Bare,
    /// In brackets if it starts with a minus, before which a CSV file would put an apostrophe.
    Inert,
}

/// Discovery sees a text option as one switch per value, but the table has a column of text.
pub(super) fn texts(rules: &[Rule], dataset: &Dataset, spelling: Spelling) -> Vec<String> {
    let (encoding, space) = (dataset.encoding(), dataset.space());
    let shown = encoding.columns(space, &space.all_options());
    let features = encoding.feature_columns(space, &space.all_options());
    let on_text = |name: &str, value: f64| {
        let feature = features.iter().find(|feature| feature.name == name)?;
        let column = shown.iter().find(|column| column.option == feature.option)?;
        let (labels, level, is_equal) = match (&column.cells, &feature.cells) {
            (Cells::Texts(labels), &Cells::Is(level)) => (labels, level, value == 1.0),
            (Cells::Texts(labels), &Cells::IsNot(Some(level))) => (labels, level, value == 0.0),
            _ => return None,
        };
        let comparison = if is_equal { Comparison::Equal } else { Comparison::NotEqual };
        let label = Expr::Text(labels[level as usize].clone());
        Some(Expr::name(&column.name).compare(comparison, label).to_string())
    };
    let spell = |rule: &Rule| match rule.spell(on_text) {
        text if spelling == Spelling::Inert && defuse_formula(&text) != text => format!("({text})"),
        text => text,
    };
    rules.iter().map(spell).collect()
}
