//! The side of knobwise that asks a supervisor to run programs.

use std::ffi::OsString;
use std::io;
use std::net::Shutdown;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};

use serde::de::DeserializeOwned;

use crate::channel::{ARGUMENT, Request, SMALL_HEAP, receive, send};
use crate::{Invocation, Outcome};

/// Runs programs one after another. If knobwise ends, however it does, so does the program.
///
/// Its supervisor is a copy of this executable, whose `main` must call
/// [`crate::supervise_if_asked`] first.
#[derive(Default)]
pub struct Runner(Option<(Child, UnixStream)>);

impl Runner {
    /// An error means that there is no outcome: the program did not start, or was interrupted.
    pub fn run(&mut self, invocation: Invocation) -> Result<Outcome, String> {
        let name = invocation.name.clone();
        self.ask(&Request::Run(invocation), &format!("`{name}` was interrupted"))?.map_err(|reason| {
            format!(
                "cannot run `{name}`: {reason}; the first item of `command` is the program alone, by its name in PATH or as `./file`"
            )
        })
    }

    /// Its own folder, empty at first. The supervisor removes it, however knobwise ends.
    pub fn folder(&mut self) -> Result<PathBuf, String> {
        let folder = self.ask::<OsString>(&Request::Folder, "the run was interrupted")?;
        folder.map(PathBuf::from).map_err(|error| {
            format!("cannot make a scratch folder ({error}); point TMPDIR at one with room")
        })
    }

    /// Another runner like this one, with a supervisor of its own.
    pub(crate) fn sibling(&self) -> Self {
        Self::default()
    }

    fn ask<T: DeserializeOwned>(
        &mut self,
        request: &Request,
        if_unanswered: &str,
    ) -> Result<Result<T, String>, String> {
        let (_, channel) = match &mut self.0 {
            Some(supervisor) => supervisor,
            none => none
                .insert(start().map_err(|error| {
                    format!("cannot start the supervisor of commands: {error}")
                })?),
        };
        send(channel, request).and_then(|()| receive(channel)).map_err(|_| if_unanswered.to_owned())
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
