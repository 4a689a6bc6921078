//! Where an axis of numbers has its labels, and what they say.

use kuva::render::render_utils::{compute_tick_step, generate_ticks_log, generate_ticks_with_step};

use super::text::{self, TICK};
use crate::figure::Span;

pub struct Ticks {
    pub values: Vec<f64>,
    pub labels: Vec<String>,
}

impl Ticks {
    /// As many ticks as suit an axis of this length, with no two labels touching.
    pub fn new(span: Span, length: f64, is_horizontal: bool) -> Self {
        let wanted = (length / if is_horizontal { 55.0 } else { 32.0 }).clamp(3.0, 7.0) as usize;
        let is_clear = |ticks: &Self| {
            let extents: Vec<(f64, f64)> = (ticks.values.iter().zip(&ticks.labels))
                .map(|(&value, label)| match span.share(value) * length {
                    at if is_horizontal => (centre_of(label, at, length), text::width(label, TICK)),
                    at => (at, 7.0),
                })
                .collect();
            extents
                .windows(2)
                .all(|pair| pair[1].0 - pair[0].0 >= (pair[0].1 + pair[1].1) / 2.0 + 9.0)
        };
        let mut ticks = Self::at(logarithmic(span).unwrap_or_else(|| even(span, wanted)));
        if span.log && !is_clear(&ticks) {
            let is_decade = |value: &f64| (value.log10() - value.log10().round()).abs() < 1e-9;
            let decades: Vec<f64> = ticks.values.iter().copied().filter(is_decade).collect();
            if decades.len() > 1 {
                ticks = Self::at(decades);
            }
        }
        while !is_clear(&ticks) {
            // Keeps zero, if it is among them.
            let first = ticks.values.iter().position(|value| *value == 0.0).unwrap_or(0) % 2;
            ticks = Self::at(ticks.values.into_iter().skip(first).step_by(2).collect());
        }
        if !span.log {
            ticks.pad_decimals();
        }
        ticks
    }

    /// Makes 0.38, 0.4 into 0.38, 0.40.
    fn pad_decimals(&mut self) {
        let decimals = |label: &str| label.split_once('.').map_or(0, |(_, digits)| digits.len());
        let most = self.labels.iter().map(|label| decimals(label)).max().unwrap_or(0);
        for label in self.labels.iter_mut().filter(|label| *label != "0" && !label.contains('e')) {
            let own = decimals(label);
            label.extend((own == 0 && most > 0).then_some('.'));
            label.push_str(&"0".repeat(most - own));
        }
    }

    fn at(values: Vec<f64>) -> Self {
        let is_plain = |value: &f64| *value == 0.0 || (1e-4..1e6).contains(&value.abs());
        let all_plain = values.iter().all(is_plain);
        // Twelve digits drop the noise of repeated addition.
        let clean = |value: f64| format!("{value:.11e}").parse::<f64>().unwrap_or(value);
        let label = |&value: &f64| match clean(value) {
            0.0 => "0".to_owned(),
            value if all_plain => value.to_string().replace('-', "−"),
            value => format!("{value:e}").replace('-', "−"),
        };
        Self { labels: values.iter().map(label).collect(), values }
    }
}

/// `None` on a linear axis, and on a log axis too short for two round values.
fn logarithmic(span: Span) -> Option<Vec<f64>> {
    span.log.then(|| generate_ticks_log(span.min, span.max)).filter(|values| values.len() > 1)
}

fn even(span: Span, wanted: usize) -> Vec<f64> {
    let step = compute_tick_step(span.min, span.max, wanted);
    // Counts have no use for halves.
    let step = if step == 2.5 { 2.0 } else { step };
    let values = generate_ticks_with_step(span.min, span.max, step);
    values.into_iter().map(|value| if value.abs() < step / 1e6 { 0.0 } else { value }).collect()
}

/// Where along a horizontal axis the label of the tick `at` stands. At an end it moves inwards,
/// clear of the next panel's.
pub fn centre_of(label: &str, at: f64, length: f64) -> f64 {
    let half = (text::width(label, TICK) / 2.0 - 2.0).max(0.0);
    at.min(length - half).max(half)
}
