use anyhow::Result;
use knobwise::{Message, Status, reference, suggestion};

use crate::print;
use crate::shared::Shared;

#[derive(clap::Args)]
pub struct Help {
    /// A command, a stage, a method, or `stages` for all stages
    topic: Vec<String>,
}

impl Help {
    pub fn execute(self, shared: &Shared, mut root: clap::Command) -> Result<Status> {
        root.build();
        let (registry, first) =
            (&shared.settings.registry, self.topic.first().map_or("", String::as_str));
        let unknown = || {
            let commands = root.get_subcommands().map(clap::Command::get_name);
            let topics = reference::topics(registry).into_iter().chain(commands);
            Message::new(format!("there is no help on `{}`", self.topic.join(" ")))
                .advise(suggestion(first, topics))
        };
        if let Some(declared) = reference::declarations(registry, first).filter(|_| shared.json) {
            return print::json(&declared).map(|()| Status::Success);
        }
        let page = match self
            .topic
            .iter()
            .try_fold(&root, |command, word| command.find_subcommand(word))
        {
            Some(command) => command.clone().render_long_help().to_string(),
            None => reference::page(registry, first).ok_or_else(unknown)?,
        };
        print::bytes(page.as_bytes())?;
        if self.topic.is_empty() {
            print::line(format_args!(
                "\nStages (`knobwise help STAGE`):\n  {}",
                registry.stage_names().join(", ")
            ))?;
        }
        Ok(Status::Success)
    }
}
