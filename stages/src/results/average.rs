//! Averaging columns away, one after the other.

use anyhow::ensure;
use knobwise_expr::spelling;
use knobwise_frame::{Column, Values};

use super::{Results, sample, strs};

impl Results {
    /// Each of `away` is a column or a step. The columns `grouping` stay in any case.
    pub(super) fn averaged(
        mut self,
        away: &[String],
        grouping: &[String],
        metrics: &[String],
    ) -> anyhow::Result<Self> {
        if away.is_empty() {
            return Ok(self);
        }
        let columns: Vec<String> = self.frame.names().into_iter().map(Into::into).collect();
        for name in away {
            ensure!(
                !grouping.contains(name) && !metrics.contains(name),
                "`{name}` is averaged away, but also used; remove it from `average`"
            );
            ensure!(
                columns.iter().any(|column| belongs_to(column, name)),
                "`average` names `{name}`, which is neither a column nor a step with a sweep{}",
                spelling::hint(name, &columns)
            );
        }
        let named =
            columns.iter().filter(|column| away.iter().any(|name| belongs_to(column, name)));
        self.complete_keys(grouping.iter().chain(named), metrics)?;
        for name in away {
            self.keys.retain(|key| grouping.contains(key) || !belongs_to(key, name));
            self = self.merged(metrics)?;
        }
        Ok(self)
    }

    /// Adds `named` to the keys. If rows still share their keys, as those of a file do, it then
    /// adds each column that tells more of them apart: text first, then whole numbers, then
    /// fractions that mostly repeat.
    pub(crate) fn complete_keys<'a>(
        &mut self,
        named: impl Iterator<Item = &'a String>,
        metrics: &[String],
    ) -> anyhow::Result<()> {
        for name in named {
            if !self.keys.contains(name) {
                self.keys.push(name.clone());
            }
        }
        let mut cases = self.frame.groups(&strs(&self.keys))?.len();
        let mut columns = self.frame.columns();
        columns
            .retain(|column| !self.keys.contains(&column.name) && !metrics.contains(&column.name));
        columns.sort_by_key(|column| match column.values {
            Values::Text(_) | Values::Bool(_) => 0,
            Values::Int(_) => 1,
            Values::Float(_) => 2,
        });
        for Column { name, values } in columns {
            if cases == self.frame.rows() {
                break;
            }
            if matches!(values, Values::Float(_))
                && 2 * self.frame.groups(&[&name])?.len() > self.frame.rows()
            {
                continue;
            }
            let finer = self.frame.groups(&[strs(&self.keys), vec![&name]].concat())?.len();
            if finer > cases {
                cases = finer;
                self.keys.push(name);
            }
        }
        Ok(())
    }

    /// One row for each combination of the keys, with the means of `metrics`.
    fn merged(self, metrics: &[String]) -> anyhow::Result<Self> {
        let groups = self.frame.groups(&strs(&self.keys))?;
        let mut means = Vec::new();
        for metric in metrics.iter().filter(|metric| !self.keys.contains(metric)) {
            let numbers = self.numbers(metric)?;
            means.push(Column::new(
                metric,
                groups.iter().map(|rows| Some(sample(&numbers, rows)?.mean())),
            ));
        }
        let firsts: Vec<u32> = groups.iter().map(|rows| rows[0]).collect();
        let frame = self.frame.select(&strs(&self.keys))?.take(&firsts).with_columns(means)?;
        let is_present = groups
            .iter()
            .map(|rows| rows.iter().any(|&row| self.is_present[row as usize]))
            .collect();
        Ok(Self { frame, is_present, ..self })
    }
}

/// Whether the column is `name`, or a sweep column of the step `name`.
fn belongs_to(column: &str, name: &str) -> bool {
    column.strip_prefix(name).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}
