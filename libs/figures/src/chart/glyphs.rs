//! Reduces the observations of one series in one panel to what is drawn.

use knobwise_statistics::Observations;
use kuva::{silverman_bandwidth, simple_kde_reflect};

use super::axes::Slots;
use super::{Band, Geometry, Numbers, Position, Shape, split};
use crate::figure::{Estimate, Figure, Glyph, Span, Spread};

const VIOLIN_STEPS: usize = 64;
const BINS: usize = 32;

/// The axes of a panel, and all the rows that share its x axis.
pub struct Frame<'a> {
    pub x: &'a Slots<'a>,
    pub y: &'a Slots<'a>,
    pub rows: &'a [usize],
}

impl Numbers {
    fn observations(&self, rows: &[usize]) -> Observations {
        Observations::new(rows.iter().map(|&row| self.values[row]).collect())
            .expect("a group has rows")
    }
}

impl Geometry {
    pub(super) fn glyphs(&self, rows: &[usize], frame: &Frame) -> Vec<Glyph> {
        match self {
            Self::Groups { shape, groups, values, horizontal } => {
                let slots = if *horizontal { frame.y } else { frame.x };
                (split(rows, Some(groups)).into_iter())
                    .map(|(code, rows)| {
                        shape.glyph(
                            slots.place(code) as f64,
                            &values.observations(&rows),
                            values.log,
                        )
                    })
                    .collect()
            }
            Self::Line { x, y, band } => {
                let at = |row: usize| match x {
                    Position::Levels(levels) => frame.x.place(levels.codes[row]) as f64,
                    Position::Numbers(numbers) => numbers.values[row],
                };
                let mut rows = rows.to_vec();
                rows.sort_by(|&left, &right| at(left).total_cmp(&at(right)));
                let points = rows.chunk_by(|&left, &right| at(left) == at(right));
                let estimate = |rows: &[usize]| band.estimate(at(rows[0]), &y.observations(rows));
                vec![Glyph::Line(points.map(estimate).collect())]
            }
            Self::Scatter { x, y, .. } => {
                let points = rows.iter().map(|&row| (x.values[row], y.values[row]));
                vec![Glyph::Points(points.collect())]
            }
            Self::Histogram { values } => vec![histogram(values, rows, frame.rows)],
            Self::Heat { x, y, values } => {
                let mut tiles = Vec::new();
                for (line, rows) in split(rows, Some(y)) {
                    tiles.extend(split(&rows, Some(x)).iter().map(|(&column, rows)| Glyph::Tile {
                        x: frame.x.place(column),
                        y: frame.y.place(line),
                        count: rows.len(),
                        mean: values.observations(rows).mean(),
                    }));
                }
                tiles
            }
        }
    }

    /// How to read the marks, and how many observations each stands for.
    pub(super) fn explanation(&self, figure: &Figure) -> Option<String> {
        let counts: Vec<usize> = figure.glyphs().flat_map(counts).collect();
        let (fewest, most) = (counts.iter().min()?, counts.iter().max()?);
        let reading = match self {
            Self::Groups { shape: Shape::Box, .. } => "Quartiles, with whiskers to 1.5 IQR",
            Self::Groups { shape: Shape::Violin, .. } => "Densities, with median and quartiles",
            _ if *most == 1 => return None,
            Self::Groups { shape: Shape::Bar(band) | Shape::Dot(band), .. }
            | Self::Line { band, .. } => match band {
                Band::None => "Means",
                Band::Interval => "Means with 95% confidence intervals",
                Band::Quartiles => "Medians with quartiles",
                Band::Range => "Means with ranges",
                Band::Given => return None,
            },
            _ => "Means",
        };
        let range = if fewest == most { most.to_string() } else { format!("{fewest} to {most}") };
        Some(format!("{reading}; n = {range} each."))
    }
}

fn counts(glyph: &Glyph) -> Vec<usize> {
    match glyph {
        Glyph::Box { spread, .. } | Glyph::Violin { spread, .. } => vec![spread.count],
        Glyph::Bar(one) | Glyph::Dot(one) => vec![one.count],
        Glyph::Line(all) => all.iter().map(|estimate| estimate.count).collect(),
        Glyph::Tile { count, .. } => vec![*count],
        Glyph::Points(_) | Glyph::Bins { .. } => Vec::new(),
    }
}

impl Shape {
    fn glyph(self, at: f64, observations: &Observations, log: bool) -> Glyph {
        let (low, high) = observations.whiskers();
        let five = [
            low,
            observations.quantile(0.25),
            observations.median(),
            observations.quantile(0.75),
            high,
        ];
        let spread = Spread { at, count: observations.count(), five };
        match self {
            Self::Box => {
                let mut outliers = observations.values().to_vec();
                outliers.retain(|value| !(low..=high).contains(value));
                outliers.dedup();
                Glyph::Box { spread, outliers }
            }
            Self::Violin => Glyph::Violin { spread, outline: outline(observations, log) },
            Self::Bar(band) => Glyph::Bar(band.estimate(at, observations)),
            Self::Dot(band) => Glyph::Dot(band.estimate(at, observations)),
        }
    }
}

impl Band {
    fn estimate(self, at: f64, observations: &Observations) -> Estimate {
        let band = match self {
            _ if observations.count() == 1 => None,
            Self::None => None,
            Self::Interval => observations.mean_interval(0.95),
            Self::Quartiles => Some((observations.quantile(0.25), observations.quantile(0.75))),
            Self::Range | Self::Given => Some((observations.min(), observations.max())),
        };
        let is_median = matches!(self, Self::Quartiles | Self::Given);
        let centre = if is_median { observations.median() } else { observations.mean() };
        let count = if self == Self::Given { 1 } else { observations.count() };
        Estimate { at, count, centre, band }
    }
}

/// The density on the axis's own scale, cut off where the observations end.
fn outline(observations: &Observations, log: bool) -> Vec<(f64, f64)> {
    let span = Span { min: observations.min(), max: observations.max(), log };
    if span.min == span.max {
        return Vec::new();
    }
    let shares: Vec<f64> = observations.values().iter().copied().map(span.shares()).collect();
    // A narrower kernel would fall between the steps.
    let bandwidth = silverman_bandwidth(&shares).max(1.0 / VIOLIN_STEPS as f64);
    let density = simple_kde_reflect(&shares, bandwidth, VIOLIN_STEPS + 1, 0.0, 1.0, false, false);
    let peak = density.iter().fold(0.0, |peak, point| point.1.max(peak));
    density.into_iter().map(|(share, height)| (span.at(share), height / peak)).collect()
}

fn histogram(numbers: &Numbers, rows: &[usize], all_rows: &[usize]) -> Glyph {
    let values = || all_rows.iter().map(|&row| numbers.values[row]);
    let (min, max) = (values().fold(f64::MAX, f64::min), values().fold(f64::MIN, f64::max));
    let room = if min < max { 0.0 } else { (min.abs() / 10.0).max(f64::from(min == 0.0)) };
    let (min, max) = numbers.limits.unwrap_or((min - room, max + room));
    let span = Span { min, max, log: numbers.log };
    let (mut counts, share) = ([0_usize; BINS], span.shares());
    for value in
        rows.iter().map(|&row| numbers.values[row]).filter(|value| (min..=max).contains(value))
    {
        counts[((share(value) * BINS as f64) as usize).min(BINS - 1)] += 1;
    }
    Glyph::Bins {
        edges: (0..=BINS).map(|edge| span.at(edge as f64 / BINS as f64)).collect(),
        percents: counts.iter().map(|&count| 100.0 * count as f64 / rows.len() as f64).collect(),
    }
}
