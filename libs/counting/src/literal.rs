//! A variable with a value.

/// Variables count from 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Lit(pub(crate) u32);

impl Lit {
    pub fn new(variable: usize, value: bool) -> Self {
        Self(2 * variable as u32 + u32::from(value))
    }

    /// As DIMACS writes it: variables count from 1, and a negative one is false.
    pub fn from_dimacs(literal: i32) -> Self {
        Self::new(literal.unsigned_abs() as usize - 1, literal > 0)
    }

    pub fn variable(self) -> usize {
        self.index() / 2
    }

    pub fn value(self) -> bool {
        self.0 % 2 == 1
    }

    /// Twice the variable, plus 1 if it is true.
    pub fn index(self) -> usize {
        self.0 as usize
    }

    pub fn both(variable: usize) -> [Self; 2] {
        [false, true].map(|value| Self::new(variable, value))
    }
}

impl std::ops::Not for Lit {
    type Output = Self;

    fn not(self) -> Self {
        Self(self.0 ^ 1)
    }
}
