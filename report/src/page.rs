//! The parts that sections are made of, and the room that is left for them.

use anyhow::Result;
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use knobwise_engine::section::Part;
use knobwise_engine::{Completeness, Evaluation, Step};
use knobwise_figures::Figure;
use knobwise_stages::analysis::results::rests_on;
use minijinja::{Value, context};

use crate::state::{gap_behind, share};
use crate::terms::Terms;
use crate::text::{cut, escaped_length, pieces};

/// Bytes for all pictures, for all tables, and for all other text. The rest of the page is smaller
/// than what they leave of 5 MB.
const ROOM_FOR_PICTURES: usize = 3_000_000;
const ROOM_FOR_TABLES: usize = 1_000_000;
const ROOM_FOR_TEXT: usize = 400_000;
/// A longer SVG, as that of a dense scatter plot is, gives way to a PNG.
const LONGEST_SVG: usize = 150_000;
const PHONE_WIDTH: f64 = 340.0;
const LONGEST_TEXT: usize = 3000;

pub struct Page<'a> {
    pub evaluation: &'a Evaluation<'a>,
    pub terms: Terms,
    pub subject: Subject<'a>,
    pub room_for_tables: usize,
    room_for_pictures: usize,
    room_for_text: usize,
    pictures: usize,
}

/// What the next parts are about.
#[derive(Default)]
pub struct Subject<'a> {
    /// Names the files that a reader saves.
    pub name: &'a str,
    pub stage: &'a str,
    /// A figure or table may be saved and passed on alone, so each must tell of it.
    pub gap: Option<Completeness>,
}

impl<'a> Page<'a> {
    pub fn new(evaluation: &'a Evaluation<'a>) -> Self {
        Self {
            evaluation,
            terms: Terms::default(),
            subject: Subject::default(),
            room_for_tables: ROOM_FOR_TABLES,
            room_for_pictures: ROOM_FOR_PICTURES,
            room_for_text: ROOM_FOR_TEXT,
            pictures: 0,
        }
    }

    pub fn turn_to(&mut self, step: &'a Step) {
        let gap = gap_behind(self.evaluation, step);
        self.subject = Subject { name: &step.name, stage: step.stage, gap };
    }

    pub fn part(&mut self, part: Part) -> Value {
        match part {
            Part::Heading(text) => context! { heading => self.text(&text.replace('`', "")) },
            Part::Sentence(text) => context! { sentence => self.prose(&text) },
            Part::Remark(text) => context! { remark => self.prose(&text) },
            Part::Table(table) => self.table(table, true),
            Part::Excerpt(table) => self.table(table, false),
            Part::Figure(figure) => {
                self.figure(figure).unwrap_or_else(|error| self.part(Part::not_shown(&error)))
            }
            Part::Listing { title, text } => {
                let (title, text) = (self.text(&title), self.text(&text));
                context! { listing => context! { title, text } }
            }
        }
    }

    pub fn text(&mut self, text: &str) -> String {
        let text = cut(text, LONGEST_TEXT.min(self.room_for_text));
        self.room_for_text = self.room_for_text.saturating_sub(escaped_length(&text));
        text
    }

    /// Words in which names stand in backticks, and whose terms are to be explained.
    pub fn prose(&mut self, text: &str) -> Value {
        let text = self.text(text);
        self.terms.find_in_text(&text, self.subject.stage);
        pieces(&text)
    }

    /// Small print without a count that says nothing, and with the gap behind it.
    pub fn small_print(&self, note: &str) -> String {
        let note = note.replace(&rests_on(Completeness { present: 1, expected: 1 }), "");
        let untold = self.subject.gap.filter(|&gap| !note.contains(&rests_on(gap)));
        let gap = untold.map(|gap| {
            format!("Behind this step, only {} have a result.", share(gap.present, gap.expected))
        });
        format!("{} {}", note.trim(), gap.unwrap_or_default()).trim().to_owned()
    }

    /// The figure as it is, and laid out again for a phone.
    fn figure(&mut self, mut figure: Figure) -> Result<Value> {
        if self.room_for_pictures > 0 {
            figure.notes = vec![self.small_print(&figure.notes.join(" ").replace('`', ""))];
            let mut narrow = figure.clone();
            (narrow.width, narrow.columns) = (Some(PHONE_WIDTH), None);
            let (wide, narrow) = (self.picture(&figure)?, self.picture(&narrow)?);
            if let Some(room) = self.room_for_pictures.checked_sub(wide.len() + narrow.len()) {
                self.room_for_pictures = room;
                let (is_svg, label) = (wide.starts_with("<svg"), self.text(&figure.summary()));
                self.terms.find_in_text(&label, self.subject.stage);
                let [wide, narrow] = [wide, narrow].map(Value::from_safe_string);
                let name = self.subject.name;
                return Ok(context! { figure => context! { wide, narrow, label, name, is_svg } });
            }
            self.room_for_pictures = 0;
        }
        let reason = "The report has no room for this figure. A `plot` step writes its figure to files of its own.";
        Ok(context! { remark => pieces(reason) })
    }

    fn picture(&mut self, figure: &Figure) -> Result<String> {
        self.pictures += 1;
        let svg = figure.svg_in_page(self.pictures);
        if svg.len() <= LONGEST_SVG {
            return Ok(svg);
        }
        let (png, width) = figure.screen_png()?;
        Ok(format!(
            r#"<img alt="" width="{width}" src="data:image/png;base64,{}">"#,
            BASE64_STANDARD.encode(png)
        ))
    }
}
