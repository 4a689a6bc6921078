//! Boxes, violins, bars, lines, points, bins and tiles.

use std::collections::{BTreeSet, HashMap};

use kuva::render::render::TextAnchor;

use super::canvas::{Canvas, FAINT_INK, INK, Point, Rgb, WHITE};
use super::legend::fill;
use super::panel::Area;
use super::stroke::Stroke;
use super::text::{self, SMALL};
use crate::figure::{Axis, Estimate, Figure, Glyph, Legend, Mark, Spread};
use crate::table::significant;

/// The share of a category's room that its marks fill.
const FILLED: f64 = 0.8;
/// Half the width of a box or bar is at most this many points.
const WIDEST_HALF: f64 = 24.0;
/// A line with more points has markers on about `FEW_MARKERS` of them.
const MOST_MARKERS: usize = 30;
const FEW_MARKERS: usize = 8;
/// Beside the number in a tile.
const TILE_PADDING: f64 = 3.0;

/// Draws the marks of one series.
struct Pen<'a> {
    canvas: &'a mut Canvas,
    area: &'a Area<'a>,
    colour: Rgb,
    /// From the middle of a category to the middle of this series's marks, in categories.
    offset: f64,
    half_width: f64,
}

pub fn draw(canvas: &mut Canvas, figure: &Figure, area: &Area) {
    let lanes = if figure.dodged { figure.legend.series() as f64 } else { 1.0 };
    let (start, next) = (area.point(0.0, 1.0), area.point(1.0, 1.0));
    let slot = (next.0 - start.0 + next.1 - start.1).abs();
    let half_width = (0.43 * FILLED / lanes).min(WIDEST_HALF / slot);
    let has_numbers = figure.has_room_for_tile_numbers();
    for mark in &area.panel.marks {
        let lane = if figure.dodged { mark.series as f64 } else { 0.0 };
        let offset = FILLED * ((lane + 0.5) / lanes - 0.5);
        let colour = figure.legend.colour(mark.series);
        let mut pen = Pen { canvas, area, colour, offset, half_width };
        match &mark.glyph {
            Glyph::Box { spread, outliers } => pen.box_plot(spread, outliers),
            Glyph::Violin { spread, outline } => pen.violin(spread, outline),
            Glyph::Bar(estimate) => pen.bar(estimate),
            Glyph::Dot(estimate) => pen.dot(estimate),
            Glyph::Line(estimates) => pen.line(estimates, Stroke::new(&figure.legend, mark.series)),
            Glyph::Bins { edges, percents } => pen.bins(edges, percents),
            &Glyph::Tile { x, y, mean, .. } => {
                pen.tile((x as f64, y as f64), mean, &figure.legend, has_numbers);
            }
            Glyph::Points(_) => {}
        }
    }
    scatter(canvas, figure, area);
    if let (true, Axis::Numbers(span)) = (area.panel.diagonal, &area.panel.x) {
        let line: Vec<Point> = (0..=32)
            .map(|step| span.at(f64::from(step) / 32.0))
            .map(|at| area.point(at, at))
            .collect();
        canvas.line(&line, FAINT_INK, 0.8);
    }
}

/// Draws the series in turns, so that none lies on top of all the others. Dots that would only
/// fall on a spot which is already covered are left out, which bounds the size of the file.
fn scatter(canvas: &mut Canvas, figure: &Figure, area: &Area) {
    const MOST_ON_ONE_SPOT: u8 = 3;
    let mut dots = Vec::new();
    for mark in &area.panel.marks {
        if let Glyph::Points(points) = &mark.glyph {
            let turn = |index: usize| (index as f64 + 0.5) / points.len() as f64;
            dots.extend(points.iter().enumerate().map(|(i, point)| (turn(i), mark.series, point)));
        }
    }
    dots.sort_by(|left, right| left.0.total_cmp(&right.0));
    // The fullest panel sets the size of the dots in all.
    let count =
        |mark: &Mark| if let Glyph::Points(points) = &mark.glyph { points.len() } else { 0 };
    let fullest = figure.panels.iter().map(|panel| panel.marks.iter().map(count).sum()).max();
    let (radius, opacity) = match fullest.unwrap_or(0_usize) {
        0..200 => (2.6, 0.75),
        200..2000 => (1.9, 0.55),
        _ => (1.4, 0.45),
    };
    let mut covered = HashMap::new();
    for (_, series, &(x, y)) in dots {
        let at = area.point(x, y);
        let times = covered.entry((series, at.0 as i32, at.1 as i32)).or_insert(0);
        if *times < MOST_ON_ONE_SPOT {
            *times += 1;
            canvas.dot(at, radius, figure.legend.colour(series), opacity);
        }
    }
}

