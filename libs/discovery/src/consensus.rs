//! The subgroups that a prediction's plausible tables agree on.

use std::cmp::Reverse;

use fixedbitset::FixedBitSet;
use itertools::Itertools;
use knobwise_numeric::{Features, Random};

use crate::plausible::{Belief, Plausible};
use crate::stability::FOUND_AGAIN;
use crate::ties::Ties;
use crate::{Agreement, Discoverer, Rule, discover};

/// How many plausible tables are searched.
pub const TABLES: usize = 100;
/// Each table is searched on rows of its own, so that no luck of one choice passes for agreement.
const MOST_SEARCHED_ROWS: usize = 8192;
/// Intervals may misjudge the errors, so the tables have from the first to the second times as much.
const ERROR_SIZES: [f64; 2] = [0.3, 1.3];
/// A rule that fewer of the tables have is right about once in ten times.
const LEAST_SHARE: f64 = 0.2;
/// For a rule on a feature whose effect only the model vouches for.
const LEAST_UNPROVEN_SHARE: f64 = 0.6;

/// The chance that `measured` random rows of a table include one of a given tenth of its `rows`.
/// An effect on a tenth would change the rules, and no plausible table has one that the sample missed.
pub fn thoroughness(measured: usize, rows: usize) -> f64 {
    let others = rows - rows.div_ceil(10);
    let misses = |drawn: usize| (others - drawn) as f64 / (rows - drawn) as f64;
    if measured > others { 1.0 } else { 1.0 - (0..measured).map(misses).product::<f64>() }
}

pub struct Consensus {
    pub subgroups: usize,
    /// The highest Jaccard index of two subgroups.
    pub max_overlap: f64,
}

/// A set of rows that some tables have as a subgroup.
struct Finding {
    rule: Rule,
    rows: FixedBitSet,
    tables: Vec<usize>,
}

impl Finding {
    fn f1(&self, other: &Self) -> f64 {
        Agreement::between(&self.rows, &other.rows).f1
    }

    /// How many tables have it or its like.
    fn support(&self, findings: &[Self]) -> usize {
        let alike = findings.iter().filter(|other| self.f1(other) >= FOUND_AGAIN);
        alike.flat_map(|it| &it.tables).unique().count()
    }
}

fn findings(method: &dyn Discoverer, features: &Features, belief: Belief) -> Vec<Finding> {
    let plausible = Plausible::new(features, belief);
    let ties = Ties::among(belief.measured);
    let lists = knobwise_cores::map("searching plausible tables", 0..TABLES, |table| {
        let [least, most] = ERROR_SIZES;
        let size = least + (most - least) * table as f64 / (TABLES - 1) as f64;
        let target = plausible.draw(table, size);
        let mut rows = (0..target.len() as u32).collect();
        Random::new(table as u64, "searched rows").thin(&mut rows, MOST_SEARCHED_ROWS);
        let mut target = rows.iter().map(|&row| target[row as usize]).collect_vec();
        ties.restore(&mut target);
        discover(method, &features.take(&rows), &target).rules
    });
    let mut findings: Vec<Finding> = Vec::new();
    for (table, list) in lists.into_iter().enumerate() {
        for rule in list {
            let rows = rule.select(features).expect("a rule speaks of its table's features");
            match findings.iter_mut().find(|known| known.rows == rows) {
                Some(known) => known.tables.push(table),
                None => findings.push(Finding { rule, rows, tables: vec![table] }),
            }
        }
    }
    findings
}

impl Consensus {
    /// The rules that `method` finds most often, the surest first, each with the share of the tables that have it.
    /// `is_proven` says whether measurements show that all of a rule's features matter.
    pub fn find(
        &self,
        method: &dyn Discoverer,
        features: &Features,
        belief: Belief,
        is_proven: impl Fn(&Rule) -> bool,
    ) -> Vec<(Rule, f64)> {
        let findings = findings(method, features, belief);
        let supported = findings.iter().map(|finding| (finding, finding.support(&findings)));
        let by_support =
            supported.sorted_by_key(|&(finding, support)| Reverse((support, finding.tables.len())));
        let mut chosen: Vec<(&Finding, f64)> = Vec::new();
        for (finding, support) in by_support {
            let share = support as f64 / TABLES as f64;
            let least = if is_proven(&finding.rule) { LEAST_SHARE } else { LEAST_UNPROVEN_SHARE };
            let is_distinct = |f1: f64| f1 < FOUND_AGAIN && f1 / (2.0 - f1) <= self.max_overlap;
            if chosen.len() < self.subgroups
                && share >= least
                && chosen.iter().all(|(earlier, _)| is_distinct(finding.f1(earlier)))
            {
                chosen.push((finding, share));
            }
        }
        chosen.into_iter().map(|(finding, share)| (finding.rule.clone(), share)).collect()
    }
}
