//! A beam search for rules whose rows have a weighted mean far from zero.

use std::ops::{Add, Sub};

use foldhash::HashSet;
use itertools::Itertools;

use crate::rule::{Condition, Factor, Levels, Prices, Rule};

/// The rules of each length that are extended.
const WIDTH: usize = 12;
/// Longer rules come from polishing.
const BEAM_DEPTH: usize = 4;
/// Of more levels, so many are tried as the ends of an interval, and the best ends are then moved.
const MOST_ENDS: usize = 24;

/// Sums over some rows.
#[derive(Clone, Copy, Default)]
struct Tally {
    size: usize,
    weight: f64,
    sum: f64,
}

impl Add for Tally {
    type Output = Self;

    fn add(self, it: Self) -> Self {
        Self { size: self.size + it.size, weight: self.weight + it.weight, sum: self.sum + it.sum }
    }
}

impl Sub for Tally {
    type Output = Self;

    fn sub(self, it: Self) -> Self {
        Self { size: self.size - it.size, weight: self.weight - it.weight, sum: self.sum - it.sum }
    }
}

impl Tally {
    /// The z-score's square, with its sign.
    fn strength(&self) -> f64 {
        if self.weight > 0.0 { self.sum * self.sum.abs() / self.weight } else { 0.0 }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Search<'a> {
    pub factors: &'a [Factor],
    pub prices: &'a Prices,
    /// The most conditions of a rule.
    pub depth: usize,
    pub weights: &'a [f64],
    pub values: &'a [f64],
    /// A row's variance, times its weight.
    pub scale: f64,
    /// 1 for means above zero, and -1 for those below.
    pub signs: &'a [f64],
}

impl Search<'_> {
    /// The most promising rules, some of them more than once.
    pub fn run(&self) -> Vec<Rule> {
        let mut found = Vec::new();
        let mut beam = vec![Rule::all(self.values.len())];
        for _ in 0..self.depth.min(BEAM_DEPTH) {
            let extended = |parent| self.extensions(parent).into_iter().map(move |it| (it, parent));
            let ranked = beam.iter().flat_map(extended).sorted_by(|a, b| b.0.0.total_cmp(&a.0.0));
            let mut seen = HashSet::default();
            let (scores, rules): (Vec<_>, Vec<_>) = ranked
                .map(|((score, condition), parent)| (score, parent.and(condition, self.factors)))
                .filter(|(_, rule)| seen.insert(rule.rows.clone()))
                .take(WIDTH)
                .unzip();
            found.extend(scores.into_iter().zip(rules.iter().cloned()));
            beam = rules;
        }
        found.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut found = found.into_iter().take(2 * WIDTH).map(|(_, rule)| rule).collect_vec();
        // One row among many is lost in each single condition, so the beam would not find it.
        let lone = self.signs.iter().map(|&sign| self.around_extreme(sign));
        let starts = found.iter().take(2).cloned().chain(lone).collect_vec();
        found.extend(starts.into_iter().map(|start| self.polish(start)));
        found
    }

    /// Drops, adds or exchanges a condition for as long as that improves the rule.
    pub fn polish(&self, mut rule: Rule) -> Rule {
        let mut score = self.score_of(&rule);
        loop {
            let shorter = (0..rule.conditions.len()).map(|at| rule.without(at, self.factors));
            let parents = shorter.chain([rule.clone()]).collect_vec();
            let mut best = (score + 1e-6 + 1e-9 * score.abs(), None);
            for parent in &parents {
                let extended = self.extensions(parent).into_iter().map(|(own, it)| (own, Some(it)));
                for (own, condition) in extended.chain([(self.score_of(parent), None)]) {
                    if own > best.0 {
                        best = (own, Some((parent, condition)));
                    }
                }
            }
            (score, rule) = match best {
                (_, None) => return rule,
                (score, Some((parent, None))) => (score, parent.clone()),
                (score, Some((parent, Some(it)))) => (score, parent.and(it, self.factors)),
            };
        }
    }

    /// A short rule for the row that lies furthest out, and as few others as can be.
    fn around_extreme(&self, sign: f64) -> Rule {
        let strength = |row| sign * self.tally_of(row).strength();
        let rows = 0..self.values.len();
        let extreme = rows.max_by(|&a, &b| strength(a).total_cmp(&strength(b))).unwrap_or_default();
        let mut rule = Rule::all(self.values.len());
        while rule.conditions.len() < self.depth {
            let left = |factor: &Factor| {
                rule.rows.ones().filter(|&row| factor.codes[row] == factor.codes[extreme]).count()
            };
            let narrowest = self.factors.iter().map(left).zip(0..).min();
            let Some((_, factor)) = narrowest.filter(|it| it.0 < rule.rows.count_ones(..)) else {
                break;
            };
            let code = self.factors[factor].codes[extreme];
            let levels = match self.factors[factor].is_ordered {
                true => Levels::Between(code, code),
                false => Levels::Among(vec![code]),
            };
            rule = rule.and(Condition { factor, levels }, self.factors);
        }
        rule
    }

