//! Finds a solution of a given size: by its number, or by its likeness to an assignment.

use std::ops::Range;

use num_bigint::BigUint;
use num_traits::Zero;

use super::plan::{Product, Sum, UNIT};
use super::table::{Number, Table};
use super::{Condition, Numbering};
use crate::Lit;

/// The solutions that meet a condition, numbered within each size.
#[derive(Clone, Copy)]
pub struct Selection<'a> {
    pub(super) numbering: &'a Numbering,
    pub(super) condition: &'a Condition,
}

/// A part of a solution that is still to be written out: its sum, size and rank.
type Pending = Vec<(Sum, u64, Result<u64, BigUint>)>;

impl<'a> Selection<'a> {
    fn table(self, sum: Sum) -> &'a Table {
        self.condition.changed.get(&sum).unwrap_or(&self.numbering.tables[sum as usize])
    }

    /// Those that are not excluded, with the tables of their factors and their shifts.
    pub(super) fn products(self, sum: Sum) -> impl Iterator<Item = (Product, [&'a Table; 2], u64)> {
        let Numbering { plan, shifts, .. } = self.numbering;
        let products = plan.sums[sum as usize].iter();
        products
            .filter(move |product| {
                self.condition.is_excluded.get(product.fixed as usize) != Some(&true)
            })
            .map(move |&product| {
                (
                    product,
                    product.factors.map(|factor| self.table(factor)),
                    shifts[product.fixed as usize],
                )
            })
    }

    /// No solution has a size outside these.
    pub fn sizes(&self) -> Range<u64> {
        self.table(self.numbering.plan.whole()).sizes.clone()
    }

    pub fn count(&self, size: u64) -> BigUint {
        match self.sizes().contains(&size) {
            true => self.table(self.numbering.plan.whole()).count(size),
            false => BigUint::zero(),
        }
    }

    /// Shows `visit` the literals of the solution that has this `rank` among those of its `size`.
    ///
    /// # Panics
    /// If the rank is not below their count.
    pub fn solution(&self, size: u64, rank: BigUint, mut visit: impl FnMut(Lit)) {
        let plan = &self.numbering.plan;
        let mut pending = vec![(plan.whole(), size, rank.narrowed())];
        while let Some((sum, size, rank)) = pending.pop() {
            let product = match rank {
                Ok(rank) if self.table(sum).is_narrow() => {
                    self.split(sum, size, rank, &mut pending)
                }
                Ok(rank) => self.split(sum, size, BigUint::from(rank), &mut pending),
                Err(rank) => self.split(sum, size, rank, &mut pending),
            };
            self.visit_fixed(product, &mut visit);
        }
    }

    fn visit_fixed(&self, product: Product, mut visit: impl FnMut(Lit)) {
        for &node in &self.numbering.plan.fixed[product.fixed as usize] {
            self.numbering.dnnf.follow(
                node,
                |_, _| unreachable!("it has one solution"),
                &mut visit,
            );
        }
    }

    /// Shows `visit` the literals of a solution of `size` that is much like an assignment. `misfit`
    /// is 0 for the literals of that, and says for the others how unwelcome they are.
    ///
    /// # Panics
    /// If no solution has that size.
    pub fn solution_like(
        &self,
        size: u64,
        misfit: impl Fn(Lit) -> u64,
        mut visit: impl FnMut(Lit),
    ) {
        let mut pending = vec![(self.numbering.plan.whole(), size)];
        while let Some((sum, size)) = pending.pop() {
            let possible = self.products(sum).filter_map(|(product, [small, large], shift)| {
                let size = size.checked_sub(shift)?;
                let fits = move |&own: &u64| small.has(own) && large.has(size - own);
                let mut shares = shares(small, large, size).filter(fits).peekable();
                shares.peek().is_some().then_some((product, size, shares))
            });
            let best = possible.min_by_key(|&(product, ..)| {
                let mut total = 0;
                self.visit_fixed(product, |literal| total += misfit(literal));
                total
            });
            let (product, size, shares) = best.expect("a count stands for a solution");
            let wanted = self.size_of_assignment(product.factors[0], &misfit);
            let own = shares.min_by_key(|own| own.abs_diff(wanted)).expect("one was seen");
            let parts = product.factors.into_iter().zip([own, size - own]);
            pending.extend(parts.filter(|&(factor, _)| factor != UNIT));
            self.visit_fixed(product, &mut visit);
        }
    }

    /// Over the variables of `sum`, which each of its solutions sets.
    fn size_of_assignment(&self, sum: Sum, misfit: impl Fn(Lit) -> u64) -> u64 {
        let (mut size, mut pending) = (0, vec![sum]);
        while let Some(sum) = pending.pop() {
            let Some(&product) = self.numbering.plan.sums[sum as usize].first() else { continue };
            pending.extend(product.factors);
            self.visit_fixed(product, |literal| {
                let own = if misfit(literal) == 0 { literal } else { !literal };
                size += self.numbering.sizes[own.index()];
            });
        }
        size
    }

    /// Finds the product that a rank falls in, and the size and rank in each of its factors.
    fn split<N: Number>(&self, sum: Sum, size: u64, mut rank: N, pending: &mut Pending) -> Product {
        for (product, [small, large], shift) in self.products(sum) {
            let Some(size) = size.checked_sub(shift) else { continue };
            for own in shares(small, large, size) {
                let count = small.count::<N>(own) * large.count(size - own);
                if rank >= count {
                    rank -= &count;
                    continue;
                }
                let (in_large, in_small) = rank.div_rem_euclid(&small.count(own));
                let parts =
                    product.factors.into_iter().zip([(own, in_small), (size - own, in_large)]);
                let parts = parts.filter(|&(factor, _)| factor != UNIT);
                pending.extend(parts.map(|(factor, (size, rank))| (factor, size, rank.narrowed())));
                return product;
            }
        }
        panic!("a rank is below the number of solutions")
    }
}

/// The sizes that `small` may take of `size`, so that `large` can take the rest.
fn shares(small: &Table, large: &Table, size: u64) -> Range<u64> {
    small.sizes.start.max((size + 1).saturating_sub(large.sizes.end))
        ..small.sizes.end.min((size + 1).saturating_sub(large.sizes.start))
}
