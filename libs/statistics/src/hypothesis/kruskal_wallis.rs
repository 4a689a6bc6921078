use super::{NO_DIFFERENCE, Test, needs_two_groups};
use crate::distributions::chi_squared_tail;
use crate::ranks::{Ranked, cube_less_self};
use crate::{Observations, Undefined, mean};

/// Whether independent groups differ in location: H, corrected for ties, against χ².
pub fn kruskal_wallis(groups: &[Observations]) -> Result<Test, Undefined> {
    needs_two_groups(groups.len())?;
    let pooled: Vec<f64> = groups.iter().flat_map(Observations::values).copied().collect();
    let ranked = Ranked::new(&pooled);
    let count = pooled.len() as f64;
    let total_squares = (cube_less_self(count) - ranked.ties) / 12.0;
    if total_squares == 0.0 {
        return Ok(NO_DIFFERENCE);
    }
    let mut rest = ranked.ranks.as_slice();
    let mut between = 0.0;
    for group in groups {
        let (ranks, later) = rest.split_at(group.count());
        let shift = mean(ranks) - (count + 1.0) / 2.0;
        between += ranks.len() as f64 * shift * shift;
        rest = later;
    }
    let statistic = (count - 1.0) * between / total_squares;
    Ok(Test { statistic, p: chi_squared_tail(statistic, (groups.len() - 1) as f64) })
}
