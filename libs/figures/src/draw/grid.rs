//! Arranges the panels so that every label has room.

use std::f64::consts::FRAC_1_SQRT_2;

use super::BORDER;
use super::marks::narrowest_tile;
use super::text::{self, LABEL, TICK};
use super::ticks::Ticks;
use crate::figure::{Axis, Figure, Panel};

const GAP: f64 = 14.0;
/// From an axis to its labels.
pub const TICK_ROOM: f64 = 8.0;
const NARROWEST_PANEL: f64 = 120.0;
const LONGEST_X_NAME: f64 = 170.0;

/// The plotting area of one panel, and the text around it.
pub struct Slot {
    pub left: f64,
    pub top: f64,
    pub right: f64,
    pub bottom: f64,
    /// The height of the title strip above the area, and of the labels below it.
    pub head: f64,
    pub foot: f64,
    pub title: Vec<String>,
    /// The category names as shown; empty on an axis of numbers.
    pub x_names: Vec<String>,
    pub y_names: Vec<String>,
    /// The angle of the x axis's names, in degrees.
    pub slant: f64,
    pub shows_x: bool,
    pub shows_y: bool,
}

pub struct Grid<'a> {
    figure: &'a Figure,
    pub width: f64,
    pub y_label: Vec<String>,
    columns: usize,
    panel_width: f64,
    panel_height: f64,
    /// Left of the first column, and between columns.
    margin: f64,
    gutter: f64,
    longest_y_name: f64,
    slant: f64,
    shares_y: bool,
}

fn names(axis: &Axis, room: f64) -> Vec<String> {
    let Axis::Categories(names) = axis else { return Vec::new() };
    names.iter().map(|name| text::shorten(name, TICK, room)).collect()
}

impl<'a> Grid<'a> {
    pub fn new(figure: &'a Figure) -> Self {
        let panels = &figure.panels;
        let width = figure.width.unwrap_or(if panels.len() == 1 { 480.0 } else { 760.0 });
        let over_panels =
            |measure: &dyn Fn(&Panel) -> f64| panels.iter().map(measure).fold(0.0, f64::max);
        let slots =
            |axis: &Axis| if let Axis::Categories(names) = axis { names.len() as f64 } else { 0.0 };
        let (x_slots, y_slots) = (over_panels(&|p| slots(&p.x)), over_panels(&|p| slots(&p.y)));
        let abreast = if figure.dodged { figure.legend.series() as f64 } else { 1.0 };

        let natural_height = match panels.len() {
            _ if y_slots > 0.0 => (y_slots * (9.0 * abreast + 11.0)).max(60.0),
            1 => 250.0,
            _ => 150.0,
        };
        let panel_height = figure.height.unwrap_or(natural_height).max(y_slots * 13.0);
        let longest_y_name = 0.45 * width;
        let y_room = TICK_ROOM
            + over_panels(&|panel| match panel.y {
                Axis::Numbers(span) => {
                    text::widest(&Ticks::new(span, panel_height, false).labels, TICK)
                }
                Axis::Categories(_) => text::widest(&names(&panel.y, longest_y_name), TICK),
            });
        let shares_y = panels.iter().all(|panel| panel.y == panels[0].y);
        let gutter = if shares_y { GAP } else { GAP + y_room };

        // Long titles, such as rules, should not need more than about three lines.
        let title_width = over_panels(&|panel| text::width(&figure.heading(panel), TICK)) / 2.5;
        let needed = x_slots * (6.0 * abreast + 4.0).max(14.0).max(narrowest_tile(figure));
        let comfortable = needed.max(NARROWEST_PANEL).max(title_width);
        let room = width - 2.0 * BORDER - text::line_height(LABEL) - y_room - GAP;
        let fitting = (((room + gutter) / (comfortable + gutter)) as usize).max(1);
        let balanced = panels.len().div_ceil(panels.len().div_ceil(fitting));
        let columns = figure.columns.unwrap_or(balanced).clamp(1, panels.len());
        let rows = panels.len().div_ceil(columns) as f64;

        // Low panels grow until the label beside them fits on two lines.
        let y_title = figure.y_title();
        let words: Vec<String> = y_title.split(' ').map(Into::into).collect();
        let label_length = text::widest(&words, LABEL).max(0.6 * text::width(&y_title, LABEL));
        let panel_height = panel_height.max((label_length.min(250.0) - 19.0) / rows);
        let y_label = text::wrap(&y_title, LABEL, rows * panel_height + 20.0, 3);
        let mut margin = BORDER + y_label.len() as f64 * text::line_height(LABEL) + y_room;
        let gutters = (columns - 1) as f64 * gutter;
        let share = |margin: f64| {
            ((width - margin - gutters - BORDER - GAP) / columns as f64).max(needed).max(60.0)
        };
        let slot = share(margin) / x_slots.max(1.0);
        let x_names: Vec<_> = panels.iter().map(|panel| names(&panel.x, LONGEST_X_NAME)).collect();
        let slant = match x_names.iter().map(|names| text::widest(names, TICK)).fold(0.0, f64::max)
        {
            widest if widest + 4.0 <= slot => 0.0,
            _ if slot >= 19.0 => 45.0,
            _ => 90.0,
        };
        if slant == 45.0 {
            // Slanted names reach to the left of their panel.
            for (index, name) in x_names.iter().flat_map(|names| names.iter().enumerate()) {
                let reach = text::width(name, TICK) * FRAC_1_SQRT_2 - (index as f64 + 0.3) * 19.0;
                margin = margin.max(BORDER + reach);
            }
        }
        let panel_width = share(margin);
        let width = (margin + columns as f64 * panel_width + gutters + BORDER + GAP).round();
        Self {
            figure,
            width,
            y_label,
            columns,
            panel_width,
            panel_height,
            margin,
            gutter,
            longest_y_name,
            slant,
            shares_y,
        }
    }

