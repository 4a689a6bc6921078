//! What every learner must do, and what each does best.

use crate::fixtures::{Table, rugged};
use crate::*;

fn kernel(form: KernelForm, standardize: bool) -> Kernel {
    Kernel { form, gamma: Gamma::Scale, standardize }
}

fn all_learners() -> Vec<Box<dyn Learner>> {
    let mut learners: Vec<Box<dyn Learner>> = vec![
        Box::new(Auto),
        Box::new(Tempered(Box::new(Auto))),
        Box::new(RandomForest::default()),
        Box::new(ExtraTrees::default()),
        Box::new(RandomForest::cart(Shape { max_features: MaxFeatures::Log2, ..Shape::default() })),
        Box::new(GradientBoosting { subsample: 0.5, ..GradientBoosting::default() }),
        Box::new(InfluenceModel { logarithmic: true, ..InfluenceModel::default() }),
    ];
    for standardize in [true, false] {
        learners.push(Box::new(Ridge { alpha: 1e-30, standardize }));
        learners.push(Box::new(Lasso { alpha: 1e-3, standardize }));
        for (alpha, l1_ratio) in
            [(1e-3, 0.5), (1e-300, 1.0), (1e308, 0.5), (1.0, 0.0), (1.0, 1e-300)]
        {
            learners.push(Box::new(ElasticNet { alpha, l1_ratio, standardize }));
        }
        learners.push(Box::new(NearestNeighbours {
            neighbours: 50,
            by_distance: true,
            standardize,
        }));
        for form in
            [KernelForm::Rbf, KernelForm::Linear, KernelForm::Polynomial { degree: 3, coef0: 1.0 }]
        {
            let kernel = kernel(form, standardize);
            learners.push(Box::new(KernelRidge { alpha: 1e-20, kernel }));
            learners.push(Box::new(SupportVectors { c: 1.0, epsilon: 0.1, kernel }));
        }
    }
    learners
}

fn mape(learner: &dyn Learner, training: &Table, test: &Table) -> f64 {
    Metric::Mape
        .of(&test.target, &learner.fit(training.training()).predict(&test.features))
        .unwrap()
}

#[test]
fn degenerate_tables_give_finite_predictions() {
    let collinear: Vec<_> =
        (0..10).map(f64::from).map(|at| vec![at, 2.0 * at, 7.0, 1.0 - at, at * 1e9]).collect();
    let tables = [
        Table::random(0, 10, &[2; 30], rugged),
        Table::of(&collinear, rugged),
        Table::random(1, 1, &[3, 3], rugged),
        Table::random(2, 2, &[3, 3], rugged),
        Table::random(3, 10, &[], |_| 2.0),
        Table::random(4, 10, &[1, 1], |_| 0.0),
        Table::random(5, 10, &[2, 9], |_| 0.1),
        Table::random(6, 10, &[2, 9], |row| row[1] - 4.0),
        Table::random(7, 10, &[2, 9], |row| libm::exp(50.0 * (row[1] - 4.0))),
    ];
    for (case, table) in tables.iter().enumerate() {
        let test = Table::random(9, 20, &vec![40; table.features.columns().len()], |_| 1.0);
        for (index, learner) in all_learners().iter().enumerate() {
            let model = learner.fit(table.training());
            let mut bounds = model.intervals(&test.features, 0.9).unwrap_or_default();
            Caution::new(table.training(), &test.features).widen(&test.features, &mut bounds);
            let mut values = model.predict(&test.features);
            values.extend(bounds.iter().flat_map(|row| [row.low, row.high]));
            assert!(values.iter().all(|value| value.is_finite()), "table {case}, learner {index}");
            assert!(model.predict(&test.features.take(&[])).is_empty());
        }
    }
}

