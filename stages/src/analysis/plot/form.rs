//! The kinds of figure that can show any table of results.

use knobwise_engine::{
    Cell, Declaration, Group, Message, Method, Output, Param, Parameters, Type, parameters,
};
use knobwise_figures::Band;
use knobwise_wording::{message, require};

use super::style::Layout;
use super::{Mapping, Picture, Side, Style};
use crate::analysis::results::{self, Columns, Design, Filter, Naming, Selection};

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

parameters! {
    /// Those of all forms. Each form has some of them.
    pub struct Drawing {
        x: Columns = categories(),
        y: Columns = metrics(),
        fill: Columns = metrics(),
        colour: Columns = Columns::accepted().about("Each combination of these columns gets a colour."),
        horizontal: Option<bool> = switch("Lists `x` down the side."),
        total: Option<bool> = switch("Adds the category `all`, which pools the others."),
        band: Option<Band> = Type::Choice(&["interval", "quartiles", "range", "none"])
            .about("The mean's 95% interval, the median and quartiles, or the mean and range.")
            .default("interval"),
        diagonal: Option<bool> = switch("Gives both axes one span, and draws x = y."),
        facet: Columns = facet_param(),
        free: Option<Vec<Side>> = Type::list(Type::Choice(&["x", "y"]))
            .about("The axes that each panel has for itself."),
        filter: Filter = Filter::declared(),
        naming: Naming = Naming::declared(),
        layout: Layout = Group::default(),
    }
}

fn categories() -> Param {
    Columns::accepted().about("Each combination of these columns is one category.")
}

fn metrics() -> Param {
    Columns::accepted().about("The column of numbers. Several get a panel each.").required()
}

fn switch(about: &'static str) -> Param {
    Type::Bool.about(about).default(false)
}

pub(super) fn facet_param() -> Param {
    Columns::accepted().about("Each combination of these columns gets a panel.")
}

impl Drawing {
    fn mapping(&self) -> Mapping {
        Mapping {
            x: self.x.to_vec(),
            y: self.y.to_vec(),
            fill: self.fill.to_vec(),
            colour: self.colour.to_vec(),
            facet: self.facet.to_vec(),
            band: self.band.unwrap_or_default(),
            horizontal: self.horizontal.unwrap_or_default(),
            total: self.total.unwrap_or_default(),
            diagonal: self.diagonal.unwrap_or_default(),
        }
    }
}

impl Method for Form {
    type Parameters = Drawing;

    fn declaration(&self) -> Declaration {
        let (name, about) = match self {
            Self::Box => ("box", "Quartiles, whiskers and outliers by category."),
            Self::Violin => ("violin", "Densities by category."),
            Self::Bar => ("bar", "Means by category, as bars from zero."),
            Self::Point => ("point", "Means by category, as points."),
            Self::Line => ("line", "The mean at each `x`, joined by a line with a band."),
            Self::Scatter => ("scatter", "A point for each row."),
            Self::Histogram => ("histogram", "The distribution of a column."),
            Self::HeatMap => ("heat-map", "The mean for each pair of categories, as a colour."),
        };
        let declaration = results::tracing(super::declare()).quick().method(name, about);
        if *self == Self::Box { declaration.by_default() } else { declaration }
    }

    fn parameters(&self) -> Group {
        const OF_SOME: [&str; 7] =
            ["y", "fill", "colour", "horizontal", "total", "band", "diagonal"];
        let axis = |about| Columns::accepted().about(about).required();
        let (x, own, numeric): (_, &[&str], &[&str]) = match self {
            Self::Box | Self::Violin => {
                (categories(), &["y", "colour", "horizontal", "total"], &["y"])
            }
            Self::Bar | Self::Point => {
                (categories(), &["y", "colour", "horizontal", "total", "band"], &["y"])
            }
            Self::Line => (
                axis("A column of numbers, or columns of categories."),
                &["y", "colour", "band"],
                &["x", "y"],
            ),
            Self::Scatter => {
                (axis("A column of numbers."), &["y", "colour", "diagonal"], &["x", "y"])
            }
            Self::Histogram => (metrics(), &["colour"], &["x"]),
            Self::HeatMap => (categories().required(), &["y", "fill"], &["fill"]),
        };
        let like_x = |Param { name, .. }| Param { name, ..x.clone() };
        let mut group = Drawing::declared().with("x", like_x);
        if *self == Self::HeatMap {
            group = group.with("y", like_x);
        }
        group.0.retain(|param| own.contains(&param.name) || !OF_SOME.contains(&param.name));
        group.0.extend(Layout::declared_for(numeric).0);
        group
    }

    fn check(&self, drawing: &Drawing) -> Result<(), Message> {
        let ((parameter, _), count) = (self.metric_side(), self.metrics(&drawing.mapping()).len());
        if count == 0 {
            return Err(message!("the list is empty"; "name a column of numbers").about(parameter));
        }
        require!(
            *self != Self::HeatMap || count == 1,
            "fill" => "a heat map has one colour scale"; "name one column"
        );
        require!(
            *self != Self::Scatter || drawing.x.len() == 1,
            "x" => "a scatter plot has one column on this axis"
        );
        Ok(())
    }

    fn run(&self, cell: &Cell, drawing: Drawing) -> anyhow::Result<Output> {
        let mapping = drawing.mapping();
        let Drawing { x, y, fill, colour, facet, free, filter, naming, layout, .. } = drawing;
        let style = Style { free: free.unwrap_or_default(), ..layout.style(Some(naming.names())) };
        let named =
            [("facet", &facet[..]), ("colour", &colour), ("x", &x), ("y", &y), ("fill", &fill)];
        let (grouping, numeric) = self.roles(&mapping);
        let design = Design { blocks: &mapping.facet, treatments: &grouping, metrics: &numeric };
        let has_intervals =
            matches!(self, Self::Bar | Self::Point | Self::Line) && mapping.band == Band::Interval;
        let results = Selection::traced(cell, &filter, design, &named, false)?
            .drawn(design, has_intervals)?;
        let figure = self.figure(&results, &mapping, &style)?;
        Ok(Output::new(Picture(figure)).with_notes(results.notes))
    }
}
