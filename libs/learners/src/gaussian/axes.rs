//! The directions in which configurations differ.
//!
//! A numeric option is one axis, whether it comes as one column or as one-hot ones.

use std::ops::Range;

use knobwise_numeric::{Feature, Features, distinct_levels};

use super::groups::Group;
use super::knots::Knots;
use crate::columns::mean;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Switch,
    /// It has three values or more.
    Number,
    /// One of several alternatives without an order.
    Alternative,
    /// What another context measured.
    Guide,
}

enum Source {
    Column(usize),
    /// The number of the last of these columns that is on. A further number stands for none.
    OneHot(Range<usize>, Vec<f64>),
}

impl Source {
    /// Values, and for each of `rows` the index of one.
    fn read(&self, features: &Features, rows: Range<usize>) -> (Vec<f64>, Vec<u32>) {
        let columns = features.columns();
        match *self {
            Self::Column(at) if columns[at].levels.len() > rows.len() => {
                let values = Vec::from_iter(rows.map(|row| columns[at].value(row)));
                let Feature { levels, codes, .. } = Feature::from_values("", &values);
                (levels, codes)
            }
            Self::Column(at) => (columns[at].levels.clone(), columns[at].codes[rows].to_vec()),
            Self::OneHot(ref members, ref numbers) => {
                let mut codes = vec![members.len() as u32; rows.len()];
                for (index, member) in (0..).zip(&columns[members.clone()]) {
                    for (code, row) in codes.iter_mut().zip(rows.clone()) {
                        *code = if member.value(row) == 0.0 { *code } else { index };
                    }
                }
                (numbers.clone(), codes)
            }
        }
    }
}

pub(super) struct Axis {
    source: Source,
    pub knots: Knots,
    pub role: Role,
    /// Equal for the axes of one option, which are adjacent.
    option: usize,
    /// Its gaps among those of all axes.
    pub gaps: Range<usize>,
    /// The mean rank of the training rows.
    centre: f64,
}

impl Axis {
    /// Places as [`Knots::locate`] gives them, and for each of `rows` the index of one.
    pub fn places(&self, features: &Features, rows: Range<usize>) -> (Vec<(usize, f64)>, Vec<u32>) {
        let (values, codes) = self.source.read(features, rows);
        (values.iter().map(|&value| self.knots.locate(value)).collect(), codes)
    }

    pub fn rank(&self, place: (usize, f64)) -> f64 {
        self.knots.rank(place) - self.centre
    }
}

pub(super) fn gaps(axes: &[Axis]) -> usize {
    axes.last().map_or(0, |axis| axis.gaps.end)
}

/// The axes of each option.
pub(super) fn options(axes: &[Axis]) -> impl Iterator<Item = &[Axis]> {
    axes.chunk_by(|left, right| left.option == right.option)
}

/// Adds nothing if the training rows have only one value.
fn add(axes: &mut Vec<Axis>, features: &Features, source: Source, role: Role, option: usize) {
    let (values, codes) = source.read(features, 0..features.rows());
    let present = distinct_levels(codes.iter().map(|&code| values[code as usize]));
    if present.len() < 2 {
        return;
    }
    let knots = if role == Role::Guide { Knots::of_guide() } else { Knots::among(&present) };
    let role = if role == Role::Number && present.len() == 2 { Role::Switch } else { role };
    let gaps = gaps(axes)..gaps(axes) + knots.gaps();
    let ranks: Vec<f64> = values.iter().map(|&value| knots.rank(knots.locate(value))).collect();
    let centre = mean(&Vec::from_iter(codes.iter().map(|&code| ranks[code as usize])));
    axes.push(Axis { source, knots, role, option, gaps, centre });
}

/// The columns from `first_guide` on are guides.
pub(super) fn axes(features: &Features, first_guide: usize, groups: Vec<Group>) -> Vec<Axis> {
    let (mut axes, mut groups, mut next) = (vec![], groups.into_iter().peekable(), 0);
    while next < features.columns().len() {
        let (start, group) = (next, groups.next_if(|group| group.columns.start == next));
        next = group.as_ref().map_or(start + 1, |group| group.columns.end);
        let mut add = |source, role| add(&mut axes, features, source, role, start);
        match group {
            Some(Group { columns, numbers: Some(mut numbers) }) => {
                let sorted = distinct_levels(numbers.iter().copied());
                numbers.push(sorted[sorted.len() / 2]);
                add(Source::OneHot(columns, numbers), Role::Number);
            }
            Some(group) => group.columns.for_each(|at| add(Source::Column(at), Role::Alternative)),
            None if start < first_guide => add(Source::Column(start), Role::Number),
            None => add(Source::Column(start), Role::Guide),
        }
    }
    axes
}
