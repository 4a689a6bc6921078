//! Words for messages: the known one that a slip most likely stands for, lists and plurals.

use crate::{Message, message};

/// The candidate closest to `word`, if any is close enough to be a slip. The first wins a tie.
pub fn nearest<'a, S: AsRef<str> + ?Sized + 'a>(
    word: &str,
    candidates: impl IntoIterator<Item = &'a S>,
) -> Option<&'a str> {
    let word = folded(word);
    let length = word.chars().count();
    let closeness = |candidate: &str| {
        let candidate = folded(candidate);
        let other = candidate.chars().count();
        let (shorter, longer) = (length.min(other), length.max(other));
        let allowed = (longer / 3).max(usize::from(shorter > 1));
        let edits = (longer - shorter <= allowed)
            .then(|| strsim::osa_distance(&word, &candidate))
            .filter(|&edits| edits <= allowed);
        // An abbreviation, such as `perf`, counts only when no slip of the keys explains the word.
        let abbreviated =
            shorter >= 3 && (candidate.contains(&word) || word.starts_with(&candidate));
        edits.map(|edits| (0, edits)).or(abbreviated.then_some((1, longer - shorter)))
    };
    candidates
        .into_iter()
        .filter_map(|candidate| Some((closeness(candidate.as_ref())?, candidate.as_ref())))
        .min_by_key(|&(closeness, _)| closeness)
        .map(|(_, candidate)| candidate)
}

/// Advice on an unknown word: ``did you mean `x`?``, or else what is known, if anything is.
pub fn suggestion<'a, S: AsRef<str> + ?Sized + 'a>(
    word: &str,
    candidates: impl IntoIterator<Item = &'a S>,
) -> Option<String> {
    let candidates: Vec<&str> = candidates.into_iter().map(AsRef::as_ref).collect();
    match nearest(word, &candidates) {
        Some(near) => Some(format!("did you mean `{near}`?")),
        None if candidates.is_empty() => None,
        None => Some(format!("use one of {}", listed(candidates))),
    }
}

/// The end of a message about an unknown word: ``; did you mean `x`?``, or else what is known.
pub fn hint<'a, S: AsRef<str> + ?Sized + 'a>(
    word: &str,
    candidates: impl IntoIterator<Item = &'a S>,
) -> String {
    suggestion(word, candidates).map(|advice| format!("; {advice}")).unwrap_or_default()
}

/// Says so if a condition compares a column with a text that none of its `entries` is.
pub fn note_on_absent<'a>(
    column: &str,
    text: &str,
    entries: impl IntoIterator<Item = &'a str>,
) -> Option<Message> {
    let entries: std::collections::BTreeSet<_> = entries.into_iter().collect();
    (!entries.contains(text)).then(|| {
        message!("where" => "in `where`, `{column}` is never `{text}`")
            .advise(suggestion(text, entries))
    })
}

/// Such as `1 cell` and `2 cells`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// A user's text in backticks, cut to a length that suits a message.
pub fn quoted(text: &str) -> String {
    const LONGEST: usize = 60;
    let shown: String =
        text.chars().take(LONGEST).map(|char| if char.is_control() { ' ' } else { char }).collect();
    format!("`{shown}{}`", if text.chars().nth(LONGEST).is_some() { "…" } else { "" })
}

/// The first few texts in backticks, and how many more there are.
pub fn listed<T: AsRef<str>>(texts: impl IntoIterator<Item = T>) -> String {
    const MOST: usize = 20;
    let mut texts = texts.into_iter();
    let shown = texts.by_ref().take(MOST).map(|text| quoted(text.as_ref()));
    let shown = shown.collect::<Vec<_>>().join(", ");
    match texts.count() {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}

fn folded(word: &str) -> String {
    word.trim().to_lowercase().replace(['-', ' '], "_")
}

/// The key of the JSON mapping that holds a number and its spelling, as `[3.1, "3.10"]`.
pub const AS_WRITTEN: &str = "as written";

/// Whether a piece of YAML is only a value. A tag, an anchor or quotes are no part of a spelling.
pub fn is_bare_scalar(written: &str) -> bool {
    !written.is_empty()
        && written.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+-._".contains(&byte))
}
