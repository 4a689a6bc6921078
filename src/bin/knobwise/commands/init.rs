use std::path::PathBuf;

use anyhow::{Result, ensure};
use knobwise::{Started, Status, Template};
use serde_json::{Map, json};

use crate::print;
use crate::shared::Shared;

/// Of the columns with one part. The study lists all.
const MOST_NAMED: usize = 30;

#[derive(clap::Args)]
pub struct Init {
    /// Where to write; it is made if it does not exist [default: the current folder]
    #[arg(value_name = "DIR")]
    folder: Option<PathBuf>,
    /// The question that the study answers
    #[arg(long, value_name = "NAME", default_value = "explore")]
    template: Template,
    /// Explore a table of your own, in any format that `load` reads
    #[arg(long, value_name = "FILE")]
    from: Option<PathBuf>,
    /// The measured column of that table [default: the likeliest]
    #[arg(long, value_name = "COLUMN", requires = "from")]
    target: Option<String>,
}

impl Init {
    pub fn execute(self, shared: &Shared) -> Result<Status> {
        let folder = self.folder.unwrap_or_default();
        ensure!(
            !folder.is_file(),
            "{0} is a file, not a folder; for a study of that table, use `knobwise init --from {0}`",
            folder.display()
        );
        ensure!(
            self.from.is_none() || self.template == Template::Explore,
            "--from writes an `explore` study; leave out --template"
        );
        let Started { files, columns, notices } = match self.from {
            Some(table) => knobwise::init_from(folder, table, self.target.as_deref())?,
            None => knobwise::init(folder, self.template)?,
        };
        let paths: Vec<_> = files.iter().map(|file| file.to_string_lossy()).collect();
        if shared.json {
            let parts = columns.into_iter().map(|(part, names)| (part.to_owned(), json!(names)));
            let object: Map<_, _> =
                [("files".to_owned(), json!(paths))].into_iter().chain(parts).collect();
            print::notices(&notices);
            return print::json(&object).map(|()| Status::Success);
        }
        let names: Vec<_> = files.iter().filter_map(|file| file.file_name()?.to_str()).collect();
        let guessed = if columns.is_empty() {
            ""
        } else {
            ", with these guesses, which you can change there"
        };
        print::line(format_args!("wrote {}{guessed}", names.join(", ")))?;
        for (part, mut names) in columns {
            if names.len() > MOST_NAMED {
                let more = names.drain(MOST_NAMED..).count();
                names.push(format!("and {more} more"));
            }
            print::paragraph(&format!("{part}: {}", names.join(", ")), 2)?;
        }
        print::notices(&notices);
        print::line(format_args!("next: knobwise run {}", shlex::try_quote(&paths[0])?))?;
        Ok(Status::Success)
    }
}
