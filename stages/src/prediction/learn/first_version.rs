//! Version 1 of each learner, which stays for ever.
//!
//! Release 0.2.0 stored a prediction as nothing but its model, so showing one fits that model again.
//! Later predictions hold their values, and no later version needs to be kept.

use knobwise_learners::{Auto, GaussianProcess};
use serde_json::{Map, Value};

use super::method::LearnerMethod;

/// Leaves off what later versions added. `tests/fixtures/learners-1.tar.gz` shows what is missed here.
pub(super) fn restore(method: &mut LearnerMethod, settings: &mut Map<String, Value>) {
    method.version = 1;
    match method.name {
        "auto" => method.learner = |_| Box::new(Auto),
        "gaussian-process" => method.learner = |_| Box::new(GaussianProcess),
        "svr" | "kernel-ridge" => drop(settings.insert("coef0".into(), 1.into())),
        _ => {}
    }
}
