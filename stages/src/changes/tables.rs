//! A comparison as a table.

use anyhow::Result;
use itertools::{Itertools, chain};
use knobwise_changes::{Direction, Estimate, percent};
use knobwise_frame::{Column, Frame};
use knobwise_space::{Configurations, Encoding, Form};
use knobwise_statistics::kendall_tau;

use super::comparison::{Comparison, Pair, Per};
use crate::data::dataset::option_columns;

pub(super) const PAIR_COLUMNS: [&str; 10] = [
    "before",
    "after",
    "configurations",
    "higher",
    "lower",
    "change",
    "low",
    "high",
    "kendall_tau",
    "newly_failing",
];

/// `before` and `after`, of the type that the context has in the data's table.
pub(super) fn context_columns(comparison: &Comparison, pairs: &[&Pair]) -> Vec<Column> {
    let column = |(side, name): (usize, &str)| {
        let mut levels = Configurations::new(vec![comparison.along()]);
        pairs.iter().for_each(|pair| levels.push(&[pair.levels[side]]));
        let (space, encoding) = (comparison.data().space(), Encoding::default());
        let column = option_columns(space, &encoding, &levels).next();
        Column { name: name.into(), ..column.expect("a context has a column") }
    };
    ["before", "after"].into_iter().enumerate().map(column).collect()
}

pub(super) fn estimate_columns(estimates: &[Option<Estimate>]) -> [Column; 3] {
    let column = |name, part: fn(Estimate) -> f64| {
        Column::new(name, estimates.iter().map(|estimate| estimate.map(part)))
    };
    [column("change", |it| it.change), column("low", |it| it.low), column("high", |it| it.high)]
}

pub(crate) fn of_pairs(comparison: &Comparison) -> Result<Frame> {
    let (pairs, values) = (comparison.pairs(), &comparison.dataset().target()?.values);
    let share = |name, side| Column::new(name, pairs.iter().map(|pair| pair.changes.share(side)));
    let tau = |pair: &Pair| {
        let side = |side: usize| pair.rows.iter().map(|it| values[it[side] as usize]).collect_vec();
        kendall_tau(&side(0), &side(1))
    };
    let columns = chain!(
        context_columns(comparison, &pairs.iter().collect_vec()),
        [
            Column::new("configurations", pairs.iter().map(|pair| pair.rows.len())),
            share("higher", Direction::Higher),
            share("lower", Direction::Lower),
        ],
        estimate_columns(&pairs.iter().map(|pair| pair.changes.overall()).collect_vec()),
        [
            Column::new("kendall_tau", pairs.iter().map(tau)),
            Column::new("newly_failing", pairs.iter().map(|pair| pair.failing.len())),
        ],
    );
    Ok(Frame::new(columns.collect())?)
}

/// One configuration in one pair.
struct Entry<'a> {
    pair: &'a Pair,
    before: u32,
    /// Its later row and its change, unless it fails there.
    after: Option<(u32, f64)>,
    direction: &'static str,
}

fn entries(pair: &Pair) -> impl Iterator<Item = Entry<'_>> {
    let compared = pair.rows.iter().enumerate().map(move |(at, &[before, after])| {
        let direction = match pair.changes.directions()[at] {
            Direction::Same => "same",
            Direction::Higher => "higher",
            Direction::Lower => "lower",
        };
        Entry { pair, before, after: Some((after, percent(pair.changes.logs()[at]))), direction }
    });
    let failing = move |&before| Entry { pair, before, after: None, direction: "failing" };
    pair.failing.iter().map(failing).chain(compared)
}

/// Its first `most` rows.
pub(super) fn of_configurations(comparison: &Comparison, most: usize) -> Result<Frame> {
    let (data, target) = (comparison.data(), comparison.dataset().target()?);
    let entries = comparison.pairs().iter().flat_map(entries).take(most).collect_vec();
    // One column for each option, since rules speak of `level >= 3` and not of `level_3`.
    let (options, mut encoding) = (comparison.options(), Encoding::default());
    options.iter().try_for_each(|&option| encoding.set(data.space(), option, Form::Numeric))?;
    let rows = data.rows().take(&entries.iter().map(|it| it.before).collect_vec());
    let rows = rows.project(&options);
    let value = |row: u32| target.values[row as usize];
    let columns = chain!(
        context_columns(comparison, &entries.iter().map(|it| it.pair).collect_vec()),
        option_columns(data.space(), &encoding, &rows),
        [
            Column::new(
                format!("{}_before", target.name),
                entries.iter().map(|it| value(it.before))
            ),
            Column::new(
                format!("{}_after", target.name),
                entries.iter().map(|it| it.after.map(|(row, _)| value(row))),
            ),
            Column::new("change", entries.iter().map(|it| it.after.map(|(_, change)| change))),
            Column::new("direction", entries.iter().map(|it| it.direction)),
        ],
    );
    Ok(Frame::new(columns.collect())?)
}

/// An option may have the name of another column.
pub(super) fn check_names(comparison: &Comparison) -> Result<()> {
    match comparison.per() {
        Per::Pair => Ok(()),
        Per::Configuration => of_configurations(comparison, 1).map(drop),
    }
}
