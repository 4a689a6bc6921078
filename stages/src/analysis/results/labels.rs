//! Texts that stand for numbers, such as the size `20%` or the release `3.10`.

use anyhow::Result;
use itertools::Itertools;
use knobwise_data::are_spelled_alike;
use knobwise_frame::{Column, Frame, Values};
use knobwise_space::counted_release;
use knobwise_wording::{quoted, require};

use super::strs;

/// Each value as a number and its unit, if all are such as `50`, `20%` or `3n`.
pub(super) fn amounts(values: &Values) -> Option<Vec<(f64, String)>> {
    let texts = values.iter().map(|value| value.to_string()).collect_vec();
    let amount = |text: &String| {
        let (digits, unit) = text.split_at(text.trim_end_matches(['%', 'n']).len());
        Some((digits.parse().ok().filter(|number: &f64| number.is_finite())?, unit.to_owned()))
    };
    let are_releases = counted_release(&strs(&texts), false).is_some();
    texts.iter().map(amount).collect::<Option<_>>().filter(|_| !are_releases)
}

/// For a column of text, one of numbers that rise as its entries do: `5%` comes before `10%`, and
/// `v1.9` before `v1.10`.
pub(super) fn places(frame: &Frame, column: &str) -> Result<Option<Frame>> {
    let mut texts = frame.distinct_texts(column)?;
    if texts.is_empty() {
        return Ok(None);
    }
    match amounts(&Values::Text(texts.iter().map(|&text| Some(text.into())).collect())) {
        Some(amounts) => {
            let other = amounts.iter().position(|amount| amount.1 != amounts[0].1);
            require!(
                other.is_none(),
                "`{column}` holds {} and {}, which have no order", quoted(texts[0]), quoted(texts[other.unwrap_or(0)]);
                "give all one unit, or leave out `along` to keep the order of the rows"
            );
            let sorted = amounts.iter().zip(texts).sorted_by(|a, b| a.0.0.total_cmp(&b.0.0));
            texts = sorted.map(|(_, text)| text).collect();
        }
        None => alphanumeric_sort::sort_str_slice(&mut texts),
    }
    let place_of: foldhash::HashMap<&str, i64> = texts.into_iter().zip(0..).collect();
    let Values::Text(entries) = frame.values(column)? else { return Ok(None) };
    let places = entries.iter().map(|entry| entry.as_deref().map(|text| place_of[text]));
    Ok(Some(Frame::new(vec![Column::new(column, places)])?))
}

/// The texts of a column that a number would not spell so, such as `3.10` or `007`.
pub(super) struct Spellings<'a> {
    column: &'a str,
    numerals: Vec<(&'a str, f64)>,
}

impl<'a> Spellings<'a> {
    pub fn of(frame: &'a Frame, column: &'a str) -> Result<Option<Self>> {
        let unusual = |text: &'a str| {
            let number: f64 = text.parse().ok()?;
            (!are_spelled_alike(text, &number.to_string())).then_some((text, number))
        };
        let numerals = frame.distinct_texts(column)?.into_iter().filter_map(unusual).collect_vec();
        Ok((!numerals.is_empty()).then_some(Self { column, numerals }))
    }

    /// Fails if `other` has one of them as a number, since nothing says how that was written.
    pub fn check_against(&self, other: &Frame) -> Result<()> {
        let column = self.column;
        if !other.has(column) || other.is_text(column) {
            return Ok(());
        }
        let numbers: foldhash::HashSet<u64> =
            other.numbers(column)?.into_iter().flatten().map(f64::to_bits).collect();
        for (text, number) in &self.numerals {
            require!(
                !numbers.contains(&number.to_bits()),
                "`{column}` holds the text `{text}` in one table and the number {number} in another, which may or may not be the same";
                "if the number is from a file, name its column under `text` in the `table` step; otherwise spell both alike"
            );
        }
        Ok(())
    }
}
