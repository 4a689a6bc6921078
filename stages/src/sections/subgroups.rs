//! Subgroups, with their distributions.

use anyhow::Result;
use knobwise_engine::section::{MOST_EXAMPLES, Part, Reported, Section};
use knobwise_engine::{Artifact, Completeness, Handle, Step};
use knobwise_figures::Figure;

use crate::analysis::plot::{self, Shown, Side, Style, is_plotted, is_wide};
use crate::analysis::results::Names;
use crate::subgroups::discover::{SUBGROUPS, Subgroups};

pub(crate) static DISCOVERIES: Section = Section::new(50, parts).titled("Exceptional subgroups");

fn parts(step: Reported) -> Result<Vec<Part>> {
    // Beside the subgroups of whole tables, those of one sample among many say little.
    let is_small = |step: &Step| *step.kind == SUBGROUPS && step.cells.len() <= MOST_EXAMPLES;
    if !is_small(step.step) && step.evaluation.graph.steps().iter().any(is_small) {
        return Ok(Vec::new());
    }
    step.by_cell(&step.examples(), |cell| {
        let found = step.evaluation.load::<Subgroups>(cell)?;
        if found.texts().is_empty() {
            return Ok(Vec::new());
        }
        let frame = found.frame()?;
        let mut columns = frame.names();
        columns.retain(|name| !["conditions", "kl", "overlap"].contains(name));
        let table = Part::Table(Names::verbatim(&frame.select(&columns)?));
        if is_plotted(step) {
            return Ok(vec![table]);
        }
        Ok(vec![table, step.figure(|| figure(found, step.evaluation.completeness([cell])))?])
    })
}

fn figure(found: Handle<Subgroups>, completeness: Completeness) -> Result<Figure> {
    let log = is_wide(&found.dataset().target()?.values).then_some(Side::X);
    let style = Style { log: Vec::from_iter(log), height: Some(110.0), ..Style::default() };
    plot::subgroups(&Shown::new(vec![(Vec::new(), found)], completeness, &style.names)?, &style)
}
