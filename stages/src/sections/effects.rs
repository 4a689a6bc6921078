//! What each option does to the target.

use anyhow::Result;
use knobwise_engine::section::{Part, Reported, Section};

use crate::analysis::plot::{self, Style, is_plotted};
use crate::analysis::results::Selection;
use crate::prediction::explain::sentences;

/// Of the options with an effect.
const MOST: usize = 12;

pub(crate) static EFFECTS: Section = Section::new(8, parts);

fn parts(step: Reported) -> Result<Vec<Part>> {
    step.by_cell(&step.examples(), |cell| {
        let frame = step.evaluation.artifact(cell)?.frame()?;
        let mut parts = Vec::new();
        if frame.names().contains(&"effect") {
            parts.extend(sentences(&frame, MOST)?.into_iter().map(Part::Sentence));
        }
        if !is_plotted(step) {
            let results = Selection::new(frame, step.evaluation.completeness([cell]));
            parts.push(step.figure(|| plot::effects(&results, &[], MOST, &Style::default()))?);
        }
        Ok(parts)
    })
}
