//! Squared distances between points and covariances of main effects, summed over dimensions.

use super::linear::{LANES, Lanes, Triangle};
use crate::dimension::INACTIVE;

/// Places each value of a dimension on a line, and some way off it in a direction of its own.
/// Distances are thus Euclidean, which keeps every covariance positive definite.
#[derive(Clone)]
pub(super) struct Metric {
    /// The position and squared offset of each value. If empty, the other fields give them.
    pub levels: Vec<(f64, f64)>,
    pub length: f64,
    /// Below 1 it stretches the low end of the line, and above 1 the high end.
    pub bend: f64,
    /// The squared offset of most values.
    pub apart: f64,
    /// The position and squared offset of the lowest value.
    pub lowest: (f64, f64),
    /// The squared offset of being inactive, from the middle of the line.
    pub inactive: f64,
}

/// One dimension of as many points as there are lanes.
#[derive(Clone, Copy, Default)]
pub(super) struct Placed {
    coordinate: Lanes,
    position: Lanes,
    offset: Lanes,
    /// The variance of a smooth effect along the line.
    curve: f64,
}

impl Metric {
    pub fn bent(&self, coordinate: f64) -> f64 {
        coordinate / (coordinate + self.bend * (1.0 - coordinate))
    }

    #[inline(always)]
    fn place(&self, coordinate: f64) -> (f64, f64) {
        if coordinate == INACTIVE {
            (self.length / 2.0, self.inactive)
        } else if let Some(last) = self.levels.len().checked_sub(1) {
            self.levels[(coordinate * last as f64 + 0.5) as usize]
        } else if coordinate == 0.0 {
            self.lowest
        } else {
            (self.length * self.bent(coordinate), self.apart)
        }
    }

    #[inline(always)]
    pub fn place_lanes(&self, points: &[&[f64]], dimension: usize) -> Placed {
        let mut placed = Placed { curve: self.length * self.length, ..Placed::default() };
        for (lane, point) in points.iter().enumerate() {
            placed.coordinate[lane] = point[dimension];
            (placed.position[lane], placed.offset[lane]) = self.place(point[dimension]);
        }
        placed
    }

    pub fn place_all(&self, points: &[&[f64]], dimension: usize) -> Vec<Placed> {
        points.chunks(LANES).map(|points| self.place_lanes(points, dimension)).collect()
    }
}

impl Placed {
    /// Adds `sign` times what this dimension gives to the pairs of each lane and one of `others`.
    #[inline(always)]
    pub fn add_pairs(
        &self,
        (others, index): (&[Placed], usize),
        sign: f64,
        distances: &mut Lanes,
        effects: &mut Lanes,
    ) {
        let (other, at) = (&others[index / LANES], index % LANES);
        let (coordinate, position, offset) =
            (other.coordinate[at], other.position[at], other.offset[at]);
        let (mut apart, mut shared, mut squares) = (*distances, *effects, [0.0; LANES]);
        for lane in 0..LANES {
            let (along, off) = (self.position[lane] - position, self.offset[lane] + offset);
            let is_same = self.coordinate[lane] == coordinate;
            squares[lane] = along * along;
            apart[lane] += sign * (squares[lane] + if is_same { 0.0 } else { off });
            shared[lane] += sign * if is_same { off } else { 0.0 };
        }
        if self.curve > 0.0 {
            let height = sign * self.curve * self.curve;
            for lane in 0..LANES {
                shared[lane] += height / (self.curve + 2.0 * squares[lane]);
            }
        }
        (*distances, *effects) = (apart, shared);
    }

    /// The variance of this dimension's own effect on one lane.
    #[inline(always)]
    pub fn variance(&self, lane: usize) -> f64 {
        2.0 * self.offset[lane] + self.curve
    }
}

/// Two sums over the dimensions, for each pair of points.
#[derive(Clone)]
pub(super) struct Pairs {
    pub distances: Triangle,
    /// The covariance of the effects that dimensions have on their own.
    pub effects: Triangle,
}

impl Pairs {
    pub fn zeros(size: usize) -> Self {
        Self { distances: Triangle::zeros(size), effects: Triangle::zeros(size) }
    }

    pub fn copy_from(&mut self, other: &Self) {
        self.distances.cells.copy_from_slice(&other.distances.cells);
        self.effects.cells.copy_from_slice(&other.effects.cells);
    }

    /// Adds `sign` times one dimension's share.
    #[inline(always)]
    pub fn add(&mut self, placed: &[Placed], sign: f64) {
        let Self { distances, effects } = self;
        for column in 0..distances.size {
            for (block, lanes) in placed.iter().enumerate().skip(column / LANES) {
                let cell = column * distances.blocks + block;
                let (distances, effects) = (&mut distances.cells[cell], &mut effects.cells[cell]);
                lanes.add_pairs((placed, column), sign, distances, effects);
            }
        }
    }
}
