//! Shapley values and pairwise interactions of trees.

use anyhow::Result;
use knobwise_engine::{Cell, Declaration, Method, Output, choice, parameters};
use knobwise_frame::{Column, Frame};
use knobwise_learners::Shap;
use knobwise_wording::{message, require};

use super::Draw;
use crate::data::dataset::{Measured, option_columns};
use crate::prediction::learn::Fitted;

/// The most pairs of options times rows (400 MB).
const MOST_INTERACTIONS: usize = 50_000_000;

choice! {
    enum Per { Option = "option", Configuration = "configuration" }
}

parameters! {
    pub(super) struct Listing {
        draw: Draw = Draw::declared(),
        per: Per = Per::TYPE
            .about("With `option`, the mean size of its values. With `configuration`, the values of each row, which add up with `base` to `predicted`.")
            .default("option"),
    }
}

pub(super) struct Values;
pub(super) struct Interactions;

struct Explained<'a> {
    names: Vec<&'a str>,
    rows: Measured,
    shap: Shap,
    note: Option<String>,
}

impl<'a> Explained<'a> {
    fn new(model: &'a Fitted, draw: &Draw, with_interactions: bool) -> Result<Self> {
        let trees = model.model()?.trees().ok_or_else(|| {
            message!("method" => "the model is not made of trees that can be read"; "use `method: permutation`, or learn with `random-forest`, `gradient-boosting` or `cart`")
        })?;
        let rows = model.sample().take(draw.among(model.sample().all_rows()))?;
        let (names, groups) = super::options(model);
        require!(
            !with_interactions
                || names.len().pow(2) / 2 * rows.rows.len().max(32) <= MOST_INTERACTIONS,
            "rows" => "{} options on {} rows are too many pairs", names.len(), rows.rows.len();
            "lower `rows`, or load fewer `options`"
        );
        let shap = Shap::new(trees, &rows.features, &groups, with_interactions);
        Ok(Self { names, rows, shap, note: super::note_on_logarithm(model)? })
    }
}

fn mean_sizes(values: &[Vec<f64>]) -> Vec<f64> {
    values
        .iter()
        .map(|rows| rows.iter().map(|value| value.abs()).sum::<f64>() / rows.len() as f64)
        .collect()
}

impl Method for Values {
    type Parameters = Listing;

    fn declaration(&self) -> Declaration {
        let about = "TreeSHAP: each option's share in the difference between a prediction and the mean one.";
        super::declaration()
            .method("shap", about)
            .columns(&["predicted", "base"])
            .more_columns("per configuration, the options and `shap.OPTION` for each")
    }

    fn run(&self, cell: &Cell, Listing { draw, per }: Listing) -> Result<Output> {
        let model = cell.input::<Fitted>(0)?;
        let Explained { names, rows, shap, note } = Explained::new(&model, &draw, false)?;
        let frame = if per == Per::Option {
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
    type Parameters = Draw;

    fn declaration(&self) -> Declaration {
        let about = "For each pair of options in a model of trees, the mean size of their Shapley interaction: what they do together beyond what each does alone.";
        super::declaration().method("interactions", about).columns(&["other"])
    }

    fn run(&self, cell: &Cell, draw: Draw) -> Result<Output> {
        let model = cell.input::<Fitted>(0)?;
        let Explained { names, shap, note, .. } = Explained::new(&model, &draw, true)?;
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
