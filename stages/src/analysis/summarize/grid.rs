//! The rows and columns of a summary.

use anyhow::Result;
use itertools::Itertools;
use knobwise_figures::{Layout, Notation};
use knobwise_frame::{Column, Frame, Scalar};
use knobwise_wording::{Message, require};

use super::{Best, Statistic, Summary};
use crate::analysis::results::{Design, Independence, Names, Selection, observed, strs};

const MOST_COLUMNS: usize = 1000;

pub(super) struct Grid {
    /// The `by` columns.
    pub keys: Frame,
    pub columns: Vec<Column>,
    pub layouts: Vec<Layout>,
    pub names: Names,
    pub ends_in_total: bool,
}

/// A metric's entry in each row.
struct Metric<'a> {
    name: &'a str,
    numbers: Vec<Option<f64>>,
    /// The means of the independent observations, if an interval needs them.
    means: Option<Vec<Option<f64>>>,
    /// If it has copies where other metrics have none, as a column from a joined table can.
    alone: Option<(Selection, Independence)>,
}

/// One combination of the columns `across`.
struct Part<'a> {
    name: &'a str,
    shown: &'a str,
    heading: Vec<String>,
}

impl Grid {
    /// `best` has an entry for each metric, or none.
    pub fn new(
        summary: &Summary,
        design: Design,
        results: &Selection,
        independence: &Independence,
        best: &[Best],
    ) -> Result<Self> {
        let Summary { across, statistics, confidence, look, .. } = summary;
        let (names, frame) = (look.naming.names(), &results.frame);
        let (keys, groups, are_pooled) = rows_of_table(frame, summary, &names)?;
        let nested = names.clone().nesting(across);
        let (parts, shown) =
            (nested.unnamed().levels(frame, across)?, nested.levels(frame, across)?);
        check_width(parts.names.len())?;
        let metrics = summary.metric.iter().map(|name| {
            let alone = results.of_metric(name).map(|alone| {
                let own =
                    alone.independence(Design { metrics: std::slice::from_ref(name), ..design })?;
                anyhow::Ok((alone, own))
            });
            let (alone, numbers) = (alone.transpose()?, results.numbers(name)?);
            let own = alone.as_ref().map_or(independence, |(_, own)| own);
            let means = summary.has_interval().then(|| own.means(&numbers));
            Ok(Metric { name, numbers, means, alone })
        });
        let metrics = metrics.collect::<Result<Vec<_>>>()?;

        let ends_in_total = summary.total.is_some() && summary.by.len() == 1;
        let mut grid =
            Self { keys, columns: Vec::new(), layouts: Vec::new(), names, ends_in_total };
        for (code, (name, shown)) in parts.names.iter().zip(&shown.names).enumerate() {
            let first = parts.codes.iter().position(|&own| own == code).unwrap_or(0) as u32;
            let words = grid.names.words(&frame.select(&strs(across))?.take(&[first]).columns(), 0);
            let heading = if words.join(", ") == *shown { words } else { vec![shown.clone()] };
            let part = Part { name, shown, heading };
            let own_groups = |results: &Selection, independence: &Independence| {
                let is_own = |&row: &u32| parts.codes[row as usize] == code;
                let own = |rows: &Vec<u32>| {
                    results.described(independence, rows.iter().copied().filter(is_own))
                };
                groups.iter().map(own).collect_vec()
            };
            let shared = own_groups(results, independence);
            if statistics.contains(&Statistic::Rows) {
                let rows = Column::new("rows", shared.iter().map(Vec::len));
                grid.add(summary, &part, None, rows, Layout::default());
            }
            for (position, metric) in metrics.iter().enumerate() {
                let alone = metric.alone.as_ref().map(|(alone, own)| own_groups(alone, own));
                let groups = alone.as_ref().unwrap_or(&shared);
                let sets = |numbers: &[Option<f64>]| {
                    groups.iter().map(|rows| observed(numbers, rows)).collect_vec()
                };
                let (mut described, mut independent) =
                    (sets(&metric.numbers), metric.means.as_deref().map(sets));
                let contest = best.get(position).map(|best| best.among(frame, groups, &are_pooled));
                let mut won = Vec::new();
                for (row, competitor) in contest.transpose()?.into_iter().flatten().enumerate() {
                    won.extend(competitor.is_some_and(|it| it.has_won).then_some(row));
                    if let Some(evidence) = competitor.and_then(|it| it.on_common_cases.clone()) {
                        described[row] = evidence.described;
                        if let Some(independent) = &mut independent {
                            independent[row] = evidence.independent;
                        }
                    }
                }
                for (nth, &statistic) in statistics.iter().enumerate() {
                    let sets = independent.as_ref().filter(|_| statistic == Statistic::Interval);
                    let decimals = look.digits_of(&[statistic.word(), metric.name]);
                    let layout = Layout {
                        decimals,
                        family: Some(position * statistics.len() + nth),
                        bold: if statistic.is_central() { won.clone() } else { Vec::new() },
                        notation: match statistic {
                            Statistic::MeanSd => Notation::Written,
                            _ => Notation::Plain,
                        },
                        heading: Vec::new(),
                    };
                    let sets = sets.unwrap_or(&described);
                    for column in statistic.columns(
                        metric.name,
                        &metric.numbers,
                        sets,
                        *confidence,
                        decimals,
                    )? {
                        grid.add(summary, &part, Some(metric.name), column, layout.clone());
                    }
                }
            }
            check_width(grid.columns.len())?;
        }
        Ok(grid)
    }

