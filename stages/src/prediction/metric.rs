//! The errors that a model is judged by, as studies name them.

use knobwise_engine::{Message, Param, choice};
use knobwise_learners as learners;
use knobwise_wording::message;

choice! {
    pub(crate) enum Metric { Mape = "mape", Mae = "mae", Rmse = "rmse", R2 = "r2" }
}

impl Metric {
    pub const ALL: [Self; 4] = [Self::Mape, Self::Mae, Self::Rmse, Self::R2];

    pub fn param(about: &'static str) -> Param {
        Self::TYPE.about(about).default("mape")
    }

    pub fn formula(self) -> learners::Metric {
        match self {
            Self::Mape => learners::Metric::Mape,
            Self::Mae => learners::Metric::Mae,
            Self::Rmse => learners::Metric::Rmse,
            Self::R2 => learners::Metric::R2,
        }
    }

    /// Why it has no value on rows that exist.
    pub fn why_undefined(self) -> Message {
        let reason = match self {
            Self::Mape => "a measurement is 0",
            Self::R2 => "the measurements tested together are all equal",
            Self::Mae | Self::Rmse => "the errors overflow",
        };
        message!("`{}` is undefined, since {reason}", self.word())
    }

    /// For a method that cannot do without its value.
    pub fn refusal(self) -> Message {
        self.why_undefined().advise("set another `metric`".to_owned()).about("metric")
    }
}
