//! The options that matter most to models.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use itertools::Itertools;
use knobwise_engine::{Arguments, Cell, Declaration, Method, Output, Param, Type};
use knobwise_figures::{Band, Chart, Figure, Geometry, Levels, Shape};
use knobwise_statistics::mean;

use super::style::fields;
use super::{Picture, Side, Style, join};
use crate::analysis::results::{self, Design, Results, listed};

pub(super) struct Importance;

impl Method for Importance {
    type Parameters = Arguments;

    fn declaration(&self) -> Declaration {
        results::tracing(super::declare())
            .method(
                "importance",
                "The results of `explain` as bars, the most important option first.",
            )
            .params([
                Param::new("top", Type::Integer { min: 1, max: 200 }, "The most bars in a panel.")
                    .default(15),
                Param::new(
                    "facet",
                    Type::list(Type::Column),
                    "Each combination of these columns gets a panel.",
                ),
            ])
            .params(results::params())
            .params(Style::params(&["x"]))
    }

    fn run(&self, cell: &Cell, _: Arguments) -> Result<Output> {
        let facet = listed(cell.params, "facet");
        let (blocks, metrics) = ([&facet[..], &["option".into()]].concat(), ["importance".into()]);
        let design = Design { blocks: &blocks, treatments: &[], metrics: &metrics };
        let results = Results::traced(cell, design, false)?;
        let blocks = &[facet.clone(), option_columns(&results)].concat();
        let results = results.drawn(Design { blocks, ..design }, true)?;
        Ok(Output::new(Picture(importance(
            &results,
            &facet,
            cell.params.get("top"),
            &fields(cell.params),
        )?))
        .with_notes(results.notes))
    }
}

/// Interactions have a second option.
fn option_columns(results: &Results) -> Vec<String> {
    let has_other = results.frame.names().contains(&"other");
    ["option"].into_iter().chain(has_other.then_some("other")).map(String::from).collect()
}

pub fn importance(
    results: &Results,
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
    Ok(style.finish(figure, note, results.coverage))
}
