//! What a measurement depends on without naming it: the installed programs and the hardware.

use std::collections::{BTreeSet, HashMap};
use std::fmt;
use std::fs::{File, Metadata};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use crate::Filled;

/// Programs whose job is to start another that their arguments name.
const LAUNCHERS: &str = "chrt command env exec ionice mpiexec mpirun nice nohup numactl perf \
    prlimit setarch setsid srun stdbuf sudo taskset time timeout valgrind";
const SHELLS: &str = "sh bash dash ksh zsh";
/// Without a version such as `3.11`. They take a script by its path.
const INTERPRETERS: &str = "python pypy perl ruby node java Rscript julia lua php";

fn is_among(word: &str, words: &str) -> bool {
    words.split(' ').any(|other| other == word)
}

/// A word of a command that may stand for an installed program.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ProgramName {
    word: String,
    /// The `PATH` that the study sets, if it does.
    search_path: Option<String>,
}

impl fmt::Display for ProgramName {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "`{}`", self.word)?;
        self.search_path.iter().try_for_each(|path| write!(out, " in {path}"))
    }
}

impl Filled {
    /// The words that may name a program outside the study's folder. It goes by the text alone,
    /// so that it gives the same on a machine that lacks the programs.
    pub fn program_names(&self) -> BTreeSet<ProgramName> {
        let search_path = self.environment.iter().find(|(name, _)| name == "PATH");
        let mut words = Vec::new();
        collect_programs(&self.words, &mut words);
        // A relative path must be under `files`, and is watched there.
        words.retain(|word| word.starts_with('/') || !word.contains('/'));
        let named =
            |word| ProgramName { word, search_path: search_path.map(|(_, path)| path.clone()) };
        words.into_iter().map(named).collect()
    }
}

fn collect_programs(words: &[String], programs: &mut Vec<String>) {
    let Some((first, arguments)) = words.split_first() else { return };
    programs.push(first.clone());
    let name = first.rsplit('/').next().unwrap_or(first);
    let language = name.trim_end_matches(|char: char| char.is_ascii_digit() || char == '.');
    let operand = arguments.iter().position(|word| may_be_program(word));
    let is_script_flag =
        |word: &String| !word.starts_with("--") && word.starts_with('-') && word.ends_with('c');
    let script = arguments.iter().position(is_script_flag).and_then(|at| arguments.get(at + 1));
    if let Some(script) = script.filter(|_| is_among(name, SHELLS)) {
        for command in script.split([';', '|', '&', '(', '`', '\n']) {
            let words = command.split_whitespace().map(|word| word.trim_matches(['"', '\'', ')']));
            let is_prelude =
                |word: &&str| word.contains('=') || is_among(word, "if then else while do ! {");
            let words: Vec<_> = words.skip_while(is_prelude).map(str::to_owned).collect();
            collect_programs(&words, programs);
        }
    } else if is_among(name, LAUNCHERS) {
        collect_programs(operand.map_or(&[], |at| &arguments[at..]), programs);
    } else if is_among(name, SHELLS) || is_among(language, INTERPRETERS) {
        programs
            .extend(operand.map(|at| arguments[at].clone()).filter(|path| path.starts_with('/')));
    }
}

/// Not a launcher's own flag, number or variable, such as `-c`, `0-3`, `10s` or `LANG=C`.
fn may_be_program(word: &str) -> bool {
    let is_number = word.starts_with(|char: char| char.is_ascii_digit())
        && (word.starts_with("0x") || word.chars().all(|char| "0123456789.,-smhd".contains(char)));
    !(word.starts_with(['-', '%'])
        || word.contains('=')
        || is_number
        || is_among(word, "stat record"))
}

/// The digests of programs. Each file is read once for as long as it stays the same.
pub struct Installed {
    /// Where commands run, and relative entries of `PATH` start.
    directory: PathBuf,
    digests: HashMap<[i64; 5], String>,
}

impl Installed {
    pub fn new(directory: &Path) -> Self {
        Self { directory: directory.to_owned(), digests: HashMap::new() }
    }

    /// `None` if there is no such program here.
    pub fn digest(&mut self, name: &ProgramName) -> Option<String> {
        let (path, file) = self.find(name)?;
        let stamp = [
            file.dev() as i64,
            file.ino() as i64,
            file.size() as i64,
            file.ctime(),
            file.ctime_nsec(),
        ];
        let digest = self.digests.entry(stamp).or_insert_with(|| {
            let read = File::open(path)
                .and_then(|file| Ok(blake3::Hasher::new().update_reader(file)?.finalize()));
            // A program may be executable and yet unreadable.
            read.map_or(format!("{} bytes of {}", file.size(), file.mtime()), |digest| {
                digest.to_string()
            })
        });
        Some(digest.clone())
    }

    fn find(&self, name: &ProgramName) -> Option<(PathBuf, Metadata)> {
        let file_at =
            |path: PathBuf| path.metadata().ok().filter(Metadata::is_file).map(|file| (path, file));
        if name.word.starts_with('/') {
            return file_at(name.word.clone().into());
        }
        let search_path = name.search_path.clone().map(Into::into).or(std::env::var_os("PATH"))?;
        std::env::split_paths(&search_path)
            .filter_map(|folder| file_at(self.directory.join(folder).join(&name.word)))
            .find(|(_, file)| file.mode() & 0o111 != 0)
    }
}

/// Such as `x86_64, AMD EPYC 7763, 8 cores, 31 GiB`. The cores are those that this process may use.
pub fn hardware() -> String {
    let listing = std::fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    let field = |name: &str| {
        let line = listing.lines().find(|line| line.starts_with(name))?;
        Some(line.split_once(':')?.1.trim())
    };
    let processor = field("model name").or(field("CPU part")).unwrap_or("unknown processor");
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    // SAFETY: the calls take no pointers.
    let bytes = unsafe {
        libc::sysconf(libc::_SC_PHYS_PAGES) as f64 * libc::sysconf(libc::_SC_PAGESIZE) as f64
    };
    let cores = knobwise_wording::counted(cores, "core");
    format!(
        "{}, {processor}, {cores}, {:.0} GiB",
        std::env::consts::ARCH,
        bytes / f64::from(1 << 30)
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    fn programs(words: &[&str]) -> Vec<String> {
        let words = words.iter().map(|&word| word.to_owned()).collect();
        let names = Filled { words, environment: Vec::new() }.program_names();
        names.into_iter().map(|name| name.word).collect()
    }

    #[test]
    fn programs_are_found_behind_launchers_and_in_scripts_but_not_among_outputs() {
        assert_eq!(programs(&["gcc", "-o", "/tmp/a.out", "a.c"]), ["gcc"]);
        assert_eq!(
            programs(&["taskset", "-c", "0-3", "env", "A=1", "7z", "a"]),
            ["7z", "env", "taskset"]
        );
        assert_eq!(
            programs(&["python3.11", "-u", "/opt/bench.py"]),
            ["/opt/bench.py", "python3.11"]
        );
        assert_eq!(
            programs(&["sh", "-ec", "A=1 /opt/a $0 | xz > /tmp/out", "b"]),
            ["/opt/a", "sh", "xz"]
        );
        assert!(programs(&["./job", "xz"]).is_empty());
    }
}
