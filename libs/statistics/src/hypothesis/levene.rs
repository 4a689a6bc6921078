use super::{NO_DIFFERENCE, Test, needs_two_groups};
use crate::distributions::f_tail;
use crate::summary::{squares, sum};
use crate::{Centre, Observations, ROUNDING, Undefined, mean};

/// Whether groups differ in spread: an analysis of variance of each value's distance from its
/// group's centre. With the median, this is Brown and Forsythe's form.
pub fn levene(groups: &[Observations], centre: Centre) -> Result<Test, Undefined> {
    needs_two_groups(groups.len())?;
    if groups.iter().any(|group| group.count() < 2) {
        return Err(Undefined("a group with one observation has no spread"));
    }
    let distances: Vec<Vec<f64>> = (groups.iter())
        .map(|group| {
            let middle = centre.of(group);
            group.values().iter().map(|value| (value - middle).abs()).collect()
        })
        .collect();
    let pooled = distances.concat();
    let overall = mean(&pooled);
    let within = sum(distances.iter().map(|group| squares(group)));
    let between = sum(distances.iter().map(|group| {
        let shift = mean(group) - overall;
        group.len() as f64 * shift * shift
    }));

    let largest = groups.iter().flat_map(Observations::values).fold(0.0, |top, v| v.abs().max(top));
    let is_zero = |squares: f64| squares.sqrt() <= ROUNDING * largest;
    if is_zero(within) && is_zero(between) {
        return Ok(NO_DIFFERENCE);
    }
    if is_zero(within) {
        return Err(Undefined(
            "in each group all values are equally far from the centre; add observations",
        ));
    }
    let freedom = ((groups.len() - 1) as f64, (pooled.len() - groups.len()) as f64);
    let statistic = (between / freedom.0) / (within / freedom.1);
    Ok(Test { statistic, p: f_tail(statistic, freedom.0, freedom.1) })
}
