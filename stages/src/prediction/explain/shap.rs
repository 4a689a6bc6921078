//! Shapley values and pairwise interactions of trees.

use anyhow::{Context, Result, ensure};
use knobwise_engine::{Arguments, Cell, Declaration, Method, Output, Param, Type};
use knobwise_frame::{Column, Frame};
use knobwise_learners::Shap;

use crate::data::dataset::{Measured, option_columns};
use crate::prediction::learn::Fitted;

/// The most pairs of options times rows (400 MB).
const MOST_INTERACTIONS: usize = 50_000_000;

pub(super) struct Values;
pub(super) struct Interactions;

struct Explained<'a> {
    names: Vec<&'a str>,
    rows: Measured,
    shap: Shap,
    note: Option<String>,
}

impl<'a> Explained<'a> {
    fn new(model: &'a Fitted, cell: &Cell, with_interactions: bool) -> Result<Self> {
        let cure = "the model is not made of trees; use `method: permutation`, or learn with `random-forest`, `gradient-boosting` or `cart`";
        let trees = model.model()?.trees().context(cure)?;
        let rows = model.sample().take(super::draw(model.sample().all_rows(), cell.params))?;
        let (names, groups) = super::options(model);
        ensure!(
            !with_interactions
                || names.len().pow(2) / 2 * rows.rows.len().max(32) <= MOST_INTERACTIONS,
            "{} options on {} rows are too many pairs; lower `rows`, or load fewer `options`",
            names.len(),
            rows.rows.len()
        );
        let shap = Shap::new(trees, &rows.features, &groups, with_interactions);
        let note =
            "the model learnt the logarithm of the target, so that is what the values explain";
        Ok(Self { names, rows, shap, note: model.is_on_logarithm()?.then(|| note.into()) })
    }
}

fn mean_sizes(values: &[Vec<f64>]) -> Vec<f64> {
    values
        .iter()
        .map(|rows| rows.iter().map(|value| value.abs()).sum::<f64>() / rows.len() as f64)
        .collect()
}

impl Method for Values {
    type Parameters = Arguments;

    fn declaration(&self) -> Declaration {
        let about = "TreeSHAP: each option's share in the difference between a prediction and the mean one.";
        let per = "With `option`, the mean size of its values. With `configuration`, the values of each row, which add up with `base` to `predicted`.";
        super::declaration(500)
            .method("shap", about)
            .params([Param::new("per", Type::Choice(&["option", "configuration"]), per)
                .default("option")])
            .columns(&["predicted", "base"])
            .more_columns("per configuration, the options and `shap.OPTION` for each")
    }

    fn run(&self, cell: &Cell, _: Arguments) -> Result<Output> {
        let model = cell.input::<Fitted>(0)?;
        let Explained { names, rows, shap, note } = Explained::new(&model, cell, false)?;
        let frame = if cell.params.value("per") == "option" {
            super::by_importance(
                &model,
                vec![Column::new("option", names)],
                &mean_sizes(&shap.values),
                vec![],
            )?
        } else {
            let (sample, count) = (model.sample(), rows.rows.len());
            let mut columns: Vec<_> = option_columns(
                sample.space(),
                sample.encoding(),
                &sample.data().rows().take(&rows.rows),
            )
            .collect();
            columns.push(Column::new("predicted", shap.predicted));
            columns.push(Column::new("base", std::iter::repeat_n(shap.base, count)));
            columns.extend(
                names
                    .iter()
                    .zip(shap.values)
                    .map(|(name, values)| Column::new(format!("shap.{name}"), values)),
            );
            columns.extend(model.tuning_column(count));
            Frame::new(columns)?
        };
        Ok(Output::new(frame).with_notes(note))
    }
}

impl Method for Interactions {
    type Parameters = Arguments;

    fn declaration(&self) -> Declaration {
        let about = "For each pair of options in a model of trees, the mean size of their Shapley interaction: what they do together beyond what each does alone.";
        super::declaration(500).method("interactions", about).columns(&["other"])
    }

    fn run(&self, cell: &Cell, _: Arguments) -> Result<Output> {
        let model = cell.input::<Fitted>(0)?;
        let Explained { names, shap, note, .. } = Explained::new(&model, cell, true)?;
        let pairs = || (0..names.len()).flat_map(|high| (0..high).map(move |low| (low, high)));
        let labels = vec![
            Column::new("option", pairs().map(|(low, _)| names[low])),
            Column::new("other", pairs().map(|(_, high)| names[high])),
        ];
        Ok(Output::new(super::by_importance(
            &model,
            labels,
            &mean_sizes(&shap.interactions),
            vec![],
        )?)
        .with_notes(note))
    }
}
