use anyhow::{Result, bail};
use clap::CommandFactory;
use knobwise_specs::reference;
use knobwise_wording as wording;

use crate::arguments::Arguments;
use crate::{Status, print};

#[derive(clap::Args)]
pub struct Help {
    /// A command, a stage, a method, or `stages` for all stages
    topic: Vec<String>,
}

impl Help {
    pub fn execute(self) -> Result<Status> {
        let registry = knobwise_stages::registry();
        let mut root = Arguments::command();
        root.build();
        let methods = || {
            registry.methods().iter().filter_map(|method| {
                Some((method.declaration.method_name()?, method.declaration.stage))
            })
        };
        let first = self.topic.first().map_or("", String::as_str);
        let stage =
            methods().find(|(method, _)| *method == first).map_or(first, |(_, stage)| stage);
        let page = match self
            .topic
            .iter()
            .try_fold(&root, |command, word| command.find_subcommand(word))
        {
            Some(command) => command.clone().render_long_help().to_string(),
            None if first == "stages" => reference::of_all(&registry),
            None => match reference::of_stage(&registry, first)
                .or_else(|| reference::of_stage(&registry, stage))
            {
                Some(page) => page,
                None => {
                    let commands = root.get_subcommands().map(clap::Command::get_name);
                    let topics = registry
                        .stage_names()
                        .into_iter()
                        .chain(methods().map(|(method, _)| method))
                        .chain(commands);
                    bail!(
                        "there is no help on `{}`{}",
                        self.topic.join(" "),
                        wording::hint(first, topics)
                    );
                }
            },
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
