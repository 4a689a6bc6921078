//! Lower bounds on the number of rows.
//!
//! Take `t` sets of values that rule each other out, such as the values of an option or a group of
//! alternatives. A row holds at most one combination of them, so each needs a row of its own.

use std::cmp::Reverse;

use itertools::Itertools;
use knobwise_numeric::Random;

use crate::rules::Rules;
use crate::values::Values;
use crate::{Literal, Refusal, bits};

/// So many choices of `t` among the largest sets are tried.
const CHOICES: usize = 10;

/// How many of `rows`, which cover everything with the given ones, cannot be spared.
pub fn fewest_rows(values: &Values, t: usize, rows: &[Vec<u32>]) -> usize {
    let sets = exclusive_sets(values, t);
    let held = |set: &Vec<u32>| {
        let mut members = vec![0; values.partners.words];
        set.iter().for_each(|&value| bits::put(&mut members, value, true));
        let in_row = |row: &Vec<u32>| values.held_by(row).find(|&own| bits::has(&members, own));
        rows.iter().map(in_row).collect_vec()
    };
    let held = sets.iter().map(held).collect_vec();
    let needed = |choice: Vec<&Vec<Option<u32>>>| {
        let combination = |row| choice.iter().map(|set| set[row]).collect::<Option<Vec<u32>>>();
        let all = (0..rows.len()).filter_map(combination).sorted_unstable().dedup();
        all.filter(|combination| !values.given.holds(combination)).count()
    };
    held.iter().combinations(t).take(CHOICES).map(needed).max().unwrap_or(0)
}

/// Whether it is plain, before any row is made, that they would be more than `limit`.
pub fn exceeds(
    rules: &mut dyn Rules,
    values: &Values,
    t: usize,
    limit: usize,
) -> Result<bool, Refusal> {
    let limit = limit + values.given.len();
    let random = Random::new(0, "bound");
    let mut count = Count { rules, values, random, wanted: Vec::new(), found: 0, questions: 0 };
    for choice in exclusive_sets(values, t).iter().combinations(t).take(CHOICES) {
        if choice.iter().map(|set| set.len() as f64).product::<f64>() > limit as f64 {
            (count.found, count.questions) = (0, 0);
            count.extend(&choice, limit)?;
            if count.found > limit {
                return Ok(true);
            }
        }
    }
    Ok(false)
}

/// Counts satisfiable combinations until they pass a limit, or most have turned out not to be.
struct Count<'a> {
    rules: &'a mut dyn Rules,
    values: &'a Values,
    random: Random,
    wanted: Vec<Literal>,
    found: usize,
    questions: usize,
}

impl Count<'_> {
    fn extend(&mut self, sets: &[&Vec<u32>], limit: usize) -> Result<(), Refusal> {
        let Some((set, others)) = sets.split_first() else {
            self.found += 1;
            return Ok(());
        };
        for &value in *set {
            if self.found > limit || self.questions > 4 * limit {
                break;
            }
            self.questions += 1;
            self.wanted.push(self.values.literals[value as usize]);
            if self.rules.witness(&self.wanted, &mut self.random)?.is_some() {
                self.extend(others, limit)?;
            }
            self.wanted.pop();
        }
        Ok(())
    }
}

/// A few more than `t` large, disjoint sets of values that rule each other out, the largest first.
fn exclusive_sets(values: &Values, t: usize) -> Vec<Vec<u32>> {
    let mut left = values.given.all_values();
    let wide = values.groups.iter().filter(|group| group.len() > 2).cloned();
    let mut sets = Vec::new();
    for start in wide.chain((0..values.len() as u32).map(|value| vec![value])) {
        let (mut set, mut start) = (Vec::new(), start.into_iter().peekable());
        if !start.peek().is_some_and(|&first| bits::has(&left, first)) {
            continue;
        }
        let mut fitting = left.clone();
        while let Some(value) = start
            .find(|&value| bits::has(&fitting, value))
            .or_else(|| bits::members(fitting.iter().copied()).next())
        {
            let partners = values.partners.set(value);
            fitting.iter_mut().zip(partners).for_each(|(fitting, partners)| *fitting &= !partners);
            bits::put(&mut fitting, value, false);
            bits::put(&mut left, value, false);
            set.push(value);
        }
        sets.push(set);
    }
    sets.sort_by_key(|set| Reverse(set.len()));
    sets.truncate(t + 3);
    sets
}
