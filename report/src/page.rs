//! The parts that sections are made of, and the room that is left for them.

use anyhow::Result;
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use knobwise_engine::Evaluation;
use knobwise_engine::section::Part;
use knobwise_figures::{Figure, Table};
use minijinja::{Value, context};

/// Bytes for all pictures, and for all tables and messages. The rest of the page is smaller than
/// what they leave of 5 MB.
const ROOM_FOR_PICTURES: usize = 3_300_000;
const ROOM_FOR_TEXT: usize = 900_000;
/// A longer SVG, as that of a dense scatter plot is, gives way to a PNG.
const LONGEST_SVG: usize = 150_000;
const PHONE_WIDTH: f64 = 340.0;
const MOST_ROWS: usize = 300;
const MOST_COLUMNS: usize = 40;
const LONGEST_ENTRY: usize = 500;

pub struct Page<'a> {
    pub evaluation: &'a Evaluation<'a>,
    room_for_pictures: usize,
    room_for_text: usize,
    pictures: usize,
}

/// At most `most` bytes of the text.
pub fn cut(text: &str, most: usize) -> String {
    if text.len() <= most {
        text.to_owned()
    } else {
        format!("{}…", &text[..text.floor_char_boundary(most)])
    }
}

/// An upper bound on the bytes of the text in HTML.
fn escaped_length(text: &str) -> usize {
    text.len() + 5 * text.matches(['<', '>', '&', '"', '\'', '/']).count()
}

impl<'a> Page<'a> {
    pub fn new(evaluation: &'a Evaluation<'a>) -> Self {
        Self {
            evaluation,
            room_for_pictures: ROOM_FOR_PICTURES,
            room_for_text: ROOM_FOR_TEXT,
            pictures: 0,
        }
    }

    pub fn part(&mut self, part: Part) -> Value {
        match part {
            Part::Heading(text) => context! { heading => self.text(&text) },
            Part::Sentence(text) => context! { sentence => self.text(&text) },
            Part::Remark(text) => context! { remark => self.text(&text) },
            Part::Table(table) => self.table(table, false),
            Part::Figure(figure) => {
                self.figure(&figure).unwrap_or_else(|error| self.part(Part::not_shown(&error)))
            }
        }
    }

    pub fn text(&mut self, text: &str) -> String {
        let text = cut(text, LONGEST_ENTRY.min(self.room_for_text));
        self.room_for_text = self.room_for_text.saturating_sub(escaped_length(&text));
        text
    }

    /// `is_start` says that the table is only the first rows of a longer one.
    pub fn table(&mut self, mut table: Table, is_start: bool) -> Value {
        const MARKUP: usize = 20;
        let (all_rows, all_columns) = (table.rows.len(), table.columns.len());
        table.rows.truncate(MOST_ROWS);
        table.columns.truncate(MOST_COLUMNS);
        let mut rows = Vec::new();
        for (index, entries) in table.entries().into_iter().enumerate() {
            if self.room_for_text == 0 {
                break;
            }
            self.room_for_text = self.room_for_text.saturating_sub(MARKUP * entries.len());
            let entries: Vec<String> = entries.iter().map(|entry| self.text(entry)).collect();
            let bold: Vec<bool> =
                (0..entries.len()).map(|at| table.is_bold_entry(index, at)).collect();
            rows.push(context! { entries, bold, best => table.is_bold(index) });
        }
        let mut notes = vec![table.note.clone()];
        if is_start || rows.len() < all_rows {
            notes.push(format!("These are the first {} rows.", rows.len()));
        }
        if all_columns > MOST_COLUMNS {
            notes.push(format!("These are {MOST_COLUMNS} of {all_columns} columns."));
        }
        let shown = if rows.is_empty() { 0 } else { table.columns.len() };
        let columns: Vec<Value> =
            (0..shown).map(|at| context! { name => self.text(&table.columns[at]), numeric => table.is_numeric(at) }).collect();
        context! { table => context! { columns, rows, note => self.text(notes.join(" ").trim()) } }
    }

    /// The figure as it is, and laid out again for a phone.
    fn figure(&mut self, figure: &Figure) -> Result<Value> {
        if self.room_for_pictures > 0 {
            let mut narrow = figure.clone();
            (narrow.width, narrow.columns) = (Some(PHONE_WIDTH), None);
            let (wide, narrow) = (self.picture(figure)?, self.picture(&narrow)?);
            if let Some(room) = self.room_for_pictures.checked_sub(wide.len() + narrow.len()) {
                self.room_for_pictures = room;
                let [wide, narrow] = [wide, narrow].map(Value::from_safe_string);
                return Ok(
                    context! { figure => context! { wide, narrow, label => self.text(&figure.summary()) } },
                );
            }
            self.room_for_pictures = 0;
        }
        Ok(
            context! { remark => "The report has no room for this figure. A `plot` step writes its figure to files of its own." },
        )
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
