//! Decides which ranges of a model are lists after all.

use itertools::Itertools;
use knobwise_expr::Expr;

use super::{FeatureModel, MAX_VALUES};
use crate::ConfigOption;
use crate::error::{Result, refuse};

impl FeatureModel {
    /// Values in steps are listed while that leaves no range and costs little, or if a constraint calculates with them,
    /// which only a list lets it do exactly. Any other range gets the constraints' numbers as levels.
    pub(super) fn settle_ranges(&mut self) {
        if self.nodes.iter().all(|node| node.option.range().is_none()) {
            return;
        }
        let is_listable = |option: &ConfigOption| {
            option.range().is_some_and(|range| range.is_stepped()) && has_few_values(option)
        };
        let mut ranges =
            self.nodes.iter().map(|node| &node.option).filter(|option| option.range().is_some());
        let values = ranges.try_fold(0, |sum, option| {
            is_listable(option).then(|| sum + option.on_levels().count())
        });
        let are_few = values.is_some_and(|values| values <= MAX_VALUES);
        let conditions =
            self.nodes.iter().filter_map(|node| Some(node.option.when.as_ref()?.test.clone()));
        let tests = self
            .constraints
            .iter()
            .map(|constraint| constraint.expr.clone())
            .chain(conditions)
            .collect_vec();
        for option in self
            .nodes
            .iter_mut()
            .map(|node| &mut node.option)
            .filter(|option| option.range().is_some())
        {
            let mut bounds = Vec::new();
            let is_only_bounded =
                tests.iter().filter(|test| !find_bounds(test, &option.name, &mut bounds)).count()
                    == 0;
            if is_listable(option) && (are_few || !is_only_bounded) {
                *option = listed(option);
            } else {
                option.add_values(bounds);
            }
        }
    }

    /// The same model with lists for ranges, for the formats that know nothing else.
    pub(crate) fn with_lists(&self) -> Result<Self> {
        let mut model = self.clone();
        for node in &mut model.nodes {
            let (option, cure) = (&node.option, "keep the model in the format that it has");
            if option.when.is_some() {
                refuse!(node.line => "`{}` has a `when`, which cannot be converted", option.name; "{cure}");
            }
            if let Some(range) = option.range() {
                if option.is_log() || range.unlisted() != Some(0) || !has_few_values(option) {
                    refuse!(node.line => "the range of `{}` ({}) cannot be converted", option.name, option.describe(); "{cure}");
                }
                node.option = listed(option);
            }
        }
        Ok(model)
    }
}

fn has_few_values(option: &ConfigOption) -> bool {
    option.levels() as usize <= MAX_VALUES + usize::from(option.off.is_some())
}

fn listed(option: &ConfigOption) -> ConfigOption {
    option.with_levels(&(0..option.levels()).collect_vec())
}

/// Adds the numbers that `expr` compares the option `name` with. Says whether that is all it does
/// with that option.
fn find_bounds(expr: &Expr, name: &str, bounds: &mut Vec<f64>) -> bool {
    let is_it = |operand: &Expr| matches!(operand, Expr::Name(other) if other == name);
    let operands = expr.operands();
    match expr {
        Expr::Compare(..) | Expr::In(..) if operands.iter().any(|operand| is_it(operand)) => {
            let number = |operand: &&Expr| {
                operand
                    .bind::<&str>(&[])
                    .ok()?
                    .exact_number(&|_| knobwise_expr::Value::Null)
                    .ok()?
            };
            let numbers = operands.iter().filter_map(number).collect_vec();
            bounds.extend(&numbers);
            numbers.len() + 1 == operands.len()
        }
        Expr::Not(_) | Expr::And(_) | Expr::Or(_) | Expr::Implies(..) | Expr::Equivalent(..) => {
            operands.iter().filter(|operand| !find_bounds(operand, name, bounds)).count() == 0
        }
        _ => is_it(expr) || !expr.names().contains(&name),
    }
}
