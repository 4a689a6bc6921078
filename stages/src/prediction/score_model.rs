//! `score` of a model: its errors on measured rows.

mod elsewhere;

use std::sync::Arc;

use anyhow::Result;
use knobwise_engine::{Cell, Declaration, Method, Output, Registry, Type, parameters};
use knobwise_frame::{Column, Frame};
use knobwise_learners::Interval;
use knobwise_wording::{message, require};

use crate::data::dataset::Dataset;
use crate::prediction::learn::{FITTED, Fitted, MEASURED};
use crate::prediction::metric::Metric;
use crate::prediction::test_rows::TestRows;
use crate::shared_parameters::share;

pub fn register(registry: &mut Registry) {
    registry.add(ScoreModel);
}

parameters! {
    struct Scoring {
        test: TestRows = TestRows::param(),
        interval: Option<f64> = share()
            .about("Also gives the share of the rows inside prediction intervals of this level, their mean width, and how many rows have one."),
        relative: bool = Type::Bool
            .about("Whether to give `mape`, which a measurement of 0 makes an error.")
            .default(true),
    }
}

struct ScoreModel;

impl Method for ScoreModel {
    type Parameters = Scoring;

    fn declaration(&self) -> Declaration {
        Declaration::new("score", "Compares a model's predictions with the measurements of the data that its sample came from, or of a second input.")
            .reported(&crate::sections::SCORES)
            .version(4)
            .told(crate::statements::SCORES)
            .input(&FITTED)
            .optional_input(&MEASURED)
            .columns(&Metric::ALL.map(Metric::word))
            .columns(&["train_rows", "test_rows", "coverage", "width", "interval_rows", "tuning"])
    }

    fn run(
        &self,
        cell: &Cell,
        Scoring { test, interval: level, relative }: Scoring,
    ) -> Result<Output> {
        let model = cell.input::<Fitted>(0)?;
        let (all, tested, note) = if cell.members().len() > 1 {
            let (rows, note) = elsewhere::rows(&model, &*cell.input::<Dataset>(1)?, test)?;
            let positions = (0..rows.rows.len() as u32).collect();
            (Arc::new(rows), positions, note)
        } else {
            (model.all_rows()?, model.test_positions(test)?, None)
        };
        let measured: Vec<f64> = tested.iter().map(|&row| all.target[row as usize]).collect();
        let zeros = measured.iter().filter(|&&value| value == 0.0).count();
        require!(
            !relative || zeros == 0,
            "relative" => "the target is 0 in {zeros} of the {} test rows, so there is no relative error", measured.len();
            "leave those rows out with `where` in `load`, or set `relative: false` and use `mae` or `rmse`"
        );
        // A row's prediction does not depend on its company, and copying most rows costs more
        // than predicting a few too many.
        let intervals: Vec<Interval> = if 2 * tested.len() > all.rows.len() {
            let of_all = model.stated(&all.features, level)?;
            tested.iter().map(|&row| of_all[row as usize]).collect()
        } else {
            model.stated(&all.features.take(&tested), level)?
        };
        let predicted: Vec<f64> = intervals.iter().map(|row| row.predicted).collect();

        let (mut columns, mut notes) = (vec![], Vec::from_iter(note));
        notes.extend(tested.is_empty().then(TestRows::none_left));
        for metric in Metric::ALL.into_iter().filter(|&metric| relative || metric != Metric::Mape) {
            let value = metric.formula().of(&measured, &predicted);
            notes.extend((value.is_none() && !tested.is_empty()).then(|| metric.why_undefined()));
            columns.push(Column::new(metric.word(), [value]));
        }
        columns.push(Column::new("train_rows", [model.train_rows()]));
        columns.push(Column::new("test_rows", [tested.len()]));
        if level.is_some() {
            let is_bounded = |(row, _): &(&Interval, &f64)| (row.high - row.low).is_finite();
            let bounded: Vec<_> = intervals.iter().zip(&measured).filter(is_bounded).collect();
            let mean = |of: fn(&Interval, f64) -> f64| {
                let sum: f64 = bounded.iter().map(|&(row, &value)| of(row, value)).sum();
                (!bounded.is_empty()).then(|| sum / bounded.len() as f64)
            };
            columns
                .push(Column::new("coverage", [mean(|row, value| f64::from(holds(row, value)))]));
            columns.push(Column::new("width", [mean(|row, _| row.high - row.low)]));
            columns.push(Column::new("interval_rows", [bounded.len()]));
            notes.extend((bounded.len() < tested.len()).then(|| {
                message!("test rows with a value outside what the sample measured, or that may reach a time limit, have no interval"; "`coverage` and `width` are of the other `interval_rows`")
            }));
        }
        columns.extend(model.tuning_column(1));
        Ok(Output::new(Frame::new(columns)?).with_notes(notes))
    }
}

/// An interval without width, as for a constant target, may miss its value by rounding.
fn holds(interval: &Interval, value: f64) -> bool {
    let rounding = 1e-12 * value.abs();
    (interval.low - rounding..=interval.high + rounding).contains(&value)
}
