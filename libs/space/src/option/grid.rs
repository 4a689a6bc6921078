//! Evenly numbered decimals, which stand in for a list of values.

use serde::{Deserialize, Serialize};

/// Any decimal of this many digits is a float of its own.
pub const MOST_DIGITS: u32 = 15;
/// Leaves room among the `u32` levels for the values of a table.
pub const MOST_POINTS: i64 = 4_000_000_000;

/// The multiples of `10^exponent` that have at most `digits` significant digits, numbered from 0.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Decimals {
    pub digits: u32,
    pub exponent: i32,
}

impl Decimals {
    fn value(self, number: i64) -> f64 {
        let least = 10i64.pow(self.digits - 1);
        let decades = ((number.abs() - least) / (9 * least)).max(0);
        let mantissa = number.signum() * (number.abs() - decades * 9 * least);
        // One operation on two exact floats rounds as reading the decimal does.
        let power = |exponent: i32| 10u128.pow(exponent as u32) as f64;
        match self.exponent + decades as i32 {
            exponent @ 0..=22 => mantissa as f64 * power(exponent),
            exponent @ -22..0 => mantissa as f64 / power(-exponent),
            exponent => format!("{mantissa}e{exponent}").parse().expect("a decimal"),
        }
    }

    /// Those from `low` to `high`, taking every `stride`th, unless they are too many.
    pub fn between(self, low: f64, high: f64, stride: i64) -> Option<Grid> {
        let beyond_floats = 7000 * 10i64.pow(self.digits - 1);
        let first_not = |holds: &dyn Fn(f64) -> bool| {
            partition_point(-beyond_floats..beyond_floats, |number| holds(self.value(number)))
        };
        let (first, end) = (first_not(&|value| value < low), first_not(&|value| value <= high));
        let points = (end - first + stride - 1) / stride;
        (points <= MOST_POINTS).then_some(Grid {
            decimals: self,
            first,
            stride,
            points: points as u32,
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Grid {
    decimals: Decimals,
    first: i64,
    stride: i64,
    pub points: u32,
}

impl Grid {
    pub fn value(&self, point: u32) -> f64 {
        self.decimals.value(self.first + i64::from(point) * self.stride)
    }

    /// How many points lie below `value`.
    pub fn below(&self, value: f64) -> u32 {
        partition_point(0..self.points.into(), |point| self.value(point as u32) < value) as u32
    }

    /// The distance of two points, where they are evenly spaced.
    pub fn step(&self) -> f64 {
        self.decimals.value(self.stride)
    }

    pub fn is_whole(&self) -> bool {
        self.decimals.exponent >= 0
    }
}

/// The first number for which `holds` is false, given that it is true for all before it.
fn partition_point(mut numbers: std::ops::Range<i64>, holds: impl Fn(i64) -> bool) -> i64 {
    while !numbers.is_empty() {
        let middle = numbers.start + (numbers.end - numbers.start) / 2;
        numbers = if holds(middle) { middle + 1..numbers.end } else { numbers.start..middle };
    }
    numbers.start
}
