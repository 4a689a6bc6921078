//! The rows that satisfy a condition.

use knobwise_expr::{Expr, quote_name};
use knobwise_wording::{self as wording, message};
use polars_core::prelude as pl;

use crate::entries::Entries;
use crate::{Frame, Result, Scalar, Values, from_library};

impl Frame {
    pub fn filter(&self, condition: &Expr) -> Result<Self> {
        Ok(self.take(&self.rows_where(condition)?))
    }

    /// The column that a name in an expression stands for.
    pub(crate) fn find_named(&self, name: &str) -> Result<&pl::Column> {
        let is_meant = |whole: &&str| whole.contains(name) && quote_name(whole) != **whole;
        self.find(name).map_err(|error| match self.names().into_iter().find(is_meant) {
            Some(whole) => message!(
                "unknown column `{name}`";
                "write {} with its backticks", quote_name(whole)
            ),
            None => error,
        })
    }

    /// The rows that satisfy `condition`.
    pub fn rows_where(&self, condition: &Expr) -> Result<Vec<u32>> {
        let names: Vec<_> = condition.names().into_iter().collect();
        let column = |name: &&str| {
            self.find_named(name).map(|column| Entries::of(column.as_materialized_series()))
        };
        let columns = names.iter().map(column).collect::<Result<Vec<_>>>()?;
        let test = condition.bind(&names).map_err(from_library)?;
        let mut rows = Vec::new();
        for row in 0..self.rows() {
            if test.test(&|column| columns[column].operand(row)).map_err(from_library)? {
                rows.push(row as u32);
            }
        }
        Ok(rows)
    }

    /// The end of a message that no row satisfies `condition`: what the columns that it names hold.
    pub fn describe_named_columns(&self, condition: &Expr) -> String {
        let describe = |name: &str| {
            let values = self.values(name).ok()?;
            if let Values::Float(numbers) = &values {
                let numbers = || numbers.iter().flatten().copied();
                let (least, most) = (numbers().reduce(f64::min)?, numbers().reduce(f64::max)?);
                return Some(format!(
                    "; `{name}` holds numbers from {least} to {most}, which printed tables round"
                ));
            }
            let groups = self.groups(&[name]).ok()?;
            let held = groups.iter().map(|rows| values.get(rows[0] as usize).to_string());
            let is_switch = values.iter().all(|value| matches!(value, Scalar::Int(0 | 1)));
            let is_member = |other: &&str| is_switch && *other != name && other.starts_with(name);
            let members = match wording::listed(self.names().into_iter().filter(is_member)) {
                members if members.is_empty() => members,
                members => format!(", and its values may be the one-hot columns {members}"),
            };
            Some(format!("; `{name}` holds {}{members}", wording::listed(held)))
        };
        condition.names().into_iter().filter_map(describe).collect()
    }
}
