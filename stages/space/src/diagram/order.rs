//! Orders of the options that keep a decision diagram small.

pub fn candidates(tree_order: &[u32], _supports: &[Vec<u32>]) -> Vec<Vec<u32>> {
    vec![tree_order.to_vec()]
}
