//! The columns that every hypothesis test has. All tests of one table are one family.

use knobwise_engine::{Arguments, Declaration, Param, Type};
use knobwise_frame::Column;
use knobwise_statistics::{Correction, Test, Undefined};

use crate::params::share;

pub type Outcome = Result<Test, Undefined>;

pub fn declare(declaration: Declaration) -> Declaration {
    let corrections = Type::Choice(&["holm", "bonferroni", "benjamini-hochberg", "none"]);
    declaration
        .params([
            Param::new("correction", corrections, "Adjusts for all the tests in the table.")
                .default("holm"),
            Param::new("alpha", share(), "An adjusted p-value up to this is significant.")
                .default(0.05),
        ])
        .columns(&["statistic", "p", "p_adjusted", "significant", "note"])
}

/// How the p-values are adjusted, and that in words.
fn correction(params: &Arguments) -> (Correction, &'static str) {
    match params.value("correction").as_str() {
        Some("holm") => (Correction::Holm, "Holm's correction"),
        Some("bonferroni") => (Correction::Bonferroni, "Bonferroni's correction"),
        Some("benjamini-hochberg") => {
            (Correction::BenjaminiHochberg, "Benjamini-Hochberg correction")
        }
        _ => (Correction::None, "no correction"),
    }
}

pub fn caption(params: &Arguments, test: &str, metric: &str) -> String {
    format!("{test} of {metric}; {}, level {}.", correction(params).1, params.value("alpha"))
}

/// `between` stands before the last column, which says why a test has no result.
pub fn columns(params: &Arguments, outcomes: &[Outcome], between: Vec<Column>) -> Vec<Column> {
    let alpha: f64 = params.get("alpha");
    let tests = || outcomes.iter().map(|outcome| outcome.ok());
    let family: Vec<f64> = tests().flatten().map(|test| test.p).collect();
    let mut adjusted = correction(params).0.adjust(&family).into_iter();
    let adjusted: Vec<Option<f64>> =
        tests().map(|test| test.and_then(|_| adjusted.next())).collect();
    let mut columns = vec![
        Column::new("statistic", tests().map(|test| Some(test?.statistic))),
        Column::new("p", tests().map(|test| Some(test?.p))),
        Column::new("p_adjusted", adjusted.iter().copied()),
        Column::new("significant", adjusted.iter().map(|p| Some((*p)? <= alpha))),
    ];
    columns.extend(between);
    columns
        .push(Column::new("note", outcomes.iter().map(|outcome| Some(outcome.err()?.to_string()))));
    columns
}
