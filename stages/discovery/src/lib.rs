//! Subgroup discovery and the comparison of subgroups.
