//! Labels that only look like numbers: `3.10` beside `3.9`, `007` beside `7`, or a 64-bit seed.

use foldhash::HashMap;
use itertools::Itertools;
use knobwise_space::counted_release;
use knobwise_wording::{Message, message, quoted};

use super::{Column, Field};
use crate::names::{sounds_like_release, sounds_measured};

/// Why the fields of a column must keep their spelling.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Lookalike<'a> {
    /// Two texts that would be one number. The second is the longer.
    Merged(&'a str, &'a str),
    /// It would lose its last zero.
    Release(&'a str),
    /// It would lose its last digits.
    Long(&'a str),
}

impl std::fmt::Display for Lookalike<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Merged(one, other) => write!(out, "both {} and {}", quoted(one), quoted(other)),
            Self::Release(text) => write!(out, "releases such as {}", quoted(text)),
            Self::Long(text) => write!(out, "{}, which is too long for a number", quoted(text)),
        }
    }
}

impl<'a> Lookalike<'a> {
    /// `numerals` are the texts of a column that could be numbers, with those numbers.
    pub fn among(
        name: &str,
        numerals: impl Iterator<Item = (&'a str, f64)> + Clone,
    ) -> Option<Self> {
        let texts = numerals.clone().map(|(text, _)| text);
        let long = || numerals.clone().find(|&(text, number)| is_too_long(text, number));
        padded_whole(texts.clone())
            .or_else(|| release(name, texts))
            .or_else(|| long().map(|(text, _)| Self::Long(text)))
    }
}

impl Column {
    /// Looks at all fields of the file, so that choosing rows does not change what one means.
    pub(crate) fn lookalike(&self) -> Option<Lookalike<'_>> {
        if self.holds_floats {
            return None;
        }
        let texts = self.texts();
        let numerals = self.fields.iter().enumerate().filter_map(|(code, field)| match field {
            Field::Number(number) => Some((texts.get(code), *number)),
            _ => None,
        });
        Lookalike::among(&self.name, numerals)
    }

    /// The note for a column that is text because of a [`Lookalike`].
    pub(crate) fn note_on_lookalike(&self) -> Option<Message> {
        Some(message!(
            "{} holds {}, so its values are texts",
            quoted(&self.name),
            self.lookalike()?
        ))
    }
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// The digits before and after the point, if the text has nothing else.
fn parts(text: &str) -> Option<(&str, &str)> {
    let (whole, fraction) = text.split_once('.').unwrap_or((text, "0"));
    (is_digits(whole) && is_digits(fraction)).then_some((whole, fraction))
}

/// Whether a fraction is like that of `3.10`, and unlike that of `3.1` or `3.0`.
fn is_padded(fraction: &str) -> bool {
    fraction.ends_with('0') && !fraction.trim_end_matches('0').is_empty()
}

/// Whether two texts of one number differ only as `1` and `1.0` do.
pub fn are_spelled_alike(one: &str, other: &str) -> bool {
    let digits = |text| {
        parts(text).map(|(whole, fraction)| {
            (whole, if is_padded(fraction) { fraction } else { fraction.trim_end_matches('0') })
        })
    };
    digits(one).zip(digits(other)).is_none_or(|(one, other)| one == other)
}

fn is_too_long(text: &str, number: f64) -> bool {
    let digits = text.trim_start_matches(['+', '-', '0']);
    digits.len() > 15
        && is_digits(digits)
        && number.abs().to_string() != digits
        && format!("{:.0}", number.abs()) != digits
}

fn merged<'a>(one: &'a str, other: &'a str) -> Lookalike<'a> {
    if one.len() < other.len() {
        Lookalike::Merged(one, other)
    } else {
        Lookalike::Merged(other, one)
    }
}

/// `007` beside `7`.
fn padded_whole<'a>(texts: impl Iterator<Item = &'a str> + Clone) -> Option<Lookalike<'a>> {
    texts.clone().find(|text| text.len() > 1 && text.starts_with('0') && is_digits(text))?;
    let mut seen = HashMap::default();
    texts.filter(|text| is_digits(text)).find_map(|text| {
        let other = *seen.entry(text.trim_start_matches('0')).or_insert(text);
        (other != text).then(|| merged(other, text))
    })
}

/// `3.10` beside `3.1` or `3.9`, unless the name or a field such as `0.05` or `-1` shows amounts.
fn release<'a>(name: &str, texts: impl Iterator<Item = &'a str> + Clone) -> Option<Lookalike<'a>> {
    let is_amount =
        |text| parts(text).is_none_or(|(_, fraction)| fraction.starts_with('0') && fraction != "0");
    let is_named = sounds_like_release(name);
    if !is_named && (sounds_measured(name) || texts.clone().any(is_amount)) {
        return None;
    }
    let all = texts.filter_map(|text| Some((text, parts(text)?)));
    let (padded, _) = all.clone().find(|(_, (_, minor))| is_padded(minor))?;

    let mut seen = HashMap::default();
    let clash = all.clone().find_map(|(text, (major, minor))| {
        let other = *seen.entry((major, minor.trim_end_matches('0'))).or_insert(text);
        (!are_spelled_alike(other, text)).then(|| merged(other, text))
    });
    let counted = || {
        let has_few_majors = all.clone().map(|(_, (major, _))| major).unique().nth(4).is_none();
        // Decimals with a fixed number of digits never show that counting has passed 9.
        let has_one_digit = all.clone().any(|(_, (_, minor))| minor.len() == 1 && minor != "0");
        let texts = (has_few_majors && has_one_digit).then(|| all.map(|it| it.0).collect_vec())?;
        // The order of a file's rows means nothing.
        counted_release(&texts, false)
    };
    clash.or_else(|| if is_named { Some(padded) } else { counted() }.map(Lookalike::Release))
}

#[cfg(test)]
mod tests {
    use super::Lookalike::{Long, Merged, Release};
    use super::*;

    #[test]
    fn labels_keep_their_spelling_and_amounts_do_not() {
        let cases = [
            ("python", "3.10 3.9 3.1", Some(Merged("3.1", "3.10"))),
            ("python", "3.8 3.9 3.10 3.11", Some(Release("3.10"))),
            ("go", "1.9 1.19 1.20", Some(Release("1.20"))),
            ("gcc_version", "4.10 4.11", Some(Release("4.10"))),
            ("mask", "010 10", Some(Merged("10", "010"))),
            ("seed", "9007199254740992 9007199254740993", Some(Long("9007199254740993"))),
            ("limit", "1024 9007199254740992 10000000000000000000000", None),
            ("n", "1 1.0 1.00 2 1e0", None),
            ("n", "01 02 10", None),
            ("ratio", "0.10 0.50 0.75 1.00", None),
            ("ratio", "0.10 0.5", None),
            ("ratio", "0.1 0.25 0.50", None),
            ("ratio", "0.05 0.5 0.50", None),
            ("time", "3.1 3.10", None),
        ];
        for (name, texts, expected) in cases {
            let numerals = texts.split(' ').map(|text| (text, text.parse().unwrap()));
            assert_eq!(Lookalike::among(name, numerals), expected, "{texts}");
        }
    }
}
