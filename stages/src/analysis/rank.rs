//! `rank`: which treatments are best, and which cannot be told apart.

mod section;

use itertools::Itertools;
use knobwise_engine::{
    Cell, Declaration, Message, Method, Output, Param, Parameters, Registry, Type, parameters,
};
use knobwise_frame::Column;
use knobwise_statistics::{Observations, Split, fractional_ranks, rank_sum_scores, scott_knott};
use knobwise_wording::message;

use crate::analysis::results::metrics::{self, Better};
use crate::analysis::results::{
    Block, Both, Compared, Comparison, STATISTICS, Treatment, VERSION, tracing,
};
use crate::shared_parameters::share;

pub fn register(registry: &mut Registry) {
    registry.add(Rank {
name: "scott-knott-welch",
about: "Splits the sorted means where they differ significantly, whatever the spread and count of each treatment.",
is_default: true,
split: |Level { alpha }| Split::Welch { alpha }, });
    registry.add(Rank {
        name: "scott-knott",
        about: "The test of the R package ScottKnott, for treatments with one common variance.",
        is_default: false,
        split: |Level { alpha }| Split::Significant { alpha },
    });
    registry.add(Rank {
        name: "scott-knott-esd",
        about: "Splits the sorted means until their differences are negligible.",
        is_default: false,
        split: |Effect { effect }| Split::NotNegligible { effect },
    });
    registry.add(Rank {
        name: "mean",
        about: "Ranks by the means alone; only equal ones share a group.",
        is_default: false,
        split: |()| Split::Different,
    });
}

parameters! {
    struct Ranking {
        compared: Compared = Compared::contest(),
        better: Option<Better> = better_param(),
    }

    struct Level {
        alpha: f64 = share().about("The level of each test.").default(0.05),
    }

    struct Effect {
        effect: f64 = Type::positive().about("The least Cohen's d that is not negligible.").default(0.2),
    }
}

struct Rank<Own> {
    name: &'static str,
    about: &'static str,
    is_default: bool,
    split: fn(Own) -> Split,
}

/// A treatment in one block. Group and rank are `None` if it has no observations.
struct Placed<'a> {
    treatment: &'a Treatment,
    group: Option<usize>,
    rank: Option<f64>,
}

impl<Own: Parameters> Method for Rank<Own> {
    type Parameters = Both<Ranking, Own>;

    fn declaration(&self) -> Declaration {
        let about = "Groups and ranks treatments by the mean of a metric.";
        let declaration = tracing(Declaration::new("rank", about))
            .method(self.name, self.about)
            .version(VERSION)
            .told(crate::statements::RANKING)
            .quick()
            .output(&STATISTICS)
            .reported(&section::SECTION)
            .columns(&["n", "mean", "group", "rank", "score"])
            .more_columns("the `within` and `compare` columns");
        Declaration { is_default: self.is_default, ..declaration }
    }

    fn check(&self, Both(ranking, _): &Self::Parameters) -> Result<(), Message> {
        ranking.compared.check()?;
        ranking.direction().map(drop)
    }

    fn run(&self, cell: &Cell, Both(ranking, own): Self::Parameters) -> anyhow::Result<Output> {
        let (better, split) = (ranking.direction()?, (self.split)(own));
        let how = match split {
            Split::Welch { alpha } => {
                format!("Scott-Knott groups for unequal variances (level {alpha})")
            }
            Split::Significant { alpha } => format!("Scott-Knott groups (level {alpha})"),
            Split::NotNegligible { effect } => format!("Scott-Knott ESD groups (d from {effect})"),
            Split::Different => "Ranks".to_owned(),
        };
        let comparison = Comparison::read(cell, ranking.compared, None, &[])?;
        let blocks: Vec<Vec<Placed>> =
            comparison.blocks.iter().map(|block| place(block, better, split)).collect();
        let mut notes = comparison.notes.clone();
        let scores = scores(&comparison, &blocks, &mut notes);
        let unrepeated: Vec<&Block> = (comparison.blocks.iter())
            .filter(|block| {
                block.observed().len() > 1
                    && block.observed().iter().all(|(_, observations)| observations.count() == 1)
            })
            .collect();
        if !unrepeated.is_empty() && !matches!(split, Split::Different) {
            notes.push(message!(
                "each treatment has one observation{}, so noise cannot be estimated",
                comparison.place(&unrepeated);
                "repeat what is compared, with seeds of its own step or with `repeat` in `measure`"
            ));
        }

        let placed: Vec<&Placed> = blocks.iter().flatten().collect();
        let sets = || placed.iter().map(|each| each.treatment.observations.as_ref());
        let columns = vec![
            Column::new(
                "n",
                sets().map(|observations| observations.map_or(0, Observations::count)),
            ),
            Column::new("mean", sets().map(|observations| observations.map(Observations::mean))),
            Column::new("group", placed.iter().map(|each| each.group)),
            Column::new("rank", placed.iter().map(|each| each.rank)),
            Column::new("score", placed.iter().map(|each| scores.get(each.treatment.id).copied())),
        ];
        let rows: Vec<u32> = placed.iter().map(|each| each.treatment.rows[0]).collect();
        let score = if blocks.len() > 1 {
            " The score spans all blocks, and the lowest is best."
        } else {
            ""
        };
        let caption = format!("{how} of {}.{score}", comparison.subject());
        // To be best takes a rival that is worse.
        let best = blocks.iter().flat_map(|block| {
            let has_losers = block.iter().any(|each| each.group > Some(1));
            block.iter().map(move |each| has_losers && each.group == Some(1))
        });
        let findings = comparison
            .findings(&rows, true, columns, caption)?
            .with_best_rows(best.positions(|is_best| is_best).collect())
            .with_intervals(sets().map(|set| set?.mean_interval(0.95)).collect());
        Ok(findings.into_output(notes))
    }
}

