//! What the text of a field means.

/// What may set off thousands beside a point or a comma.
pub(super) const BLANKS: [char; 4] = [' ', '\u{a0}', '\u{202f}', '\''];

/// The meaning of a field. Its text stays available, since `1.10` may also be a release.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Field {
    /// Empty, or a word for that, such as `NA`.
    Missing,
    /// Possibly NaN or infinite.
    Number(f64),
    Truth(bool),
    /// Like `1,234`, where nothing tells a decimal mark from a thousands mark.
    Ambiguous,
    Text,
}

/// The decimal marks that some fields prove to be in use.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Marks {
    pub point: bool,
    pub comma: bool,
}

impl Marks {
    pub fn add(&mut self, other: Self) {
        self.point |= other.point;
        self.comma |= other.comma;
    }
}

/// A number as it was written.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Numeral {
    /// Its value if `mark` is a decimal mark.
    pub value: f64,
    mark: Option<char>,
    /// Whether `mark` could also set off thousands.
    pub doubtful: bool,
}

impl Numeral {
    /// A number that a file stores as one. It is never in doubt, and proves no mark.
    pub fn stored(value: f64) -> Self {
        Self { value, mark: None, doubtful: false }
    }

    pub fn parse(text: &str) -> Option<Self> {
        if let Ok(value) = text.parse() {
            let point = text.bytes().rev().position(|byte| byte == b'.');
            let doubtful = point == Some(3) && is_grouped(text, &['.']);
            return Some(Self { value, mark: point.map(|_| '.'), doubtful });
        }
        if !text.ends_with(|char: char| char.is_ascii_digit()) {
            return None;
        }
        if let Ok(value) = text.replacen(',', ".", 1).parse() {
            return Some(Self { value, mark: Some(','), doubtful: is_grouped(text, &[',']) });
        }
        Self::parse_grouped(text)
    }

    /// `1,234,567`, `1.234,5`, `1 234,5`. Not `1.234.567`, which may be a release.
    fn parse_grouped(text: &str) -> Option<Self> {
        [('.', ','), (',', '.')].into_iter().find_map(|(mark, thousands)| {
            let (whole, fraction) = text.split_once(mark).unwrap_or((text, ""));
            let spaced = is_grouped(whole, &BLANKS);
            let marked = is_grouped(whole, &[thousands]) && (mark == '.' || !fraction.is_empty());
            (spaced || marked).then_some(())?;
            let digits = whole.replace(thousands, "").replace(BLANKS, "");
            let value = format!("{digits}.{fraction}").parse().ok()?;
            Some(Self {
                value,
                mark: (marked || !fraction.is_empty()).then_some(mark),
                doubtful: false,
            })
        })
    }

    pub fn proves(self) -> Marks {
        let mark = self.mark.filter(|_| !self.doubtful);
        Marks { point: mark == Some('.'), comma: mark == Some(',') }
    }

    /// The number, given what its column and its whole file prove. The column counts first.
    pub fn settle(self, column: Marks, file: Marks) -> Field {
        let marks = if column.point || column.comma { column } else { file };
        let decimal = match self.mark {
            Some(',') => marks.comma && !marks.point,
            _ => marks.point || !marks.comma,
        };
        if decimal || !self.doubtful { Field::Number(self.value) } else { Field::Ambiguous }
    }
}

/// Whether `text` is one to three digits and then groups of three, each after one of `marks`.
fn is_grouped(text: &str, marks: &[char]) -> bool {
    let digits = |group: &str| group.bytes().all(|byte| byte.is_ascii_digit());
    let Some((first, rest)) = text.trim_start_matches(['-', '+']).split_once(marks) else {
        return false;
    };
    (1..=3).contains(&first.len())
        && !first.starts_with('0')
        && digits(first)
        && rest.split(marks).all(|group| group.len() == 3 && digits(group))
}

impl Field {
    /// The meaning of a text that is no number.
    pub fn of_word(text: &str) -> Self {
        let among = |words: &[&str]| words.iter().any(|word| word.eq_ignore_ascii_case(text));
        if among(&["", "na", "n/a", "#n/a", "null", "-"]) {
            Self::Missing
        } else if among(&["true", "yes", "on", "wahr"]) {
            Self::Truth(true)
        } else if among(&["false", "no", "off", "falsch"]) {
            Self::Truth(false)
        } else {
            Self::Text
        }
    }

    /// The number that it stands for; true is 1 and false is 0.
    pub fn number(self) -> Option<f64> {
        match self {
            Self::Number(number) => Some(number),
            Self::Truth(truth) => Some(f64::from(truth)),
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const NONE: Marks = Marks { point: false, comma: false };
    const POINT: Marks = Marks { point: true, comma: false };
    const COMMA: Marks = Marks { point: false, comma: true };

    fn read(text: &str, column: Marks, file: Marks) -> Option<Field> {
        Numeral::parse(text).map(|numeral| numeral.settle(column, file))
    }

    #[test]
    fn clear_spellings_need_no_context() {
        let cases = [
            ("12,5", 12.5),
            ("0,123", 0.123),
            ("1,5E+03", 1500.0),
            ("-1,234.5", -1234.5),
            ("1.234,5", 1234.5),
            ("1\u{a0}234,5", 1234.5),
            ("2 048", 2048.0),
            ("1,234,567", 1_234_567.0),
        ];
        for (text, value) in cases {
            assert_eq!(read(text, NONE, NONE), Some(Field::Number(value)), "{text}");
        }
        for text in ["8.0.17", "1.100.200", "1,2,3", "v1", "1 2", "12 ms", ""] {
            assert_eq!(read(text, NONE, NONE), None, "{text}");
        }
    }

    #[test]
    fn a_mark_before_three_digits_is_never_guessed() {
        assert_eq!(read("1.234", NONE, NONE), Some(Field::Number(1.234)));
        assert_eq!(read("1.234", NONE, COMMA), Some(Field::Ambiguous));
        assert_eq!(read("1.234", POINT, COMMA), Some(Field::Number(1.234)));
        assert_eq!(read("1,234", NONE, NONE), Some(Field::Ambiguous));
        assert_eq!(read("1,234", NONE, COMMA), Some(Field::Number(1.234)));
        assert_eq!(read("1,234", POINT, COMMA), Some(Field::Ambiguous));
    }
}
