//! Options whose values were written as numbers. Each value keeps its spelling.

use itertools::Itertools;
use knobwise_expr::format_number;

use super::{ConfigOption, Domain};

/// A finite number, and how it was written.
pub(crate) type Spelled = (f64, String);

impl ConfigOption {
    /// A numeric option, unless the spellings show that the values are names, such as releases.
    pub(crate) fn listing(name: impl Into<String>, values: Vec<Spelled>) -> Self {
        let values = values.into_iter().unique_by(|value| value.1.clone()).collect_vec();
        let are_distinct = values.iter().map(|value| (value.0 + 0.0).to_bits()).all_unique();
        if are_distinct && !are_releases(&values) {
            return Self::spelled(name, values);
        }
        Self::new(name, Domain::Categorical(values.into_iter().map(|value| value.1).collect()))
    }

    /// A numeric option of distinct `values`.
    pub(crate) fn spelled(name: impl Into<String>, mut values: Vec<Spelled>) -> Self {
        values.sort_by(|left, right| left.0.total_cmp(&right.0));
        let is_usual = values.iter().all(|(number, text)| format_number(*number) == *text);
        let (numbers, spellings): (Vec<f64>, _) = values.into_iter().unzip();
        let option = Self::new(name, Domain::numeric(numbers));
        if is_usual { option } else { Self { spellings, ..option } }
    }

    /// A number's spelling for a format that reads only digits, a minus and a point.
    pub(crate) fn decimal_text(&self, level: u32, number: f64) -> String {
        let text = self.text(level);
        let is_plain = text.bytes().all(|byte| byte.is_ascii_digit() || b"-.".contains(&byte));
        if is_plain && text.parse() == Ok(number) { text } else { number.to_string() }
    }
}

fn are_releases(values: &[Spelled]) -> bool {
    let numbers = || values.iter().map(|value| value.0);
    let is_ordered = numbers().is_sorted() || (values.len() > 2 && numbers().rev().is_sorted());
    counted_release(&values.iter().map(|value| value.1.as_str()).collect_vec(), is_ordered)
        .is_some()
}

/// The first of `texts` that shows them to be releases: such as `3.10` beside `3.11`, or beside
/// `3.9` unless they were listed in the order of their size.
pub fn counted_release<'a>(texts: &[&'a str], is_ordered: bool) -> Option<&'a str> {
    let release = |text: &&str| {
        let (major, minor) = text.split_once('.').unwrap_or((text, "0"));
        let is_padded = minor.len() > 1 && minor.starts_with('0');
        major.parse::<u32>().ok().zip(minor.parse::<u16>().ok()).filter(|_| !is_padded)
    };
    let releases: Vec<_> = texts.iter().map(release).collect::<Option<_>>()?;
    let known: foldhash::HashSet<_> = releases.iter().collect();
    let is_counted = |&(major, minor): &(u32, u16)| {
        let has = |minor| known.contains(&(major, minor));
        // Shares below 1 are common, and so need the clearest sign.
        match (major, minor) {
            _ if minor % 10 != 0 || !(10..100).contains(&minor) => false,
            (0, _) => minor == 10 && !is_ordered && has(9),
            (_, 10) => has(11) || (!is_ordered && (1..10).any(has)),
            _ => has(minor - 1) || has(minor + 1),
        }
    };
    releases.iter().position(is_counted).map(|position| texts[position])
}
