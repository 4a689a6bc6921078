//! Option-wise and t-option-wise sampling: a smallest configuration for each set of `t` options.

use foldhash::{HashMap, HashSet};
use itertools::Itertools;
use knobwise_numeric::Random;
use knobwise_wording::{Message, message};

use super::oracle::Oracle;
use super::stand_ins::FEW;
use super::{Sample, Sampler};
use crate::configurations::hash;
use crate::error::{Result, refuse};
use crate::option::Literal;
use crate::projection::most_rows;

/// The most sets of options that a sampler goes through.
const MAX_COMBINATIONS: f64 = 50e6;

/// Which of several equally small configurations a set gets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ties {
    /// That with the earliest options and the lowest values.
    First,
    /// Any with the same chance, from a seed.
    Spread(u64),
}

impl Sampler<'_> {
    /// The smallest configuration, and a smallest one for each option.
    pub fn option_wise(&self, ties: Ties) -> Result<Sample> {
        self.t_option_wise(1, ties)
    }

    /// A smallest configuration for each set of `t` options that can be selected together, unless
    /// one of them is an ancestor of another or implies it by a constraint `a => b`.
    pub fn t_option_wise(&self, t: usize, ties: Ties) -> Result<Sample> {
        if self.has_ranges() {
            return self.with_values(FEW, |listed| listed.t_option_wise(t, ties));
        }
        let (mut sets, mut rows) = (self.sets(ties)?, self.no_rows());
        // Two columns of one option are related or exclusive, so a set has at most one of them.
        let per_option: Vec<usize> = self
            .columns
            .iter()
            .dedup_by_with_count(|a, b| a.option == b.option)
            .map(|run| run.0)
            .collect();
        let mut reached = t.clamp(1, per_option.len().max(1));
        loop {
            if check_combinations(&per_option, reached)? >= most_rows(self.positions().len()) {
                self.check_distinct_rows(reached, ties)?;
            }
            sets.for_each_row(reached, &mut |row| {
                rows.insert(row);
                Ok(())
            })?;
            if rows.len() > 0 {
                break;
            }
            reached -= 1;
        }
        let notes = self.lowered_note(t, reached).into_iter().chain(sets.oracle.note());
        Ok(Sample::from(rows).noting(notes))
    }

    fn sets(&self, ties: Ties) -> Result<Sets<'_>> {
        let (switches, oracle) = (self.switches()?, self.oracle()?);
        let random = match ties {
            Ties::Spread(seed) if oracle.is_exact() => Some(Random::new(seed, "ties")),
            _ => None,
        };
        let is_given = |switch: &Literal| {
            Ok(random.is_some()
                && self
                    .projection
                    .live_levels(switch.position)?
                    .iter()
                    .all(|&it| switch.admits(it)))
        };
        Ok(Sets {
            is_given: switches.iter().map(is_given).collect::<Result<_>>()?,
            asked: HashSet::default(),
            related: self.related_columns(),
            switches,
            oracle,
            random,
        })
    }

    /// Many sets may share a row, so this counts the rows, and keeps only their hashes.
    fn check_distinct_rows(&self, t: usize, ties: Ties) -> Result<()> {
        let options = self.positions().len();
        let (limit, mut seen) = (most_rows(options), HashSet::default());
        self.sets(ties)?.for_each_row(t, &mut |row| {
            if seen.insert(hash(row)) && seen.len() > limit {
                let lower = if t > 1 { "lower `t`, " } else { "" };
                refuse!(
                    "the sample would take more than {limit} rows, which is the limit for {options} \
                     options";
                    "{lower}sample fewer `options`, or use a method with a `size`"
                );
            }
            Ok(())
        })
    }

    pub(super) fn lowered_note(&self, t: usize, reached: usize) -> Option<Message> {
        (reached < t && !self.columns.is_empty()).then(|| {
            message!(
                "no combination of {t} of these options is satisfiable, so `t` acts as {reached}"
            )
        })
    }

    /// The pairs of columns, the lower first, that never stand in one set.
    fn related_columns(&self) -> HashSet<(usize, usize)> {
        let tree = &self.projection.space.tree;
        let indexes: HashMap<&str, usize> =
            self.columns.iter().map(|column| column.name.as_str()).zip(0..).collect();
        let mut related = HashSet::default();
        for (index, column) in self.columns.iter().enumerate() {
            // A column that the encoding has made stands below its option.
            let option = self.projection.option(column.position);
            let member =
                option.one_hot.iter().flat_map(|group| group.members.iter().flatten()).next();
            let own = if tree.contains_key(&column.name) {
                &column.name
            } else {
                member.unwrap_or(&option.name)
            };
            let ancestors =
                std::iter::successors(Some(own), |&name| tree.get(name)?.parent.as_ref());
            let implied = tree.get(&column.name).into_iter().flat_map(|place| &place.implies);
            let others = ancestors
                .chain(implied)
                .chain([&option.name])
                .filter_map(|name| indexes.get(name.as_str()));
            related.extend(others.map(|&other| (index.min(other), index.max(other))));
        }
        related
    }
}

