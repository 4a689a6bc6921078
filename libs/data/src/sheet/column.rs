//! A column as a list of fields and one code a row, so that a frequent text is interpreted once.

use std::fmt::Write;
use std::sync::OnceLock;

use foldhash::HashMap;

use super::field::Field;
use super::texts::Texts;

/// What the file itself says about a column.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Unknown,
    Option,
    Property,
    /// An option by a benchmarking tool's word: no field of it is a slip, and an empty one does not apply.
    Parameter,
    /// The index of a data frame, which may be an option or only a label.
    Index,
}

#[derive(Clone, Debug)]
pub(crate) struct Column {
    pub name: String,
    pub role: Role,
    /// Which of the sheet's sources it is from.
    pub source: usize,
    /// Why its fields could not be read. They are all missing then.
    pub damage: Option<String>,
    /// Whether the file stored floats, which have no spelling.
    pub holds_floats: bool,
    /// In the order of first appearance. Some may be equal, and after a `take`, occur in no row.
    pub fields: Vec<Field>,
    codes: Vec<u32>,
    /// Empty, or for each row the repeated measurements that its field is the mean of, if any.
    pub lists: Vec<Vec<f64>>,
    /// The text of each of `fields`. Stored numbers get theirs only if it is asked for.
    texts: OnceLock<Texts>,
    /// For each of `fields`, the first that has its text.
    firsts: OnceLock<Vec<u32>>,
    /// For each of those, its first row and its number of rows.
    tally: OnceLock<Vec<(u32, u32)>>,
}

pub(crate) struct Occurring<'a> {
    pub text: &'a str,
    pub field: Field,
    pub first_row: usize,
    pub rows: usize,
}

impl Column {
    /// Without `texts`, the fields are numbers or missing.
    pub(super) fn new(
        name: String,
        role: Role,
        fields: Vec<Field>,
        codes: Vec<u32>,
        texts: Option<Texts>,
    ) -> Self {
        let holds_floats = texts.is_none();
        let (texts, (firsts, tally)) =
            (texts.map(OnceLock::from).unwrap_or_default(), Default::default());
        Self {
            name,
            role,
            source: 0,
            damage: None,
            holds_floats,
            fields,
            codes,
            lists: Vec::new(),
            texts,
            firsts,
            tally,
        }
    }

    pub fn rows(&self) -> usize {
        self.codes.len()
    }

    pub fn texts(&self) -> &Texts {
        self.texts.get_or_init(|| {
            let (mut texts, mut text) = (Texts::default(), String::new());
            for field in &self.fields {
                text.clear();
                if let Field::Number(number) = field {
                    write!(text, "{number}").expect("a string grows");
                }
                texts.push(&text);
            }
            texts
        })
    }

    pub fn text(&self, row: usize) -> &str {
        self.texts().get(self.codes[row] as usize)
    }

    pub fn field(&self, row: usize) -> Field {
        self.fields[self.codes[row] as usize]
    }

    /// Equal for just those rows that have the same text.
    pub fn identity(&self, row: usize) -> u32 {
        self.firsts()[self.codes[row] as usize]
    }

    fn firsts(&self) -> &[u32] {
        self.firsts.get_or_init(|| {
            let mut known = HashMap::default();
            let texts = self.texts().iter().zip(0..);
            texts.map(|(text, code)| *known.entry(text).or_insert(code)).collect()
        })
    }

    /// The distinct texts that occur, in the order of first appearance.
    pub fn occurring(&self) -> impl Iterator<Item = Occurring<'_>> + Clone {
        let tally = self.tally.get_or_init(|| {
            let (mut tally, firsts) = (vec![(0, 0); self.fields.len()], self.firsts());
            for (row, &code) in self.codes.iter().enumerate().rev() {
                let entry = &mut tally[firsts[code as usize] as usize];
                *entry = (row as u32, entry.1 + 1);
            }
            tally
        });
        tally.iter().enumerate().filter(|(_, (_, rows))| *rows > 0).map(
            |(code, &(first_row, rows))| Occurring {
                text: self.texts().get(code),
                field: self.fields[code],
                first_row: first_row as usize,
                rows: rows as usize,
            },
        )
    }

    /// Each row's result of a function that is applied once to each of the fields.
    pub fn map<T: Clone>(&self, of: impl Fn(&str, Field) -> T) -> Vec<T> {
        let results = self.lookup(of);
        self.codes.iter().map(|&code| results[code as usize].clone()).collect()
    }

    /// The same as a table to look codes up in.
    pub fn lookup<T>(&self, of: impl Fn(&str, Field) -> T) -> Vec<T> {
        self.texts().iter().zip(&self.fields).map(|(text, &field)| of(text, field)).collect()
    }

    pub fn codes(&self) -> &[u32] {
        &self.codes
    }

    pub fn take(&mut self, rows: &[u32]) {
        self.codes = rows.iter().map(|&row| self.codes[row as usize]).collect();
        if !self.lists.is_empty() {
            self.lists = rows.iter().map(|&row| self.lists[row as usize].clone()).collect();
        }
        self.tally.take();
    }

    /// For a measured column: takes a field such as `[1.5, 1.7]` for the single runs of its row.
    pub fn read_lists(&mut self) {
        let list = |text: &str, _| {
            let items = text.strip_prefix('[')?.strip_suffix(']')?.split_terminator(',');
            items.map(|item| item.trim().parse().ok()).collect::<Option<Vec<f64>>>()
        };
        if !self.fields.contains(&Field::Text) {
            return;
        }
        let lists = self.lookup(list);
        if lists.iter().all(Option::is_none) {
            return;
        }
        self.lists.resize(self.codes.len(), Vec::new());
        for (own, &code) in self.lists.iter_mut().zip(&self.codes) {
            own.extend(lists[code as usize].iter().flatten());
        }
        for (field, list) in self.fields.iter_mut().zip(lists) {
            match list {
                Some(list) if list.is_empty() => *field = Field::Missing,
                Some(list) => *field = Field::Number(knobwise_statistics::mean(&list)),
                None => {}
            }
        }
    }

    /// As if the rows that [`Self::take`] left out had never been in the file.
    pub fn forget_absent_fields(&mut self) {
        let (mut texts, mut fields) = (Texts::default(), Vec::new());
        let mut recoded = vec![None; self.fields.len()];
        let recode = |&code: &u32| {
            *recoded[code as usize].get_or_insert_with(|| {
                fields.push(self.fields[code as usize]);
                texts.push(self.texts().get(code as usize))
            })
        };
        self.codes = self.codes.iter().map(recode).collect();
        (self.fields, self.texts) = (fields, texts.into());
        (self.firsts, self.tally) = Default::default();
    }
}
