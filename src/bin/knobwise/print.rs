//! Data goes to standard output, and messages go to standard error.

mod layout;

use std::fmt::Display;
use std::io::{ErrorKind, Write};

use anyhow::{Context, Result};
use knobwise::{Frame, Notice, Scalar, Statement, printable};

/// A reader that has left, as `head` does, is no error.
pub fn bytes(bytes: &[u8]) -> Result<()> {
    let mut out = std::io::stdout().lock();
    match out.write_all(bytes).and_then(|()| out.flush()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        written => written.context("cannot write to standard output"),
    }
}

pub fn line(text: impl Display) -> Result<()> {
    bytes(format!("{}\n", printable(&text.to_string())).as_bytes())
}

pub fn json(value: &impl serde::Serialize) -> Result<()> {
    bytes(format!("{}\n", serde_json::to_string_pretty(value)?).as_bytes())
}

pub fn either(as_json: bool, value: &impl serde::Serialize, text: impl Display) -> Result<()> {
    if as_json { json(value) } else { line(text) }
}

pub fn message(text: impl Display) {
    // There is nowhere to report that this has failed.
    let _ = writeln!(std::io::stderr(), "{}", printable(&text.to_string()));
}

pub fn error(error: &anyhow::Error) {
    message(Notice::from(error));
}

pub fn notices(notices: &[Notice]) {
    notices.iter().for_each(message);
}

pub fn size(bytes: u64) -> String {
    indicatif::DecimalBytes(bytes).to_string()
}

pub fn seconds(seconds: f64) -> String {
    match seconds {
        ..0.001 => format!("{:.0} µs", seconds * 1e6),
        ..1.0 => format!("{:.0} ms", seconds * 1e3),
        ..120.0 => format!("{seconds:.1} s"),
        ..7200.0 => format!("{:.0} min", seconds / 60.0),
        _ => format!("{:.1} h", seconds / 3600.0),
    }
}

/// For reading: floats are rounded to four significant digits. The other formats are exact.
pub fn table(frame: &Frame) -> Result<()> {
    line(layout::table(frame, layout::width()))
}

/// Those of one step, each under the name of its cell. The first also has what the step is `about`.
pub fn statements<'a>(
    all: impl IntoIterator<Item = &'a Statement>,
    mut about: Option<&str>,
) -> Result<()> {
    all.into_iter().try_for_each(|Statement { cell, lines, .. }| {
        line(heading(cell, about.take()))?;
        lines.iter().try_for_each(|text| paragraph(text, 2))
    })
}

pub fn heading(name: &str, about: Option<&str>) -> String {
    let words: Vec<_> = about.unwrap_or_default().split_whitespace().collect();
    let text =
        if words.is_empty() { name.to_owned() } else { format!("{name}: {}", words.join(" ")) };
    layout::paragraph(&text, 0, layout::width())
}

pub fn paragraph(text: &str, indent: usize) -> Result<()> {
    line(layout::paragraph(text, indent, layout::width()))
}

pub fn rounded(entry: Scalar) -> String {
    match entry {
        Scalar::Float(value) if value != 0.0 && !(1e-4..1e12).contains(&value.abs()) => {
            format!("{value:.3e}")
        }
        Scalar::Float(value) if value.fract() == 0.0 => format!("{value}"),
        Scalar::Float(value) => {
            format!("{value:.*}", (3.0 - value.abs().log10().floor()).max(0.0) as usize)
        }
        other => other.to_string(),
    }
}
