//! Configuration spaces: feature models, counting, encodings and sampling.
