//! Values read from what a program prints or writes.

use std::path::Path;

use knobwise_wording::{Message, message, refuse};
use regex::{Regex, RegexBuilder};
use serde_json::Value;

use crate::{Settings, Template};

/// A property's name, and where a run shows its value.
#[derive(Clone, Debug)]
pub struct Probe {
    name: String,
    /// As runs are filed under it.
    source: String,
    way: Way,
}

#[derive(Clone, Debug)]
enum Way {
    Pattern(Regex),
    JsonPointer(String),
    SizeOf(Template),
}

impl Probe {
    fn new(name: &str, source: String, way: Way) -> Result<Self, Message> {
        if crate::RECORDED.contains(&name) {
            refuse!("`{name}` is recorded for every run"; "give the parsed value another name");
        }
        Ok(Self { name: name.into(), source, way })
    }

    /// A regular expression whose first group is a number.
    pub fn pattern(name: &str, source: &str) -> Result<Self, Message> {
        let regex = RegexBuilder::new(source).multi_line(true).crlf(true).build();
        let regex = regex.map_err(|error| {
            message!("the pattern of `{name}` is no regular expression: {error}")
        })?;
        Self::new(name, source.into(), Way::Pattern(regex))
    }

    /// A pointer into the last JSON value that is printed.
    pub fn json(name: &str, pointer: &str) -> Result<Self, Message> {
        if !pointer.starts_with('/') {
            let example = pointer.replace('.', "/");
            refuse!("`{pointer}` is no JSON pointer"; "write it like a path, as in `/{example}`");
        }
        // No regular expression starts with a closing bracket.
        Self::new(name, format!(")json {pointer}"), Way::JsonPointer(pointer.into()))
    }

    /// The bytes in a file after the run.
    pub fn size_of(name: &str, path: &str) -> Result<Self, Message> {
        Self::new(name, format!(")size_of {path}"), Way::SizeOf(Template::parse(path)?))
    }

    pub(crate) fn name(&self) -> &str {
        &self.name
    }

    pub(crate) fn source(&self) -> &str {
        &self.source
    }

    pub(crate) fn path(&self) -> Option<&Template> {
        if let Way::SizeOf(path) = &self.way { Some(path) } else { None }
    }

    /// The last value in the first text that has one counts: progress comes before the result.
    pub(crate) fn read(
        &self,
        texts: &[String],
        folder: &Path,
        settings: &Settings,
    ) -> Result<f64, String> {
        let name = &self.name;
        match &self.way {
            Way::Pattern(regex) => {
                let Some(found) = texts.iter().find_map(|text| regex.captures_iter(text).last())
                else {
                    return Err(format!("the pattern of `{name}` matches nothing in the output"));
                };
                let text = found.get(1).unwrap_or(found.get_match()).as_str().trim();
                finite(text).ok_or_else(|| {
                    format!("the pattern of `{name}` found {text:.60?}, which is no finite number; put brackets round the number alone")
                })
            }
            Way::JsonPointer(pointer) => {
                let last = texts.iter().find_map(|text| last_json(text));
                let last =
                    last.ok_or(format!("the output holds no JSON object or list for `{name}`"))?;
                let found = last
                    .pointer(pointer)
                    .ok_or(format!("the last JSON value in the output has no `{pointer}`"))?;
                let number = found.as_f64().or_else(|| finite(found.as_str()?));
                number.ok_or_else(|| {
                    format!("`{pointer}` is {:.60}, which is no finite number", found.to_string())
                })
            }
            Way::SizeOf(path) => {
                let path =
                    folder.join(path.fill(&|name| settings[name].clone()).unwrap_or_default());
                let file = path.metadata().ok().filter(std::fs::Metadata::is_file);
                file.map(|file| file.len() as f64)
                    .ok_or(format!("the file of `{name}` is not there after the run"))
            }
        }
    }
}

fn finite(text: &str) -> Option<f64> {
    text.parse().ok().filter(|number: &f64| number.is_finite())
}

/// The last object or list that ends a line. One that does not is part of a log, as in `[1] done`.
fn last_json(mut text: &str) -> Option<Value> {
    let mut last = None;
    while let Some(start) = text.find(['{', '[']) {
        let mut values = serde_json::Deserializer::from_str(&text[start..]).into_iter::<Value>();
        let value = values.next().and_then(Result::ok);
        text = &text[start + if value.is_some() { values.byte_offset() } else { 1 }..];
        let ends_line = text
            .trim_start_matches([' ', '\t'])
            .chars()
            .next()
            .is_none_or(|next| "\r\n".contains(next));
        last = value.filter(|_| ends_line).or(last);
    }
    last
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(probe: &Probe, output: &str, errors: &str) -> Result<f64, String> {
        probe.read(&[output.into(), errors.into()], Path::new(""), &Settings::new())
    }

    #[test]
    fn the_last_match_counts_and_must_be_a_number() {
        let rate = Probe::pattern("rate", r"^rate (\S+)$").unwrap();
        assert_eq!(read(&rate, "rate 1\nrate 2.5\r\n", "rate 9"), Ok(2.5));
        assert_eq!(read(&rate, "", "rate 9"), Ok(9.0));
        assert!(read(&rate, "rate nan", "").unwrap_err().contains("no finite number"));
        assert!(read(&rate, "", "").unwrap_err().contains("matches nothing"));
    }

    #[test]
    fn the_last_json_value_is_found_among_other_output() {
        let loss = Probe::json("loss", "/m/loss").unwrap();
        let log =
            "[INFO] {\"m\": {\"loss\": 9}}\nresult: {\n \"m\": {\"loss\": 0.5}\n}\n[1] done {";
        assert_eq!(read(&loss, log, ""), Ok(0.5));
        assert!(
            read(&loss, "{\"m\": {\"loss\": 9}}\n{}", "").unwrap_err().contains("has no `/m/loss`")
        );
        assert!(
            read(&loss, "{\"m\": {\"loss\": null}}", "").unwrap_err().contains("no finite number")
        );
    }
}
