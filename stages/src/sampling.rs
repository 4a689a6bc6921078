//! Encoding options and drawing configurations.

pub(crate) mod cartesian_join;
mod combinations;
mod combine;
pub(crate) mod context;
mod encode;
mod method;
pub(crate) mod sample;
pub(crate) mod score_sample;

use knobwise_engine::Registry;

pub(crate) use method::{Amount, Request, WithShared, size, stage, with_shared_version};
pub(crate) use sample::Reading;

pub(crate) fn register(registry: &mut Registry) {
    encode::register(registry);
    sample::register(registry);
    cartesian_join::register(registry);
}
