//! `replace` and `units`: reading fields as something other than what they spell.

use foldhash::HashMap;
use knobwise_expr::format_number;

use super::texts::Texts;
use super::{Column, Field, Marks, Numeral, tidy, units};

impl Column {
    /// Reads each field that has an old text as if it had the new one.
    pub(crate) fn replace(&mut self, pairs: &[(String, String)]) {
        let pairs: HashMap<_, _> = pairs.iter().map(|(old, new)| (tidy(old), tidy(new))).collect();
        self.rewrite(|text, _| {
            let new = pairs.get(text)?;
            let number =
                Numeral::parse(new).map(|it| it.settle(Marks::default(), Marks::default()));
            Some((new.to_string(), number.unwrap_or_else(|| Field::of_word(new))))
        });
    }

    /// Reads each amount as a number in `unit`. A plain number is taken to have that unit.
    pub(crate) fn convert(&mut self, unit: &str) {
        let mut marks = Marks::default();
        let terms = self.texts().iter().filter_map(units::terms).flatten();
        terms.for_each(|(numeral, _)| marks.add(numeral.proves()));
        self.rewrite(|text, field| {
            match (field == Field::Text).then(|| units::amount(text, unit, marks))?? {
                Field::Number(number) => Some((format_number(number), Field::Number(number))),
                doubtful => Some((text.to_owned(), doubtful)),
            }
        });
    }

    fn rewrite(&mut self, new: impl Fn(&str, Field) -> Option<(String, Field)>) {
        let (mut texts, mut fields) = (Texts::default(), Vec::new());
        for (text, &field) in self.texts().iter().zip(&self.fields) {
            let (text, field) = new(text, field).unwrap_or_else(|| (text.to_owned(), field));
            texts.push(&text);
            fields.push(field);
        }
        let mut column =
            Self::new(self.name.clone(), self.role, fields, self.codes().to_vec(), Some(texts));
        (column.source, column.damage) = (self.source, self.damage.take());
        column.lists = std::mem::take(&mut self.lists);
        *self = column;
    }
}
