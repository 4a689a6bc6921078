//! Every column gets a name of its own, by which a study finds it.

use foldhash::{HashMap, HashSet};
use itertools::Itertools;
use knobwise_wording::{self as wording, Message, listed, message, quoted};

use super::{Column, ColumnBuilder, Sheet, tidy};
use crate::Result;

/// A column with no name becomes `column 1`, and two of one name `energy (column 4)` and
/// `energy (column 5)`. Blank columns with no name and exact copies are left out.
pub(super) fn with_distinct_names(builders: Vec<ColumnBuilder>) -> Vec<ColumnBuilder> {
    let (mut kept, mut firsts) = (Vec::<(ColumnBuilder, usize)>::new(), HashMap::default());
    let mut shared = HashSet::default();
    for (mut builder, number) in builders.into_iter().zip(1..) {
        if builder.name.is_empty() {
            if builder.is_blank() {
                continue;
            }
            builder.name = format!("column {number}");
        }
        let first = *firsts.entry(builder.name.clone()).or_insert(kept.len());
        match kept.get(first) {
            Some((first, _)) if first.has_fields_of(&builder) => continue,
            Some(_) => _ = shared.insert(builder.name.clone()),
            None => {}
        }
        kept.push((builder, number));
    }
    let renamed = |(mut builder, number): (ColumnBuilder, usize)| {
        if shared.contains(&builder.name) {
            builder.name = format!("{} (column {number})", builder.name);
        }
        builder
    };
    kept.into_iter().map(renamed).collect()
}

impl Column {
    pub(crate) fn is_unnamed(&self) -> bool {
        self.name.strip_prefix("column ").is_some_and(|number| number.parse::<usize>().is_ok())
    }

    /// The name that it shares with another column in its file.
    pub(crate) fn shared_name(&self) -> Option<&str> {
        Some(self.name.strip_suffix(')')?.rsplit_once(" (column ")?.0)
    }
}

impl Sheet {
    /// Finds the column with a name or, failing that, the only one that differs from it in case.
    pub(crate) fn finder(&self) -> impl Fn(&str) -> Option<usize> + '_ {
        let names = || self.columns.iter().map(|column| column.name.as_str()).zip(0..);
        let exact: HashMap<&str, usize> = names().collect();
        let loose = std::cell::LazyCell::new(move || {
            names().map(|(name, at)| (name.to_lowercase(), at)).into_group_map()
        });
        move |name| {
            let name = tidy(name);
            let in_any_case = || loose.get(&name.to_lowercase())?.iter().exactly_one().ok();
            exact.get(&*name).or_else(in_any_case).copied()
        }
    }

    pub(crate) fn find(&self, name: &str) -> Option<usize> {
        self.finder()(name)
    }

    /// The column that the study names in `parameter`.
    pub(crate) fn require(&self, name: &str, parameter: &'static str) -> Result<usize> {
        self.find(name).ok_or_else(|| missing_column(&[self], name, parameter))
    }

    pub(crate) fn require_all(
        &self,
        names: &[String],
        parameter: &'static str,
    ) -> Result<Vec<usize>> {
        let find = self.finder();
        let require =
            |name: &String| find(name).ok_or_else(|| missing_column(&[self], name, parameter));
        names.iter().map(require).collect()
    }

    /// By a name that several columns have in their file, the names that they have now.
    fn by_shared_name(&self) -> std::collections::HashMap<String, Vec<&String>> {
        let shared = self
            .columns
            .iter()
            .filter_map(|column| Some((column.shared_name()?.to_lowercase(), &column.name)));
        shared.into_group_map()
    }

    /// `names`, with each that several columns share replaced by all of those.
    pub(crate) fn expand_shared_names(&self, names: &[String]) -> Vec<String> {
        let shared = self.by_shared_name();
        names
            .iter()
            .flat_map(|name| shared.get(&name.to_lowercase()).cloned().unwrap_or(vec![name]))
            .cloned()
            .collect()
    }

    /// The error for a `user` who asks for one column by a name that several have.
    pub(crate) fn ambiguous_name(&self, name: &str, user: &str) -> Option<Message> {
        Some(message!(
            "{}: {user} names {}, but two columns are named so", self.name(), quoted(name);
            "name or `rename` one of {}", listed(self.by_shared_name().get(&name.to_lowercase())?)
        ))
    }
}

pub(crate) fn missing_column(sheets: &[&Sheet], name: &str, parameter: &'static str) -> Message {
    if let Some(error) =
        sheets.iter().find_map(|sheet| sheet.ambiguous_name(name, &quoted(parameter)))
    {
        return error.about(parameter);
    }
    // Properties stand last, and are what a study most often names.
    let names = sheets.iter().flat_map(|sheet| &sheet.columns).map(|column| &column.name).rev();
    message!(
        "{}: `{parameter}` names {}, but there is no such column",
        sheets.iter().map(|sheet| sheet.name()).join(" and "),
        quoted(name)
    )
    .advise(wording::suggestion(name, names))
    .about(parameter)
}
