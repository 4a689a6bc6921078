//! One step's table, with no trace on disk.

use anyhow::Result;
use knobwise_cache::Access;
use knobwise_engine::RunId;
use knobwise_frame::Frame;
use knobwise_wording::require;

use crate::notice::{Level, Notice};
use crate::remarks;
use crate::study::Study;

impl Study {
    /// Computes in memory what the cache lacks for `step`, and gives its table with the notes of
    /// all cells. It writes nothing. A cell that fails is an error.
    pub fn compute(&self, step: &str) -> Result<(Frame, Vec<Notice>)> {
        let step = self.project.step(step)?;
        self.cancellable(move |study @ Self { project, .. }| {
            let (graph, cells) = (&project.graph, project.cells_for(&[step]));
            require!(
                !cells.iter().any(|&cell| graph.recipe(cell).measures()),
                "the measurements behind `{}` would be lost", graph.steps()[step].name; "run the study"
            );
            let cache = project.cache(Access::Read)?;
            let mut evaluation = project.evaluation(&cache);
            evaluation.run(&cells, RunId::default(), &|event| study.relay(event))?;
            let (_, notices) = remarks::review(project, &evaluation, &cells);
            if let Some(failure) = notices.iter().find(|notice| notice.level == Level::Error) {
                return Err(failure.message.clone().into());
            }
            Ok((evaluation.table(&Vec::from_iter(graph.steps()[step].cells.clone()))?, notices))
        })
    }
}
