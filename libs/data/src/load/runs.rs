//! The single runs behind each configuration's values.

use std::cmp::Ordering;

use itertools::Itertools;

use crate::order::Order;
use crate::{Runs, Target};

/// One property, as the rows of a sheet give it.
pub(super) struct Recorded {
    pub name: String,
    /// For each row, or NaN.
    pub values: Vec<f64>,
    /// Empty, or for each row the measurements that its value is the mean of, if it lists any.
    pub lists: Vec<Vec<f64>>,
}

impl Recorded {
    pub fn runs(&self, row: u32) -> &[f64] {
        let value = &self.values[row as usize];
        match self.lists.get(row as usize) {
            _ if value.is_nan() => &[],
            Some(list) if !list.is_empty() => list,
            _ => std::slice::from_ref(value),
        }
    }
}

/// A run for each measurement of the target, which is the first of `properties`. Each
/// configuration's runs ascend, so that the order of the rows changes no byte.
pub(super) fn single_runs(order: &Order, properties: &[Recorded]) -> Runs {
    // Adding zero folds -0.0 into 0.0.
    let value = |property: &Recorded, (row, place): (u32, usize)| {
        property.runs(row).get(place).map_or(f64::NAN, |value| value + 0.0)
    };
    let ascending = |&left: &(u32, usize), &right: &(u32, usize)| {
        let mut orders = properties.iter().map(|it| value(it, left).total_cmp(&value(it, right)));
        orders.find(|order| order.is_ne()).unwrap_or(Ordering::Equal)
    };
    let places = |&row: &u32| (0..properties[0].runs(row).len()).map(move |place| (row, place));
    let least = order.indexes.len();
    let (mut rows, mut runs) = (Vec::with_capacity(least), Vec::with_capacity(least));
    let one_each =
        properties[0].lists.is_empty() && !properties[0].values.iter().any(|it| it.is_nan());
    for (index, group) in (0..).zip(order.groups()) {
        // Without a look at its value, which lies anywhere in memory.
        match one_each {
            true => runs.extend(group.iter().map(|&row| (row, 0))),
            false => runs.extend(group.iter().flat_map(places)),
        }
        runs[rows.len()..].sort_unstable_by(ascending);
        rows.resize(runs.len(), index);
    }
    let of_runs = |property: &Recorded| Target {
        name: property.name.clone(),
        values: runs.iter().map(|&run| value(property, run)).collect_vec(),
    };
    Runs { rows, properties: properties.iter().map(of_runs).collect(), identities: Vec::new() }
}
