//! Which rows are independent observations.
//!
//! Rows that rest on one draw, such as one sample, share its luck, so they are one observation.
//! A draw that all treatments have alike and that is never repeated is a given, like the data.

use anyhow::Result;
use foldhash::HashMap;
use itertools::Itertools;
use knobwise_statistics::{Observations, mean};
use knobwise_wording::{self as wording, Message, message};
use petgraph::unionfind::UnionFind;

use super::origins::{Draws, NO_DRAW, distinct, rises};
use super::{Design, Selection, strs};

/// For each row of a table.
pub(crate) struct Independence {
    /// The first row of its observation.
    pub firsts: Vec<u32>,
    /// The first row of its treatment that shows the same result.
    pub originals: Vec<u32>,
}

impl Independence {
    pub fn is_first(&self, row: u32) -> bool {
        self.firsts[row as usize] == row
    }

    pub fn is_original(&self, row: u32) -> bool {
        self.originals[row as usize] == row
    }

    /// Whether each row is an observation.
    pub fn are_rows(&self) -> bool {
        (0..self.firsts.len() as u32).all(|row| self.is_first(row))
    }

    /// The rows of each observation, without copies.
    pub(super) fn groups(&self) -> Vec<Vec<u32>> {
        let mut groups = vec![Vec::new(); self.firsts.len()];
        for row in (0..self.firsts.len() as u32).filter(|&row| self.is_original(row)) {
            groups[self.firsts[row as usize] as usize].push(row);
        }
        groups.retain(|rows| !rows.is_empty());
        groups
    }

    /// Each observation's mean in its first row, and nothing in its others.
    pub fn means(&self, numbers: &[Option<f64>]) -> Vec<Option<f64>> {
        if self.are_rows() {
            return numbers.to_vec();
        }
        let mut means = vec![None; numbers.len()];
        for rows in self.groups() {
            means[rows[0] as usize] = super::observed(numbers, &rows).map(|own| own.mean());
        }
        means
    }
}

impl Selection {
    /// The rows of each treatment of each block.
    pub(super) fn blocks(&self, design: Design) -> Result<Vec<Vec<Vec<u32>>>> {
        let (block_of_row, count) = self.codes(design.blocks)?;
        let mut blocks = vec![Vec::new(); count];
        for rows in self.frame.groups(&strs(&design.grouping()))? {
            blocks[block_of_row[rows[0] as usize]].push(rows);
        }
        Ok(blocks)
    }

    pub(crate) fn independence(&self, design: Design) -> Result<Independence> {
        // Each row's first metric that has a value stands for it.
        let mut values = vec![design.metrics.is_empty().then_some(0.0); self.frame.rows()];
        for metric in design.metrics {
            values.iter_mut().zip(self.numbers(metric)?).for_each(|(own, new)| *own = own.or(new));
        }
        let mut firsts = (0..values.len() as u32).collect_vec();
        let mut originals = firsts.clone();
        for mut block in self.blocks(design)? {
            for rows in &mut block {
                let mut known = HashMap::default();
                if !rises(&self.origins.results, rows) {
                    for &row in rows.iter() {
                        let result = self.origins.results[row as usize];
                        originals[row as usize] = *known.entry(result).or_insert(row);
                    }
                }
                rows.retain(|&row| {
                    originals[row as usize] == row && values[row as usize].is_some()
                });
            }
            block.retain(|rows| !rows.is_empty());
            let steps = self.deciding_steps(&block, &values);
            for rows in block.iter().filter(|_| !steps.is_empty()) {
                self.join_rows(rows, &steps, &mut firsts);
            }
            self.join_bonded(&block, &values, &mut firsts);
        }
        let firsts = originals.iter().map(|&original| firsts[original as usize]).collect();
        Ok(Independence { firsts, originals })
    }

    /// The steps whose draws may be the observations of a block, the least certain first.
    fn deciding_steps(&self, block: &[Vec<u32>], values: &[Option<f64>]) -> Vec<&Draws> {
        let steps = &self.origins.steps;
        let (mut binding, mut own) = (Vec::new(), Vec::new());
        for (position, step) in steps.iter().enumerate() {
            let draws = block.iter().map(|rows| distinct(&step.draws, rows)).collect_vec();
            let is_repeated = block.iter().zip(&draws).any(|(rows, draws)| {
                draws.len() > if step.is_sample { 1 } else { distinct(&step.families, rows).len() }
            });
            let is_own = !draws.iter().all_equal() && (is_repeated || !step.is_data);
            binding.extend((is_own || is_repeated).then_some(position));
            own.extend(is_own.then_some(position));
        }
        let outermost = |among: &[usize]| {
            let is_outermost =
                |&&step: &&usize| !among.iter().any(|it| steps[step].upstream.contains(it));
            among.iter().filter(is_outermost).copied().collect_vec()
        };
        // A seed on another branch does not draw again what the treatments differ in.
        let compared = outermost(&own);
        let redraws = |&step: &usize| {
            let is_behind = |&own: &usize| own == step || steps[own].upstream.contains(&step);
            compared.is_empty() || compared.iter().any(is_behind)
        };
        let deciding = outermost(&binding).into_iter().filter(redraws);
        let mut deciding = deciding.map(|step| &steps[step]).collect_vec();
        if deciding.len() > 1 {
            let doubt =
                |step| block.iter().map(|rows| uncertainty(step, rows, values)).sum::<f64>();
            deciding.sort_by(|left, right| doubt(right).total_cmp(&doubt(left)));
        }
        deciding
    }

