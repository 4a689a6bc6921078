//! One number of digits for each column.

use std::collections::BTreeMap;

use knobwise_column::Scalar;

use super::{Notation, Table};

/// A typical value of a column is shown with this many digits, and at most as many decimals.
const DIGITS: i32 = 4;
/// A column gets up to this many more decimals for the sake of its smallest values.
const SPARE: usize = 2;
/// Numbers outside it are written with a power of ten.
const PLAIN: std::ops::Range<f64> = 1e-3..1e12;

#[derive(Clone, Copy)]
enum Rounding {
    /// The user's decimals.
    Chosen(usize),
    /// With a power of ten for a value that would otherwise read as zero.
    Suited(usize),
    Chance(usize),
    Powers,
}

impl Table {
    /// Every value as text, not yet escaped.
    pub fn entries(&self) -> Vec<Vec<String>> {
        let mut of_families = BTreeMap::new();
        let family = |column: usize| self.layouts.get(column)?.family;
        let mut rounding = |column: usize| {
            let chosen = self.layouts.get(column).and_then(|layout| layout.decimals);
            match (self.notation(column), chosen, family(column)) {
                (Notation::Chance, ..) => Rounding::Chance(chosen.unwrap_or(DIGITS as usize)),
                (_, Some(decimals), _) => Rounding::Chosen(decimals),
                (.., None) => self.suited(&[column]),
                (.., own) => *of_families.entry(own).or_insert_with(|| {
                    self.suited(&Vec::from_iter(
                        (0..self.columns.len()).filter(|&it| family(it) == own),
                    ))
                }),
            }
        };
        let roundings: Vec<Rounding> = (0..self.columns.len()).map(&mut rounding).collect();
        let text = |(value, rounding): (&Scalar, &Rounding)| match value {
            Scalar::Float(number) => rounding.write(*number),
            other => other.to_string(),
        };
        self.rows.iter().map(|row| row.iter().zip(&roundings).map(text).collect()).collect()
    }

    /// Enough decimals for the median of these columns, and no more than any of their values has.
    fn suited(&self, columns: &[usize]) -> Rounding {
        let entries = self.rows.iter().flat_map(|row| columns.iter().map(|&column| &row[column]));
        let sizes = entries.filter_map(|entry| match entry {
            Scalar::Float(number) if number.is_normal() => Some(number.abs()),
            _ => None,
        });
        let mut sizes: Vec<f64> = sizes.collect();
        sizes.sort_unstable_by(f64::total_cmp);
        let Some(&typical) = sizes.get(sizes.len() / 2) else { return Rounding::Suited(0) };
        if !PLAIN.contains(&typical) {
            return Rounding::Powers;
        }
        let needed = |size: f64, digits: i32| {
            (digits - 1 - libm::log10(size).floor() as i32).max(0) as usize
        };
        let usual = needed(typical, DIGITS).min(DIGITS as usize);
        let most = (usual + SPARE).min(DIGITS as usize + 1);
        let smallest = sizes.iter().find(|&&size| needed(size, 1) <= most).unwrap_or(&typical);
        let enough = needed(*smallest, 2).clamp(usual, most);
        let is_exact = |decimals: usize| {
            sizes.iter().all(|size| format!("{size:.decimals$}").parse() == Ok(*size))
        };
        Rounding::Suited((0..enough).find(|&decimals| is_exact(decimals)).unwrap_or(enough))
    }
}

impl Rounding {
    fn write(self, number: f64) -> String {
        let powers = || if number == 0.0 { "0".to_owned() } else { format!("{number:.2e}") };
        let (Self::Chosen(decimals) | Self::Suited(decimals) | Self::Chance(decimals)) = self
        else {
            return powers();
        };
        let text = format!("{number:.decimals$}");
        let (is_zero, least) = (text.parse() == Ok(0.0), libm::exp10(-(decimals as f64)));
        match self {
            Self::Chance(_) if number < least => format!("<{least:.decimals$}"),
            Self::Suited(_) if is_zero && number != 0.0 => powers(),
            _ if number.abs() >= PLAIN.end => powers(),
            _ if is_zero => text.replace('-', ""),
            _ => text,
        }
    }
}
