//! The side of knobwise that asks a supervisor to run programs.

use std::io::{self, Read, Write};
use std::net::Shutdown;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};

use serde::{Serialize, de::DeserializeOwned};

use crate::supervisor::{ARGUMENT, SMALL_HEAP};
use crate::{Invocation, Outcome};

/// Runs programs one after another. If knobwise ends, however it does, so does the program.
///
/// Its supervisor is a copy of this executable, whose `main` must call
/// [`crate::supervise_if_asked`] first.
#[derive(Default)]
pub struct Runner(Option<(Child, UnixStream)>);

impl Runner {
    /// An error means that there is no outcome: the program did not start, or was interrupted.
    pub fn run(&mut self, invocation: &Invocation) -> Result<Outcome, String> {
        let (_, channel) = match &mut self.0 {
            Some(supervisor) => supervisor,
            none => none
                .insert(start().map_err(|error| {
                    format!("cannot start the supervisor of commands: {error}")
                })?),
        };
        let name = &invocation.name;
        match send(channel, invocation).and_then(|()| receive::<Result<Outcome, String>>(channel)) {
            Ok(Ok(outcome)) => Ok(outcome),
            Ok(Err(reason)) => Err(format!(
                "cannot run `{name}`: {reason}; the first item of `command` is the program alone, by its name in PATH or as `./file`"
            )),
            Err(_) => Err(format!("`{name}` was interrupted")),
        }
    }
}

fn start() -> io::Result<(Child, UnixStream)> {
    let (channel, other_end) = UnixStream::pair()?;
    // In a group of its own, so that it outlives Ctrl-C and cleans up.
    let supervisor = Command::new(std::env::current_exe()?)
        .arg(ARGUMENT)
        .env(SMALL_HEAP, "1")
        .stdin(OwnedFd::from(other_end))
        .stdout(Stdio::null())
        .process_group(0)
        .spawn()?;
    Ok((supervisor, channel))
}

impl Drop for Runner {
    fn drop(&mut self) {
        if let Some((supervisor, channel)) = &mut self.0 {
            // Either fails only if the supervisor has gone already.
            let _ = channel.shutdown(Shutdown::Both);
            let _ = supervisor.wait();
        }
    }
}

pub(crate) fn send(channel: &mut UnixStream, message: &impl Serialize) -> io::Result<()> {
    let bytes = postcard::to_stdvec(message).map_err(io::Error::other)?;
    channel.write_all(&[&(bytes.len() as u32).to_le_bytes()[..], &bytes].concat())
}

pub(crate) fn receive<T: DeserializeOwned>(channel: &mut UnixStream) -> io::Result<T> {
    let mut length = [0; 4];
    channel.read_exact(&mut length)?;
    let mut bytes = vec![0; u32::from_le_bytes(length) as usize];
    channel.read_exact(&mut bytes)?;
    postcard::from_bytes(&bytes).map_err(io::Error::other)
}
