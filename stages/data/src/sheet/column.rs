//! A column as its distinct texts and one code a row, so that each text is interpreted once.

use std::borrow::Cow;
use std::sync::OnceLock;

use unicode_normalization::UnicodeNormalization;

use super::cell::{Cell, Marks, Numeral};
use super::texts::{Interner, Texts};

/// What the file itself says about a column.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Unknown,
    Option,
    Property,
}

#[derive(Clone, Debug)]
pub(crate) struct Column {
    pub name: String,
    pub role: Role,
    /// Which of the sheet's sources it is from.
    pub source: usize,
    /// Distinct, in the order of first appearance. After a `take`, some may occur in no row.
    pub texts: Texts,
    /// The meaning of each of `texts`.
    pub cells: Vec<Cell>,
    pub codes: Vec<u32>,
    /// For each text, its first row and its number of rows.
    tally: OnceLock<Vec<(u32, u32)>>,
}

pub(crate) struct Occurring<'a> {
    pub text: &'a str,
    pub cell: Cell,
    pub first_row: usize,
    pub rows: usize,
}

impl Column {
    pub fn text(&self, row: usize) -> &str {
        self.texts.get(self.codes[row] as usize)
    }

    pub fn cell(&self, row: usize) -> Cell {
        self.cells[self.codes[row] as usize]
    }

    /// The texts that occur, in the order of first appearance.
    pub fn occurring(&self) -> impl Iterator<Item = Occurring<'_>> + Clone {
        let tally = self.tally.get_or_init(|| {
            let mut tally = vec![(0, 0); self.cells.len()];
            for (row, &code) in self.codes.iter().enumerate().rev() {
                tally[code as usize] = (row as u32, tally[code as usize].1 + 1);
            }
            tally
        });
        tally.iter().enumerate().filter(|(_, (_, rows))| *rows > 0).map(
            |(code, &(first_row, rows))| Occurring {
                text: self.texts.get(code),
                cell: self.cells[code],
                first_row: first_row as usize,
                rows: rows as usize,
            },
        )
    }

    /// Each row's result of a function that is applied once to each distinct text.
    pub fn map<T: Clone>(&self, of: impl Fn(&str, Cell) -> T) -> Vec<T> {
        let distinct: Vec<T> =
            self.texts.iter().zip(&self.cells).map(|(text, &cell)| of(text, cell)).collect();
        self.codes.iter().map(|&code| distinct[code as usize].clone()).collect()
    }

    pub fn take(&mut self, rows: &[u32]) {
        self.codes = rows.iter().map(|&row| self.codes[row as usize]).collect();
        self.tally.take();
    }
}

/// Without padding, and with each accent spelled one way.
pub(crate) fn tidy(text: &str) -> Cow<'_, str> {
    let text = text.trim_matches(|char: char| char.is_whitespace() || char == '\0');
    if text.is_ascii() { text.into() } else { text.nfc().collect::<String>().into() }
}

pub(crate) struct ColumnBuilder {
    pub name: String,
    pub role: Role,
    pub codes: Vec<u32>,
    interner: Interner,
    /// The codes of `0` to `9`, which most cells are and which thus need no hashing.
    digits: [Option<u32>; 10],
}

impl ColumnBuilder {
    pub fn new(name: &str, role: Role) -> Self {
        let name = tidy(name).into_owned();
        Self { name, role, codes: Vec::new(), interner: Interner::default(), digits: [None; 10] }
    }

    #[inline]
    pub fn push(&mut self, text: &str) {
        let code = self.code(text);
        self.codes.push(code);
    }

    /// Repeats `text` until the column has `rows` rows.
    #[inline]
    pub fn fill(&mut self, rows: usize, text: &str) {
        if self.codes.len() < rows {
            let code = self.code(text);
            self.codes.resize(rows, code);
        }
    }

    #[inline]
    pub fn code(&mut self, text: &str) -> u32 {
        let &[digit @ b'0'..=b'9'] = text.as_bytes() else { return self.intern(text) };
        let digit = usize::from(digit - b'0');
        self.digits[digit].unwrap_or_else(|| {
            let code = self.intern(text);
            *self.digits[digit].insert(code)
        })
    }

    fn intern(&mut self, text: &str) -> u32 {
        self.interner.code(&tidy(text))
    }

    pub fn is_blank(&self) -> bool {
        self.interner.texts.iter().all(str::is_empty)
    }
}

/// Interprets the texts of all columns. `known` holds the decimal marks that the format fixes.
pub(crate) fn finish(builders: Vec<ColumnBuilder>, known: Marks) -> Vec<Column> {
    let mut in_file = known;
    let parse = |builder: &ColumnBuilder| {
        let numerals: Vec<_> = builder.interner.texts.iter().map(Numeral::parse).collect();
        let mut in_column = known;
        numerals.iter().flatten().for_each(|numeral| in_column.add(numeral.proves()));
        in_file.add(in_column);
        (numerals, in_column)
    };
    let parsed: Vec<_> = builders.iter().map(parse).collect();
    let settle = |(builder, (numerals, in_column)): (ColumnBuilder, (Vec<Option<Numeral>>, _))| {
        let ColumnBuilder { name, role, codes, interner: Interner { texts, .. }, .. } = builder;
        let cells = numerals.iter().zip(texts.iter()).map(|(numeral, text)| match numeral {
            Some(numeral) => numeral.settle(in_column, in_file),
            None => Cell::of_word(text),
        });
        let cells = cells.collect();
        Column { name, role, source: 0, cells, texts, codes, tally: OnceLock::new() }
    };
    builders.into_iter().zip(parsed).map(settle).collect()
}
