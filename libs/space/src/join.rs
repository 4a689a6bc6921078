//! Combines samples: the Cartesian product of those over different options, and the union of those
//! over the same.

use itertools::Itertools;
use knobwise_wording::message;
use num_bigint::BigUint;

use crate::configurations::DistinctRows;
use crate::error::{Result, refuse};
use crate::projection::check_rows;
use crate::{Configurations, Sample, Space};

impl Space {
    /// Every combination of one row from each part, the first part varying slowest, less the
    /// combinations that no valid configuration has.
    pub fn cartesian_join(&self, parts: &[&Configurations]) -> Result<Sample> {
        let options: Vec<u32> =
            parts.iter().flat_map(|part| part.options()).copied().sorted().collect();
        if let Some(&shared) = options.iter().duplicates().next() {
            refuse!(
                "two of the samples both set `{}`", self.options()[shared as usize].name;
                "draw them over different `options`, or unite them instead"
            );
        }
        let product: BigUint = parts.iter().map(|part| BigUint::from(part.len())).product();
        let total = check_rows(&product, options.len(), "the join", "draw smaller samples")?;

        let position = |option| options.partition_point(|other| other < option);
        let positions: Vec<Vec<usize>> =
            parts.iter().map(|part| part.options().iter().map(position).collect()).collect();
        let mut rows = Configurations::new(options.clone());
        let mut row = vec![0; options.len()];
        for mut number in 0..total {
            for (part, positions) in parts.iter().zip(&positions).rev() {
                positions
                    .iter()
                    .zip(part.row(number % part.len()))
                    .for_each(|(&at, &level)| row[at] = level);
                number /= part.len();
            }
            rows.push(&row);
        }
        let valid = self.project(&options).valid_rows(&rows)?;
        if valid.is_empty() {
            refuse!(
                "none of the {total} joined rows is a valid configuration";
                "draw larger samples, or sample these options together"
            );
        }
        let dropped = total - valid.len();
        let note =
            (dropped > 0).then(|| message!("dropped {dropped} of {total} joined rows as invalid"));
        Ok(Sample {
            rows: if dropped > 0 { rows.take(&valid) } else { rows },
            notes: Vec::from_iter(note),
        })
    }

    /// The distinct rows of all parts, in the order they first occur.
    pub fn union(&self, parts: &[&Configurations]) -> Result<Sample> {
        let options = parts.first().map_or(&[][..], |part| part.options());
        let mut united = DistinctRows::new(options);
        for part in parts {
            let mut both = options.iter().chain(part.options());
            let lacks = |options: &[u32], option| options.binary_search(option).is_err();
            if let Some(&odd) =
                both.find(|option| lacks(options, option) || lacks(part.options(), option))
            {
                refuse!(
                    "only some of the samples set `{}`", self.options()[odd as usize].name;
                    "draw them over the same `options`, or join them instead"
                );
            }
            part.iter().for_each(|row| _ = united.insert(row));
            check_rows(&united.len().into(), options.len(), "the union", "draw smaller samples")?;
        }
        Ok(united.into())
    }
}