impl Ranking {
    fn direction(&self) -> Result<Better, Message> {
        direction(&self.compared.metric, self.better)
    }
}

pub(super) fn better_param() -> Param {
    Better::TYPE.about("Which direction is better. Built-in metrics know their own.")
}

pub(super) fn direction(metric: &str, given: Option<Better>) -> Result<Better, Message> {
    given.or(metrics::better(metric)).ok_or_else(|| {
        message!("metric" =>
            "it is not known which way `{metric}` is better";
            "add `better: lower` or `better: higher`"
        )
    })
}

/// The treatments that the default method puts first, if it puts any other behind them.
pub(super) fn winners(block: &Block, better: Better, alpha: f64) -> Vec<&Treatment> {
    let placed = place(block, better, Split::Welch { alpha });
    let has_losers = placed.iter().any(|each| each.group > Some(1));
    let first = placed.into_iter().filter(|each| has_losers && each.group == Some(1));
    first.map(|each| each.treatment).collect()
}

/// The treatments of a block, from the best to the worst.
fn place(block: &Block, better: Better, split: Split) -> Vec<Placed<'_>> {
    let mut observed = block.observed();
    observed.sort_by(|(_, left), (_, right)| match better {
        Better::Lower => left.mean().total_cmp(&right.mean()),
        Better::Higher => right.mean().total_cmp(&left.mean()),
    });
    let mut groups = scott_knott(
        &observed.iter().map(|&(_, observations)| observations.clone()).collect::<Vec<_>>(),
        split,
    );
    if better == Better::Higher {
        let last = groups.iter().copied().max().unwrap_or(0);
        groups.iter_mut().for_each(|group| *group = last + 1 - *group);
    }
    let ranks = fractional_ranks(&groups.iter().map(|&group| group as f64).collect::<Vec<_>>());
    let ranked =
        (observed.iter().zip(groups).zip(ranks)).map(|((&(treatment, _), group), rank)| Placed {
            treatment,
            group: Some(group),
            rank: Some(rank),
        });
    let failed = block.treatments.iter().filter(|treatment| treatment.observations.is_none());
    ranked.chain(failed.map(|treatment| Placed { treatment, group: None, rank: None })).collect()
}

/// The score of each treatment, over the blocks that rank them all: a missing rank would lower a
/// rank sum, and so reward failing. Empty if there is no such block.
fn scores(comparison: &Comparison, blocks: &[Vec<Placed>], notes: &mut Vec<Message>) -> Vec<f64> {
    let treatments = comparison.treatment_names.len();
    let (mut whole, mut partial) = (Vec::new(), Vec::new());
    for (block, placed) in comparison.blocks.iter().zip(blocks) {
        let mut ranks: Vec<(usize, f64)> =
            placed.iter().filter_map(|each| Some((each.treatment.id, each.rank?))).collect();
        ranks.sort_by_key(|&(id, _)| id);
        if ranks.len() == treatments {
            whole.push(ranks.into_iter().map(|(_, rank)| rank).collect());
        } else {
            partial.push(block);
        }
    }
    if !partial.is_empty() {
        let lack = format!("some treatment has no observations{}", comparison.place(&partial));
        notes.push(match whole.len() {
            0 => message!("{lack}, so there are no scores"; "keep comparable rows with `where`"),
            kept => message!("{lack}, so the scores rest on the other {kept} of {}", blocks.len()),
        });
    }
    rank_sum_scores(&whole)
}
