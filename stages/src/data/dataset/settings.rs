//! A table for people: one column for each option, with the values that they would set.

use anyhow::Result;
use itertools::Itertools;
use knobwise_engine::Artifact;
use knobwise_frame::{Column, Frame, Scalar};
use knobwise_space::{ConfigOption, Encoding};

use super::Dataset;

impl Dataset {
    /// Its table, with each option's encoded columns folded into one.
    pub fn frame_of_settings(&self) -> Result<Frame> {
        // The trials of a search have the default encoding, whatever its data has.
        let plain = Encoding::default();
        let encoding = if self.search().is_some() { &plain } else { self.encoding() };
        let (frame, rows) = (self.frame()?, self.configurations()?);
        let mut columns = frame.columns();
        for (position, &index) in rows.options().iter().enumerate() {
            let option = &self.space().options()[index as usize];
            let encoded = encoding.columns(self.space(), &[index]);
            let entries = encoded.iter().map(|column| frame.values(&column.name).ok());
            let Some(entries) = entries.collect::<Option<Vec<_>>>() else { continue };
            // A range has too many levels to try them all.
            let levels = match option.range() {
                Some(_) => rows.column(position).unique().collect_vec(),
                None => (0..option.levels()).collect(),
            };
            let level_in = |row: usize| {
                levels.iter().copied().find(|&level| {
                    let mut pairs = encoded.iter().zip(&entries);
                    pairs.all(|(column, values)| column.value(level) == values.operand(row))
                })
            };
            let Some(found) = (0..frame.rows()).map(level_in).collect::<Option<Vec<_>>>() else {
                continue;
            };
            let is_own = |column: &Column| encoded.iter().any(|it| it.name == column.name);
            if let Some(place) = columns.iter().position(is_own) {
                columns.retain(|column| !is_own(column));
                let values = found.into_iter().map(|level| setting(option, level));
                columns.insert(place, Column::new(&option.name, values));
            }
        }
        Ok(Frame::with_rows(frame.rows(), columns)?)
    }
}

/// As text, so that no value is rounded or spelled anew.
fn setting(option: &ConfigOption, level: u32) -> Scalar {
    match option.is_switch() {
        _ if option.inactive_level() == Some(level) => Scalar::Null,
        true => Scalar::text(if option.is_on(level) { "on" } else { "off" }),
        false => Scalar::text(&option.text(level)),
    }
}
