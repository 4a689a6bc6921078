//! How much worse a model gets when an option's values are shuffled among the rows.

use std::collections::HashMap;

use knobwise_numeric::{Feature, Features, Random};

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
    let loss = |predicted: &[f64]| metric.of(test.target, predicted).map(|it| metric.as_loss(it));
    let predicted = model.predict(test.features);
    let unshuffled = loss(&predicted)?;
    let mut random = Random::new(test.seed, "permutation-importance");
    let mut order: Vec<u32> = (0..test.target.len() as u32).collect();
    let shuffle = |_| {
        random.shuffle(&mut order);
        order.clone()
    };
    let orders: Vec<_> = (0..repeats).map(shuffle).collect();
    let of_groups = knobwise_cores::map("shuffling options", chosen, |&group| {
        let is_member = groups.iter().map(|&own| own == group).collect();
        let mut swaps = Swaps::new(model, test.features, is_member, &predicted);
        orders.iter().map(|order| Some(loss(&swaps.predict(order))? - unshuffled)).collect()
    });
    of_groups.into_iter().collect()
}

/// Predicts rows with an option's value from other rows. An option has few values, so most such
/// rows have been predicted before.
struct Swaps<'a> {
    model: &'a dyn Model,
    features: &'a Features,
    /// Per column, whether it belongs to the option.
    is_member: Vec<bool>,
    /// Per row, the first row with the same value of the option.
    donors: Vec<u32>,
    /// By row and donor.
    known: HashMap<(u32, u32), f64>,
}

impl<'a> Swaps<'a> {
    fn new(
        model: &'a dyn Model,
        features: &'a Features,
        is_member: Vec<bool>,
        predicted: &[f64],
    ) -> Self {
        let members = features.columns().iter().zip(&is_member).filter(|(_, is)| **is);
        let mut first_rows = HashMap::new();
        let donor = |row: usize| {
            let codes = Vec::from_iter(members.clone().map(|(column, _)| column.codes[row]));
            *first_rows.entry(codes).or_insert(row as u32)
        };
        let donors: Vec<u32> = (0..features.rows()).map(donor).collect();
        let known = (0..).zip(donors.iter().copied()).zip(predicted.iter().copied()).collect();
        Self { model, features, is_member, donors, known }
    }

    /// Each row takes the value of the row that `order` names.
    fn predict(&mut self, order: &[u32]) -> Vec<f64> {
        let pairs = (0..).zip(order.iter().map(|&other| self.donors[other as usize]));
        let (rows, donors): (Vec<u32>, Vec<u32>) =
            pairs.clone().filter(|pair| !self.known.contains_key(pair)).unzip();
        let column = |(column, &is_member): (&Feature, &bool)| {
            let from = if is_member { &donors } else { &rows };
            let codes = from.iter().map(|&row| column.codes[row as usize]).collect();
            Feature { name: column.name.clone(), levels: column.levels.clone(), codes }
        };
        let columns = self.features.columns().iter().zip(&self.is_member).map(column).collect();
        let predicted = self.model.predict(&Features::new(rows.len(), columns));
        self.known.extend(rows.into_iter().zip(donors).zip(predicted));
        pairs.map(|pair| self.known[&pair]).collect()
    }
}
