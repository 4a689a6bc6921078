//! The rows above a table's entries. Neighbouring columns whose names begin alike share that part.

use super::{Form, Table, escape};

/// A name up to this many letters is never wrapped.
const SHORT: usize = 10;

impl Table {
    pub(super) fn heading(&self, form: Form, entries: &[Vec<String>]) -> String {
        let parts = |column: usize| match self.layouts.get(column) {
            Some(layout) if !layout.heading.is_empty() => &layout.heading[..],
            _ => std::slice::from_ref(&self.columns[column]),
        };
        let width = |column: usize| entries.iter().map(|row| row[column].chars().count()).max();
        let columns: Vec<usize> = (0..self.columns.len()).collect();
        let depth = columns.iter().map(|&column| parts(column).len()).max().unwrap_or(1);
        let mut out = String::new();
        for level in 0..depth - 1 {
            // The last part of each name stands in the last row.
            let shared = |column| {
                Some(parts(column)).filter(|it| level + 1 < it.len()).map(|it| &it[..=level])
            };
            let (mut line, mut rules) = (Vec::new(), String::new());
            for span in
                columns.chunk_by(|&one, &next| shared(one).is_some() && shared(one) == shared(next))
            {
                let Some([.., name]) = shared(span[0]) else {
                    line.push(String::new());
                    continue;
                };
                let room = span.iter().map(|&column| width(column).unwrap_or(0) + 2).sum();
                line.push(form.spanning(span.len(), &wrapped(name, room, 'c')));
                rules += &format!("\\cmidrule(lr){{{}-{}}}", span[0] + 1, span[0] + span.len());
            }
            out += &(form.line(&line) + &rules + "\n");
        }
        let last = |&column: &usize| {
            let side = if self.is_numeric(column) { 'r' } else { 'l' };
            wrapped(parts(column).last().map_or("", |name| name), width(column).unwrap_or(0), side)
        };
        out + &form.line(&columns.iter().map(last).collect::<Vec<_>>())
    }
}

/// In two even lines if it is longer than the `room` of its entries, in letters.
fn wrapped(name: &str, room: usize, side: char) -> String {
    let spaces = name.match_indices(' ').map(|(at, _)| at);
    match spaces.min_by_key(|&at| at.max(name.len() - at)) {
        Some(at) if name.chars().count() > room.max(SHORT) => {
            let (upper, lower) = (escape(&name[..at]), escape(&name[at + 1..]));
            format!("\\shortstack[{side}]{{\\strut {upper}\\\\\\smash{{{lower}}}\\vphantom{{A}}}}")
        }
        _ => escape(name),
    }
}
