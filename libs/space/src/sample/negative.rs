//! Negative option-wise sampling: large configurations, each lacking one option.

use super::stand_ins::FEW;
use super::{Sample, Sampler, UNIT};
use crate::error::Result;
use crate::option::Literal;
use crate::projection::{Effort, check_rows};
use crate::{Column, Entries};

impl Sampler<'_> {
    /// The largest configurations (or just one of them), a largest one for each option that those
    /// lack, and for each optional option the nearest configuration without it.
    pub fn negative_option_wise(&self, all_largest: bool) -> Result<Sample> {
        if self.has_ranges() {
            return self.with_values(FEW, |listed| listed.negative_option_wise(all_largest));
        }
        let valid = self.projection.compiled(Effort::Full)?;
        let (live, options) = (self.live_levels()?, self.positions().len());
        let check = |rows: usize| {
            check_rows(
                &rows.into(),
                options,
                "the sample",
                "sample fewer `options`, or use a method with a `size`",
            )
        };
        let varies = |column: &&Column| self.is_optional(column) && live[column.position].len() > 1;
        check(self.columns.iter().filter(varies).count() + 1)?;
        let costs = self.size_costs(-1)?;
        let largest = valid.cheapest(&costs, &[]).expect("a space is never empty");
        let mut rows = self.no_rows();
        if all_largest {
            let strata = self.projection.strata(self.weights()?)?;
            let count = strata.count(strata.len() - 1);
            check_rows(
                &count,
                self.positions().len(),
                "taking all largest configurations",
                "set `largest: one`",
            )?;
            largest.for_each_row(|row| {
                rows.insert(row);
                true
            });
        } else {
            rows.insert(&largest.row());
        }

        let switches = self.switches()?;
        let mut holders = Vec::new();
        for (switch, own) in switches.iter().zip(largest.rows_with_each(&switches, None)) {
            let first = rows.rows.iter().position(|row| switch.holds(row));
            holders.push(first.or_else(|| {
                rows.insert(&own?);
                Some(rows.len() - 1)
            }));
            check(rows.len())?;
        }

        let weights = self.weights()?;
        for ((column, &switch), holder) in self.columns.iter().zip(&switches).zip(holders) {
            let Some(holder) = holder.filter(|_| self.is_optional(column)) else { continue };
            let holder = rows.rows.row(holder).to_vec();
            // The number of columns that differ, where a number differs by a share of its range.
            let change = |position: usize, level: u32| {
                let (from, to) = (
                    weights[position][holder[position] as usize],
                    weights[position][level as usize],
                );
                let swaps_members = level != holder[position] && from == to;
                (if swaps_members { 2 * UNIT } else { from.abs_diff(to) }) as i64
            };
            let without = match column.entries {
                Entries::Numbers(_) => {
                    Literal::is(column.position, self.projection.live_levels(column.position)?[0])
                }
                _ => !switch,
            };
            if let Some(nearest) = valid.cheapest(&self.projection.costs(change), &[without]) {
                rows.insert(&nearest.row());
                check(rows.len())?;
            }
        }
        Ok(rows.into())
    }

    /// Without a model, every binary option counts as optional. A number always does.
    fn is_optional(&self, column: &Column) -> bool {
        match (&column.entries, self.projection.space.tree.get(&column.name)) {
            (Entries::Numbers(_), _) => true,
            (_, Some(place)) => place.optional,
            (Entries::Is(_), None) => self.projection.option(column.position).is_binary(),
            (_, None) => true,
        }
    }
}
