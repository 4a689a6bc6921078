//! What helps a reader: the titles of axes, and colours that judge.

use super::{Axis, Estimate, Figure, Glyph, Legend};

/// What the colour of a series says of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tone {
    Good,
    Bad,
    /// Grey, as for a tie.
    Neutral,
}

/// A label that says so if its scale is logarithmic.
pub(crate) fn with_scale(label: &str, is_log: bool) -> String {
    let is_said = ["log scale", "(log)", "logarithmic"].iter().any(|it| label.contains(it));
    match label {
        _ if !is_log || is_said => label.to_owned(),
        "" => "log scale".to_owned(),
        _ => format!("{label}, log scale"),
    }
}

impl Axis {
    fn is_log(&self) -> bool {
        matches!(self, Self::Numbers(span) if span.log)
    }
}

impl Figure {
    pub(crate) fn x_title(&self) -> String {
        with_scale(&self.x_label, self.panels.iter().any(|panel| panel.x.is_log()))
    }

    pub(crate) fn y_title(&self) -> String {
        with_scale(&self.y_label, self.panels.iter().any(|panel| panel.y.is_log()))
    }

    /// Offers each text that names a scale of numbers for rewording. The panels of several metrics
    /// have no common label, so there it is their titles.
    pub fn relabel(&mut self, reworded: impl Fn(&str) -> Option<String>) {
        let Some(first) = self.panels.first() else { return };
        let [x, y] = [&first.x, &first.y].map(|axis| matches!(axis, Axis::Numbers(_)));
        let mut labels = Vec::new();
        labels.extend(x.then_some(&mut self.x_label));
        labels.extend(y.then_some(&mut self.y_label));
        if labels.iter().any(|label| label.is_empty()) {
            labels.extend(self.panels.iter_mut().map(|panel| &mut panel.title));
        }
        if let Legend::Ramp { label, .. } = &mut self.legend {
            labels.push(label);
        }
        for label in labels {
            if let Some(new) = reworded(label) {
                *label = new;
            }
        }
    }

    /// Colours each series by what its name means. A stored figure loses this.
    pub fn set_tones(&mut self, tone_of: impl Fn(&str) -> Tone) {
        if let Legend::Series { names, tones, .. } = &mut self.legend {
            *tones = names.iter().map(|name| tone_of(name)).collect();
        }
    }

    /// Joins the points of one series of a scatter plot, in their order.
    pub fn connect(&mut self, series: usize) {
        let marks = self.panels.iter_mut().flat_map(|panel| &mut panel.marks);
        for mark in marks.filter(|mark| mark.series == series) {
            if let Glyph::Points(points) = &mark.glyph {
                let estimate = |&(at, centre)| Estimate { at, count: 1, centre, band: None };
                mark.glyph = Glyph::Line(points.iter().map(estimate).collect());
            }
        }
    }
}
