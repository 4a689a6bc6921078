//! Explains the terms that a part of the page uses, right under it.

mod known;

use std::collections::BTreeSet;

use minijinja::{Value, context};

use self::known::{TERMS, Term};

/// Each set holds positions in [`TERMS`].
#[derive(Default)]
pub struct Terms {
    used: BTreeSet<usize>,
    explained: BTreeSet<usize>,
}

/// Whether the word stands alone in the text, in the singular or the plural. Both are in lower case.
fn has_word(text: &str, word: &str) -> bool {
    let is_letter = |letter: char| letter.is_alphanumeric() || letter == '_';
    text.match_indices(word).any(|(at, _)| {
        let after = &text[at + word.len()..];
        !text[..at].ends_with(is_letter)
            && !after.strip_prefix('s').unwrap_or(after).starts_with(is_letter)
    })
}

/// An option may well be named `size` or `f1`, so a term holds only for the stages that coin it.
fn of_stage(stage: &str) -> impl Iterator<Item = (usize, &'static Term)> {
    let holds = move |term: &Term| term.stages.is_empty() || term.stages.contains(&stage);
    TERMS.iter().enumerate().filter(move |(_, term)| holds(term))
}

impl Terms {
    pub fn find_in_text(&mut self, text: &str, stage: &str) {
        let text = text.to_lowercase();
        let found =
            of_stage(stage).filter(|it| it.1.words.iter().any(|word| has_word(&text, word)));
        self.used.extend(found.map(|(at, _)| at));
    }

    /// What the column means, if that is known.
    pub fn find_column(&mut self, name: &str, stage: &str) -> Option<&'static str> {
        let name = name.to_lowercase();
        let (at, term) = of_stage(stage).find(|(_, term)| {
            let is_named =
                |word: &&str| name.split([' ', '(']).next() == Some(word) || name == *word;
            term.columns.contains(&name.as_str())
                || (!term.stages.is_empty() && term.words.iter().any(is_named))
        })?;
        self.used.insert(at);
        Some(term.meaning)
    }

    /// For a part of the page that explains none.
    pub fn forget_used(&mut self) {
        self.used.clear();
    }

    /// Those found since the last call. The list stands open if it holds a term that is new to the page.
    pub fn explain(&mut self) -> Value {
        let mut used = std::mem::take(&mut self.used);
        let is_new = !used.is_subset(&self.explained);
        // Terms of all stages, such as `cell`, would fill every open list.
        used.retain(|at| !(is_new && TERMS[*at].stages.is_empty() && self.explained.contains(at)));
        let entry = |&at: &usize| context! { name => TERMS[at].name, meaning => TERMS[at].meaning };
        let entries: Vec<_> = used.iter().map(entry).collect();
        self.explained.extend(used);
        context! { entries, is_new }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_term_is_a_whole_word_of_a_stage_that_coins_it() {
        assert!(has_word("rests on 3 cells.", "cell") && !has_word("cellar, sub_cell", "cell"));
        let mut terms = Terms::default();
        assert!(terms.find_column("MAPE (%)", "rank").is_some());
        assert!(terms.find_column("size", "discover").is_some());
        assert_eq!(
            [terms.find_column("size", "load"), terms.find_column("f1", "sample")],
            [None; 2]
        );
    }
}
