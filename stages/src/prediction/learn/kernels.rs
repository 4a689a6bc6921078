//! The learners with a fixed kernel.

use knobwise_engine::{Group, Parameters, Type, choice, parameters};
use knobwise_learners::{Gamma, Kernel, KernelForm, KernelRidge, SupportVectors};
use serde_json::json;

use super::method::LearnerMethod;
use super::settings::{Builder, Transform, alpha, count, standardize};

choice! {
    enum Form { Rbf = "rbf", Linear = "linear", Polynomial = "polynomial" }
}

parameters! {
    struct KernelSettings {
        kernel: Form = Form::TYPE.about("The likeness of two rows.").default("rbf"),
        gamma: Gamma = Type::positive()
            .or(Type::Choice(&["scale", "auto"]))
            .about("The factor on squared distances, or on products. `scale` is 1 / (columns × their variance), and `auto` is 1 / columns."),
        degree: u32 = count(10).about("The power of the polynomial kernel.").default(3),
        coef0: f64 = Type::number(0.0..).about("What the polynomial kernel adds before its power."),
        standardize: bool = standardize(),
    }

    struct SvrSettings {
        c: f64 = Type::positive().about("The weight of errors against smoothness.").default(1),
        epsilon: f64 = Type::number(0.0..).about("Errors up to this size are free.").default(0.1),
        kernel: KernelSettings = KernelSettings::with_defaults("scale", 0),
        transform: Transform = Transform::param(),
    }

    struct KernelRidgeSettings {
        alpha: f64 = alpha().default(0.1),
        kernel: KernelSettings = KernelSettings::with_defaults("auto", 1),
        transform: Transform = Transform::param(),
    }
}

pub(super) static SVR: LearnerMethod = LearnerMethod {
    name: "svr",
    about: "Support vector regression.",
    version: 2,
    is_seeded: false,
    grid: Some(
        || json!({"c": [1, 10, 100], "epsilon": [0.01, 0.1], "gamma": [0.01, 0.1, "scale"]}),
    ),
    most_rows: 200_000,
    builder: &Builder(|SvrSettings { c, epsilon, kernel, transform }| {
        transform.of(SupportVectors { c, epsilon, kernel: kernel.into() })
    }),
};

pub(super) static KERNEL_RIDGE: LearnerMethod = LearnerMethod {
    name: "kernel-ridge",
    about: "Ridge regression with a kernel.",
    version: 2,
    is_seeded: false,
    grid: Some(|| json!({"alpha": [0.0001, 0.001, 0.01, 0.1, 1], "gamma": [0.01, 0.1, "scale"]})),
    // The kernel matrix and its factor take 16 bytes per pair of rows.
    most_rows: 20_000,
    builder: &Builder(|KernelRidgeSettings { alpha, kernel, transform }| {
        transform.of(KernelRidge { alpha, kernel: kernel.into() })
    }),
};

impl KernelSettings {
    /// scikit-learn's `SVR` and `KernelRidge` have different ones.
    fn with_defaults(gamma: &str, coef0: i32) -> Group {
        Self::declared()
            .with("gamma", |param| param.default(gamma))
            .with("coef0", |param| param.default(coef0))
    }
}

impl From<KernelSettings> for Kernel {
    fn from(KernelSettings { kernel, gamma, degree, coef0, standardize }: KernelSettings) -> Self {
        let form = match kernel {
            Form::Rbf => KernelForm::Rbf,
            Form::Linear => KernelForm::Linear,
            Form::Polynomial => KernelForm::Polynomial { degree, coef0 },
        };
        Self { form, gamma, standardize }
    }
}