    fn tally_of(&self, row: usize) -> Tally {
        let weight = self.weights[row];
        Tally { size: 1, weight, sum: weight * self.values[row] }
    }

    fn score(&self, tally: Tally, conditions: usize, naming: f64) -> f64 {
        let strength =
            self.signs.iter().map(|sign| sign * tally.strength()).fold(f64::MIN, f64::max);
        strength / (2.0 * self.scale) - self.prices.hurdle(conditions, naming, tally.size)
    }

    fn score_of(&self, rule: &Rule) -> f64 {
        let tally = rule.rows.ones().map(|row| self.tally_of(row)).fold(Tally::default(), Add::add);
        self.score(tally, rule.conditions.len(), rule.naming(self.factors))
    }

    /// The best further conditions on each unused factor, with the scores that the rule then has.
    fn extensions(&self, parent: &Rule) -> Vec<(f64, Condition)> {
        let (mut found, length) = (Vec::new(), parent.conditions.len() + 1);
        let rows = parent.rows.ones().map(|row| (row, self.tally_of(row))).collect_vec();
        let naming = parent.naming(self.factors);
        for (at, factor) in self.factors.iter().enumerate().filter(|_| length <= self.depth) {
            if factor.last() == 0 || parent.conditions.iter().any(|used| used.factor == at) {
                continue;
            }
            let mut tallies = vec![Tally::default(); factor.levels.len()];
            for &(row, own) in &rows {
                let tally = &mut tallies[factor.codes[row] as usize];
                *tally = *tally + own;
            }
            let occupied = (0..).zip(tallies).filter(|(_, tally)| tally.size > 0).collect_vec();
            for &sign in self.signs.iter().filter(|_| occupied.len() > 1) {
                let choices = match factor.is_ordered {
                    true => intervals(&occupied, factor.last(), sign),
                    false => subsets(&occupied, sign),
                };
                found.extend(choices.into_iter().map(|(tally, levels)| {
                    let score = self.score(tally, length, naming + factor.cost(&levels));
                    (score, Condition { factor: at, levels })
                }));
            }
        }
        found
    }
}

/// The sums of the first 0, 1, 2, … of the levels.
fn running(levels: &[(u32, Tally)]) -> Vec<Tally> {
    let mut sums = vec![Tally::default()];
    levels.iter().for_each(|&(_, tally)| sums.push(sums[sums.len() - 1] + tally));
    sums
}

/// The strongest interval with one bound, and the strongest with two.
fn intervals(levels: &[(u32, Tally)], last: u32, sign: f64) -> Vec<(Tally, Levels)> {
    let (sums, count) = (running(levels), levels.len());
    let strength = |&(start, end): &(usize, usize)| sign * (sums[end] - sums[start]).strength();
    let strongest = |ranges: &mut dyn Iterator<Item = (usize, usize)>| {
        let scored = ranges.map(|range| (strength(&range), range));
        scored.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, range)| range)
    };
    let open = strongest(&mut (1..count).flat_map(|cut| [(0, cut), (cut, count)]));
    let ends = (1..count).step_by(count.div_ceil(MOST_ENDS));
    let closed = strongest(&mut ends.tuple_combinations())
        .and_then(|(_, end)| strongest(&mut (1..end).map(|start| (start, end))))
        .and_then(|(start, _)| strongest(&mut (start + 1..count).map(|end| (start, end))));
    let choice = |(start, end): (usize, usize)| {
        let low = if start == 0 { 0 } else { levels[start].0 };
        let high = if end == count { last } else { levels[end - 1].0 };
        (sums[end] - sums[start], Levels::Between(low, high))
    };
    open.into_iter().chain(closed).map(choice).collect()
}

/// The strongest set of levels, which are those with the highest means, and the strongest one level.
fn subsets(levels: &[(u32, Tally)], sign: f64) -> Vec<(Tally, Levels)> {
    let mean = |(_, tally): &(u32, Tally)| sign * tally.sum / tally.weight;
    let levels = levels.iter().copied().sorted_by(|a, b| mean(b).total_cmp(&mean(a))).collect_vec();
    let sums = running(&levels);
    let sets = (2..levels.len()).map(|end| (sums[end], &levels[..end]));
    let singles = levels.chunks(1).map(|level| (level[0].1, level));
    let by_strength = |a: &(Tally, _), b: &(Tally, _)| {
        (sign * a.0.strength()).total_cmp(&(sign * b.0.strength()))
    };
    let choice = |(tally, levels): (Tally, &[(u32, Tally)])| {
        (tally, Levels::Among(levels.iter().map(|level| level.0).sorted().collect()))
    };
    singles.max_by(by_strength).into_iter().chain(sets.max_by(by_strength)).map(choice).collect()
}
