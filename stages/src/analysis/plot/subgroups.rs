//! Each subgroup's distribution of the target, against that of its table.

use anyhow::Result;
use itertools::Itertools;
use knobwise_engine::{Cell, Declaration, Kind, Method, Output, parameters};
use knobwise_expr::Expr;
use knobwise_figures::{Chart, Figure, Geometry, Levels};

use super::cells::Chosen;
use super::style::{Layout, is_wide};
use super::{Picture, Shown, Side, Style, join};
use crate::analysis::results::Names;
use crate::subgroups::discover::{SUBGROUPS, Subgroups};

static INPUT: [&Kind; 1] = [&SUBGROUPS];

pub(super) struct Distributions;

parameters! {
    pub(super) struct Histograms {
        chosen: Chosen = Chosen::declared(),
        layout: Layout = Layout::declared_for(&["x"]),
    }
}

impl Method for Distributions {
    type Parameters = Histograms;

    fn declaration(&self) -> Declaration {
        super::declare()
            .gathers(&INPUT)
            .by_default()
            .method("subgroups", "Each subgroup's distribution of the target, against its table's.")
    }

    fn run(&self, cell: &Cell, Histograms { chosen, layout }: Histograms) -> Result<Output> {
        let shown = Shown::<Subgroups>::gathered(cell, &chosen)?;
        let (is_scale_open, mut style) = (layout.log.is_none(), layout.style(chosen.names));
        let needs_log = |found: &Subgroups| {
            found.dataset().target().is_ok_and(|target| is_wide(&target.values))
        };
        if is_scale_open
            && style.x_range.is_none()
            && shown.cells.iter().all(|(_, found)| needs_log(found))
        {
            style.log.push(Side::X);
        }
        Ok(Output::new(Picture(subgroups(&shown, &style)?)))
    }
}

pub fn subgroups(shown: &Shown<Subgroups>, style: &Style) -> Result<Figure> {
    let empty = shown.cells.iter().filter(|(_, found)| found.texts().is_empty()).count();
    if empty == shown.cells.len() {
        let charts = shown.cells.iter().map(|(title, found)| table_alone(title, found, style));
        return Ok(style.finish(
            join(charts)?,
            ["No subgroup was found.".into()],
            shown.completeness,
        ));
    }
    let charts = shown.cells.iter().map(|(title, found)| charts(title, found, style));
    let note = (empty > 0).then(|| format!("Cells without a subgroup: {empty}."));
    Ok(style.finish(join(charts.flatten_ok())?, note, shown.completeness))
}

fn table_alone(title: &str, found: &Subgroups, style: &Style) -> Result<Chart> {
    let label = style.names.value(found.dataset().target()?.name.clone());
    let values = found.dataset().measured()?.target;
    let facet = Some(Levels::single("", title.into(), values.len()));
    let geometry = Geometry::Histogram { values: style.numbers(Side::X, label, values) };
    Ok(Chart { geometry, colour: None, facet, free: (true, true) })
}

/// With the user's names for options, and no backticks.
fn for_readers(rule: String, names: &Names) -> String {
    let renamed =
        |rule: Expr| rule.substitute(|name| Expr::name(names.value(name.clone()))).to_string();
    Expr::parse(&rule).map_or(rule, renamed).replace('`', "")
}

/// Made on demand, as each repeats the whole table.
fn charts(title: &str, found: &Subgroups, style: &Style) -> Result<impl Iterator<Item = Chart>> {
    let table = found.dataset().measured_for_rules(found.encoding())?;
    let label = style.names.value(found.dataset().target()?.name.clone());
    let (members, target) = (found.members(&table.features)?, table.target);
    let predicted = found.predicted_sizes();
    let whole = if predicted.is_some() { "measured rows" } else { "whole table" };
    Ok(found.texts().into_iter().zip(members).enumerate().map(move |(at, (rule, members))| {
        let values =
            target.iter().copied().chain(members.ones().map(|row| target[row])).collect_vec();
        let rule = for_readers(rule, &style.names);
        let share = format!("{} of {}", members.count_ones(..), target.len());
        let own = match &predicted {
            Some((sizes, all)) => format!("{rule} ({} of {all} rows; {share} measured)", sizes[at]),
            None => format!("{rule} ({share} rows)"),
        };
        let title = if title.is_empty() { own } else { format!("{title}: {own}") };
        let colour = Levels {
            names: [whole, "subgroup"].map(|name| style.names.value(name.into())).into(),
            codes: (0..values.len()).map(|row| usize::from(row >= target.len())).collect(),
            ..Levels::default()
        };
        let facet = Levels::single("subgroup", title, values.len());
        let geometry =
            Geometry::Histogram { values: style.numbers(Side::X, label.clone(), values) };
        Chart { geometry, colour: Some(colour), facet: Some(facet), free: (true, true) }
    }))
}
