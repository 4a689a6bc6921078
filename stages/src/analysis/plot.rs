//! `plot`: figures for a paper.

mod cells;
mod changes;
mod effects;
mod form;
mod importance;
mod mapping;
mod picture;
mod predicted;
mod style;
mod subgroups;

use anyhow::{Context, Result};
use knobwise_engine::{Declaration, Registry};
use knobwise_figures::{Chart, Figure};

pub use cells::Shown;
pub(crate) use changes::changes;
pub use effects::effects;
pub use form::Form;
pub use importance::importance;
pub use mapping::Mapping;
pub use picture::{FIGURE, Picture, is_plotted};
pub use predicted::predicted;
pub use style::{Side, Style, is_wide};
pub use subgroups::subgroups;

pub fn register(registry: &mut Registry) {
    for form in Form::ALL {
        registry.add(form);
    }
    registry.add(subgroups::Distributions).add(predicted::Predictions).add(importance::Importance);
    registry.add(changes::ChangeMap);
    registry.add(effects::Intervals);
}

fn declare() -> Declaration {
    Declaration::new("plot", "Draws a figure as SVG, PDF and PNG.")
        .version(crate::analysis::results::VERSION)
        .output(&FIGURE)
        .reported(&picture::SECTION)
        .more_columns("the numbers that are drawn")
}

/// One figure of the panels of several charts, which are made and reduced one at a time.
fn join(charts: impl Iterator<Item = Result<Chart>>) -> Result<Figure> {
    let mut figures = charts.map(|chart| anyhow::Ok(chart?.figure()?));
    let mut joined = figures.next().context("there is nothing to draw")??;
    for figure in figures {
        joined.append(figure?)?;
    }
    Ok(joined)
}
