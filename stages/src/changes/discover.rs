//! `discover` from `compare`: rules whose configurations changed.

use anyhow::Result;
use itertools::{Itertools, chain};
use knobwise_changes::{Finding, Limits};
use knobwise_engine::{Cell, Declaration, Kind, Method, Output, Type, parameters};
use knobwise_frame::{Column, Frame};
use knobwise_wording::counted;

use super::account::Account;
use super::comparison::{COMPARISON, Comparison, Pair};
use super::tables::{context_columns, estimate_columns};
use super::wording::{Vocabulary, change};

pub(super) static CHANGES: Kind =
    Kind::of::<Account>("changes").always_written().unprinted().with_verdicts();

/// Of more rules, only each pair's extremes are put in words.
const MOST_TOLD: usize = 20;

static INPUT: [&Kind; 1] = [&COMPARISON];

parameters! {
    pub(super) struct Explaining {
        subgroups: usize = Type::Integer { min: 1, max: 30 }
            .about("The most rules for each pair. Beyond those, there may be one for all other configurations, and a few whose change is greater than any of theirs.")
            .default(Limits::default().rules),
        depth: usize = Type::Integer { min: 1, max: 32 }
            .about("The most conditions of a rule.")
            .default(Limits::default().depth),
    }
}

pub(super) struct DiscoverChanges;

impl Method for DiscoverChanges {
    type Parameters = Explaining;

    fn declaration(&self) -> Declaration {
        Declaration::new("discover", crate::subgroups::discover::ABOUT)
            .method("changes", "Names the configurations that changed beyond chance, each rule with its change in percent and a 95% interval.")
            .by_default()
            .version(2)
            .reported(&crate::sections::CHANGED)
            .input(&INPUT)
            .output(&CHANGES)
            .columns(&["before", "after", "subgroup", "rule", "size", "change", "low", "high"])
    }

    fn run(&self, cell: &Cell, Explaining { subgroups, depth }: Explaining) -> Result<Output> {
        let comparison = cell.input::<Comparison>(0)?;
        let limits = Limits { rules: subgroups, depth };
        let by_pair =
            comparison.pairs().iter().map(|it| explain(&comparison, it, limits)).collect_vec();
        let rows = by_pair.iter().flatten().collect_vec();
        let columns = chain!(
            context_columns(&comparison, &rows.iter().map(|row| row.pair).collect_vec()),
            [
                Column::new("subgroup", rows.iter().map(|row| row.number)),
                Column::new("rule", rows.iter().map(|row| row.rule.as_str())),
                Column::new("size", rows.iter().map(|row| row.size())),
            ],
            estimate_columns(&rows.iter().map(|row| Some(row.finding.estimate)).collect_vec()),
        );
        let (frame, lines) = (Frame::new(columns.collect())?, lines(&comparison, &by_pair));
        let of_rows = rows.iter().map(|row| row.line(&comparison)).collect();
        Ok(Output::new(Account::of_changes(frame, lines, of_rows)))
    }
}

/// At least one for each pair.
fn lines(comparison: &Comparison, by_pair: &[Vec<Row>]) -> Vec<String> {
    let all = by_pair.iter().flatten().count();
    let is_long = all > MOST_TOLD && by_pair.len() > 1;
    let mut lines = Vec::from_iter(is_long.then(|| {
        format!("the greatest rise and fall of each pair; the table has all {all} rules")
    }));
    for (pair, rows) in comparison.pairs().iter().zip(by_pair) {
        let is_extreme = |row: &Row| match row.finding.estimate.change > 0.0 {
            true => row.number == 1,
            false => row.number == rows.len(),
        };
        let told = rows.iter().filter(|row| !is_long || is_extreme(row));
        lines.extend(told.map(|row| row.line(comparison)));
        if rows.is_empty() {
            let quiet = |overall| format!("{overall}; no rule stands out from the noise");
            lines.extend(overall(comparison, pair).map(quiet).or_else(|| comparison.gap(pair)));
        }
    }
    lines
}

struct Row<'a> {
    pair: &'a Pair,
    number: usize,
    rule: String,
    finding: Finding,
}

impl Row<'_> {
    fn size(&self) -> usize {
        self.finding.rows.count_ones(..)
    }

    fn line(&self, comparison: &Comparison) -> String {
        let (title, target) = (comparison.title(self.pair), comparison.target_name());
        let place = match self.pair.rows.len() {
            all if all == self.size() => everywhere(all),
            all if self.finding.conditions.is_empty() && self.finding.exceptions.len() > 1 => {
                let (size, number) = (self.size(), self.number);
                format!("elsewhere ({size} of {all} configurations; rule {number} in the table)")
            }
            all => format!("where {} ({} of {all} configurations)", self.rule, self.size()),
        };
        format!("{title}: {target} {} {place}", change(self.finding.estimate))
    }
}

fn everywhere(configurations: usize) -> String {
    let all = if configurations == 1 { "" } else { "all " };
    format!("across {all}{}", counted(configurations, "configuration"))
}

/// The change of all the pair's configurations, if it has any.
pub(super) fn overall(comparison: &Comparison, pair: &Pair) -> Option<String> {
    let (title, target) = (comparison.title(pair), comparison.target_name());
    let (change, place) = (change(pair.changes.overall()?), everywhere(pair.rows.len()));
    Some(format!("{title}: {target} {change} {place}"))
}

fn explain<'a>(comparison: &Comparison, pair: &'a Pair, limits: Limits) -> Vec<Row<'a>> {
    let (all, factors) =
        (comparison.data().space().options(), &comparison.factors(pair.rows.iter()));
    let options = comparison.options().iter().map(|&at| &all[at as usize]).collect();
    let vocabulary = Vocabulary { options, factors };
    let row = |(number, finding)| Row { pair, number, rule: vocabulary.rule(&finding), finding };
    (1..).zip(pair.changes.explain(factors, limits)).map(row).collect()
}
