//! What a search found, with its best value by trial or its front.

use anyhow::Result;
use knobwise_engine::CellId;
use knobwise_engine::section::{Part, Reported, Section};
use knobwise_figures::Figure;
use knobwise_frame::{Column, Frame};

use crate::analysis::plot::{Form, Mapping, Style};
use crate::analysis::results::Selection;
use crate::data::dataset::{Dataset, SearchSummary};

pub(crate) static SEARCHES: Section =
    Section::new(5, |step| step.by_cell(&step.examples(), |cell| parts(step, cell)));

fn parts(step: Reported, cell: CellId) -> Result<Vec<Part>> {
    let result = step.evaluation.load::<Dataset>(cell)?;
    let Some(search) = result.search() else { return Ok(Vec::new()) };
    let sentence = |finding: &String| {
        Part::Sentence(
            format!("{}{}.", finding[..1].to_uppercase(), &finding[1..]).replace('`', ""),
        )
    };
    let mut parts: Vec<_> = search.findings.iter().map(sentence).collect();
    parts.push(step.figure(|| figure(step, cell, search))?);
    Ok(parts)
}

fn figure(step: Reported, cell: CellId, search: &SearchSummary) -> Result<Figure> {
    let trials = step.evaluation.artifact(cell)?.frame()?;
    let (form, frame, [x, y], colour) = match &search.objectives[..] {
        [(first, _), (second, _), ..] => {
            let place = |on: Option<f64>| if on == Some(1.0) { "on the front" } else { "beaten" };
            let places = Column::new("trial", trials.numbers("on_front")?.into_iter().map(place));
            let frame = trials.select(&[first, second])?.with_columns(vec![places])?;
            (Form::Scatter, frame, [first.clone(), second.clone()], vec!["trial".to_owned()])
        }
        objectives => {
            let best = format!("best {} so far", objectives[0].0);
            let columns = vec![
                Column::new("trial", 1..=trials.rows()),
                Column::new(&best, trials.numbers("best")?),
            ];
            (Form::Line, Frame::new(columns)?, ["trial".to_owned(), best], Vec::new())
        }
    };
    let mapping = Mapping { x: vec![x], y: vec![y], colour, ..Mapping::default() };
    form.figure(
        &Selection::new(frame, step.evaluation.completeness([cell])),
        &mapping,
        &Style::default(),
    )
}
