//! `rank`: which treatments are best, and which cannot be told apart.

use itertools::Itertools;
use knobwise_engine::{
    Arguments, Cell, Declaration, Message, Method, Output, Param, Registry, Type,
};
use knobwise_frame::Column;
use knobwise_statistics::{Sample, Split, fractional_ranks, rank_sum_scores, scott_knott};

use crate::analysis::results::metrics::{self, Better};
use crate::analysis::results::{Block, Comparison, STATISTICS, Treatment, tracing};

pub fn register(registry: &mut Registry) {
    registry.add(Rank::Welch).add(Rank::ScottKnott).add(Rank::EffectSize).add(Rank::Mean);
}

enum Rank {
    Welch,
    ScottKnott,
    EffectSize,
    Mean,
}

/// A treatment in one block. Group and rank are `None` if it has no observations.
struct Placed<'a> {
    treatment: &'a Treatment,
    group: Option<usize>,
    rank: Option<f64>,
}

impl Method for Rank {
    type Parameters = Arguments;

    fn declaration(&self) -> Declaration {
        let better = "Which direction is better. Built-in metrics know their own.";
        let common = tracing(Declaration::new(
            "rank",
            "Groups and ranks treatments by the mean of a metric.",
        ))
        .version(crate::analysis::results::VERSION)
        .quick()
        .output(&STATISTICS)
        .params(Comparison::params(Comparison::compare_param().required()))
        .params([Param::new("better", Type::Choice(&["lower", "higher"]), better)])
        .columns(&["n", "mean", "group", "rank", "score"])
        .more_columns("the `within` and `compare` columns");
        let alpha =
            Param::new("alpha", crate::params::share(), "The level of each test.").default(0.05);
        match self {
            Self::Welch => common
                .method(
                    "scott-knott-welch",
                    "Splits the sorted means where they differ significantly, whatever the spread and count of each treatment.",
                )
                .by_default()
                .params([alpha]),
            Self::ScottKnott => common
                .method("scott-knott", "The test of the R package ScottKnott, for treatments with one common variance.")
                .params([alpha]),
            Self::EffectSize => common
                .method(
                    "scott-knott-esd",
                    "Splits the sorted means until their differences are negligible.",
                )
                .params([Param::new(
                    "effect",
                    Type::positive(),
                    "The least Cohen's d that is not negligible.",
                )
                .default(0.2)]),
            Self::Mean => {
                common.method("mean", "Ranks by the means alone; only equal ones share a group.")
            }
        }
    }

    fn check(&self, params: &Arguments) -> Result<(), Message> {
        Comparison::check(params)?;
        direction(params).map(drop)
    }

    fn run(&self, cell: &Cell, _: Arguments) -> anyhow::Result<Output> {
        let (params, better) = (cell.params, direction(cell.params)?);
        let (split, how) = match self {
            Self::Welch => {
                let alpha = params.get("alpha");
                (
                    Split::Welch { alpha },
                    format!("Scott-Knott groups for unequal variances (level {alpha})"),
                )
            }
            Self::ScottKnott => {
                let alpha = params.get("alpha");
                (Split::Significant { alpha }, format!("Scott-Knott groups (level {alpha})"))
            }
            Self::EffectSize => {
                let effect = params.get("effect");
                (
                    Split::NotNegligible { effect },
                    format!("Scott-Knott ESD groups (d from {effect})"),
                )
            }
            Self::Mean => (Split::Different, "Ranks".to_owned()),
        };
        let comparison = Comparison::read(cell, None)?;
        let blocks: Vec<Vec<Placed>> =
            comparison.blocks.iter().map(|block| place(block, better, split)).collect();
        let mut notes = comparison.notes.clone();
        let scores = scores(&comparison, &blocks, &mut notes);
        let unrepeated: Vec<&Block> = (comparison.blocks.iter())
            .filter(|block| {
                block.observed().len() > 1
                    && block.observed().iter().all(|(_, sample)| sample.count() == 1)
            })
            .collect();
        if !unrepeated.is_empty() && !matches!(self, Self::Mean) {
            notes.push(format!(
                "each treatment has one observation{}, so noise cannot be estimated; repeat what is compared, with seeds of its own step or with `repeat` in `measure`",
                comparison.place(&unrepeated)
            ));
        }

        let placed: Vec<&Placed> = blocks.iter().flatten().collect();
        let samples = || placed.iter().map(|each| each.treatment.sample.as_ref());
        let columns = vec![
            Column::new("n", samples().map(|sample| sample.map_or(0, Sample::count))),
            Column::new("mean", samples().map(|sample| sample.map(Sample::mean))),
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
        // To be best takes a rival.
        let best = blocks.iter().flat_map(|block| {
            let is_contest = block.iter().filter(|each| each.group.is_some()).count() > 1;
            block.iter().map(move |each| is_contest && each.group == Some(1))
        });
        let findings = comparison
            .findings(&rows, true, columns, caption)?
            .with_best_rows(best.positions(|is_best| is_best).collect());
        Ok(Output::new(findings).with_notes(notes))
    }
}

fn direction(params: &Arguments) -> Result<Better, Message> {
    let metric: String = params.get("metric");
    params.get::<Option<Better>>("better").or(metrics::better(&metric)).ok_or_else(|| {
        Message::new(format!("it is not known which way `{metric}` is better; add `better: lower` or `better: higher`")).about("metric")
    })
}

/// The treatments of a block, from the best to the worst.
fn place(block: &Block, better: Better, split: Split) -> Vec<Placed<'_>> {
    let mut observed = block.observed();
    observed.sort_by(|(_, left), (_, right)| match better {
        Better::Lower => left.mean().total_cmp(&right.mean()),
        Better::Higher => right.mean().total_cmp(&left.mean()),
    });
    let mut groups =
        scott_knott(&observed.iter().map(|&(_, sample)| sample.clone()).collect::<Vec<_>>(), split);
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
    let failed = block.treatments.iter().filter(|treatment| treatment.sample.is_none());
    ranked.chain(failed.map(|treatment| Placed { treatment, group: None, rank: None })).collect()
}

/// The score of each treatment, over the blocks that rank them all: a missing rank would lower a
/// rank sum, and so reward failing. Empty if there is no such block.
fn scores(comparison: &Comparison, blocks: &[Vec<Placed>], notes: &mut Vec<String>) -> Vec<f64> {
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
        let consequence = match whole.len() {
            0 => "there are no scores; keep comparable rows with `where`".to_owned(),
            kept => format!("the scores rest on the other {kept} of {}", blocks.len()),
        };
        notes.push(format!(
            "some treatment has no observations{}, so {consequence}",
            comparison.place(&partial)
        ));
    }
    rank_sum_scores(&whole)
}
