//! What is expected of a system before it is measured. Sizes are in deviations of the warped target.
//!
//! The numbers were fitted to real systems, those that `docs/benchmarks.md` lists as developed on.

use std::ops::Range;

use super::axes::{Axis, Role, options};
use super::layout::{BEND, Form, Layout, POWER};
use super::links::{Links, Mute, Normal};

/// The mean log amplitude and log length of each curved term.
const CURVED: [(f64, f64); 2] = [(-0.35, -0.65), (-1.45, -0.8)];

fn only(at: usize) -> Range<usize> {
    at..at + 1
}

/// The more there are, the smaller the share of them that matters.
fn crowding(count: usize, few: usize) -> f64 {
    libm::log(count.max(few) as f64 / few as f64) / 2.0
}

struct Prior<'a> {
    layout: &'a Layout,
    links: Links,
    /// Says how many of the options are nearly idle, which differs much between systems.
    idleness: Normal,
}

/// `spread` is the deviation of the target's offsets.
pub(super) fn prior(axes: &[Axis], layout: &Layout, spread: f64) -> Links {
    let mut links = Links::new(layout.outlying);
    // A target that varies little often has a fixed part, and it takes a larger power to bend it.
    let spread = spread.max(0.01);
    let reach = (0.8 / spread).sqrt();
    links.normal(only(POWER), 0.05 - 0.05 / spread, 0.45 * reach);
    links.normal(only(BEND), 0.05 * reach, 0.15 * reach);
    links.normal(only(layout.noise.start), -3.9, 1.4);
    for (term, (amplitude, length)) in layout.terms.iter().zip(CURVED) {
        links.normal(only(term.amplitude.start), amplitude, 1.05);
        links.normal(term.lengths.clone(), length, 0.7);
    }
    links.normal(layout.terms[CURVED.len()].lengths.clone(), -1.65, 1.05);
    let mut prior = Prior { layout, idleness: links.fresh(), links };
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
        let gaps = axes[0].gaps.start..axes[axes.len() - 1].gaps.end;
        for term in &self.layout.terms {
            let lengths = term.lengths_of(gaps.clone());
            let deviation = if term.form == Form::Linear { 1.5 } else { 1.3 };
            self.links.shared(lengths.clone(), importance, -0.6 * crowding, deviation);
            self.links.normal(lengths, 0.0, 1.1);
        }
        self.links.mute(Mute {
            values: self.layout.terms.iter().map(|term| term.lengths_of(gaps.clone())).collect(),
            depth: 1.8,
            own: importance,
            bar: (self.idleness, 0.6 * crowding - 0.9, 0.95),
        });
        for (index, axis) in (first..).zip(axes) {
            // An option that decides how much the others matter is mostly important itself.
            let gating = if axis.role == Role::Switch { 0.02 } else { 0.045 };
            self.slopes(index, importance, [(0.06, 0.4), (gating, 0.8)]);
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
            let place = if rank == 0 { 0.2 } else { 0.0 } - 0.2 * lever;
            let mean = 1.04 - 1.1 * libm::log(count) + place + 0.2 * difference + 0.4 * ratio;
            for term in &self.layout.terms {
                let length = term.lengths_of(only(gap));
                self.links.shared(length.clone(), tilt, mean, 1.4 * lever);
                self.links.shared(length.clone(), step, 0.0, 0.72);
                self.links.normal(length, if term.form == Form::Linear { -0.4 } else { 0.0 }, 0.3);
            }
        }
    }

    fn alternative(&mut self, axis: &Axis) {
        let distinctness = self.links.fresh();
        for term in &self.layout.terms {
            let length = term.lengths_of(axis.gaps.clone());
            self.links.shared(length.clone(), distinctness, 0.15, 1.15);
            self.links.normal(length, 0.0, 0.6);
        }
    }

    /// A guide most likely adds its share, and may well say where the doubt is.
    fn guide(&mut self, index: usize, axis: &Axis, crowding: f64) {
        for term in &self.layout.terms {
            let mean = if term.form == Form::Linear { 1.65 } else { -0.4 };
            self.links.normal(term.lengths_of(axis.gaps.clone()), mean - crowding, 1.5);
        }
        let unrelated = self.links.fresh();
        self.slopes(index, unrelated, [(0.2, 0.0), (0.15, 0.0)]);
    }
}
