//! A table: its first rows as HTML, and all of them as JSON for the page's script.

use itertools::Itertools;
use knobwise_figures::Table;
use knobwise_frame::{Scalar, defuse_formula};
use minijinja::{Value, context};
use serde_json::json;

use crate::page::Page;
use crate::text::{cut, escaped_length};

/// A table opens with `FIRST_ROWS`, unless it has so few more that a button would gain nothing.
const FIRST_ROWS: usize = 12;
const FEW_ROWS: usize = 16;
/// A table that is too large to be whole keeps its first and last columns, where the results are.
const EXCERPT_COLUMNS: (usize, usize) = (16, 24);
const MOST_COLUMNS: usize = 400;
const LONGEST_IN_EXCERPT: usize = 300;
/// Bytes around an entry, in JSON and in HTML.
const QUOTES: usize = 6;
const MARKUP: usize = 30;
/// They hold messages. In a `rule`, backticks are part of the expression.
const MESSAGE_COLUMNS: [&str; 3] = ["status", "failure", "note"];

/// One entry as it is shown, and with every digit as a spreadsheet may be given it.
struct Entry {
    shown: String,
    exact: String,
}

impl Entry {
    fn new(shown: String, value: &Scalar, is_message: bool) -> Self {
        let shown = if is_message { shown.replace('`', "") } else { shown };
        let exact = match value {
            Scalar::Float(number) if shown.parse() != Ok(*number) => value.to_string(),
            Scalar::Text(_) => defuse_formula(&shown).into_owned(),
            _ => shown.clone(),
        };
        Self { shown, exact }
    }

    fn bytes(&self) -> usize {
        let exact = if self.exact == self.shown { 0 } else { escaped_length(&self.exact) };
        escaped_length(&self.shown) + exact + QUOTES
    }

    fn to_json(&self) -> serde_json::Value {
        if self.exact == self.shown { json!(self.shown) } else { json!([self.shown, self.exact]) }
    }
}

fn entries(table: &Table) -> Vec<Vec<Entry>> {
    let row = |(texts, values): (Vec<String>, &Vec<Scalar>)| {
        let entries = itertools::izip!(texts, values, &table.columns);
        entries
            .map(|(text, value, name)| Entry::new(text, value, MESSAGE_COLUMNS.contains(&&**name)))
            .collect()
    };
    table.entries().into_iter().zip(&table.rows).map(row).collect()
}

fn bytes(table: &Table, columns: &[usize], rows: &[Vec<Entry>]) -> usize {
    let of = |rows: &[Vec<Entry>], more: usize| -> usize {
        rows.iter().flatten().map(|entry| entry.bytes() + more).sum()
    };
    let names = columns.iter().map(|&at| 3 * escaped_length(&table.columns[at]) + 10 * MARKUP);
    names.sum::<usize>() + of(rows, 0) + of(&rows[..rows.len().min(FEW_ROWS)], MARKUP)
}

impl Page<'_> {
    /// A table that is not whole, or has no room to be, shows a few rows and cannot be sorted or
    /// filtered: that would pass them off as all.
    pub fn table(&mut self, mut table: Table, mut is_whole: bool) -> Value {
        let (all_rows, all_columns) = (table.rows.len(), table.columns.len());
        let mut columns = (0..all_columns).collect_vec();
        // Half the room stays for the tables that follow.
        let room = self.room_for_tables / 2;
        let may_fit =
            is_whole && all_columns <= MOST_COLUMNS && all_rows * all_columns * QUOTES < room;
        if !may_fit {
            table.rows.truncate(FEW_ROWS);
        }
        let (mut rows, mut notes) = (entries(&table), vec![self.small_print(&table.note)]);
        if !may_fit || bytes(&table, &columns, &rows) > room {
            let (first, last) = EXCERPT_COLUMNS;
            let is_kept = |at: usize| at < first || at + last >= all_columns;
            columns.retain(|&at| is_kept(at));
            let shorten = |(at, Entry { shown, exact }): (usize, Entry)| {
                let [shown, exact] = [shown, exact].map(|text| cut(&text, LONGEST_IN_EXCERPT));
                is_kept(at).then_some(Entry { shown, exact })
            };
            let shorten =
                |row: Vec<Entry>| row.into_iter().enumerate().filter_map(shorten).collect();
            rows = rows.into_iter().take(FEW_ROWS).map(shorten).collect();
            table.columns.iter_mut().for_each(|name| *name = cut(name, LONGEST_IN_EXCERPT));
            while bytes(&table, &columns, &rows) > room {
                if rows.pop().is_none() {
                    return context! { remark => ["The report has no room for this table."] };
                }
            }
            is_whole &= rows.len() == all_rows;
            let left_out = all_columns - columns.len();
            notes.extend((left_out > 0).then(|| format!("{left_out} columns are left out.")));
        }
        self.room_for_tables -= bytes(&table, &columns, &rows);
        if !is_whole {
            notes.push(format!(
                "Only the first {} rows are in this page; `knobwise show` lists all.",
                rows.len()
            ));
        }
        let note = self.prose(notes.join(" ").trim());
        self.render(&table, &columns, &rows, is_whole, note)
    }

    fn render(
        &mut self,
        table: &Table,
        columns: &[usize],
        rows: &[Vec<Entry>],
        is_whole: bool,
        note: Value,
    ) -> Value {
        // Settings are numbers as text, so as to keep their spelling.
        let is_number =
            |entry: &Entry| entry.shown.is_empty() || entry.shown.parse::<f64>().is_ok();
        let is_numeric = |(place, &at): (usize, &usize)| {
            table.is_numeric(at) || rows.iter().all(|row| is_number(&row[place]))
        };
        let is_numeric = columns.iter().enumerate().map(is_numeric).collect_vec();
        let bold =
            |row: usize| columns.iter().positions(|&at| table.is_bold_entry(row, at)).collect_vec();
        let first = if rows.len() > FEW_ROWS { FIRST_ROWS } else { rows.len() };
        let stressed = (0..rows.len()).map(|row| (row, bold(row))).filter(|it| !it.1.is_empty());
        let (name, stage) = (self.subject.name, self.subject.stage);
        let gap = self.subject.gap.filter(|_| !table.columns.iter().any(|name| name == "status"));
        let data = json!({
            "file": if is_whole { name.to_owned() } else { format!("{name}-first-rows") },
            "columns": columns.iter().map(|&at| defuse_formula(&table.columns[at])).collect_vec(),
            "rows": rows.iter().map(|row| row.iter().map(Entry::to_json).collect_vec()).collect_vec(),
            "bold": serde_json::Map::from_iter(stressed.map(|(row, at)| (row.to_string(), json!(at)))),
            "first": first,
            "isWhole": is_whole,
            "status": gap.map(|it| format!("partial: rests on {}/{} cells", it.present, it.expected)),
        });
        let heading = |(&at, numeric): (&usize, &bool)| {
            let name = table.columns[at].as_str();
            context! { name, numeric => *numeric, meaning => self.terms.find_column(name, stage) }
        };
        let headings = columns.iter().zip(&is_numeric).map(heading).collect_vec();
        let row = |(row, entries): (usize, &Vec<Entry>)| {
            let texts = entries.iter().map(|entry| entry.shown.clone()).collect_vec();
            context! { texts, bold => bold(row) }
        };
        context! { table => context! {
            columns => headings,
            rows => rows[..first].iter().enumerate().map(row).collect_vec(),
            count => rows.len(),
            is_whole,
            note,
            // No text can then close the element that holds it.
            data => Value::from_safe_string(data.to_string().replace('<', r"\u003c")),
        } }
    }
}
