//! Squared distances between points, summed over dimensions.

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
        let mut placed = Placed::default();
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
    /// Adds `sign` times the distance from each lane to one point of `others`.
    #[inline(always)]
    pub fn add_distance(&self, others: &[Placed], index: usize, sign: f64, sums: &mut Lanes) {
        let (other, at) = (&others[index / LANES], index % LANES);
        let (coordinate, position, offset) =
            (other.coordinate[at], other.position[at], other.offset[at]);
        let mut added = *sums;
        for (lane, sum) in added.iter_mut().enumerate() {
            let (along, off) = (self.position[lane] - position, self.offset[lane] + offset);
            let off = if self.coordinate[lane] == coordinate { 0.0 } else { off };
            *sum += sign * (along * along + off);
        }
        *sums = added;
    }
}

/// Adds `sign` times one dimension's share of the distances between all pairs.
#[inline(always)]
pub(super) fn add_distances(distances: &mut Triangle, placed: &[Placed], sign: f64) {
    for column in 0..distances.size {
        for block in column / LANES..distances.blocks {
            let sums = &mut distances.cells[column * distances.blocks + block];
            placed[block].add_distance(placed, column, sign, sums);
        }
    }
}
