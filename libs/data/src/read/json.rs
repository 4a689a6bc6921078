//! JSON Lines, a JSON list of rows, and the results of benchmarking tools.

mod google;
mod hyperfine;
mod jmh;
mod pytest;
mod results;

use std::borrow::Cow;

use itertools::Itertools;
use knobwise_wording::{Message, message, refuse, require};
use serde::de::IgnoredAny;
use serde_json::{Deserializer, Map, Value};

use super::Lines;
use super::listing::Listing;
use crate::sheet::{Layout, check_memory};
use crate::{Result, Sheet};
use results::Benchmark;

/// A tool's name, whether a document is its own, and its reader.
type Tool = (&'static str, fn(&Value) -> bool, fn(&Value) -> Result<Vec<Benchmark>>);

const TOOLS: [Tool; 4] = [
    ("hyperfine", hyperfine::wrote, hyperfine::read),
    ("Google Benchmark", google::wrote, google::read),
    ("JMH", jmh::wrote, jmh::read),
    ("pytest-benchmark", pytest::wrote, pytest::read),
];

const MOST_LINES_ABOVE: usize = 100;

/// A table's first field may start with a bracket too, but not like this.
pub(super) fn begins(text: &str) -> bool {
    let mut marks = text.bytes().filter(|byte| !byte.is_ascii_whitespace());
    matches!(marks.next_tuple(), Some((b'{', b'"' | b'}') | (b'[', b'{' | b']')))
}

/// The early lines after the first that begin like JSON: each one's number, and the text from there.
fn starts(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let ends = memchr::memchr_iter(b'\n', text.as_bytes()).take(MOST_LINES_ABOVE);
    let rests = (2..).zip(ends.map(|end| &text[end + 1..]));
    rests.filter(|(_, rest)| rest.starts_with(['{', '[']) && begins(rest))
}

/// What a program printed before its JSON would make the file pass for a table.
pub(super) fn refuse_below_text(name: &str, text: &str) -> Result<()> {
    if starts(text).next().is_none() {
        return Ok(());
    }
    for (line, rest) in starts(&with_odd_numbers_quoted(text)) {
        let mut stream = Deserializer::from_str(rest).into_iter::<IgnoredAny>();
        let is_json = stream.next().is_some_and(|it| it.is_ok());
        // A table may have JSON in its first column.
        let is_alone = || rest[stream.byte_offset()..].lines().next().is_none_or(str::is_empty);
        require!(
            !is_json || !is_alone(),
            "{name}, line {line}: found JSON below other text"; "remove the lines around the JSON"
        );
    }
    Ok(())
}

pub(super) fn read(name: &str, text: &str) -> Result<Sheet> {
    let values = memchr::memchr3_iter(b',', b'[', b'{', text.as_bytes()).count();
    check_memory(name, values, values, text.len())?;
    let text = with_odd_numbers_quoted(text);
    let (mut stream, mut lines) = (Deserializer::from_str(&text).into_iter(), Lines::new(&text));
    let documents = std::iter::from_fn(|| {
        let line = lines.at(text.len() - text[stream.byte_offset()..].trim_start().len());
        let document: serde_json::Result<Value> = stream.next()?;
        Some(document.map(|document| (line, document)).map_err(|error| malformed(name, &error)))
    });
    let mut documents = documents.peekable();
    let (line, first) = documents.next().expect("the text begins with a bracket")?;
    let is_alone = documents.peek().is_none();
    if let Some(tool) = TOOLS.iter().find(|(_, wrote, _)| wrote(&first)) {
        return of_tool(name, tool, [Ok((line, first))].into_iter().chain(documents));
    }
    match first {
        Value::Array(rows) if is_alone => of_rows(name, Layout::Typed, (1..).zip(rows).map(Ok)),
        Value::Object(fields) if is_alone && fields.values().any(holds_a_table) => refuse!(
            "{name}: this JSON is not that of {}", TOOLS.iter().map(|tool| tool.0).join(", ");
            "write one object for each row, in a list or each on a line"
        ),
        _ => of_rows(name, Layout::Delimited, [Ok((line, first))].into_iter().chain(documents)),
    }
}

fn holds_a_table(field: &Value) -> bool {
    field.is_array() || field.is_object()
}

fn malformed(name: &str, error: &serde_json::Error) -> Message {
    let (line, reason) = (error.line(), error.to_string());
    match reason.split(" at line ").next().filter(|_| !error.is_eof()) {
        Some(reason) => message!("{name}, line {line}: this is not JSON ({reason})"; "correct it"),
        None => message!(
            "{name}, line {line}: the JSON ends too early";
            "check that the program which wrote it ran to its end"
        ),
    }
}

/// Several documents are several invocations whose output was appended.
fn of_tool(
    name: &str,
    &(tool, wrote, read): &Tool,
    documents: impl Iterator<Item = Result<(u32, Value)>>,
) -> Result<Sheet> {
    let mut benchmarks = Vec::new();
    for document in documents {
        let (line, document) = document?;
        require!(
            wrote(&document),
            "{name}, line {line}: found other JSON after that of {tool}"; "give each its own file"
        );
        benchmarks.extend(read(&document).map_err(|error| error.at(name))?);
    }
    results::sheet(name, benchmarks)
}

fn of_rows(
    name: &str,
    layout: Layout,
    rows: impl Iterator<Item = Result<(u32, Value)>>,
) -> Result<Sheet> {
    let mut listing = Listing::new(name, layout);
    for row in rows {
        let (line, Value::Object(fields)) = row? else {
            refuse!("{name}: found a row that is no JSON object"; "write each as `{{\"name\": value}}`");
        };
        listing.begin_row(line)?;
        flatten("", &fields, &mut |name, field| listing.set_field(name, &text_of(field)))?;
    }
    listing.finish()
}

/// Visits each field, and those of an inner object as `outer.inner`.
fn flatten(
    prefix: &str,
    fields: &Map<String, Value>,
    visit: &mut impl FnMut(&str, &Value) -> Result<()>,
) -> Result<()> {
    fields.iter().try_for_each(|(name, field)| match field {
        Value::Object(inner) => flatten(&format!("{prefix}{name}."), inner, visit),
        _ if prefix.is_empty() => visit(name, field),
        _ => visit(&format!("{prefix}{name}"), field),
    })
}

/// As a field of a table.
fn text_of(value: &Value) -> Cow<'_, str> {
    match value {
        Value::Null => "".into(),
        Value::String(text) => text.into(),
        Value::Array(items) => format!("[{}]", items.iter().map(text_of).join(", ")).into(),
        Value::Object(fields) => {
            let mut fields = fields.iter().map(|(name, it)| format!("{name}: {}", text_of(it)));
            format!("{{{}}}", fields.join(", ")).into()
        }
        Value::Bool(_) | Value::Number(_) => value.to_string().into(),
    }
}

