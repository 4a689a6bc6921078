//! Which categories an axis lists, and which span of numbers it covers.

use knobwise_wording::Message;

use super::{Chart, Geometry, Levels, Numbers, Position};
use crate::figure::{Axis, Estimate, Figure, Glyph, Legend, Panel, Span};
use crate::limits;

/// The categories that one axis of one panel lists; none on an axis of numbers.
#[derive(Default)]
pub struct Slots<'a> {
    levels: Option<&'a Levels>,
    codes: Vec<usize>,
}

impl<'a> Slots<'a> {
    fn new(levels: &'a Levels, rows: &[usize]) -> Self {
        let mut is_used = vec![false; levels.names.len()];
        rows.iter().for_each(|&row| is_used[levels.codes[row]] = true);
        Self { levels: Some(levels), codes: (0..is_used.len()).filter(|&i| is_used[i]).collect() }
    }

    pub fn place(&self, code: usize) -> usize {
        self.codes.partition_point(|&listed| listed < code)
    }

    /// An axis of numbers gets its span once all panels have their marks.
    pub fn axis(&self) -> Result<Axis, Message> {
        let Some(levels) = self.levels else {
            return Ok(Axis::Numbers(Span { min: 0.0, max: 1.0, log: false }));
        };
        limits::CATEGORIES.check(&levels.label, self.codes.len())?;
        Ok(Axis::Categories(self.codes.iter().map(|&code| levels.names[code].clone()).collect()))
    }
}

