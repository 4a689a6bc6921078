//! What each row of a table rests on.

use std::collections::BTreeSet;

use foldhash::HashMap;
use itertools::Itertools;
use knobwise_engine::{Descent, Upstream};

use super::input::{Input, is_measurement};
use crate::data::dataset::DATA;

/// In place of a draw of a step that a row does not come from.
pub(super) const NO_DRAW: u32 = u32::MAX;

/// Each list has a number for each row. Only whether two are equal has a meaning.
#[derive(Clone, Default)]
pub(super) struct Origins {
    /// Equal for copies: rows that show one result or one run.
    pub results: Vec<u32>,
    /// Equal for the rows of one cell.
    pub cells: Vec<u32>,
    /// Those upstream first.
    pub steps: Vec<Draws>,
}

/// A step that samples or takes a seed. Each distinct computation of it is a draw.
#[derive(Clone)]
pub(super) struct Draws {
    pub is_sample: bool,
    pub is_data: bool,
    /// Positions in [`Origins::steps`].
    pub upstream: BTreeSet<usize>,
    pub draws: Vec<u32>,
    /// Equal for draws that differ in their seed alone.
    pub families: Vec<u32>,
    /// Equal for draws that share their luck. Samples of one method and seed from the same data do,
    /// whatever their size or encoding.
    pub streams: Vec<u32>,
}

impl Draws {
    pub fn of_samples(draws: Vec<u32>, streams: Vec<u32>) -> Self {
        let (upstream, families) = (BTreeSet::new(), draws.clone());
        Self { is_sample: true, is_data: false, upstream, draws, families, streams }
    }
}

impl Origins {
    /// Of rows that have nothing in common.
    pub fn separate(rows: usize) -> Self {
        Self { results: (0..rows as u32).collect(), cells: vec![0; rows], steps: Vec::new() }
    }

    pub fn trace(input: &Input, members: &[Upstream], descent: &Descent) -> Self {
        let mut origins = Self::separate(input.members.len());
        let (mut runs, mut results) = (HashMap::default(), HashMap::default());
        let mut seen = vec![0_u32; members.len()];
        let has_copies = !descent.members.is_sorted_by(|left, right| left < right);
        for (row, &member) in input.members.iter().enumerate() {
            let computation = descent.members[member];
            origins.cells[row] = computation;
            seen[member] += 1;
            origins.results[row] = match input.runs.get(row).copied().flatten() {
                Some(run) => *runs.entry(run).or_insert(row as u32),
                None if has_copies && members[member].is_present() => {
                    *results.entry((computation, seen[member])).or_insert(row as u32)
                }
                None => row as u32,
            };
        }

        let (positions, mut steps) = drawing_steps(descent);
        let mut by_member = vec![vec![NO_DRAW; members.len()]; steps.len()];
        let mut pending = Vec::new();
        for (position, _) in members.iter().enumerate().filter(|(_, each)| !is_measurement(each)) {
            pending.push(descent.members[position]);
            while let Some(computation) = pending.pop() {
                if let Some(step) =
                    positions[descent.computations[computation as usize].step as usize]
                {
                    by_member[step][position] = computation;
                }
                pending.extend(descent.inputs(computation));
            }
        }
        for (step, draws) in steps.iter_mut().zip(by_member) {
            step.draws = input.members.iter().map(|&member| draws[member]).collect();
            let family = |&draw: &u32| descent.computations.get(draw as usize).map(|it| it.family);
            step.families = step.draws.iter().map(|draw| family(draw).unwrap_or(NO_DRAW)).collect();
            step.streams = match step.is_sample {
                true => streams(descent, &step.draws),
                false => step.draws.clone(),
            };
        }
        Self { steps, ..origins }
    }

    fn map(&self, change: impl Fn(&[u32]) -> Vec<u32>) -> Self {
        let step = |step: &Draws| Draws {
            draws: change(&step.draws),
            families: change(&step.families),
            streams: change(&step.streams),
            upstream: step.upstream.clone(),
            ..*step
        };
        let steps = self.steps.iter().map(step).collect();
        Self { results: change(&self.results), cells: change(&self.cells), steps }
    }

