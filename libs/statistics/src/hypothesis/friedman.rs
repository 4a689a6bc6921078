use super::{NO_DIFFERENCE, Test, needs_two_groups};
use crate::Undefined;
use crate::distributions::chi_squared_tail;
use crate::ranks::{Ranked, cube_less_self};
use crate::summary::squares;

/// Whether treatments differ within blocks, each of which holds one value of every treatment:
/// Q, corrected for ties, against χ².
pub fn friedman(blocks: &[Vec<f64>]) -> Result<Test, Undefined> {
    let first = blocks.first().ok_or(Undefined("no observation has a partner in every group"))?;
    needs_two_groups(first.len())?;
    let treatments = first.len() as f64;
    let mut rank_sums = vec![0.0; first.len()];
    let mut total_squares = 0.0;
    for block in blocks {
        let ranked = Ranked::new(block);
        rank_sums.iter_mut().zip(ranked.ranks).for_each(|(sum, rank)| *sum += rank);
        total_squares += (cube_less_self(treatments) - ranked.ties) / 12.0;
    }
    if total_squares == 0.0 {
        return Ok(NO_DIFFERENCE);
    }
    let statistic = (treatments - 1.0) * squares(&rank_sums) / total_squares;
    Ok(Test { statistic, p: chi_squared_tail(statistic, treatments - 1.0) })
}
