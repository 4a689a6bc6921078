//! What the fields of a column say about its option, when there is no model.

use std::collections::BTreeMap;

use foldhash::HashMap;
use itertools::Itertools;
use knobwise_space::{ConfigOption, Domain};
use knobwise_wording::{Message, listed, message, quoted, refuse};
use unicode_normalization::UnicodeNormalization;

use crate::sheet::{Column, Field, Occurring, Role, are_spelled_alike};
use crate::{Result, Sheet};

fn is_finite(field: Field) -> bool {
    field.number().is_some_and(f64::is_finite)
}

/// Whether a column holds words. A stray one among numbers does not turn it into text, but one
/// that is common there, such as `auto`, does.
pub(crate) fn is_textual(column: &Column) -> bool {
    let rows = |counts: fn(Field) -> bool| -> usize {
        column.occurring().filter(|value| counts(value.field)).map(|value| value.rows).sum()
    };
    let words = rows(|field| field == Field::Text);
    let numbers = rows(|field| matches!(field, Field::Number(number) if number.is_finite()));
    let is_word = |value: Occurring| !value.text.is_empty() && !is_finite(value.field);
    words > numbers
        || (column.role == Role::Parameter && column.occurring().any(is_word))
        || (words > 1 && words * 20 > column.rows())
        || (words > 0 && column.lookalike().is_some())
}

/// Among words, `NA` and `-` are words too.
pub(crate) fn is_empty(text: &str, field: Field, is_textual: bool) -> bool {
    text.is_empty()
        || (!is_textual && (field == Field::Missing || field.number().is_some_and(f64::is_nan)))
}

pub(super) fn is_stray(text: &str, field: Field) -> bool {
    !is_finite(field) && !is_empty(text, field, false)
}

/// The option, and the level that each code of the column stands for. An empty field is off.
pub(super) fn option_and_levels(
    name: String,
    sheet: &Sheet,
    column: &Column,
    notes: &mut Vec<Message>,
) -> Result<(ConfigOption, Vec<u32>)> {
    let is_textual = is_textual(column);
    let (empty, values): (Vec<_>, Vec<_>) =
        column.occurring().partition(|value| is_empty(value.text, value.field, is_textual));
    if values.is_empty() {
        refuse!("{}: the option has no value in any row that is left", sheet.place(0, column));
    }
    let lookalike = column.note_on_lookalike();
    let numbers = values.iter().filter_map(|value| value.field.number());
    let is_binary = numbers.clone().all(|number| number == 0.0 || number == 1.0);
    let domain = if is_textual || lookalike.is_some() || (!is_binary && words_collide(&values)) {
        if column.role != Role::Parameter {
            refuse_two_spellings(sheet, column, &values)?;
        }
        notes.extend(lookalike.or_else(|| note_on_words(&name, &values)));
        Domain::Categorical(values.iter().map(|value| value.text.to_owned()).sorted().collect())
    } else {
        notes.extend(note_on_merged(&name, &values));
        if is_binary { Domain::Binary } else { Domain::numeric(numbers) }
    };

    let mut levels = column.lookup(|text, field| match &domain {
        Domain::Binary => u32::from(field.number() == Some(1.0)),
        Domain::Numeric(sorted) => {
            sorted.partition_point(|&value| Some(value) < field.number()) as u32
        }
        Domain::Range(_) => unreachable!("only a model has ranges"),
        Domain::Categorical(labels) => labels.partition_point(|label| label.as_str() < text) as u32,
    });
    let mut option = ConfigOption::new(name, domain);
    if !empty.is_empty() {
        option.add_off_level();
        // A switch is off at 0.
        let off = option.off.unwrap_or(0);
        let are_empty = column.lookup(|text, field| is_empty(text, field, is_textual));
        for (level, is_empty) in levels.iter_mut().zip(are_empty) {
            let moves_up = option.off.is_some() && *level >= off;
            *level = if is_empty { off } else { *level + u32::from(moves_up) };
        }
    }
    Ok((option, levels))
}

/// `off` beside `0`, among more numbers than a switch has.
fn words_collide(values: &[Occurring]) -> bool {
    let has = |field| values.iter().any(|value| value.field == field);
    [false, true].into_iter().any(|on| has(Field::Truth(on)) && has(Field::Number(on.into())))
}

/// The first value that looks like an earlier one in another spelling, and that one.
pub(super) fn two_spellings<'a>(
    values: &'a [Occurring],
) -> Option<(&'a Occurring<'a>, &'a Occurring<'a>)> {
    let mut spellings = BTreeMap::new();
    // Short values such as `-o` and `-O` differ on purpose.
    let mut long = values.iter().filter(|value| value.text.len() > 2);
    long.find_map(|value| Some((value, spellings.insert(folded(value.text), value)?)))
}

/// What the spellings of one word have in common.
pub(crate) fn folded(text: &str) -> String {
    text.trim_end_matches('.').nfkc().collect::<String>().to_lowercase()
}

fn refuse_two_spellings(sheet: &Sheet, column: &Column, values: &[Occurring]) -> Result<()> {
    if let Some((value, other)) = two_spellings(values) {
        refuse!(
            "{}: {} is spelled {} in {}",
            sheet.place(value.first_row, column),
            quoted(value.text),
            quoted(other.text),
            sheet.sources[column.source].line(other.first_row);
            "spell it one way, also with `replace`, or, if they differ, list both in a `model`"
        );
    }
    Ok(())
}

fn note_on_words(name: &str, values: &[Occurring]) -> Option<Message> {
    let words = || values.iter().filter(|value| !matches!(value.field, Field::Number(_)));
    (1..values.len() - words().count()).contains(&words().count()).then(|| {
        message!(
            "{} holds {} among numbers, so its values have no order",
            quoted(name), listed(words().map(|value| value.text));
            "to give them one, put a number in its place"
        )
    })
}

/// Amounts such as `0.5` and `0.50` are one value.
fn note_on_merged(name: &str, values: &[Occurring]) -> Option<Message> {
    let mut seen = HashMap::default();
    values.iter().find_map(|value| {
        let other = *seen.entry(value.field.number()?.to_bits()).or_insert(value.text);
        (!are_spelled_alike(other, value.text)).then(|| {
            message!(
                "in {}, {} and {} are one number",
                quoted(name),
                quoted(other),
                quoted(value.text)
            )
        })
    })
}