/// The number of ways to choose one thing each from `t` of the groups, unless it is past the limit.
fn check_combinations(group_sizes: &[usize], t: usize) -> Result<usize> {
    let mut ways = vec![0.0; t + 1];
    ways[0] = 1.0;
    for &size in group_sizes {
        (1..=t).rev().for_each(|chosen| ways[chosen] += ways[chosen - 1] * size as f64);
    }
    if ways[t] > MAX_COMBINATIONS {
        refuse!(
            "t" => "there are {:.1e} combinations of {t} options, but the limit is {MAX_COMBINATIONS:e}", ways[t].min(f64::MAX);
            "lower `t`, or sample fewer `options`"
        );
    }
    Ok(ways[t] as usize)
}

type Visit<'a> = &'a mut dyn FnMut(&[u32]) -> Result<()>;

struct Sets<'a> {
    switches: Vec<Literal>,
    related: HashSet<(usize, usize)>,
    oracle: Oracle<'a>,
    random: Option<Random>,
    /// For each column, whether every valid row selects it.
    is_given: Vec<bool>,
    /// What was left of the sets with such columns. Sets that ask the same get one row.
    asked: HashSet<Vec<usize>>,
}

impl Sets<'_> {
    /// Shows `visit` the row of each set of `t` columns, repeats included.
    fn for_each_row(&mut self, t: usize, visit: Visit<'_>) -> Result<()> {
        self.asked.clear();
        if t == 1 && self.switches.is_empty() {
            return self.oracle.smallest(&[])?.map_or(Ok(()), |row| visit(&row));
        }
        if t == 1 {
            self.asked.insert(Vec::new());
            let anything = !Literal::is(0, Literal::NO_LEVEL);
            self.oracle.smallest_with_each(&[], &[anything], self.random.as_mut(), &mut *visit)?;
        }
        self.extend(&mut Vec::new(), &(0..self.switches.len()).collect_vec(), t, visit)
    }

    fn literals(&self, columns: &[usize]) -> Vec<Literal> {
        columns.iter().map(|&column| self.switches[column]).collect()
    }

    fn is_new(&mut self, chosen: &[usize], last: usize) -> bool {
        let set = || chosen.iter().copied().chain([last]);
        !set().any(|column| self.is_given[column])
            || self.asked.insert(set().filter(|&column| !self.is_given[column]).collect())
    }

    /// The same for the sets that continue `chosen` with `missing` of the columns `open`.
    fn extend(
        &mut self,
        chosen: &mut Vec<usize>,
        open: &[usize],
        missing: usize,
        visit: Visit<'_>,
    ) -> Result<()> {
        if missing == 1 {
            let last = open.iter().copied().filter(|&last| self.is_new(chosen, last)).collect_vec();
            let (fixed, last) = (self.literals(chosen), self.literals(&last));
            return self.oracle.smallest_with_each(&fixed, &last, self.random.as_mut(), visit);
        }
        for (at, &column) in open.iter().enumerate() {
            let position = |column: usize| self.switches[column].position;
            let fits = |&other: &usize| {
                position(other) != position(column) && !self.related.contains(&(column, other))
            };
            let rest: Vec<usize> = open[at + 1..].iter().copied().filter(fits).collect();
            let options_left = rest.iter().map(|&other| position(other)).dedup().count();
            chosen.push(column);
            if options_left + 1 >= missing && self.oracle.any(&self.literals(chosen))?.is_some() {
                self.extend(chosen, &rest, missing - 1, visit)?;
            }
            chosen.pop();
        }
        Ok(())
    }
}
