//! Which entries of a summary are significantly the best, and what they rest on.

use std::collections::BTreeMap;

use anyhow::Result;
use itertools::Itertools;
use knobwise_engine::{Cell, Message};
use knobwise_frame::Frame;
use knobwise_statistics::Observations;

use super::Summary;
use crate::analysis::rank::{direction, winners};
use crate::analysis::results::{Columns, Compared, Comparison, Treatment, observed, strs};

/// Some columns, and the competitors by their entries in those.
type Contest = (Vec<String>, BTreeMap<Vec<String>, Competitor>);

/// The contests for one metric.
pub(super) struct Best {
    /// The rows of the table, then its pooled rows.
    contests: Vec<Contest>,
    pub has_lost_cases: bool,
    pub notes: Vec<Message>,
}

pub(super) struct Competitor {
    pub has_won: bool,
    /// Unless all have the same cases anyway.
    pub on_common_cases: Option<Evidence>,
}

#[derive(Clone)]
pub(super) struct Evidence {
    pub described: Option<Observations>,
    pub independent: Option<Observations>,
}

impl Evidence {
    fn of(treatment: &Treatment, comparison: &Comparison) -> Self {
        let Comparison { results, independence, numbers, .. } = comparison;
        let rows = results.described(independence, treatment.rows.iter().copied());
        let described = observed(numbers, &rows);
        Self { described, independent: treatment.observations.clone() }
    }
}

impl Best {
    /// Ranks the values of `best` wherever all other columns of the table agree.
    pub fn find(cell: &Cell, summary: &Summary, metric: &str) -> Result<Self> {
        let (mut contests, mut has_lost_cases, mut notes) = (Vec::new(), false, Vec::new());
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
            let is_uneven = comparison.results.has_lost_cases;
            let (mut rows, mut competitors) = (Vec::new(), Vec::new());
            for block in &comparison.blocks {
                let won =
                    winners(block, better, summary.alpha).into_iter().map(|it| it.id).collect_vec();
                for treatment in &block.treatments {
                    let on_common_cases = is_uneven.then(|| Evidence::of(treatment, &comparison));
                    competitors
                        .push(Competitor { has_won: won.contains(&treatment.id), on_common_cases });
                    rows.push(treatment.rows[0]);
                }
            }
            let names = entries(&comparison.results.frame, &columns, &rows)?;
            contests.push((columns, names.into_iter().zip(competitors).collect()));
            has_lost_cases |= is_uneven;
            if without.is_none() {
                notes = comparison.notes;
            }
        }
        Ok(Self { contests, has_lost_cases, notes })
    }

    /// The competitor that each of `groups` is. They are rows of `frame`.
    pub fn among(
        &self,
        frame: &Frame,
        groups: &[Vec<u32>],
        are_pooled: &[bool],
    ) -> Result<Vec<Option<&Competitor>>> {
        let mut found = vec![None; groups.len()];
        for ((columns, competitors), is_pooled) in self.contests.iter().zip([false, true]) {
            let own = (0..groups.len())
                .filter(|&it| are_pooled[it] == is_pooled && !groups[it].is_empty());
            let rows = own.clone().map(|position| groups[position][0]).collect_vec();
            for (position, entries) in own.zip(entries(frame, columns, &rows)?) {
                found[position] = competitors.get(&entries);
            }
        }
        Ok(found)
    }
}

fn entries(frame: &Frame, columns: &[String], rows: &[u32]) -> Result<Vec<Vec<String>>> {
    let columns = frame.select(&strs(columns))?.take(rows).columns();
    let row = |row| columns.iter().map(|column| format!("{:?}", column.values.get(row))).collect();
    Ok((0..rows.len()).map(row).collect())
}
