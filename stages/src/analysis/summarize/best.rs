//! Which entries of a summary are significantly the best.

use std::collections::BTreeSet;

use anyhow::Result;
use foldhash::HashSet;
use itertools::Itertools;
use knobwise_engine::{Cell, Message};
use knobwise_frame::Frame;

use super::Summary;
use crate::analysis::rank::{direction, winners};
use crate::analysis::results::{Columns, Compared, Comparison, Selection, strs};

/// The winners for one metric, each as its entries in the columns of its comparison.
pub(super) struct Best {
    /// The rows of the table, then its pooled rows.
    contests: Vec<(Vec<String>, BTreeSet<Vec<String>>)>,
    /// The summary's rows that no pooled row has, since a competitor lacks their case.
    pub unpooled: HashSet<u32>,
    pub notes: Vec<Message>,
}

impl Best {
    /// Ranks the values of `best` wherever all other columns of the table agree.
    pub fn find(cell: &Cell, summary: &Summary, results: &Selection, metric: &str) -> Result<Self> {
        let (mut contests, mut unpooled, mut notes) = (Vec::new(), HashSet::default(), Vec::new());
        let better = direction(metric, summary.better)?;
        let pooled = summary.total.as_ref().filter(|total| !summary.best.contains(total));
        for without in [None].into_iter().chain(pooled.map(Some)) {
            let within = summary.by.iter().chain(summary.across.iter());
            let within = within.filter(|it| !summary.best.contains(it) && Some(*it) != without);
            let within = within.cloned().collect_vec();
            let columns = [&within[..], &summary.best].concat();
            let compared = Compared {
                metric: metric.to_owned(),
                compare: summary.best.clone(),
                within: Columns(within),
                filter: summary.filter.clone(),
                look: summary.look.clone(),
            };
            let comparison = Comparison::read(cell, compared, None, &[])?;
            let won =
                comparison.blocks.iter().flat_map(|block| winners(block, better, summary.alpha));
            let rows = won.map(|treatment| treatment.rows[0]).collect_vec();
            let won = entries(&comparison.results.frame, &columns, &rows)?;
            match without {
                None => notes = comparison.notes,
                Some(total) => {
                    unpooled = left_out(
                        &comparison,
                        results,
                        &[&columns[..], std::slice::from_ref(total)].concat(),
                    )?
                }
            }
            contests.push((columns, won.into_iter().collect()));
        }
        Ok(Self { contests, unpooled, notes })
    }

    /// The positions of the winners among `groups`, which are rows of `frame`.
    pub fn among(
        &self,
        frame: &Frame,
        groups: &[Vec<u32>],
        are_pooled: &[bool],
    ) -> Result<Vec<usize>> {
        let mut found = Vec::new();
        for ((columns, won), is_pooled) in self.contests.iter().zip([false, true]) {
            let own = (0..groups.len())
                .filter(|&it| are_pooled[it] == is_pooled && !groups[it].is_empty());
            let rows = own.clone().map(|position| groups[position][0]).collect_vec();
            let own = own.zip(entries(frame, columns, &rows)?);
            found.extend(
                own.filter(|(_, entries)| won.contains(entries)).map(|(position, _)| position),
            );
        }
        found.sort_unstable();
        Ok(found)
    }
}

/// The rows of `results` that have a value, where `comparison` has none for their `columns`.
fn left_out(
    comparison: &Comparison,
    results: &Selection,
    columns: &[String],
) -> Result<HashSet<u32>> {
    // `average` drops a column that tells no rows apart.
    if !columns.iter().all(|column| comparison.results.frame.has(column)) {
        return Ok(HashSet::default());
    }
    let with_values = |frame: &Frame, numbers: &[Option<f64>]| {
        let mut groups = frame.groups(&strs(columns))?;
        groups.retain(|rows| rows.iter().any(|&row| numbers[row as usize].is_some()));
        let firsts = groups.iter().map(|rows| rows[0]).collect_vec();
        anyhow::Ok(entries(frame, columns, &firsts)?.into_iter().zip(groups))
    };
    let compared: BTreeSet<_> =
        with_values(&comparison.results.frame, &comparison.numbers)?.map(|it| it.0).collect();
    let all = with_values(&results.frame, &results.numbers(&comparison.metric)?)?;
    Ok(all.filter(|(case, _)| !compared.contains(case)).flat_map(|(_, rows)| rows).collect())
}

fn entries(frame: &Frame, columns: &[String], rows: &[u32]) -> Result<Vec<Vec<String>>> {
    let columns = frame.select(&strs(columns))?.take(rows).columns();
    let row = |row| columns.iter().map(|column| format!("{:?}", column.values.get(row))).collect();
    Ok((0..rows.len()).map(row).collect())
}
