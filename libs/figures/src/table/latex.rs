//! A table as LaTeX that measures itself, since only the document knows its fonts and its width.

mod escape;
mod heading;

use knobwise_column::Scalar;

use self::escape::{escape, number};
use super::{Table, is_text};

/// A table with more rows may not fit on a page.
const MOST_UNBROKEN_ROWS: usize = 40;

/// Follows the definition of `\knobwiseset`, which sets the table in `\knobwisebox`.
const SHRINK: &str = include_str!("latex/shrink.tex");
/// Prints the box, and `\knobwisenotes` below it.
const WHOLE: &str = include_str!("latex/whole.tex");
/// The same in pieces, each under the heading, unless it stands in a float or a box.
const BROKEN: &str = include_str!("latex/broken.tex");

/// A `tabular` is one box. The rows of an `\halign` can be split, also in two columns of text,
/// where the package longtable refuses to work.
#[derive(Clone, Copy, PartialEq)]
enum Form {
    Tabular,
    Rows,
}

impl Form {
    fn line(self, entries: &[String]) -> String {
        entries.join(" & ") + if self == Self::Tabular { " \\\\\n" } else { " \\cr\n" }
    }

    fn spanning(self, columns: usize, text: &str) -> String {
        match self {
            Self::Tabular => format!("\\multicolumn{{{columns}}}{{c}}{{{text}}}"),
            Self::Rows => format!("\\multispan{{{columns}}}\\hfil\\strut\\ {text}\\ \\hfil"),
        }
    }
}

impl Table {
    /// For `\input`. It needs the package `booktabs`, and uses `graphicx` if that is loaded.
    pub fn latex(&self) -> String {
        let form = if self.rows.len() > MOST_UNBROKEN_ROWS { Form::Rows } else { Form::Tabular };
        let entries = self.entries();
        let (heading, body) = (self.heading(form, &entries), self.body(form, &entries));
        let rules = |between| format!("\\toprule\n{heading}\\midrule\n{between}{body}");
        let sides = (0..self.columns.len()).map(|column| self.is_numeric(column));
        let table = match form {
            Form::Tabular => {
                let sides: String = sides.map(|right| if right { 'r' } else { 'l' }).collect();
                let rows = rules("");
                format!(
                    "\\hbox{{%\n\\begin{{tabular}}{{{sides}}}\n{rows}\\bottomrule\n\\end{{tabular}}}}"
                )
            }
            Form::Rows => {
                let side = |right| if right { r"\hfil##\unskip" } else { r"##\unskip\hfil" };
                let sides = sides
                    .map(|right| format!(r"\strut\kern\tabcolsep{}\kern\tabcolsep", side(right)));
                let (sides, rows) =
                    (form.line(&sides.collect::<Vec<_>>()), rules("\\noalign{\\break}\n"));
                format!("\\vbox{{\\offinterlineskip\\halign{{%\n{sides}{rows}}}}}")
            }
        };
        let notes = [&self.note].into_iter().chain(&self.caveats).filter(|text| !text.is_empty());
        let notes: String = notes.map(|text| escape(text) + "\\par\n").collect();
        let print = if form == Form::Tabular { WHOLE } else { BROKEN };
        format!(
            "\\begingroup\n\\def\\knobwiseset{{\\setbox\\knobwisebox{table}}}%\n\
             \\long\\def\\knobwisenotes{{%\n{notes}}}%\n{SHRINK}{print}\\endgroup\n"
        )
    }

    fn body(&self, form: Form, entries: &[Vec<String>]) -> String {
        let blocks: Vec<_> = self.rows.chunk_by(|one, next| one.first() == next.first()).collect();
        let has_blocks = blocks.iter().all(|block| block.len() > 1);
        let mut out = String::new();
        for (index, (entries, values)) in entries.iter().zip(&self.rows).enumerate() {
            if index > 0 && self.ends_in_total && index + 1 == self.rows.len() {
                out += "\\midrule\n";
            } else if index > 0 && has_blocks && values.first() != self.rows[index - 1].first() {
                out += "\\addlinespace\n";
            }
            let typeset = |(column, (entry, value)): (usize, (&String, &Scalar))| {
                let body = if is_text(value) { escape(entry) } else { number(entry) };
                match self.is_bold_entry(index, column) && !body.is_empty() {
                    true if body.contains('$') || body.contains("\\ensuremath") => {
                        format!("\\textbf{{\\boldmath {body}}}")
                    }
                    true => format!("\\textbf{{{body}}}"),
                    false => body,
                }
            };
            out += &form
                .line(&entries.iter().zip(values).enumerate().map(typeset).collect::<Vec<_>>());
        }
        out
    }
}