    pub fn take(&self, rows: &[u32]) -> Self {
        self.map(|numbers| rows.iter().map(|&row| numbers[row as usize]).collect())
    }

    /// A row for each group. Two means rest on the same if all their parts do.
    pub fn merged(&self, groups: &[Vec<u32>]) -> Self {
        self.map(|numbers| {
            let mut known = HashMap::default();
            let number = |rows: &Vec<u32>| match distinct(numbers, rows) {
                parts if parts.is_empty() => NO_DRAW,
                parts => {
                    let next = known.len() as u32;
                    *known.entry(parts).or_insert(next)
                }
            };
            groups.iter().map(number).collect()
        })
    }

    /// Of each result among `rows`, the first row.
    pub fn without_copies(&self, rows: &[u32]) -> Vec<u32> {
        let result = |row: u32| self.results[row as usize];
        if rows.is_sorted_by(|&left, &right| result(left) < result(right)) {
            return rows.to_vec();
        }
        rows.iter().copied().unique_by(|&row| result(row)).collect()
    }
}

/// The different numbers that some rows have, ascending.
pub(super) fn distinct(numbers: &[u32], rows: &[u32]) -> Vec<u32> {
    let own = rows.iter().map(|&row| numbers[row as usize]).filter(|&number| number != NO_DRAW);
    own.dedup().sorted_unstable().dedup().collect()
}

/// For each of `samples`, the first that has its method, its seed and its data.
fn streams(descent: &Descent, samples: &[u32]) -> Vec<u32> {
    let stage = |id: u32| descent.steps[descent.computations[id as usize].step as usize].0;
    let before_encoding = |&(mut input): &u32| {
        while stage(input) == "encode" {
            input = descent.inputs(input)[0];
        }
        input
    };
    let (mut firsts, mut known) = (HashMap::default(), HashMap::default());
    let mut first = |sample: u32| {
        let Some(computation) = descent.computations.get(sample as usize) else { return NO_DRAW };
        let inputs = descent.inputs(sample).iter().map(before_encoding).collect_vec();
        *firsts.entry((computation.stream, inputs)).or_insert(sample)
    };
    samples.iter().map(|&sample| *known.entry(sample).or_insert_with(|| first(sample))).collect()
}

/// For each step of the descent its position among those that draw, and those, without rows yet.
fn drawing_steps(descent: &Descent) -> (Vec<Option<usize>>, Vec<Draws>) {
    let mut is_seeded = vec![false; descent.steps.len()];
    let mut inputs = vec![BTreeSet::new(); descent.steps.len()];
    for (id, computation) in (0..).zip(&descent.computations) {
        let step_of = |&input: &u32| descent.computations[input as usize].step as usize;
        is_seeded[computation.step as usize] |= computation.is_seeded;
        inputs[computation.step as usize].extend(descent.inputs(id).iter().map(step_of));
    }
    let (mut positions, mut steps) = (Vec::new(), Vec::new());
    let mut upstreams: Vec<BTreeSet<usize>> = Vec::new();
    for ((&(stage, kind), is_seeded), inputs) in descent.steps.iter().zip(is_seeded).zip(inputs) {
        let behind = |input: usize| upstreams[input].iter().copied().chain(positions[input]);
        let upstream: BTreeSet<usize> = inputs.into_iter().flat_map(behind).collect();
        let (is_sample, is_data) = (stage == "sample", kind == DATA.name);
        positions.push((is_seeded || is_sample).then(|| {
            let (draws, families, streams) = Default::default();
            steps.push(Draws {
                is_sample,
                is_data,
                upstream: upstream.clone(),
                draws,
                families,
                streams,
            });
            steps.len() - 1
        }));
        upstreams.push(upstream);
    }
    (positions, steps)
}