#[test]
fn linear_learners_find_a_plane() {
    let plane = |row: &[f64]| 50.0 + 3.0 * row[0] - 2.0 * row[1];
    let (table, test) =
        (Table::random(0, 60, &[9, 5, 2], plane), Table::random(1, 60, &[12, 5, 2], plane));
    let kernel = kernel(KernelForm::Linear, true);
    let learners: [&dyn Learner; 4] = [
        &Ridge { alpha: 1e-6, standardize: false },
        &Lasso { alpha: 1e-6, standardize: true },
        &KernelRidge { alpha: 1e-6, kernel },
        &SupportVectors { c: 10.0, epsilon: 0.0, kernel },
    ];
    for learner in learners {
        assert!(mape(learner, &table, &test) < 0.02);
    }
    let sparse = Lasso { alpha: 0.05, standardize: true }.fit(table.training()).describe();
    assert!(sparse.contains("x1") && !sparse.contains("x2"), "{sparse}");
}

#[test]
fn ridge_equals_its_kernel_form_with_more_columns_than_rows_or_fewer() {
    for rows in [8, 40] {
        let (table, test) =
            (Table::random(0, rows, &[3; 12], rugged), Table::random(1, 9, &[3; 12], rugged));
        let own = mape(&Ridge { alpha: 2.0, standardize: true }, &table, &test);
        let twin = mape(
            &KernelRidge { alpha: 2.0, kernel: kernel(KernelForm::Linear, true) },
            &table,
            &test,
        );
        assert!((own - twin).abs() < 1e-9);
    }
}

#[test]
fn an_influence_model_recovers_its_formula() {
    let table = Table::random(0, 200, &[2, 2, 6, 2], |row| {
        10.0 + 40.0 * row[0] + 8.0 * row[0] * row[1] + row[2] * row[2]
    });
    let formula = InfluenceModel::default().fit(table.training()).describe();
    assert_eq!(formula, "10 + 40 * x0 + 1 * x2 * x2 + 8 * x0 * x1");
}

#[test]
fn neighbours_equal_a_full_search() {
    let levels = [2, 7, 30, 3];
    let (table, test) =
        (Table::random(0, 700, &levels, rugged), Table::random(1, 100, &levels, rugged).features);
    let model = NearestNeighbours { neighbours: 6, by_distance: false, standardize: false }
        .fit(table.training());
    for (row, predicted) in model.predict(&test).into_iter().enumerate() {
        let pairs = || table.features.columns().iter().zip(test.columns());
        let mut others: Vec<usize> = (0..700).collect();
        others.sort_by_key(|&other| {
            pairs()
                .map(|(known, asked)| (known.value(other) - asked.value(row)).powi(2) as u64)
                .sum::<u64>()
        });
        assert_eq!(
            predicted,
            others[..6].iter().map(|&other| table.target[other]).sum::<f64>() / 6.0
        );
    }
}

fn interacting(row: &[f64]) -> f64 {
    (10.0 + 5.0 * row[0] + row[0] * row[2]) * (1.0 + row[1]) / (1.0 + row[3])
}

#[test]
fn auto_beats_a_forest_on_few_rows_and_is_rebuilt_to_the_bit() {
    let levels = [2, 2, 8, 5, 2, 2, 4];
    let (table, test) =
        (Table::random(0, 60, &levels, interacting), Table::random(1, 300, &levels, interacting));
    let model = Auto.fit(table.training());
    let predicted = model.predict(&test.features);
    assert!(
        Metric::Mape.of(&test.target, &predicted).unwrap()
            < mape(&RandomForest::default(), &table, &test) / 10.0
    );
    assert_eq!(
        Auto.restore(table.training(), &model.saved_state()).predict(&test.features),
        predicted
    );
    assert_eq!(model.predict(&test.features.take(&[77])), [predicted[77]]);
}

