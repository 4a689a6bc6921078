//! Context, such as a workload, as further options that no rule restricts.

use foldhash::HashSet;
use itertools::Itertools;
use knobwise_expr::format_number;
use num_bigint::BigUint;

use super::Space;
use crate::error::{Result, refuse};
use crate::projection::check_rows;
use crate::{ConfigOption, Configurations, Domain, RowIndex};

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

    /// Each of `rows`, which set the first options, with each of `contexts` that is valid with it.
    pub fn in_contexts(
        &self,
        rows: &Configurations,
        contexts: &[Vec<u32>],
    ) -> Result<Configurations> {
        let mut all = Configurations::new(self.all_options());
        let Some(valid) = &self.rows else {
            let count = BigUint::from(rows.len()) * contexts.len();
            check_rows(&count, self.options.len(), "the sample in every context", "draw fewer")?;
            let pairs = rows.iter().cartesian_product(contexts);
            pairs.for_each(|(row, context)| all.push(&[row, context].concat()));
            return Ok(all.take(&self.project(&self.all_options()).valid_rows(&all)?));
        };
        let (index, width) = (RowIndex::new(rows), rows.options().len());
        let is_chosen = |row: &&[u32]| index.find(rows, &row[..width]).is_some();
        valid.iter().filter(is_chosen).for_each(|row| all.push(row));
        Ok(all)
    }

    /// If it is a table's rows: those in one of `contexts`, each with the levels of the first.
    pub fn gathered_in_first(&self, contexts: &[Vec<u32>]) -> Option<Self> {
        let width = self.options.len() - contexts.first()?.len();
        let known: HashSet<&[u32]> = contexts.iter().map(Vec::as_slice).collect();
        let mut moved = Configurations::new(self.all_options());
        let rows = self.rows.as_ref().filter(|_| contexts.len() > 1)?.iter();
        for row in rows.filter(|row| known.contains(&row[width..])) {
            moved.push(&[&row[..width], &contexts[0]].concat());
        }
        Some(self.with_rows(&moved))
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
