//! Columns while their file is read, before it is known how it writes numbers.

use std::borrow::Cow;

use foldhash::HashSet;
use unicode_normalization::UnicodeNormalization;

use super::column::{Column, Role};
use super::field::{Field, Marks, Numeral};
use super::texts::Interner;

/// Without padding, and with each accent spelled one way.
#[inline]
pub(crate) fn tidy(text: &str) -> Cow<'_, str> {
    let ends = [text.as_bytes().first(), text.as_bytes().last()];
    if ends.iter().flatten().all(|byte| byte.is_ascii_graphic()) && text.is_ascii() {
        return text.into();
    }
    let text = text.trim_matches(|char: char| char.is_whitespace() || char == '\0');
    if text.is_ascii() { text.into() } else { text.nfc().collect::<String>().into() }
}

pub(crate) struct ColumnBuilder {
    pub name: String,
    pub role: Role,
    pub codes: Vec<u32>,
    /// What the codes stand for in a column of stored numbers, which has no texts.
    pub(super) numbers: Option<Vec<Field>>,
    /// In a worksheet or JSON, the numerals that were typed as text. Any other was stored as a number.
    pub written: Option<HashSet<String>>,
    /// See [`Column::lists`]. It may end early.
    pub lists: Vec<Vec<f64>>,
    pub(super) damage: Option<String>,
    interner: Interner,
    /// The codes of `0` to `9`, which most fields are and which thus need no hashing.
    digits: [Option<u32>; 10],
}

impl ColumnBuilder {
    pub fn new(name: &str, role: Role) -> Self {
        let (codes, numbers, written, lists, damage, interner, digits) = Default::default();
        Self {
            name: tidy(name).into_owned(),
            role,
            codes,
            numbers,
            written,
            lists,
            damage,
            interner,
            digits,
        }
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
        self.interner.code(&tidy(text), self.codes.capacity())
    }

    pub fn has_fields_of(&self, other: &Self) -> bool {
        (&self.codes, &self.numbers, &self.interner.texts)
            == (&other.codes, &other.numbers, &other.interner.texts)
    }

    pub fn is_blank(&self) -> bool {
        self.interner.texts.iter().all(str::is_empty)
            && self.numbers.iter().flatten().all(|field| *field == Field::Missing)
    }
}

/// Interprets the texts of all columns. `known` holds the decimal marks that the format fixes.
pub(super) fn finish(builders: Vec<ColumnBuilder>, known: Marks) -> Vec<Column> {
    let mut in_file = known;
    let parse = |builder: &ColumnBuilder| {
        let numeral = |text: &str| match &builder.written {
            Some(written) if !written.contains(text) => text.parse().ok().map(Numeral::stored),
            _ => Numeral::parse(text),
        };
        let numerals: Vec<_> = builder.interner.texts.iter().map(numeral).collect();
        let mut in_column = known;
        numerals.iter().flatten().for_each(|numeral| in_column.add(numeral.proves()));
        in_file.add(in_column);
        (numerals, in_column)
    };
    let parsed: Vec<_> = builders.iter().map(parse).collect();
    let settle = |(builder, (numerals, in_column)): (ColumnBuilder, (Vec<Option<Numeral>>, _))| {
        let ColumnBuilder {
            name,
            role,
            codes,
            numbers,
            mut lists,
            damage,
            interner: Interner { texts, .. },
            ..
        } = builder;
        if let Some(fields) = numbers {
            let mut column = Column::new(name, role, fields, codes, None);
            column.damage = damage;
            return column;
        }
        let fields = numerals.into_iter().enumerate().map(|(code, numeral)| match numeral {
            Some(numeral) => numeral.settle(in_column, in_file),
            None => Field::of_word(texts.get(code)),
        });
        if !lists.is_empty() {
            lists.resize(codes.len(), Vec::new());
        }
        let mut column = Column::new(name, role, fields.collect(), codes, Some(texts));
        column.lists = lists;
        column
    };
    builders.into_iter().zip(parsed).map(settle).collect()
}
