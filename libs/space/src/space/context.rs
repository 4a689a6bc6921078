//! Context, such as a workload, as further options that no rule restricts.

use itertools::Itertools;
use knobwise_expr::format_number;
use num_bigint::BigUint;

use super::Space;
use crate::error::{Result, refuse};
use crate::projection::check_rows;
use crate::{ConfigOption, Configurations, Domain};

impl Space {
    /// The same space with an option appended for each name, which has its values in their order.
    pub fn with_context(
        &self,
        context: impl IntoIterator<Item = (String, Vec<String>)>,
    ) -> Result<Self> {
        let mut space = Self {
            circuit: self.circuit.clone(),
            rules: self.rules.clone(),
            rows: None,
            ..self.with_rows(&Configurations::new(Vec::new()))
        };
        for (name, values) in context {
            if self.given_names().contains(name.as_str()) {
                refuse!("`{name}` is an option already"; "give the context another name");
            }
            if values.is_empty() || !values.iter().all_unique() {
                refuse!("`{name}` needs a list of distinct values");
            }
            space.tree_order.push(space.options.len() as u32);
            space.options.push(ConfigOption::new(name, domain_of(values)));
        }
        space.rows = self.rows.as_ref().map(|rows| space.in_each_context(rows)).transpose()?;
        Ok(space)
    }

    /// Each of `rows`, which set the first options, with every combination of the remaining ones.
    pub fn in_each_context(&self, rows: &Configurations) -> Result<Configurations> {
        let context = &self.options[rows.options().len()..];
        if context.is_empty() {
            return Ok(rows.clone());
        }
        let count: BigUint = context.iter().map(|option| BigUint::from(option.levels())).product();
        check_rows(
            &(count * rows.len()),
            self.options.len(),
            "the campaign",
            "list fewer contexts",
        )?;
        let mut all = Configurations::new(self.all_options());
        let combinations =
            context.iter().map(|option| 0..option.levels()).multi_cartesian_product();
        rows.iter()
            .cartesian_product(combinations)
            .for_each(|(row, rest)| all.push(&[row, &rest].concat()));
        Ok(all)
    }
}

/// Numbers only where that keeps both their spelling and their order.
fn domain_of(values: Vec<String>) -> Domain {
    let number = |text: &String| {
        text.parse()
            .ok()
            .filter(|number: &f64| number.is_finite() && format_number(*number) == *text)
    };
    match values.iter().map(number).collect::<Option<Vec<_>>>() {
        Some(numbers) if numbers.is_sorted() => Domain::numeric(numbers),
        _ => Domain::Categorical(values),
    }
}
