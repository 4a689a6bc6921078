//! One panel: its title, grid and axes, and the way from data to points on the page.

use kuva::render::render::TextAnchor;

use super::canvas::{Canvas, FAINT_INK, GRID, INK, Point, Rgb};
use super::grid::{Slot, TICK_ROOM};
use super::marks;
use super::text::{self, TICK};
use super::ticks::{Ticks, centre_of};
use crate::figure::{Axis, Figure, Panel};

const STRIP: Rgb = (0xee, 0xee, 0xee);
const ZERO: Rgb = (0x90, 0x90, 0x90);

pub struct Area<'a> {
    pub panel: &'a Panel,
    pub slot: &'a Slot,
}

impl Axis {
    /// How far along the axis a coordinate lies: 0 at its start, 1 at its end.
    fn share(&self, at: f64) -> f64 {
        match self {
            Self::Categories(names) => (at + 0.5) / names.len() as f64,
            Self::Numbers(span) if span.log && at <= 0.0 => -1.0,
            // Far outside the panel, only the direction matters.
            Self::Numbers(span) => span.share(at).clamp(-50.0, 50.0),
        }
    }

    /// The coordinates that have a label, and those labels.
    fn ticks(&self, names: &[String], length: f64, is_horizontal: bool) -> Vec<(f64, String)> {
        match *self {
            Self::Categories(_) => (0..).map(f64::from).zip(names.to_vec()).collect(),
            Self::Numbers(span) => {
                let Ticks { values, labels } = Ticks::new(span, length, is_horizontal);
                values.into_iter().zip(labels).collect()
            }
        }
    }
}

impl Area<'_> {
    fn x(&self, at: f64) -> f64 {
        self.slot.left + self.panel.x.share(at) * (self.slot.right - self.slot.left)
    }

    fn y(&self, at: f64) -> f64 {
        let share = self.panel.y.share(at);
        let down = if matches!(self.panel.y, Axis::Categories(_)) { share } else { 1.0 - share };
        self.slot.top + down * (self.slot.bottom - self.slot.top)
    }

    /// The point of a value at a place, whichever way the panel is turned.
    pub fn point(&self, place: f64, value: f64) -> Point {
        let (x, y) = if self.panel.is_horizontal() { (value, place) } else { (place, value) };
        (self.x(x), self.y(y))
    }
}

/// Zero stands out, since an interval is read by whether it reaches there.
fn grid_ink(at: f64) -> Rgb {
    if at == 0.0 { ZERO } else { GRID }
}

pub fn draw(canvas: &mut Canvas, figure: &Figure, panel: &Panel, slot: &Slot) {
    let &Slot { left, top, right, bottom, head, .. } = slot;
    if !slot.title.is_empty() {
        canvas.rectangle((left, top - head), (right, top), STRIP, None);
    }
    let mut baseline = top - (head + slot.title.len() as f64 * text::line_height(TICK)) / 2.0 - 3.5;
    for line in &slot.title {
        baseline += text::line_height(TICK);
        canvas.text(line, ((left + right) / 2.0, baseline), TICK, TextAnchor::Middle, INK);
    }

    let area = Area { panel, slot };
    let (width, height) = (right - left, bottom - top);
    // Two axes with one span should have the same ticks.
    let is_square = panel.diagonal && panel.x == panel.y;
    let length = if is_square { width.min(height) } else { width };
    let x_ticks = panel.x.ticks(&slot.x_names, length, true);
    let y_ticks =
        if is_square { x_ticks.clone() } else { panel.y.ticks(&slot.y_names, height, false) };
    for (at, label) in x_ticks {
        let x = area.x(at);
        if let Axis::Numbers(_) = panel.x {
            canvas.line(&[(x, top), (x, bottom)], grid_ink(at), 0.7);
        }
        canvas.line(&[(x, bottom), (x, bottom + 3.5)], FAINT_INK, 0.8);
        if slot.shows_x && slot.slant > 0.0 {
            let at = (x + 4.0, bottom + TICK_ROOM + if slot.slant < 90.0 { 3.0 } else { -1.0 });
            canvas.add_text(&label, at, TICK, TextAnchor::End, INK, Some(-slot.slant));
        } else if slot.shows_x {
            let at = (left + centre_of(&label, x - left, width), bottom + TICK_ROOM + 7.0);
            canvas.text(&label, at, TICK, TextAnchor::Middle, INK);
        }
    }
    for (at, label) in y_ticks {
        let y = area.y(at);
        if let Axis::Numbers(_) = panel.y {
            canvas.line(&[(left, y), (right, y)], grid_ink(at), 0.7);
        }
        canvas.line(&[(left - 3.5, y), (left, y)], FAINT_INK, 0.8);
        if slot.shows_y {
            canvas.text(&label, (left - TICK_ROOM + 2.0, y + 4.0), TICK, TextAnchor::End, INK);
        }
    }
    canvas.clipped((left, top), (right, bottom), |canvas| marks::draw(canvas, figure, &area));
    canvas.line(&[(left, top), (left, bottom), (right, bottom)], FAINT_INK, 0.8);
}
