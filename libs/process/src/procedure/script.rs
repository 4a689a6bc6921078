//! A procedure as files that a user can run or deploy without knobwise.

use super::Procedure;
use crate::{BUILT, Program, SCRATCH, Settings};

impl Procedure {
    /// A shell script that carries it out for each of `all`, and the filled templates of the
    /// first. Each comes with the end of a file's name.
    pub fn as_files(&self, all: &[Settings]) -> Vec<(String, String)> {
        let (mut script, mut files, mut last_build) = (String::new(), Vec::new(), None);
        let folders = [BUILT, SCRATCH].into_iter().filter(|name| self.uses(name));
        script.extend(folders.map(|name| format!("mkdir -p {name}\n")));
        for settings in all {
            let path_of = |name: &str| match self.templates.iter().find(|file| file.name == name) {
                Some(file) => format!("{SCRATCH}/{}", file.file_name),
                None => format!("./{name}"),
            };
            let settings = self.with_paths(settings, path_of);
            for file in &self.templates {
                let text = file.fill(&settings);
                script += &format!(
                    "mkdir -p {SCRATCH} && printf %s {} > {}\n",
                    quoted(&text),
                    quoted(&path_of(&file.name))
                );
                if files.len() < self.templates.len() {
                    files.push((file.file_name.clone(), text));
                }
            }
            let build = self.build.as_ref().map(|build| line(build, &settings));
            script.extend(build.clone().filter(|_| last_build != build));
            last_build = build;
            let run = [self.setup.as_ref(), Some(&self.command), self.cleanup.as_ref()];
            script.extend(run.into_iter().flatten().map(|program| line(program, &settings)));
        }
        files.insert(0, ("sh".into(), script));
        files
    }
}

fn line(program: &Program, settings: &Settings) -> String {
    let filled = program.fill(settings);
    let variables = filled.environment.iter().map(|(name, value)| format!("{name}={value}"));
    let env = (!filled.environment.is_empty()).then(|| "env".to_owned());
    let words: Vec<_> = env
        .into_iter()
        .chain(variables)
        .chain(filled.words.iter().cloned())
        .map(|word| quoted(&word))
        .collect();
    words.join(" ") + "\n"
}

/// No program can be given a zero byte, so none that ran had one.
fn quoted(word: &str) -> String {
    shlex::try_quote(word).unwrap_or_default().into_owned()
}
