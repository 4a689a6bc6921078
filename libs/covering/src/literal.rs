//! Tests on one variable of a row.

use std::ops::{Not, Range};

/// In place of a level: the variable has none yet, or one that is not known.
pub const NO_LEVEL: u32 = u32::MAX;

/// That a variable has a level, or that it has not.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Literal {
    variable: u32,
    /// Twice the level, plus one if it is negated.
    code: u32,
}

impl Literal {
    pub fn is(variable: usize, level: u32) -> Self {
        Self { variable: variable as u32, code: 2 * level }
    }

    pub fn variable(self) -> usize {
        self.variable as usize
    }

    pub fn level(self) -> u32 {
        self.code / 2
    }

    pub fn is_negated(self) -> bool {
        self.code % 2 == 1
    }

    pub fn admits(self, level: u32) -> bool {
        (level == self.level()) != self.is_negated()
    }

    pub fn holds(self, row: &[u32]) -> bool {
        self.admits(row[self.variable()])
    }

    /// The same in a row that may have [`NO_LEVEL`].
    pub(crate) fn is_shown_by(self, row: &[u32]) -> bool {
        row[self.variable()] != NO_LEVEL && self.holds(row)
    }

    pub(crate) fn on(self, variable: usize) -> Self {
        Self { variable: variable as u32, ..self }
    }

    /// Without a negation, if its variable has two `levels`.
    pub(crate) fn plain(self, levels: u32) -> Self {
        if levels == 2 && self.is_negated() { Self { code: self.code ^ 3, ..self } } else { self }
    }
}

impl Not for Literal {
    type Output = Self;

    fn not(self) -> Self {
        Self { code: self.code ^ 1, ..self }
    }
}

/// A list of entries for each literal, all in one array.
pub(crate) struct ByLiteral<T> {
    pub entries: Vec<T>,
    /// For each variable its first list. Those without a negation come first.
    first: Vec<u32>,
    starts: Vec<u32>,
}

impl<T> ByLiteral<T> {
    pub fn new(levels: &[u32], mut entries: Vec<(Literal, T)>) -> Self {
        let mut first = vec![0];
        levels.iter().for_each(|levels| first.push(first[first.len() - 1] + 2 * levels));
        let starts = vec![0; first[levels.len()] as usize + 1];
        let mut lists = Self { entries: Vec::new(), first, starts };
        entries.sort_by_key(|entry| lists.list(entry.0));
        for (literal, entry) in entries {
            let next = lists.list(literal) + 1;
            lists.starts[next] += 1;
            lists.entries.push(entry);
        }
        (1..lists.starts.len()).for_each(|list| lists.starts[list] += lists.starts[list - 1]);
        lists
    }

    /// Where the lists of a variable start: without a negation, and with one.
    fn halves(&self, variable: usize) -> [usize; 2] {
        let (first, end) = (self.first[variable] as usize, self.first[variable + 1] as usize);
        [first, first.midpoint(end)]
    }

    fn list(&self, literal: Literal) -> usize {
        self.halves(literal.variable())[usize::from(literal.is_negated())]
            + literal.level() as usize
    }

    fn span(&self, lists: Range<usize>) -> Range<usize> {
        self.starts[lists.start] as usize..self.starts[lists.end] as usize
    }

    fn places(&self, literal: Literal) -> Range<usize> {
        let list = self.list(literal);
        self.span(list..list + 1)
    }

    pub fn of(&self, literal: Literal) -> &[T] {
        &self.entries[self.places(literal)]
    }

    /// The places of the literals that stop holding when a variable goes `from` a level `to` another.
    pub fn lost(&self, variable: usize, from: u32, to: u32) -> [Range<usize>; 2] {
        [self.places(Literal::is(variable, from)), self.places(!Literal::is(variable, to))]
    }

    /// The places of the literals that fail where the variable has `level`.
    pub fn failing(&self, variable: usize, level: u32) -> [Range<usize>; 3] {
        let [first, negated] = self.halves(variable);
        let own = first + level as usize;
        let unlike = self.places(!Literal::is(variable, level));
        [self.span(first..own), self.span(own + 1..negated), unlike]
    }
}
