//! Makes a complete array smaller: drops its least useful row, and moves what that alone held into
//! the others.
//!
//! A move forces an uncovered combination into the row where that gains most. Combinations that
//! stay uncovered grow heavier, which leads out of local optima. Only those that at most one row
//! has held are tracked, so an array counts as complete only after a scan has found nothing.

mod ledger;
mod moves;

use std::cmp::Reverse;

use itertools::Itertools;
use knobwise_numeric::Random;
use knobwise_progress::Progress;

use crate::bound::fewest_rows;
use crate::combinations::Combinations;
use crate::grid::Grid;
use crate::limits::Budget;
use crate::rules::Rules;
use crate::scan::{self, Next};
use crate::values::Values;
use moves::Search;

/// The most combinations that are tracked.
const MOST_TRACKED: usize = 12_000_000;
/// The most rows times variables. Each takes 16 bytes, and a search would hardly touch so many.
const MOST_ENTRIES: usize = 60_000_000;

/// At most as many rows that cover as much, the most useful first. It stops at `enough` of them.
pub fn shrink(
    rules: &mut dyn Rules,
    values: &Values,
    t: usize,
    rows: Vec<Vec<u32>>,
    enough: usize,
    budget: Budget,
    random: &mut Random,
) -> Vec<Vec<u32>> {
    if budget.total == 0 || rows.len() * rules.levels().len() > MOST_ENTRIES {
        return rows;
    }
    let fewest = enough.max(fewest_rows(values, t, &rows)).max(1);
    if rows.len() <= fewest {
        return rows;
    }
    let complete = values.grid_with(&rows);
    let mut best = rows.clone();
    let mut search = Search::new(rules, values, t, rows, random);
    let (start, progress) = (search.steps(), Progress::start("shrinking the array", budget.total));
    let end = start.saturating_add(budget.total);
    // Rows that were dropped since the best are worth a little more work to make good.
    let overtime = end.saturating_add(budget.total / 4);
    let (mut aim, mut dropped) = (best.len(), Vec::new());
    let (mut deadline, mut batch) = (end, 1);
    // When the best was found, and the steps that scans have taken since.
    let (mut found_at, mut scanned) = (start, 0);
    loop {
        if !search.cover_tracked(deadline, |steps| progress.set(steps - start)) {
            if search.live.len() + 1 >= best.len() || search.steps() >= overtime {
                return best;
            }
            let back = if search.steps() < end { 1 } else { (best.len() - search.live.len()) / 2 };
            dropped.drain(dropped.len() - back..).for_each(|row| search.revive(row));
            (aim, batch) = (search.live.len(), 1);
        } else if search.live.len() > aim && search.steps() < end {
            dropped.push(search.drop_least_useful());
        } else {
            let Some(steps) = track_rare(&mut search, values, t, &complete) else { return best };
            search.ledger.steps += steps;
            scanned += steps;
            if !search.ledger.uncovered.is_empty() {
                continue;
            }
            let by_use = |&&row: &&u32| Reverse(search.ledger.row_losses[row as usize]);
            let order = search.live.iter().sorted_by_key(by_use);
            best = order.map(|&row| search.rows[row as usize].clone()).collect();
            if best.len() <= fewest || search.steps() >= end {
                return best;
            }
            // While scans take more time than moves, more rows are dropped between them.
            let scans_dominate = 2 * scanned > search.steps() - found_at;
            batch = if scans_dominate { 4 * batch } else { batch / 2 }.min(best.len() / 16).max(1);
            aim = fewest.max(best.len() - batch);
            (found_at, scanned) = (search.steps(), 0);
        }
        let last = if search.steps() < end { end } else { overtime };
        deadline = last.min(search.steps().saturating_add(budget.patience));
    }
}

/// Tracks the combinations that at most one row holds, unless others imply them. Returns the steps
/// taken, or nothing if they are too many.
fn track_rare(search: &mut Search<'_>, values: &Values, t: usize, complete: &Grid) -> Option<u64> {
    let (ledger, mut found) = (&mut search.ledger, Combinations::new(t));
    let room = MOST_TRACKED - ledger.combinations.len();
    let steps = scan::rare::<2>(&ledger.grid, &values.partners, t, values.len(), &mut |rare| {
        if ledger.combinations.contains(rare) || values.given.holds(rare) {
            return Next::Continue;
        }
        if !complete.holds(rare) {
            return Next::SkipLarger;
        }
        if !values.is_implied(rare, t, complete) {
            found.add(rare);
        }
        if found.len() < room { Next::Continue } else { Next::Stop }
    });
    (found.len() < room).then(|| {
        (0..found.len() as u32).for_each(|number| ledger.add(found.get(number)));
        steps
    })
}
