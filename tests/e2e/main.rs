//! The built binary, run in temporary folders. One test program, so that it is linked once.

mod audit;
mod check;
mod cluster;
mod command;
mod discover;
mod example;
mod failures;
mod faults;
mod first_studies;
mod incremental;
mod learning;
mod load;
mod maintenance;
mod manual;
mod measure;
mod plot;
mod report;
mod sampling;
mod statistics;
mod stored_formats;
mod support;
mod toy;
mod tuning;
mod versions;
