//! A configuration space as a search sees it: points, with a value for each settable option.

use std::sync::Arc;

use anyhow::Result;
use itertools::Itertools;
use knobwise_expr::{Expr, Value};
use knobwise_numeric::Random;
use knobwise_search::{Candidates, Dimension, Point, Table};
use knobwise_space::{ConfigOption, Configurations, Domain, Encoding, Sampler, Space};
use knobwise_wording::message;

use super::problem::{Configuration, Ground, Problem};
use crate::prediction::learn::drawn_or_solved;

/// A larger space is drawn from instead of listed.
const MOST_LISTED: u32 = 200_000;
/// How many random configurations of such a space the search starts its climbs from.
const POOL: usize = 10_000;
/// How many of them a repair looks through for the nearest.
const LOOKED_THROUGH: usize = 200;

/// Translates between configurations and points.
#[derive(Clone)]
pub(super) struct Axes {
    space: Arc<Space>,
    settable: Vec<u32>,
    /// Gives the levels of the context.
    blank: Configuration,
    dimensions: Vec<Dimension>,
}

/// A range that is switched off counts as inactive, since that value lies outside it.
fn number(option: &ConfigOption, level: u32) -> Option<f64> {
    match option.value(level) {
        Value::Null => None,
        _ if option.range().is_some() && option.off == Some(level) => None,
        Value::Number(value) => Some(value),
        Value::Bool(on) => Some(on.into()),
        Value::Text(_) => Some(level.into()),
    }
}

fn dimension(option: &ConfigOption) -> Dimension {
    match option.range() {
        Some(range) => {
            let (low, high) = range.ends();
            Dimension::Range { low, high, is_whole: range.is_whole(), is_log: option.is_log() }
        }
        None if option.is_switch() => Dimension::Categorical(2),
        None if option.is_numeric() => Dimension::Listed(
            (0..option.levels()).filter_map(|level| number(option, level)).collect(),
        ),
        None => Dimension::Categorical(option.levels() as usize),
    }
}

fn level(option: &ConfigOption, value: Option<f64>) -> Option<u32> {
    let Some(value) = value else { return option.off };
    match option.domain {
        Domain::Categorical(_) => Some(value as u32),
        Domain::Range(_) => {
            option.level_of(Value::Number(value)).or_else(|| Some(option.nearest_level(value)))
        }
        _ => option.level_of(Value::Number(value)),
    }
}

impl Axes {
    pub fn of(ground: &Ground) -> Self {
        let (space, settable) = (ground.space.clone(), ground.settable());
        let dimensions =
            settable.iter().map(|&option| dimension(&space.options()[option as usize])).collect();
        let blank = ground.contexts.place(&vec![0; space.options().len()], 0);
        Self { space, settable, blank, dimensions }
    }

    fn options(&self) -> impl Iterator<Item = (usize, &ConfigOption)> {
        self.settable.iter().map(|&index| (index as usize, &self.space.options()[index as usize]))
    }

    pub fn point(&self, configuration: &[u32]) -> Point {
        self.options().map(|(index, option)| number(option, configuration[index])).collect()
    }

    pub fn configuration(&self, point: &Point) -> Option<Configuration> {
        let mut configuration = self.blank.clone();
        for ((index, option), &value) in self.options().zip(point) {
            configuration[index] = level(option, value)?;
        }
        Some(configuration)
    }

    pub fn listed<'a>(&self, rows: impl Iterator<Item = &'a [u32]>) -> Result<Candidates> {
        Ok(Candidates::Table(Table::new(self.dimensions.clone(), rows.map(|row| self.point(row)))?))
    }

    /// All valid configurations that satisfy the problem's conditions on options.
    pub fn valid(&self, problem: &Problem, seed: u64) -> Result<Candidates> {
        let space = match problem.on_options.clone() {
            tests if tests.is_empty() => self.space.clone(),
            tests => Arc::new(
                self.space
                    .restrict(&Expr::all(tests))
                    .map_err(|error| message!("subject_to" => "{error}"))?,
            ),
        };
        let plain = Encoding::default();
        if space.count().is_ok_and(|count| count <= MOST_LISTED.into()) {
            return self
                .listed(Sampler::new(&space, &plain, &space.all_options()).all()?.rows.iter());
        }
        let pool = drawn_or_solved(&space, &plain, [POOL, POOL / 10], seed)?;
        Ok(Candidates::Space(Box::new(Unlisted { axes: Self { space, ..self.clone() }, pool })))
    }
}

/// A space that is too large to list.
struct Unlisted {
    axes: Axes,
    pool: Configurations,
}

impl Unlisted {
    fn any_valid(
        &self,
        rows: impl Iterator<Item = Configuration>,
        random: &mut Random,
    ) -> Option<Configuration> {
        let mut all = Configurations::new(self.axes.space.all_options());
        rows.for_each(|row| all.push(&row));
        let valid =
            self.axes.space.broken_rules(&all).iter().positions(Option::is_none).collect_vec();
        (!valid.is_empty()).then(|| all.row(valid[random.below(valid.len())]).to_vec())
    }

    /// `row` with one other option changed, as a switch from one alternative to the next needs.
    fn with_one_more_change(
        &self,
        row: &[u32],
        kept: usize,
        random: &mut Random,
    ) -> Option<Configuration> {
        let changed = |(index, option): (usize, &ConfigOption)| {
            let mut row = row.to_vec();
            row[index] =
                if option.is_binary() { 1 - row[index] } else { self.drawn(random)[index] };
            self.axes.space.settle_conditions(&mut row, random);
            row
        };
        let rows =
            self.axes.options().filter(|(index, _)| *index != kept).map(changed).collect_vec();
        self.any_valid(rows.into_iter(), random)
    }

    fn nearest_drawn(
        &self,
        row: &[u32],
        kept: usize,
        random: &mut Random,
    ) -> Option<Configuration> {
        let drawn = (0..LOOKED_THROUGH)
            .map(|_| self.drawn(random))
            .filter(|other| other[kept] == row[kept]);
        drawn
            .min_by_key(|other| other.iter().zip(row).filter(|(one, next)| one != next).count())
            .map(<[u32]>::to_vec)
    }

    fn drawn(&self, random: &mut Random) -> &[u32] {
        self.pool.row(random.below(self.pool.len()))
    }
}

impl knobwise_search::Space for Unlisted {
    fn dimensions(&self) -> &[Dimension] {
        &self.axes.dimensions
    }

    fn draw(&self, random: &mut Random) -> Option<Point> {
        Some(self.axes.point(self.drawn(random)))
    }

    fn repair(&self, point: Point, changed: usize, random: &mut Random) -> Option<Point> {
        let (mut row, kept) =
            (self.axes.configuration(&point)?, self.axes.settable[changed] as usize);
        self.axes.space.settle_conditions(&mut row, random);
        let valid = self
            .any_valid([row.clone()].into_iter(), random)
            .or_else(|| self.with_one_more_change(&row, kept, random))
            .or_else(|| self.nearest_drawn(&row, kept, random))?;
        Some(self.axes.point(&valid))
    }
}
