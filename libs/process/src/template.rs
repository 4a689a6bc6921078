//! Arguments with holes: `{name}`, `{name?text}` and `{name?text|otherwise}`.

use std::iter::Peekable;
use std::str::Chars;

use knobwise_wording::{Message, message, suggestion};

const MAX_NESTING: usize = 16;

/// The value of a name in a template.
#[derive(Clone, Debug, PartialEq)]
pub struct Setting {
    pub text: String,
    /// Whether `{name?…}` takes its first branch. A name that is off and has no text is inactive.
    pub on: bool,
}

/// One argument or one variable of the environment. Values are never read as templates in turn.
#[derive(Clone, Debug, PartialEq)]
pub struct Template(Vec<Part>);

#[derive(Clone, Debug, PartialEq)]
enum Part {
    Char(char),
    Value(String),
    Choice(String, Template, Template),
}

impl Template {
    pub fn parse(text: &str) -> Result<Self, Message> {
        parse_parts(&mut text.chars().peekable(), 0).map_err(|fault| {
            message!("`{text}` has {fault}"; "write `{{name}}` or `{{name?text}}`, and `{{{{` and `}}}}` for the braces themselves")
        })
    }

    /// Every name that it uses, in either branch.
    pub(crate) fn names(&self) -> Vec<&str> {
        let mut names = Vec::new();
        for part in &self.0 {
            match part {
                Part::Char(_) => {}
                Part::Value(name) => names.push(name.as_str()),
                Part::Choice(name, on, off) => {
                    names.extend([name.as_str()].into_iter().chain(on.names()).chain(off.names()));
                }
            }
        }
        names
    }

    pub(crate) fn check_names(&self, known: &[&str]) -> Result<(), Message> {
        match self.names().into_iter().find(|name| !known.contains(name)) {
            Some(name) => {
                Err(message!("unknown name `{{{name}}}`").advise(suggestion(name, known)))
            }
            None => Ok(()),
        }
    }

    /// `None` if a choice leaves nothing, so that a flag that is off is no empty argument, or if it
    /// needs the value of an inactive name.
    pub(crate) fn fill(&self, settings: &dyn Fn(&str) -> Setting) -> Option<String> {
        let chose = self.0.iter().any(|part| matches!(part, Part::Choice(..)));
        self.text(settings).filter(|text| !chose || !text.is_empty())
    }

    fn text(&self, settings: &dyn Fn(&str) -> Setting) -> Option<String> {
        let text_of = |part: &Part| match part {
            Part::Char(char) => Some(char.to_string()),
            Part::Value(name) => {
                let Setting { text, on } = settings(name);
                (on || !text.is_empty()).then_some(text)
            }
            Part::Choice(name, on, off) => if settings(name).on { on } else { off }.text(settings),
        };
        self.0.iter().map(text_of).collect()
    }
}

/// Inside a choice (`depth` above 0), stops before the `|` or `}` that ends the branch.
fn parse_parts(chars: &mut Peekable<Chars>, depth: usize) -> Result<Template, &'static str> {
    if depth > MAX_NESTING {
        return Err("choices that are nested too deeply");
    }
    let mut parts = Vec::new();
    while let Some(char) = chars.next_if(|char| depth == 0 || !"|}".contains(*char)) {
        parts.push(match char {
            '{' | '}' if chars.next_if_eq(&char).is_some() => Part::Char(char),
            '}' => return Err("a `}` that closes nothing"),
            '{' => parse_hole(chars, depth)?,
            _ => Part::Char(char),
        });
    }
    Ok(Template(parts))
}

fn parse_hole(chars: &mut Peekable<Chars>, depth: usize) -> Result<Part, &'static str> {
    let name: String = std::iter::from_fn(|| chars.next_if(|char| !"?}".contains(*char))).collect();
    let name = name.trim().to_owned();
    if name.is_empty() {
        return Err("braces with no name in them");
    }
    let part = if chars.next_if_eq(&'?').is_some() {
        let on = parse_parts(chars, depth + 1)?;
        chars.next_if_eq(&'|');
        Part::Choice(name, on, parse_parts(chars, depth + 1)?)
    } else {
        Part::Value(name)
    };
    chars.next_if_eq(&'}').map(|_| part).ok_or("a `{` that is never closed")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fill(text: &str) -> Option<String> {
        Template::parse(text).unwrap().fill(&|name| match name {
            "level" => Setting { text: "3".into(), on: true },
            "GC mode" => Setting { text: "{level}; touch x".into(), on: true },
            _ => Setting { text: "0".into(), on: false },
        })
    }

    #[test]
    fn holes_are_filled_once() {
        assert_eq!(fill("-{level}").unwrap(), "-3");
        assert_eq!(fill("{GC mode}").unwrap(), "{level}; touch x");
        assert_eq!(fill("{{print $1|{level}}}").unwrap(), "{print $1|3}");
        assert_eq!(fill("{level?--long={level}}").unwrap(), "--long=3");
        assert_eq!(fill("--{check?|no-}check").unwrap(), "--no-check");
        assert_eq!(fill("{check?--check}"), None);
        assert_eq!(fill("").unwrap(), "");
    }

    #[test]
    fn slips_are_refused() {
        for text in ["{level", "level}", "{}", "{a?b|c|d}", &"{a?".repeat(10_000)] {
            assert!(Template::parse(text).is_err(), "{text}");
        }
        let unknown = Template::parse("{a?x|{levl}}").unwrap().check_names(&["a", "level"]);
        assert_eq!(
            unknown.unwrap_err().to_string(),
            "unknown name `{levl}`; did you mean `level`?"
        );
    }
}
