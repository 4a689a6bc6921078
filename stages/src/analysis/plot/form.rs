//! The kinds of figure that can show any table of results.

use knobwise_engine::{Arguments, Cell, Declaration, Message, Method, Output, Param, Type};
use knobwise_figures::Band;

use super::style::fields;
use super::{Mapping, Picture, Style};
use crate::analysis::results::{self, Design, Results, listed};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Box,
    Violin,
    Bar,
    Point,
    Line,
    Scatter,
    Histogram,
    HeatMap,
}

impl Form {
    pub(super) const ALL: [Self; 8] = [
        Self::Box,
        Self::Violin,
        Self::Bar,
        Self::Point,
        Self::Line,
        Self::Scatter,
        Self::Histogram,
        Self::HeatMap,
    ];
}

impl Method for Form {
    type Parameters = Arguments;

    fn declaration(&self) -> Declaration {
        let columns = |name, about| Param::new(name, Type::list(Type::Column), about);
        let switch = |name, about| Param::new(name, Type::Bool, about).default(false);
        let metrics =
            |name| columns(name, "The column of numbers. Several get a panel each.").required();
        let categories = |name| columns(name, "Each combination of these columns is one category.");
        let colour = columns("colour", "Each combination of these columns gets a colour.");
        let bands = Type::Choice(&["interval", "quartiles", "range", "none"]);
        let band = Param::new(
            "band",
            bands,
            "The mean's 95% interval, the median and quartiles, or the mean and range.",
        )
        .default("interval");
        let groups = vec![
            categories("x"),
            metrics("y"),
            colour.clone(),
            switch("horizontal", "Lists `x` down the side."),
            switch("total", "Adds the category `all`, which pools the others."),
        ];
        let banded = [groups.as_slice(), std::slice::from_ref(&band)].concat();
        let (name, about, own, numeric): (_, _, _, &[&str]) = match self {
            Self::Box => ("box", "Quartiles, whiskers and outliers by category.", groups, &["y"]),
            Self::Violin => ("violin", "Densities by category.", groups, &["y"]),
            Self::Bar => ("bar", "Means by category, as bars from zero.", banded, &["y"]),
            Self::Point => ("point", "Means by category, as points.", banded, &["y"]),
            Self::Line => {
                let x = columns("x", "A column of numbers, or columns of categories.").required();
                (
                    "line",
                    "The mean at each `x`, joined by a line with a band.",
                    vec![x, metrics("y"), colour, band],
                    &["x", "y"],
                )
            }
            Self::Scatter => {
                let x = columns("x", "A column of numbers.").required();
                let diagonal = switch("diagonal", "Gives both axes one span, and draws x = y.");
                (
                    "scatter",
                    "A point for each row.",
                    vec![x, metrics("y"), colour, diagonal],
                    &["x", "y"],
                )
            }
            Self::Histogram => {
                ("histogram", "The distribution of a column.", vec![metrics("x"), colour], &["x"])
            }
            Self::HeatMap => {
                let own =
                    vec![categories("x").required(), categories("y").required(), metrics("fill")];
                ("heat-map", "The mean for each pair of categories, as a colour.", own, &["fill"])
            }
        };
        let free = "The axes that each panel has for itself.";
        let declaration = results::tracing(super::declare())
            .quick()
            .method(name, about)
            .params(own)
            .params([
                columns("facet", "Each combination of these columns gets a panel."),
                Param::new("free", Type::list(Type::Choice(&["x", "y"])), free),
            ])
            .params(results::params())
            .params(Style::params(numeric));
        if *self == Self::Box { declaration.by_default() } else { declaration }
    }

    fn check(&self, params: &Arguments) -> Result<(), Message> {
        let (name, _) = self.metric_side();
        let (count, x) = (listed(params, name).len(), listed(params, "x"));
        match self {
            _ if count == 0 => {
                Err(Message::new("the list is empty; name a column of numbers").about(name))
            }
            Self::HeatMap if count > 1 => {
                Err(Message::new("a heat map has one colour scale; name one column").about(name))
            }
            Self::Scatter if x.len() != 1 => {
                Err(Message::new("a scatter plot has one column on this axis").about("x"))
            }
            _ => Ok(()),
        }
    }

    fn run(&self, cell: &Cell, _: Arguments) -> anyhow::Result<Output> {
        let mapping: Mapping = fields(cell.params);
        let (grouping, numeric) = self.roles(&mapping);
        let design = Design { blocks: &mapping.facet, treatments: &grouping, metrics: &numeric };
        let has_intervals =
            matches!(self, Self::Bar | Self::Point | Self::Line) && mapping.band == Band::Interval;
        let results = Results::traced(cell, design, false)?.drawn(design, has_intervals)?;
        let figure = self.figure(&results, &mapping, &fields(cell.params))?;
        Ok(Output::new(Picture(figure)).with_notes(results.notes))
    }
}
