//! The subgroups that a prediction's plausible tables agree on.

use fixedbitset::FixedBitSet;
use itertools::Itertools;
use knobwise_numeric::{Features, Random};

use crate::plausible::{Estimate, Plausible};
use crate::stability::FOUND_AGAIN;
use crate::{Agreement, Discoverer, Rule, discover};

const TABLES: usize = 40;
/// A rule below this is right about once in ten times.
const LEAST_CONFIDENCE: f64 = 0.2;
/// For a rule on a feature whose effect only the model vouches for.
const LEAST_UNPROVEN_CONFIDENCE: f64 = 0.6;

pub struct Consensus {
    pub subgroups: usize,
    /// The highest Jaccard index of two subgroups.
    pub max_overlap: f64,
}

/// A set of rows that some tables have as a subgroup.
struct Finding {
    rule: Rule,
    rows: FixedBitSet,
    /// Each such table, and the subgroup's place in its list.
    places: Vec<(usize, usize)>,
}

impl Finding {
    fn f1(&self, other: &Self) -> f64 {
        Agreement::between(&self.rows, &other.rows).f1
    }

    /// The places of itself and of its like, one for each table.
    fn support(&self, findings: &[&Self]) -> Vec<(usize, usize)> {
        let alike = findings.iter().filter(|other| self.f1(other) >= FOUND_AGAIN);
        alike.flat_map(|it| it.places.iter().copied()).unique_by(|&(table, _)| table).collect()
    }
}

fn findings(method: &dyn Discoverer, features: &Features, estimates: &[Estimate]) -> Vec<Finding> {
    let plausible = Plausible::new(features, estimates);
    let lists = knobwise_cores::map("searching plausible tables", 0..TABLES, |table| {
        let target = plausible.draw(&mut Random::new(table as u64, "plausible table"));
        discover(method, features, &target).rules
    });
    let mut findings: Vec<Finding> = Vec::new();
    for (table, list) in lists.into_iter().enumerate() {
        for (place, rule) in list.into_iter().enumerate() {
            let rows = rule.select(features).expect("a rule speaks of its table's features");
            match findings.iter_mut().find(|known| known.rows == rows) {
                Some(known) => known.places.push((table, place)),
                None => findings.push(Finding { rule, rows, places: vec![(table, place)] }),
            }
        }
    }
    findings
}

impl Consensus {
    /// The rules that `method` finds most often, each with the share of the tables that have it.
    /// `is_proven` says whether measurements show that all of a rule's features matter.
    pub fn find(
        &self,
        method: &dyn Discoverer,
        features: &Features,
        estimates: &[Estimate],
        is_proven: impl Fn(&Rule) -> bool,
    ) -> Vec<(Rule, f64)> {
        let findings = findings(method, features, estimates);
        let all = findings.iter().collect_vec();
        let supported = all.iter().map(|&finding| (finding, finding.support(&all)));
        let by_support = supported.sorted_by_key(|(finding, support)| {
            std::cmp::Reverse((support.len(), finding.places.len()))
        });
        let mut chosen: Vec<(&Finding, f64, f64)> = Vec::new();
        for (finding, support) in by_support {
            let confidence = support.len() as f64 / TABLES as f64;
            let least =
                if is_proven(&finding.rule) { LEAST_CONFIDENCE } else { LEAST_UNPROVEN_CONFIDENCE };
            let is_distinct = |f1: f64| f1 < FOUND_AGAIN && f1 / (2.0 - f1) <= self.max_overlap;
            if chosen.len() < self.subgroups
                && confidence >= least
                && chosen.iter().all(|(earlier, ..)| is_distinct(finding.f1(earlier)))
            {
                let places: usize = support.iter().map(|&(_, place)| place).sum();
                chosen.push((finding, confidence, places as f64 / support.len() as f64));
            }
        }
        chosen.sort_by(|(.., one), (.., other)| one.total_cmp(other));
        chosen.into_iter().map(|(it, confidence, _)| (it.rule.clone(), confidence)).collect()
    }
}
