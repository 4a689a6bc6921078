//! Splits text into tokens. Dialects differ only here and in how they are written.

use knobwise_wording::{Message, message};

use crate::{Comparison, Operator, ParseError};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    /// Studies and rules: keywords, `` `odd names` ``, and text in either kind of quotes.
    Study,
    /// The Universal Variability Language: no keywords, `"odd names"` and `'text'`.
    Uvl,
    /// SPL Conqueror's arithmetic: `=` compares, and a name may start with a digit.
    Conqueror,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Token {
    Bool(bool),
    Number(f64),
    Text(String),
    Name(String),
    Not,
    And,
    Or,
    In,
    Implies,
    Equivalent,
    Compare(Comparison),
    Arithmetic(Operator),
    Power,
    Punctuation(char),
    End,
}

/// Longer symbols stand before their prefixes.
const SYMBOLS: [(&str, Token); 22] = [
    ("<=>", Token::Equivalent),
    ("=>", Token::Implies),
    ("==", Token::Compare(Comparison::Equal)),
    ("!=", Token::Compare(Comparison::NotEqual)),
    ("<=", Token::Compare(Comparison::LessOrEqual)),
    (">=", Token::Compare(Comparison::GreaterOrEqual)),
    ("<", Token::Compare(Comparison::Less)),
    (">", Token::Compare(Comparison::Greater)),
    ("**", Token::Power),
    ("+", Token::Arithmetic(Operator::Add)),
    ("-", Token::Arithmetic(Operator::Subtract)),
    ("*", Token::Arithmetic(Operator::Multiply)),
    ("//", Token::Arithmetic(Operator::FloorDivide)),
    ("/", Token::Arithmetic(Operator::Divide)),
    ("%", Token::Arithmetic(Operator::Remainder)),
    ("&&", Token::And),
    ("&", Token::And),
    ("||", Token::Or),
    ("|", Token::Or),
    ("!", Token::Not),
    ("~", Token::Not),
    (",", Token::Punctuation(',')),
];

/// The tokens of `text` with their byte offsets, ending in `Token::End`.
pub(crate) fn tokens(text: &str, dialect: Dialect) -> Result<Vec<(usize, Token)>, ParseError> {
    let mut found = Vec::new();
    let mut rest = text.trim_start();
    while let Some(first) = rest.chars().next() {
        let offset = text.len() - rest.len();
        let (token, length) =
            next_token(rest, first, dialect).map_err(|message| ParseError { offset, message })?;
        found.push((offset, token));
        rest = rest[length..].trim_start();
    }
    found.push((text.trim_end().len(), Token::End));
    Ok(found)
}

impl Dialect {
    /// The numbers in an expression, each with its spelling and without its sign.
    pub fn numbers_in(self, text: &str) -> Vec<(f64, &str)> {
        let tokens = tokens(text, self).unwrap_or_default();
        let spelled = tokens.windows(2).filter_map(|pair| match *pair {
            [(start, Token::Number(number)), (end, _)] => {
                Some((number, text[start..end].trim_end()))
            }
            _ => None,
        });
        spelled.collect()
    }
}

type Lexed = Result<(Token, usize), Message>;

fn next_token(rest: &str, first: char, dialect: Dialect) -> Lexed {
    if let Some((symbol, token)) = SYMBOLS.iter().find(|(symbol, _)| rest.starts_with(symbol)) {
        return Ok((token.clone(), symbol.len()));
    }
    match first {
        '(' | ')' | '[' | ']' => Ok((Token::Punctuation(first), 1)),
        '=' if dialect == Dialect::Conqueror => Ok((Token::Compare(Comparison::Equal), 1)),
        '=' => Err(message!("found `=`"; "write `==` to compare")),
        '^' => Err(message!("found `^`"; "write `**` for a power")),
        '`' if dialect == Dialect::Study => backticked(rest),
        '"' if dialect == Dialect::Uvl => uvl_reference(rest),
        '"' | '\'' => text(rest, first, dialect),
        '0'..='9' | '.' => number(rest, dialect),
        _ if dialect == Dialect::Uvl && is_word(first) => uvl_reference(rest),
        _ if is_word(first) => {
            let word = prefix(rest, |c| is_word(c) || (c == '.' && dialect == Dialect::Study));
            let keyword = keyword(word).filter(|_| dialect == Dialect::Study);
            Ok((keyword.unwrap_or_else(|| Token::Name(word.into())), word.len()))
        }
        _ => Err(message!("found `{first}`, which is no operator").advise(quoting(dialect))),
    }
}