    /// One slot for each panel, starting at `top`.
    pub fn slots(&self, mut top: f64) -> Vec<Slot> {
        let panels = &self.figure.panels;
        let mut slots = Vec::new();
        for (row, in_row) in panels.chunks(self.columns).enumerate() {
            let mut new: Vec<Slot> = (in_row.iter().enumerate())
                .map(|(column, panel)| {
                    let below = panels.get((row + 1) * self.columns + column);
                    // In one long column, the last panel's numbers would be too far away.
                    let is_stacked = self.columns == 1 && matches!(panel.x, Axis::Numbers(_));
                    self.slot(
                        panel,
                        column,
                        is_stacked || below.is_none_or(|below| below.x != panel.x),
                    )
                })
                .collect();
            let head = new.iter().fold(0.0, |head, slot| slot.head.max(head));
            // Labels with no panel under them need not push the next row down.
            let covered = panels.len().saturating_sub((row + 1) * self.columns);
            let foot = new.iter().take(covered).fold(0.0, |foot, slot| slot.foot.max(foot));
            for slot in &mut new {
                (slot.head, slot.top, slot.bottom) =
                    (head, top + head, top + head + self.panel_height);
            }
            top += head + self.panel_height + foot + 10.0;
            slots.extend(new);
        }
        slots
    }

    /// The slot of a panel, but for its vertical place.
    fn slot(&self, panel: &Panel, column: usize, shows_x: bool) -> Slot {
        let left = self.margin + column as f64 * (self.panel_width + self.gutter);
        let title = text::wrap(&self.figure.heading(panel), TICK, self.panel_width - 6.0, 6);
        let x_names = names(&panel.x, LONGEST_X_NAME);
        let drop = text::widest(&x_names, TICK) * self.slant.to_radians().sin();
        Slot {
            left,
            right: left + self.panel_width,
            top: 0.0,
            bottom: 0.0,
            head: title.len() as f64 * text::line_height(TICK) + 3.0,
            foot: if shows_x { TICK_ROOM + drop + 11.0 } else { 0.0 },
            title,
            x_names,
            y_names: names(&panel.y, self.longest_y_name),
            slant: self.slant,
            shows_x,
            shows_y: column == 0 || !self.shares_y,
        }
    }
}
