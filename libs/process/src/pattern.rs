//! Values read from what a program prints.

use regex::{Regex, RegexBuilder};

/// A name, and a regular expression whose first group is a number.
#[derive(Clone, Debug)]
pub struct Pattern {
    name: String,
    regex: Regex,
}

impl Pattern {
    pub fn new(name: &str, source: &str) -> Result<Self, String> {
        if crate::RECORDED.contains(&name) {
            return Err(format!(
                "`{name}` is recorded for every run; give the parsed value another name"
            ));
        }
        let regex = RegexBuilder::new(source).multi_line(true).crlf(true).build();
        let regex = regex.map_err(|error| {
            format!("the pattern of `{name}` is no regular expression: {error}")
        })?;
        Ok(Self { name: name.into(), regex })
    }

    pub(crate) fn name(&self) -> &str {
        &self.name
    }

    pub(crate) fn source(&self) -> &str {
        self.regex.as_str()
    }

    /// The last match in the first text that has one: progress reports come before the result.
    pub(crate) fn find(&self, texts: &[String]) -> Result<f64, String> {
        let name = &self.name;
        let Some(found) = texts.iter().find_map(|text| self.regex.captures_iter(text).last())
        else {
            return Err(format!("the pattern of `{name}` matches nothing in the output"));
        };
        let text = found.get(1).unwrap_or(found.get_match()).as_str().trim();
        text.parse().ok().filter(|number: &f64| number.is_finite()).ok_or_else(|| {
            format!("the pattern of `{name}` found {text:.60?}, which is no finite number; put brackets round the number alone")
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_match_counts_and_must_be_a_number() {
        let pattern = Pattern::new("rate", r"^rate (\S+)$").unwrap();
        let find = |output: &str, errors: &str| pattern.find(&[output.into(), errors.into()]);
        assert_eq!(find("rate 1\nrate 2.5\r\n", "rate 9"), Ok(2.5));
        assert_eq!(find("", "rate 9"), Ok(9.0));
        assert!(find("rate nan", "").unwrap_err().contains("no finite number"));
        assert!(find("", "").unwrap_err().contains("matches nothing"));
    }
}
