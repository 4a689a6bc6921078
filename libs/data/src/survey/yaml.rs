//! The settings of a [`Load`] as lines of a study.

use itertools::Itertools;

use crate::{Duplicates, Load};

/// Any text as a value of a study, which reads back as that text also inside a list or a mapping.
pub fn yaml_text(text: &str) -> String {
    let words =
        ["true", "false", "null", "yes", "no", "on", "off", "y", "n", "nan", "inf", "infinity"];
    let is_plain = text.starts_with(|it: char| it.is_ascii_alphabetic())
        && text.chars().all(|it| it.is_ascii_alphanumeric() || "_-+./".contains(it))
        && !words.iter().any(|word| word.eq_ignore_ascii_case(text));
    let text = text.replace('$', "$$");
    let is_unprintable =
        |it: char| it.is_control() || "\u{2028}\u{2029}\u{feff}\u{fffe}\u{ffff}".contains(it);
    if is_plain {
        return text;
    } else if !text.contains(is_unprintable) {
        return format!("'{}'", text.replace('\'', "''"));
    }
    let escaped = text.chars().map(|it| match it {
        _ if is_unprintable(it) || "\"\\".contains(it) => format!("\\u{:04x}", u32::from(it)),
        _ => it.to_string(),
    });
    format!("\"{}\"", { escaped }.join(""))
}

fn list(names: &[String]) -> String {
    format!("[{}]", names.iter().map(|name| yaml_text(name)).join(", "))
}

fn mapping<T>(entries: &[(String, T)], value: impl Fn(&T) -> String) -> String {
    format!(
        "{{{}}}",
        entries.iter().map(|(key, it)| format!("{}: {}", yaml_text(key), value(it))).join(", ")
    )
}

impl Load {
    /// Each parameter that a survey may set, with its value if it has one.
    pub fn settings(&self) -> Vec<(&'static str, String)> {
        let faults = [("invalid", self.drop_invalid), ("missing", self.drop_missing)];
        let dropped = faults.iter().filter(|it| it.1).map(|it| it.0.to_owned()).collect_vec();
        let text = |text: &String| yaml_text(text);
        let settings = [
            ("target", self.target.iter().map(text).join("")),
            ("options", self.options.as_deref().map(list).unwrap_or_default()),
            ("context", list(&self.context)),
            ("properties", list(&self.properties)),
            ("rename", mapping(&self.rename, text)),
            ("replace", mapping(&self.replace, |pairs| mapping(pairs, text))),
            ("units", mapping(&self.units, text)),
            ("where", self.filter.iter().map(|test| yaml_text(&test.to_string())).join("")),
            ("drop", list(&dropped)),
            ("duplicates", self.duplicates.map_or("", |it| Duplicates::NAMES[it as usize]).into()),
        ];
        settings
            .into_iter()
            .filter(|(_, value)| !["", "[]", "{}"].contains(&value.as_str()))
            .collect()
    }

    pub(super) fn lines_beyond(&self, given: &Self) -> Vec<String> {
        let known = given.settings();
        let new = self.settings().into_iter().filter(|setting| !known.contains(setting));
        new.map(|(name, value)| format!("{name}: {value}")).collect()
    }

    /// For a sheet that [`Self::prepare`] has been through.
    pub(super) fn unwritten(&self) -> Self {
        Self { rename: Vec::new(), replace: Vec::new(), units: Vec::new(), ..self.clone() }
    }
}
