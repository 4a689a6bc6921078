//! Permutation importance, for any model.

use anyhow::Result;
use knobwise_engine::{Cell, Declaration, Method, Output, Type, parameters};
use knobwise_frame::Column;
use knobwise_learners::permutation_importance;
use knobwise_statistics::Observations;

use super::Draw;
use crate::prediction::learn::Fitted;
use crate::prediction::metric::Metric;
use crate::prediction::test_rows::TestRows;

parameters! {
    pub(super) struct Shuffling {
        draw: Draw = Draw::by_default(2000),
        test: TestRows = TestRows::param(),
        metric: Metric = Metric::param("What gets worse."),
        repeats: usize = Type::Integer { min: 1, max: 1000 }.about("The number of shuffles.").default(5),
    }
}

pub(super) struct Permutation;

impl Method for Permutation {
    type Parameters = Shuffling;

    fn declaration(&self) -> Declaration {
        let about = "How much worse the metric gets when one option's values are shuffled among the test rows. It works for any model.";
        super::declaration().method("permutation", about).by_default().columns(&["sd"])
    }

    fn run(
        &self,
        cell: &Cell,
        Shuffling { draw, test, metric, repeats }: Shuffling,
    ) -> Result<Output> {
        let model = cell.input::<Fitted>(0)?;
        let (all, tested) = (model.all_rows()?, draw.among(model.test_positions(test)?));
        if tested.is_empty() {
            return Err(TestRows::none_left().into());
        }
        let test =
            model.sample().take(tested.iter().map(|&row| all.rows[row as usize]).collect())?;
        let (names, groups) = super::options(&model);
        let losses = permutation_importance(
            model.model()?,
            test.training(draw.seed),
            &groups,
            metric.formula(),
            repeats,
        )
        .ok_or_else(|| metric.refusal())?;
        let losses: Vec<Observations> = losses.into_iter().filter_map(Observations::new).collect();
        let importance: Vec<f64> = losses.iter().map(Observations::mean).collect();
        let spread = Column::new("sd", losses.iter().map(Observations::deviation));
        Ok(Output::new(super::by_importance(
            &model,
            vec![Column::new("option", names)],
            &importance,
            vec![spread],
        )?))
    }
}
