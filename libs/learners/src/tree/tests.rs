use super::*;
use crate::fixtures::{Table, rugged};
use crate::{
    BinnedBoosting, GradientBoosting, Learner, MaxFeatures, RandomForest, RowCount, Shape,
    SharedWork,
};

/// Narrow columns that straddle words, wide ones, and a constant one.
const LEVELS: [usize; 8] = [2, 30, 1, 5, 500, 33, 2, 60];

fn walk(ensemble: &Ensemble, features: &Features, row: usize) -> f64 {
    let leaf = |tree: &Tree| {
        let (mut node, mut depth) = (tree[0], 0);
        while node.children != 0 && depth < ensemble.depth {
            let is_above = features.columns()[node.column as usize].value(row) > node.threshold;
            (node, depth) = (tree[node.children as usize + usize::from(is_above)], depth + 1);
        }
        node.value
    };
    ensemble.offset + ensemble.scale * ensemble.trees.iter().map(leaf).sum::<f64>()
}

/// Checks a subtree against a search of every column and threshold.
fn assert_greedy(
    tree: &[Node],
    node: Node,
    table: &Table,
    draws: &[u32],
    rows: Vec<usize>,
    min_leaf: usize,
) {
    let weighted = |rows: &[usize], of: &dyn Fn(f64) -> f64| -> f64 {
        rows.iter().map(|&row| f64::from(draws[row]) * of(table.target[row])).sum()
    };
    let mean = |rows: &[usize]| weighted(rows, &|value| value) / weighted(rows, &|_| 1.0);
    let error = |rows: &[usize]| {
        let mean = mean(rows);
        weighted(rows, &|value| (value - mean).powi(2))
    };
    let value = |column: usize, row: usize| table.features.columns()[column].value(row);
    let sides = |column: usize, threshold: f64| -> (Vec<usize>, Vec<usize>) {
        rows.iter().partition(|&&row| value(column, row) <= threshold)
    };
    assert!((node.value - mean(&rows)).abs() < 1e-9);
    assert_eq!(f64::from(node.weight), weighted(&rows, &|_| 1.0));

    let least = (0..LEVELS.len())
        .flat_map(|column| rows.iter().map(move |&row| (column, row)))
        .map(|(column, row)| sides(column, value(column, row)))
        .filter(|(below, above)| below.len().min(above.len()) >= min_leaf)
        .map(|(below, above)| error(&below) + error(&above))
        .min_by(f64::total_cmp);
    if node.children == 0 {
        return assert!(least.is_none() || error(&rows) < 1e-20);
    }
    let column = node.column as usize;
    let (below, above) = sides(column, node.threshold);
    assert!(below.len().min(above.len()) >= min_leaf);
    assert!((error(&below) + error(&above) - least.unwrap()).abs() < 1e-8);
    let top = below.iter().map(|&row| value(column, row)).fold(f64::MIN, f64::max);
    let bottom = above.iter().map(|&row| value(column, row)).fold(f64::MAX, f64::min);
    assert_eq!(node.threshold, (top + bottom) / 2.0);
    for (side, rows) in [below, above].into_iter().enumerate() {
        assert_greedy(tree, tree[node.children as usize + side], table, draws, rows, min_leaf);
    }
}

#[test]
fn every_split_is_the_best_one() {
    for seed in 0..12 {
        let table = Table::random(seed, 20 + 25 * seed as usize, &LEVELS, rugged);
        let rows = table.target.len();
        let draws: Vec<u32> =
            (0..rows as u32).map(|row| [1, 0, 2, 1, 0][row as usize % 5]).collect();
        let min_leaf = 1 + seed as usize % 3;
        let shape = Shape { min_samples_leaf: RowCount::Count(min_leaf), ..Shape::default() };
        let cuts = Cuts::new(&table.features);
        let mut grower = Grower::new(&cuts, &table.target, shape.limits(&table.features));
        let tree = grower.grow(&draws, Stream::new(seed, "test"));
        let drawn = (0..rows).filter(|&row| draws[row] > 0).collect();
        assert_greedy(tree, tree[0], &table, &draws, drawn, min_leaf);
    }
}

