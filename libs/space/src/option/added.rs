//! Levels that are added to those that the model lists.

use knobwise_expr::{Expr, format_number};

use super::{ConfigOption, Domain, When, unused_name};

impl ConfigOption {
    /// Makes each of `values` that its range contains a level.
    pub(crate) fn add_values(&mut self, values: impl IntoIterator<Item = f64>) {
        let Some(range) = self.range() else { return };
        let more = range.clone().with(values.into_iter().filter(|&value| range.contains(value)));
        self.off = self.off.map(|off| more.below(range.value(off)));
        self.domain = Domain::Range(more);
    }

    /// Makes the option inactive unless `test` holds.
    pub(crate) fn set_condition(&mut self, test: Expr) {
        self.when = Some(When { test, is_switch: self.is_binary() });
        self.off = Some(0);
        match &mut self.domain {
            Domain::Binary => self.domain = Domain::numeric([-1.0, 0.0, 1.0]),
            Domain::Numeric(values) => values.insert(0, below(values[0])),
            Domain::Range(range) => *range = range.clone().with([below(range.ends().0)]),
            Domain::Categorical(labels) => {
                labels
                    .insert(0, unused_name("", |label| labels.iter().any(|known| known == label)));
            }
        }
        if !self.spellings.is_empty() {
            self.spellings.insert(0, String::new());
        }
    }

    /// Adds the level "off": 0 or the text `off`, unless that is already one of the values.
    pub fn add_off_level(&mut self) {
        let level = match &mut self.domain {
            Domain::Binary => return,
            Domain::Range(range) => {
                let off = if range.contains(0.0) { below(range.ends().0) } else { 0.0 };
                *range = range.clone().with([off]);
                range.below(off) as usize
            }
            Domain::Numeric(values) => {
                let off = if values.contains(&0.0) { below(values[0]) } else { 0.0 };
                let level = values.partition_point(|&value| value < off);
                values.insert(level, off);
                if !self.spellings.is_empty() {
                    self.spellings.insert(level, format_number(off));
                }
                level
            }
            Domain::Categorical(labels) => {
                let off = unused_name("off", |label| labels.iter().any(|known| known == label));
                labels.insert(0, off);
                0
            }
        };
        self.off = Some(level as u32);
        if let Some(one_hot) = &mut self.one_hot {
            one_hot.members.insert(level, None);
        }
    }
}

/// A number below `least`, to stand for no value.
fn below(least: f64) -> f64 {
    (least - 1.0).min(least.next_down())
}
