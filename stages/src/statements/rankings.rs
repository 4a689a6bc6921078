//! Who has won a ranking, or that nobody has.

use anyhow::Result;
use itertools::{Itertools, izip};
use knobwise_engine::section::Reported;
use knobwise_engine::{Artifact, CellId, Parameters, Words};

use super::phrases::{MOST_TOLD, Quantity, joined, labels, method, within};
use crate::analysis::results::{Compared, Findings};

struct Entrant {
    name: String,
    observations: usize,
    mean: f64,
    is_first: bool,
}

/// The treatments of one block that have observations, from the best mean to the worst.
struct Contest {
    block: String,
    entrants: Vec<Entrant>,
}

/// What a ranking's method can say.
struct Judge {
    metric: Quantity,
    /// That treatments share a group.
    tie: &'static str,
    is_test: bool,
}

pub(super) fn tell(step: Reported, cell: CellId) -> Result<Words> {
    let findings = step.evaluation.load::<Findings>(cell)?;
    let compared = Compared::read(&step.evaluation.graph.recipe(cell).arguments)?;
    let (tie, is_test) = match method(step, cell) {
        "mean" => ("no difference", false),
        "scott-knott-esd" => ("only a negligible difference", false),
        _ => ("no significant difference", true),
    };
    let judge = Judge { metric: Quantity::of(&compared.metric, findings.names()), tie, is_test };
    let contests = contests(&findings, &compared)?;
    let told = contests.iter().map(|it| within(&it.block, &judge.outcome(it)));
    let mut lines = match contests.len() {
        1 => told.collect(),
        2..=MOST_TOLD => [judge.overall(&contests)].into_iter().chain(told).collect(),
        _ => vec![judge.overall(&contests)],
    };
    if let Some(headline) = lines.first_mut().filter(|_| !is_test) {
        *headline += " This method does not test for significance.";
    }
    Ok(lines.into())
}

fn contests(findings: &Findings, compared: &Compared) -> Result<Vec<Contest>> {
    let frame = findings.frame()?;
    let rows = izip!(
        labels(findings, &frame, &compared.within)?,
        labels(findings, &frame, &compared.compare)?,
        frame.numbers("n")?,
        frame.numbers("mean")?,
        frame.numbers("group")?,
    );
    let mut contests: Vec<Contest> = Vec::new();
    for (block, name, count, mean, group) in rows {
        if contests.last().is_none_or(|last| last.block != block) {
            contests.push(Contest { block, entrants: Vec::new() });
        }
        let entrant = count.zip(mean).map(|(count, mean)| Entrant {
            name,
            observations: count as usize,
            mean,
            is_first: group == Some(1.0),
        });
        contests.last_mut().expect("one was pushed").entrants.extend(entrant);
    }
    Ok(contests)
}

impl Judge {
    fn is_testable(&self, Contest { entrants, .. }: &Contest) -> bool {
        entrants.len() > 1 && !(self.is_test && entrants.iter().all(|it| it.observations == 1))
    }

    /// Those in the first group, unless all are.
    fn winners<'a>(&self, contest: &'a Contest) -> &'a [Entrant] {
        let behind = contest.entrants.iter().position(|it| !it.is_first);
        &contest.entrants[..behind.filter(|_| self.is_testable(contest)).unwrap_or(0)]
    }

    fn outcome(&self, contest: &Contest) -> String {
        let (Self { metric, tie, .. }, all) = (self, &contest.entrants[..]);
        let named = |it: &Entrant| format!("{} ({})", it.name, metric.amount(it.mean));
        let (name, listed) = (&metric.name, |some: &[Entrant]| joined(some.iter().map(named), 4));
        match (all, self.winners(contest)) {
            ([], _) => format!("there is no value of {name} to rank"),
            ([only], _) => format!("only {} has a value of {name}, so it has no rival", only.name),
            _ if !self.is_testable(contest) => format!(
                "one observation each cannot show a significant difference in {name} between {}",
                listed(all)
            ),
            (_, []) => format!("there is {tie} in mean {name} between {}", listed(all)),
            ([_, second, ..], [winner]) => format!(
                "{} wins, with a mean {name} of {} against {} for {}{}",
                winner.name,
                metric.amount(winner.mean),
                metric.amount(second.mean),
                if all.len() > 2 { "the next best, " } else { "" },
                second.name
            ),
            (_, winners) => format!(
                "{} share the first place in mean {name}, ahead of {}",
                listed(winners),
                listed(&all[winners.len()..])
            ),
        }
    }

    fn overall(&self, contests: &[Contest]) -> String {
        let (Self { metric: Quantity { name, .. }, tie, .. }, all) = (self, contests.len());
        let winners = contests.iter().map(|it| self.winners(it)).collect_vec();
        let untested = contests.iter().filter(|it| !self.is_testable(it)).count();
        let tied = winners.iter().filter(|it| it.is_empty()).count() - untested;
        let firsts = winners.iter().copied().flatten().map(|it| &it.name);
        let counts = firsts.clone().counts();
        let leaders = firsts.unique().sorted_by_key(|name| std::cmp::Reverse(counts[name]));
        let leaders = leaders.collect_vec();
        let mut text = match &leaders[..] {
            [] if tied == 0 => {
                return format!(
                    "None of the {all} comparisons of {name} has enough observations to name a winner."
                );
            }
            [] if untested == 0 => {
                return format!("In every one of the {all} comparisons, there is {tie} in {name}.");
            }
            [] => format!("No comparison of {name} has a winner."),
            [first, others @ ..] => {
                let place = match winners.iter().any(|it| it.len() > 1) {
                    true => "is first, alone or with others,",
                    false => "wins",
                };
                let first = format!(
                    "{first} {place} in {} of the {all} comparisons of {name}",
                    counts[first]
                );
                let others = others.iter().map(|it| format!("{it} in {}", counts[it]));
                format!("{}.", joined([first].into_iter().chain(others), 3))
            }
        };
        text.extend((tied > 0).then(|| format!(" In {tied}, there is {tie}.")));
        text.extend(
            (untested > 0).then(|| format!(" In {untested}, there are too few observations.")),
        );
        text
    }
}
