//! A temporary folder to run the binary in.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::time::{Duration, Instant};

use serde_json::Value;

pub const STUDY: &str = "study.yaml";

/// A file or folder of the repository.
pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// A file or folder of `../shared`. Tests that need one are ignored by default.
pub fn shared(path: &str) -> PathBuf {
    let path = repository("../shared").join(path);
    path.canonicalize().unwrap_or_else(|error| panic!("{}: {error}", path.display()))
}

pub struct Sandbox(tempfile::TempDir);

/// How a command ended.
#[derive(Debug)]
pub struct Reply {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Sandbox {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn with_study(text: &str) -> Self {
        let sandbox = Self::new();
        sandbox.write(STUDY, text);
        sandbox
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> &Self {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
        self
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    #[track_caller]
    pub fn edit(&self, name: &str, from: &str, to: &str) -> &Self {
        let text = self.read(name);
        assert!(text.contains(from), "{name} does not hold `{from}`");
        self.write(name, text.replacen(from, to, 1))
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_knobwise"));
        command.args(arguments).current_dir(self.0.path());
        command
    }

    pub fn knobwise(&self, arguments: &[&str]) -> Reply {
        Reply::of(&mut self.command(arguments))
    }

    /// Runs the study, which must succeed, and returns what `--json` prints.
    #[track_caller]
    pub fn run(&self, more: &[&str]) -> Value {
        self.knobwise(&[&["run", STUDY, "--json"], more].concat()).succeeds().json()
    }

    /// Runs the study and lists the steps in which cells ran, such as `drawn 2, forest 2`.
    #[track_caller]
    pub fn ran(&self, more: &[&str]) -> String {
        ran(&self.run(more))
    }

    /// A step's rows, each an object.
    #[track_caller]
    pub fn show(&self, step: &str) -> Vec<Value> {
        serde_json::from_value(self.knobwise(&["show", STUDY, step, "--json"]).succeeds().json())
            .unwrap()
    }

    /// What `why --json` says of the cell that `condition` picks.
    #[track_caller]
    pub fn why(&self, step: &str, condition: &str) -> Value {
        self.knobwise(&["why", STUDY, step, "--json", "--where", condition]).succeeds().json()
    }

    /// The content of each file in a folder, hidden ones included.
    pub fn files(&self, folder: &str) -> BTreeMap<String, Vec<u8>> {
        let files = fs::read_dir(self.path(folder))
            .unwrap()
            .map(Result::unwrap)
            .filter(|entry| entry.path().is_file());
        files
            .map(|file| (file.file_name().into_string().unwrap(), fs::read(file.path()).unwrap()))
            .collect()
    }

    /// The content of each CSV file in a folder.
    pub fn tables(&self, folder: &str) -> BTreeMap<String, String> {
        let tables = self.files(folder).into_iter().filter(|(name, _)| name.ends_with(".csv"));
        tables.map(|(name, bytes)| (name, String::from_utf8(bytes).unwrap())).collect()
    }
}

/// A process that ends with its test, whether that passes or not.
pub struct Running(Child);

impl Running {
    pub fn start(command: &mut Command) -> Self {
        Self(command.spawn().unwrap())
    }

    /// Such as `INT`.
    pub fn signal(&self, name: &str) {
        Reply::of(Command::new("sh").args(["-c", &format!("kill -{name} {}", self.id())]))
            .succeeds();
    }
}

impl std::ops::Deref for Running {
    type Target = Child;

    fn deref(&self) -> &Child {
        &self.0
    }
}

impl std::ops::DerefMut for Running {
    fn deref_mut(&mut self) -> &mut Child {
        &mut self.0
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        // It may have ended already.
        let _ = self.kill().and_then(|()| self.wait());
    }
}

/// The limit only keeps a broken test from hanging.
#[track_caller]
pub fn wait_until(mut condition: impl FnMut() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < Duration::from_secs(300), "waited in vain");
        std::thread::sleep(Duration::from_millis(50));
    }
}

pub fn number(row: &Value, column: &str) -> f64 {
    row[column].as_f64().unwrap_or_else(|| panic!("no number `{column}` in {row}"))
}

pub fn ran(summary: &Value) -> String {
    let steps = summary["steps"].as_object().unwrap().iter().filter(|(_, step)| step["ran"] != 0);
    steps.map(|(name, step)| format!("{name} {}", step["ran"])).collect::<Vec<_>>().join(", ")
}

impl Reply {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr]
            .map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        assert!(!stderr.contains("panicked"), "{stderr}");
        Self { status: output.status.code().unwrap_or(-1), stdout, stderr }
    }

    #[track_caller]
    pub fn succeeds(self) -> Self {
        self.exits(0)
    }

    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, status, "{}\n{}", self.stdout, self.stderr);
        self
    }

    /// Asserts that standard error holds `text`.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(self.stderr.contains(text), "`{text}` is not in:\n{}", self.stderr);
        self
    }

    /// Asserts that standard output holds `text`.
    #[track_caller]
    pub fn prints(self, text: &str) -> Self {
        assert!(self.stdout.contains(text), "`{text}` is not in:\n{}", self.stdout);
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout)
            .unwrap_or_else(|error| panic!("{error}: {}", self.stdout))
    }
}
