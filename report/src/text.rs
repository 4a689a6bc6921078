//! Text on its way into the page.

use itertools::Itertools;
use minijinja::Value;

/// At most `most` bytes of the text.
pub fn cut(text: &str, most: usize) -> String {
    if text.len() <= most {
        text.to_owned()
    } else {
        format!("{}…", &text[..text.floor_char_boundary(most)])
    }
}

/// An upper bound on the bytes of the text in HTML or JSON.
pub fn escaped_length(text: &str) -> usize {
    let is_escaped = |letter: char| letter.is_control() || "<>&\"'/\\`".contains(letter);
    text.len() + 6 * text.matches(is_escaped).count()
}

/// Prose and code in turn, for the template's macro `rich`. Code is what stands in backticks.
pub fn pieces(text: &str) -> Value {
    let mut pieces = text.split('`').map(String::from).collect_vec();
    // A last backtick without a partner is a letter like any other, unless a cut took the partner.
    if pieces.len() % 2 == 0 && !text.ends_with('…') {
        let last = pieces.pop().unwrap_or_default();
        pieces.last_mut().into_iter().for_each(|before| before.extend(["`", &last]));
    }
    Value::from(pieces)
}

/// A message as a sentence. A name or a file at its start keeps its spelling.
pub fn sentence(message: &str) -> String {
    let first_word = message.split(' ').next().unwrap_or_default();
    let mut sentence = message.to_owned();
    if !first_word.is_empty() && first_word.bytes().all(|letter| letter.is_ascii_lowercase()) {
        sentence[..1].make_ascii_uppercase();
    }
    sentence.extend((!message.ends_with(['.', '?', '!'])).then_some('.'));
    sentence
}

/// Such as `68,640`.
pub fn with_commas(count: usize) -> String {
    let digits = count.to_string().chars().collect_vec();
    digits.rchunks(3).rev().map(String::from_iter).join(",")
}
