//! Draws a figure with kuva, which gives the font, ticks, colour map and the three file formats.
//!
//! Panels and marks are laid out here: kuva's own boxes have no outliers and cannot stand side
//! by side, and its violins ignore a log axis.

mod canvas;
mod grid;
mod legend;
mod marks;
mod panel;
mod stroke;
mod text;
mod ticks;

use knobwise_wording::Message;
use kuva::backend::svg::SvgBackend;
use kuva::render::render::{Primitive, Scene, TextAnchor};
use kuva::{PdfBackend, RasterBackend};

use self::canvas::{Canvas, FAINT_INK, INK};
use self::grid::Grid;
use self::text::{LABEL, SMALL, TITLE};
use crate::Figure;

/// Blank space around the figure.
const BORDER: f64 = 8.0;
/// Pixels in a point.
const PRINT_SCALE: f64 = 2.5;
const SCREEN_SCALE: f64 = 1.5;
/// A larger picture is drawn at a lower resolution.
const MOST_PIXELS: f64 = 40e6;

impl Figure {
    pub fn svg(&self) -> String {
        self.svg_in_page(0)
    }

    /// The pictures of one HTML page share their ids, so each needs a `number` of its own.
    pub fn svg_in_page(&self, number: usize) -> String {
        let scene = self.scene(number);
        // Without a view box, a page could not scale the picture.
        let start = format!(r#"<svg viewBox="0 0 {} {}" "#, scene.width, scene.height);
        SvgBackend::new().render_scene(&scene).replacen("<svg ", &start, 1)
    }

    pub fn pdf(&self) -> Result<Vec<u8>, Message> {
        PdfBackend::new().render_scene(&self.scene(0)).map_err(Message::new)
    }

    pub fn png(&self) -> Result<Vec<u8>, Message> {
        rasterize(self.scene(0), PRINT_SCALE)
    }

    /// A smaller PNG, and the width in points at which to show it.
    pub fn screen_png(&self) -> Result<(Vec<u8>, f64), Message> {
        let scene = self.scene(0);
        let width = scene.width;
        Ok((rasterize(scene, SCREEN_SCALE)?, width))
    }

    fn scene(&self, number: usize) -> Scene {
        let grid = Grid::new(self);
        let mut canvas = Canvas::new(grid.width, number);
        let room = grid.width - 2.0 * BORDER;
        let mut top = BORDER;
        for line in text::wrap(&self.title, TITLE, room, 3) {
            top += text::line_height(TITLE);
            canvas.text(&line, (BORDER, top - 5.0), TITLE, TextAnchor::Start, INK);
        }
        top = legend::draw(&mut canvas, self, top, room);

        let slots = grid.slots(top + 4.0);
        for (panel, slot) in self.panels.iter().zip(&slots) {
            panel::draw(&mut canvas, self, panel, slot);
        }
        let (first, last) = (&slots[0], &slots[slots.len() - 1]);
        let middle = (first.top + last.bottom) / 2.0;
        for (index, line) in grid.y_label.iter().enumerate() {
            let left = BORDER + (index + 1) as f64 * text::line_height(LABEL) - 6.0;
            canvas.upright_text(line, (left, middle), LABEL);
        }
        top = last.bottom + last.foot;
        let right = slots.iter().fold(0.0, |right, slot| slot.right.max(right));
        for line in text::wrap(&self.x_title(), LABEL, right - first.left, 4) {
            top += text::line_height(LABEL);
            let centre = (first.left + right) / 2.0;
            canvas.text(&line, (centre, top - 3.0), LABEL, TextAnchor::Middle, INK);
        }
        top += 4.0;
        for line in text::wrap(&self.notes.join(" "), SMALL, room, 12) {
            top += text::line_height(SMALL);
            canvas.text(&line, (BORDER, top - 2.0), SMALL, TextAnchor::Start, FAINT_INK);
        }
        canvas.finish((top + BORDER).ceil())
    }
}

fn rasterize(mut scene: Scene, scale: f64) -> Result<Vec<u8>, Message> {
    let scale = scale.min((MOST_PIXELS / (scene.width * scene.height)).sqrt());
    for element in &mut scene.elements {
        if let Primitive::PolyLine { stroke_dasharray: Some(dashes), stroke_width, .. } = element {
            *dashes = dashes_in_pixels(dashes, *stroke_width, scale);
        }
    }
    RasterBackend { scale: scale as f32 }.render_scene(&scene).map_err(Message::new)
}

/// The raster backend does not scale dashes, and its round ends lengthen each by the line's width.
fn dashes_in_pixels(dashes: &str, width: f64, scale: f64) -> String {
    let lengths = dashes.split(' ').filter_map(|length| length.parse::<f64>().ok());
    let pixels = lengths.zip([-width, width].into_iter().cycle());
    let pixels = pixels.map(|(length, ends)| ((length + ends) * scale).max(0.1).to_string());
    pixels.collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    #[test]
    fn gaps_stay_open_between_the_round_ends_of_dashes() {
        assert_eq!(super::dashes_in_pixels("7 3 1 3", 2.0, 2.0), "10 10 0.1 10");
    }
}
