//! Chooses which configuration to try next, to find the best in few trials.
//!
//! ```
//! use knobwise_search::{Candidates, Dimension, Outcome, Search, Settings, Table};
//!
//! let threads = [1.0, 2.0, 4.0, 8.0, 16.0, 32.0];
//! let dimensions = vec![Dimension::Categorical(5), Dimension::Listed(threads.to_vec())];
//! let points = (0..5).flat_map(|codec| threads.map(|count| [Some(codec.into()), Some(count)]));
//! let table = Table::new(dimensions, points)?;
//!
//! let mut search = Search::new(Candidates::Table(table), Settings::default())?;
//! while search.trials().len() < 20
//!     && let Some(proposal) = search.ask()
//! {
//!     let [Some(codec), Some(count)] = proposal.point[..] else { unreachable!() };
//!     let seconds = (1.0 + codec) * (64.0 / count + count);
//!     search.tell(&proposal.point, Outcome::value(seconds))?;
//! }
//! let best = &search.trials()[search.best().unwrap()];
//! assert_eq!(best.point, [Some(0.0), Some(8.0)]);
//! # Ok::<(), knobwise_search::Error>(())
//! ```
//!
//! Every objective is minimised, so negate one that is to be maximised. Candidates are a [`Table`]
//! of all valid points, or a [`Space`] that draws and repairs them. No point is proposed twice.
//!
//! The first ten trials cover the space. After them, a Gaussian process models each objective, each
//! limit and failing. The next trial is the point with the highest expected gain, in value or in
//! hypervolume, weighed by its chance to succeed within the limits. As that gain dwindles, up to
//! three trials in four look for a better region instead. Each [`Proposal`] gives its [`Reason`].
//!
//! With a [`Guide`], the search starts from what related contexts found best. Each model then has a
//! blend of them as its mean, as far as the trials bear that out.
//!
//! A search knows no budget and uses one thread. Its choices are the same on every processor.

mod candidates;
mod dimension;
mod error;
mod guide;
mod model;
mod pareto;
mod search;
mod trial;

pub use candidates::{Candidates, Space, Table};
pub use dimension::{Dimension, Point};
pub use error::Error;
pub use guide::Guide;
pub use pareto::{front, hypervolume};
pub use search::{Method, Search, Settings};
pub use trial::{Outcome, Proposal, Reason, Trial};