fn quoting(dialect: Dialect) -> Option<String> {
    match dialect {
        Dialect::Study => Some("put text in quotes and an odd name in backticks".into()),
        Dialect::Uvl => Some("put an odd name in double quotes".into()),
        Dialect::Conqueror => None,
    }
}

pub(crate) fn keyword(word: &str) -> Option<Token> {
    Some(match word {
        "and" => Token::And,
        "or" => Token::Or,
        "not" => Token::Not,
        "in" => Token::In,
        "true" | "True" => Token::Bool(true),
        "false" | "False" => Token::Bool(false),
        _ => return None,
    })
}

fn is_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

fn prefix(text: &str, keep: impl Fn(char) -> bool) -> &str {
    &text[..text.find(|character| !keep(character)).unwrap_or(text.len())]
}

fn number(rest: &str, dialect: Dialect) -> Lexed {
    let in_word = |character| is_word(character) || character == '.';
    let mut word = prefix(rest, in_word);
    let signed_exponent = word.ends_with(['e', 'E']) && rest[word.len()..].starts_with(['+', '-']);
    if signed_exponent && word[..word.len() - 1].parse::<f64>().is_ok() {
        word = &rest[..word.len() + 1 + prefix(&rest[word.len() + 1..], in_word).len()];
    }
    match word.parse::<f64>() {
        Ok(value) if value.is_finite() => Ok((Token::Number(value), word.len())),
        Ok(_) => Err(message!("`{word}` is too large a number")),
        Err(_) if dialect == Dialect::Conqueror => Ok((Token::Name(word.into()), word.len())),
        Err(_) => Err(message!("`{word}` is not a number").advise(quoting(dialect))),
    }
}

/// A doubled backtick stands for one, as in pandas.
fn backticked(rest: &str) -> Lexed {
    let mut end = 1;
    loop {
        end += rest[end..].find('`').ok_or("this backtick is never closed")? + 1;
        if !rest[end..].starts_with('`') {
            return Ok((Token::Name(rest[1..end - 1].replace("``", "`")), end));
        }
        end += 1;
    }
}

/// Plain or quoted parts joined by dots, such as `"Pizza size".price`.
fn uvl_reference(rest: &str) -> Lexed {
    let (mut name, mut end) = (String::new(), 0);
    loop {
        if let Some(quoted) = rest[end..].strip_prefix('"') {
            let length = quoted.find('"').ok_or("this quote is never closed")?;
            name += &quoted[..length];
            end += length + 2;
        } else {
            let word = prefix(&rest[end..], |c| is_word(c) || "#§%?\\';".contains(c));
            name += word;
            end += word.len();
        }
        if !rest[end..].starts_with('.') {
            return Ok((Token::Name(name), end));
        }
        name.push('.');
        end += 1;
    }
}

fn text(rest: &str, quote: char, dialect: Dialect) -> Lexed {
    let mut value = String::new();
    let mut characters = rest.char_indices().skip(1);
    while let Some((at, character)) = characters.next() {
        match character {
            _ if character == quote => return Ok((Token::Text(value), at + 1)),
            '\\' if dialect == Dialect::Study => match characters.next().map(|(_, next)| next) {
                Some('n') => value.push('\n'),
                Some('r') => value.push('\r'),
                Some('t') => value.push('\t'),
                Some(next @ ('\\' | '"' | '\'')) => value.push(next),
                Some(mark @ ('x' | 'u')) => {
                    let length = if mark == 'x' { 2 } else { 4 };
                    let code = rest[at + 2..]
                        .get(..length)
                        .and_then(|digits| u32::from_str_radix(digits, 16).ok());
                    match code.and_then(char::from_u32) {
                        Some(coded) => {
                            value.push(coded);
                            characters.nth(length - 1);
                        }
                        None => value.extend(['\\', mark]),
                    }
                }
                next => value.extend(['\\'].into_iter().chain(next)),
            },
            _ => value.push(character),
        }
    }
    Err("this quote is never closed".into())
}
