//! Options as positions between knots.
//!
//! An option's values are spaced by rank, so `1, 10, 100` are as evenly spread as `1, 2, 3`.
//! The process then stretches each gap between two knots as the data suggest.

use std::ops::Range;

use knobwise_numeric::Features;

use crate::columns::{mean, present_codes};

const MOST_KNOTS: usize = 17;
/// How many gaps a value may lie outside the knots before it counts as no further away.
const MOST_OVERSHOOT: f64 = 4.0;
/// A guide has mean 0 and deviation 1. With one gap, an effect that is linear in it stays so.
const GUIDE_KNOTS: [f64; 2] = [-1.5, 1.5];

/// A column that varies in the training rows.
pub(super) struct Axis {
    column: usize,
    knots: Vec<f64>,
    /// Its gaps among those of all axes.
    pub gaps: Range<usize>,
    /// The mean `rank` of the training rows.
    centre: f64,
    /// Whether it holds what other contexts measured, and no option.
    pub is_guide: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Position {
    pub gap: usize,
    /// How far along the gap; outside `0..=1` beyond the knots.
    pub along: f64,
    /// The position on a scale where the knots span 1, with the training rows' mean at 0.
    pub rank: f64,
}

impl Axis {
    fn locate(&self, value: f64) -> Position {
        let gap = self.knots.partition_point(|&knot| knot <= value).clamp(1, self.gaps.len()) - 1;
        let (low, high) = (self.knots[gap], self.knots[gap + 1]);
        let along = if low > 0.0 && value > 0.0 && high >= 2.0 * low {
            libm::log(value / low) / libm::log(high / low)
        } else {
            (value - low) / (high - low)
        };
        let along = along.clamp(-MOST_OVERSHOOT, 1.0 + MOST_OVERSHOOT);
        let rank = ((gap as f64 + along) / self.gaps.len() as f64).clamp(0.0, 1.0);
        Position { gap: self.gaps.start + gap, along, rank: rank - self.centre }
    }

    pub fn positions(&self, features: &Features, rows: Range<usize>) -> Vec<Position> {
        let column = &features.columns()[self.column];
        if column.levels.len() > rows.len() {
            return rows.map(|row| self.locate(column.value(row))).collect();
        }
        let of_level: Vec<_> = column.levels.iter().map(|&level| self.locate(level)).collect();
        column.codes[rows].iter().map(|&code| of_level[code as usize]).collect()
    }
}

/// The last `guides` columns are guides.
pub(super) fn axes(features: &Features, guides: usize) -> Vec<Axis> {
    let mut axes: Vec<Axis> = vec![];
    for (column, feature) in features.columns().iter().enumerate() {
        let present = present_codes(feature);
        let count = present.len().min(MOST_KNOTS);
        if count < 2 {
            continue;
        }
        let knot =
            |index: usize| feature.levels[present[index * (present.len() - 1) / (count - 1)]];
        let is_guide = column + guides >= features.columns().len();
        let knots =
            if is_guide { GUIDE_KNOTS.into() } else { Vec::from_iter((0..count).map(knot)) };
        let first_gap = axes.last().map_or(0, |axis| axis.gaps.end);
        let gaps = first_gap..first_gap + knots.len() - 1;
        let mut axis = Axis { column, knots, gaps, centre: 0.0, is_guide };
        let positions = axis.positions(features, 0..features.rows());
        axis.centre = mean(&positions.iter().map(|position| position.rank).collect::<Vec<_>>());
        axes.push(axis);
    }
    axes
}

/// Rows, located on every axis.
pub(super) struct Inputs {
    pub rows: usize,
    /// Per axis and row.
    pub positions: Vec<Vec<Position>>,
}

impl Inputs {
    pub fn new(axes: &[Axis], features: &Features, rows: Range<usize>) -> Self {
        let positions = axes.iter().map(|axis| axis.positions(features, rows.clone())).collect();
        Self { rows: rows.len(), positions }
    }

    pub fn first(&self, rows: usize) -> Self {
        Self { rows, positions: self.positions.iter().map(|all| all[..rows].to_vec()).collect() }
    }
}
