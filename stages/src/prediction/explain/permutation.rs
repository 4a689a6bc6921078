//! Permutation importance, for any model.

use anyhow::{Context, Result, ensure};
use knobwise_engine::{Arguments, Cell, Declaration, Method, Output, Param, Type};
use knobwise_frame::Column;
use knobwise_learners::permutation_importance;
use knobwise_statistics::Observations;

use crate::params::{NOTHING_LEFT, metric_named, metric_param, test_param, why_undefined};
use crate::prediction::learn::Fitted;

pub(super) struct Permutation;

impl Method for Permutation {
    type Parameters = Arguments;

    fn declaration(&self) -> Declaration {
        let about = "How much worse the metric gets when one option's values are shuffled among the test rows. It works for any model.";
        let repeats =
            Param::new("repeats", Type::Integer { min: 1, max: 1000 }, "The number of shuffles.");
        super::declaration(2000)
            .method("permutation", about)
            .by_default()
            .params([test_param(), metric_param("What gets worse."), repeats.default(5)])
            .columns(&["sd"])
    }

    fn run(&self, cell: &Cell, _: Arguments) -> Result<Output> {
        let (model, params) = (cell.input::<Fitted>(0)?, cell.params);
        let (all, tested) = (model.all_rows()?, super::draw(model.test_positions(params)?, params));
        ensure!(!tested.is_empty(), NOTHING_LEFT);
        let test =
            model.sample().take(tested.iter().map(|&row| all.rows[row as usize]).collect())?;
        let ((names, groups), metric) = (super::options(&model), params.get::<String>("metric"));
        let losses = permutation_importance(
            model.model()?,
            test.training(params.get("seed")),
            &groups,
            metric_named(&metric),
            params.get("repeats"),
        );
        let losses =
            losses.with_context(|| format!("{}; set another `metric`", why_undefined(&metric)))?;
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
