//! The side of knobwise that asks a supervisor to run programs.

use std::io::{self, Read, Write};
use std::net::Shutdown;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};

use serde::{Serialize, de::DeserializeOwned};

use crate::supervisor::ARGUMENT;
use crate::{Invocation, Outcome};

/// Runs programs one after another. If knobwise ends, however it does, so does the program.
pub struct Runner {
    supervisor: Child,
    channel: UnixStream,
}

impl Runner {
    /// Starts a copy of this executable, whose `main` must call [`crate::supervise_if_asked`] first.
    pub fn start() -> Result<Self, String> {
        let start = || {
            let (channel, other_end) = UnixStream::pair()?;
            // In a group of its own, so that it outlives Ctrl-C and cleans up.
            let supervisor = Command::new(std::env::current_exe()?)
                .arg(ARGUMENT)
                .stdin(OwnedFd::from(other_end))
                .stdout(Stdio::null())
                .process_group(0)
                .spawn()?;
            Ok(Self { supervisor, channel })
        };
        start()
            .map_err(|error: io::Error| format!("cannot start the supervisor of commands: {error}"))
    }

    /// An error means that there is no outcome: the program did not start, or was interrupted.
    pub fn run(&mut self, invocation: &Invocation) -> Result<Outcome, String> {
        let mut exchange = || {
            send(&mut self.channel, invocation)?;
            receive::<Result<Outcome, String>>(&mut self.channel)
        };
        let program = invocation.program.display();
        match exchange() {
            Ok(Ok(outcome)) => Ok(outcome),
            Ok(Err(reason)) => Err(format!(
                "cannot run `{program}`: {reason}; install it, or give the path of an executable file, starting with `./` if it is beside the study"
            )),
            Err(_) => Err(format!("`{program}` was interrupted")),
        }
    }
}

impl Drop for Runner {
    fn drop(&mut self) {
        // Either fails only if the supervisor has gone already.
        let _ = self.channel.shutdown(Shutdown::Both);
        let _ = self.supervisor.wait();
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
