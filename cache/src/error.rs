//! What can go wrong with a cache.

use std::path::{Path, PathBuf};
use std::{fmt, io};

use crate::{Digest, FORMAT};

#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    #[error("{}: cannot read the cache: {reason}", path.display())]
    Read { path: PathBuf, reason: String },
    #[error(
        "{}: cannot write to the cache: {reason}; what it held is whole. Free some space, make it \
         writable, or choose another folder with --cache",
        path.display()
    )]
    Write { path: PathBuf, reason: String },
    #[error(
        "{}: this cache is in format {format}, but this knobwise reads format {FORMAT}; upgrade \
         knobwise, or choose another folder with --cache",
        path.display()
    )]
    NewerFormat { path: PathBuf, format: u32 },
    #[error("{}: the cache is in use by another process; try again when it has ended", .0.display())]
    Busy(PathBuf),
    #[error("the cached result {0:.12} is damaged or missing; run the study to recompute it")]
    Lost(Digest),
}

impl Error {
    pub(crate) fn reading(path: &Path) -> impl Fn(io::Error) -> Self {
        move |error| Self::Read { path: path.into(), reason: error.to_string() }
    }

    pub(crate) fn writing(path: &Path) -> impl Fn(io::Error) -> Self {
        move |error| Self::Write { path: path.into(), reason: error.to_string() }
    }
}

/// A place in the cache whose bytes are not those that were written.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Damage {
    /// The file's name in the folder of packs.
    pub file: String,
    pub offset: u64,
    pub problem: &'static str,
}

impl fmt::Display for Damage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}, byte {}: {}", self.file, self.offset, self.problem)
    }
}
