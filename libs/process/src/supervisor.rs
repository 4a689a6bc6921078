//! A small process of its own that starts, times and ends programs.
//!
//! It exists for two reasons. The kernel counts the memory of the process that starts a program
//! into that program's peak, and knobwise may hold gigabytes. And when knobwise is killed, someone
//! must be left to end the program.

use std::io::{self, ErrorKind, Read, Write};
use std::os::fd::{AsFd, AsRawFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::time::Instant;

use cpu_time::ProcessTime;
use libc::{SIGCHLD, SIGHUP, SIGINT, SIGKILL, SIGTERM, WNOHANG, pid_t};

use crate::channel::{ARGUMENT, Request, SMALL_HEAP, receive, send};
use crate::{Captured, Ending, Invocation, Outcome};

/// If a [`crate::Runner`] started this process, serves it and returns true. `main` must then return.
#[must_use]
pub fn supervise_if_asked() -> bool {
    let is_asked = std::env::args_os().nth(1).is_some_and(|argument| argument == ARGUMENT);
    if is_asked {
        // Serving ends with an error when the runner hangs up, and nobody is left to read it.
        let _ = serve();
    }
    is_asked
}

/// A stream that becomes readable when one of `signals` arrives.
fn listen_for(signals: &[i32]) -> io::Result<UnixStream> {
    let (reader, writer) = UnixStream::pair()?;
    for &signal in signals {
        signal_hook::low_level::pipe::register(signal, writer.try_clone()?)?;
    }
    Ok(reader)
}

struct Supervisor {
    channel: UnixStream,
    child_ended: UnixStream,
    told_to_stop: UnixStream,
    buffer: Vec<u8>,
}

fn serve() -> io::Result<()> {
    // Descendants that lose their parent become our children, even those that left the group.
    #[cfg(target_os = "linux")]
    // SAFETY: the call takes no pointers.
    unsafe {
        libc::prctl(libc::PR_SET_CHILD_SUBREAPER, 1)
    };
    let mut supervisor = Supervisor {
        channel: io::stdin().as_fd().try_clone_to_owned()?.into(),
        child_ended: listen_for(&[SIGCHLD])?,
        told_to_stop: listen_for(&[SIGTERM, SIGINT, SIGHUP])?,
        buffer: vec![0; 1 << 16],
    };
    send(&supervisor.channel, &())?;
    // Dropping it removes the folder, which happens even if knobwise is killed.
    let mut folder = None;
    loop {
        match receive(&supervisor.channel)? {
            Request::Run(invocation) => {
                let answer = supervisor.run(&invocation)?;
                send(&supervisor.channel, &answer)?;
            }
            Request::Folder => {
                let new = || tempfile::Builder::new().prefix("knobwise-").tempdir();
                let made = folder.take().map_or_else(new, Ok);
                let answer = made.map(|made| folder.insert(made).path().as_os_str().to_owned());
                send(&supervisor.channel, &answer.map_err(|error| error.to_string()))?;
            }
        }
    }
}

impl Supervisor {
    fn run(&mut self, invocation: &Invocation) -> io::Result<Result<Outcome, String>> {
        let mut command = Command::new(&invocation.program);
        command
            .args(&invocation.arguments)
            .env_remove(SMALL_HEAP)
            .env("PWD", &invocation.directory)
            .envs(invocation.environment.iter().cloned())
            .current_dir(&invocation.directory)
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .process_group(0);
        // The hook tells what forking took, which is not the program's. It also makes this a real
        // fork: sharing our memory until `exec` would count our large executable into the peak.
        let (mut forked, mut report) = io::pipe()?;
        let start = Instant::now();
        let hook = move || {
            report.write_all(
                [start.elapsed(), ProcessTime::now().as_duration()]
                    .map(|time| (time.as_micros() as u64).to_le_bytes())
                    .as_flattened(),
            )
        };
        // SAFETY: the hook reads clocks and writes to a pipe, and this process has one thread.
        unsafe { command.pre_exec(hook) };
        let mut child = match command.spawn() {
            Ok(child) => child,
            Err(error) if error.kind() == ErrorKind::NotFound => {
                return Ok(Err("it was not found".into()));
            }
            Err(error) => return Ok(Err(error.to_string())),
        };
        let family = Family(child.id() as pid_t);
        drop(command);
        let mut pipes =
            [child.stdout.take().map(OwnedFd::from), child.stderr.take().map(OwnedFd::from)]
                .map(|pipe| Pipe { reader: pipe.map(Into::into), captured: Captured::default() });

        let mut timed_out = false;
        let (status, usage) = loop {
            let left = invocation.timeout - start.elapsed().as_secs_f64();
            if left <= 0.0 {
                timed_out = true;
                kill(-family.0);
                kill(family.0);
            }
            if self.attend(&mut pipes, if timed_out { 1.0 } else { left }, invocation.keep)?
                // Orphans too: a script may be waiting for one to be gone.
                && let Some((_, status, usage)) =
                    std::iter::from_fn(|| reap(-1, WNOHANG)).find(|end| end.0 == family.0)
            {
                break (status, usage);
            }
        };
        let elapsed = start.elapsed();
        let mut forking = [[0; 8]; 2];
        forked.read_exact(forking.as_flattened_mut())?;
        let [forking_wall, forking_cpu] = forking.map(|micros| u64::from_le_bytes(micros) as f64);
        let wall_time = (elapsed.as_micros() as f64 - forking_wall) / 1e6;

        let family = invocation.lingers.then_some(family);
        for pipe in &mut pipes {
            // Bounded, in case a writer is out of our reach.
            for _ in 0..1024 {
                if ready([pipe.source()], 0.0)? == [false] {
                    break;
                }
                pipe.read(&mut self.buffer, invocation.keep)?;
            }
        }
        let ending = match libc::WIFEXITED(status) {
            _ if timed_out => Ending::TimedOut(invocation.timeout),
            true => Ending::Exited(libc::WEXITSTATUS(status)),
            false => Ending::Signalled(libc::WTERMSIG(status)),
        };
        let micros = |time: libc::timeval| time.tv_sec as f64 * 1e6 + time.tv_usec as f64;
        let cpu_time =
            (micros(usage.ru_utime) + micros(usage.ru_stime) - forking_cpu).max(0.0) / 1e6;
        let peak_memory = usage.ru_maxrss as u64 * if cfg!(target_os = "macos") { 1 } else { 1024 };
        let [output, errors] = pipes.each_mut().map(|pipe| std::mem::take(&mut pipe.captured));
        let answer = Ok(Outcome { ending, wall_time, cpu_time, peak_memory, output, errors });
        if family.is_none() {
            return Ok(answer);
        }
        send(&self.channel, &answer)?;
        // What is left of the family may go on writing and ending, until the runner hangs up.
        loop {
            if self.attend(&mut pipes, 3600.0, 0)? {
                while reap(-1, WNOHANG).is_some() {}
            }
        }
    }

    /// Waits up to `seconds` for something to happen, reads the output that there is, and says
    /// whether a child has ended. Being told to stop is an error.
    fn attend(&mut self, pipes: &mut [Pipe; 2], seconds: f64, keep: usize) -> io::Result<bool> {
        let sources: [Option<&dyn AsRawFd>; 5] = [
            pipes[0].source(),
            pipes[1].source(),
            Some(&self.child_ended),
            Some(&self.channel),
            Some(&self.told_to_stop),
        ];
        let [output, errors, ended, hung_up, stop] = ready(sources, seconds)?;
        if hung_up || stop {
            return Err(ErrorKind::Interrupted.into());
        }
        for (pipe, _) in pipes.iter_mut().zip([output, errors]).filter(|(_, ready)| *ready) {
            pipe.read(&mut self.buffer, keep)?;
        }
        Ok(ended && self.child_ended.read(&mut self.buffer)? > 0)
    }
}

struct Pipe {
    /// `None` once it has ended.
    reader: Option<io::PipeReader>,
    captured: Captured,
}

impl Pipe {
    fn source(&self) -> Option<&dyn AsRawFd> {
        self.reader.as_ref().map(|reader| reader as _)
    }

    fn read(&mut self, buffer: &mut [u8], keep: usize) -> io::Result<()> {
        match self.reader.as_mut().map_or(Ok(0), |reader| reader.read(buffer))? {
            0 => self.reader = None,
            count => self.captured.append(&buffer[..count], keep),
        }
        Ok(())
    }
}

/// A program, by its process id, and all that it started. Dropping it ends them.
struct Family(pid_t);

impl Drop for Family {
    fn drop(&mut self) {
        kill(-self.0);
        // Only Linux lists our children, and only there do we adopt any.
        let list = format!("/proc/self/task/{}/children", std::process::id());
        loop {
            let children = std::fs::read_to_string(&list).unwrap_or_default();
            let children: Vec<pid_t> = children.split_whitespace().flat_map(str::parse).collect();
            let ended =
                children.into_iter().filter(|&child| kill(child) && reap(child, 0).is_some());
            if ended.count() == 0 {
                break;
            }
        }
    }
}

/// Kills a process or, for a negated id, a group.
fn kill(id: pid_t) -> bool {
    // SAFETY: the call takes no pointers.
    unsafe { libc::kill(id, SIGKILL) == 0 }
}

/// The id and status of a child that has ended, and what it used. -1 stands for any child.
fn reap(child: pid_t, flags: i32) -> Option<(pid_t, i32, libc::rusage)> {
    let mut status = 0;
    // SAFETY: `rusage` is plain numbers, and both pointers outlive the call.
    unsafe {
        let mut usage = std::mem::zeroed();
        let ended = libc::wait4(child, &mut status, flags, &mut usage);
        (ended > 0).then_some((ended, status, usage))
    }
}

/// Which sources can be read without blocking, after waiting up to `seconds` for the first.
fn ready<const N: usize>(
    sources: [Option<&dyn AsRawFd>; N],
    seconds: f64,
) -> io::Result<[bool; N]> {
    let mut polled = sources.map(|source| libc::pollfd {
        fd: source.map_or(-1, AsRawFd::as_raw_fd),
        events: libc::POLLIN,
        revents: 0,
    });
    // SAFETY: the array has `N` entries and outlives the call.
    while unsafe { libc::poll(polled.as_mut_ptr(), N as _, (seconds * 1e3).ceil() as i32) } < 0 {
        let error = io::Error::last_os_error();
        if error.kind() != ErrorKind::Interrupted {
            return Err(error);
        }
    }
    Ok(polled.map(|entry| entry.revents != 0))
}
