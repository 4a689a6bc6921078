use knobwise_column::Scalar;

use super::{Table, is_text};

impl Table {
    /// A `tabular` for `\input`, which needs the package `booktabs`.
    pub fn latex(&self) -> String {
        let count = self.columns.len();
        let alignment: String =
            (0..count).map(|column| if self.is_numeric(column) { 'r' } else { 'l' }).collect();
        let line = |entries: Vec<String>| entries.join(" & ") + " \\\\\n";
        let mut out = format!("\\begin{{tabular}}{{{alignment}}}\n\\toprule\n");
        out += &line(self.columns.iter().map(|name| escape(name)).collect());
        out += "\\midrule\n";
        let blocks: Vec<_> = self.rows.chunk_by(|one, next| one.first() == next.first()).collect();
        let has_blocks = blocks.iter().all(|block| block.len() > 1);
        for (index, entries) in self.entries().iter().enumerate() {
            if has_blocks && index > 0 && self.rows[index].first() != self.rows[index - 1].first() {
                out += "\\addlinespace\n";
            }
            let typeset = |(entry, value): (&String, &Scalar)| {
                let body = if is_text(value) { escape(entry) } else { number(entry) };
                match self.is_bold(index) && !body.is_empty() {
                    true if body.contains('$') => format!("\\textbf{{\\boldmath {body}}}"),
                    true => format!("\\textbf{{{body}}}"),
                    false => body,
                }
            };
            out += &line(entries.iter().zip(&self.rows[index]).map(typeset).collect());
        }
        out += "\\bottomrule\n";
        let note = Some((&self.note, "l")).filter(|(note, _)| !note.is_empty());
        let caveats = self.caveats.iter().map(|caveat| (caveat, r"p{0.9\linewidth}"));
        for (text, column) in note.into_iter().chain(caveats) {
            let text = escape(text);
            out += &line(vec![format!(
                "\\multicolumn{{{count}}}{{{column}}}{{\\footnotesize {text}}}"
            )]);
        }
        out + "\\end{tabular}\n"
    }
}

fn number(text: &str) -> String {
    match text.split_once('e') {
        Some((digits, power)) => format!("${digits} \\times 10^{{{power}}}$"),
        None => text.replace('-', "$-$"),
    }
}

fn escape(text: &str) -> String {
    let mut out = String::new();
    let mut letters = text.chars().peekable();
    while let Some(letter) = letters.next() {
        match letter {
            '#' | '$' | '%' | '&' | '_' | '{' | '}' => out.extend(['\\', letter]),
            // At the start of a row, the line break before it would take these as its options.
            '[' | '*' => out.extend(['{', letter, '}']),
            // Pairs of these join into dashes and quotation marks.
            '-' | ',' if letters.peek() == Some(&letter) => out.extend([letter, '{', '}']),
            _ if letter.is_control() => out.push(' '),
            _ => match command(letter) {
                Some(command) => out.push_str(command),
                None => out.push(letter),
            },
        }
    }
    out
}

fn command(letter: char) -> Option<&'static str> {
    Some(match letter {
        '\\' => r"\textbackslash{}",
        '^' => r"\textasciicircum{}",
        '~' => r"\textasciitilde{}",
        '<' => r"\textless{}",
        '>' => r"\textgreater{}",
        '|' => r"\textbar{}",
        '`' => r"\textasciigrave{}",
        '\'' => r"\textquotesingle{}",
        // The default text font has no straight double quote.
        '"' => r"\texttt{\char34}",
        '≤' => r"\ensuremath{\leq}",
        '≥' => r"\ensuremath{\geq}",
        '±' => r"\ensuremath{\pm}",
        '−' => r"\ensuremath{-}",
        _ => return None,
    })
}
