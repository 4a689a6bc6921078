//! The study language: parsing, checking and the expansion of sweeps.
