//! Copies and shared draws in a table whose past is not known: a file, or what a gather gave.

use anyhow::Result;
use foldhash::HashMap;
use itertools::Itertools;
use knobwise_statistics::Observations;

use super::average::counts_repetitions;
use super::origins::{Draws, NO_DRAW};
use super::roles::{Role, is_seed, roles};
use super::{Design, Selection, observed, strs};

impl Selection {
    /// Reads from the columns of untraced rows what [`super::Origins::trace`] reads from a study.
    pub(super) fn with_inferred_origins(
        mut self,
        design: Design,
        is_contest: bool,
    ) -> Result<Self> {
        for (metric, origins) in std::mem::take(&mut self.origins.by_metric) {
            let design = Design { metrics: std::slice::from_ref(&metric), ..design };
            let alone =
                Self { origins, ..self.clone() }.with_inferred_origins(design, is_contest)?;
            self.origins.by_metric.push((metric, alone.origins));
        }
        let rows = self.origins.untraced.iter().positions(|&mark| mark != NO_DRAW);
        let rows = rows.map(|row| row as u32).collect_vec();
        if rows.len() == self.frame.rows() {
            return self.inferred(design, is_contest);
        } else if rows.is_empty() {
            return Ok(self);
        }

        // A file that is stacked with a step.
        let mut own = self.take(&rows);
        own.origins.steps.clear();
        let Self { origins: own, inferred_keys, .. } = own.inferred(design, is_contest)?;
        let origins = &mut self.origins;
        let first_cell = origins.cells.iter().max().map_or(0, |last| last + 1);
        let mut places = vec![None; origins.cells.len()];
        for (place, &row) in rows.iter().enumerate() {
            origins.results[row as usize] = own.results[place];
            origins.cells[row as usize] = first_cell + own.cells[place];
            places[row as usize] = Some(place);
        }
        let spread =
            |own: &[u32]| places.iter().map(|it| it.map_or(NO_DRAW, |it| own[it])).collect();
        let step = |step: &Draws| Draws::of_samples(spread(&step.draws), spread(&step.streams));
        origins.steps.extend(own.steps.iter().map(step));
        Ok(Self { inferred_keys, ..self })
    }

    fn inferred(mut self, design: Design, is_contest: bool) -> Result<Self> {
        let names = self.frame.names().into_iter().map(String::from);
        let is_used = |name: &String| {
            !self.known.computed.contains_key(name) || design.grouping().contains(name)
        };
        let names = names.filter(is_used).collect_vec();
        let is_repetition = |name: &String| is_seed(name) || counts_repetitions(name);
        if !names.iter().any(is_repetition) && !roles(&self.frame, &names)?.contains(&Role::Learner)
        {
            return Ok(self);
        }
        let grouping = design.grouping();
        let mut keyed = self.clone();
        let seeds = names.iter().filter(|name| is_seed(name) && !design.metrics.contains(name));
        keyed.keys.extend(seeds.cloned());
        keyed.complete_keys(&grouping, &[], design.metrics)?;
        let keys = names.into_iter().filter(|name| keyed.keys.contains(name)).collect_vec();
        let varying = keyed.varying_keys(&grouping)?;

        for column in varying.iter().filter(|name| is_repetition(name)) {
            let others = keys.iter().filter(|key| *key != column).cloned().collect_vec();
            for cases in [&grouping, &others] {
                self.find_copies(design, cases, is_seed(column), is_contest)?;
            }
        }
        if self.frame.count_groups(&strs(&keys))? == self.frame.rows() {
            self.find_draws(design, &keys, &varying)?;
        }
        self.inferred_keys = varying;
        Ok(self)
    }