    /// Names a column by what varies between the columns.
    fn add(
        &mut self,
        summary: &Summary,
        part: &Part,
        metric: Option<&str>,
        column: Column,
        layout: Layout,
    ) {
        let part = Some(part).filter(|_| !summary.across.is_empty());
        let mut words = Vec::from_iter(metric.filter(|_| summary.metric.len() > 1));
        let is_named = part.is_some() || !words.is_empty();
        words.extend((!is_named || !summary.is_plain()).then_some(column.name.as_str()));
        let name = part.map(|part| part.name).into_iter().chain(words.iter().copied()).join("_");
        let words = words.iter().map(|word| self.names.column(word, &[])).collect_vec();
        let mut heading = Vec::new();
        if !self.names.has(&name) {
            heading = part.iter().flat_map(|part| &part.heading).chain(&words).cloned().collect();
            let shown = part.map(|part| part.shown).into_iter().chain(strs(&words)).join(" ");
            self.names = std::mem::take(&mut self.names).with(&name, shown);
        }
        let decimals = summary.look.digits_of(&[&name, &column.name]).or(layout.decimals);
        self.layouts.push(Layout { heading, decimals, ..layout });
        self.columns.push(Column { name, ..column });
    }
}

fn check_width(columns: usize) -> Result<(), Message> {
    require!(
        columns <= MOST_COLUMNS,
        "across" => "the table would have over {MOST_COLUMNS} columns";
        "move a column from `across` to `by`"
    );
    Ok(())
}

/// The `by` columns of the result, the input's rows behind each of its rows, and whether that is a
/// pooled one. A pooled row follows the last of the rows that it pools.
fn rows_of_table(
    frame: &Frame,
    Summary { by, total, .. }: &Summary,
    names: &Names,
) -> Result<(Frame, Vec<Vec<u32>>, Vec<bool>)> {
    let mut groups = names.groups(frame, by)?.into_iter().map(|rows| (rows, false)).collect_vec();
    if let Some(total) = total {
        let others = by.iter().filter(|name| *name != total).cloned().collect_vec();
        let mut pool_of_row = vec![0; frame.rows()];
        for (pool, rows) in names.groups(frame, &others)?.into_iter().enumerate() {
            rows.iter().for_each(|&row| pool_of_row[row as usize] = pool);
            groups.push((rows, true));
        }
        groups.sort_by_key(|(rows, is_pooled)| (pool_of_row[rows[0] as usize], *is_pooled));
    }
    let firsts = frame.select(&strs(by))?.take(&groups.iter().map(|it| it.0[0]).collect_vec());
    let key = |name: &String| {
        let values = firsts.values(name)?;
        let entry = |group: usize| match groups[group].1 && total.as_ref() == Some(name) {
            true => Scalar::text("all"),
            false => values.get(group),
        };
        Ok(Column::new(name, (0..groups.len()).map(entry)))
    };
    let keys = Frame::with_rows(groups.len(), by.iter().map(key).collect::<Result<_>>()?)?;
    let (groups, are_pooled) = groups.into_iter().unzip();
    Ok((keys, groups, are_pooled))
}
