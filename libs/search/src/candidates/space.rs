//! Candidates of a space that is too large to list.

use knobwise_numeric::Random;

use super::{Candidate, Origin};
use crate::dimension::{INACTIVE, locate};
use crate::{Dimension, Point};

/// Steps tried in each ordered dimension, and choices tried in each other one.
const MOVES: usize = 6;
/// Bounds the calls of [`Space::repair`] for one neighbourhood.
const MOST_NEIGHBOURS: usize = 96;

/// The valid points of a space. Only what [`draw`](Self::draw) and [`repair`](Self::repair) return
/// is ever proposed. They are called up to a few thousand times for each trial, and must take all their
/// randomness from `random`.
pub trait Space: Send + Sync {
    fn dimensions(&self) -> &[Dimension];

    /// A random valid point, or `None` if this attempt found none.
    fn draw(&self, random: &mut Random) -> Option<Point>;

    /// A valid point close to `point`, or `None`. `point` was valid until the search gave it a new
    /// value in the dimension `changed`, and perhaps moved other active ranges a little.
    ///
    /// It is enough to return the point if it is valid. A better repair keeps the new value, changes
    /// what constraints then force, and fills or empties the dimensions that became active or
    /// inactive. It may also round values.
    fn repair(&self, point: Point, changed: usize, random: &mut Random) -> Option<Point>;
}

/// A point outside the space's own dimensions is not valid, whatever the space says.
fn candidate(space: &dyn Space, point: Point) -> Option<Candidate> {
    Some(Candidate::new(locate(space.dimensions(), &point).ok()?, Origin::Point(point)))
}

pub(super) fn draw(space: &dyn Space, random: &mut Random) -> Option<Candidate> {
    candidate(space, space.draw(random)?)
}

pub(super) fn neighbours(
    space: &dyn Space,
    center: &Candidate,
    point: &Point,
    random: &mut Random,
) -> Vec<Candidate> {
    let (dimensions, at) = (space.dimensions(), &center.coordinates);
    let active = || (0..dimensions.len()).filter(|&index| at[index] != INACTIVE);
    let mut moves: Vec<Vec<(usize, f64)>> = Vec::new();
    for index in active() {
        let values = other_values(&dimensions[index], at[index], random);
        moves.extend(values.into_iter().map(|value| vec![(index, value)]));
    }
    // A valley that runs across the axes can only be followed by moving along several at once.
    let ranges: Vec<usize> = active().filter(|&index| is_fine(&dimensions[index])).collect();
    for _ in 0..if ranges.len() > 1 { 4 * MOVES } else { 0 } {
        let width = step_width(random);
        let step = |&i: &usize| (i, dimensions[i].value_at(at[i] + width * random.normal()));
        moves.push(ranges.iter().map(step).collect());
    }
    random.shuffle(&mut moves);
    moves.truncate(MOST_NEIGHBOURS);
    let apply = |changes: Vec<(usize, f64)>| {
        let mut moved = point.clone();
        changes.iter().for_each(|&(index, value)| moved[index] = Some(value));
        candidate(space, space.repair(moved, changes[0].0, random)?)
    };
    moves.into_iter().filter_map(apply).collect()
}

fn is_fine(dimension: &Dimension) -> bool {
    dimension.is_ordered() && dimension.levels().is_none_or(|levels| levels > 2 * MOVES)
}

/// Between a half and a five-hundredth of the dimension, every magnitude alike.
fn step_width(random: &mut Random) -> f64 {
    libm::exp2(-1.0 - 8.0 * random.unit())
}

fn other_values(dimension: &Dimension, at: f64, random: &mut Random) -> Vec<f64> {
    let current = dimension.value_at(at);
    let mut values: Vec<f64> = match dimension.levels() {
        Some(levels) if levels <= 2 * MOVES => (0..levels).map(|i| dimension.level(i)).collect(),
        _ if !dimension.is_ordered() => (0..2 * MOVES).map(|_| dimension.draw(random)).collect(),
        levels => {
            let least = levels.map_or(0.0, |levels| 1.0 / levels as f64);
            let anywhere = dimension.draw(random);
            let step = |_| dimension.value_at(at + step_width(random).max(least) * random.normal());
            let ends = [dimension.value_at(0.0), dimension.value_at(1.0)];
            (0..MOVES).map(step).chain(ends).chain([anywhere]).collect()
        }
    };
    values.retain(|&value| value != current);
    values
}