    /// Marks the copies in each treatment whose rows are equal wherever they agree in `cases`.
    /// Counts and rounded numbers are often equal by chance, so that alone proves nothing.
    fn find_copies(
        &mut self,
        design: Design,
        cases: &[String],
        has_seeds: bool,
        is_contest: bool,
    ) -> Result<()> {
        let Some(metric) = design.metrics.first() else { return Ok(()) };
        let (numbers, (case_of_row, _)) = (self.numbers(metric)?, self.codes(cases)?);
        let is_constant = |rows: &Vec<u32>| {
            let mut firsts = HashMap::default();
            let mut own = rows.iter().filter_map(|&row| Some((row, numbers[row as usize]?)));
            own.all(|(row, value)| {
                *firsts.entry(case_of_row[row as usize]).or_insert(value) == value
            })
        };
        for block in self.blocks(design)?.iter().filter(|block| block.iter().any(is_constant)) {
            let by_case = |rows: &Vec<u32>| {
                let rows = rows.iter().copied().filter(|&row| numbers[row as usize].is_some());
                let groups = rows.into_group_map_by(|&row| case_of_row[row as usize]);
                let repeated = groups.into_values().filter(|rows| rows.len() > 1).sorted();
                repeated.filter_map(|rows| Some((observed(&numbers, &rows)?, rows))).collect_vec()
            };
            let treatments = block.iter().map(by_case).collect_vec();
            let noise = treatments.iter().flatten().filter_map(|(own, _)| Noise::of(own));
            let noise = noise.filter(|_| is_contest).collect_vec();
            let is_unlikely = |value: f64| {
                value.fract() != 0.0
                    && ((has_seeds && format!("{value:.5e}").parse() != Ok(value))
                        || noise.iter().any(|noise| noise.would_show_in(value)))
            };
            for (rows, cases) in block.iter().zip(&treatments) {
                if is_constant(rows) && cases.iter().any(|(own, _)| is_unlikely(own.min())) {
                    for (_, rows) in cases {
                        let first = self.origins.results[rows[0] as usize];
                        rows.iter().for_each(|&row| self.origins.results[row as usize] = first);
                    }
                }
            }
        }
        Ok(())
    }

    /// Each seed that is not a learner's may be that of the samples. `varying` are those of `keys`
    /// that vary inside a treatment.
    fn find_draws(&mut self, design: Design, keys: &[String], varying: &[String]) -> Result<()> {
        let roles = roles(&self.frame, keys)?;
        let columns = keys.iter().zip(roles).filter(|&(key, role)| match role {
            Role::Sampler | Role::Size => true,
            Role::Case => !design.treatments.contains(key) || is_seed(key),
            Role::Learner => false,
        });
        let columns = columns.collect_vec();
        if columns.iter().all(|&(key, role)| role == Role::Case && !is_seed(key)) {
            return Ok(());
        }
        let has_seeds = keys.iter().any(|key| is_seed(key));
        let seeds = columns.iter().map(|&(key, _)| key);
        let seeds = seeds.filter(|key| is_seed(key) && varying.contains(key)).collect_vec();
        for own in 0..seeds.len().max(1) {
            let codes = |with_size: bool| {
                let kept = columns.iter().filter(|&&(key, role)| {
                    (with_size || role != Role::Size)
                        && (!seeds.contains(&key) || seeds[own] == key)
                });
                let (codes, _) = self.codes(&kept.map(|&(key, _)| key.clone()).collect_vec())?;
                anyhow::Ok(codes.into_iter().map(|code| code as u32).collect_vec())
            };
            let samples = Draws::of_samples(codes(true)?, codes(!has_seeds)?);
            self.origins.steps.push(samples);
        }
        self.origins.cells = (0..self.frame.rows() as u32).collect();
        Ok(())
    }
}

/// Of repetitions that mostly differ, and so are rarely equal by chance.
#[derive(Clone, Copy)]
struct Noise {
    /// Their standard deviation over their mean.
    relative: f64,
    /// The last decimal place that any of them has.
    step: f64,
}

impl Noise {
    fn of(repetitions: &Observations) -> Option<Self> {
        let distinct = repetitions.values().iter().dedup().collect_vec();
        if distinct.len() <= 2.max(repetitions.count() / 2) {
            return None;
        }
        let places = |value: &f64| value.to_string().split_once('.').map_or(0, |it| it.1.len());
        let step = 0.1_f64.powi(distinct.into_iter().map(places).max()? as i32);
        Some(Self { relative: repetitions.deviation()? / repetitions.mean().abs(), step })
    }

    fn would_show_in(self, value: f64) -> bool {
        self.relative * value.abs() > self.step
    }
}
