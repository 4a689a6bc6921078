//! An outside program that learns and predicts.

use anyhow::{Context, Result};
use knobwise_engine::{
    Cell, Declaration, Group, Message, Method, Output, Parameters, choice, parameters,
};
use knobwise_frame::Frame;
use knobwise_wording::{refuse, require};

use super::exchange::{self, Exchange};
use super::program::with_holes;
use crate::data::dataset::Dataset;
use crate::prediction::learn::{Answers, Fitted, MEASURED, MODEL};

choice! {
    enum Asked { Data = "data", Valid = "valid" }
}

parameters! {
    pub(super) struct Learning {
        exchange: Exchange = Exchange::declared(),
        rows: Asked = Asked::TYPE
            .about("What the program is asked to predict: the rows of the data, which `score` needs, or all valid configurations, for `predict` and `recommend`.")
            .default("data"),
    }
}

pub(super) struct Learner;

impl Method for Learner {
    type Parameters = Learning;

    fn declaration(&self) -> Declaration {
        exchange::declaration(
            "learner",
            "Learns and predicts. `score` and `predict` take the result like a model of `learn`.",
        )
        .input(&MEASURED)
        .output(&MODEL)
        .rehearses()
        .columns(&["method", "settings", "train_rows", "model"])
    }

    fn parameters(&self) -> Group {
        with_holes(
            Learning::declared(),
            "The program and its arguments. It reads `{train}`, whose last column is named `{target}`, and writes to `{output}` a column `prediction` for the rows of `{test}`. `{seed}` and `{scratch}` are there too.",
        )
    }

    fn check(&self, parameters: &Learning) -> Result<(), Message> {
        parameters.exchange.check(&["train", "test"], &["target"])
    }

    fn command(&self, parameters: &Learning) -> Option<String> {
        parameters.exchange.shown()
    }

    fn run(&self, cell: &Cell, parameters: Learning) -> Result<Output> {
        let sample = cell.input::<Dataset>(0)?;
        let (train, target) = (sample.measured()?, &sample.target()?.name);
        require!(
            !train.rows.is_empty(),
            "the sample has no measured row to learn from"; "draw a larger one"
        );
        let of_whole_space = parameters.rows == Asked::Valid;
        let test = Answers::questions(&sample, of_whole_space)?;
        let tables = [
            ("train", exchange::frame_of(&train.features, Some((target, &train.target)))?),
            ("test", exchange::frame_of(&test, None)?),
        ];
        let answer = match cell.rehearsal() {
            Some(take) => super::stand_in::predictions(take, test.rows())?,
            None => parameters.exchange.run(cell, &tables, &[("target", target)])?,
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
        refuse!(
            "the command wrote {} predictions for the {asked} rows of `{{test}}`", values.len(); "write one for each, in their order"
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
