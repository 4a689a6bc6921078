//! Tables and sentences that fit the terminal. Nothing is ever cut off.

use comfy_table::{CellAlignment, ColumnConstraint, Table, TableComponent, Width, presets};
use knobwise::{Frame, Values, printable};
use unicode_width::UnicodeWidthStr;

use super::rounded;

const WIDTH_IN_PIPE: usize = 120;
const NARROWEST: usize = 30;
/// Longer text is wrapped before a table is taken apart.
const WRAPPED_TEXT: usize = 36;
/// Of a table that is turned on its side.
const MOST_TURNED_ROWS: usize = 10;

pub fn width() -> usize {
    let of_terminal = Table::new().width().filter(|&columns| columns > 0);
    of_terminal.map_or(WIDTH_IN_PIPE, |columns| usize::from(columns).max(NARROWEST))
}

/// Breaks at spaces. Further lines are indented by two more.
pub fn paragraph(text: &str, indent: usize, width: usize) -> String {
    let (mut lines, mut taken) = (" ".repeat(indent), indent);
    for (place, word) in text.split(' ').enumerate() {
        if place > 0 && taken + 1 + word.width() > width {
            taken = indent + 2;
            lines += &format!("\n{}", " ".repeat(taken));
        } else if place > 0 {
            lines.push(' ');
            taken += 1;
        }
        lines += word;
        taken += word.width();
    }
    lines
}

#[derive(Clone)]
struct Column {
    /// The heading first.
    texts: Vec<String>,
    is_numeric: bool,
    width: usize,
}

impl Column {
    fn new(texts: Vec<String>, is_numeric: bool) -> Self {
        let lines = texts.iter().flat_map(|text| text.lines());
        Self { width: lines.map(str::width).max().unwrap_or(0).max(1), texts, is_numeric }
    }
}

/// A table that is too wide has its long texts wrapped, or is turned on its side, or goes on in
/// further blocks below.
pub fn table(frame: &Frame, width: usize) -> String {
    let column = |column: knobwise::Column| {
        let texts = [column.name].into_iter().chain(column.values.iter().map(rounded));
        let is_numeric = matches!(column.values, Values::Int(_) | Values::Float(_));
        Column::new(texts.map(|text| printable(&text).replace('\t', " ")).collect(), is_numeric)
    };
    let mut columns: Vec<_> = frame.columns().into_iter().map(column).collect();
    if fit(&mut columns, width) {
        return block(&columns);
    }
    if (1..=MOST_TURNED_ROWS).contains(&frame.rows()) {
        let of_row = |row: usize| {
            Column::new(columns.iter().map(|column| column.texts[row].clone()).collect(), false)
        };
        let mut turned: Vec<_> = (0..=frame.rows()).map(of_row).collect();
        if fit(&mut turned, width) {
            return block(&turned);
        }
    }
    let numbers = ["#".to_owned()].into_iter().chain((1..=frame.rows()).map(|row| row.to_string()));
    let numbers = Column::new(numbers.collect(), true);
    let mut blocks = vec![vec![numbers.clone()]];
    for mut column in columns {
        column.width = column.width.min(width.saturating_sub(numbers.width + 2).max(1));
        let last = blocks.last_mut().expect("there is a first block");
        if last.len() > 1 && span(last) + 2 + column.width > width {
            blocks.push(vec![numbers.clone(), column]);
        } else {
            last.push(column);
        }
    }
    blocks.iter().map(|columns| block(columns)).collect::<Vec<_>>().join("\n\n")
}

fn span(columns: &[Column]) -> usize {
    columns.iter().map(|column| column.width + 2).sum::<usize>().saturating_sub(2)
}

/// Narrows the widest texts if that is enough, and says whether the columns fit now.
fn fit(columns: &mut [Column], width: usize) -> bool {
    let capped = |column: &Column, most: usize| match column.is_numeric {
        true => column.width,
        false => column.width.min(most),
    };
    let fits =
        |&most: &usize| columns.iter().map(|it| capped(it, most) + 2).sum::<usize>() <= width + 2;
    let Some(most) = (WRAPPED_TEXT.min(width)..=width).rev().find(fits) else { return false };
    columns.iter_mut().for_each(|column| column.width = capped(column, most));
    true
}

fn block(columns: &[Column]) -> String {
    let mut table = Table::new();
    table.load_preset(presets::NOTHING).set_style(TableComponent::HeaderLines, '─');
    table.set_style(TableComponent::MiddleHeaderIntersections, ' ');
    table.set_header(columns.iter().map(|column| &column.texts[0]));
    for row in 1..columns.first().map_or(0, |column| column.texts.len()) {
        table.add_row(columns.iter().map(|column| &column.texts[row]));
    }
    for (place, (shown, column)) in table.column_iter_mut().zip(columns).enumerate() {
        let padding = u16::from(place + 1 < columns.len());
        shown.set_padding((0, padding));
        let width = u16::try_from(column.width).unwrap_or(u16::MAX).saturating_add(padding);
        shown.set_constraint(ColumnConstraint::Absolute(Width::Fixed(width)));
        if column.is_numeric {
            shown.set_cell_alignment(CellAlignment::Right);
        }
    }
    table.trim_fmt()
}
