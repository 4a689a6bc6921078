//! What related contexts expect of each point. It travels behind the point's coordinates.

use std::ops::Range;

use knobwise_numeric::Random;

use crate::Point;
use crate::candidates::{Candidate, Candidates, Origin};

/// A space that is not listed is judged by this many random points.
const DRAWN: usize = 4096;
/// So many of the points that each context likes best are always considered.
const FAVOURITES: usize = 24;
/// A context's values are spread out within this share of the way from its best to a typical one.
const DEPTH: f64 = 0.5;

/// Measurements of other workloads, releases or machines.
pub trait Guide: Send + Sync {
    /// For each objective and then each limit, what each context that knows it expects of each
    /// point. Lower is better, and values are finite. Neither their unit nor their zero matters,
    /// except that a limit is met up to 0. The number of contexts is the same in every call.
    fn expect(&self, points: &[Point]) -> Vec<Vec<Vec<f64>>>;
}

/// Brings a context's values to a scale on which its best is 0.
#[derive(Clone, Copy)]
struct Height {
    least: f64,
    depth: f64,
}

impl Height {
    fn new(values: &[f64]) -> Self {
        let least = values.iter().copied().fold(f64::INFINITY, f64::min);
        let spread = crate::model::typical_lead(values, least);
        Self { least, depth: if spread > 0.0 { DEPTH * spread } else { 1.0 } }
    }

    fn of(self, value: f64) -> f64 {
        crate::model::signed_log((value - self.least) / self.depth).clamp(-30.0, 30.0)
    }
}

pub(crate) struct Guidance {
    guide: Box<dyn Guide>,
    /// For each objective and then each limit, where its contexts stand among the coordinates.
    pub places: Vec<Range<usize>>,
    heights: Vec<Height>,
    /// By context and then by row, if the candidates are a table.
    rows: Vec<Vec<f64>>,
    /// With their hints.
    pub favourites: Vec<Candidate>,
}

/// The mean height of a point in some contexts.
pub(crate) fn consensus(point: &[f64], place: &Range<usize>) -> f64 {
    point[place.clone()].iter().sum::<f64>() / place.len().max(1) as f64
}

impl Guidance {
    /// `None` if there is no candidate, or no context knows an objective.
    pub fn new(
        guide: Box<dyn Guide>,
        candidates: &Candidates,
        known: Vec<Candidate>,
        objectives: usize,
        random: &mut Random,
    ) -> Option<Self> {
        let mut pool = match candidates {
            Candidates::Table(table) => table.all(),
            Candidates::Space(_) => {
                [candidates.draw(DRAWN, &Default::default(), random), known].concat()
            }
        };
        let width = pool.first()?.coordinates.len();
        let expected = guide.expect(&Vec::from_iter(pool.iter().map(|it| candidates.point(it))));
        let mut places: Vec<Range<usize>> = Vec::new();
        for contexts in &expected {
            let start = places.last().map_or(width, |place| place.end);
            places.push(start..start + contexts.len());
        }
        let is_within = |at: usize| {
            let holds = |limit: &Vec<Vec<f64>>| {
                2 * limit.iter().filter(|values| values[at] <= 0.0).count() >= limit.len()
            };
            expected[objectives..].iter().all(holds)
        };
        let mut within: Vec<usize> = (0..pool.len()).filter(|&at| is_within(at)).collect();
        if within.is_empty() {
            within.extend(0..pool.len());
        }
        let mut rows: Vec<Vec<f64>> = expected.into_iter().flatten().collect();
        let heights: Vec<Height> = rows.iter().map(|values| Height::new(values)).collect();
        for (values, height) in rows.iter_mut().zip(&heights) {
            values.iter_mut().for_each(|value| *value = height.of(*value));
        }

        let mut chosen = Vec::new();
        for place in places[..objectives].iter().filter(|place| !place.is_empty()) {
            let contexts = &rows[place.start - width..place.end - width];
            let sums = (0..pool.len()).map(|at| contexts.iter().map(|one| one[at]).sum()).collect();
            for values in contexts.iter().chain([&sums]) {
                let count = FAVOURITES.min(within.len());
                let order = |a: &usize, b: &usize| values[*a].total_cmp(&values[*b]).then(a.cmp(b));
                within.select_nth_unstable_by(count - 1, order);
                chosen.extend_from_slice(&within[..count]);
            }
        }
        chosen.sort_unstable();
        chosen.dedup();
        for &at in &chosen {
            pool[at].coordinates.extend(rows.iter().map(|values| values[at]));
        }
        let favourites: Vec<Candidate> = chosen.iter().map(|&at| pool[at].clone()).collect();
        (!favourites.is_empty()).then_some(Self { guide, places, heights, rows, favourites })
    }

    /// Appends its heights to the coordinates of each that lacks them.
    pub fn hint(&self, all: &Candidates, candidates: &mut [Candidate]) {
        let (mut points, mut asking) = (Vec::new(), Vec::new());
        for candidate in candidates.iter_mut() {
            match candidate.origin {
                _ if candidate.coordinates.len() > self.places[0].start => {}
                Origin::Row(row) => {
                    candidate.coordinates.extend(self.rows.iter().map(|values| values[row]));
                }
                Origin::Point(_) => {
                    points.push(all.point(candidate));
                    asking.push(candidate);
                }
            }
        }
        if !points.is_empty() {
            for (values, height) in self.guide.expect(&points).iter().flatten().zip(&self.heights) {
                for (candidate, &value) in asking.iter_mut().zip(values) {
                    candidate.coordinates.push(height.of(value));
                }
            }
        }
    }
}
