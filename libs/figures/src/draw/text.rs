//! Measuring and fitting text, in the font that kuva carries.

use kuva::render::layout::{ComputedLayout, Layout};

pub const TITLE: u32 = 14;
pub const LABEL: u32 = 12;
pub const TICK: u32 = 11;
pub const SMALL: u32 = 10;

/// Longer names are cut before they are measured.
const LONGEST: usize = 2000;

pub fn line_height(size: u32) -> f64 {
    f64::from(size) + 4.0
}

/// Text as kuva must be given it to show it unchanged: it reads `$…$` as a formula, and XML
/// has no way to write control characters.
pub fn literal(text: &str) -> String {
    let is_unwritable = |c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}');
    text.replace(is_unwritable, " ").replace('$', "\\$")
}

pub fn width(text: &str, size: u32) -> f64 {
    // kuva shows its font metrics only through the room that it leaves for a tick label,
    // which is never less than two ems.
    let room = |label: String| {
        let layout = Layout::new((0.0, 1.0), (0.0, 1.0)).with_tick_size(size);
        ComputedLayout::from_layout(&layout.with_y_categories(vec![label])).y_tick_label_px
    };
    room(format!("MMM{}", literal(text))) - room("MMM".into())
}

pub fn widest(texts: &[String], size: u32) -> f64 {
    texts.iter().map(|text| width(text, size)).fold(0.0, f64::max)
}

/// The text, with as much of its middle left out as `room` demands. Similar names mostly differ
/// at one end.
pub fn shorten(text: &str, size: u32, room: f64) -> String {
    if text.len() <= LONGEST && width(text, size) <= room {
        return text.to_owned();
    }
    let letters: Vec<char> = text.chars().collect();
    let keeping = |count: usize| -> String {
        let (start, end) = (&letters[..count - count / 2], &letters[letters.len() - count / 2..]);
        start.iter().chain(&['…']).chain(end).collect()
    };
    let counts: Vec<usize> = (1..letters.len().min(LONGEST)).collect();
    keeping(counts.partition_point(|&count| width(&keeping(count), size) <= room))
}

/// Breaks text at spaces into at most `most` lines; what is still too wide is shortened.
pub fn wrap(text: &str, size: u32, room: f64, most: usize) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    let phrases = phrases(text);
    let pieces = phrases.iter().flat_map(|phrase| {
        phrase.splitn(if width(phrase, size) <= room { 1 } else { usize::MAX }, ' ')
    });
    for word in pieces {
        let is_last = lines.len() == most;
        match lines.last_mut() {
            Some(line) if is_last || width(&format!("{line} {word}"), size) <= room => {
                line.extend([" ", word]);
            }
            _ => lines.push(word.to_owned()),
        }
    }
    lines.iter().map(|line| shorten(line, size, room)).collect()
}

/// Words, but comparisons such as `level <= 7` and remarks in brackets stay in one piece.
fn phrases(text: &str) -> Vec<String> {
    let is_operator = |word: &str| word.chars().all(|letter| "<>=!".contains(letter));
    let mut phrases: Vec<String> = Vec::new();
    let (mut follows_operator, mut is_in_brackets) = (false, false);
    for word in text.split_whitespace() {
        match phrases.last_mut() {
            Some(phrase) if follows_operator || is_in_brackets || is_operator(word) => {
                phrase.extend([" ", word])
            }
            _ => phrases.push(word.to_owned()),
        }
        follows_operator = is_operator(word);
        is_in_brackets = (is_in_brackets || word.starts_with('(')) && !word.contains(')');
    }
    phrases
}
