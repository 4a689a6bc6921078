//! The effects of options on a measured value, with intervals.
//!
//! An option's values are put in a few classes, which are compared by least squares. The other
//! options and the context are held fixed through terms that predict either the target or the
//! classes: the double selection of Belloni, Chernozhukov and Hansen (2014). A wrong model of one
//! of the two then does little harm.

mod adjustment;
mod classes;
mod contrast;
mod effect;
mod rows;
mod span;
mod terms;

pub use classes::Class;
pub use contrast::Estimate;
pub use effect::{Effect, Effects, Finding};
pub use rows::{Rows, Variable};
