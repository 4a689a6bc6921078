//! Rules, and the evidence that each needs.
//!
//! The chance of a false finding is shared out among all rules that could be found, and a short
//! rule gets more of it than a long one. A rule's *cost* is minus the logarithm of its share.

use std::f64::consts::{LN_2, PI};

use fixedbitset::FixedBitSet;
use itertools::Itertools;
use libm::{lgamma, log};

/// The chance that is shared out. Rules overlap, so noise gives a finding less than half as often.
const CHANCE: f64 = 0.04;
/// Further cuts of a number select nearly the same rows, and so are no further chances.
const MOST_CUTS: f64 = 24.0;

/// One option, as far as it varies among some configurations.
#[derive(Clone, Debug)]
pub struct Factor {
    /// The levels that occur, ascending.
    pub levels: Vec<u32>,
    /// For each configuration, the position of its level among them.
    pub codes: Vec<u32>,
    pub is_ordered: bool,
}

impl Factor {
    pub fn new(column: &[u32], is_ordered: bool) -> Self {
        let mut levels = column.to_vec();
        levels.sort_unstable();
        levels.dedup();
        let code = |level: &u32| levels.partition_point(|other| other < level) as u32;
        let codes = column.iter().map(code).collect();
        Self { levels, codes, is_ordered }
    }

    pub(crate) fn last(&self) -> u32 {
        self.levels.len() as u32 - 1
    }

    /// The cost of choosing among its conditions.
    pub(crate) fn cost(&self, levels: &Levels) -> f64 {
        let cuts = f64::from(self.last());
        let cost = match *levels {
            _ if cuts == 1.0 => LN_2,
            Levels::Between(low, high) if low == 0 || high == self.last() => {
                log(2.0 * cuts.min(MOST_CUTS) / 0.75)
            }
            Levels::Between(..) => log_choices(cuts.min(MOST_CUTS), 2.0) - log(0.25),
            Levels::Among(ref codes) => {
                let fewer = (codes.len() as f64).min(cuts + 1.0 - codes.len() as f64);
                log_choices(cuts + 1.0, fewer) + (fewer + 1.0) * LN_2
            }
        };
        // Of equal rules, `a == 1` reads better than the `b == 0` of its alternative.
        cost + if levels.contains(0) { 1e-3 } else { 0.0 }
    }
}

/// Some codes of a factor, but not all.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Levels {
    /// Both ends included.
    Between(u32, u32),
    /// Ascending.
    Among(Vec<u32>),
}

impl Levels {
    pub fn contains(&self, code: u32) -> bool {
        match self {
            Self::Between(low, high) => (*low..=*high).contains(&code),
            Self::Among(codes) => codes.binary_search(&code).is_ok(),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Condition {
    pub factor: usize,
    pub levels: Levels,
}

/// Conditions on distinct factors, and the rows that meet them all.
#[derive(Clone, Debug)]
pub(crate) struct Rule {
    pub conditions: Vec<Condition>,
    pub rows: FixedBitSet,
}

impl Rule {
    pub fn all(rows: usize) -> Self {
        let mut all = FixedBitSet::with_capacity(rows);
        all.insert_range(..);
        Self { conditions: Vec::new(), rows: all }
    }

    pub fn and(&self, condition: Condition, factors: &[Factor]) -> Self {
        let codes = &factors[condition.factor].codes;
        let mut rows = FixedBitSet::with_capacity(codes.len());
        rows.extend(self.rows.ones().filter(|&row| condition.levels.contains(codes[row])));
        let conditions = self.conditions.iter().cloned().chain([condition]);
        Self { conditions: conditions.sorted_by_key(|it| it.factor).collect(), rows }
    }

    pub fn without(&self, place: usize, factors: &[Factor]) -> Self {
        let others = self.conditions.iter().enumerate().filter(|&(other, _)| other != place);
        others.fold(Self::all(self.rows.len()), |rule, (_, it)| rule.and(it.clone(), factors))
    }

    /// The cost of its conditions, once their factors are chosen.
    pub fn naming(&self, factors: &[Factor]) -> f64 {
        self.conditions.iter().map(|it| factors[it.factor].cost(&it.levels)).sum()
    }
}

fn log_choices(of: f64, chosen: f64) -> f64 {
    lgamma(of + 1.0) - lgamma(chosen + 1.0) - lgamma(of - chosen + 1.0)
}

/// What the rules of one table cost.
pub(crate) struct Prices {
    rows: usize,
    /// By the number of conditions, the cost of choosing their factors.
    shapes: Vec<f64>,
}

impl Prices {
    pub fn new(factors: &[Factor], rows: usize) -> Self {
        let varying = factors.iter().filter(|factor| factor.last() > 0).count();
        // A quarter goes to the rule for all rows, and a tenth to each length up to four.
        let shape = |length: usize| match length {
            0 if varying == 0 => 0.0,
            0 => log(4.0),
            _ => {
                let beyond = length.saturating_sub(4) as f64;
                log(10.0) + beyond * LN_2 + log_choices(varying as f64, length as f64)
            }
        };
        Self { rows, shapes: (0..=varying).map(shape).collect() }
    }

    /// By how much the hurdle of a rule that stands alone is lower. In a small table, many rules
    /// select the same rows, so that most of the chance would go unused.
    pub fn discount(&self) -> f64 {
        if self.shapes.len() == 1 { 0.0 } else { log((64.0 / self.rows as f64).clamp(1.0, 4.0)) }
    }

    /// Half the squared z-score that a rule must exceed.
    pub fn hurdle(&self, conditions: usize, naming: f64, size: usize) -> f64 {
        let mut cost = self.shapes[conditions] + naming;
        // The last quarter goes to small sets of rows, however long their rules. A trace of the
        // rule's cost stays, so that the shortest of them wins.
        if conditions > 0 && size <= 8 {
            let listing = log_choices(self.rows as f64, size as f64) + (size + 2) as f64 * LN_2;
            cost = cost.min(listing + 1e-3 * cost);
        }
        // Inverts both tails of the normal distribution, by their asymptotic form.
        let rarity = cost - log(CHANCE);
        rarity - log(PI * (rarity - 1.0)) / 2.0
    }
}

/// Half the squared z-score that is as rare as a squared t-score, by Wallace's approximation.
pub(crate) fn evidence(t_squared: f64, freedom: f64) -> f64 {
    (freedom - 0.5) / 2.0 * libm::log1p(t_squared / freedom)
}
