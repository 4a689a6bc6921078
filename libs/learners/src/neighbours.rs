//! Nearest neighbours by Euclidean distance, found in a k-d tree with vector scans of its leaves.

use fearless_simd::{Level, Simd, dispatch, prelude::*};
use knobwise_numeric::Features;

use crate::columns::{range, take};
use crate::dense::{self, LANES, Matrix, WIDE};
use crate::scaling::Scaling;
use crate::{Learner, Model, Training};

const MOST_LEAF_ROWS: usize = 4 * WIDE;

/// Of equally distant training rows, the earlier ones are taken.
#[derive(Clone, Copy, Debug)]
pub struct NearestNeighbours {
    pub neighbours: usize,
    /// Whether to weight by inverse distance, not equally.
    pub by_distance: bool,
    pub standardize: bool,
}

enum Node {
    Leaf {
        rows: Vec<u32>,
        points: Matrix,
    },
    /// The first child's values in `column` are up to `below`, and the second's from `above`.
    Split {
        column: usize,
        below: f64,
        above: f64,
        children: Box<[Node; 2]>,
    },
}

impl Node {
    fn new(points: &Matrix, columns: usize, mut rows: Vec<u32>) -> Self {
        let values = |column: usize, rows: &[u32]| take(points.row(column), rows);
        let spread = |column: &usize| {
            let (low, high) = range(&values(*column, &rows));
            (high - low).to_bits()
        };
        let widest =
            (rows.len() > MOST_LEAF_ROWS).then(|| (0..columns).max_by_key(spread)).flatten();
        let Some(column) = widest else {
            let mut own = Matrix::zeros(columns, rows.len());
            for column in 0..columns {
                own.row_mut(column)[..rows.len()].copy_from_slice(&values(column, &rows));
            }
            return Self::Leaf { rows, points: own };
        };
        let value = |row: u32| points.row(column)[row as usize];
        rows.sort_by(|&left, &right| value(left).total_cmp(&value(right)));
        // A cut between two values prunes far better than one through equal values.
        let middle = rows.len() / 2;
        let gaps = (rows.len() / 8..rows.len() * 7 / 8)
            .filter(|&at| value(rows[at - 1]) < value(rows[at]));
        let cut = gaps.min_by_key(|at| at.abs_diff(middle)).unwrap_or(middle);
        let (below, above) = (value(rows[cut - 1]), value(rows[cut]));
        let upper = rows.split_off(cut);
        let children = Box::new([rows, upper].map(|rows| Self::new(points, columns, rows)));
        Self::Split { column, below, above, children }
    }
}

struct Search<'a> {
    point: &'a [f64],
    /// Per column, the squared distance to the box that is being searched.
    gaps: Vec<f64>,
    wanted: usize,
    /// Squared distances and rows, ascending.
    nearest: Vec<(f64, u32)>,
    /// Nothing further away than this can be among them.
    reach: f64,
}

impl Search<'_> {
    fn visit<S: Simd>(&mut self, simd: S, node: &Node, distance: f64) {
        match node {
            Node::Leaf { rows, points } => simd.vectorize(
                #[inline(always)]
                || self.scan(simd, rows, points),
            ),
            Node::Split { column, below, above, children } => {
                let (own, old) = (self.point[*column], self.gaps[*column]);
                let gaps = [own - below, above - own]
                    .map(|gap| if gap > 0.0 { old.max(gap * gap) } else { old });
                let nearer = usize::from(gaps[1] < gaps[0]);
                for side in [nearer, 1 - nearer] {
                    let distance = distance + (gaps[side] - old);
                    // The slack keeps rounding from pruning a tie.
                    if distance * (1.0 - 1e-12) <= self.reach {
                        self.gaps[*column] = gaps[side];
                        self.visit(simd, &children[side], distance);
                    }
                }
                self.gaps[*column] = old;
            }
        }
    }

    #[inline(always)]
    fn scan<S: Simd>(&mut self, simd: S, rows: &[u32], points: &Matrix) {
        for start in (0..rows.len()).step_by(WIDE) {
            let [low, high] = dense::distances_to(simd, self.point, points, start);
            let mut close = low.simd_le(self.reach).to_bitmask()
                | high.simd_le(self.reach).to_bitmask() << LANES;
            let distances = [low.to_array(), high.to_array()];
            while close != 0 {
                let lane = close.trailing_zeros() as usize;
                close &= close - 1;
                if let Some(&row) = rows.get(start + lane) {
                    self.offer((distances.as_flattened()[lane], row));
                }
            }
        }
    }

    #[inline(always)]
    fn offer(&mut self, found: (f64, u32)) {
        if self.nearest.len() < self.wanted {
            self.nearest.push(found);
        } else if found >= self.nearest[self.wanted - 1] {
            return;
        }
        let mut at = self.nearest.len() - 1;
        while at > 0 && found < self.nearest[at - 1] {
            self.nearest[at] = self.nearest[at - 1];
            at -= 1;
        }
        self.nearest[at] = found;
        self.reach = self.nearest.get(self.wanted - 1).map_or(f64::INFINITY, |last| last.0);
    }
}

struct Neighbourhood {
    settings: NearestNeighbours,
    scaling: Scaling,
    root: Node,
    target: Vec<f64>,
}

impl Learner for NearestNeighbours {
    fn fit(&self, training: Training) -> Box<dyn Model> {
        let scaling = Scaling::new(training, self.standardize);
        let rows = (0..training.target.len() as u32).collect();
        let root = Node::new(&scaling.points(training.features), scaling.columns.len(), rows);
        let settings = Self { neighbours: self.neighbours.min(training.target.len()), ..*self };
        Box::new(Neighbourhood { settings, scaling, root, target: training.target.to_vec() })
    }
}

impl Model for Neighbourhood {
    fn predict(&self, features: &Features) -> Vec<f64> {
        let NearestNeighbours { neighbours: wanted, by_distance, .. } = self.settings;
        let predict = |row: usize| {
            let columns = features.columns().iter().zip(&self.scaling.columns);
            let point: Vec<f64> =
                columns.map(|(column, affine)| affine.apply(column.value(row))).collect();
            let (gaps, nearest) = (vec![0.0; point.len()], Vec::with_capacity(wanted));
            let mut search = Search { point: &point, gaps, wanted, nearest, reach: f64::INFINITY };
            dispatch!(Level::new(), simd => search.visit(simd, &self.root, 0.0));
            // Rows at distance 0 take all the weight.
            let least = search.nearest[0].0;
            let weight = |squared: f64| {
                if by_distance && squared > least { (least / squared).sqrt() } else { 1.0 }
            };
            let weighted = search
                .nearest
                .iter()
                .map(|&(squared, row)| weight(squared) * self.target[row as usize]);
            weighted.sum::<f64>() / search.nearest.iter().map(|found| weight(found.0)).sum::<f64>()
        };
        (0..features.rows()).map(predict).collect()
    }

    fn describe(&self) -> String {
        format!("{} nearest of {} rows", self.settings.neighbours, self.target.len())
    }
}
