use std::path::PathBuf;

use anyhow::Result;
use knobwise::{Checked, CheckedStep, Column, Frame, Status, counted};
use serde_json::json;

use crate::print;
use crate::shared::Shared;

#[derive(clap::Args)]
pub struct Check {
    study: PathBuf,
}

impl Check {
    pub fn execute(self, shared: &Shared) -> Result<Status> {
        let study = shared.open(&self.study)?;
        let Checked { status, notices, steps } = study.check()?;
        print::notices(&notices);
        if status != Status::Success {
            return Ok(status);
        }
        let cells: usize = steps.iter().map(|step| step.cells).sum();
        if shared.json {
            let entry =
                |step: CheckedStep| (step.name, json!({"stage": step.stage, "cells": step.cells}));
            let steps: serde_json::Map<_, _> = steps.into_iter().map(entry).collect();
            return print::json(&json!({"cells": cells, "steps": steps})).map(|()| status);
        }
        print::table(&Frame::new(vec![
            Column::new("step", steps.iter().map(|step| step.name.as_str())),
            Column::new("stage", steps.iter().map(|step| step.stage)),
            Column::new("cells", steps.iter().map(|step| step.cells)),
        ])?)?;
        for overview in steps.iter().flat_map(|step| &step.overview) {
            print::line(format_args!("\n{overview}"))?;
        }
        print::line(format_args!("\n{} is sound: {}", study.name(), counted(cells, "cell")))?;
        Ok(status)
    }
}
