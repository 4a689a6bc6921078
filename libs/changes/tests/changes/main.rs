//! Simulated comparisons of two builds. `TRIALS` raises the number of each kind, and
//! `--nocapture` shows the rates.

mod noise;
mod planted;
mod unusual;

use fixedbitset::FixedBitSet;
use itertools::Itertools;
use knobwise_changes::{Changes, Factor, Finding, Limits, Reading};
use knobwise_numeric::Random;
use knobwise_statistics::Observations;

fn trials() -> usize {
    std::env::var("TRIALS").map_or(100, |count| count.parse().unwrap())
}

/// Configurations, each a level for each option.
struct Space {
    rows: Vec<Vec<u32>>,
    factors: Vec<Factor>,
}

impl Space {
    /// Every combination. A negative number of levels stands for a text option.
    fn whole(levels: &[i32]) -> Self {
        let rows = levels.iter().map(|count| 0..count.unsigned_abs()).multi_cartesian_product();
        Self::of(levels, rows.collect())
    }

    fn sampled(levels: &[i32], size: usize) -> Self {
        let mut random = Random::new(0, "space");
        let mut row =
            || levels.iter().map(|it| random.below(it.unsigned_abs() as usize) as u32).collect();
        Self::of(levels, std::iter::repeat_with(&mut row).unique().take(size).collect())
    }

    fn of(levels: &[i32], rows: Vec<Vec<u32>>) -> Self {
        let factor = |(at, &count): (usize, &i32)| {
            Factor::new(&rows.iter().map(|row| row[at]).collect_vec(), count > 0)
        };
        Self { factors: levels.iter().enumerate().map(factor).collect(), rows }
    }

    fn select(&self, test: impl Fn(&[u32]) -> bool) -> FixedBitSet {
        let mut rows = FixedBitSet::with_capacity(self.rows.len());
        rows.extend(self.rows.iter().positions(|row| test(row)));
        rows
    }

    fn explain(&self, changes: &Changes) -> Vec<Finding> {
        changes.explain(&self.factors, Limits::default())
    }
}

/// How a configuration's runs reach the comparison.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Told {
    Mean,
    /// As `measure` gives them.
    Median,
    /// A mean and a deviation, without the runs.
    Stated,
}

/// For each configuration, the runs of both builds.
type Runs = Vec<[Vec<f64>; 2]>;

/// Three runs with 4% noise, of which the later ones are multiplied by `factor`.
fn runs(space: &Space, factor: impl Fn(&[u32]) -> f64, random: &mut Random) -> Runs {
    let both = |row: &Vec<u32>| {
        let time = 1.0 + 9.0 * random.unit();
        [time, time * factor(row)]
            .map(|time| (0..3).map(|_| time * (1.0 + 0.04 * random.normal())).collect())
    };
    space.rows.iter().map(both).collect()
}

fn compare(runs: &Runs, told: Told) -> Changes {
    let pairs = runs.iter().map(|both| {
        both.each_ref().map(|runs| {
            let all = Observations::new(runs.clone()).unwrap();
            Reading {
                value: if told == Told::Median { all.median() } else { all.mean() },
                deviation: all.deviation(),
                runs: if told == Told::Stated { &[] } else { runs },
            }
        })
    });
    Changes::new(&pairs.collect_vec(), None, told == Told::Median).unwrap()
}

/// Prints the percentage, and requires it to lie in a range.
#[track_caller]
fn expect_rate(what: &str, count: usize, of: usize, range: std::ops::RangeInclusive<f64>) {
    let rate = 100.0 * count as f64 / of as f64;
    println!("{what}: {rate:.1}% of {of}");
    assert!(range.contains(&rate), "{what}: {rate}%");
}
