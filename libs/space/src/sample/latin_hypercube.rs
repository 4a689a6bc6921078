//! Latin hypercubes over the values that options have, kept valid and distinct.

use itertools::Itertools;
use knobwise_numeric::Random;
use knobwise_wording::message;

use super::{Sample, Sampler, Size, UNIT, pick};
use crate::error::Result;
use crate::projection::Effort;

/// How often an invalid or repeated row tries to trade one value with another row.
const TRADES: usize = 200;
/// Large samples share this many tries.
const ALL_TRADES: usize = 1_000_000;

impl Sampler<'_> {
    /// Each option's values, in order, are cut into as many equal slices as there are rows, and
    /// each slice gives one row its value.
    pub fn latin_hypercube(&self, size: Size, seed: u64) -> Result<Sample> {
        if self.is_weighted() {
            return self.weighted_hypercube(size, seed);
        }
        if self.has_ranges() {
            return self.draw_from(None, |listed| {
                listed.latin_hypercube(Size::rows(self.rows_for(size)?), seed)
            });
        }
        let wanted = self.counted_rows_for(size)?;
        let valid = self.projection.compiled(Effort::Full)?;
        let mut random = Random::new(seed, "latin-hypercube");
        let mut points = vec![Vec::with_capacity(self.positions().len()); wanted];
        for live in self.live_levels()? {
            // One offset for all slices makes the counts of any two values differ by at most one.
            let offset = random.below(live.len());
            let mut column =
                (0..wanted).map(|slice| live[(slice * live.len() + offset) / wanted]).collect_vec();
            random.shuffle(&mut column);
            points.iter_mut().zip(column).for_each(|(point, level)| point.push(level));
        }

        // Trades keep every column's values, and so the Latin property.
        let mut good = foldhash::HashSet::default();
        let mut is_good = points
            .iter()
            .map(|point| valid.contains(point) && good.insert(point.clone()))
            .collect_vec();
        let varying = self.varying_positions()?;
        for (bad, _) in itertools::iproduct!(0..wanted, 0..(ALL_TRADES / wanted).clamp(4, TRADES)) {
            if is_good[bad] {
                continue;
            }
            let (other, position) = (random.below(wanted), *pick(&varying, &mut random));
            let (mut mended, mut partner) = (points[bad].clone(), points[other].clone());
            std::mem::swap(&mut mended[position], &mut partner[position]);
            let is_new = |point: &Vec<u32>| valid.contains(point) && !good.contains(point);
            if mended != partner && (!is_good[other] || is_new(&partner)) {
                if is_good[other] {
                    good.remove(&points[other]);
                    good.insert(partner.clone());
                }
                is_good[bad] = valid.contains(&mended) && good.insert(mended.clone());
                (points[bad], points[other]) = (mended, partner);
            }
        }

        let mut rows = self.no_rows();
        let (kept, moved): (Vec<_>, Vec<_>) =
            points.iter().zip(is_good).partition(|&(_, is_good)| is_good);
        kept.iter().for_each(|(point, _)| _ = rows.insert(point));
        let step_costs = self.positions().map(|position| self.step_costs(position)).collect_vec();
        for (point, _) in &moved {
            let change = |position: usize, level: u32| {
                i64::from(step_costs[position][level.abs_diff(point[position]) as usize])
            };
            rows.insert(&self.projection.cheapest_row(valid, change));
        }
        if rows.len() < wanted {
            rows.fill_from(&self.random(size, seed)?.rows, wanted);
        }
        let note = message!(
            "{} of {wanted} points were invalid or repeated; each became the nearest valid configuration, or a random one if that was taken",
            moved.len()
        );
        Ok(Sample::from(rows).noting((!moved.is_empty()).then_some(note)))
    }

    /// What it costs to move an option by each number of levels.
    fn step_costs(&self, position: usize) -> Vec<u32> {
        let option = self.projection.option(position);
        let levels = u64::from(option.levels());
        let cost = |steps: u64| {
            (if option.is_numeric() { steps * UNIT / levels } else { steps.min(1) * UNIT }) as u32
        };
        (0..levels).map(cost).collect()
    }
}
