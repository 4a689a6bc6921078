//! Shapley values and pairwise interactions.

use std::ops::RangeInclusive;

use anyhow::Result;
use knobwise_engine::{Cell, Declaration, Method, Output, choice, parameters};
use knobwise_frame::{Column, Frame};
use knobwise_learners::{BlackBox, Shap};
use knobwise_numeric::Random;
use knobwise_wording::require;

use super::Draw;
use crate::data::dataset::option_columns;
use crate::prediction::learn::Fitted;

/// The most pairs of options times rows (400 MB).
const MOST_INTERACTIONS: usize = 50_000_000;
/// About how often a model that is not made of trees is asked: some seconds of `auto`.
const PREDICTIONS: usize = 1_000_000;
/// How many training rows stand in for the options that are not known.
const BACKGROUND: RangeInclusive<usize> = 16..=100;
const LEAST_ROWS: usize = 4;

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
    /// Indexes into the data.
    rows: Vec<u32>,
    shap: Shap,
    note: Option<String>,
}

impl<'a> Explained<'a> {
    fn new(model: &'a Fitted, draw: &Draw, with_interactions: bool) -> Result<Self> {
        let (rows, (names, groups)) =
            (draw.among(model.sample().all_rows()), super::options(model));
        require!(
            !with_interactions || names.len().pow(2) / 2 * rows.len().max(32) <= MOST_INTERACTIONS,
            "rows" => "{} options on {} rows are too many pairs", names.len(), rows.len();
            "lower `rows`, or load fewer `options`"
        );
        let Some(trees) = model.model()?.trees() else {
            return Self::by_predictions(model, draw, rows, with_interactions);
        };
        let features = model.sample().take(rows.clone())?.features;
        let shap = Shap::new(trees, &features, &groups, with_interactions);
        Ok(Self { names, rows, shap, note: super::note_on_logarithm(model)? })
    }

    /// Of a model that is not made of trees. With interactions, it has no values.
    fn by_predictions(
        model: &'a Fitted,
        draw: &Draw,
        mut rows: Vec<u32>,
        with_interactions: bool,
    ) -> Result<Self> {
        let (sample, (names, groups)) = (model.sample(), super::options(model));
        let contrasts = PREDICTIONS / BlackBox::cost(names.len(), with_interactions);
        let (mut random, mut note) = (Random::new(draw.seed, "background"), None);
        let affordable = contrasts / BACKGROUND.start();
        if with_interactions && affordable < rows.len() {
            require!(
                affordable >= LEAST_ROWS,
                "method" => "{} options are too many pairs for a model that is not made of trees", names.len();
                "load fewer `options`, or learn with `gradient-boosting`"
            );
            random.thin(&mut rows, affordable);
            note = Some(format!("with so many pairs, the interactions rest on {affordable} rows"));
        }
        let mut background = sample.measured_rows()?;
        let size = (contrasts / rows.len().max(1)).clamp(*BACKGROUND.start(), *BACKGROUND.end());
        random.thin(&mut background, size);
        let black_box = BlackBox {
            model: model.model()?,
            features: &sample.take([&rows[..], &background].concat())?.features,
            explained: rows.len(),
            groups: &groups,
            seed: draw.seed,
        };
        let shap = match with_interactions {
            true => Shap { interactions: black_box.interactions(), ..Shap::default() },
            false => black_box.values(),
        };
        Ok(Self { names, rows, shap, note })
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
        let about = "Each option's share in the difference between a prediction and the mean one.";
        super::declaration()
            .method("shap", about)
            .version(2)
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
            let (sample, count) = (model.sample(), rows.len());
            let mut columns: Vec<_> = option_columns(
                sample.space(),
                &sample.encoding().as_numbers(sample.space()),
                &sample.data().rows().take(&rows),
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
        let about = "For each pair of options, the mean size of their Shapley interaction: what they do together beyond what each does alone.";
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