enum Role<'a> {
    Levels(&'a Levels),
    Numbers(&'a Numbers),
    Percent,
}

impl Geometry {
    /// What the x axis and the y axis show.
    fn roles(&self) -> [Role<'_>; 2] {
        match self {
            Self::Groups { groups, values, horizontal: true, .. } => {
                [Role::Numbers(values), Role::Levels(groups)]
            }
            Self::Groups { groups: x, values: y, .. }
            | Self::Line { x: Position::Levels(x), y, .. } => [Role::Levels(x), Role::Numbers(y)],
            Self::Line { x: Position::Numbers(x), y, .. } | Self::Scatter { x, y, .. } => {
                [Role::Numbers(x), Role::Numbers(y)]
            }
            Self::Histogram { values } => [Role::Numbers(values), Role::Percent],
            Self::Heat { x, y, .. } => [Role::Levels(x), Role::Levels(y)],
        }
    }

    pub(super) fn categories(&self, x_rows: &[usize], y_rows: &[usize]) -> (Slots<'_>, Slots<'_>) {
        let slots = |role, rows| match role {
            Role::Levels(levels) => Slots::new(levels, rows),
            _ => Slots::default(),
        };
        let [x, y] = self.roles();
        (slots(x, x_rows), slots(y, y_rows))
    }
}

impl Chart {
    /// Labels the axes, and makes those of numbers cover their marks.
    pub(super) fn fit_axes(&self, figure: &mut Figure) {
        let percent = Numbers { label: "share (%)".into(), ..Numbers::default() };
        let reaches: Vec<[Reach; 2]> = figure.panels.iter().map(Reach::of).collect();
        let mut labels = [String::new(), String::new()];
        for (side, role) in self.geometry.roles().into_iter().enumerate() {
            let numbers = match role {
                Role::Levels(levels) => {
                    labels[side].clone_from(&levels.label);
                    continue;
                }
                Role::Numbers(numbers) => numbers,
                Role::Percent => &percent,
            };
            labels[side].clone_from(&numbers.label);
            let is_free = [self.free.0, self.free.1][side];
            for (index, panel) in figure.panels.iter_mut().enumerate() {
                let scope = if is_free { &reaches[index..=index] } else { &reaches };
                let reach = scope.iter().fold(Reach::NOTHING, |all, one| all.join(one[side]));
                *[&mut panel.x, &mut panel.y][side] = Axis::Numbers(reach.span(numbers));
            }
        }
        [figure.x_label, figure.y_label] = labels;

        if let Geometry::Heat { values, .. } = &self.geometry {
            let mut reach = Reach::NOTHING;
            for mark in figure.panels.iter().flat_map(|panel| &panel.marks) {
                if let Glyph::Tile { mean, .. } = mark.glyph {
                    reach.cover([mean]);
                }
            }
            let (min, max) = values.limits.unwrap_or((reach.min, reach.max));
            let span = Span { min, max, log: values.log };
            figure.legend = Legend::Ramp { label: values.label.clone(), span };
        }
    }
}

/// The values that marks reach along one axis.
#[derive(Clone, Copy)]
struct Reach {
    min: f64,
    max: f64,
    /// Where a log axis starts, as an interval may reach below zero.
    least_positive: f64,
    /// Whether marks stand on zero, as bars do.
    grounded: bool,
}

impl Reach {
    const NOTHING: Self =
        Self { min: f64::MAX, max: f64::MIN, least_positive: f64::MAX, grounded: false };

    fn of(panel: &Panel) -> [Self; 2] {
        let [mut along, mut across] = [Self::NOTHING; 2];
        let extent = |estimate: &Estimate| {
            let (low, high) = estimate.band.unwrap_or((estimate.centre, estimate.centre));
            [low, estimate.centre, high]
        };
        for mark in &panel.marks {
            across.grounded |= matches!(mark.glyph, Glyph::Bar(_) | Glyph::Bins { .. });
            match &mark.glyph {
                Glyph::Box { spread, outliers } => {
                    across.cover(spread.five.iter().chain(outliers).copied());
                }
                Glyph::Violin { spread, outline } => {
                    across.cover(outline.iter().map(|point| point.0).chain(spread.five));
                }
                Glyph::Bar(one) | Glyph::Dot(one) => across.cover(extent(one)),
                Glyph::Line(all) => {
                    along.cover(all.iter().map(|estimate| estimate.at));
                    across.cover(all.iter().flat_map(extent));
                }
                Glyph::Points(points) => {
                    along.cover(points.iter().map(|point| point.0));
                    across.cover(points.iter().map(|point| point.1));
                }
                Glyph::Bins { edges, percents } => {
                    along.cover(edges.iter().copied());
                    across.cover(percents.iter().copied());
                }
                Glyph::Tile { .. } => {}
            }
        }
        match panel {
            Panel { diagonal: true, .. } => [along.join(across); 2],
            _ if panel.is_horizontal() => [across, along],
            _ => [along, across],
        }
    }

    fn cover(&mut self, values: impl IntoIterator<Item = f64>) {
        for value in values {
            let least_positive =
                if value >= super::SMALLEST_ON_LOG_AXIS { value } else { f64::MAX };
            *self = self.join(Self { min: value, max: value, least_positive, grounded: false });
        }
    }

    fn join(self, other: Self) -> Self {
        Self {
            min: self.min.min(other.min),
            max: self.max.max(other.max),
            least_positive: self.least_positive.min(other.least_positive),
            grounded: self.grounded || other.grounded,
        }
    }

    /// The reach with a margin, so that no mark touches the frame.
    fn span(self, numbers: &Numbers) -> Span {
        const MARGIN: f64 = 0.04;
        let log = numbers.log;
        if let Some((min, max)) = numbers.limits {
            let exact = Span { min, max, log };
            return Span { min: exact.at(-MARGIN / 2.0), max: exact.at(1.0 + MARGIN / 2.0), log };
        }
        let (mut min, mut max) = match (log, self.grounded) {
            (true, true) => (self.least_positive / 2.0, self.max),
            (true, false) => (self.least_positive.min(self.max), self.max),
            (false, true) => (self.min.min(0.0), self.max.max(0.0)),
            (false, false) => (self.min, self.max),
        };
        if max - min <= 1e-9 * max.abs().max(1e-90) {
            let room = if max.abs() < 1e-90 { 1.0 } else { max.abs() / 10.0 };
            (min, max) = (min - room, max + room);
        }
        let tight = Span { min, max, log };
        let end =
            |value: f64, share| if self.grounded && value == 0.0 { 0.0 } else { tight.at(share) };
        Span { min: end(min, -MARGIN), max: end(max, 1.0 + MARGIN), log }
    }
}
