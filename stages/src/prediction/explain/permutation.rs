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
        pub(super) draw: Draw = Draw::by_default(2000),
        pub(super) test: TestRows = TestRows::param(),
        metric: Metric = Metric::param("What gets worse."),
        repeats: usize = Type::Integer { min: 1, max: 1000 }.about("The number of shuffles.").default(5),
    }
}

pub(super) struct Permutation;

impl Method for Permutation {
    type Parameters = Shuffling;

    fn declaration(&self) -> Declaration {
        let about = "How much worse the metric gets when one option's values are shuffled among the test rows. It works for any model.";
        super::declaration().method("permutation", about).columns(&["sd"])
    }

    fn run(&self, cell: &Cell, shuffling: Shuffling) -> Result<Output> {
        let model = cell.input::<Fitted>(0)?;
        let (names, losses): (Vec<_>, Vec<_>) =
            shuffling.losses(&model, |_| true)?.into_iter().unzip();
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

impl Shuffling {
    /// The name of each option that `is_shuffled`, with its loss in each shuffle.
    pub(super) fn losses<'a>(
        &self,
        model: &'a Fitted,
        is_shuffled: impl Fn(&str) -> bool,
    ) -> Result<Vec<(&'a str, Observations)>> {
        let Self { draw, test, metric, repeats } = self;
        let (all, tested) = (model.all_rows()?, draw.among(model.test_positions(*test)?));
        if tested.is_empty() {
            return Err(TestRows::none_left().into());
        }
        let test =
            model.sample().take(tested.iter().map(|&row| all.rows[row as usize]).collect())?;
        let (names, groups) = super::options(model);
        let shuffled: Vec<usize> = (0..names.len()).filter(|&it| is_shuffled(names[it])).collect();
        let losses = permutation_importance(
            model.model()?,
            test.training(draw.seed),
            (&groups, &shuffled),
            metric.formula(),
            *repeats,
        )
        .ok_or_else(|| metric.refusal())?;
        let named = |(&option, losses)| Some((names[option], Observations::new(losses)?));
        Ok(shuffled.iter().zip(losses).filter_map(named).collect())
    }
}
