//! The change of each configuration, or each group of them, from release to release.

use std::collections::BTreeMap;

use anyhow::Result;
use itertools::Itertools;
use knobwise_changes::{percent, telling_factors};
use knobwise_engine::{Cell, Declaration, Group, Kind, Method, Output, parameters};
use knobwise_figures::{Chart, Figure, Geometry, Levels, Numbers};
use knobwise_statistics::{Observations, mean};

use super::cells::Chosen;
use super::style::Layout;
use super::{Picture, Shown, Style, join};
use crate::analysis::results::Names;
use crate::changes::comparison::{COMPARISON, Comparison};

const MOST_GROUPS: usize = 36;
/// Rows whose names would be longer list their values alone.
const LONGEST_NAME: usize = 64;

static INPUT: [&Kind; 1] = [&COMPARISON];

pub(super) struct ChangeMap;

parameters! {
    pub(super) struct Colouring {
        chosen: Chosen = Chosen::declared(),
        layout: Layout = without_log(Layout::declared_for(&["fill"])),
    }
}

fn without_log(mut group: Group) -> Group {
    group.0.retain(|parameter| parameter.name != "log");
    group
}

impl Method for ChangeMap {
    type Parameters = Colouring;

    fn declaration(&self) -> Declaration {
        super::declare().version(crate::analysis::results::VERSION + 1).gathers(&INPUT).by_default().method(
            "changes",
            "A heat map of the change by pair and configuration. Many configurations are grouped by the options that best tell their changes apart.",
        )
    }

    fn run(&self, cell: &Cell, Colouring { chosen, layout }: Colouring) -> Result<Output> {
        let shown = Shown::gathered(cell, &chosen)?;
        Ok(Output::new(Picture(changes(&shown, &layout.style(chosen.names))?)))
    }
}

pub(crate) fn changes(shown: &Shown<Comparison>, style: &Style) -> Result<Figure> {
    let (mut charts, mut sizes, mut slots, mut letters) = (Vec::new(), Vec::new(), 0, 0);
    for (title, comparison) in &shown.cells {
        let (x, y, values) = tiles(comparison, &style.names);
        sizes.extend(values.values.iter().map(|percent| percent.abs()));
        slots = x.names.len().max(slots);
        letters = y.names.iter().map(|name| name.chars().count()).fold(letters, usize::max);
        let facet =
            (!title.is_empty()).then(|| Levels::single("cell", title.clone(), x.codes.len()));
        charts.push((x, y, values, facet));
    }
    // A few huge changes would leave all others pale, and noise alone should not look dramatic.
    let reach = Observations::new(sizes).map_or(0.0, |it| it.quantile(0.95)).clamp(10.0, 100.0);
    let limits = Some(style.fill_range.unwrap_or((-reach, reach)));
    let chart = |(x, y, values, facet)| {
        let geometry = Geometry::Heat { x, y, values: Numbers { limits, ..values } };
        Ok(Chart { geometry, colour: None, facet, free: (true, true) })
    };
    let note = "Each tile is the geometric mean of its configurations.".to_owned();
    let mut figure = style.finish(join(charts.into_iter().map(chart))?, [note], shown.completeness);
    // Room for the long names of the rows, and for a number in each tile.
    figure.width.get_or_insert(((120 + 7 * letters + 34 * slots) as f64).clamp(640.0, 1300.0));
    figure.columns.get_or_insert(1);
    Ok(figure)
}

/// For each tile: its pair, its group of configurations, and its change.
fn tiles(comparison: &Comparison, names: &Names) -> (Levels, Levels, Numbers) {
    let (pairs, all) = (comparison.pairs(), comparison.options());
    let factors = comparison.factors(pairs.iter().flat_map(|pair| &pair.rows));
    let logs = pairs.iter().flat_map(|pair| pair.changes.logs()).copied().collect_vec();
    let sets = (0..).zip(pairs).flat_map(|(at, pair)| vec![at; pair.rows.len()]).collect_vec();
    let chosen = telling_factors(&factors, &sets, &logs, MOST_GROUPS);

    let mut groups = BTreeMap::<Vec<u32>, BTreeMap<u32, Vec<f64>>>::new();
    for (row, (&set, &log)) in sets.iter().zip(&logs).enumerate() {
        let levels = chosen.iter().map(|&at| factors[at].levels[factors[at].codes[row] as usize]);
        groups.entry(levels.collect()).or_default().entry(set).or_default().push(log);
    }
    let options = chosen.iter().map(|&at| &comparison.data().space().options()[all[at] as usize]);
    let (options, shown) = (options.collect_vec(), |text: &str| names.value(text.into()));
    let name = |levels: &Vec<u32>, is_full: bool| {
        let mut parts = options.iter().zip(levels).filter_map(|(option, &level)| {
            let value = Some(shown(&option.text(level))).filter(|it| !it.is_empty());
            match value {
                _ if !is_full => Some(value.unwrap_or_else(|| "–".into())),
                _ if option.is_switch() => option.is_on(level).then(|| shown(&option.name)),
                value => Some(format!("{}={}", shown(&option.name), value?)),
            }
        });
        match parts.join(", ") {
            _ if levels.is_empty() => "all".into(),
            none if none.is_empty() => "all off".into(),
            name => name,
        }
    };
    let is_full = groups.keys().all(|levels| name(levels, true).chars().count() <= LONGEST_NAME);
    let label = match is_full {
        true => "configurations".into(),
        false => options.iter().map(|option| shown(&option.name)).join(", "),
    };
    let axis = |label, names| Levels { label, names, ..Levels::default() };
    let spans = pairs.iter().map(|pair| comparison.span(pair)).collect();
    let mut x = axis(shown(&comparison.context().name), spans);
    let mut y = axis(label, groups.keys().map(|levels| name(levels, is_full)).collect());
    let label = format!("change of {} (%)", shown(comparison.target_name()));
    let mut values = Numbers { label, ..Numbers::default() };
    for (place, group) in groups.values().enumerate() {
        for (&set, logs) in group {
            x.codes.push(set as usize);
            y.codes.push(place);
            // A tile has no room for the many digits of a tiny change.
            values.values.push((10.0 * percent(mean(logs))).round() / 10.0 + 0.0);
        }
    }
    (x, y, values)
}
