//! Version 1 of each learner, which stays for ever.
//!
//! Release 0.2.0 stored a prediction as nothing but its model, so showing one fits that model again.
//! Later predictions hold their values, and no later version needs to be kept.

use knobwise_learners::FirstVersion;

use super::method::LearnerMethod;
use super::settings::{Builder, Settings, Transform};

static AUTO: Builder<()> = Builder(|()| Transform::None.of(FirstVersion::Auto));
static GAUSSIAN_PROCESS: Builder<()> =
    Builder(|()| Transform::None.of(FirstVersion::GaussianProcess));

/// Leaves off what later versions added. `tests/fixtures/learners-1.tar.gz` shows what is missed here.
pub(super) fn restore(method: &mut LearnerMethod, settings: &mut Settings) {
    method.version = 1;
    match method.name {
        "auto" => method.builder = &AUTO,
        "gaussian-process" => method.builder = &GAUSSIAN_PROCESS,
        "gradient-boosting" => method.builder = super::trees::BOOSTING_WITHOUT_BINS,
        "svr" | "kernel-ridge" => drop(settings.0.insert("coef0".into(), 1.into())),
        _ => {}
    }
}
