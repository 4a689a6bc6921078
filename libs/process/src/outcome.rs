//! What is asked of the supervisor, and what it answers.

use std::collections::VecDeque;
use std::ffi::OsString;
use std::fmt;

use serde::{Deserialize, Serialize};

/// One run of a program. No shell is involved.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Invocation {
    /// The program as the study has it.
    pub(crate) name: String,
    pub(crate) program: OsString,
    pub(crate) arguments: Vec<String>,
    /// Added to the environment of knobwise.
    pub(crate) environment: Vec<(String, String)>,
    pub(crate) directory: OsString,
    /// In seconds.
    pub(crate) timeout: f64,
    /// How many bytes to keep from each end of the standard output and of the error output.
    pub(crate) keep: usize,
    pub(crate) lingers: bool,
}

impl Invocation {
    /// What the program leaves running lives until the runner is dropped, which runs nothing more.
    pub(crate) fn lingering(self) -> Self {
        Self { lingers: true, ..self }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Ending {
    Exited(i32),
    Signalled(i32),
    /// After this many seconds.
    TimedOut(f64),
}

impl fmt::Display for Ending {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Exited(status) => write!(out, "exit status {status}"),
            Self::Signalled(signal) => match signal_hook::low_level::signal_name(*signal) {
                Some(name) => write!(out, "killed by {name}"),
                None => write!(out, "killed by signal {signal}"),
            },
            Self::TimedOut(limit) => write!(out, "stopped at the `timeout` of {limit} s"),
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Outcome {
    pub ending: Ending,
    /// Seconds from the start of the program to its end.
    pub wall_time: f64,
    /// User and system seconds of the program and of the children that it waited for.
    pub cpu_time: f64,
    /// The largest resident set of any one of those processes, in bytes.
    pub peak_memory: u64,
    pub output: Captured,
    pub errors: Captured,
}

/// The two ends of a stream of any length.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Captured {
    pub bytes: u64,
    head: Vec<u8>,
    tail: VecDeque<u8>,
}

impl Captured {
    pub(crate) fn append(&mut self, bytes: &[u8], keep: usize) {
        self.bytes += bytes.len() as u64;
        let (head, rest) = bytes.split_at(bytes.len().min(keep - self.head.len()));
        self.head.extend(head);
        let rest = &rest[rest.len().saturating_sub(keep)..];
        self.tail.drain(..(self.tail.len() + rest.len()).saturating_sub(keep));
        self.tail.extend(rest);
    }

    /// What was kept. Lines that the gap cuts are left out, so that no cut number is read.
    pub fn text(&self) -> String {
        let (mut head, mut tail) = (self.head.clone(), self.tail.clone());
        if self.bytes > (head.len() + tail.len()) as u64 {
            // A progress bar ends its lines with a return alone.
            let ends_line = |byte: &u8| b"\n\r".contains(byte);
            head.truncate(head.iter().rposition(ends_line).map_or(0, |end| end + 1));
            tail.drain(..tail.iter().position(ends_line).unwrap_or(tail.len()));
        }
        head.extend(tail);
        String::from_utf8_lossy(&head).into_owned()
    }

    /// The last lines, where programs say what went wrong, made safe for a terminal.
    pub fn last_words(&self) -> String {
        const MOST: usize = 1000;
        let text = self.text();
        let text = text.trim();
        let start = text.ceil_char_boundary(text.len().saturating_sub(MOST));
        text[start..].replace(|char: char| char.is_control() && char != '\n', " ")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_stream_keeps_whole_lines_from_both_ends() {
        let mut captured = Captured::default();
        ["a 1\nb 2", "2\n"].iter().for_each(|part| captured.append(part.as_bytes(), 6));
        assert_eq!(captured.text(), "a 1\nb 22\n");
        captured.append(b"c 333\nd 4\n", 6);
        assert_eq!((captured.text().as_str(), captured.bytes), ("a 1\n\nd 4\n", 19));
        captured.append(b"10%\r20%\rfull", 6);
        assert!(captured.last_words().ends_with(" full"));
    }
}
