//! An outside program that learns and predicts.

use anyhow::{Context, Result, bail, ensure};
use knobwise_engine::{Arguments, Cell, Declaration, Message, Method, Output, Param, Type};
use knobwise_frame::Frame;

use super::{exchange, shown};
use crate::data::dataset::Dataset;
use crate::prediction::learn::{Answers, Fitted, MEASURED, MODEL};

pub(super) struct Learner;

impl Method for Learner {
    type Parameters = Arguments;

    fn declaration(&self) -> Declaration {
        let rows = "What the program is asked to predict: the rows of the data, which `score` needs, or all valid configurations, for `predict` and `recommend`.";
        exchange::declaration(
            "learner",
            "Learns and predicts. `score` and `predict` take the result like a model of `learn`.",
            "The program and its arguments. It reads `{train}`, whose last column is named `{target}`, and writes to `{output}` a column `prediction` for the rows of `{test}`. `{seed}` and `{scratch}` are there too.",
        )
        .input(&MEASURED)
        .output(&MODEL)
        .rehearses()
        .params([Param::new("rows", Type::Choice(&["data", "valid"]), rows).default("data")])
        .columns(&["method", "settings", "train_rows", "model"])
    }

    fn check(&self, params: &Arguments) -> Result<(), Message> {
        exchange::check(params, &["train", "test"], &["target"])
    }

    fn command(&self, params: &Arguments) -> Option<String> {
        shown(params)
    }

    fn run(&self, cell: &Cell, _: Arguments) -> Result<Output> {
        let sample = cell.input::<Dataset>(0)?;
        let (train, target) = (sample.measured()?, &sample.target()?.name);
        ensure!(
            !train.rows.is_empty(),
            "the sample has no measured row to learn from; draw a larger one"
        );
        let of_whole_space = cell.params.value("rows") == "valid";
        let test = Answers::questions(&sample, of_whole_space)?;
        let tables = [
            ("train", exchange::frame_of(&train.features, Some((target, &train.target)))?),
            ("test", exchange::frame_of(&test, None)?),
        ];
        let answer = match cell.rehearsal() {
            Some(take) => super::stand_in::predictions(take, test.rows())?,
            None => exchange::run(cell, &tables, &[("target", target)])?,
        };
        let answers = Answers { of_whole_space, values: predictions(&answer, test.rows())? };
        let notes = sample.unmeasured_note();
        Ok(Output::new(Fitted::outside(sample, train.rows.len(), &answers)).with_notes(notes))
    }
}

fn predictions(answer: &Frame, asked: usize) -> Result<Vec<f64>> {
    let values = answer
        .numbers("prediction")
        .context("the command's `{output}` needs a column `prediction` of numbers")?;
    if values.len() != asked {
        bail!(
            "the command wrote {} predictions for the {asked} rows of `{{test}}`; write one for each, in their order",
            values.len()
        );
    }
    let finite = |(value, row): (Option<f64>, usize)| {
        let value = value.filter(|value| value.is_finite());
        value.with_context(|| {
            format!("the command's prediction for row {row} of `{{test}}` is no finite number")
        })
    };
    values.into_iter().zip(1..).map(finite).collect()
}