fn number(value: &Value) -> Option<f64> {
    value.as_f64().or_else(|| value.as_str()?.parse().ok())
}

fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn entries(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}

/// Python and Google Benchmark write `NaN` and `Infinity`, which JSON lacks. And a parser would
/// lose the spelling of `3.10`, or the last digits of a long whole number.
fn with_odd_numbers_quoted(text: &str) -> Cow<'_, str> {
    let is_odd = |word: &str| {
        let unsigned = word.trim_start_matches('-');
        let is_plain = || unsigned.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.');
        let is_lossy = if word.contains('.') { word.ends_with('0') } else { word.len() > 18 };
        matches!(unsigned, "NaN" | "Infinity") || (is_lossy && is_plain())
    };
    let is_in_word = |byte: &&u8| byte.is_ascii_alphanumeric() || b"+-.".contains(byte);
    let (bytes, mut quoted, mut copied, mut at) = (text.as_bytes(), String::new(), 0, 0);
    let mut is_in_string = false;
    while let Some(byte) = bytes.get(at) {
        let start = at;
        at += 1;
        match byte {
            b'"' => is_in_string = !is_in_string,
            b'\\' => at += 1,
            _ if !is_in_string && is_in_word(&byte) => {
                at += bytes[at..].iter().take_while(is_in_word).count();
                if is_odd(&text[start..at]) {
                    quoted.extend([&text[copied..start], "\"", &text[start..at], "\""]);
                    copied = at;
                }
            }
            _ => {}
        }
    }
    if copied == 0 { text.into() } else { (quoted + &text[copied..]).into() }
}
