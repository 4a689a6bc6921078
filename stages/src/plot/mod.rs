//! `plot`: figures for a paper.

mod cells;
mod form;
mod mapping;
mod picture;
mod style;
mod subgroups;

use knobwise_engine::{Declaration, Registry};

pub use cells::Shown;
pub use form::Form;
pub use mapping::Mapping;
pub use picture::{FIGURE, Picture};
pub use style::{Side, Style};
pub use subgroups::subgroups;

pub fn register(registry: &mut Registry) {
    for form in Form::ALL {
        registry.add(form);
    }
    registry.add(subgroups::Distributions);
}

fn declare() -> Declaration {
    Declaration::new("plot", "Draws a figure as SVG, PDF and PNG.")
        .output(&FIGURE)
        .more_columns("the numbers that are drawn")
}
