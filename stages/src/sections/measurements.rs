//! Measurements, for a study that has nothing else to show.

use anyhow::Result;
use knobwise_engine::Completeness;
use knobwise_engine::section::{Part, Reported, Section};
use knobwise_figures::Figure;
use knobwise_frame::{Column, Frame};

use crate::analysis::plot::{Form, Mapping, Side, Style, is_wide};
use crate::analysis::results::Selection;
use crate::data::dataset::Dataset;

const TITLE: &str = "Measurements";

pub(crate) static MEASURED: Section = Section::new(90, parts).titled(TITLE).last_resort();
pub(crate) static SYNTHESIZED: Section = Section::new(100, parts).titled(TITLE).last_resort();
pub(crate) static LOADED: Section = Section::new(110, parts).titled(TITLE).last_resort();

fn parts(step: Reported) -> Result<Vec<Part>> {
    let mut cells = Vec::new();
    for cell in step.examples() {
        cells.extend(step.evaluation.load::<Dataset>(cell)?.target().is_ok().then_some(cell));
    }
    if cells.is_empty() {
        return Ok(Vec::new());
    }
    step.by_cell(&cells, |cell| {
        let dataset = step.evaluation.load(cell)?;
        Ok(vec![step.figure(|| figure(&dataset, step.evaluation.completeness([cell])))?])
    })
}

/// The distribution of the target.
fn figure(dataset: &Dataset, completeness: Completeness) -> Result<Figure> {
    let target = dataset.target()?;
    let values: Vec<_> =
        dataset.measured_rows()?.iter().map(|&row| target.values[row as usize]).collect();
    let name = &target.name;
    let style = Style {
        log: Vec::from_iter(is_wide(&values).then_some(Side::X)),
        height: Some(150.0),
        ..Style::default()
    };
    let results = Selection::new(Frame::new(vec![Column::new(name, values)])?, completeness);
    Form::Histogram.figure(
        &results,
        &Mapping { x: vec![name.clone()], ..Mapping::default() },
        &style,
    )
}
