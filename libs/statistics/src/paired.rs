//! Two treatments that were observed on the same cases.

use crate::ranks::{NOISE, tie};
use crate::{Dominance, mean};

/// The values of two treatments, case by case.
#[derive(Clone, Copy, Debug)]
pub struct Paired<'a> {
    pub first: &'a [f64],
    pub second: &'a [f64],
}

impl Paired<'_> {
    fn pairs(self) -> impl Iterator<Item = (f64, f64)> {
        self.first.iter().copied().zip(self.second.iter().copied())
    }

    /// First minus second. Sizes that differ only by the rounding of their terms are made equal,
    /// so that 0.88 − 0.83 ties with 0.86 − 0.81 as 88 − 83 does with 86 − 81.
    pub fn differences(self) -> Vec<f64> {
        let noise: Vec<f64> =
            self.pairs().map(|(one, other)| NOISE * one.abs().max(other.abs())).collect();
        let size = |((one, other), noise): ((f64, f64), &f64)| {
            Some((one - other).abs()).filter(|size| size > noise).unwrap_or(0.0)
        };
        let mut sizes: Vec<f64> = self.pairs().zip(&noise).map(size).collect();
        let noise: Vec<f64> =
            sizes.iter().zip(noise).map(|(&size, noise)| noise.min(size)).collect();
        tie(&mut sizes, &noise);
        self.pairs().zip(sizes).map(|((one, other), size)| size.copysign(one - other)).collect()
    }

    /// How often the first value exceeds its own partner; `None` without pairs.
    pub fn dominance(self) -> Option<Dominance> {
        let differences = self.differences();
        let count = |test: fn(&&f64) -> bool| differences.iter().filter(test).count() as f64;
        let wins = count(|each| **each > 0.0) + count(|each| **each == 0.0) / 2.0;
        (!differences.is_empty()).then_some(Dominance { wins, pairs: differences.len() as f64 })
    }

    /// From the first to the second, in percent: of the geometric mean, or of the mean if some
    /// value is not positive. `None` without pairs, or from a mean of 0.
    pub fn change(self) -> Option<f64> {
        self.first.first()?;
        let share = if self.pairs().all(|(one, other)| one > 0.0 && other > 0.0) {
            let ratios = self.pairs().map(|(one, other)| libm::log(other / one));
            libm::expm1(mean(&ratios.collect::<Vec<_>>()))
        } else {
            (mean(self.second) - mean(self.first)) / mean(self.first).abs()
        };
        Some(100.0 * share).filter(|percent| percent.is_finite())
    }
}
