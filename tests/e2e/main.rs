//! The built binary, run in temporary folders. One test program, so that it is linked once.

mod sampling;
mod plot;
mod report;
mod statistics;
mod support;
