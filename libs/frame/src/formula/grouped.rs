//! The functions that look at the other rows of a group. All but `previous` skip empty entries.

use knobwise_expr::Tabular;
use knobwise_statistics::{Observations, deviation, fractional_ranks, mean, sum};

use super::vector::{Numbers, Vector};
use crate::{Groups, NO_ROW, Result};

/// The entries that are not empty, group after group.
pub(super) struct Collected {
    values: Vec<f64>,
    /// Zero, and where each group ends.
    ends: Vec<usize>,
    is_whole: bool,
}

impl Groups {
    /// `None` for a function of [`Self::statistic`], whose argument is then not asked for.
    pub(super) fn calculate(
        &self,
        function: Tabular,
        argument: impl FnOnce() -> Result<Vector>,
    ) -> Result<Option<Vector>> {
        Ok(Some(match function {
            Tabular::Previous => {
                let mut previous = vec![NO_ROW; self.codes.len()];
                let pairs = self.iter().flat_map(|rows| rows.windows(2));
                pairs.for_each(|pair| previous[pair[1] as usize] = pair[0]);
                argument()?.take(&previous)?
            }
            Tabular::First | Tabular::Last => {
                let argument = argument()?;
                let gaps = argument.gaps();
                let end = |rows: &[u32]| {
                    let mut filled = rows.iter().copied().filter(|&row| !gaps[row as usize]);
                    let end =
                        if function == Tabular::First { filled.next() } else { filled.next_back() };
                    end.unwrap_or(NO_ROW)
                };
                argument.take(&self.spread(&self.iter().map(end).collect::<Vec<_>>()))?
            }
            Tabular::Count => {
                let mut counts = vec![0.0; self.iter().len()];
                for (&group, is_empty) in self.codes.iter().zip(argument()?.gaps()) {
                    counts[group as usize] += f64::from(!is_empty);
                }
                Vector::Numbers(Numbers { values: self.spread(&counts), is_whole: true })
            }
            Tabular::Rank => Vector::Numbers(self.ranks(argument()?.into_numbers()?.values)),
            _ => return Ok(None),
        }))
    }

    fn ranks(&self, mut values: Vec<f64>) -> Numbers {
        for rows in self.iter() {
            let rows = rows.iter().map(|&row| row as usize).filter(|&row| !values[row].is_nan());
            let (rows, own): (Vec<_>, Vec<_>) = rows.map(|row| (row, values[row])).unzip();
            rows.into_iter().zip(fractional_ranks(&own)).for_each(|(row, rank)| values[row] = rank);
        }
        Numbers { values, is_whole: false }
    }

    pub(super) fn collect(&self, numbers: &Numbers) -> Collected {
        let (mut values, mut ends) = (Vec::with_capacity(numbers.values.len()), vec![0]);
        for rows in self.iter() {
            let own = rows.iter().map(|&row| numbers.values[row as usize]);
            values.extend(own.filter(|value| !value.is_nan()));
            ends.push(values.len());
        }
        Collected { values, ends, is_whole: numbers.is_whole }
    }

    /// `share` is the second argument of `quantile`.
    pub(super) fn statistic(&self, function: Tabular, numbers: &Collected, share: f64) -> Numbers {
        let of_group = |ends: &[usize]| {
            let own = &numbers.values[ends[0]..ends[1]];
            let value = match function {
                _ if own.is_empty() => None,
                Tabular::Sum => Some(sum(own.iter().copied())),
                Tabular::Mean => Some(mean(own)),
                Tabular::Sd => deviation(own),
                Tabular::Min => own.iter().copied().reduce(f64::min),
                Tabular::Max => own.iter().copied().reduce(f64::max),
                _ => Observations::new(own.to_vec()).map(|sorted| sorted.quantile(share)),
            };
            value.filter(|value| value.is_finite()).unwrap_or(f64::NAN)
        };
        let values = self.spread(&numbers.ends.windows(2).map(of_group).collect::<Vec<_>>());
        let keeps_whole = matches!(function, Tabular::Sum | Tabular::Min | Tabular::Max);
        Numbers { values, is_whole: numbers.is_whole && keeps_whole }
    }
}
