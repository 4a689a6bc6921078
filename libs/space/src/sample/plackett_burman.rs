//! Plackett-Burman designs: cyclic shifts of a generator, and one row of least values.
//!
//! With `m` rows and `l` levels, any two of the first `(m - 1) / (l - 1)` columns show every pair
//! of levels equally often.

use itertools::Itertools;

use super::{Levels, Sample, Sampler};
use crate::error::{Result, refuse};

/// Levels and generator, one digit for each row but the last.
const GENERATORS: [(usize, &str); 7] = [
    (2, "111101011001000"),
    (3, "01220211"),
    (3, "00101211201110020212210222"),
    (3, "01111201211212020221102011001222021002000222210212212101011220102200211101200100"),
    (5, "041121032242014434023313"),
    (
        5,
        "0222104114131341202110244314020044420322321213240422043312304003334014414242143034403112410300111302332343423101330122432010",
    ),
    (7, "012622160532335204131143065155610245442503646634"),
];
/// Primes that leave 3 when divided by 4. Their squares give Paley's two-level generators.
const PALEY_PRIMES: [usize; 14] = [3, 7, 11, 19, 23, 31, 43, 47, 59, 67, 83, 103, 127, 251];

/// Each design's levels and generator, by levels and then by size.
fn designs() -> Vec<(usize, Vec<usize>)> {
    let listed = GENERATORS.map(|(levels, digits)| {
        (levels, digits.bytes().map(|digit| usize::from(digit - b'0')).collect_vec())
    });
    let paley = PALEY_PRIMES.map(|prime| {
        let is_square = |number| (0..prime).any(|root| root * root % prime == number);
        (2, (0..prime).map(|number| usize::from(is_square(number))).collect_vec())
    });
    listed
        .into_iter()
        .chain(paley)
        .sorted_by_key(|(levels, generator)| (*levels, generator.len()))
        .collect()
}

impl Sampler<'_> {
    /// Without `measurements`, the smallest design that has room for the factors.
    pub fn plackett_burman(&self, measurements: Option<usize>, levels: usize) -> Result<Sample> {
        if self.has_ranges() {
            return self.with_design_values(Levels::Count(levels), &[], |listed| {
                listed.plackett_burman(measurements, levels)
            });
        }
        let (factors, mut designs) = (self.factors()?, designs());
        designs.retain(|design| design.0 == levels);
        if designs.is_empty() {
            refuse!("levels" => "there is no Plackett-Burman design with {levels} levels"; "use 2, 3, 5 or 7");
        }
        let generators = designs.into_iter().map(|design| design.1);
        let roomy = generators
            .filter(|generator| generator.len() / (levels - 1) >= factors.len())
            .collect_vec();
        let Some(generator) = roomy
            .iter()
            .find(|generator| measurements.is_none_or(|rows| rows == generator.len() + 1))
        else {
            let design = format!(
                "Plackett-Burman design with {levels} levels for {} options",
                factors.len()
            );
            match measurements.filter(|_| !roomy.is_empty()) {
                Some(rows) => {
                    let sizes = roomy.iter().map(|generator| generator.len() + 1).join(", ");
                    refuse!(
                        "measurements" => "there is no {design} in {rows} measurements";
                        "leave `measurements` out, or use one of {sizes}"
                    )
                }
                None => refuse!("there is no {design}"; "use fewer `levels` or `options`"),
            }
        };
        let rows = generator.len();
        let point = |row: usize| {
            let index =
                |column: usize| if row < rows { generator[(row + column) % rows] } else { 0 };
            factors
                .iter()
                .enumerate()
                .map(|(column, factor)| factor.spread_level(index(column), levels))
                .collect()
        };
        self.realise(&factors, (rows + 1).into(), (0..=rows).map(point))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_design_is_an_orthogonal_array_of_strength_two() {
        for (levels, generator) in designs() {
            let rows = generator.len();
            for shift in 1..rows / (levels - 1) {
                let pairs = (0..rows).map(|row| (generator[row], generator[(row + shift) % rows]));
                let counts = pairs.chain([(0, 0)]).counts();
                assert_eq!(counts.len(), levels * levels);
                assert!(counts.values().all_equal(), "{} rows, columns {shift} apart", rows + 1);
            }
        }
    }
}
