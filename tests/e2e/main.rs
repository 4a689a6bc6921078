//! The built binary, run in temporary folders. One test program, so that it is linked once.

mod learning;
mod plot;
mod report;
mod sampling;
mod statistics;
mod audit;
mod cluster;
mod failures;
mod faults;
mod incremental;
mod maintenance;
mod support;
mod tuning;
mod toy;
