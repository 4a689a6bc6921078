//! Each option's effect with its interval, overall or by context.

use anyhow::{Context, Result};
use itertools::Itertools;
use knobwise_engine::{Cell, Declaration, Method, Output, Type, parameters};
use knobwise_figures::{Band, Chart, Figure, Geometry, Levels, Shape};
use knobwise_wording::require;

use super::style::Layout;
use super::{Picture, Side, Style};
use crate::analysis::results::{Columns, Filter, Names, Selection};

pub(super) struct Intervals;

parameters! {
    pub(super) struct Dots {
        top: usize = Type::Integer { min: 1, max: 60 }.about("The most options.").default(15),
        colour: Columns = Columns::accepted().about("The sweep columns that tell several results apart."),
        filter: Filter = Filter::declared(),
        names: Option<Names> = Names::param(),
        layout: Layout = Layout::declared_for(&["x"]),
    }
}

impl Method for Intervals {
    type Parameters = Dots;

    fn declaration(&self) -> Declaration {
        let about = "The effects that `explain` found, with their intervals. Effects by context get a panel for each option.";
        super::declare().gathers(&[]).method("effects", about)
    }

    fn run(&self, cell: &Cell, dots: Dots) -> Result<Output> {
        let Dots { top, colour: Columns(colour), filter, names, layout } = dots;
        require!(filter.average.is_empty(), "average" => "intervals cannot be averaged"; "use `colour` or `where`");
        let results = Selection::read(cell, &colour, &[])?;
        let figure = effects(&results, &colour, top, &layout.style(names))?;
        Ok(Output::new(Picture(figure)).with_notes(results.notes))
    }
}

/// The distinct labels, in the order in which they first occur. Each stands for three numbers.
fn in_order(label: &str, labels: impl Iterator<Item = String>) -> Levels {
    let mut names = indexmap::IndexSet::new();
    let codes = labels.flat_map(|label| [names.insert_full(label).0; 3]).collect();
    Levels { label: label.into(), names: names.into_iter().collect(), codes, ordered: false }
}

pub fn effects(
    results: &Selection,
    colour: &[String],
    top: usize,
    style: &Style,
) -> Result<Figure> {
    let (frame, names) = (&results.frame, &style.names);
    let needed = "this figure needs the effects that `explain` gives";
    let numbers: Vec<_> = ["low", "change", "high"]
        .iter()
        .map(|it| results.numbers(it))
        .try_collect()
        .context(needed)?;
    let texts = |column: &str| {
        let values = frame.values(column).context(needed)?;
        anyhow::Ok(values.iter().map(|value| names.value(value.to_string())).collect_vec())
    };
    let (options, before, after) = (texts("option")?, texts("before")?, texts("after")?);
    let contexts = frame.names().contains(&"context").then(|| texts("context")).transpose()?;
    let series = names.levels(frame, colour)?;

    let mut rows = (0..frame.rows()).filter(|&row| numbers[1][row].is_some()).collect_vec();
    let ranked = rows.iter().map(|&row| &options[row]).unique().collect_vec();
    rows.retain(|&row| ranked[..top.min(ranked.len())].contains(&&options[row]));
    let step = |row: usize| format!("{}: {} → {}", options[row], before[row], after[row]);
    let place =
        |&row: &usize| (&options[row], contexts.as_ref().map(|all| &all[row]), series.codes[row]);
    require!(
        rows.iter().map(place).all_unique(),
        "colour" => "an option has several effects"; "name the swept columns in `colour`, or choose one cell with `where`"
    );

    let steps = in_order("option", rows.iter().map(|&row| step(row)));
    let (groups, facet) = match &contexts {
        Some(contexts) => {
            (in_order("context", rows.iter().map(|&row| contexts[row].clone())), Some(steps))
        }
        None => (steps, None),
    };
    let units = texts("unit")?;
    let label = format!("change ({})", rows.iter().map(|&row| &units[row]).unique().join(", "));
    let values =
        rows.iter().flat_map(|&row| numbers.iter().map(move |all| all[row].unwrap_or_default()));
    let values = style.numbers(Side::X, label, values.collect());
    let colour = (!colour.is_empty()).then(|| Levels {
        codes: rows.iter().flat_map(|&row| [series.codes[row]; 3]).collect(),
        ..series.clone()
    });
    let geometry =
        Geometry::Groups { shape: Shape::Dot(Band::Given), groups, values, horizontal: true };
    let figure = Chart { geometry, colour, facet, free: (true, false) }.figure()?;
    let reading = match contexts {
        Some(_) => "Each change has a 95% interval of its own.",
        None => "The intervals hold all changes at once with 95% confidence.",
    };
    let cut = (ranked.len() > top).then(|| format!("The first {top} of {} options.", ranked.len()));
    Ok(style.finish(figure, [reading.into()].into_iter().chain(cut), results.completeness))
}
