//! An XML document as a plain tree whose elements know their lines.

use encoding_rs::Encoding;
use knobwise_expr::MAX_NESTING;
use quick_xml::events::Event;

use crate::Error;
use crate::error::{Result, refuse};

pub struct Element {
    pub tag: String,
    pub line: usize,
    /// The text directly inside, trimmed.
    pub text: String,
    pub untrimmed_text: String,
    pub children: Vec<Element>,
    attributes: Vec<(String, String)>,
}

impl Element {
    /// Tags and attributes match in any case, as real files vary in it.
    pub fn is(&self, tag: &str) -> bool {
        self.tag.eq_ignore_ascii_case(tag)
    }

    pub fn attribute(&self, name: &str) -> Option<&str> {
        let found = self.attributes.iter().find(|(key, _)| key.eq_ignore_ascii_case(name));
        found.map(|(_, value)| value.as_str())
    }

    /// The first text inside a child with this tag.
    pub fn field(&self, tag: &str) -> Option<&str> {
        self.texts(tag).first().map(|element| element.text.as_str())
    }

    /// The elements that hold text among the children with this tag, and all below them.
    pub fn texts(&self, tag: &str) -> Vec<&Element> {
        let mut pending: Vec<_> =
            self.children.iter().rev().filter(|child| child.is(tag)).collect();
        let mut found = Vec::new();
        while let Some(element) = pending.pop() {
            found.extend((!element.text.is_empty()).then_some(element));
            pending.extend(element.children.iter().rev());
        }
        found
    }

    /// The children of all children with this tag.
    pub fn entries<'a>(&'a self, tag: &'a str) -> impl Iterator<Item = &'a Element> {
        self.children.iter().filter(move |child| child.is(tag)).flat_map(|child| &child.children)
    }
}

/// The encoding that an XML declaration names, if the bytes are not UTF-8.
pub fn declared_encoding(bytes: &[u8]) -> Option<&'static Encoding> {
    let mut reader = quick_xml::Reader::from_reader(bytes);
    let Event::Decl(declaration) = reader.read_event().ok()? else { return None };
    let label = declaration.encoding()?.ok()?;
    // Editors that save as UTF-8 leave the declaration as it was.
    Encoding::for_label(label.as_bytes()).filter(|_| str::from_utf8(bytes).is_err())
}

pub fn parse(text: &str) -> Result<Element> {
    // A declaration must come first, but files that were pasted together have space before it.
    let body = text.trim_start();
    let skipped = text[..text.len() - body.len()].matches('\n').count();
    let line_ends: Vec<usize> = body.match_indices('\n').map(|(at, _)| at).collect();
    let line = |offset: usize| skipped + 1 + line_ends.partition_point(|&end| end < offset);
    // An entity could hide any depth and any size.
    if let Some(at) = body.find("<!ENTITY") {
        refuse!(
            line(at) => "entities of a DOCTYPE are not supported";
            "write their text where they are used"
        );
    }
    check_depth(body, line)?;
    let options = roxmltree::ParsingOptions { allow_dtd: true, ..Default::default() };
    let document = roxmltree::Document::parse_with_options(body, options).map_err(|error| {
        let position = error.pos();
        let reason = error.to_string().replace(&format!(" at {position}"), "");
        let is_placed = error.to_string().contains(&position.to_string());
        let line = if is_placed { skipped + position.row as usize } else { line(body.len()) };
        Error::at(line, format!("this is not well-formed XML: {reason}"))
    })?;
    Ok(element(document.root_element(), &line))
}

/// The tree parser recurses, so a streaming one looks at the depth first.
fn check_depth(text: &str, line: impl Fn(usize) -> usize) -> Result<()> {
    let mut reader = quick_xml::Reader::from_str(text);
    let mut depth = 0usize;
    loop {
        match reader.read_event() {
            Ok(Event::Start(_)) if depth == MAX_NESTING => {
                let line = line(reader.buffer_position() as usize);
                refuse!(line => "elements are nested more than {MAX_NESTING} deep"; "flatten them");
            }
            Ok(Event::Start(_)) => depth += 1,
            Ok(Event::End(_)) => depth = depth.saturating_sub(1),
            Ok(Event::Eof) | Err(_) => return Ok(()),
            Ok(_) => {}
        }
    }
}

fn element(node: roxmltree::Node<'_, '_>, line: &impl Fn(usize) -> usize) -> Element {
    let text: String = node.children().filter(|n| n.is_text()).filter_map(|n| n.text()).collect();
    Element {
        tag: node.tag_name().name().into(),
        line: line(node.range().start),
        text: text.trim().into(),
        untrimmed_text: text,
        children: node.children().filter(|n| n.is_element()).map(|n| element(n, line)).collect(),
        attributes: node.attributes().map(|a| (a.name().into(), a.value().into())).collect(),
    }
}
