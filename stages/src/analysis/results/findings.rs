//! The result of `rank`, `summarize` and `test`: a table that can go into a paper.

use std::collections::BTreeMap;

use knobwise_engine::section::{Part, Reported};
use knobwise_engine::{Artifact, Completeness, Decode, Kind, Loader, Message, Output, Reader};
use knobwise_figures::{Layout, Notation, Table};
use knobwise_frame::{Column, Frame};
use serde::{Deserialize, Serialize};

use super::names::is_shown;
use super::{Look, Names, rests_on};

pub static STATISTICS: Kind = Kind::of::<Findings>("statistics").always_written();

pub struct Findings {
    frame: Frame,
    about: About,
    /// The facts of its notes, without the advice that is meant for the study's author.
    facts: Vec<String>,
    form: Form,
    /// Of a ranking: the 95% interval of each row's mean, which only its figure shows.
    intervals: Vec<Option<(f64, f64)>>,
}

/// How the table is set.
#[derive(Default, Serialize, Deserialize)]
struct Form {
    /// By column.
    layouts: BTreeMap<String, Layout>,
    ends_in_total: bool,
    hides_small_print: bool,
}

#[derive(Serialize, Deserialize)]
struct About {
    cells: (usize, usize),
    caption: String,
    names: Names,
    best_rows: Vec<usize>,
}

impl Findings {
    /// The caption is one or more sentences on what the numbers are. A label that has the name of
    /// one of the `numbers` gets a trailing `_`.
    pub(crate) fn new(
        labels: &Frame,
        numbers: Vec<Column>,
        completeness: Completeness,
        caption: String,
        mut names: Names,
    ) -> anyhow::Result<Self> {
        let mut columns = labels.columns();
        for Column { name, .. } in &mut columns {
            if numbers.iter().any(|column| column.name == *name) {
                names = names.with(&format!("{name}_"), name.clone());
                name.push('_');
            }
        }
        columns.extend(numbers);
        let cells = (completeness.present, completeness.expected);
        let about = About { cells, caption, names, best_rows: Vec::new() };
        let frame = Frame::with_rows(labels.rows(), columns)?;
        Ok(Self::plain(frame, about))
    }

    fn plain(frame: Frame, about: About) -> Self {
        Self { frame, about, facts: Vec::new(), form: Form::default(), intervals: Vec::new() }
    }

    /// The name that a column of the input has in this table.
    pub fn label(&self, column: &str) -> String {
        let renamed = format!("{column}_");
        if self.frame.names().contains(&&*renamed) { renamed } else { column.to_owned() }
    }

    pub(crate) fn with_best_rows(mut self, rows: Vec<usize>) -> Self {
        self.about.best_rows = rows;
        self
    }

    pub(crate) fn with_intervals(self, intervals: Vec<Option<(f64, f64)>>) -> Self {
        Self { intervals, ..self }
    }

    pub(crate) fn interval(&self, row: usize) -> Option<(f64, f64)> {
        *self.intervals.get(row)?
    }

    /// For the last columns, one each.
    pub(crate) fn with_layouts(mut self, layouts: Vec<Layout>, ends_in_total: bool) -> Self {
        let names = self.frame.names().into_iter().map(String::from);
        self.form.layouts.extend(names.rev().zip(layouts.into_iter().rev()));
        self.form.ends_in_total = ends_in_total;
        self
    }

    /// Leaves the first `labels` columns as they are.
    pub(crate) fn with_look(mut self, look: &Look, labels: usize) -> Self {
        for name in self.frame.names().into_iter().skip(labels) {
            let layout = self.form.layouts.entry(name.into()).or_default();
            layout.decimals = layout.decimals.or(look.digits_of(&[name]));
            if ["p", "p_adjusted"].contains(&name) {
                layout.notation = Notation::Chance;
            }
        }
        self.form.hides_small_print = !look.small_print;
        self
    }

    /// A published table must carry what its notes say, so they become part of it.
    pub(crate) fn into_output(self, notes: Vec<Message>) -> Output {
        let facts = notes.iter().map(|note| note.fact.clone()).collect();
        Output::new(Self { facts, ..self }).with_notes(notes)
    }

    /// The section of a stage whose table says it all.
    pub(crate) fn tables(step: Reported) -> anyhow::Result<Vec<Part>> {
        step.by_cell(&step.done(), |cell| {
            Ok(vec![Part::Table(step.evaluation.load::<Self>(cell)?.table())])
        })
    }

    pub fn completeness(&self) -> Completeness {
        Completeness { present: self.about.cells.0, expected: self.about.cells.1 }
    }

    pub fn names(&self) -> &Names {
        &self.about.names
    }

    /// With display names, and without the columns that are empty throughout.
    pub fn table(&self) -> Table {
        let About { caption, names, best_rows, .. } = &self.about;
        let note = format!("{caption} {}", rests_on(self.completeness())).trim_start().to_owned();
        let shown = self.frame.names().into_iter().filter(|name| is_shown(&self.frame, name));
        let layouts = shown.map(|name| self.form.layouts.get(name).cloned().unwrap_or_default());
        Table {
            bold: best_rows.clone(),
            layouts: layouts.collect(),
            ends_in_total: self.form.ends_in_total,
            note,
            ..names.table(&self.frame)
        }
    }
}

impl Artifact for Findings {
    fn encode(&self) -> Vec<u8> {
        let head = postcard::to_stdvec(&(&self.about, &self.facts, &self.form, &self.intervals))
            .expect("findings serialize");
        [head, self.frame.encode()].concat()
    }

    fn frame(&self) -> anyhow::Result<Frame> {
        Ok(self.frame.clone())
    }

    fn files(&self) -> anyhow::Result<Vec<(String, Vec<u8>)>> {
        let caveats =
            self.facts.iter().map(|fact| format!("Note: {}.", fact.replace('`', ""))).collect();
        let mut table = Table { caveats, ..self.table() };
        if self.form.hides_small_print {
            let cells = Some(self.completeness()).filter(|cells| !cells.is_whole());
            (table.note, table.caveats) = (cells.map(rests_on).unwrap_or_default(), Vec::new());
        }
        Ok(vec![("tex".into(), table.latex().into()), ("md".into(), table.markdown().into())])
    }
}

impl Decode for Findings {
    const TAG: &'static str = "findings-with-intervals";

    const EARLIER: &'static [(&'static str, Reader<Self>)] = &[
        ("statistics", |bytes, _| {
            let (about, rest) = postcard::take_from_bytes(bytes)?;
            Ok(Self::plain(Frame::decode(rest)?, about))
        }),
        ("findings", |bytes, _| {
            let ((about, facts), rest) = postcard::take_from_bytes(bytes)?;
            Ok(Self { facts, ..Self::plain(Frame::decode(rest)?, about) })
        }),
        ("findings-with-form", |bytes, _| {
            let ((about, facts, form), rest) = postcard::take_from_bytes(bytes)?;
            Ok(Self { facts, form, ..Self::plain(Frame::decode(rest)?, about) })
        }),
    ];

    fn decode(bytes: &[u8], _: &Loader) -> anyhow::Result<Self> {
        let ((about, facts, form, intervals), rest) = postcard::take_from_bytes(bytes)?;
        Ok(Self { frame: Frame::decode(rest)?, about, facts, form, intervals })
    }
}
