//! What each row of a table rests on.

use std::collections::BTreeSet;

use foldhash::HashMap;
use itertools::Itertools;
use knobwise_engine::{Descent, TABLE, Upstream};
use knobwise_frame::{Frame, NO_ROW, numbered};

use super::input::{Input, is_measurement};
use super::trail::{Content, Thread, Trail};
use super::{STATISTICS, strs};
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
    /// Of a derived table, a list for each row that a value is computed from. Rows with equal
    /// numbers in one of them share that row.
    pub bonds: Vec<Vec<u32>>,
    /// 0 for a row of a table behind which no step is known to draw, and else [`NO_DRAW`].
    pub untraced: Vec<u32>,
    /// If the metrics come from different tables of a join, the origins of each alone.
    pub by_metric: Vec<(String, Self)>,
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
        let (cells, untraced) = (vec![0; rows], vec![NO_DRAW; rows]);
        Self { results: (0..rows as u32).collect(), cells, untraced, ..Self::default() }
    }

    pub fn trace(
        input: &Input,
        members: &[Upstream],
        descent: &Descent,
        metrics: &[String],
    ) -> Self {
        if let Some(trail) = &input.trail {
            return Self::follow(trail, &input.frame, descent, metrics);
        }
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

        let drawn = members.iter().zip(&descent.members);
        let drawn = drawn.map(|(member, &own)| (!is_measurement(member)).then_some(own));
        let member_of_row = input.members.iter().map(|&member| member as u32).collect_vec();
        origins.steps = draws(descent, &drawn.collect_vec(), &member_of_row);
        let is_table = |member: &Upstream| [&TABLE, &STATISTICS].contains(&member.kind());
        let are_tables = members.iter().map(is_table).collect_vec();
        origins.with_untraced(|row| are_tables[input.members[row]])
    }

    /// `is_table` tells the rows that come from tables alone.
    fn with_untraced(mut self, is_table: impl Fn(usize) -> bool) -> Self {
        for (row, mark) in self.untraced.iter_mut().enumerate() {
            if is_table(row) && self.steps.iter().all(|step| step.draws[row] == NO_DRAW) {
                *mark = 0;
            }
        }
        self
    }

    /// Of the `metrics` of a derived table.
    fn follow(trail: &Trail, frame: &Frame, descent: &Descent, metrics: &[String]) -> Self {
        let computation = |path: &[u32]| {
            let input = |reader, &position: &u32| descent.inputs(reader)[position as usize];
            path[1..].iter().fold(descent.members[path[0] as usize], input)
        };
        let computations = trail.sources.iter().map(|it| computation(&it.path)).collect_vec();
        let drawn = trail.sources.iter().zip(&computations);
        let drawn = drawn.map(|(it, &own)| (it.content != Content::Measurements).then_some(own));
        let (drawn, basis) = (drawn.collect_vec(), trail.of_columns(strs(metrics)));

        let mut origins = Self::separate(frame.rows());
        for thread in basis.iter().map(|&thread| &trail.threads[thread]) {
            let sources = thread.sources.listed();
            let cell = |&source: &u32| computations.get(source as usize).copied();
            origins.cells = numbered(origins.cells.iter().zip(sources.iter().map(cell))).0;
            origins.bonds.push(source_rows(trail, thread, &computations));
            let mut own = draws(descent, &drawn, &sources);
            if own.iter().any(|step| step.draws.iter().any(|&draw| draw != NO_DRAW)) {
                let shifted = |upstream: &usize| upstream + origins.steps.len();
                own.iter_mut()
                    .for_each(|it| it.upstream = it.upstream.iter().map(shifted).collect());
                origins.steps.extend(own);
            }
        }
        // Rows that rest on the same are copies only if they show the same.
        let is_repeated = |bond: &Vec<u32>| !bond.is_sorted_by(|left, right| left < right);
        if origins.bonds.iter().all(is_repeated) {
            let present = metrics.iter().filter(|metric| frame.has(metric)).unique();
            let values = frame.codes(&present.map(String::as_str).collect_vec());
            let values = values.map_or_else(|_| vec![0; frame.rows()], |(codes, _)| codes);
            let split = |codes: Vec<u32>, bond: &Vec<u32>| numbered(codes.iter().zip(bond)).0;
            origins.results = origins.bonds.iter().fold(values, split);
        }
        if !origins.bonds.iter().any(is_repeated) {
            origins.bonds.clear();
        }
        if !metrics.iter().map(|metric| trail.of_column(metric)).all_equal() {
            let alone = |metric: &String| {
                (metric.clone(), Self::follow(trail, frame, descent, std::slice::from_ref(metric)))
            };
            origins.by_metric = metrics.iter().map(alone).collect();
        }
        let is_table = |content| matches!(content, Content::Table | Content::Statistics);
        origins.with_untraced(|row| trail.contents(&basis, row).all(is_table))
    }

    /// Those of one of the metrics alone.
    pub fn of_metric(&self, metric: &str) -> Option<&Self> {
        self.by_metric.iter().find(|(name, _)| name == metric).map(|(_, origins)| origins)
    }

    fn map(&self, change: &dyn Fn(&[u32]) -> Vec<u32>) -> Self {
        let step = |step: &Draws| Draws {
            draws: change(&step.draws),
            families: change(&step.families),
            streams: change(&step.streams),
            upstream: step.upstream.clone(),
            ..*step
        };
        Self {
            results: change(&self.results),
            cells: change(&self.cells),
            steps: self.steps.iter().map(step).collect(),
            bonds: self.bonds.iter().map(|bond| change(bond)).collect(),
            untraced: change(&self.untraced),
            by_metric: self.by_metric.iter().map(|it| (it.0.clone(), it.1.map(change))).collect(),
        }
    }

    pub fn take(&self, rows: &[u32]) -> Self {
        self.map(&|numbers| rows.iter().map(|&row| numbers[row as usize]).collect())
    }

    /// A row for each group. Two means rest on the same if all their parts do.
    pub fn merged(&self, groups: &[Vec<u32>]) -> Self {
        self.map(&|numbers| {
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
        if rises(&self.results, rows) {
            return rows.to_vec();
        }
        rows.iter().copied().unique_by(|&row| self.results[row as usize]).collect()
    }
}

/// A quick proof that no two of `rows` have the same number, which mostly succeeds if that is so.
pub(super) fn rises(numbers: &[u32], rows: &[u32]) -> bool {
    rows.is_sorted_by(|&left, &right| numbers[left as usize] < numbers[right as usize])
}

/// Equal for the rows that `thread` leads to one result or run, and [`NO_DRAW`] where it ends.
fn source_rows(trail: &Trail, thread: &Thread, computations: &[u32]) -> Vec<u32> {
    #[derive(Clone, Copy, PartialEq, Eq, Hash)]
    enum Row {
        Run(u128),
        Result { computation: u32, row: u32 },
        Failed(u32),
    }
    let row = |(&position, &row): (&u32, &u32)| {
        let source = trail.sources.get(position as usize)?;
        Some(match source.runs.get(row as usize) {
            Some(&run) => Row::Run(run),
            None if source.content == Content::Absent => Row::Failed(position),
            None => Row::Result { computation: computations[position as usize], row },
        })
    };
    let sources = thread.sources.listed();
    let (numbers, _) = numbered(sources.iter().zip(&*thread.rows.listed()).map(row));
    let or_none = |(number, &source)| if source == NO_ROW { NO_DRAW } else { number };
    numbers.into_iter().zip(&*sources).map(or_none).collect()
}

/// The steps that draw. Each row is from one of some cells, of which `computations` has those that
/// are no measurements.
fn draws(descent: &Descent, computations: &[Option<u32>], cell_of_row: &[u32]) -> Vec<Draws> {
    let (positions, mut steps) = drawing_steps(descent);
    let mut by_cell = vec![vec![NO_DRAW; computations.len()]; steps.len()];
    let mut pending = Vec::new();
    for (cell, computation) in computations.iter().enumerate() {
        pending.extend(*computation);
        while let Some(computation) = pending.pop() {
            if let Some(step) = positions[descent.computations[computation as usize].step as usize]
            {
                by_cell[step][cell] = computation;
            }
            pending.extend(descent.inputs(computation));
        }
    }
    for (step, draws) in steps.iter_mut().zip(by_cell) {
        let draw = |&cell: &u32| draws.get(cell as usize).copied().unwrap_or(NO_DRAW);
        step.draws = cell_of_row.iter().map(draw).collect();
        let family = |&draw: &u32| descent.computations.get(draw as usize).map(|it| it.family);
        step.families = step.draws.iter().map(|draw| family(draw).unwrap_or(NO_DRAW)).collect();
        step.streams = match step.is_sample {
            true => streams(descent, &step.draws),
            false => step.draws.clone(),
        };
    }
    steps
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
