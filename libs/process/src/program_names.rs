//! Which words of a command may name an installed program.
//!
//! It goes by the command and the study's own scripts alone, so that it gives the same on a
//! machine that lacks the programs. A word too many costs nothing unless such a program exists.

use std::collections::BTreeSet;
use std::fmt;
use std::io::Read;
use std::path::Path;

use crate::Filled;

/// Programs whose job is to start another that their arguments name.
const LAUNCHERS: &str = "chrt command env exec flock ionice mpiexec mpirun nice nohup numactl perf \
    prlimit setarch setsid srun stdbuf sudo taskset time timeout unshare valgrind xargs";
/// Those of them whose first operand is no program.
const WITH_SUBJECT: &str = "flock perf setarch";
const SHELLS: &str = "sh bash dash ksh zsh";
/// Without a version such as `3.11`. They take a script by its path.
const INTERPRETERS: &str = "python pypy perl ruby node java Rscript julia lua php";
/// How much of a script is read, and through how many launchers and scripts a program is found.
const MOST_BYTES: u64 = 64 << 10;
const MOST_DEPTH: usize = 6;

fn is_among(word: &str, words: &str) -> bool {
    words.split(' ').any(|other| other == word)
}

/// A word of a command that may stand for an installed program.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ProgramName {
    pub(crate) word: String,
    /// The `PATH` that the study sets, if it does.
    pub(crate) search_path: Option<String>,
    /// It need not be executable.
    pub(crate) is_script: bool,
}

impl fmt::Display for ProgramName {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "`{}`", self.word)?;
        self.search_path.iter().try_for_each(|path| write!(out, " in {path}"))
    }
}

impl Filled {
    /// `folder` is where the command runs.
    pub fn program_names(&self, folder: &Path) -> BTreeSet<ProgramName> {
        let search_path = self.environment.iter().find(|(name, _)| name == "PATH");
        let mut finder = Finder { folder, found: BTreeSet::new() };
        let words: Vec<_> = self.words.iter().map(String::as_str).collect();
        finder.command(&words, search_path.map(|(_, path)| path.as_str()), MOST_DEPTH);
        finder.found
    }
}

struct Finder<'a> {
    folder: &'a Path,
    found: BTreeSet<ProgramName>,
}

