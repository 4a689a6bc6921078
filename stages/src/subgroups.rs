//! Finding exceptional subgroups, and matching them.

pub mod discover;
pub(crate) mod matching;
pub(crate) mod score_match;

use knobwise_engine::Registry;

pub(crate) fn register(registry: &mut Registry) {
    discover::register(registry);
    matching::register(registry);
    score_match::register(registry);
}
