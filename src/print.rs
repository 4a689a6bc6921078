//! Data goes to standard output, and messages go to standard error.

use std::fmt::Display;
use std::io::{ErrorKind, Write};

use anyhow::{Context, Result};
use comfy_table::{CellAlignment, Table, presets};
use indexmap::IndexMap;
use knobwise_cache::Cache;
use knobwise_engine::Graph;
use knobwise_frame::{Frame, Scalar, Values};
use knobwise_runner::{Project, Remark};
use knobwise_specs::Diagnostic;
use knobwise_wording::counted;

/// How many different messages of one step, or places of damage, are spelled out.
const MESSAGES_SHOWN: usize = 5;

/// A reader that has left, as `head` does, is no error.
pub fn bytes(bytes: &[u8]) -> Result<()> {
    let mut out = std::io::stdout().lock();
    match out.write_all(bytes).and_then(|()| out.flush()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        written => written.context("cannot write to standard output"),
    }
}

pub fn line(text: impl Display) -> Result<()> {
    bytes(format!("{}\n", inert(&text.to_string())).as_bytes())
}

pub fn json(value: &impl serde::Serialize) -> Result<()> {
    bytes(format!("{}\n", serde_json::to_string_pretty(value)?).as_bytes())
}

pub fn either(as_json: bool, value: &impl serde::Serialize, text: impl Display) -> Result<()> {
    if as_json { json(value) } else { line(text) }
}

pub fn message(text: impl Display) {
    // There is nowhere to report that this has failed.
    let _ = writeln!(std::io::stderr(), "{}", inert(&text.to_string()));
}

pub fn error(error: &anyhow::Error) {
    match error.downcast_ref::<Diagnostic>() {
        Some(diagnostic) => message(diagnostic),
        None => message(format_args!("error: {error:#}")),
    }
}

/// Keeps text from users' files from steering the terminal.
fn inert(text: &str) -> String {
    text.replace(|letter: char| letter.is_control() && !"\n\t".contains(letter), "\u{fffd}")
}

pub fn notes(project: &Project, notes: &[Remark]) {
    messages(&project.graph, notes, "note", |_, _| None);
}

/// A failure that is about a parameter shows where the study sets it.
pub fn failures(project: &Project, failures: &[Remark]) {
    let Project { study, graph, .. } = project;
    messages(graph, failures, "error", |each, text| {
        // The message of a step that reads a file names the place in that file.
        let subject = text
            .split_once('`')?
            .1
            .split(['`', ':'])
            .next()
            .filter(|_| !graph.is_source(each.cell))?;
        study.error_at(graph.step_index(each.cell), subject, text)
    });
}

/// Many messages that differ only in their numbers are told by the first.
fn messages(
    graph: &Graph,
    messages: &[Remark],
    level: &str,
    located: impl Fn(&Remark, &str) -> Option<Diagnostic>,
) {
    let mut by_wording: IndexMap<String, Vec<&Remark>> = IndexMap::new();
    for each in messages {
        let wording = each.message.to_string().replace(|letter: char| letter.is_ascii_digit(), "");
        by_wording.entry(wording).or_default().push(each);
    }
    let groups: Vec<_> = by_wording
        .values()
        .flat_map(|alike| alike.chunks(if alike.len() > MESSAGES_SHOWN { alike.len() } else { 1 }))
        .collect();
    for group in groups.iter().take(MESSAGES_SHOWN) {
        let others = group.iter().map(|each| each.cells).sum::<usize>() - 1;
        let (cell, text) = (graph.describe(group[0].cell), &group[0].message);
        let text = match (others, group.len()) {
            (0, _) => format!("{cell}: {text}"),
            (_, 1) => format!("{cell} and {}: {text}", counted(others, "more cell")),
            _ => format!(
                "{cell}: {text} (likewise {others} more cells; `knobwise why` shows their numbers)"
            ),
        };
        match located(group[0], &text) {
            Some(diagnostic) => message(diagnostic),
            None => message(format_args!("{level}: {text}")),
        }
    }
    if let Some(first) = groups.get(MESSAGES_SHOWN) {
        let (rest, step) = (
            counted(groups.len() - MESSAGES_SHOWN, "more message"),
            &graph.step_of(first[0].cell).name,
        );
        message(format_args!("{level}: {step}: {rest}; `knobwise why` shows those of a cell"));
    }
}

/// Reports the damage that the cache has met, and says whether there was any.
pub fn damage(cache: &Cache) -> bool {
    let damage = cache.take_damage();
    for place in damage.iter().take(MESSAGES_SHOWN) {
        message(format_args!(
            "warning: the cache is damaged at {place}; unless you restore that file, a run recomputes the results and repeats the measurements that it held"
        ));
    }
    if damage.len() > MESSAGES_SHOWN {
        message(format_args!(
            "warning: and at {}",
            counted(damage.len() - MESSAGES_SHOWN, "more place")
        ));
    }
    !damage.is_empty()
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
    let columns = frame.columns();
    let mut table = Table::new();
    table.load_preset(presets::NOTHING).set_style(comfy_table::TableComponent::HeaderLines, '─');
    table.set_style(comfy_table::TableComponent::MiddleHeaderIntersections, ' ');
    table.set_header(frame.names());
    for row in 0..frame.rows() {
        table.add_row(columns.iter().map(|column| rounded(column.values.get(row))));
    }
    for (shown, column) in table.column_iter_mut().zip(&columns) {
        shown.set_padding((0, 1));
        if matches!(column.values, Values::Int(_) | Values::Float(_)) {
            shown.set_cell_alignment(CellAlignment::Right);
        }
    }
    line(table.trim_fmt())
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
