//! How much one figure can show.

use knobwise_wording::{Message, message};

pub(crate) struct Limit {
    most: usize,
    what: &'static str,
    /// The part of a chart that sets their number, if only one does.
    parameter: Option<&'static str>,
}

pub(crate) const PANELS: Limit = Limit { most: 120, what: "panels", parameter: Some("facet") };
pub(crate) const COLOURS: Limit = Limit { most: 24, what: "colours", parameter: Some("colour") };
pub(crate) const CATEGORIES: Limit = Limit { most: 200, what: "categories", parameter: None };

/// In a row of a heat map whose tiles show their numbers.
pub(crate) const NUMBERED_TILES: usize = 40;

impl Limit {
    /// `label` names the columns that have `count` values.
    pub fn check(self, label: &str, count: usize) -> Result<(), Message> {
        let Self { most, what, parameter } = self;
        if count <= most {
            return Ok(());
        }
        let message = message!(
            "`{label}` has {count} values, and a figure has at most {most} {what}";
            "keep fewer with `where`"
        );
        Err(Message { parameter, ..message })
    }
}
