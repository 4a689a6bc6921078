use std::path::PathBuf;

use anyhow::Result;
use knobwise_cache::Access;
use knobwise_frame::{Column, Frame};
use knobwise_wording::counted;
use serde_json::json;

use crate::arguments::Shared;
use crate::{Status, print, summary};

#[derive(clap::Args)]
pub struct Check {
    study: PathBuf,
}

impl Check {
    pub fn execute(self, shared: &Shared) -> Result<Status> {
        let project = shared.open(&self.study)?;
        let (graph, cache) = (&project.graph, project.cache(Access::Read)?);
        let mut evaluation = project.evaluation(&cache);
        let cells = evaluation.check()?;
        if summary::report(&project, &evaluation, &cells) != Status::Success {
            return Ok(Status::BadInput);
        }
        let steps = graph.steps();
        if shared.json {
            let step = |step: &knobwise_engine::Step| json!({"stage": step.stage, "cells": step.cells.len()});
            let steps: serde_json::Map<_, _> =
                steps.iter().map(|each| (each.name.clone(), step(each))).collect();
            print::json(&json!({"cells": graph.cell_count(), "steps": steps}))?;
        } else {
            print::table(&Frame::new(vec![
                Column::new("step", steps.iter().map(|step| step.name.as_str())),
                Column::new("stage", steps.iter().map(|step| step.stage)),
                Column::new("cells", steps.iter().map(|step| step.cells.len())),
            ])?)?;
            for cell in
                steps.iter().map(|step| step.cells.start).filter(|&cell| graph.is_source(cell))
            {
                if let Some(overview) = evaluation.artifact(cell)?.overview() {
                    print::line(format_args!("\n{}: {overview}", graph.describe(cell)))?;
                }
            }
            print::line(format_args!(
                "\n{} is sound: {}",
                project.study.name,
                counted(graph.cell_count(), "cell")
            ))?;
        }
        Ok(Status::Success)
    }
}
