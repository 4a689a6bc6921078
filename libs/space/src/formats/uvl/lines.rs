//! UVL's lexical layer: comments, quotes, and lines that continue inside brackets.

use crate::error::{Result, refuse};

/// Follows whether a scan is inside `"a name"` or `'text'`.
#[derive(Default)]
struct Quotes {
    open: Option<char>,
    previous: char,
}

impl Quotes {
    /// Whether `character` is outside quotes, and not a quote itself.
    fn is_code(&mut self, character: char) -> bool {
        // An apostrophe may also be part of a bare name.
        let opens = character == '"' || (character == '\'' && !self.previous.is_alphanumeric());
        self.previous = character;
        match self.open {
            Some(quote) if quote == character => self.open = None,
            None if opens => self.open = Some(character),
            open => return open.is_none(),
        }
        false
    }
}

fn depth_change(character: char) -> isize {
    isize::from("([{".contains(character)) - isize::from(")]}".contains(character))
}

/// The lines that have content, without comments, each with the number that it starts on.
pub fn logical(text: &str) -> Result<Vec<(usize, String)>> {
    let mut lines = Vec::new();
    let (mut start, mut content) = (1, String::new());
    let (mut depth, mut comment_start) = (0, None);
    for (number, line) in (1..).zip(text.lines()) {
        let mut quotes = Quotes::default();
        let mut characters = line.chars().peekable();
        while let Some(character) = characters.next() {
            if comment_start.is_some() {
                comment_start
                    .take_if(|_| character == '*' && characters.next_if_eq(&'/').is_some());
                continue;
            }
            let is_code = quotes.is_code(character);
            match characters
                .next_if(|next| is_code && character == '/' && matches!(next, '/' | '*'))
            {
                Some('/') => break,
                Some(_) => comment_start = Some(number),
                None => content.push(character),
            }
            depth += if is_code { depth_change(character) } else { 0 };
        }
        if let Some(quote) = quotes.open {
            refuse!(number => "a quote is never closed"; "add the second {quote}");
        }
        if depth > 0 {
            content.push(' ');
            continue;
        }
        let done = std::mem::take(&mut content);
        lines.extend((!done.trim().is_empty()).then_some((start, done)));
        (start, depth) = (number + 1, 0);
    }
    match comment_start {
        Some(line) => refuse!(line => "a comment is never closed"; "end it with `*/`"),
        None if depth > 0 => refuse!(start => "a bracket is never closed"; "close it"),
        None => Ok(lines),
    }
}

/// Whether a line holds the keyword `features`, which comments may touch on either side.
pub fn begins_tree(line: &str) -> bool {
    let first_word = |code: &str| {
        code.trim_start().split(|next: char| next.is_whitespace() || next == '/').next()
            == Some("features")
    };
    line.split("*/").any(first_word)
}

/// The characters outside quotes, with their offsets.
pub fn code(text: &str) -> impl Iterator<Item = (usize, char)> {
    let mut quotes = Quotes::default();
    text.char_indices().filter(move |&(_, character)| quotes.is_code(character))
}

/// The trimmed parts between the commas that are outside all quotes and brackets.
pub fn split_commas(text: &str) -> Vec<&str> {
    let (mut parts, mut start, mut depth) = (Vec::new(), 0, 0);
    for (at, character) in code(text).chain([(text.len(), ',')]) {
        depth += depth_change(character);
        if character == ',' && depth == 0 {
            parts.extend(Some(text[start..at].trim()).filter(|part| !part.is_empty()));
            start = at + 1;
        }
    }
    parts
}

/// The bare or quoted name that `text` starts with, and the trimmed rest.
pub fn split_name(text: &str) -> (&str, &str) {
    let quoted = text.strip_prefix('"').and_then(|text| text.split_once('"'));
    let end = text.find(|character: char| character.is_whitespace() || character == '{');
    let (name, rest) = quoted.unwrap_or(text.split_at(end.unwrap_or(text.len())));
    (name, rest.trim())
}
