//! The side of knobwise that asks a supervisor to run programs.

use std::ffi::OsString;
use std::net::Shutdown;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex, PoisonError};

use knobwise_cancellation::{Cancellation, Cancelled, Guard};
use knobwise_wording::{Message, message};
use serde::de::DeserializeOwned;

use crate::channel::{ARGUMENT, Request, SMALL_HEAP, receive, send};
use crate::{Invocation, Outcome};

/// Runs programs one after another. If it is cancelled or knobwise ends, so does the program.
pub struct Runner {
    helper: PathBuf,
    cancellation: Cancellation,
    /// Made when it is first needed.
    link: Option<(Arc<Link>, Guard)>,
}

/// A supervisor's process, and our end of its channel.
struct Link {
    process: Mutex<Child>,
    channel: UnixStream,
}

impl Runner {
    /// `helper` is an executable whose `main` calls [`crate::supervise_if_asked`] first.
    pub fn new(helper: &Path, cancellation: &Cancellation) -> Self {
        Self { helper: helper.into(), cancellation: cancellation.clone(), link: None }
    }

    /// An error means that there is no outcome: the program did not start, or was interrupted.
    pub fn run(&mut self, invocation: Invocation) -> Result<Outcome, Message> {
        let name = invocation.name.clone();
        self.ask(&Request::Run(invocation), &format!("`{name}` was interrupted"))?.map_err(|reason| {
            message!(
                "command" => "cannot run `{name}`: {reason}";
                "the first item of `command` is the program alone, by its name in PATH or as `./file`"
            )
        })
    }

    /// Its own folder, empty at first. The supervisor removes it, however knobwise ends.
    pub fn folder(&mut self) -> Result<PathBuf, Message> {
        let folder = self.ask::<OsString>(&Request::Folder, "the run was interrupted")?;
        folder.map(PathBuf::from).map_err(|error| {
            message!("cannot make a scratch folder ({error})"; "point TMPDIR at one with room")
        })
    }

    /// Writes to [`Self::folder`], so that it gets no new file while a cancellation removes it.
    pub fn fill_folder<T>(&self, write: impl FnOnce() -> T) -> Result<T, Message> {
        self.cancellation.undisturbed(write).map_err(interrupted)
    }

    /// Another runner like this one, with a supervisor of its own.
    pub(crate) fn sibling(&self) -> Self {
        Self::new(&self.helper, &self.cancellation)
    }

    fn ask<T: DeserializeOwned>(
        &mut self,
        request: &Request,
        if_unanswered: &str,
    ) -> Result<Result<T, String>, Message> {
        let (link, _) = match self.link.take() {
            Some(link) => self.link.insert(link),
            None => self.link.insert(self.connect()?),
        };
        let answer = send(&link.channel, request).and_then(|()| receive(&link.channel));
        answer.map_err(|_| if_unanswered.into())
    }

    fn connect(&self) -> Result<(Arc<Link>, Guard), Message> {
        let unfit = |reason: &dyn std::fmt::Display| {
            message!(
                "cannot start `{}`, which supervises commands: {reason}", self.helper.display();
                "install knobwise {}, or set `helper` to its executable", env!("CARGO_PKG_VERSION")
            )
        };
        let link = Arc::new(Link::start(&self.helper).map_err(|error| unfit(&error))?);
        let to_close = link.clone();
        let guard = self.cancellation.on_cancel(move || {
            to_close.close();
            Ok(())
        });
        let guard = guard.map_err(interrupted)?;
        receive::<()>(&link.channel).map_err(|_| unfit(&"it does not answer as this release"))?;
        Ok((link, guard))
    }
}

fn interrupted(_: Cancelled) -> Message {
    "the run was interrupted".into()
}

impl Link {
    fn start(helper: &Path) -> std::io::Result<Self> {
        let (channel, other_end) = UnixStream::pair()?;
        // In a group of its own, so that it outlives Ctrl-C and cleans up.
        let process = Command::new(helper)
            .arg(ARGUMENT)
            .env(SMALL_HEAP, "1")
            .stdin(OwnedFd::from(other_end))
            .stdout(Stdio::null())
            .process_group(0)
            .spawn()?;
        Ok(Self { process: Mutex::new(process), channel })
    }

    /// Returns once the supervisor has ended the program and removed its folder.
    fn close(&self) {
        // Either fails only if the supervisor has gone already.
        let _ = self.channel.shutdown(Shutdown::Both);
        let _ = self.process.lock().unwrap_or_else(PoisonError::into_inner).wait();
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        self.close();
    }
}
