//! A table with lines for people to act on: the result of `expect`, and of `discover` from `compare`.

use anyhow::Result;
use itertools::Itertools;
use knobwise_engine::{Artifact, Decode, Loader, Verdict};
use knobwise_figures::Table;
use knobwise_frame::Frame;
use serde::{Deserialize, Serialize};

use crate::analysis::results::Names;

/// So that a comment on a pull request stays readable, and within its limit.
const MOST_SHOWN: usize = 50;

pub(crate) struct Account {
    frame: Frame,
    words: Words,
}

/// Its layout is part of the cache's format.
#[derive(Serialize, Deserialize)]
struct Words {
    /// For a gate, the first is its outcome.
    lines: Vec<String>,
    /// Each row of `discover` in words, for a gate that it breaks.
    of_rows: Vec<String>,
    /// Present for a gate.
    is_unmet: Option<bool>,
}

/// The first `lines`, and a last one if there are more.
fn shown(lines: Vec<String>) -> Vec<String> {
    let more = lines.len().saturating_sub(MOST_SHOWN);
    let rest = (more > 0).then(|| format!("… and {more} more; the table has every row"));
    let first = lines.iter().take(MOST_SHOWN).map(|line| line.replace(char::is_control, " "));
    first.chain(rest).collect()
}

impl Account {
    pub(super) fn of_changes(frame: Frame, lines: Vec<String>, of_rows: Vec<String>) -> Self {
        Self { frame, words: Words { lines: shown(lines), of_rows, is_unmet: None } }
    }

    pub(super) fn of_gate(frame: Frame, lines: Vec<String>, is_unmet: bool) -> Self {
        let (of_rows, is_unmet) = (Vec::new(), Some(is_unmet));
        Self { frame, words: Words { lines: shown(lines), of_rows, is_unmet } }
    }

    pub fn lines(&self) -> &[String] {
        &self.words.lines
    }

    pub(super) fn lines_of_rows(&self) -> &[String] {
        &self.words.of_rows
    }

    /// The first rows that break a gate.
    pub fn broken_rows(&self) -> Option<Table> {
        let rows =
            Some(self.frame.rows()).filter(|&rows| rows > 0 && self.words.is_unmet.is_some())?;
        let note = (rows > MOST_SHOWN).then(|| format!("The first {MOST_SHOWN} of {rows} rows."));
        Some(Table {
            note: note.unwrap_or_default(),
            ..Names::verbatim(&self.frame.head(MOST_SHOWN))
        })
    }

    /// The lines stand in a block of code, where names and rules stay as they are.
    fn markdown(&self) -> String {
        let title = match self.words.is_unmet {
            None => "What changed",
            Some(true) => "The gate has failed",
            Some(false) => "The gate has passed",
        };
        let text = self.lines().iter().map(|line| format!("{line}\n")).join("");
        let longest = text.split(|letter| letter != '`').map(str::len).max().unwrap_or(0);
        let fence = "`".repeat(longest.max(2) + 1);
        let table = self.broken_rows().map(|table| format!("\n{}", table.markdown()));
        format!("**{title}**\n\n{fence}text\n{text}{fence}\n{}", table.unwrap_or_default())
    }
}

impl Artifact for Account {
    fn encode(&self) -> Vec<u8> {
        let words = postcard::to_stdvec(&self.words).expect("lines serialize");
        [words, self.frame.encode()].concat()
    }

    fn frame(&self) -> Result<Frame> {
        Ok(self.frame.clone())
    }

    fn files(&self) -> Result<Vec<(String, Vec<u8>)>> {
        Ok(vec![("md".into(), self.markdown().into())])
    }

    fn verdict(&self) -> Option<Verdict> {
        Some(Verdict { lines: self.lines().to_vec(), is_unmet: self.words.is_unmet == Some(true) })
    }
}

impl Decode for Account {
    const TAG: &'static str = "account";

    fn decode(bytes: &[u8], _: &Loader) -> Result<Self> {
        let (words, table) = postcard::take_from_bytes(bytes)?;
        Ok(Self { frame: Frame::decode(table)?, words })
    }
}
