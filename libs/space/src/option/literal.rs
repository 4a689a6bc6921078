//! The simplest test of a row.

/// The test that the option at a position of a row has, or has not, one level.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Literal {
    pub position: usize,
    pub level: u32,
    pub negated: bool,
}

impl Literal {
    /// No row has this level, so not having it is always true.
    pub const NO_LEVEL: u32 = u32::MAX;

    pub fn is(position: usize, level: u32) -> Self {
        Self { position, level, negated: false }
    }

    /// The literals that only `row` satisfies.
    pub fn all_of(row: &[u32]) -> Vec<Self> {
        row.iter().enumerate().map(|(position, &level)| Self::is(position, level)).collect()
    }

    pub fn admits(self, level: u32) -> bool {
        (level == self.level) != self.negated
    }

    pub fn holds(self, row: &[u32]) -> bool {
        self.admits(row[self.position])
    }
}

impl std::ops::Not for Literal {
    type Output = Self;

    fn not(self) -> Self {
        Self { negated: !self.negated, ..self }
    }
}
