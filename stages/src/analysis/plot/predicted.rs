//! What models predict, against what was measured.

use anyhow::Result;
use knobwise_engine::{Cell, Declaration, Handle, Method, Output, Param, Type, parameters};
use knobwise_figures::{Chart, Figure, Geometry, Levels};
use knobwise_numeric::Random;

use super::cells::Chosen;
use super::style::Layout;
use super::{Picture, Shown, Side, Style, join};
use crate::prediction::learn::{FITTED, Fitted};

pub(super) struct Predictions;

parameters! {
    pub(super) struct Points {
        rows: usize = Type::integer(1)
            .about("The most unseen rows, and the most training rows, in a panel. If there are more, they are drawn at random.")
            .default(2000),
        seed: u64 = Param::seed(),
        chosen: Chosen = Chosen::declared(),
        layout: Layout = Layout::declared_for(&["x", "y"]),
    }
}

impl Method for Predictions {
    type Parameters = Points;

    fn declaration(&self) -> Declaration {
        super::declare()
            .gathers(&FITTED)
            .by_default()
            .method("predicted", "Each model's predictions against the measurements.")
    }

    fn run(&self, cell: &Cell, Points { rows, seed, chosen, layout }: Points) -> Result<Output> {
        let shown = Shown::gathered(cell, &chosen)?;
        Ok(Output::new(Picture(predicted(&shown, rows, seed, &layout.style(chosen.names))?)))
    }
}

pub fn predicted(
    shown: &Shown<Fitted>,
    most_rows: usize,
    seed: u64,
    style: &Style,
) -> Result<Figure> {
    let mut is_thinned = false;
    let panel = |(title, model): &(String, Handle<Fitted>)| {
        let sample = model.sample();
        let (mut measured, mut predicted, mut codes) = (Vec::new(), Vec::new(), Vec::new());
        for (code, mut rows) in
            [sample.other_rows()?, sample.measured_rows()?].into_iter().enumerate()
        {
            if rows.len() > most_rows {
                is_thinned = true;
                Random::new(seed, "plot").thin(&mut rows, most_rows);
            }
            if !rows.is_empty() {
                let table = sample.take(rows)?;
                predicted
                    .extend(model.predict(&table.features, None)?.iter().map(|row| row.predicted));
                measured.extend(table.target);
                codes.resize(measured.len(), code);
            }
        }
        let target = style.names.value(sample.target()?.name.clone());
        let geometry = Geometry::Scatter {
            x: style.numbers(Side::X, format!("measured {target}"), measured),
            y: style.numbers(Side::Y, format!("predicted {target}"), predicted),
            diagonal: true,
        };
        let facet = Levels::single("model", title.clone(), codes.len());
        let names =
            ["unseen rows", "training rows"].map(|name| style.names.value(name.into())).into();
        let colour = Levels { names, codes, ..Levels::default() };
        Ok(Chart { geometry, colour: Some(colour), facet: Some(facet), free: (true, true) })
    };
    let figure = join(shown.cells.iter().map(panel))?;
    let note =
        is_thinned.then(|| format!("At most {most_rows} rows of each kind, drawn at random."));
    Ok(style.finish(figure, note, shown.completeness))
}