#[test]
fn auto_gives_the_same_bits_on_any_number_of_cores() {
    let levels = [2, 2, 8, 5, 2];
    let (table, test) =
        (Table::random(0, 150, &levels, interacting), Table::random(1, 1100, &levels, interacting));
    let work = || {
        let model = Auto.fit(table.training());
        (model.saved_state(), model.intervals(&test.features, 0.9))
    };
    assert_eq!(knobwise_cores::Cores::new(3, Default::default()).work(work).0, work());
}

#[test]
fn permutation_importance_equals_that_of_predicting_every_shuffled_row() {
    let table = Table::random(0, 80, &[2, 2, 30, 5], interacting);
    let (test, groups) = (table.training(), [0, 0, 1, 2]);
    let model = RandomForest::cart(Shape::default()).fit(test);
    let losses = permutation_importance(&*model, test, (&groups, &[0, 1, 2]), Metric::Rmse, 3);
    let loss = |features| Metric::Rmse.of(test.target, &model.predict(&features)).unwrap();
    for (group, losses) in losses.unwrap().into_iter().enumerate() {
        let mut random = knobwise_numeric::Random::new(test.seed, "permutation-importance");
        let mut order = Vec::from_iter(0..80);
        for found in losses {
            random.shuffle(&mut order);
            let sources = [test.features.clone(), test.features.take(&order)];
            let column =
                |at: usize| sources[usize::from(groups[at] == group)].columns()[at].clone();
            let shuffled = knobwise_numeric::Features::new(80, (0..4).map(column).collect());
            assert_eq!(found, loss(shuffled) - loss(test.features.clone()));
        }
    }
}

#[test]
fn intervals_cover_about_their_level() {
    let noisy = |seed: u64, rows: usize| {
        let mut table = Table::random(seed, rows, &[2, 2, 8, 5], interacting);
        let mut random = knobwise_numeric::Random::new(seed, "noise");
        table.target.iter_mut().for_each(|value| *value *= 1.0 + 0.05 * random.normal());
        table
    };
    let (table, test) = (noisy(0, 90), noisy(1, 1000));
    let intervals = GaussianProcess.fit(table.training()).intervals(&test.features, 0.8).unwrap();
    let inside = intervals
        .iter()
        .zip(&test.target)
        .filter(|(row, value)| (row.low..row.high).contains(value));
    assert!((700..900).contains(&inside.count()));
}

#[test]
fn plausible_values_fill_the_intervals_and_err_alike_on_like_rows() {
    let table = Table::random(0, 30, &[2, 2, 30, 5], crate::fixtures::rugged);
    let mut rows = Vec::from_iter((0..60).map(|row| vec![0.0, 1.0, f64::from(row / 2), 2.0]));
    rows.iter_mut().step_by(2).for_each(|row| row[2] += 0.01);
    let (model, asked) =
        (GaussianProcess.fit(table.training()), Table::of(&rows, |_| 1.0).features);
    let intervals = model.intervals(&asked, 0.8).unwrap();
    let (mut inside, mut same_side) = (0, 0);
    for values in model.plausible(&asked, 200).unwrap() {
        let both = || intervals.iter().zip(&values);
        inside += both().filter(|(row, value)| (row.low..row.high).contains(value)).count();
        let is_above = Vec::from_iter(both().map(|(row, value)| *value > row.predicted));
        same_side += is_above.chunks(2).filter(|pair| pair[0] == pair[1]).count();
    }
    assert!((0.72..0.9).contains(&(inside as f64 / 12_000.0)), "{inside}");
    assert!(same_side > 6000 * 2 / 3, "{same_side}");
}

#[test]
fn cross_validation_holds_rows_out() {
    let table = Table::random(0, 100, &[1000], |row| 1.0 + row[0] % 2.0);
    let (memoriser, cautious) =
        (RandomForest::cart(Shape::default()), Ridge { alpha: 1e9, standardize: true });
    let errors = cross_validate(&[&cautious, &memoriser], table.training(), 5, 2, Metric::Rmse);
    assert!(errors[0].unwrap() < 0.55 && errors[1].unwrap() > 0.55, "{errors:?}");
}
