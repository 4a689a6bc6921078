//! SPL Conqueror's measurements: `results` holds `row`s, which hold `data`.

use std::borrow::Cow;

use knobwise_wording::{Message, message, quoted};
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion, escape};

use super::Lines;
use super::listing::Listing;
use crate::sheet::Layout;
use crate::sheet::Numeral;
use crate::{Result, Sheet};

/// Whether a text starts like XML. A CSV file may start with a name such as `<$performance`.
pub(super) fn begins(text: &str) -> bool {
    let Some(rest) = text.trim_start().strip_prefix('<') else { return false };
    rest.starts_with(|char: char| char.is_alphabetic() || "?!".contains(char))
        && text.contains("</")
        && !has_loose_text(text)
}

/// A header such as `<b>fast</b>,cache` has text in or after its first element.
fn has_loose_text(text: &str) -> bool {
    let (mut reader, mut depth) = (Reader::from_str(text), 0);
    // By then a header has shown it, and a document has begun its rows.
    for _ in 0..20 {
        match reader.read_event() {
            Ok(Event::Start(_)) => depth += 1,
            Ok(Event::End(_)) => depth -= 1,
            Ok(Event::Text(text)) if depth < 2 && !text.trim().is_empty() => return true,
            Ok(Event::Decl(_) | Event::Eof) | Err(_) => break,
            Ok(_) => {}
        }
    }
    false
}

pub(super) fn read(name: &str, text: &str) -> Result<Sheet> {
    let mut parser = Parser {
        name,
        listing: Listing::new(name, Layout::Listing),
        line: 1,
        depth: 0,
        decimal_mark: ',',
        separator: ',',
        repeated: false,
        configured: false,
        column: String::new(),
        content: String::new(),
    };
    let (mut reader, mut lines) = (Reader::from_str(text), Lines::new(text));
    loop {
        let offset = reader.buffer_position() as usize;
        let event = reader.read_event().map_err(|error| {
            parser.line = lines.at(reader.error_position() as usize);
            parser.malformed(error)
        })?;
        if parser.depth < 2 && matches!(event, Event::Start(_) | Event::Empty(_)) {
            parser.line = lines.at(offset);
        }
        match event {
            Event::Start(element) => parser.open(&element)?,
            Event::Empty(element) => parser.open(&element).and_then(|()| parser.close())?,
            Event::End(_) => parser.close()?,
            Event::Text(text) if parser.depth == 3 => parser.content.push_str(&text),
            Event::CData(text) => parser.content.push_str(&text),
            Event::GeneralRef(entity) => {
                let written = format!("&{};", &*entity);
                let text = escape::unescape(&written).map_err(|error| parser.malformed(error))?;
                parser.content.push_str(&text);
            }
            Event::Eof if parser.depth == 0 => return parser.listing.finish(),
            Event::Eof => return Err(parser.malformed("it ends before its closing tags")),
            _ => {}
        }
    }
}

struct Parser<'a> {
    name: &'a str,
    listing: Listing<'a>,
    /// Where the current row starts.
    line: u32,
    /// 1 inside `results`, 2 inside a row, 3 inside its data.
    depth: usize,
    decimal_mark: char,
    /// What stands between repeated measurements.
    separator: char,
    /// Whether the properties of the current row are lists of repeated measurements.
    repeated: bool,
    /// Whether the current row has given its configuration.
    configured: bool,
    column: String,
    content: String,
}

