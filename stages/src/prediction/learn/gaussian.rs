//! The learners that find their own settings.

use knobwise_learners::{Auto, GaussianProcess, Tempered};

use super::method::LearnerMethod;
use super::settings::{Builder, Transform};

pub(super) static GAUSSIAN_PROCESS: LearnerMethod = LearnerMethod {
    name: "gaussian-process",
    about: "A Gaussian process that infers the target's scale, each option's relevance and the noise. It gives prediction intervals.",
    version: 5,
    is_seeded: true,
    grid: None,
    most_rows: 1_000_000,
    builder: &Builder(|()| Transform::None.of(Tempered(Box::new(GaussianProcess)))),
};

pub(super) static AUTO: LearnerMethod = LearnerMethod {
    name: "auto",
    about: "The Gaussian process, blended with trees where held-out training rows show a gain. After a `tune` step, it is the tuned learner instead.",
    version: GAUSSIAN_PROCESS.version + super::trees::TREES_VERSION,
    builder: &Builder(|()| Transform::None.of(Tempered(Box::new(Auto)))),
    ..GAUSSIAN_PROCESS
};
