//! The classical designs of experiments, over the values that options have.
//!
//! A design varies the numeric options, or all options if none is numeric. The others take the
//! smallest valid completion of each point. A point that has none is dropped, and counted.

use itertools::Itertools;
use knobwise_expr::{Expr, Value};
use knobwise_wording::{message, suggestion};
use num_bigint::BigUint;

use super::stand_ins::FEW;
use super::{Sample, Sampler};
use crate::configurations::DistinctRows;
use crate::error::{Result, refuse};
use crate::option::Literal;
use crate::projection::check_rows;
use crate::{ConfigOption, Configurations};

/// How many of an option's values a design uses. They are spread evenly by position.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Levels {
    All,
    Count(usize),
    /// Rounded, and at least two.
    Percent(f64),
}

/// An option that a design varies.
pub(super) struct Factor<'a> {
    position: usize,
    option: &'a ConfigOption,
    /// Those that some valid configuration has, but for the inactive one.
    levels: &'a [u32],
}

impl Factor<'_> {
    /// The upper median.
    fn centre(&self) -> u32 {
        self.levels[self.levels.len() / 2]
    }

    fn ends(&self) -> [u32; 2] {
        [self.levels[0], self.levels[self.levels.len() - 1]]
    }

    /// The `index`th of `count` evenly spread levels, from the least to the greatest.
    pub fn spread_level(&self, index: usize, count: usize) -> u32 {
        let place = (index * (self.levels.len() - 1)) as f64 / (count.max(2) - 1) as f64;
        self.levels[place.round_ties_even() as usize]
    }

    fn count(&self, levels: Levels) -> usize {
        match levels {
            Levels::All => self.levels.len(),
            Levels::Count(count) => count,
            Levels::Percent(percent) => {
                ((self.levels.len() as f64 * percent / 100.0).round_ties_even() as usize).max(2)
            }
        }
    }

    fn spread(&self, count: usize) -> Vec<u32> {
        let count = count.min(self.levels.len());
        (0..count).map(|index| self.spread_level(index, count)).collect()
    }

    /// The level nearest to `1 / sqrt(factors)` of the way from the centre to `end`, among those
    /// strictly between the two. Where there is none, `end` keeps the cube from collapsing.
    fn cube_level(&self, end: u32, factors: usize) -> u32 {
        let value = |level: u32| self.option.scaled(self.option.number(level));
        let centre = self.centre();
        let target = value(centre) + (value(end) - value(centre)) / (factors as f64).sqrt();
        let between = self
            .levels
            .iter()
            .copied()
            .filter(|&level| centre.min(end) < level && level < centre.max(end));
        between
            .min_by(|&a, &b| (value(a) - target).abs().total_cmp(&(value(b) - target).abs()))
            .unwrap_or(end)
    }
}

/// `base` with some factors at other levels.
fn moved(base: &[u32], changes: &[(usize, u32)]) -> Vec<u32> {
    let mut point = base.to_vec();
    changes.iter().for_each(|&(factor, level)| point[factor] = level);
    point
}

