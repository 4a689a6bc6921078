use std::path::PathBuf;

use anyhow::Result;
use knobwise_cache::Access;
use knobwise_runner::picture;

use crate::arguments::Shared;
use crate::{Status, print};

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
        let project = shared.open(&self.study)?;
        let cache = project.cache(Access::Read)?;
        let mut evaluation = project.evaluation(&cache);
        evaluation.look_up_rest();
        let nodes = picture::nodes(&evaluation, true);
        match self.format {
            _ if shared.json => print::json(&serde_json::json!({"steps": nodes})),
            Format::Svg => print::bytes(picture::svg(&nodes).as_bytes()),
            Format::Dot => print::bytes(picture::dot(&nodes).as_bytes()),
            Format::Mermaid => print::bytes(picture::mermaid(&nodes).as_bytes()),
        }?;
        Ok(Status::Success)
    }
}
