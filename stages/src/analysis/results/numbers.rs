//! The columns of a selection as numbers.

use knobwise_statistics::{LARGEST_VALUE, Observations};
use knobwise_wording::{Message, message};

use super::{Selection, about};

impl Selection {
    /// Points an error about a column at the parameter that names it.
    fn about_column(&self, column: &str, error: impl Into<anyhow::Error>) -> anyhow::Error {
        match self.named.iter().find(|(name, _)| name == column) {
            Some(&(_, parameter)) => about(parameter, error).into(),
            None => error.into(),
        }
    }

    /// A column as finite numbers; NaN and the labels of a failed cell count as empty.
    pub fn numbers(&self, name: &str) -> anyhow::Result<Vec<Option<f64>>> {
        let mut numbers =
            self.frame.numbers(name).map_err(|error| self.about_column(name, error))?;
        for (number, is_present) in numbers.iter_mut().zip(&self.is_present) {
            *number = number.filter(|value| *is_present && !value.is_nan());
            if let Some(value) = number.filter(|value| value.abs() > LARGEST_VALUE) {
                let error = message!(
                    "column `{name}` holds {value:e}, beyond ±{LARGEST_VALUE:e}";
                    "leave such rows out with `where`"
                );
                return Err(self.about_column(name, error));
            }
        }
        Ok(numbers)
    }

    /// Says how many rows lack a number in the column, if any do.
    pub(crate) fn note_on_gaps(&self, name: &str) -> anyhow::Result<Option<Message>> {
        let numbers = self.numbers(name)?;
        let present =
            || numbers.iter().zip(&self.is_present).filter(|(_, is_present)| **is_present);
        let (empty, rows) =
            (present().filter(|(number, _)| number.is_none()).count(), present().count());
        if empty == rows {
            return Err(self.about_column(name, message!("column `{name}` is empty in every row")));
        }
        Ok((empty > 0)
            .then(|| message!("{empty} of {rows} rows have no `{name}` and are left out")))
    }
}

/// The numbers in some rows of a column.
pub(crate) fn observed(numbers: &[Option<f64>], rows: &[u32]) -> Option<Observations> {
    Observations::new(rows.iter().filter_map(|&row| numbers[row as usize]).collect())
}