#[test]
fn bins_change_no_tree_while_each_value_has_its_own() {
    let table = Table::random(6, 3000, &[40, 256, 2, 100, 200, 50, 34], rugged);
    let (cuts, draws) = (Cuts::new(&table.features), [1, 0, 1].repeat(1000));
    let bins = Bins::new(&cuts).unwrap();
    for (max_depth, least) in [(Some(1), 1), (Some(4), 1), (None, 1), (None, 20)] {
        let (max_features, min_samples_leaf) = (MaxFeatures::Count(4), RowCount::Count(least));
        let shape = Shape { max_depth, max_features, min_samples_leaf, ..Shape::default() };
        let tree = |bins| {
            let grower = Grower::new(&cuts, &table.target, shape.limits(&table.features));
            grower.with_bins(bins).grow(&draws, Stream::new(0, "test")).to_vec()
        };
        assert_eq!(tree(Some(&bins)), tree(None));
    }
}

#[test]
fn a_step_inside_a_bin_is_found_to_the_row() {
    for edge in [2.0, 1234.0, 4321.0] {
        let rows = Vec::from_iter((0..5000).map(|row| vec![f64::from(row * 7919 % 5000)]));
        let table = Table::of(&rows, |row| f64::from(row[0] > edge));
        let stump = GradientBoosting { trees: 1, ..GradientBoosting::default() };
        let model = BinnedBoosting(stump).fit(table.training());
        assert_eq!(model.trees().unwrap().trees[0][0].threshold, edge + 0.5);
    }
}

#[test]
fn routing_sets_equals_walking_rows() {
    let training = Table::random(1, 300, &LEVELS, rugged);
    for (rows, max_depth) in [(1, None), (64, None), (1000, None), (1000, Some(4))] {
        let test = Table::random(2, rows, &[3, 40, 2, 5, 900, 33, 2, 70], rugged).features;
        let shape = Shape { max_depth, ..Shape::default() };
        let model = RandomForest { trees: 7, bootstrap: true, shape }.fit(training.training());
        let walked: Vec<_> =
            (0..rows).map(|row| walk(model.trees().unwrap(), &test, row)).collect();
        assert_eq!(model.predict(&test), walked);
    }
}

#[test]
fn a_full_tree_returns_its_training_targets_even_with_one_column_a_node() {
    let table = Table::random(3, 400, &LEVELS, rugged);
    let shape = Shape { max_features: MaxFeatures::Count(1), ..Shape::default() };
    assert_eq!(
        RandomForest::cart(shape).fit(table.training()).predict(&table.features),
        table.target
    );
}

#[test]
fn ties_go_to_each_column_equally_often() {
    let rows: Vec<_> = (0..80)
        .map(|row| vec![f64::from(row / 40), f64::from(row), f64::from(1 - row / 40)])
        .collect();
    let table = Table::of(&rows, |row| 0.1 + row[0] * 0.7);
    let model = RandomForest { trees: 900, ..RandomForest::default() }.fit(table.training());
    for column in 0..3 {
        let roots = model.trees().unwrap().trees.iter().filter(|tree| tree[0].column == column);
        assert!((250..350).contains(&roots.count()));
    }
}

#[test]
fn shared_work_changes_no_bit() {
    let (table, test) =
        (Table::random(4, 200, &LEVELS, rugged), Table::random(5, 150, &LEVELS, rugged));
    let mut forests = vec![];
    for max_depth in [Some(3), Some(6), None, Some(2)] {
        for max_features in [MaxFeatures::All, MaxFeatures::Sqrt] {
            for (trees, share) in [(4, 0.001), (9, 0.003), (2, 0.02), (6, 0.02)] {
                let min_samples_leaf = RowCount::Share(share);
                let shape = Shape { max_depth, max_features, min_samples_leaf, ..Shape::default() };
                forests.push(RandomForest { trees, bootstrap: true, shape });
            }
        }
    }
    let shared = SharedWork::default();
    let together =
        RandomForest::predict_each(&forests, table.training(), &test.features, <[f64]>::to_vec);
    for (forest, together) in forests.iter().zip(together) {
        let alone = forest.fit(table.training()).predict(&test.features);
        assert_eq!(alone, together);
        assert_eq!(alone, forest.fit_sharing(table.training(), &shared).predict(&test.features));
    }
}
