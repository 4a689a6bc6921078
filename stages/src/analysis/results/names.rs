//! What columns and values are called where people read them.

use std::collections::BTreeMap;

use itertools::Itertools;
use knobwise_engine::{Param, Type};
use knobwise_figures::{Levels, Table};
use knobwise_frame::{Frame, Scalar, Values};
use serde::{Deserialize, Serialize};

use super::{metrics, strs};

/// The user's display names, by column or value.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Names(BTreeMap<String, String>);

impl Names {
    pub(crate) fn param() -> Param {
        let about = "How to show columns and values in figures, LaTeX and Markdown.";
        Param::new("names", Type::map(Type::Text), about)
    }

    /// Shows `name` as `shown`, unless the user has chosen otherwise.
    pub fn with(mut self, name: &str, shown: String) -> Self {
        self.0.entry(name.to_owned()).or_insert(shown);
        self
    }

    /// A table under its columns' own names.
    pub fn verbatim(frame: &Frame) -> Table {
        Self(frame.names().into_iter().map(|name| (name.into(), name.into())).collect())
            .table(frame)
    }

    /// A sweep column loses its step, unless another of `neighbours` would then read the same.
    pub fn column(&self, name: &str, neighbours: &[&str]) -> String {
        let is_alone =
            neighbours.iter().all(|other| *other == name || key_of(other) != key_of(name));
        self.shown(name, is_alone)
    }

    fn shown(&self, name: &str, is_alone: bool) -> String {
        let default = metrics::label(name).unwrap_or(if is_alone { key_of(name) } else { name });
        self.0.get(name).map_or(default, String::as_str).to_owned()
    }

    pub fn value(&self, text: String) -> String {
        self.0.get(&text).cloned().unwrap_or(text)
    }

    /// The combinations of `columns`: amounts in rising order, all else as it first appears.
    pub fn levels(&self, frame: &Frame, columns: &[String]) -> anyhow::Result<Levels> {
        let (mut names, mut codes) = categories(frame, columns, self)?;
        let mut amounts = None;
        if let [column] = columns {
            let (plain, _) = categories(frame, std::slice::from_ref(column), &Self::default())?;
            amounts = plain.iter().map(|name| amount(name)).collect::<Option<Vec<_>>>();
        }
        let amounts =
            amounts.filter(|amounts| amounts.iter().all(|amount| amount.1 == amounts[0].1));
        if let Some(amounts) = &amounts {
            let mut order: Vec<usize> = (0..names.len()).collect();
            order.sort_by(|&left, &right| amounts[left].0.total_cmp(&amounts[right].0));
            let mut places = vec![0; order.len()];
            order.iter().enumerate().for_each(|(place, &code)| places[code] = place);
            codes.iter_mut().for_each(|code| *code = places[*code]);
            names = order.iter().map(|&code| names[code].clone()).collect();
        }
        let labels: Vec<_> =
            columns.iter().map(|column| self.column(column, &strs(columns))).collect();
        let label = self.0.get(&columns.join(", ")).cloned().unwrap_or_else(|| labels.join(", "));
        Ok(Levels { label, names, codes, ordered: amounts.is_some() })
    }

    /// Leaves out the columns that are empty throughout.
    pub fn table(&self, frame: &Frame) -> Table {
        let mut columns = frame.columns();
        columns.retain(|column| {
            frame.rows() == 0 || column.values.iter().any(|value| value != Scalar::Null)
        });
        let headers: Vec<&str> = columns.iter().map(|column| column.name.as_str()).collect();
        let keys = headers.iter().map(|name| key_of(name)).counts();
        let value = |values: &Values, row| match values.get(row) {
            text @ (Scalar::Text(_) | Scalar::Bool(_)) => {
                Scalar::text(&self.value(text.to_string()))
            }
            other => other,
        };
        Table {
            columns: headers.iter().map(|name| self.shown(name, keys[key_of(name)] == 1)).collect(),
            rows: (0..frame.rows())
                .map(|row| columns.iter().map(|column| value(&column.values, row)).collect())
                .collect(),
            ..Table::default()
        }
    }
}

/// The `key` of `step.key`. Other names with a dot, such as `0.5` or `time in s.`, stay whole.
fn key_of(name: &str) -> &str {
    let is_word = |part: &str| {
        part.starts_with(char::is_alphabetic)
            && part.chars().all(|c| c.is_alphanumeric() || "_-".contains(c))
    };
    name.split_once('.')
        .filter(|(step, key)| is_word(step) && is_word(key))
        .map_or(name, |(_, key)| key)
}

/// A number, share or multiple such as `50`, `20%` or `3n`, and its unit.
fn amount(text: &str) -> Option<(f64, String)> {
    let digits = text.trim_end_matches(['%', 'n']);
    Some((
        digits.parse().ok().filter(|number: &f64| number.is_finite())?,
        text[digits.len()..].to_owned(),
    ))
}

/// A name for each combination of `columns` in order of first appearance, such as
/// `covering, t=2`, and for each row the index of its combination.
pub(super) fn categories(
    frame: &Frame,
    columns: &[String],
    names: &Names,
) -> anyhow::Result<(Vec<String>, Vec<usize>)> {
    let groups = frame.groups(&strs(columns))?;
    let firsts =
        frame.select(&strs(columns))?.take(&groups.iter().map(|rows| rows[0]).collect::<Vec<_>>());
    let values =
        columns.iter().map(|column| firsts.values(column)).collect::<Result<Vec<_>, _>>()?;
    let (mut titles, mut codes) = (Vec::new(), vec![0; frame.rows()]);
    for (group, rows) in groups.into_iter().enumerate() {
        let part = |(column, values): (&String, &Values)| match values.get(group) {
            Scalar::Null => None,
            Scalar::Text(text) => Some(names.value(text.to_string())),
            bare if columns.len() == 1 => Some(bare.to_string()),
            bare => Some(format!("{}={bare}", names.column(column, &strs(columns)))),
        };
        let parts: Vec<String> = columns.iter().zip(&values).filter_map(part).collect();
        rows.iter().for_each(|&row| codes[row as usize] = group);
        titles.push(if parts.is_empty() {
            "none".to_owned()
        } else {
            names.value(parts.join(", "))
        });
    }
    Ok((titles, codes))
}
