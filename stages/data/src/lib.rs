//! Measurements: reading them from files, checking them and synthesizing them.
