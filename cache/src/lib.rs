//! The content-addressed store. It knows only bytes.
//!
//! A cache holds *blobs* (bytes under their [`Digest`]), *records* (the digest that a [`Key`]
//! led to) and a *journal* of opaque entries. Each process appends to a pack of its own:
//!
//! ```text
//! format-1/
//!   lock               shared by readers and writers, exclusive while collecting
//!   packs/NAME.blobs   blobs, back to back
//!   packs/NAME.open    the log of a pack whose writer is running or was killed
//!   packs/NAME.index   the same log, sealed
//! ```
//!
//! Nothing is changed in place, so a killed writer leaves at most a torn end, which readers skip.

mod collect;
mod error;
mod hash;
mod index;
mod layout;
mod log;
mod store;
mod writer;

pub use collect::{Selection, Usage};
pub use error::{Damage, Error};
pub use hash::{Digest, Key};
pub use index::Record;
pub use layout::FORMAT;
pub use store::{Access, Cache};
