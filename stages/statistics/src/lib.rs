//! Summaries, statistical tests and rankings.
