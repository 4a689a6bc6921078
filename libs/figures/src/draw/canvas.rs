//! Short names for kuva's drawing primitives. Coordinates are points from the top left.

use std::fmt::Write;

use kuva::render::color::Color;
use kuva::render::render::{PathData, Primitive, Scene, TextAnchor};

use super::text;

pub type Point = (f64, f64);
pub type Rgb = (u8, u8, u8);

pub const INK: Rgb = (0x22, 0x22, 0x22);
pub const FAINT_INK: Rgb = (0x5f, 0x5f, 0x5f);
pub const GRID: Rgb = (0xe4, 0xe4, 0xe4);
pub const WHITE: Rgb = (0xff, 0xff, 0xff);

/// DejaVu Sans is built in. Where an SVG viewer lacks it, the others are no wider.
const FONTS: &str = "DejaVu Sans, Verdana, Arial, sans-serif";

pub fn color((red, green, blue): Rgb) -> Color {
    Color::Rgb(red, green, blue)
}

/// Quarters are exact in binary, so an SVG has them in few digits.
fn snap((x, y): Point) -> Point {
    ((x * 4.0).round() / 4.0, (y * 4.0).round() / 4.0)
}

pub struct Canvas {
    scene: Scene,
    /// Sets its ids apart from those of other pictures.
    number: usize,
}

impl Canvas {
    pub fn new(width: f64, number: usize) -> Self {
        let mut scene = Scene::new(width, 0.0);
        scene.font_family = Some(FONTS.into());
        scene.text_color = Some(color(INK).to_svg_string());
        Self { scene, number }
    }

    pub fn finish(mut self, height: f64) -> Scene {
        self.scene.height = height;
        self.scene
    }

    pub fn text(&mut self, content: &str, at: Point, size: u32, anchor: TextAnchor, ink: Rgb) {
        self.add_text(content, at, size, anchor, ink, None);
    }

    /// Centred text that reads from the bottom up.
    pub fn upright_text(&mut self, content: &str, at: Point, size: u32) {
        self.add_text(content, at, size, TextAnchor::Middle, INK, Some(-90.0));
    }

    pub fn add_text(
        &mut self,
        content: &str,
        at: Point,
        size: u32,
        anchor: TextAnchor,
        ink: Rgb,
        rotate: Option<f64>,
    ) {
        let ((x, y), content, color) = (snap(at), text::literal(content), Some(color(ink)));
        self.scene.add(Primitive::Text { x, y, content, size, anchor, rotate, bold: false, color });
    }

    pub fn line(&mut self, points: &[Point], ink: Rgb, width: f64) {
        self.dashed_line(points, ink, width, None);
    }

    /// `dashes` are the lengths of strokes and gaps, in turn.
    pub fn dashed_line(&mut self, points: &[Point], ink: Rgb, width: f64, dashes: Option<&str>) {
        self.scene.add(Primitive::PolyLine {
            points: points.iter().copied().map(snap).collect(),
            stroke: color(ink),
            stroke_width: width,
            stroke_dasharray: dashes.map(Into::into),
        });
    }

    pub fn polygon(&mut self, corners: &[Point], fill: Rgb, opacity: f64) {
        let mut d = String::new();
        for (x, y) in corners {
            let command = if d.is_empty() { 'M' } else { 'L' };
            write!(d, "{command}{x:.1} {y:.1} ").expect("a string takes any text");
        }
        d.push('Z');
        self.scene.add(Primitive::Path(Box::new(PathData {
            d,
            fill: Some(color(fill)),
            stroke: Color::None,
            stroke_width: 0.0,
            opacity: Some(opacity),
            stroke_dasharray: None,
        })));
    }

    /// The rectangle between two opposite corners.
    pub fn rectangle(&mut self, from: Point, to: Point, fill: Rgb, outline: Option<Rgb>) {
        let (from, to) = (snap(from), snap(to));
        self.scene.add(Primitive::Rect {
            x: from.0.min(to.0),
            y: from.1.min(to.1),
            width: (to.0 - from.0).abs(),
            height: (to.1 - from.1).abs(),
            fill: color(fill),
            stroke: outline.map(color),
            stroke_width: outline.map(|_| 0.75),
            opacity: None,
        });
    }

    pub fn dot(&mut self, at: Point, r: f64, fill: Rgb, opacity: f64) {
        let (fill, fill_opacity) = (color(fill), Some(opacity));
        let ((cx, cy), stroke, stroke_width) = (snap(at), None, None);
        self.scene.add(Primitive::Circle { cx, cy, r, fill, fill_opacity, stroke, stroke_width });
    }

    /// Runs `draw` with everything outside a rectangle hidden.
    pub fn clipped(&mut self, (x, y): Point, to: Point, draw: impl FnOnce(&mut Self)) {
        let id = format!("panel-{}-{}", self.number, self.scene.defs.len());
        let (width, height) = (to.0 - x, to.1 - y);
        self.scene.defs.push(format!(
            r#"<clipPath id="{id}"><rect x="{x:.1}" y="{y:.1}" width="{width:.1}" height="{height:.1}"/></clipPath>"#
        ));
        self.scene.add(Primitive::ClipStart { x, y, width, height, id });
        draw(self);
        self.scene.add(Primitive::ClipEnd);
    }
}
