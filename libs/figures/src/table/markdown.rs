use knobwise_column::Scalar;

use super::{Table, is_text};

impl Table {
    /// A table in GitHub's Markdown.
    pub fn markdown(&self) -> String {
        let line = |entries: Vec<String>| format!("| {} |\n", entries.join(" | "));
        let rule = |column| if self.is_numeric(column) { "--:" } else { ":--" }.to_owned();
        let mut out = line(self.columns.iter().map(|name| escape(name)).collect());
        out += &line((0..self.columns.len()).map(rule).collect());
        for (index, entries) in self.entries().into_iter().enumerate() {
            let typeset = |(column, (entry, value)): (usize, (String, &Scalar))| {
                let body =
                    if is_text(value) { escape(entry.trim()) } else { entry.replace('<', r"\<") };
                if self.is_bold_entry(index, column) && !body.is_empty() {
                    format!("**{body}**")
                } else {
                    body
                }
            };
            out += &line(
                entries.into_iter().zip(&self.rows[index]).enumerate().map(typeset).collect(),
            );
        }
        for text in [&self.note].into_iter().chain(&self.caveats).filter(|text| !text.is_empty()) {
            out += &format!("\n{}\n", escape(text));
        }
        out
    }
}

/// Keeps emphasis, links, HTML, formulas, emoji codes and entry borders from taking effect.
fn escape(text: &str) -> String {
    let mut out = String::new();
    for letter in text.chars() {
        if r"\`*_[]<>|&$~#!:@".contains(letter) {
            out.push('\\');
        }
        out.push(if letter.is_control() { ' ' } else { letter });
    }
    out
}
