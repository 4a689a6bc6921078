//! Numbers the solutions of each size, so that a random number is a random solution.

mod plan;
mod selection;
mod table;

use std::sync::Arc;

use foldhash::HashMap;
use knobwise_progress::Progress;

use crate::dnnf::{Kind, Node};
use crate::{Dnnf, Limits, Lit, TooHard};
use plan::{Plan, Product, Sum};
pub use selection::Selection;
use table::Table;

/// The counts by size of all parts of a decision-DNNF. A solution's size is the sum of its literals'.
pub struct Numbering {
    dnnf: Arc<Dnnf>,
    plan: Plan,
    /// By literal.
    sizes: Vec<u64>,
    /// By list of [`Plan::fixed`], its size.
    shifts: Vec<u64>,
    /// By sum.
    tables: Vec<Table>,
    limits: Limits,
}

/// That a solution has none of some literals. The default excludes nothing.
#[derive(Default)]
pub struct Condition {
    /// By list of [`Plan::fixed`].
    is_excluded: Vec<bool>,
    /// The tables that differ from those of all solutions.
    changed: HashMap<Sum, Table>,
    /// The memory that it takes.
    pub bytes: usize,
}

/// By list of [`Plan::fixed`], the sum of `value` over its literals.
fn totals(dnnf: &Dnnf, plan: &Plan, value: impl Fn(Lit) -> u64) -> Vec<u64> {
    let sum =
        |nodes: &[Node], totals: &[u64]| nodes.iter().map(|&node| totals[node as usize]).sum();
    let totals = dnnf.fold(|kind, totals| match kind {
        Kind::Literal(literal) => value(literal),
        Kind::All(children) => sum(children, totals),
        Kind::Decision(..) => 0,
    });
    plan.fixed.iter().map(|nodes| sum(nodes, &totals)).collect()
}

/// The work on tables so far.
struct Effort {
    steps: u64,
    bytes: usize,
    limits: Limits,
}

impl Effort {
    /// The sum of products that have a shift each.
    fn table<'a>(
        &mut self,
        products: impl Iterator<Item = ([&'a Table; 2], u64)>,
        bits: u64,
    ) -> Result<Table, TooHard> {
        let is_possible =
            |(factors, _): &([&Table; 2], u64)| factors.iter().all(|table| !table.sizes.is_empty());
        let products: Vec<_> = products.filter(is_possible).collect();
        let sizes = products.iter().map(|&([small, large], shift)| {
            small.sizes.start + large.sizes.start + shift
                ..small.sizes.end + large.sizes.end + shift - 1
        });
        let Some(sizes) =
            sizes.reduce(|one, other| one.start.min(other.start)..one.end.max(other.end))
        else {
            return Ok(Table::default());
        };
        let width = bits.div_ceil(64) as usize;
        self.bytes = self
            .bytes
            .saturating_add(size_of::<Table>() + 8 * width * (sizes.end - sizes.start) as usize);
        for &(factors, _) in &products {
            self.steps = self.steps.saturating_add(Table::steps_of_product(factors, width));
        }
        knobwise_cores::stop_if_cancelled();
        self.limits.check(self.steps, self.bytes)?;
        let mut table = Table::zeros(sizes, width);
        products.into_iter().for_each(|(factors, shift)| table.add_product(factors, shift));
        Ok(table)
    }
}

impl Numbering {
    /// Time and memory grow with the greatest size, so sizes should have no common divisor.
    pub fn new(
        dnnf: Arc<Dnnf>,
        size: impl Fn(Lit) -> u64,
        limits: Limits,
    ) -> Result<Self, TooHard> {
        let plan = Plan::new(&dnnf);
        let shifts = totals(&dnnf, &plan, &size);
        let sizes = (0..dnnf.variables()).flat_map(Lit::both).map(size).collect();
        let progress = Progress::start("counting by size", plan.sums.len() as u64);
        let (mut tables, mut effort) = (vec![Table::unit()], Effort { steps: 0, bytes: 0, limits });
        for (products, &bits) in plan.sums.iter().zip(&plan.bits).skip(1) {
            progress.set(tables.len() as u64);
            let shifted = |product: &Product| {
                (
                    product.factors.map(|factor| &tables[factor as usize]),
                    shifts[product.fixed as usize],
                )
            };
            tables.push(effort.table(products.iter().map(shifted), bits)?);
        }
        Ok(Self { dnnf, plan, sizes, shifts, tables, limits })
    }

    /// `condition` is the default, or was made by this numbering.
    pub fn select<'a>(&'a self, condition: &'a Condition) -> Selection<'a> {
        Selection { numbering: self, condition }
    }

    /// That no literal holds which `is_excluded`. Only the parts that have one are counted again.
    pub fn without(&self, is_excluded: impl Fn(Lit) -> bool) -> Result<Condition, TooHard> {
        let excluded = totals(&self.dnnf, &self.plan, |literal| is_excluded(literal).into());
        let is_excluded = excluded.into_iter().map(|literals| literals > 0).collect();
        let mut condition = Condition { is_excluded, ..Condition::default() };
        let mut effort = Effort { steps: 0, bytes: 0, limits: self.limits };
        for (sum, products) in (0..).zip(self.plan.sums.iter()) {
            let has_changed = |product: &Product| {
                condition.is_excluded[product.fixed as usize]
                    || product.factors.iter().any(|factor| condition.changed.contains_key(factor))
            };
            if products.iter().any(has_changed) {
                let products = self.select(&condition).products(sum);
                let products = products.map(|(_, factors, shift)| (factors, shift));
                let table = effort.table(products, self.plan.bits[sum as usize])?;
                condition.changed.insert(sum, table);
            }
        }
        Ok(Condition { bytes: effort.bytes + condition.is_excluded.len(), ..condition })
    }
}
