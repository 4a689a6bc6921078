//! The built binary, run in temporary folders. One test program, so that it is linked once.

mod plot;
mod report;
mod sampling;
mod statistics;
mod support;
