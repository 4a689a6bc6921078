//! The levels that valid configurations have.

use super::Space;
use crate::error::Result;
use crate::logic::Phase;
use crate::projection::Effort;
use crate::{ConfigOption, Error};

/// So many levels stand for all those of a range.
const OF_A_RANGE: usize = 257;

impl Space {
    /// For each option, the ascending levels that some valid configuration has, or all levels if
    /// the model is too hard to tell. A range that is not a table's has only some, from end to end.
    pub fn live_levels(&self) -> &[Vec<u32>] {
        let of_option = |option: &ConfigOption| match (option.range(), option.scale_ends()) {
            (Some(_), (first, last)) => {
                option.gap().into_iter().chain(option.spread(OF_A_RANGE, first, last)).collect()
            }
            (None, _) => (0..option.levels()).collect(),
        };
        let all = || self.options.iter().map(of_option).collect();
        self.exact_live_levels().unwrap_or_else(|_| self.memo.all_levels.get_or_init(all))
    }

    pub(crate) fn exact_live_levels(&self) -> Result<&[Vec<u32>]> {
        let known = self.memo.live_levels.get_or_init(|| self.find_live_levels());
        known.as_deref().map_err(Error::clone)
    }

    fn find_live_levels(&self) -> Result<Vec<Vec<u32>>> {
        if self.has_ranges() {
            let pieces = self.pieces();
            let of_option = |(index, live): (usize, &Vec<u32>)| match self.options[index].range() {
                Some(_) if self.rows.is_none() => self.representatives(index, OF_A_RANGE, true),
                _ => Ok(live.iter().map(|&level| pieces.original(index, level)).collect()),
            };
            let live = pieces.space.exact_live_levels()?;
            return live[..self.options.len()].iter().enumerate().map(of_option).collect();
        }
        let mut seen: Vec<Vec<bool>> =
            self.options.iter().map(|option| vec![false; option.levels() as usize]).collect();
        let mut see = |option: usize, level: u32| seen[option][level as usize] = true;
        let whole = self.project(&self.all_options());
        if let Some(rows) = &self.rows {
            rows.iter()
                .flat_map(|row| row.iter().enumerate())
                .for_each(|(option, &level)| see(option, level));
        } else if let Ok(valid) = whole.any_compiled(Effort::Quick) {
            valid.for_each_level(see);
        } else {
            whole.solver(Phase::Random(0)).see_all_levels(&mut seen)?;
        }
        let live = |seen: &Vec<bool>| {
            (0..seen.len() as u32).filter(|&level| seen[level as usize]).collect()
        };
        Ok(seen.iter().map(live).collect())
    }
}
