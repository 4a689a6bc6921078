//! Each subgroup's distribution of the target, against that of its table.

use anyhow::{Context, Result};
use knobwise_engine::{Cell, Declaration, Kind, Output, Stage};
use knobwise_figures::{Chart, Figure, Geometry, Levels};

use super::style::fields;
use super::{Picture, Shown, Side, Style, cells};
use crate::discover::{SUBGROUPS, Subgroups};

static INPUT: [&Kind; 1] = [&SUBGROUPS];

pub(super) struct Distributions;

impl Stage for Distributions {
    fn declaration(&self) -> Declaration {
        super::declare()
            .gathers(&INPUT)
            .method("subgroups", "Each subgroup's distribution of the target, against its table's.")
            .params(cells::params(&["x"]))
    }

    fn run(&self, cell: &Cell) -> Result<Output> {
        Ok(Output::new(Picture(subgroups(&Shown::gathered(cell)?, &fields(cell.params))?)))
    }
}

pub fn subgroups(shown: &Shown<Subgroups>, style: &Style) -> Result<Figure> {
    let mut figure: Option<Figure> = None;
    // One subgroup at a time, as each panel repeats the whole table.
    for (title, found) in &shown.cells {
        let table = found.dataset().measured()?;
        let label = style.names.value(found.dataset().target()?.name.clone());
        for (rule, members) in found.rules().iter().zip(found.members(&table.features)?) {
            let values: Vec<f64> = table
                .target
                .iter()
                .copied()
                .chain(members.ones().map(|row| table.target[row]))
                .collect();
            let sizes = format!("({} of {} rows)", members.count_ones(..), table.target.len());
            let title = if title.is_empty() {
                format!("{rule} {sizes}")
            } else {
                format!("{title}: {rule} {sizes}")
            };
            let colour = Levels {
                names: ["whole table", "subgroup"]
                    .map(|name| style.names.value(name.into()))
                    .into(),
                codes: (0..values.len())
                    .map(|row| usize::from(row >= table.target.len()))
                    .collect(),
                ..Levels::default()
            };
            let facet = Levels {
                label: "subgroup".into(),
                names: vec![title],
                codes: vec![0; values.len()],
                ordered: false,
            };
            let geometry =
                Geometry::Histogram { values: style.numbers(Side::X, label.clone(), values) };
            let panel =
                Chart { geometry, colour: Some(colour), facet: Some(facet), free: (true, true) }
                    .figure()?;
            match &mut figure {
                Some(figure) => figure.append(panel)?,
                None => figure = Some(panel),
            }
        }
    }
    let figure = figure.context("no subgroup was found, so there is nothing to draw")?;
    let empty = shown.cells.iter().filter(|(_, found)| found.rules().is_empty()).count();
    Ok(style.finish(
        figure,
        (empty > 0).then(|| format!("{empty} cells have no subgroup.")),
        shown.coverage,
    ))
}
