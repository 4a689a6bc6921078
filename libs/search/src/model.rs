//! A Gaussian process whose settings are sampled rather than fitted.
//!
//! A few dozen trials cannot settle which dimensions matter. The single best fit ignores some for
//! good, so predictions come from several draws of a Markov chain over all that is unsettled.

mod chain;
mod fit;
mod guess;
mod linear;
mod metric;
mod posterior;
mod prior;
mod warp;

pub(crate) use chain::Chain;
pub(crate) use posterior::Posterior;
pub(crate) use warp::{signed_log, spread, typical_lead};

/// What trials show of one quantity, of which lower values are of more interest.
#[derive(Default)]
pub(crate) struct Evidence<'a> {
    pub exact: Vec<(&'a [f64], f64)>,
    /// Points whose value is at least the given one.
    pub bounded: Vec<(&'a [f64], f64)>,
    /// Points that were cut short, or have no value yet. Trying near them again would teach little.
    pub spent: Vec<&'a [f64]>,
}
