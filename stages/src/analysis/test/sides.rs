//! One-sided and two-sided tests.

use knobwise_engine::{Param, choice};
use knobwise_statistics::Alternative;

choice! {
    pub enum Sides { Two = "two-sided", Less = "less", Greater = "greater" }
}

impl Sides {
    pub fn param(about: &'static str) -> Param {
        Self::TYPE.about(about).default("two-sided")
    }

    pub fn alternative(self) -> Alternative {
        match self {
            Self::Two => Alternative::TwoSided,
            Self::Less => Alternative::Less,
            Self::Greater => Alternative::Greater,
        }
    }

    /// The end of a caption: that `subject` is tested against `other`.
    pub fn caption(self, subject: &str, other: &str) -> String {
        match self {
            Self::Two => String::new(),
            side => format!(" One-sided: whether {subject} is {} than {other}.", side.word()),
        }
    }
}