impl Sampler<'_> {
    pub(super) fn factors(&self) -> Result<Vec<Factor<'_>>> {
        let live = self.live_levels()?;
        let factor = |position: usize| {
            let (option, live) = (self.projection.option(position), live[position]);
            Factor {
                position,
                option,
                levels: &live[usize::from(Some(live[0]) == option.inactive_level())..],
            }
        };
        let varying = self.positions().map(factor).filter(|factor| factor.levels.len() > 1);
        let (numeric, others): (Vec<_>, Vec<_>) =
            varying.partition(|factor| factor.option.is_numeric());
        Ok(if numeric.is_empty() { others } else { numeric })
    }

    /// The base point, and each factor's other values with the rest at the base. A factor that
    /// `base` does not name has its centre there.
    pub fn one_factor_at_a_time(
        &self,
        base: &[(&str, Value<'_>)],
        levels: Levels,
    ) -> Result<Sample> {
        if self.has_ranges() {
            return self.with_design_values(levels, base, |listed| {
                listed.one_factor_at_a_time(base, levels)
            });
        }
        let factors = self.factors()?;
        let mut start = factors.iter().map(Factor::centre).collect_vec();
        for &(name, value) in base {
            let Some(at) = factors.iter().position(|factor| factor.option.name == name) else {
                let advice = suggestion(name, factors.iter().map(|factor| &factor.option.name));
                let unknown =
                    message!("base" => "`base` names `{name}`, which this design does not vary");
                return Err(unknown.advise(advice).into());
            };
            let Factor { option, levels, .. } = factors[at];
            // A release such as `3.10` arrives here as a number, unless it stood in quotes.
            let is_meant =
                |&&level: &&u32| option.text(level).parse().map(Value::Number) == Ok(value);
            let release = || levels.iter().filter(is_meant).exactly_one().ok().copied();
            let Some(level) =
                option.level_of(value).or_else(release).filter(|level| levels.contains(level))
            else {
                let values = levels.iter().take(20).map(|&level| option.text(level)).join(", ");
                refuse!("base" => "`base` gives `{name}` a value that it never has"; "use one of {values}");
            };
            start[at] = level;
        }
        let mut changes = Vec::new();
        for (at, factor) in factors.iter().enumerate() {
            let count = factor.count(levels);
            let others = factor.spread(count.saturating_sub(1));
            let others = if levels == Levels::All || others.contains(&start[at]) {
                factor.spread(count)
            } else {
                others
            };
            changes.extend(others.into_iter().map(|level| (at, level)));
        }
        let size = changes.len() + 1;
        let points = changes.iter().map(|&change| moved(&start, &[change]));
        self.realise(&factors, size.into(), std::iter::once(start.clone()).chain(points))
    }

    /// The four corners of every pair of factors with the rest at their centres, and the centre.
    pub fn box_behnken(&self) -> Result<Sample> {
        if self.has_ranges() {
            return self.with_design_values(Levels::Count(FEW), &[], |listed| listed.box_behnken());
        }
        let factors = self.factors()?;
        let centre = factors.iter().map(Factor::centre).collect_vec();
        let corners = (0..factors.len()).tuple_combinations().flat_map(|(first, second)| {
            let ends = itertools::iproduct!(factors[second].ends(), factors[first].ends());
            ends.map(move |(b, a)| [(first, a), (second, b)])
        });
        let points = corners.map(|changes| moved(&centre, &changes)).chain([centre.clone()]);
        self.realise(
            &factors,
            (2 * factors.len() * factors.len().saturating_sub(1) + 1).into(),
            points,
        )
    }

    /// The inscribed form: the centre, both ends of each axis, and a cube inside them.
    pub fn central_composite(&self) -> Result<Sample> {
        /// The cube then lies on a twentieth of the way from the centre to an end.
        const VALUES: usize = 41;
        if self.has_ranges() {
            return self.with_design_values(Levels::Count(VALUES), &[], |listed| {
                listed.central_composite()
            });
        }
        let factors = self.factors()?;
        let centre = factors.iter().map(Factor::centre).collect_vec();
        let star = factors
            .iter()
            .enumerate()
            .flat_map(|(at, factor)| factor.ends().map(|end| moved(&centre, &[(at, end)])));
        let sides = factors
            .iter()
            .map(|factor| factor.ends().map(|end| factor.cube_level(end, factors.len())));
        let points =
            std::iter::once(centre.clone()).chain(star).chain(sides.multi_cartesian_product());
        self.realise(
            &factors,
            (BigUint::from(1u32) << factors.len()) + 2 * factors.len() + 1u32,
            points,
        )
    }

    /// Every valid row in which each numeric option has one of its chosen values.
    pub fn full_factorial(&self, levels: Levels) -> Result<Sample> {
        if levels == Levels::All {
            return self.all();
        }
        if self.has_ranges() {
            return self.with_design_values(levels, &[], |listed| listed.full_factorial(levels));
        }
        let thinned =
            self.factors()?.into_iter().filter(|factor| factor.count(levels) < factor.levels.len());
        let numeric = thinned.filter(|factor| factor.option.is_numeric());
        let tests = numeric.map(|factor| {
            let chosen = factor.spread(factor.count(levels)).into_iter();
            factor.option.among(chosen.chain(factor.option.inactive_level()).collect())
        });
        match Expr::all(tests) {
            Expr::Bool(true) => self.all(),
            test => Sampler::new(
                &self.projection.space.restrict(&test)?,
                self.encoding,
                &self.projection.options,
            )
            .all(),
        }
    }

    /// The valid rows of at most `size` points, which have a level for each factor.
    pub(super) fn realise(
        &self,
        factors: &[Factor<'_>],
        size: BigUint,
        points: impl Iterator<Item = Vec<u32>>,
    ) -> Result<Sample> {
        check_rows(&size, self.positions().len(), "the design", "sample fewer `options`")?;
        let options =
            factors.iter().map(|factor| self.projection.options[factor.position]).collect_vec();
        let (mut given, mut distinct) =
            (Configurations::new(options.clone()), DistinctRows::new(&options));
        points.for_each(|point| given.push(&point));
        self.space().deactivated(&given).iter().for_each(|point| _ = distinct.insert(point));
        let (points, mut rows, mut notes) = (distinct.rows, self.no_rows(), Vec::new());

        if self.varying_positions()?.len() == factors.len() {
            let mut row = self.live_levels()?.iter().map(|live| live[0]).collect_vec();
            for point in points.iter() {
                factors.iter().zip(point).for_each(|(factor, &level)| row[factor.position] = level);
                rows.insert(&row);
            }
        } else {
            let mut oracle = self.oracle()?;
            for point in points.iter() {
                let fixed = factors
                    .iter()
                    .zip(point)
                    .map(|(factor, &level)| Literal::is(factor.position, level));
                if let Some(row) = oracle.smallest(&fixed.collect_vec())? {
                    rows.insert(&row);
                }
            }
            notes.push(message!(
                "the design varies the numeric options and selects as few others as it can";
                "to vary those too, join it with a sample of `options: binary`"
            ));
            notes.extend(oracle.note());
        }
        let rows = rows.rows.take(&self.projection.valid_rows(&rows.rows)?);
        if rows.is_empty() {
            refuse!(
                "none of the design's {} points is a valid configuration", points.len();
                "use `d-optimal` or `latin-hypercube`, which follow constraints"
            );
        }
        let dropped = points.len() - rows.len();
        notes.extend((dropped > 0).then(|| {
            message!("dropped {dropped} of the design's {} points as invalid", points.len())
        }));
        Ok(Sample { rows, notes })
    }
}
