//! `score` of a replayed search: how near each trial has come to the best of the whole table.

use anyhow::Result;
use itertools::Itertools;
use knobwise_engine::{Cell, Declaration, Method, Output};
use knobwise_frame::{Column, Frame};
use knobwise_search::{front, hypervolume};
use knobwise_wording::{refuse, require};

use crate::data::dataset::{DATA, Dataset, SearchSummary, Truth};

/// How far the reference point lies beyond the table's worst, as a share of each objective's
/// range, so that the ends of the front count too.
const BEYOND_WORST: f64 = 0.1;

pub(super) struct ScoreReplay;

impl Method for ScoreReplay {
    type Parameters = ();

    fn declaration(&self) -> Declaration {
        let about = "Compares a replay of `optimize` with the whole table, after each trial: `regret` in percent for one objective, and `hypervolume` for several.";
        Declaration::new("score", about)
            .told(crate::statements::SCORES)
            .reported(&crate::sections::SCORES)
            .input(&const { [&DATA] })
            .columns(&["trial", "regret", "hypervolume"])
    }

    fn run(&self, cell: &Cell, (): ()) -> Result<Output> {
        let input = cell.input::<Dataset>(0)?;
        let Some(SearchSummary { feasible, truth, .. }) = input.search() else {
            refuse!("this is data, with nothing to score"; "`score` reads from `learn`, `match` or a replay of `optimize`");
        };
        let Some(truth) = truth else {
            refuse!("the true optimum of a live search is not known"; "see its column `best`");
        };
        require!(!truth.front.is_empty(), "no row of the table satisfies `subject_to`"; "loosen it");
        let scores = match truth.front[0][..] {
            [optimum] => Column::new("regret", regrets(feasible, optimum)?),
            _ => Column::new("hypervolume", hypervolumes(feasible, truth)),
        };
        Ok(Output::new(Frame::new(vec![Column::new("trial", 1..=feasible.len()), scores])?))
    }
}

/// Empty until a trial has met every condition.
fn regrets(trials: &[Option<Vec<f64>>], optimum: f64) -> Result<Vec<Option<f64>>> {
    require!(optimum != 0.0, "the optimum is 0, so there is no regret in percent"; "use the search's column `best`");
    let so_far = trials.iter().scan(f64::INFINITY, |best, values| {
        *best = values.as_ref().map_or(*best, |values| best.min(values[0]));
        Some(best.is_finite().then(|| 100.0 * (*best - optimum) / optimum.abs()))
    });
    Ok(so_far.collect())
}

fn hypervolumes(trials: &[Option<Vec<f64>>], truth: &Truth) -> Vec<f64> {
    let beyond = |(axis, &worst): (usize, &f64)| {
        let range = worst - truth.front.iter().map(|point| point[axis]).fold(worst, f64::min);
        worst + if range > 0.0 { BEYOND_WORST * range } else { 1.0 }
    };
    let reference = truth.worst.iter().enumerate().map(beyond).collect_vec();
    let (whole, mut found) = (hypervolume(&truth.front, &reference), Vec::new());
    let share = |values: &Option<Vec<f64>>| {
        found.extend(values.clone());
        found = front(&found).into_iter().map(|at| found[at].clone()).collect();
        hypervolume(&found, &reference) / whole
    };
    trials.iter().map(share).collect()
}
