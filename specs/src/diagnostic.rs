//! Messages that point into a study.

use std::fmt;

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use knobwise_wording::Message;

/// The study's file or one `--set`.
pub(crate) struct Source {
    pub name: String,
    pub text: String,
}

/// Bytes of a source.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Span {
    pub source: usize,
    pub start: usize,
    pub end: usize,
}

impl Span {
    pub fn problem(self, message: impl Into<Message>) -> Problem {
        Problem { message: message.into(), span: self }
    }
}

pub(crate) struct Problem {
    pub message: Message,
    pub span: Span,
}

pub(crate) type Result<T> = std::result::Result<T, Problem>;

impl Problem {
    pub fn error(self, sources: &[Source]) -> Diagnostic {
        self.render(Level::ERROR, sources)
    }

    pub fn warning(self, sources: &[Source]) -> Diagnostic {
        self.render(Level::WARNING, sources)
    }

    fn render(self, level: Level, sources: &[Source]) -> Diagnostic {
        let Source { name, text } = &sources[self.span.source];
        let start = text.floor_char_boundary(self.span.start);
        // A mapping or list is shown by its first line.
        let line_end = text[start..].find(['\r', '\n']).map_or(text.len(), |length| start + length);
        let end = text.floor_char_boundary(self.span.end.clamp(start, line_end));
        let snippet =
            Snippet::source(text).path(name).annotation(AnnotationKind::Primary.span(start..end));
        let title = level.primary_title(self.message.to_string());
        Diagnostic {
            text: Renderer::plain().render(&[title.element(snippet)]),
            message: self.message,
        }
    }
}

/// An error or warning, ready to print: what is wrong, the file, line and column, and the line.
#[derive(Clone, Debug)]
pub struct Diagnostic {
    pub message: Message,
    text: String,
}

impl Diagnostic {
    pub(crate) fn without_place(message: Message) -> Self {
        Self { text: format!("error: {message}"), message }
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.text.fmt(f)
    }
}

impl std::error::Error for Diagnostic {}
