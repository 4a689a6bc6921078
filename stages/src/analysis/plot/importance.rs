//! The options that matter most to models.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use itertools::Itertools;
use knobwise_engine::{Cell, Declaration, Method, Output, Type, parameters};
use knobwise_figures::{Band, Chart, Figure, Geometry, Levels, Shape};
use knobwise_statistics::mean;

use super::form::facet_param;
use super::style::Layout;
use super::{Picture, Side, Style, join};
use crate::analysis::results::{self, Columns, Design, Filter, Names, Selection};

pub(super) struct Importance;

parameters! {
    pub(super) struct Bars {
        top: usize = Type::Integer { min: 1, max: 200 }.about("The most bars in a panel.").default(15),
        facet: Columns = facet_param(),
        filter: Filter = Filter::declared(),
        names: Option<Names> = Names::param(),
        layout: Layout = Layout::declared_for(&["x"]),
    }
}

impl Method for Importance {
    type Parameters = Bars;

    fn declaration(&self) -> Declaration {
        results::tracing(super::declare()).method(
            "importance",
            "The results of `explain` as bars, the most important option first.",
        )
    }

    fn run(&self, cell: &Cell, bars: Bars) -> Result<Output> {
        let Bars { top, facet: Columns(facet), filter, names, layout } = bars;
        let (blocks, metrics) = ([&facet[..], &["option".into()]].concat(), ["importance".into()]);
        let design = Design { blocks: &blocks, treatments: &[], metrics: &metrics };
        let results = Selection::traced(cell, &filter, design, &[("facet", &facet)], false)?;
        let blocks = &[facet.clone(), option_columns(&results)].concat();
        let results = results.drawn(Design { blocks, ..design }, true)?;
        let figure = importance(&results, &facet, top, &layout.style(names))?;
        Ok(Output::new(Picture(figure)).with_notes(results.notes))
    }
}

/// Interactions have a second option.
fn option_columns(results: &Selection) -> Vec<String> {
    let has_other = results.frame.names().contains(&"other");
    ["option"].into_iter().chain(has_other.then_some("other")).map(String::from).collect()
}

pub fn importance(
    results: &Selection,
    facet: &[String],
    top: usize,
    style: &Style,
) -> Result<Figure> {
    let (frame, names) = (&results.frame, &style.names);
    let numbers =
        results.numbers("importance").context("this figure needs the results of `explain`")?;
    let options = names.levels(frame, &option_columns(results))?;
    let panels = names.levels(frame, facet)?;

    let mut values = vec![BTreeMap::<usize, Vec<f64>>::new(); panels.names.len()];
    for (row, number) in
        numbers.into_iter().enumerate().filter_map(|(row, number)| Some((row, number?)))
    {
        values[panels.codes[row]].entry(options.codes[row]).or_default().push(number);
    }
    let note =
        values.iter().any(|panel| panel.len() > top).then(|| format!("The {top} most important."));
    let chart = |(title, values): (&String, BTreeMap<usize, Vec<f64>>)| {
        let bars = values
            .into_iter()
            .sorted_by(|left, right| mean(&right.1).total_cmp(&mean(&left.1)))
            .take(top)
            .collect_vec();
        let groups = Levels {
            label: options.label.clone(),
            names: bars.iter().map(|(option, _)| options.names[*option].clone()).collect(),
            codes: bars
                .iter()
                .enumerate()
                .flat_map(|(place, (_, values))| vec![place; values.len()])
                .collect(),
            ordered: false,
        };
        let facet = (!facet.is_empty())
            .then(|| Levels::single(&panels.label, title.clone(), groups.codes.len()));
        let values = style.numbers(
            Side::X,
            names.column("importance", &[]),
            bars.into_iter().flat_map(|bar| bar.1).collect(),
        );
        let geometry = Geometry::Groups {
            shape: Shape::Bar(Band::Interval),
            groups,
            values,
            horizontal: true,
        };
        Ok(Chart { geometry, colour: None, facet, free: (true, true) })
    };
    let figure =
        join(panels.names.iter().zip(values).filter(|(_, values)| !values.is_empty()).map(chart))?;
    Ok(style.finish(figure, note, results.completeness))
}
