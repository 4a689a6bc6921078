//! The graph of cells, their keys, the `Stage` trait and the scheduler.
