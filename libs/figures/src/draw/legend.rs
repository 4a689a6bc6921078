//! Colours, and the legend above the panels.

use kuva::plot::colormap::ColorMap;
use kuva::render::render::TextAnchor;

use super::BORDER;
use super::canvas::{Canvas, INK, Rgb};
use super::stroke::Stroke;
use super::text::{self, TICK};
use super::ticks::Ticks;
use crate::figure::{Figure, Glyph, Legend, Span, Tone, with_scale};

/// Okabe and Ito's colours for readers with any common colour blindness, the strongest first.
const DISTINCT: [Rgb; 8] = [
    (0x00, 0x72, 0xb2),
    (0xe6, 0x9f, 0x00),
    (0x00, 0x9e, 0x73),
    (0xcc, 0x79, 0xa7),
    (0x56, 0xb4, 0xe9),
    (0xd5, 0x5e, 0x00),
    (0x33, 0x33, 0x33),
    (0xf0, 0xe4, 0x42),
];
const GREY: Rgb = (0x80, 0x80, 0x80);
const ROW: f64 = 17.0;

/// Viridis, which also reads in grey, at `share` from 0 (dark) to 1 (light).
fn ramp(share: f64) -> Rgb {
    ColorMap::Viridis.map_rgb(share.clamp(0.0, 1.0)).unwrap_or(INK)
}

/// The colour of `value` in a heat map. A span that is even around zero parts there, from blue
/// over white to red.
pub fn fill(span: Span, value: f64) -> Rgb {
    let share = span.share(value);
    if span.min != -span.max || span.max == 0.0 {
        return ramp(share);
    }
    let (end, depth) = (DISTINCT[if value < 0.0 { 0 } else { 5 }], (2.0 * share - 1.0).abs());
    let mix = |channel: u8| (247.0 + depth.min(1.0) * (f64::from(channel) - 247.0)) as u8;
    (mix(end.0), mix(end.1), mix(end.2))
}

impl Legend {
    pub(super) fn series(&self) -> usize {
        if let Self::Series { names, .. } = self { names.len() } else { 1 }
    }

    pub(super) fn colour(&self, series: usize) -> Rgb {
        if let Self::Series { tones, .. } = self
            && let Some(tone) = tones.get(series)
        {
            return match tone {
                Tone::Good => DISTINCT[0],
                Tone::Bad => DISTINCT[5],
                Tone::Neutral => GREY,
            };
        }
        let count = self.series();
        let is_ordered = matches!(self, Self::Series { ordered: true, .. }) && count > 2;
        if is_ordered || count > DISTINCT.len() {
            // The lightest end is too faint on white.
            ramp(0.9 * series as f64 / (count - 1) as f64)
        } else {
            DISTINCT[series]
        }
    }
}

/// Draws the legend below `top`, and returns where it ends.
pub fn draw(canvas: &mut Canvas, figure: &Figure, top: f64, room: f64) -> f64 {
    let legend = &figure.legend;
    let (Legend::Series { label, .. } | Legend::Ramp { label, .. }) = legend else { return top };
    let (mut left, mut bottom) = (0.0, top + ROW);
    // Reserves `width`, on a new row if need be, and gives its bottom left corner.
    let mut take = |width: f64| {
        if left > 0.0 && left + width > room {
            (left, bottom) = (0.0, bottom + ROW);
        }
        left += width + 12.0;
        (BORDER + left - width - 12.0, bottom - 4.0)
    };
    let label = with_scale(label, matches!(legend, Legend::Ramp { span, .. } if span.log));
    if !label.is_empty() {
        let label = text::shorten(&format!("{label}:"), TICK, room);
        let at = take(text::width(&label, TICK));
        canvas.text(&label, at, TICK, TextAnchor::Start, INK);
    }
    if let Legend::Series { names, .. } = legend {
        for (series, name) in names.iter().enumerate() {
            let mut marks = figure.panels.iter().flat_map(|panel| &panel.marks);
            let has_lines =
                marks.any(|mark| mark.series == series && matches!(mark.glyph, Glyph::Line(_)));
            let indent = if has_lines { 39.0 } else { 15.0 };
            let name = text::shorten(name, TICK, room - indent);
            let (x, y) = take(indent + text::width(&name, TICK));
            if has_lines {
                let stroke = Stroke::new(legend, series);
                stroke.line(canvas, &[(x, y - 4.0), (x + 34.0, y - 4.0)]);
                stroke.marker(canvas, (x + 17.0, y - 4.0), 2.7);
            } else {
                canvas.rectangle((x, y - 9.0), (x + 10.0, y + 1.0), legend.colour(series), None);
            }
            canvas.text(&name, (x + indent, y), TICK, TextAnchor::Start, INK);
        }
    } else if let Legend::Ramp { span, .. } = legend {
        let width = room.min(240.0);
        let (x, y) = take(width);
        colour_bar(canvas, *span, (x + 20.0, y), width - 40.0);
        bottom += ROW;
    }
    bottom + 2.0
}

fn colour_bar(canvas: &mut Canvas, span: Span, (left, y): (f64, f64), length: f64) {
    const STEPS: u32 = 40;
    for step in 0..STEPS {
        let share = f64::from(step) / f64::from(STEPS);
        let colour = fill(span, span.at(share + 0.5 / f64::from(STEPS)));
        // Each step covers the rest of the bar, so that no seam shows.
        canvas.rectangle((left + share * length, y - 9.0), (left + length, y + 1.0), colour, None);
    }
    let Ticks { values, labels } = Ticks::new(span, length, true);
    for (value, label) in values.into_iter().zip(labels) {
        let x = left + span.share(value) * length;
        canvas.line(&[(x, y + 1.0), (x, y + 4.0)], INK, 0.8);
        canvas.text(&label, (x, y + 15.0), TICK, TextAnchor::Middle, INK);
    }
}
