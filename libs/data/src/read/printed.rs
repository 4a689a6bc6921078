//! The configurations that SPL Conqueror's `printconfigs` writes, one to a line:
//! `prefix "root%;%fast%;%level;4%;%" --fast -4 postfix`. Only the quoted part names options.

use knobwise_wording::refuse;

use super::listing::Listing;
use crate::sheet::Layout;
use crate::{Result, Sheet};

const SEPARATOR: &str = "%;%";

fn quoted_part(line: &str) -> Option<&str> {
    let (before, _) = line.split_once("%;%\"")?;
    Some(before.rsplit_once('"')?.1)
}

/// The lines that are not empty, with their numbers.
fn lines(text: &str) -> impl Iterator<Item = (u32, &str)> {
    let end = if text.contains('\n') { '\n' } else { '\r' };
    (1..).zip(text.split(end)).filter(|(_, line)| !line.trim().is_empty())
}

pub(super) fn begins(text: &str) -> bool {
    lines(text).next().is_some_and(|(_, line)| quoted_part(line).is_some())
}

pub(super) fn read(name: &str, text: &str) -> Result<Sheet> {
    let mut listing = Listing::new(name, Layout::Listing);
    for (number, line) in lines(text) {
        let Some(options) = quoted_part(line) else {
            refuse!(
                "{name}, line {number}: found no configuration such as `\"root%;%fast%;%\"`";
                "complete the line or remove it"
            );
        };
        listing.begin_row(number)?;
        for option in options.split(SEPARATOR).filter(|option| !option.is_empty()) {
            match option.split_once(';') {
                Some((option, value)) => listing.set_numeric(option, &value.replace(',', "."))?,
                None => listing.select(option)?,
            }
        }
    }
    listing.finish()
}
