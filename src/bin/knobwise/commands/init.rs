use std::path::PathBuf;

use anyhow::Result;
use knobwise::Status;

use crate::print;
use crate::shared::Shared;

#[derive(clap::Args)]
pub struct Init {
    /// Where to write; it is made if it does not exist [default: the current folder]
    #[arg(value_name = "DIR")]
    folder: Option<PathBuf>,
}

impl Init {
    pub fn execute(self, shared: &Shared) -> Result<Status> {
        let files = knobwise::init(self.folder.unwrap_or_default())?;
        let names: Vec<_> = files.iter().filter_map(|file| file.file_name()?.to_str()).collect();
        let paths: Vec<_> = files.iter().map(|file| file.to_string_lossy()).collect();
        let text = format!(
            "wrote {}\nnext: knobwise run {}",
            names.join(", "),
            shlex::try_quote(&paths[0])?
        );
        print::either(shared.json, &serde_json::json!({"files": paths}), text)?;
        Ok(Status::Success)
    }
}