    /// Joins the rows of one treatment that rest on one draw.
    fn join_rows(&self, rows: &[u32], steps: &[&Draws], firsts: &mut [u32]) {
        if steps.iter().all(|step| rises(&step.streams, rows)) {
            return;
        }
        let is_single = |step: &&&Draws| distinct(&step.streams, rows).len() < 2;
        let steps = steps.iter().sorted_by_key(is_single).collect_vec();
        let (mut known, mut places) = (HashMap::default(), HashMap::default());
        for &row in rows {
            let draws = steps.iter().map(|step| step.streams[row as usize]);
            let Some(draw) = draws.enumerate().find(|&(_, draw)| draw != NO_DRAW) else { continue };
            // The subgroups of a cell are one outcome. Its configurations or options are not, so
            // each is joined only with its like in other cells.
            let place = places.entry(self.origins.cells[row as usize]).or_insert(0);
            *place += usize::from(self.known.row_key.is_none());
            firsts[row as usize] = *known.entry((draw, *place)).or_insert(row);
        }
    }

    /// Joins the rows of each treatment that are computed from one row. Of the tables of a join,
    /// the one that leaves the mean least certain decides.
    fn join_bonded(&self, block: &[Vec<u32>], values: &[Option<f64>], firsts: &mut [u32]) {
        let differs = |bond: &&Vec<u32>| !block.iter().map(|rows| distinct(bond, rows)).all_equal();
        let (own, shared): (Vec<_>, Vec<_>) = self.origins.bonds.iter().partition(differs);
        for rows in block.iter().filter(|_| !self.origins.bonds.is_empty()) {
            let joined = |bonds: &[&Vec<u32>]| {
                let used = bonds.iter().filter(|bond| !distinct(bond, rows).is_empty());
                used.map(|bond| joined_by(bond, rows, firsts)).collect_vec()
            };
            // A single row is a given, unless the treatments differ in nothing else.
            let is_repeated = |classes: &Vec<u32>| !classes.iter().all_equal();
            let mut ways = joined(&own);
            // If all values are equal, the rows of the other tables have added nothing.
            let is_constant = rows.iter().map(|&row| values[row as usize]).all_equal();
            if is_constant && !ways.iter().all(is_repeated) {
                ways.retain(|classes| !is_repeated(classes));
            }
            if ways.is_empty() || ways.iter().any(is_repeated) {
                ways.extend(joined(&shared));
            }
            if ways.iter().any(is_repeated) {
                ways.retain(is_repeated);
            }
            let doubt = |classes: &Vec<u32>| {
                variance_of_mean(
                    classes.iter().zip(rows).map(|(&it, &row)| (it, values[row as usize])),
                )
            };
            let chosen =
                ways.into_iter().max_by(|left, right| doubt(left).total_cmp(&doubt(right)));
            rows.iter()
                .zip(chosen.unwrap_or_default())
                .for_each(|(&row, first)| firsts[row as usize] = first);
        }
    }

    /// Names the columns in which the rows of one observation differ, if any has several.
    pub(crate) fn note_on_joined(&self, firsts: &[u32], counted: &str) -> Result<Option<Message>> {
        let joined = (0..).zip(firsts).filter(|(row, first)| row != *first).collect_vec();
        if joined.is_empty() {
            return Ok(None);
        }
        let mut columns = Vec::new();
        let names = self.frame.names();
        let keys = self.keys.iter().chain(&self.inferred_keys).unique();
        for key in keys.filter(|key| names.contains(&key.as_str())) {
            let values = self.frame.values(key)?;
            let differs = |&(row, &first): &(u32, &u32)| {
                values.get(row as usize) != values.get(first as usize)
            };
            columns.extend(joined.iter().any(differs).then_some(key));
        }
        Ok(Some(match &columns[..] {
            [] => message!("{} rows are not independent of others, and {counted}", joined.len()),
            _ => message!(
                "rows that are not independent across {} {counted}",
                wording::listed(columns)
            ),
        }))
    }
}

/// For each of `rows`, the first of them that it is tied to through `firsts` or `bond`.
fn joined_by(bond: &[u32], rows: &[u32], firsts: &[u32]) -> Vec<u32> {
    let mut sets = UnionFind::new(rows.len());
    for numbers in [firsts, bond] {
        let mut known = HashMap::default();
        for (place, &row) in rows.iter().enumerate().filter(|it| numbers[*it.1 as usize] != NO_DRAW)
        {
            sets.union(place, *known.entry(numbers[row as usize]).or_insert(place));
        }
    }
    let mut of_sets = vec![None; rows.len()];
    let first = |(set, &row): (usize, &u32)| *of_sets[set].get_or_insert(row);
    sets.into_labeling().into_iter().zip(rows).map(first).collect()
}

/// The variance of a treatment's mean if the draws of this step are its observations.
fn uncertainty(step: &Draws, rows: &[u32], values: &[Option<f64>]) -> f64 {
    variance_of_mean(rows.iter().map(|&row| (step.streams[row as usize], values[row as usize])))
}

/// Values with one number are one observation.
fn variance_of_mean(values: impl Iterator<Item = (u32, Option<f64>)>) -> f64 {
    let grouped = values.filter_map(|(number, value)| Some((number, value?))).into_group_map();
    let means = Observations::new(grouped.values().map(|own| mean(own)).collect());
    means.and_then(|means| Some(means.deviation()?.powi(2) / means.count() as f64)).unwrap_or(0.0)
}
