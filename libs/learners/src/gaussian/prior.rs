//! What is expected of a system before it is measured. Sizes are in deviations of the warped target.
//!
//! The numbers were fitted to real systems, those that `docs/benchmarks.md` lists as developed on.

use std::ops::Range;

use super::axes::{Axis, Role, options};
use super::layout::{Form, Layout, POWER};
use super::links::{Links, Normal};

/// The mean log amplitude of each term.
const AMPLITUDES: [f64; 3] = [-0.5, -1.6, -1.9];

fn only(at: usize) -> Range<usize> {
    at..at + 1
}

/// The more there are, the smaller the share of them that matters. It is taken off each log length.
fn crowding(count: usize, few: usize) -> f64 {
    libm::log(count.max(few) as f64 / few as f64) / 2.0
}

struct Prior<'a> {
    layout: &'a Layout,
    links: Links,
}

pub(super) fn prior(axes: &[Axis], layout: &Layout) -> Links {
    let mut prior = Prior { layout, links: Links::new(layout.outlying) };
    prior.links.normal(only(POWER), 0.07, 0.5);
    prior.links.normal(only(layout.noise.start), -3.8, 1.4);
    for (term, amplitude) in layout.terms.iter().zip(AMPLITUDES) {
        if term.form == Form::Linear {
            prior.links.normal(term.lengths.clone(), amplitude, 1.05);
        } else {
            prior.links.normal(only(term.amplitude.start), amplitude, 0.95);
            prior.links.normal(term.lengths.clone(), -1.1, 0.7);
        }
    }
    let guides = axes.iter().filter(|axis| axis.role == Role::Guide).count();
    let (others, mut index) = (options(axes).count() - guides, 0);
    for option in options(axes) {
        match option {
            [axis] if axis.role == Role::Guide => prior.guide(index, axis, crowding(guides, 4)),
            _ => prior.option(index, option, crowding(others, 16)),
        }
        index += option.len();
    }
    prior.links
}

impl Prior<'_> {
    /// `first` is the index of the first of its axes.
    fn option(&mut self, first: usize, axes: &[Axis], crowding: f64) {
        let importance = self.links.fresh();
        for term in &self.layout.terms {
            let lengths = term.lengths_of(axes[0].gaps.start..axes[axes.len() - 1].gaps.end);
            self.links.shared(lengths.clone(), importance, -crowding, 1.45);
            self.links.normal(lengths, 0.0, 1.1);
        }
        for (index, axis) in (first..).zip(axes) {
            // An option that decides how much the others matter is mostly important itself.
            self.slopes(index, importance, [(0.09, 0.5), (0.07, 0.8)]);
            match axis.role {
                Role::Number => self.number(axis),
                Role::Alternative => self.alternative(axis),
                Role::Switch | Role::Guide => {}
            }
        }
    }

    /// How the noise and the amplitudes change along an axis; for each, a scale and a heredity.
    fn slopes(&mut self, axis: usize, parent: Normal, [noise, amplitude]: [(f64, f64); 2]) {
        self.links.sparse(self.layout.noise.start + 1 + axis, noise.0, parent, noise.1);
        for term in self.layout.terms.iter().filter(|term| term.form != Form::Linear) {
            self.links.sparse(term.amplitude.start + 1 + axis, amplitude.0, parent, amplitude.1);
        }
    }

    /// The gaps may grow or shrink along the axis, which gives curves, and singly, which gives steps.
    fn number(&mut self, axis: &Axis) {
        let (tilt, count) = (self.links.fresh(), axis.gaps.len() as f64);
        for (rank, gap) in axis.gaps.clone().enumerate() {
            let (lever, step) = ((rank as f64 + 0.5) / count - 0.5, self.links.fresh());
            let [difference, ratio] = axis.knots.log_widths(rank);
            let mean = 0.8 - libm::log(count) - 0.2 * lever + 0.12 * difference + 0.28 * ratio;
            for term in &self.layout.terms {
                let length = term.lengths_of(only(gap));
                self.links.shared(length.clone(), tilt, mean, 1.4 * lever);
                self.links.shared(length.clone(), step, 0.0, 0.8);
                self.links.normal(length, 0.0, 0.3);
            }
        }
    }

    fn alternative(&mut self, axis: &Axis) {
        let distinctness = self.links.fresh();
        for term in &self.layout.terms {
            let length = term.lengths_of(axis.gaps.clone());
            self.links.shared(length.clone(), distinctness, 0.25, 0.9);
            self.links.normal(length, 0.0, 0.6);
        }
    }

    /// A guide most likely adds its share, and may well say where the doubt is.
    fn guide(&mut self, index: usize, axis: &Axis, crowding: f64) {
        for term in &self.layout.terms {
            let mean = if term.form == Form::Linear { 1.9 } else { 0.0 };
            self.links.normal(term.lengths_of(axis.gaps.clone()), mean - crowding, 1.5);
        }
        let unrelated = self.links.fresh();
        self.slopes(index, unrelated, [(0.2, 0.0), (0.15, 0.0)]);
    }
}
