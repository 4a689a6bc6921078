use std::path::PathBuf;

use anyhow::Result;
use knobwise::Status;

use crate::print;
use crate::shared::Shared;

#[derive(clap::Args)]
pub struct Graph {
    study: PathBuf,
    #[arg(long, default_value = "svg")]
    format: Format,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Svg,
    Dot,
    Mermaid,
}

impl Graph {
    pub fn execute(self, shared: &Shared) -> Result<Status> {
        let picture = shared.open(&self.study)?.graph()?;
        match self.format {
            _ if shared.json => print::json(&picture),
            Format::Svg => print::bytes(picture.svg().as_bytes()),
            Format::Dot => print::bytes(picture.dot().as_bytes()),
            Format::Mermaid => print::bytes(picture.mermaid().as_bytes()),
        }?;
        Ok(Status::Success)
    }
}