impl Parser<'_> {
    fn error(&self, message: Message) -> Message {
        message.at(format_args!("{}, line {}", self.name, self.line))
    }

    fn malformed(&self, error: impl std::fmt::Display) -> Message {
        self.error(message!("the XML is malformed ({error})"; "check that it was saved whole"))
    }

    fn not_measurements(&self, found: &str) -> Message {
        self.error(message!(
            "found {found}";
            "measurements are rows like <row><data column=\"Configuration\">a,b</data>…</row>, and a feature model belongs under `model`"
        ))
    }

    /// The attribute with the given name, or else the first, whose name files spell in several ways.
    fn attribute<'e>(
        &self,
        element: &'e BytesStart,
        name: Option<&str>,
    ) -> Result<Option<Cow<'e, str>>> {
        for attribute in element.attributes().with_checks(false) {
            let attribute = attribute.map_err(|error| self.malformed(error))?;
            if name.is_none_or(|name| attribute.key.into_inner() == name) {
                let value = attribute.normalized_value(XmlVersion::Implicit1_0);
                return value.map(Some).map_err(|error| self.malformed(error));
            }
        }
        Ok(None)
    }

    fn open(&mut self, element: &BytesStart) -> Result<()> {
        self.depth += 1;
        match self.depth {
            1 => {
                let mark = |name| -> Result<char> {
                    let given = self.attribute(element, Some(name))?;
                    Ok(given.and_then(|text| text.chars().next()).unwrap_or(','))
                };
                (self.decimal_mark, self.separator) =
                    (mark("decimalDelimiter")?, mark("separator")?);
            }
            2 => {
                let first = self.attribute(element, None)?;
                self.repeated = first.is_some_and(|value| value.eq_ignore_ascii_case("true"));
                self.configured = false;
                self.listing.begin_row(self.line)?;
            }
            _ => {
                let Some(column) = self.attribute(element, None)?.filter(|_| self.depth == 3)
                else {
                    return Err(
                        self.not_measurements(&format!("<{}>", element.name().into_inner()))
                    );
                };
                self.column.replace_range(.., column.trim());
                self.content.clear();
            }
        }
        Ok(())
    }

    fn close(&mut self) -> Result<()> {
        self.depth -= 1;
        match self.depth {
            1 if !self.configured => Err(self.not_measurements("a row with no configuration")),
            2 => self.store(),
            _ => Ok(()),
        }
    }

    fn store(&mut self) -> Result<()> {
        let items = self.content.split(',').map(str::trim_ascii).filter(|item| !item.is_empty());
        match self.column.as_str() {
            "Configuration" | "BinaryOptions" => {
                self.configured = true;
                { items }.try_for_each(|option| self.listing.select(option))
            }
            "Variable Features" | "NumericOptions" => {
                self.configured = true;
                for item in items {
                    let Some((option, value)) = item.split_once(';').or(item.rsplit_once(' '))
                    else {
                        let error = message!(
                            "found {} among the numeric options", quoted(item);
                            "write each as `name;value`, with a decimal point"
                        );
                        return Err(self.error(error));
                    };
                    self.listing.set_numeric(option, value)?;
                }
                Ok(())
            }
            "ConfigID" => {
                let error = message!(
                    "the column `ConfigID` does not tell names from values";
                    "list the selected options under `Configuration` and the numeric ones under `Variable Features`"
                );
                Err(self.error(error))
            }
            property => {
                let text = self.content.trim();
                if !self.repeated {
                    return self.listing.set_property(property, &self.with_point(text));
                }
                match self.numbers(text) {
                    Some(list) if !list.is_empty() => self.listing.set_repeated(property, list),
                    _ => self.listing.set_property(property, text),
                }
            }
        }
    }

    /// A number with its declared decimal mark replaced; any other text as it is.
    fn with_point<'t>(&self, text: &'t str) -> Cow<'t, str> {
        let replaced =
            text.contains(self.decimal_mark).then(|| text.replace(self.decimal_mark, "."));
        replaced.filter(|text| text.parse::<f64>().is_ok()).map_or(text.into(), Cow::Owned)
    }

    fn numbers(&self, list: &str) -> Option<Vec<f64>> {
        let number = |piece: &str| {
            // Real files declare a point and still use a comma here and there.
            let numeral = Numeral::parse(&self.with_point(piece))?;
            let is_clear = !numeral.doubtful || !piece.contains(',') || self.decimal_mark == ',';
            is_clear.then_some(numeral.value)
        };
        let pieces = list.split(self.separator).map(str::trim);
        pieces.filter(|piece| !piece.is_empty()).map(number).collect()
    }
}
