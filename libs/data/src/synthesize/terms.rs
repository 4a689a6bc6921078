//! Random performance-influence models.

use std::collections::BTreeSet;

use itertools::Itertools;
use knobwise_expr::{Comparison, Expr, Operator, Value};
use knobwise_numeric::Random;
use knobwise_space::{ConfigOption, Configurations, Domain, Space};
use knobwise_wording::refuse;

use super::occurring_levels;
use crate::Result;

/// The value when no term applies. A term adds up to half of it, or takes away up to a quarter.
const BASE: f64 = 100.0;

/// How many draws in a row may repeat a known term before the space counts as exhausted.
const PATIENCE: usize = 2000;

/// How many terms of each kind a random formula has.
#[derive(Clone, Debug)]
pub struct RandomTerms {
    /// Terms of one option. If absent, one for each option that varies.
    pub terms: Option<usize>,
    /// Products of options, where a numeric option may meet itself. If absent, half as many as
    /// there are options that vary.
    pub interactions: Option<usize>,
    /// The most factors in a product.
    pub order: usize,
    pub seed: u64,
}

/// An option, and for a categorical one the level that it is compared with.
type Factor = (usize, Option<u32>);

impl RandomTerms {
    /// A formula of distinct terms, none of which is 0 on all of `rows`.
    pub fn formula(&self, space: &Space, rows: &Configurations) -> Result<Expr> {
        let (options, levels) = (space.options(), occurring_levels(space, rows));
        // A term with an inactive option would have no value.
        let mut varying = (0..options.len())
            .filter(|&option| {
                levels[option].len() > 1 && options[option].inactive_level().is_none()
            })
            .collect_vec();
        let terms = self.terms.unwrap_or(varying.len());
        if terms > varying.len() {
            refuse!(
                "terms" => "`terms` is {terms}, but only {} options vary", varying.len();
                "lower it"
            );
        }
        let mut random = Random::new(self.seed, "synthesize terms");
        random.shuffle(&mut varying);
        let factor = |option: usize, level: u32| {
            (option, matches!(options[option].domain, Domain::Categorical(_)).then_some(level))
        };
        let mut single = |&option: &usize| {
            vec![factor(option, levels[option][random.below(levels[option].len())])]
        };
        let mut products: BTreeSet<Vec<Factor>> =
            varying[..terms].iter().map(&mut single).collect();

        // Factors come from one row, so that they can hold together.
        let wanted = self.interactions.unwrap_or(varying.len() / 2);
        let mut misses = 0;
        while products.len() - terms < wanted && misses < PATIENCE {
            let row = rows.row(random.below(rows.len()));
            let active = varying
                .iter()
                .copied()
                .filter(|&option| size(&options[option], row[option]) > 0.0)
                .collect_vec();
            let count = if active.is_empty() { 0 } else { 2 + random.below(self.order.max(2) - 1) };
            let picked = (0..count).map(|_| active[random.below(active.len())]).sorted();
            let picked =
                picked.dedup_by(|&left, &right| left == right && !options[left].is_numeric());
            let product = picked.map(|option| factor(option, row[option])).collect_vec();
            misses = if product.len() > 1 && products.insert(product) { 0 } else { misses + 1 };
        }
        if self.interactions.is_some() && products.len() - terms < wanted {
            refuse!(
                "interactions" => "`interactions` is {wanted}, but only {} were found among these options",
                products.len() - terms;
                "lower it, or raise `order`"
            );
        }

        let term = |product: Vec<Factor>| {
            let largest = |&(option, _): &Factor| {
                levels[option]
                    .iter()
                    .map(|&level| size(&options[option], level))
                    .fold(0.0, f64::max)
            };
            let (sign, most) = if random.below(4) == 0 {
                (Operator::Subtract, 0.25)
            } else {
                (Operator::Add, 0.5)
            };
            let weight = BASE * most * (0.1 + 0.9 * random.unit())
                / product.iter().map(largest).product::<f64>();
            let weight = Expr::Number(
                format!("{weight:.2e}").parse().expect("a number that was just written"),
            );
            let factors = product
                .iter()
                .map(|&(option, level)| (Operator::Multiply, expression(&options[option], level)));
            (sign, Expr::Arithmetic(weight.into(), factors.collect()))
        };
        let terms = products.into_iter().sorted_by_key(Vec::len).map(term).collect_vec();
        Ok(if terms.is_empty() {
            Expr::Number(BASE)
        } else {
            Expr::Arithmetic(Expr::Number(BASE).into(), terms)
        })
    }
}

/// The magnitude of an option's factor at one of its levels.
fn size(option: &ConfigOption, level: u32) -> f64 {
    match option.value(level) {
        Value::Bool(on) => f64::from(on),
        Value::Number(value) => value.abs(),
        Value::Text(_) => 1.0,
        Value::Null => 0.0,
    }
}

fn expression(option: &ConfigOption, level: Option<u32>) -> Expr {
    let name = Expr::name(&option.name);
    match level {
        Some(level) => name.compare(Comparison::Equal, Expr::Text(option.text(level))),
        None => name,
    }
}
