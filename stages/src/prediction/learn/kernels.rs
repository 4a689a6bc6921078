//! The learners with a fixed kernel.

use knobwise_engine::{Arguments, Param, Type};
use knobwise_learners::{Gamma, Kernel, KernelForm, KernelRidge, SupportVectors};
use serde_json::json;

use super::method::{LearnerMethod, count, standardize, transform};

pub(super) static SVR: LearnerMethod = LearnerMethod {
    name: "svr",
    about: "Support vector regression.",
    version: 2,
    params: || {
        let own = vec![
            Param::new("c", Type::positive(), "The weight of errors against smoothness.")
                .default(1),
            Param::new("epsilon", Type::number(0.0..), "Errors up to this size are free.")
                .default(0.1),
        ];
        [own, kernel_params("scale", 0)].concat()
    },
    is_seeded: false,
    grid: Some(
        || json!({"c": [1, 10, 100], "epsilon": [0.01, 0.1], "gamma": [0.01, 0.1, "scale"]}),
    ),
    most_rows: 200_000,
    learner: |settings| {
        Box::new(SupportVectors {
            c: settings.get("c"),
            epsilon: settings.get("epsilon"),
            kernel: kernel(settings),
        })
    },
};

pub(super) static KERNEL_RIDGE: LearnerMethod = LearnerMethod {
    name: "kernel-ridge",
    about: "Ridge regression with a kernel.",
    version: 2,
    params: || [vec![super::linear::alpha(0.1)], kernel_params("auto", 1)].concat(),
    is_seeded: false,
    grid: Some(|| json!({"alpha": [0.0001, 0.001, 0.01, 0.1, 1], "gamma": [0.01, 0.1, "scale"]})),
    // The kernel matrix and its factor take 16 bytes per pair of rows.
    most_rows: 20_000,
    learner: |settings| {
        Box::new(KernelRidge { alpha: settings.get("alpha"), kernel: kernel(settings) })
    },
};

/// scikit-learn's `SVR` and `KernelRidge` have different defaults.
fn kernel_params(default_gamma: &str, default_coef0: i32) -> Vec<Param> {
    let gamma = "The factor on squared distances, or on products. `scale` is 1 / (columns × their variance), and `auto` is 1 / columns.";
    vec![
        Param::new(
            "kernel",
            Type::Choice(&["rbf", "linear", "polynomial"]),
            "The likeness of two rows.",
        )
        .default("rbf"),
        Param::new("gamma", Type::positive().or(Type::Choice(&["scale", "auto"])), gamma)
            .default(default_gamma),
        Param::new("degree", count(10), "The power of the polynomial kernel.").default(3),
        Param::new(
            "coef0",
            Type::number(0.0..),
            "What the polynomial kernel adds before its power.",
        )
        .default(default_coef0),
        standardize(),
        transform(),
    ]
}

fn kernel(settings: &Arguments) -> Kernel {
    let form = match settings.value("kernel") {
        word if word == "rbf" => KernelForm::Rbf,
        word if word == "linear" => KernelForm::Linear,
        _ => {
            KernelForm::Polynomial { degree: settings.get("degree"), coef0: settings.get("coef0") }
        }
    };
    let gamma = match settings.value("gamma") {
        word if word == "scale" => Gamma::Scale,
        word if word == "auto" => Gamma::Auto,
        _ => Gamma::Fixed(settings.get("gamma")),
    };
    Kernel { form, gamma, standardize: settings.get("standardize") }
}
