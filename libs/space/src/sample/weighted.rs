//! Random rows and Latin hypercubes where not all rows are equally likely: a range may have a log
//! scale, and an option that is active must not make its condition more likely.

use itertools::Itertools;
use knobwise_numeric::Random;
use knobwise_wording::message;

use super::size::too_few;
use super::{Sample, Sampler, Size};
use crate::Configurations;
use crate::error::{Result, refuse};
use crate::projection::Effort;

const BATCH: usize = 64;
/// After so many repeated rows in a row, the rest comes from the list of all.
const MOST_REPEATS: usize = 2000;
/// The invalid rows that may be drawn: so many, and [`MISSES_PER_ROW`] more for each valid one.
const MOST_MISSES: usize = 1_000_000;
const MISSES_PER_ROW: usize = 10_000;
/// How often the invalid rows of a hypercube try to trade a value with another row.
const ROUNDS: usize = 200;

impl Sampler<'_> {
    pub(super) fn is_weighted(&self) -> bool {
        self.space().rows.is_none() && (self.has_ranges() || self.space().has_conditions())
    }

    /// As if each option were drawn evenly on its scale until the row is valid and new.
    pub(super) fn weighted_random(&self, size: Size, seed: u64) -> Result<Sample> {
        let (wanted, space) = (self.rows_for(size)?, self.space());
        // Only a whole row shows whether it passes the tests that are more than a bound.
        let is_tested = !space.tested_wires(&space.all_options()).is_empty();
        let options = if is_tested { space.all_options() } else { self.projection.options.clone() };
        let pieces = space.pieces();
        let piece = |position: usize, level| {
            let option = options[position] as usize;
            (&space.options()[option], pieces.piece(space, option, level))
        };
        let projection = pieces.space.project(&options);
        let draw = projection.compiled(Effort::Full)?.drawer(|position, level| {
            let (option, (first, last)) = piece(position, level);
            option.chance(first, last)
        });

        let mut random = Random::new(seed, "sample");
        let (mut rows, mut row) = (self.no_rows(), vec![0; options.len()]);
        let (mut repeats, mut misses) = (0, 0);
        while repeats < MOST_REPEATS {
            let mut batch = Configurations::new(options.clone());
            for _ in 0..BATCH {
                draw(&mut row, &mut random);
                for (position, level) in row.iter_mut().enumerate() {
                    let (option, (first, last)) = piece(position, *level);
                    *level = option.level_at(random.unit(), first, last);
                }
                batch.push(&row);
            }
            let broken = if is_tested { space.broken_rules(&batch) } else { vec![None; BATCH] };
            for (row, broken) in batch.project(&self.projection.options).iter().zip(broken) {
                match broken {
                    Some(rule) if misses > MOST_MISSES + MISSES_PER_ROW * rows.len() => refuse!(
                        "only {} of {misses} random configurations were valid, as they break rules such as that {rule}", rows.len();
                        "narrow the ranges, or loosen the constraints"
                    ),
                    Some(_) => misses += 1,
                    None if !rows.insert(row) => repeats += 1,
                    None if rows.len() == wanted => return Ok(rows.into()),
                    None => repeats = 0,
                }
            }
        }
        let all = self.projection.all()?;
        let mut order = (0..all.len() as u32).collect_vec();
        random.shuffle(&mut order);
        rows.fill_from(&all.take(&order), wanted);
        if rows.len() < wanted { Err(too_few(size, rows.len())) } else { Ok(rows.into()) }
    }

    /// Each option's scale is cut into as many equal slices as there are rows.
    pub(super) fn weighted_hypercube(&self, size: Size, seed: u64) -> Result<Sample> {
        let (wanted, mut random) = (self.rows_for(size)?, Random::new(seed, "latin-hypercube"));
        let mut points = vec![Vec::new(); wanted];
        for (position, live) in self.live_levels()?.into_iter().enumerate() {
            let option = self.projection.option(position);
            let on = &live[usize::from(live.len() > 1 && Some(live[0]) == option.gap())..];
            let offset = random.below(on.len());
            let level = |slice: usize| match option.range() {
                Some(_) if on.len() > 3 => option.level_at(
                    (slice as f64 + random.unit()) / wanted as f64,
                    on[0],
                    on[on.len() - 1],
                ),
                _ => on[(slice * on.len() + offset) / wanted],
            };
            let mut column = (0..wanted).map(level).collect_vec();
            random.shuffle(&mut column);
            points.iter_mut().zip(column).for_each(|(point, level)| point.push(level));
        }

        // Trades keep every column's values, and so the Latin property.
        let mut rows = self.realised(&points)?;
        for _ in 0..ROUNDS.min(1 + MOST_MISSES / wanted) {
            let mut order = (0..wanted).collect_vec();
            random.shuffle(&mut order);
            let pairs =
                order.into_iter().tuples().filter(|&(a, b)| rows[a].is_none() || rows[b].is_none());
            let (pairs, mut traded) = (pairs.collect_vec(), Vec::new());
            for &(a, b) in &pairs {
                let (mut first, mut second) = (points[a].clone(), points[b].clone());
                let position = random.below(first.len());
                std::mem::swap(&mut first[position], &mut second[position]);
                traded.extend([first, second]);
            }
            let outcomes = self.realised(&traded)?.into_iter().zip(traded).tuples();
            for ((a, b), (first, second)) in pairs.into_iter().zip(outcomes) {
                let valid = |pair: [&Option<Vec<u32>>; 2]| pair.into_iter().flatten().count();
                if valid([&first.0, &second.0]) >= valid([&rows[a], &rows[b]]) {
                    ((rows[a], points[a]), (rows[b], points[b])) = (first, second);
                }
            }
        }

        let mut distinct = self.no_rows();
        rows.iter().flatten().for_each(|row| _ = distinct.insert(row));
        let lost = wanted - distinct.len();
        if lost > 0 {
            distinct.fill_from(&self.random(size, seed)?.rows, wanted);
        }
        let note = message!(
            "{lost} of {wanted} points were invalid or repeated, and each became a random configuration"
        );
        Ok(Sample::from(distinct).noting((lost > 0).then_some(note)))
    }

    /// For each point, its row without the values of inactive options, if that is valid.
    fn realised(&self, points: &[Vec<u32>]) -> Result<Vec<Option<Vec<u32>>>> {
        let mut rows = Configurations::new(self.projection.options.clone());
        points.iter().for_each(|point| rows.push(point));
        let (rows, mut realised) = (self.space().deactivated(&rows), vec![None; points.len()]);
        for row in self.valid(&rows)? {
            realised[row as usize] = Some(rows.row(row as usize).to_vec());
        }
        Ok(realised)
    }
}
