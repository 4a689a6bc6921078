use super::{Table, Value};

impl Table {
    /// A table in GitHub's Markdown.
    pub fn markdown(&self) -> String {
        let line = |cells: Vec<String>| format!("| {} |\n", cells.join(" | "));
        let rule = |column| if self.is_numeric(column) { "--:" } else { ":--" }.to_owned();
        let mut out = line(self.columns.iter().map(|name| escape(name)).collect());
        out += &line((0..self.columns.len()).map(rule).collect());
        for (index, cells) in self.cells().into_iter().enumerate() {
            let typeset = |(cell, value): (String, &Value)| {
                let body = if let Value::Text(_) = value { escape(cell.trim()) } else { cell };
                if self.is_bold(index) && !body.is_empty() { format!("**{body}**") } else { body }
            };
            out += &line(cells.into_iter().zip(&self.rows[index]).map(typeset).collect());
        }
        for text in [&self.note].into_iter().chain(&self.caveats).filter(|text| !text.is_empty()) {
            out += &format!("\n{}\n", escape(text));
        }
        out
    }
}

/// Keeps emphasis, links, HTML, formulas, emoji codes and cell borders from taking effect.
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
