//! Where proposals come from: a table of all valid points, or a space that draws and repairs them.

mod space;
mod table;

use std::collections::HashSet;

use knobwise_numeric::{Random, mix};
pub use space::Space;
pub use table::Table;

use crate::{Dimension, Point};

pub enum Candidates {
    Table(Table),
    Space(Box<dyn Space>),
}

/// A valid point.
#[derive(Clone)]
pub(crate) struct Candidate {
    /// In a guided search, what related contexts expect follows those of the dimensions.
    pub coordinates: Vec<f64>,
    pub key: Key,
    pub origin: Origin,
}

#[derive(Clone)]
pub(crate) enum Origin {
    Row(usize),
    Point(Point),
}

/// A hash of coordinates. A collision could only hide a candidate, never repeat one.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Key(u64);

impl Key {
    pub fn of(coordinates: &[f64]) -> Self {
        Self(coordinates.iter().copied().fold(0, mix))
    }
}

impl Candidate {
    pub fn new(coordinates: Vec<f64>, origin: Origin) -> Self {
        Self { key: Key::of(&coordinates), coordinates, origin }
    }
}

impl Candidates {
    pub(crate) fn dimensions(&self) -> &[Dimension] {
        match self {
            Self::Table(table) => table.dimensions(),
            Self::Space(space) => space.dimensions(),
        }
    }

    /// Up to `count` distinct random candidates that are not `taken`. Empty if none is left.
    pub(crate) fn draw(
        &self,
        count: usize,
        taken: &HashSet<Key>,
        random: &mut Random,
    ) -> Vec<Candidate> {
        let mut drawn = HashSet::new();
        let mut is_new = |new: &Candidate| !taken.contains(&new.key) && drawn.insert(new.key);
        match self {
            Self::Table(table) => table.shuffled(random).filter(is_new).take(count).collect(),
            Self::Space(space) => {
                // Misses the last of n equally likely points with a chance of e^-20.
                let patience = 10_000 + 20 * taken.len();
                let mut found = Vec::new();
                for attempt in 0..patience {
                    if found.len() == count || (attempt >= 2 * count && !found.is_empty()) {
                        break;
                    }
                    found.extend(space::draw(&**space, random).filter(&mut is_new));
                }
                found
            }
        }
    }

    /// Candidates that differ from `center` in one dimension, and in others only as they must.
    pub(crate) fn neighbours(&self, center: &Candidate, random: &mut Random) -> Vec<Candidate> {
        match self {
            Self::Table(table) => table.neighbours(&center.coordinates, random),
            Self::Space(space) => space::neighbours(&**space, center, &self.point(center), random),
        }
    }

    pub(crate) fn point(&self, candidate: &Candidate) -> Point {
        match (&candidate.origin, self) {
            (Origin::Point(point), _) => point.clone(),
            (&Origin::Row(row), Self::Table(table)) => table.point(row),
            (Origin::Row(_), Self::Space(_)) => unreachable!("only a table has rows"),
        }
    }
}
