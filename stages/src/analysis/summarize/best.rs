//! Which entries of a summary are significantly the best.

use std::collections::BTreeSet;

use anyhow::Result;
use itertools::Itertools;
use knobwise_engine::{Cell, Message};
use knobwise_frame::Frame;

use super::Summary;
use crate::analysis::rank::{direction, winners};
use crate::analysis::results::{Columns, Compared, Comparison, strs};

/// The winners for one metric, each as its entries in the columns of its comparison.
pub(super) struct Best {
    /// The rows of the table, then its pooled rows.
    contests: Vec<(Vec<String>, BTreeSet<Vec<String>>)>,
    pub notes: Vec<Message>,
}

impl Best {
    /// Ranks the values of `best` wherever all other columns of the table agree.
    pub fn find(cell: &Cell, summary: &Summary, metric: &str) -> Result<Self> {
        let (mut contests, mut notes) = (Vec::new(), Vec::new());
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
            contests.push((columns, won.into_iter().collect()));
            if without.is_none() {
                notes = comparison.notes;
            }
        }
        Ok(Self { contests, notes })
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

fn entries(frame: &Frame, columns: &[String], rows: &[u32]) -> Result<Vec<Vec<String>>> {
    let columns = frame.select(&strs(columns))?.take(rows).columns();
    let row = |row| columns.iter().map(|column| format!("{:?}", column.values.get(row))).collect();
    Ok((0..rows.len()).map(row).collect())
}
