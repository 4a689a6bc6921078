//! Encoding options and drawing configurations.

pub(crate) mod cartesian_join;
pub(crate) mod encode;
pub(crate) mod sample;

use knobwise_engine::Registry;

pub(crate) fn register(registry: &mut Registry) {
    encode::register(registry);
    sample::register(registry);
    cartesian_join::register(registry);
}
