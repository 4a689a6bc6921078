//! What changed between contexts, where it did, and whether that is allowed.

mod account;
mod compare;
pub(crate) mod comparison;
mod discover;
mod expect;
mod pairing;
pub(crate) mod tables;
mod wording;

use knobwise_engine::Registry;

pub(crate) fn register(registry: &mut Registry) {
    registry.add(compare::Compare).add(discover::DiscoverChanges).add(expect::Expect);
}
