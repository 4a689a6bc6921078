//! The learners with a fixed kernel.

use knobwise_engine::{Param, Params, Type};
use knobwise_learners::{Kernel, KernelForm, KernelRidge, SupportVectors};
use serde_json::json;

use super::method::{Method, count, standardize, transform};

pub(super) static SVR: Method = Method {
    name: "svr",
    about: "Support vector regression.",
    version: 1,
    params: || {
        let own = vec![
            Param::new("c", Type::positive(), "The weight of errors against smoothness.")
                .default(1),
            Param::new("epsilon", Type::number(0.0..), "Errors up to this size are free.")
                .default(0.1),
        ];
        [own, kernel_params()].concat()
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

pub(super) static KERNEL_RIDGE: Method = Method {
    name: "kernel-ridge",
    about: "Ridge regression with a kernel.",
    version: 1,
    params: || [vec![super::linear::alpha(0.1)], kernel_params()].concat(),
    is_seeded: false,
    grid: Some(|| json!({"alpha": [0.0001, 0.001, 0.01, 0.1, 1], "gamma": [0.01, 0.1, "scale"]})),
    // The kernel matrix and its factor take 16 bytes per pair of rows.
    most_rows: 20_000,
    learner: |settings| {
        Box::new(KernelRidge { alpha: settings.get("alpha"), kernel: kernel(settings) })
    },
};

fn kernel_params() -> Vec<Param> {
    let gamma = "The factor on squared distances, or on products. `scale` is 1 / (columns × their variance).";
    vec![
        Param::new(
            "kernel",
            Type::Choice(&["rbf", "linear", "polynomial"]),
            "The likeness of two rows.",
        )
        .default("rbf"),
        Param::new("gamma", Type::positive().or(Type::Choice(&["scale"])), gamma).default("scale"),
        Param::new("degree", count(10), "The power of the polynomial kernel.").default(3),
        standardize(),
        transform(),
    ]
}

fn kernel(settings: &Params) -> Kernel {
    let form = match settings.value("kernel") {
        word if word == "rbf" => KernelForm::Rbf,
        word if word == "linear" => KernelForm::Linear,
        _ => KernelForm::Polynomial(settings.get("degree")),
    };
    Kernel {
        form,
        gamma: settings.value("gamma").as_f64(),
        standardize: settings.get("standardize"),
    }
}
