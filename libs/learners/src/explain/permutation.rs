//! How much worse a model gets when an option's values are shuffled among the rows.

use knobwise_numeric::{Features, Random};

use crate::{Metric, Model, Training};

/// Per chosen group and repetition, the loss in `metric`; `None` if the metric is undefined on
/// these rows. `groups` has each column's group.
pub fn permutation_importance(
    model: &dyn Model,
    test: Training,
    (groups, chosen): (&[usize], &[usize]),
    metric: Metric,
    repeats: usize,
) -> Option<Vec<Vec<f64>>> {
    let loss = |features: &Features| {
        metric.of(test.target, &model.predict(features)).map(|value| metric.as_loss(value))
    };
    let unshuffled = loss(test.features)?;
    let mut random = Random::new(test.seed, "permutation-importance");
    let mut order: Vec<u32> = (0..test.target.len() as u32).collect();
    let mut losses = vec![vec![]; chosen.len()];
    for _ in 0..repeats {
        random.shuffle(&mut order);
        let shuffled = test.features.take(&order);
        let of_groups = knobwise_cores::map("shuffling options", chosen, |&group| {
            let column = |(index, &own): (usize, &usize)| {
                if own == group { &shuffled } else { test.features }.columns()[index].clone()
            };
            loss(&Features::new(order.len(), groups.iter().enumerate().map(column).collect()))
        });
        for (loss, losses) in of_groups.into_iter().zip(&mut losses) {
            losses.push(loss? - unshuffled);
        }
    }
    Some(losses)
}
