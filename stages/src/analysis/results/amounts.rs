//! The order of texts that stand for numbers, such as the size `20%` or the release `3.10`.

use anyhow::Result;
use itertools::Itertools;
use knobwise_frame::{Column, Frame, Values};
use knobwise_space::counted_release;
use knobwise_wording::{quoted, refuse};

/// Each text as a number and its unit, if all are such as `50`, `20%` or `3n`.
pub(super) fn amounts<'a>(texts: &[&'a str]) -> Option<Vec<(f64, &'a str)>> {
    let amount = |text: &&'a str| {
        let digits = text.trim_end_matches(|c: char| c.is_alphabetic() || "% ".contains(c));
        let number = digits.parse().ok().filter(|number: &f64| number.is_finite())?;
        Some((number, text[digits.len()..].trim_start()))
    };
    let are_releases = counted_release(texts, false).is_some();
    texts.iter().map(amount).collect::<Option<_>>().filter(|_| !are_releases)
}

/// For a column of text, one of numbers that rise as its entries do: `5%` comes before `10%` and
/// `all`, and `v1.9` before `v1.10`.
pub(super) fn places(frame: &Frame, column: &str) -> Result<Option<Frame>> {
    let mut texts = frame.distinct_texts(column)?;
    if texts.is_empty() {
        return Ok(None);
    }
    alphanumeric_sort::sort_str_slice(&mut texts);
    let is_numeral = |text: &&str| {
        text.trim_start_matches(['+', '-', '.']).starts_with(|c: char| c.is_ascii_digit())
    };
    let (mut numerals, words): (Vec<_>, Vec<_>) = texts.into_iter().partition(is_numeral);
    if let Some(amounts) = amounts(&numerals) {
        if let Some(other) = amounts.iter().position(|amount| amount.1 != amounts[0].1) {
            refuse!(
                "`{column}` holds {} and {}, which differ in their unit", quoted(numerals[0]), quoted(numerals[other]);
                "give all one unit, or leave out `along` to keep the order of the rows"
            );
        }
        let rising = amounts.iter().zip(numerals).sorted_by(|a, b| a.0.0.total_cmp(&b.0.0));
        numerals = rising.map(|(_, text)| text).collect();
    }
    let place_of: foldhash::HashMap<_, i64> = numerals.into_iter().chain(words).zip(0..).collect();
    let Values::Text(entries) = frame.values(column)? else { return Ok(None) };
    let places = entries.iter().map(|entry| entry.as_deref().map(|text| place_of[text]));
    Ok(Some(Frame::new(vec![Column::new(column, places)])?))
}
