//! The messages between a runner and its supervisor.

use std::io::{self, Read, Write};
use std::os::unix::net::UnixStream;

use serde::{Deserialize, Serialize, de::DeserializeOwned};

use crate::Invocation;

/// Makes an executable a supervisor, which then greets with `()`. Another release refuses it.
pub(crate) const ARGUMENT: &str = concat!("--supervise-commands-", env!("CARGO_PKG_VERSION"));

/// Set for the supervisor alone, to keep its allocator from taking huge pages. In lower case, which
/// mimalloc also reads, so that a user's own setting still reaches the programs.
pub(crate) const SMALL_HEAP: &str = "mimalloc_disallow_arena_alloc";

/// Each is answered by a `Result` whose error is text.
#[derive(Serialize, Deserialize)]
pub(crate) enum Request {
    /// Gives a [`crate::Outcome`].
    Run(Invocation),
    /// Gives the path of a folder that is removed when the supervisor ends.
    Folder,
}

pub(crate) fn send(mut channel: &UnixStream, message: &impl Serialize) -> io::Result<()> {
    let bytes = postcard::to_stdvec(message).map_err(io::Error::other)?;
    channel.write_all(&[&(bytes.len() as u32).to_le_bytes()[..], &bytes].concat())
}

pub(crate) fn receive<T: DeserializeOwned>(mut channel: &UnixStream) -> io::Result<T> {
    let mut length = [0; 4];
    channel.read_exact(&mut length)?;
    let mut bytes = vec![0; u32::from_le_bytes(length) as usize];
    channel.read_exact(&mut bytes)?;
    postcard::from_bytes(&bytes).map_err(io::Error::other)
}
