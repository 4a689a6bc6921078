//! The target, rounded to a few hundred of its own values, so that a flow's cost does not grow
//! with the rows.

use std::cmp::Reverse;

use super::spline::BOUND;
use super::vector::Block;
use crate::target::{ascending, standardize};

/// The share of the buckets that is spread evenly over the target's range rather than over its
/// rows. It keeps buckets narrow in the tails and in gaps.
const SHARE_BY_RANGE: f64 = 0.25;

pub struct Grid {
    /// The standardized target of each bucket's middle row.
    pub points: Vec<Block>,
    /// Each bucket's number of rows; zero in the padding.
    pub counts: Vec<Block>,
    pub bucket_of_row: Vec<u32>,
}

impl Grid {
    /// At most `buckets` buckets. With as many buckets as rows, nothing is rounded.
    pub fn new(target: &[f64], buckets: usize) -> Self {
        // All flows agree outside the splines' bins, so how far outside a value lies is immaterial.
        let limit = f64::from(BOUND) * 1.01;
        let values: Vec<f64> = standardize(target).iter().map(|y| y.clamp(-limit, limit)).collect();
        let order = ascending(target);
        let rows = order.len();
        let (least, most) = (values[order[0] as usize], values[order[rows - 1] as usize]);
        let place = |(rank, &row): (usize, &u32)| {
            let by_range = (values[row as usize] - least) / (most - least) * SHARE_BY_RANGE;
            let by_rank = rank as f64 / rows as f64 * (1.0 - SHARE_BY_RANGE);
            let bucket = ((by_range + by_rank) * buckets as f64) as usize;
            (if rows <= buckets { rank } else { bucket }, row)
        };
        let placed: Vec<_> = order.iter().enumerate().map(place).collect();
        let mut members: Vec<_> = placed.chunk_by(|a, b| a.0 == b.0).collect();
        // Buckets that share a vector are padded to the largest of them.
        members.sort_by_key(|members| Reverse(members.len()));

        let mut bucket_of_row = vec![0; rows];
        for (bucket, members) in members.iter().enumerate() {
            members.iter().for_each(|&(_, row)| bucket_of_row[row as usize] = bucket as u32);
        }
        let middle = |members: &&[(usize, u32)]| values[members[members.len() / 2].1 as usize];
        Self {
            points: Block::pack(members.iter().map(|members| middle(members) as f32)),
            counts: Block::pack(members.iter().map(|members| members.len() as f32)),
            bucket_of_row,
        }
    }

    pub fn rows(&self) -> usize {
        self.bucket_of_row.len()
    }
}