impl Pen<'_> {
    /// A point `side` half widths from the middle of the mark at `place`.
    fn at(&self, place: f64, side: f64, value: f64) -> Point {
        self.area.point(place + self.offset + side * self.half_width, value)
    }

    fn stem(&mut self, place: f64, (from, to): (f64, f64), ink: Rgb, width: f64) {
        self.canvas.line(&[self.at(place, 0.0, from), self.at(place, 0.0, to)], ink, width);
    }

    fn crossbar(&mut self, place: f64, value: f64, reach: f64, ink: Rgb, width: f64) {
        self.canvas.line(
            &[self.at(place, -reach, value), self.at(place, reach, value)],
            ink,
            width,
        );
    }

    /// The series's colour, light enough for black lines on it.
    fn tint(&self) -> Rgb {
        let lighten = |channel: u8| channel + (255 - channel) / 5 * 2;
        (lighten(self.colour.0), lighten(self.colour.1), lighten(self.colour.2))
    }

    fn box_plot(&mut self, spread: &Spread, outliers: &[f64]) {
        let &Spread { at, five: [low, lower, median, upper, high], .. } = spread;
        self.stem(at, (low, high), INK, 0.8);
        self.crossbar(at, low, 0.45, INK, 0.8);
        self.crossbar(at, high, 0.45, INK, 0.8);
        let corners = (self.at(at, -1.0, lower), self.at(at, 1.0, upper));
        self.canvas.rectangle(corners.0, corners.1, self.tint(), Some(INK));
        // A box of no height shows its series by the median's colour.
        self.crossbar(at, median, 1.0, if lower == upper { self.colour } else { INK }, 1.8);
        let mut dots: Vec<Point> = outliers.iter().map(|&value| self.at(at, 0.0, value)).collect();
        dots.dedup_by(|next, kept| (next.0 - kept.0).abs() + (next.1 - kept.1).abs() < 0.7);
        dots.into_iter().for_each(|dot| self.canvas.dot(dot, 1.5, self.colour, 0.6));
    }

    fn violin(&mut self, spread: &Spread, outline: &[(f64, f64)]) {
        let &Spread { at, five: [_, lower, median, upper, _], .. } = spread;
        let left = outline.iter().map(|&(value, width)| self.at(at, -1.1 * width, value));
        let right = outline.iter().rev().map(|&(value, width)| self.at(at, 1.1 * width, value));
        let mut edge: Vec<Point> = left.chain(right).collect();
        if let Some(&start) = edge.first() {
            self.canvas.polygon(&edge, self.tint(), 1.0);
            edge.push(start);
            self.canvas.line(&edge, self.colour, 0.8);
            self.stem(at, (lower, upper), INK, 2.5);
        } else {
            self.crossbar(at, median, 1.0, self.colour, 1.8);
        }
        self.canvas.dot(self.at(at, 0.0, median), 2.6, INK, 1.0);
        self.canvas.dot(self.at(at, 0.0, median), 1.7, WHITE, 1.0);
    }

    fn bar(&mut self, estimate: &Estimate) {
        let corners = (self.at(estimate.at, -1.0, 0.0), self.at(estimate.at, 1.0, estimate.centre));
        self.canvas.rectangle(corners.0, corners.1, self.tint(), Some(self.colour));
        if let Some((low, high)) = estimate.band {
            self.stem(estimate.at, (low, high), INK, 1.0);
            self.crossbar(estimate.at, low, 0.35, INK, 1.0);
            self.crossbar(estimate.at, high, 0.35, INK, 1.0);
        }
    }

    fn dot(&mut self, estimate: &Estimate) {
        if let Some(band) = estimate.band {
            self.stem(estimate.at, band, self.colour, 1.6);
        }
        self.canvas.dot(self.at(estimate.at, 0.0, estimate.centre), 3.6, self.colour, 1.0);
    }

    fn line(&mut self, estimates: &[Estimate], stroke: Stroke) {
        let trace = |pick: fn(&Estimate) -> f64| -> Vec<Point> {
            estimates.iter().map(|each| self.area.point(each.at, pick(each))).collect()
        };
        let centres = trace(|each| each.centre);
        let mut band = trace(|each| each.band.map_or(each.centre, |band| band.0));
        band.extend(trace(|each| each.band.map_or(each.centre, |band| band.1)).iter().rev());
        if let [only] = estimates {
            if let Some(band) = only.band {
                self.stem(only.at, band, self.colour, 1.6);
            }
            return stroke.marker(self.canvas, centres[0], 3.6);
        }
        self.canvas.polygon(&band, self.colour, 0.2);
        stroke.line(self.canvas, &centres);
        let stride = if centres.len() > MOST_MARKERS { centres.len() / FEW_MARKERS } else { 1 };
        for &centre in centres.iter().skip(stride / 2).step_by(stride) {
            stroke.marker(self.canvas, centre, 2.7);
        }
    }

    fn bins(&mut self, edges: &[f64], percents: &[f64]) {
        let mut steps = Vec::new();
        for (index, &edge) in edges.iter().enumerate() {
            let before = index.checked_sub(1).map_or(0.0, |index| percents[index]);
            let after = percents.get(index).copied().unwrap_or(0.0);
            steps.extend([self.area.point(edge, before), self.area.point(edge, after)]);
        }
        self.canvas.polygon(&steps, self.colour, 0.35);
        self.canvas.line(&steps, self.colour, 1.0);
    }

    fn tile(&mut self, (x, y): Point, mean: f64, legend: &Legend, has_number: bool) {
        let Legend::Ramp { span, .. } = legend else { return };
        let (from, to) = (self.area.point(x - 0.5, y - 0.5), self.area.point(x + 0.5, y + 0.5));
        let colour @ (red, green, blue) = fill(*span, mean);
        self.canvas.rectangle(from, to, colour, Some(WHITE));
        if has_number {
            let fits = |label: &String| text::width(label, SMALL) + TILE_PADDING <= to.0 - from.0;
            let label = Some(tile_number(mean, 3)).filter(fits).unwrap_or(tile_number(mean, 2));
            let lightness = 0.3 * f64::from(red) + 0.59 * f64::from(green) + 0.11 * f64::from(blue);
            let ink = if lightness < 117.0 { WHITE } else { INK };
            let (x, y) = self.area.point(x, y);
            self.canvas.text(&label, (x, y + 3.6), SMALL, TextAnchor::Middle, ink);
        }
    }
}

fn tile_number(mean: f64, digits: usize) -> String {
    significant(mean, digits).replace('-', "−")
}

/// The width at which every tile of a heat map holds its number.
pub fn narrowest_tile(figure: &Figure) -> f64 {
    let number = |glyph: &Glyph| match glyph {
        &Glyph::Tile { mean, .. } => Some(tile_number(mean, 2)),
        _ => None,
    };
    if !figure.has_room_for_tile_numbers() {
        return 0.0;
    }
    let numbers: BTreeSet<String> = figure.glyphs().filter_map(number).collect();
    text::widest(&Vec::from_iter(numbers), SMALL) + TILE_PADDING
}
