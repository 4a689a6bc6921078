//! How much a point promises: its expected gain, weighed by its chance to succeed within the limits.

use super::models::Forecast;
use crate::model::Posterior;
use crate::pareto::open_cells;

/// Bounds the cost of scoring a point against a front of many objectives.
const MOST_CELLS: usize = 512;

pub(super) enum Goal {
    /// Only to meet the limits.
    Feasible,
    /// To fall below a value of the only objective.
    Below(f64),
    /// To dominate more of the cells that the front leaves open.
    Front {
        /// The ends that cells have in each objective.
        ends: Vec<Vec<f64>>,
        /// For each cell and objective, the indices of its lower and upper end.
        cells: Vec<Vec<(usize, usize)>>,
    },
}

impl Goal {
    /// Volume counts up to a tenth past the worst of all `values`, so the front's ends count too.
    pub fn front(values: &[Vec<f64>], front: &[usize]) -> Self {
        let past_worst = |axis: usize| {
            let column = || values.iter().map(|value| value[axis]);
            let (low, high) =
                (column().fold(f64::MAX, f64::min), column().fold(f64::MIN, f64::max));
            high + 0.1 * if high > low { high - low } else { high.abs().max(1.0) }
        };
        let reference: Vec<f64> = (0..values[0].len()).map(past_worst).collect();
        let points: Vec<&[f64]> = front.iter().map(|&index| &values[index][..]).collect();
        let cells = open_cells(&points, &reference, MOST_CELLS);
        let ends_of = |axis: usize| {
            let mut ends: Vec<f64> = cells.iter().flat_map(|c| [c[axis].0, c[axis].1]).collect();
            ends.sort_by(f64::total_cmp);
            ends.dedup();
            ends
        };
        let ends: Vec<Vec<f64>> = (0..reference.len()).map(ends_of).collect();
        let indices = |(&(low, high), ends): (&(f64, f64), &Vec<f64>)| {
            (ends.partition_point(|&end| end < low), ends.partition_point(|&end| end < high))
        };
        let cells =
            cells.iter().map(|cell| cell.iter().zip(&ends).map(indices).collect()).collect();
        Self::Front { ends, cells }
    }
}

impl Forecast {
    /// Without noise, what a model leaves unexplained is real, and worth trying for.
    pub(super) fn promise(&self, goal: &Goal, points: &[&[f64]], is_noisy: bool) -> Vec<f64> {
        let gains = match goal {
            Goal::Feasible => vec![1.0; points.len()],
            Goal::Below(best) => self.shortfalls(0, &[*best], points, is_noisy),
            Goal::Front { ends, cells } => self.added_volume(ends, cells, points, is_noisy),
        };
        // Where trials fail no value is learnt, so the expected gain stays high there. The chance
        // counts twice to offset that.
        gains
            .iter()
            .zip(self.chances(points))
            .map(|(gain, chance)| gain * chance * chance)
            .collect()
    }

    /// Of each point, that it neither fails nor breaks a limit.
    pub(super) fn chances(&self, points: &[&[f64]]) -> Vec<f64> {
        let mut chances = vec![1.0; points.len()];
        for draws in &self.hazards {
            let mut means = vec![0.0; points.len()];
            let beliefs = Posterior::predict_each(draws.iter().map(|(draw, _)| draw), points, true);
            for ((_, limit), beliefs) in draws.iter().zip(beliefs) {
                for (mean, belief) in means.iter_mut().zip(beliefs) {
                    *mean += belief.chance_below(*limit) / draws.len() as f64;
                }
            }
            chances.iter_mut().zip(means).for_each(|(chance, mean)| *chance *= mean);
        }
        chances
    }

    /// For each point and then each end, how far below it the objective is expected to fall.
    fn shortfalls(
        &self,
        objective: usize,
        ends: &[f64],
        points: &[&[f64]],
        is_noisy: bool,
    ) -> Vec<f64> {
        let draws = &self.objectives[objective];
        let mut means = vec![0.0; points.len() * ends.len()];
        for (draw, beliefs) in draws.iter().zip(Posterior::predict_each(draws, points, !is_noisy)) {
            let warped: Vec<f64> = ends.iter().map(|&end| draw.warped(end)).collect();
            for (means, belief) in means.chunks_exact_mut(ends.len()).zip(beliefs) {
                for (mean, &end) in means.iter_mut().zip(&warped) {
                    *mean += draw.shortfall(belief, end) / draws.len() as f64;
                }
            }
        }
        means
    }

    /// The expected gain in hypervolume. Objectives are modelled apart, so the expected share of a
    /// cell is a product over them.
    fn added_volume(
        &self,
        ends: &[Vec<f64>],
        cells: &[Vec<(usize, usize)>],
        points: &[&[f64]],
        is_noisy: bool,
    ) -> Vec<f64> {
        let shortfalls: Vec<Vec<f64>> = (0..ends.len())
            .map(|axis| self.shortfalls(axis, &ends[axis], points, is_noisy))
            .collect();
        let share = |point: usize, cell: &Vec<(usize, usize)>| -> f64 {
            let side = |(axis, &(low, high)): (usize, &(usize, usize))| {
                let shortfalls = &shortfalls[axis][point * ends[axis].len()..];
                (shortfalls[high] - shortfalls[low]).max(0.0)
            };
            cell.iter().enumerate().map(side).product()
        };
        (0..points.len()).map(|point| cells.iter().map(|cell| share(point, cell)).sum()).collect()
    }
}
