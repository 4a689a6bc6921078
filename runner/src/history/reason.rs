//! Why a cell is not the same as in an earlier run.

use std::cell::OnceCell;
use std::fmt;

use foldhash::HashMap;
use knobwise_cache::Key;
use knobwise_engine::{Facts, LabelColumn, Labels};

use super::{CellState, Manifest, RecipeView, RecordedArgument};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Reason {
    NewStep,
    /// With the sweep columns that have a value which they did not have before.
    NewCell(Vec<String>),
    Method {
        from: String,
        to: String,
    },
    Version {
        method: String,
        from: u32,
        to: u32,
    },
    Argument {
        name: String,
        from: String,
        to: String,
    },
    File(String),
    /// Something outside the study, by the name of its fact.
    Fact(String),
    Input,
    Failed,
    NotRun,
    /// Nothing has changed, but the cache no longer holds the result.
    Lost,
}

impl Reason {
    /// The facts that had another value `before`.
    pub fn changed_facts(before: &Facts, now: &Facts) -> Vec<Self> {
        let changed =
            now.iter().filter(|&(name, now)| before.get(name).is_some_and(|old| old != now));
        changed.map(|(name, _)| Self::Fact(name.clone())).collect()
    }

    /// A cell that is new only because its input is has its cause upstream of its `step`.
    pub fn lies_in(&self, step: &str) -> bool {
        let Self::NewCell(columns) = self else { return true };
        columns.iter().any(|column| column.split('.').next() == Some(step))
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NewStep => f.write_str("not run before"),
            Self::NewCell(columns) if columns.is_empty() => f.write_str("new in the sweep"),
            Self::NewCell(columns) => write!(f, "new values of {}", columns.join(", ")),
            Self::Method { from, to } => write!(f, "method {from} → {to}"),
            Self::Version { method, from, to } => write!(f, "{method} version {from} → {to}"),
            Self::Argument { name, from, to } => write!(f, "{name} {from} → {to}"),
            Self::File(name) | Self::Fact(name) => write!(f, "{name} changed"),
            Self::Input => f.write_str("an input changed"),
            Self::Failed => f.write_str("failed in the run before"),
            Self::NotRun => f.write_str("not reached in the run before"),
            Self::Lost => f.write_str("its result was collected or damaged"),
        }
    }
}

/// Finds the cells of a step in an earlier manifest of it, by their labels.
pub struct Comparison<'a> {
    now: &'a Labels,
    before: &'a Manifest,
    /// For each column now: its position before, and each value's code before.
    translation: Vec<(Option<usize>, Vec<Option<u32>>)>,
    /// Only built where cells have moved.
    cells_before: OnceCell<HashMap<&'a [u32], usize>>,
}

impl<'a> Comparison<'a> {
    pub fn new(now: &'a Labels, before: &'a Manifest) -> Self {
        let translate = |column: &LabelColumn| {
            let position = before.labels.position(&column.name);
            let earlier = position.map(|position| &before.labels.columns[position].values);
            if earlier == Some(&column.values) {
                return (position, (0..column.values.len() as u32).map(Some).collect());
            }
            // A column may have widened, from 1 to 1.0 or to "1".
            let text = |value: knobwise_frame::Scalar| {
                let text = value.to_string();
                text.strip_suffix(".0").map_or(text.clone(), str::to_owned)
            };
            let codes: HashMap<_, _> = earlier
                .iter()
                .flat_map(|values| values.iter().map(text).zip(0..).skip(1))
                .collect();
            let known = column.values.iter().skip(1).map(|value| codes.get(&text(value)).copied());
            (position, [Some(0)].into_iter().chain(known).collect())
        };
        Self {
            now,
            before,
            translation: now.columns.iter().map(translate).collect(),
            cells_before: OnceCell::new(),
        }
    }

    /// The position before of the cell that has the same labels.
    pub fn earlier(&self, cell: usize) -> Option<usize> {
        let labels = &self.before.labels;
        let mut row = vec![0; labels.columns.len()];
        for ((position, codes), &code) in self.translation.iter().zip(self.now.row(cell)) {
            if code != 0 {
                row[(*position)?] = codes[code as usize]?;
            }
        }
        if cell < labels.cells && labels.row(cell) == row {
            return Some(cell);
        }
        let cells = self
            .cells_before
            .get_or_init(|| (0..labels.cells).map(|cell| (labels.row(cell), cell)).collect());
        cells.get(&row[..]).copied()
    }

    /// How the cell itself differs, apart from its inputs.
    pub fn changes<'s>(
        &self,
        cell: usize,
        now: RecipeView<impl Iterator<Item = &'s RecordedArgument>>,
    ) -> Vec<Reason> {
        let Some(earlier) = self.earlier(cell) else {
            let columns = self.now.columns.iter().zip(&self.translation).zip(self.now.row(cell));
            let new = columns.filter(|((_, (_, codes)), code)| codes[**code as usize].is_none());
            return vec![Reason::NewCell(
                new.map(|((column, _), _)| column.name.clone()).collect(),
            )];
        };
        let (method, before) = (now.method, self.before.recipe(earlier));
        if method != before.method {
            return vec![Reason::Method { from: before.method.into(), to: method.into() }];
        }
        let (from, to) = (before.version, now.version);
        let version = (from != to).then(|| Reason::Version { method: method.into(), from, to });
        let change = |now: &RecordedArgument| {
            change(before.arguments.clone().find(|before| before.name == now.name), now)
        };
        version.into_iter().chain(now.arguments.filter_map(change)).collect()
    }

    /// Why a cell with this key and these `changes` was not served by the earlier run.
    pub fn reasons(&self, cell: usize, key: Key, changes: Vec<Reason>) -> Vec<Reason> {
        match self
            .earlier(cell)
            .filter(|_| changes.is_empty())
            .map(|earlier| self.before.state(earlier))
        {
            None => changes,
            Some(CellState::Done(earlier)) if *earlier == key => vec![Reason::Lost],
            Some(CellState::Failed(earlier, _)) if *earlier == key => vec![Reason::Failed],
            Some(CellState::NotRun) => vec![Reason::NotRun],
            Some(_) => vec![Reason::Input],
        }
    }
}

fn change(before: Option<&RecordedArgument>, now: &RecordedArgument) -> Option<Reason> {
    let digests = |argument: &RecordedArgument| {
        argument.files.iter().map(|(_, digest)| *digest).collect::<Vec<_>>()
    };
    if before.is_some_and(|before| before.value == now.value && digests(before) == digests(now)) {
        return None;
    }
    let (from, to) =
        (before.map_or("none".to_owned(), RecordedArgument::to_string), now.to_string());
    let edited = now
        .files
        .iter()
        .find(|file| from == to && before.is_some_and(|before| !before.files.contains(file)));
    Some(edited.map_or(Reason::Argument { name: now.name.clone(), from, to }, |(name, _)| {
        Reason::File(name.clone())
    }))
}
