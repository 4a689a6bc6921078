use std::io::Write;
use std::path::PathBuf;

use anyhow::{Result, bail};

use crate::arguments::Shared;
use crate::{Status, print};

macro_rules! example {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("../../example/", $name)))),*] };
}

const FILES: [(&str, &str); 5] =
    example!["study.yaml", "zstd.yaml", "measurements.csv", "measure.yaml", "input.yaml"];

#[derive(clap::Args)]
pub struct Init {
    /// Where to write; it is made if it does not exist [default: the current folder]
    #[arg(value_name = "DIR")]
    folder: Option<PathBuf>,
}

impl Init {
    pub fn execute(self, shared: &Shared) -> Result<Status> {
        let folder = self.folder.unwrap_or_default();
        let paths = FILES.map(|(name, _)| folder.join(name));
        if let Some(taken) = paths.iter().find(|path| path.symlink_metadata().is_ok()) {
            bail!("{} exists already, so nothing was written; name a new folder", taken.display());
        }
        fs_err::create_dir_all(&folder)?;
        for (path, (_, content)) in paths.iter().zip(FILES) {
            fs_err::File::create_new(path)?.write_all(content.as_bytes())?;
        }
        let paths = paths.map(|path| path.display().to_string());
        let text = format!(
            "wrote {}\nnext: knobwise run {}",
            FILES.map(|(name, _)| name).join(", "),
            shlex::try_quote(&paths[0])?
        );
        print::either(shared.json, &serde_json::json!({"files": paths}), text)?;
        Ok(Status::Success)
    }
}
