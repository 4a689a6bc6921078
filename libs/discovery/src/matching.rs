//! Pairing found subgroups with reference subgroups, one to one.

use fixedbitset::FixedBitSet;

/// How well a found subgroup's rows agree with a reference's. A ratio of nothing is zero.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Agreement {
    pub precision: f64,
    pub recall: f64,
    pub f1: f64,
}

impl Agreement {
    pub fn between(found: &FixedBitSet, reference: &FixedBitSet) -> Self {
        let shared = found.intersection_count(reference);
        let (found, reference) = (found.count_ones(..), reference.count_ones(..));
        let ratio = |part: usize, whole: usize| part as f64 / whole.max(1) as f64;
        Self {
            precision: ratio(shared, found),
            recall: ratio(shared, reference),
            f1: ratio(2 * shared, found + reference),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Assignment {
    /// In the order found, each subgroup takes the best reference left; the first wins a tie.
    Greedy,
    /// The pairs with the highest sum of F1.
    Optimal,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pair {
    pub found: usize,
    pub reference: usize,
    pub agreement: Agreement,
}

/// As many pairs as the shorter list has subgroups, in the order found. All sets number the same rows.
pub fn pair_up(
    found: &[FixedBitSet],
    references: &[FixedBitSet],
    assignment: Assignment,
) -> Vec<Pair> {
    let agreements: Vec<Vec<Agreement>> = found
        .iter()
        .map(|found| references.iter().map(|it| Agreement::between(found, it)).collect())
        .collect();
    // Subgroups and references beyond the real ones stand for being left over.
    let size = found.len().max(references.len());
    let f1 = |found: usize, reference: usize| {
        agreements.get(found).and_then(|row| row.get(reference)).map_or(0.0, |it| it.f1)
    };
    let partners = match assignment {
        Assignment::Greedy => greedy(size, f1),
        Assignment::Optimal => optimal(size, f1),
    };
    let pair = |(found, reference): (usize, usize)| {
        Some(Pair { found, reference, agreement: *agreements.get(found)?.get(reference)? })
    };
    partners.into_iter().enumerate().filter_map(pair).collect()
}

fn greedy(size: usize, value: impl Fn(usize, usize) -> f64) -> Vec<usize> {
    let mut free: Vec<usize> = (0..size).collect();
    let take = |row| {
        let better = |best: usize, next: usize| {
            if value(row, free[next]) > value(row, free[best]) { next } else { best }
        };
        let best = (1..free.len()).fold(0, better);
        free.remove(best)
    };
    (0..size).map(take).collect()
}

/// The Hungarian method: each row in turn is added along a shortest augmenting path.
fn optimal(size: usize, value: impl Fn(usize, usize) -> f64) -> Vec<usize> {
    // The extra column holds the row that is being added.
    let mut owners: Vec<Option<usize>> = vec![None; size + 1];
    let (mut row_prices, mut column_prices) = (vec![0.0; size], vec![0.0; size + 1]);
    for new_row in 0..size {
        owners[size] = Some(new_row);
        let (mut slack, mut came_from) = (vec![f64::INFINITY; size + 1], vec![size; size + 1]);
        let (mut visited, mut column) = (vec![false; size + 1], size);
        while let Some(row) = owners[column] {
            visited[column] = true;
            let mut nearest = (f64::INFINITY, column);
            for next in (0..size).filter(|&next| !visited[next]) {
                let cost = -value(row, next) - row_prices[row] - column_prices[next];
                if cost < slack[next] {
                    (slack[next], came_from[next]) = (cost, column);
                }
                if slack[next] < nearest.0 {
                    nearest = (slack[next], next);
                }
            }
            for other in 0..=size {
                if let Some(owner) = owners[other].filter(|_| visited[other]) {
                    row_prices[owner] += nearest.0;
                    column_prices[other] -= nearest.0;
                } else {
                    slack[other] -= nearest.0;
                }
            }
            column = nearest.1;
        }
        while column != size {
            owners[column] = owners[came_from[column]];
            column = came_from[column];
        }
    }
    let mut partners = vec![0; size];
    for (column, &row) in owners[..size].iter().flatten().enumerate() {
        partners[row] = column;
    }
    partners
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;
    use knobwise_numeric::Random;

    use super::*;

    fn partners(
        found: &[FixedBitSet],
        references: &[FixedBitSet],
        how: Assignment,
    ) -> Vec<(usize, usize)> {
        pair_up(found, references, how).iter().map(|pair| (pair.found, pair.reference)).collect()
    }

    #[test]
    fn the_first_subgroup_chooses_first_unless_the_assignment_is_optimal() {
        let found = [(0..6).collect(), (0..4).collect(), (9..12).collect()];
        let references = [(0..4).collect(), (3..8).collect()];
        assert_eq!(partners(&found, &references, Assignment::Greedy), [(0, 0), (1, 1)]);
        assert_eq!(partners(&found, &references, Assignment::Optimal), [(0, 1), (1, 0)]);
        let agreement = Agreement::between(&found[0], &references[0]);
        assert_eq!(agreement, Agreement { precision: 4.0 / 6.0, recall: 1.0, f1: 0.8 });
    }

    #[test]
    fn the_first_reference_wins_a_tie_and_an_empty_one_scores_zero() {
        let references = [FixedBitSet::new(), (5..7).collect()];
        let pairs = pair_up(&[(0..4).collect()], &references, Assignment::Greedy);
        let agreement = Agreement { precision: 0.0, recall: 0.0, f1: 0.0 };
        assert_eq!(pairs, [Pair { found: 0, reference: 0, agreement }]);
        assert_eq!(partners(&[], &references, Assignment::Optimal), []);
    }

    #[test]
    fn the_optimal_assignment_is_the_best_permutation() {
        let mut random = Random::new(0, "assignment");
        for size in (1..=6).cycle().take(120) {
            let values: Vec<f64> = (0..size * size).map(|_| random.below(8) as f64).collect();
            let value = |row: usize, column: usize| values[row * size + column];
            let total =
                |columns: Vec<usize>| (0..size).map(|row| value(row, columns[row])).sum::<f64>();
            let best = (0..size).permutations(size).map(total).fold(0.0, f64::max);
            assert!(optimal(size, value).iter().all_unique());
            assert_eq!(total(optimal(size, value)), best);
        }
    }
}
