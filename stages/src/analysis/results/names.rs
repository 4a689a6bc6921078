//! What columns and values are called where people read them.

use std::collections::BTreeMap;

use itertools::Itertools;
use knobwise_engine::{Param, Type, parameters};
use knobwise_figures::{Levels, Table};
use knobwise_frame::{Column, Frame, Scalar, Values};
use serde::{Deserialize, Serialize};

use super::amounts::amounts;
use super::{metrics, strs};

/// The user's display names, by column or value.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Names {
    shown: BTreeMap<String, String>,
    /// For some columns, the values that stand first. It has taken effect before anything is stored.
    #[serde(skip)]
    order: BTreeMap<String, Vec<String>>,
}

parameters! {
    #[derive(Clone)]
    pub(crate) struct Naming {
        names: Option<Names> = Names::param(),
        order: Option<BTreeMap<String, Vec<String>>> = Type::map(Type::list(Type::Text))
            .about("For a column, its values in the order to show them. The others follow."),
    }
}

impl Naming {
    pub fn names(&self) -> Names {
        Names {
            order: self.order.clone().unwrap_or_default(),
            ..self.names.clone().unwrap_or_default()
        }
    }
}

impl Names {
    /// The same order without the names.
    pub(crate) fn unnamed(&self) -> Self {
        Self { shown: BTreeMap::new(), order: self.order.clone() }
    }

    /// Keeps the combinations of several `columns` together that begin alike.
    pub(crate) fn nesting(mut self, columns: &[String]) -> Self {
        if let [first, _, ..] = columns {
            self.order.entry(first.clone()).or_default();
        }
        self
    }

    pub(crate) fn has(&self, name: &str) -> bool {
        self.shown.contains_key(name)
    }

    pub(crate) fn orders(&self, columns: &[String]) -> bool {
        columns.iter().any(|column| self.order.contains_key(column))
    }

    /// The rows of each combination of `columns`, in the user's order or else as they first appear.
    pub(crate) fn groups(
        &self,
        frame: &Frame,
        columns: &[String],
    ) -> anyhow::Result<Vec<Vec<u32>>> {
        let groups = frame.groups(&strs(columns))?;
        if !self.orders(columns) {
            return Ok(groups);
        }
        let firsts =
            frame.select(&strs(columns))?.take(&groups.iter().map(|rows| rows[0]).collect_vec());
        let mut places = vec![Vec::new(); groups.len()];
        for column in columns {
            let usual = Self::default().levels(&firsts, std::slice::from_ref(column))?;
            let listed = self.order.get(column).map_or(&[][..], Vec::as_slice);
            for ((own, value), code) in
                places.iter_mut().zip(firsts.values(column)?.iter()).zip(usual.codes)
            {
                let is_meant = |text: &String| match value {
                    Scalar::Float(number) => text.parse() == Ok(number),
                    _ => *text == value.to_string(),
                };
                own.push(listed.iter().position(is_meant).unwrap_or(listed.len() + code));
            }
        }
        Ok(places.into_iter().zip(groups).sorted().map(|(_, rows)| rows).collect())
    }

    /// What a row has in each of `columns` that is not empty, such as `covering` and `t=2`.
    pub(crate) fn words(&self, columns: &[Column], row: usize) -> Vec<String> {
        let names = columns.iter().map(|column| column.name.as_str()).collect_vec();
        let word = |column: &Column| match column.values.get(row) {
            Scalar::Null => None,
            Scalar::Text(text) => Some(self.value(text.to_string())),
            bare if columns.len() == 1 => Some(bare.to_string()),
            bare => Some(self.value(format!("{}={bare}", self.column(&column.name, &names)))),
        };
        columns.iter().filter_map(word).collect()
    }

    pub(crate) fn param() -> Param {
        let about = "How to show columns and values in figures, LaTeX and Markdown.";
        Param::new("names", Type::map(Type::Text), about)
    }

    /// Shows `name` as `shown`, unless the user has chosen otherwise.
    pub fn with(mut self, name: &str, shown: String) -> Self {
        self.shown.entry(name.to_owned()).or_insert(shown);
        self
    }

    /// A table under its columns' own names.
    pub fn verbatim(frame: &Frame) -> Table {
        let shown = frame.names().into_iter().map(|name| (name.into(), name.into())).collect();
        Self { shown, ..Self::default() }.table(frame)
    }

    /// A sweep column loses its step, unless another of `neighbours` would then read the same.
    pub fn column(&self, name: &str, neighbours: &[&str]) -> String {
        let is_alone =
            neighbours.iter().all(|other| *other == name || key_of(other) != key_of(name));
        self.shown(name, is_alone)
    }

    fn shown(&self, name: &str, is_alone: bool) -> String {
        let default = metrics::label(name).unwrap_or(if is_alone { key_of(name) } else { name });
        self.shown.get(name).map_or(default, String::as_str).to_owned()
    }

    pub fn value(&self, text: String) -> String {
        self.shown.get(&text).cloned().unwrap_or(text)
    }

    /// The combinations of `columns`: amounts in rising order, all else as it first appears.
    pub fn levels(&self, frame: &Frame, columns: &[String]) -> anyhow::Result<Levels> {
        let (mut names, mut codes) = categories(frame, columns, self)?;
        let plain = match columns {
            [_] if !self.orders(columns) => Some(categories(frame, columns, &Self::default())?.0),
            _ => None,
        };
        let amounts = plain.as_ref().and_then(|plain| amounts(&strs(plain))).filter(|amounts| {
            let mut units = amounts.iter().map(|amount| amount.1);
            units.all(|unit| unit == amounts[0].1 && ["", "%", "n"].contains(&unit))
        });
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
        let label =
            self.shown.get(&columns.join(", ")).cloned().unwrap_or_else(|| labels.join(", "));
        Ok(Levels { label, names, codes, ordered: amounts.is_some() })
    }

    /// Leaves out the columns that are empty throughout.
    pub fn table(&self, frame: &Frame) -> Table {
        let mut columns = frame.columns();
        columns.retain(|column| is_shown(frame, &column.name));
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

/// Whether [`Names::table`] has the column.
pub(super) fn is_shown(frame: &Frame, column: &str) -> bool {
    frame.rows() == 0 || frame.filled(column).is_ok_and(|filled| filled > 0)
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

/// A name for each combination of `columns` in the order of [`Names::groups`], such as
/// `covering, t=2`, and for each row the index of its combination.
pub(super) fn categories(
    frame: &Frame,
    columns: &[String],
    names: &Names,
) -> anyhow::Result<(Vec<String>, Vec<usize>)> {
    let groups = names.groups(frame, columns)?;
    let firsts =
        frame.select(&strs(columns))?.take(&groups.iter().map(|rows| rows[0]).collect::<Vec<_>>());
    let values = firsts.columns();
    let (mut titles, mut codes) = (Vec::new(), vec![0; frame.rows()]);
    for (group, rows) in groups.into_iter().enumerate() {
        let parts = names.words(&values, group);
        rows.iter().for_each(|&row| codes[row as usize] = group);
        titles.push(if parts.is_empty() {
            "none".to_owned()
        } else {
            names.value(parts.join(", "))
        });
    }
    Ok((titles, codes))
}
