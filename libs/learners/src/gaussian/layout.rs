//! Where each hyperparameter lies in the list of all. Sizes are logarithms.

use std::ops::Range;

use super::axes::{Axis, gaps};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Form {
    /// Effects that add up. With about as many rows as options, little else can be learnt.
    Linear,
    /// Rational quadratic, for interactions and curves. It predicts as well as a Matérn kernel,
    /// and needs neither a root nor an exponential.
    Curved,
}

/// Two curved terms let a few options act strongly and others weakly, or different options in
/// different regions.
const FORMS: [Form; 3] = [Form::Curved, Form::Curved, Form::Linear];

pub(super) struct Term {
    pub form: Form,
    /// Per gap, its length.
    pub lengths: Range<usize>,
    /// An offset, and a slope for each axis. A linear term has none.
    pub amplitude: Range<usize>,
}

impl Term {
    pub fn lengths_of(&self, gaps: Range<usize>) -> Range<usize> {
        self.lengths.start + gaps.start..self.lengths.start + gaps.end
    }
}

/// Those of the Box-Cox transform.
pub(super) const POWER: usize = 0;
pub(super) const BEND: usize = 1;

pub(super) struct Layout {
    pub terms: [Term; FORMS.len()],
    /// An offset, and a slope for each axis.
    pub noise: Range<usize>,
    /// From here on, a factor on each training row's noise, so that outliers can be ignored.
    pub outlying: usize,
}

impl Layout {
    pub fn new(axes: &[Axis]) -> Self {
        let mut next = BEND + 1;
        let mut reserve = |count: usize| {
            next += count;
            next - count..next
        };
        let terms = FORMS.map(|form| Term {
            form,
            lengths: reserve(gaps(axes)),
            amplitude: reserve(if form == Form::Linear { 0 } else { 1 + axes.len() }),
        });
        let noise = reserve(1 + axes.len());
        Self { terms, outlying: noise.end, noise }
    }
}
