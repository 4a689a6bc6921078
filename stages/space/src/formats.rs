//! Model files: telling the format by content, reading and writing.

mod conqueror;
mod xml;

use crate::FeatureModel;
use crate::error::{Result, refuse};

impl FeatureModel {
    pub fn read(bytes: &[u8]) -> Result<Self> {
        let (text, _, damaged) = encoding_rs::UTF_8.decode(bytes);
        if damaged {
            let before = text.split(char::REPLACEMENT_CHARACTER).next().unwrap_or_default();
            refuse!(before.split('\n').count() => "this is not UTF-8 text; save the file as UTF-8");
        }
        conqueror::read(&xml::parse(&text)?)?.checked()
    }
}