impl Finder<'_> {
    fn note(&mut self, word: &str, search_path: Option<&str>, is_script: bool) {
        // A relative path must be under `files`, and is watched there.
        if word.starts_with('/') || !(word.contains('/') || is_script) {
            self.found.insert(ProgramName {
                word: word.into(),
                search_path: search_path.map(Into::into),
                is_script,
            });
        }
    }

    fn command<'w>(&mut self, words: &[&'w str], mut search_path: Option<&'w str>, depth: usize) {
        let (Some((&first, arguments)), Some(depth)) = (words.split_first(), depth.checked_sub(1))
        else {
            return;
        };
        self.note(first, search_path, false);
        let name = first.rsplit('/').next().unwrap_or(first);
        let language = name.trim_end_matches(|char: char| char.is_ascii_digit() || char == '.');
        let operand = arguments.iter().position(|word| is_operand(word));
        let is_script_flag =
            |word: &&str| !word.starts_with("--") && word.starts_with('-') && word.ends_with('c');
        let inline = arguments
            .iter()
            .position(is_script_flag)
            .and_then(|at| arguments[at + 1..].split_first());

        if let Some((script, arguments)) = inline.filter(|_| is_among(name, SHELLS)) {
            self.script(script, arguments, search_path, depth);
        } else if is_among(name, LAUNCHERS) {
            let mut has_subject = is_among(name, WITH_SUBJECT);
            for (at, word) in arguments.iter().enumerate() {
                search_path = word.strip_prefix("PATH=").or(search_path);
                let before = at.checked_sub(1).map_or("", |before| arguments[before]);
                if !is_operand(word) || is_among(before, "-o --output") && word.starts_with('/') {
                    continue;
                }
                self.command(&arguments[at..], search_path, depth);
                // What follows a flag may be its value, so the program may be still to come.
                let may_be_value =
                    before.starts_with('-') && before != "--" && !before.contains('=');
                if !may_be_value && !std::mem::take(&mut has_subject) {
                    break;
                }
            }
        } else if let Some(at) =
            operand.filter(|_| is_among(name, SHELLS) || is_among(language, INTERPRETERS))
        {
            self.note(arguments[at], search_path, true);
            if let Some(script) = self.own_file(arguments[at]).filter(|_| is_among(name, SHELLS)) {
                self.script(&script, &arguments[at..], search_path, depth);
            }
        } else if first.contains('/')
            && let Some(script) = self.own_file(first)
        {
            let interpreter =
                script.lines().next().and_then(|line| line.strip_prefix("#!")).unwrap_or("");
            if interpreter.split(['/', ' ']).any(|word| is_among(word, SHELLS)) {
                self.script(&script, words, search_path, depth);
            }
        }
    }

    fn own_file(&self, path: &str) -> Option<String> {
        let path = Some(self.folder.join(path))
            .filter(|whole| !path.starts_with('/') && whole.is_file())?;
        let mut bytes = Vec::new();
        std::fs::File::open(path).ok()?.take(MOST_BYTES).read_to_end(&mut bytes).ok()?;
        Some(String::from_utf8_lossy(&bytes).into_owned())
    }

    /// `arguments` start with the script's `$0`.
    fn script(&mut self, text: &str, arguments: &[&str], search_path: Option<&str>, depth: usize) {
        let (mut inner, mut folder) =
            (Finder { folder: self.folder, found: BTreeSet::new() }, None);
        let mut mentioned = BTreeSet::new();
        for command in text
            .lines()
            .filter(|line| !line.trim_start().starts_with('#'))
            .flat_map(|line| line.split([';', '|', '&', '(', '`']))
        {
            let words = command.split_whitespace().map(|word| word.trim_matches(['"', '\'', ')']));
            let is_prelude =
                |word: &&str| word.contains('=') || is_among(word, "if then else while do ! {");
            let expand = |word| match str::strip_prefix(word, '$')
                .map(|name| name.trim_matches(['{', '}']))
            {
                Some("@" | "*") => arguments.iter().skip(1).copied().collect(),
                Some(name) => Vec::from_iter(
                    name.parse()
                        .ok()
                        .and_then(|at: usize| arguments.get(at).copied())
                        .or(Some(word)),
                ),
                None => vec![word],
            };
            let mut words: Vec<&str> = words.skip_while(is_prelude).flat_map(expand).collect();
            if let ["cd", to] = words[..] {
                folder = to.starts_with('/').then(|| to.to_owned());
            }
            let moved = folder
                .as_ref()
                .zip(words.first().and_then(|first| first.strip_prefix("./")))
                .map(|(folder, rest)| format!("{folder}/{rest}"));
            moved.iter().for_each(|moved| words[0] = moved);
            inner.command(&words, search_path, depth);
            let is_launched = words.first().is_some_and(|first| {
                [LAUNCHERS, SHELLS, INTERPRETERS].iter().any(|names| is_among(first, names))
            });
            mentioned
                .extend(words.iter().skip(1).filter(|_| !is_launched).map(|&word| word.to_owned()));
        }
        // A path that the script also hands to a program may be one that it makes, as with `cc -o`.
        let is_made =
            |name: &ProgramName| name.word.starts_with('/') && mentioned.contains(&name.word);
        self.found.extend(inner.found.into_iter().filter(|name| !is_made(name)));
    }
}

/// Not a flag, number or variable, such as `-c`, `0-3`, `10s` or `LANG=C`.
fn is_operand(word: &str) -> bool {
    let is_number = word.starts_with(|char: char| char.is_ascii_digit())
        && (word.starts_with("0x") || word.chars().all(|char| "0123456789.,-smhd".contains(char)));
    !(word.starts_with(['-', '%']) || word.contains('=') || is_number)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The words are set apart by commas.
    fn programs(command: &str) -> Vec<String> {
        let words = command.split(", ").map(Into::into).collect();
        let names = Filled { words, environment: Vec::new() }.program_names(Path::new(""));
        names.into_iter().map(|name| name.word).collect()
    }

    #[test]
    fn a_program_is_found_behind_launchers_and_in_scripts() {
        for command in [
            "taskset, -c, 0-3, env, A=1, /opt/prog, a",
            "timeout, -s, KILL, 10, /opt/prog",
            "stdbuf, -o, L, /opt/prog",
            "setarch, x86_64, -R, /opt/prog",
            "flock, /tmp/lock, /opt/prog",
            "python3.11, -u, /opt/prog",
            "sh, -ec, A=1 xz | /opt/prog > /tmp/out",
            "sh, -c, exec \"$0\", /opt/prog",
            "sh, -c, \"$@\", sh, nice, /opt/prog",
            "sh, -c, cd /opt && ./prog",
        ] {
            assert!(programs(command).contains(&"/opt/prog".into()), "{command}");
        }
    }

    #[test]
    fn what_a_command_writes_is_no_program() {
        for command in [
            "gcc, -o, /tmp/out, a.c",
            "env, -i, gcc, -o, /tmp/out",
            "nice, cp, a, /tmp/out",
            "sh, -c, cc -o /tmp/out a.c && /tmp/out",
        ] {
            assert!(!programs(command).contains(&"/tmp/out".into()), "{command}");
        }
    }
}
