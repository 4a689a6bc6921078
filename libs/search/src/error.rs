//! What a search refuses. Dimensions are counted from 0.

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Error {
    #[error("dimension {dimension} {flaw}")]
    Dimension { dimension: usize, flaw: &'static str },
    #[error("{value} is not a value of dimension {dimension}; list it, or widen the range")]
    Value { dimension: usize, value: f64 },
    #[error("expected {expected} {what}, but found {found}")]
    Count { what: &'static str, expected: usize, found: usize },
    #[error("a measured value is {0}; give a finite number, or tell a failure")]
    NotFinite(f64),
    #[error("a search needs at least one objective")]
    NoObjective,
}

pub(crate) fn expect_count(what: &'static str, expected: usize, found: usize) -> Result<(), Error> {
    if expected == found { Ok(()) } else { Err(Error::Count { what, expected, found }) }
}
