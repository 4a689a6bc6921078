//! A precedence-climbing parser. Operators bind as in Python, with `=>` and `<=>` loosest.

use crate::token::{Token, tokens};
use crate::{Comparison, Dialect, Expr, Function, Operator, Tabular};
use knobwise_wording::{Message, message, suggestion};

/// Bounds the depth of every tree, and so the stack of whatever walks one.
pub const MAX_NESTING: usize = 200;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct ParseError {
    /// In bytes from the start of the text.
    pub offset: usize,
    pub message: Message,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Precedence {
    Equivalent,
    Implies,
    Or,
    And,
    Not,
    Compare,
    Sum,
    Product,
    Negate,
    Power,
    Atom,
}

impl Precedence {
    pub(crate) fn of(operator: Operator) -> Self {
        if matches!(operator, Operator::Add | Operator::Subtract) {
            Self::Sum
        } else {
            Self::Product
        }
    }

    pub(crate) fn tighter(self) -> Self {
        use Precedence::*;
        [Implies, Or, And, Not, Compare, Sum, Product, Negate, Power, Atom, Atom][self as usize]
    }
}

impl Expr {
    pub fn parse(text: &str) -> Result<Self, ParseError> {
        Self::parse_in(text, Dialect::Study)
    }

    pub fn parse_in(text: &str, dialect: Dialect) -> Result<Self, ParseError> {
        Self::parse_with(text, dialect, false)
    }

    /// The formula of a new column, which may call the functions of [`Tabular`].
    pub fn parse_formula(text: &str) -> Result<Self, ParseError> {
        Self::parse_with(text, Dialect::Study, true)
    }

    fn parse_with(text: &str, dialect: Dialect, is_tabular: bool) -> Result<Self, ParseError> {
        let tokens = tokens(text, dialect)?;
        let mut parser = Parser { text, dialect, is_tabular, tokens, at: 0, depth: 0 };
        let expr = parser.expression(Precedence::Equivalent)?;
        match parser.peek() {
            Token::End => Ok(expr),
            Token::Name(_) | Token::Number(_) if dialect == Dialect::Study => Err(parser
                .expected("an operator, such as `and` (a name with spaces goes in backticks)")),
            _ => Err(parser.expected("an operator or the end")),
        }
    }
}

struct Parser<'a> {
    text: &'a str,
    dialect: Dialect,
    is_tabular: bool,
    tokens: Vec<(usize, Token)>,
    at: usize,
    depth: usize,
}

impl Parser<'_> {
    fn peek(&self) -> &Token {
        &self.tokens[self.at].1
    }

    fn eat(&mut self, token: &Token) -> bool {
        let found = self.peek() == token;
        self.at += usize::from(found);
        found
    }

    fn error(&self, message: Message) -> ParseError {
        ParseError { offset: self.tokens[self.at].0, message }
    }

    fn expected(&self, wanted: &str) -> ParseError {
        self.error(match self.tokens.get(self.at + 1) {
            Some((end, _)) => {
                let found = self.text[self.tokens[self.at].0..*end].trim();
                message!("found `{found}`, but expected {wanted}")
            }
            None => message!("the expression ends too early"; "expected {wanted}"),
        })
    }

    fn descend(&mut self) -> Result<(), ParseError> {
        self.depth += 1;
        if self.depth > MAX_NESTING {
            let message = message!("nested more than {MAX_NESTING} deep"; "use fewer brackets");
            return Err(self.error(message));
        }
        Ok(())
    }

    /// The precedence of the infix operator that comes next.
    fn infix(&self) -> Option<Precedence> {
        Some(match self.peek() {
            Token::Equivalent => Precedence::Equivalent,
            Token::Implies => Precedence::Implies,
            Token::Or => Precedence::Or,
            Token::And => Precedence::And,
            Token::Compare(_) | Token::In => Precedence::Compare,
            Token::Not if self.tokens[self.at + 1].1 == Token::In => Precedence::Compare,
            Token::Arithmetic(operator) => Precedence::of(*operator),
            Token::Power => Precedence::Power,
            _ => return None,
        })
    }

    fn expression(&mut self, loosest: Precedence) -> Result<Expr, ParseError> {
        let outer = self.depth;
        self.descend()?;
        let mut left = self.prefix(loosest)?;
        let mut previous = None;
        while let Some(level) = self.infix().filter(|&level| level >= loosest) {
            if previous == Some(level) {
                // UVL reads `a => b => c` from the left and logicians from the right.
                if self.dialect != Dialect::Uvl {
                    return Err(self.error(message!("this reads two ways"; "add brackets")));
                }
                self.descend()?;
            }
            left = self.operation(left, level)?;
            previous = Some(level);
        }
        self.depth = outer;
        Ok(left)
    }

    /// Continues `left` with the operators of one precedence.
    fn operation(&mut self, left: Expr, level: Precedence) -> Result<Expr, ParseError> {
        let left = Box::new(left);
        let tighter = level.tighter();
        Ok(match self.peek().clone() {
            token @ (Token::And | Token::Or) => {
                let mut parts = vec![*left];
                while self.eat(&token) {
                    parts.push(self.expression(tighter)?);
                }
                if token == Token::And { Expr::And(parts) } else { Expr::Or(parts) }
            }
            Token::Compare(comparison @ (Comparison::Equal | Comparison::NotEqual))
                if self.dialect == Dialect::Study
                    && self.tokens[self.at + 1].1 == Token::Punctuation('[') =>
            {
                self.at += 1;
                let test = Expr::In(left, self.list(']')?);
                if comparison == Comparison::Equal { test } else { !test }
            }
            Token::Compare(_) => {
                let mut rest = Vec::new();
                while let Token::Compare(comparison) = *self.peek() {
                    rest.push((comparison, self.operand(tighter)?));
                }
                Expr::Compare(left, rest)
            }
            Token::Arithmetic(_) => {
                let mut rest = Vec::new();
                while let Token::Arithmetic(operator) = *self.peek()
                    && Precedence::of(operator) == level
                {
                    rest.push((operator, self.operand(tighter)?));
                }
                Expr::Arithmetic(left, rest)
            }
            Token::Implies => Expr::Implies(left, Box::new(self.operand(tighter)?)),
            Token::Equivalent => Expr::Equivalent(left, Box::new(self.operand(tighter)?)),
            Token::Power => Expr::Power(left, Box::new(self.operand(Precedence::Negate)?)),
            _ => {
                let negated = self.eat(&Token::Not);
                self.at += 1;
                let test = match self.peek() {
                    Token::Punctuation('[') => Expr::In(left, self.list(']')?),
                    Token::Punctuation('(') => Expr::In(left, self.list(')')?),
                    _ => return Err(self.expected("a list, such as `[1, 2]`")),
                };
                if negated { !test } else { test }
            }
        })
    }

    /// Skips an operator and reads what it applies to.
    fn operand(&mut self, loosest: Precedence) -> Result<Expr, ParseError> {
        self.at += 1;
        self.expression(loosest)
    }

    fn prefix(&mut self, loosest: Precedence) -> Result<Expr, ParseError> {
        let atom = match self.peek().clone() {
            Token::Not if self.text[self.tokens[self.at].0..].starts_with('~') => {
                // pandas reads `~a == 1` as `(~a) == 1`, which is rarely meant.
                let inner = self.operand(Precedence::Negate)?;
                if self.infix().is_some_and(|level| level >= Precedence::Compare) {
                    return Err(
                        self.error(message!("after `~`, this reads two ways"; "add brackets"))
                    );
                }
                return Ok(!inner);
            }
            Token::Not if loosest <= Precedence::Not => return Ok(!self.operand(Precedence::Not)?),
            Token::Arithmetic(Operator::Add) => return self.operand(Precedence::Negate),
            Token::Arithmetic(Operator::Subtract) => {
                return Ok(match self.operand(Precedence::Negate)? {
                    Expr::Number(value) => Expr::Number(0.0 - value),
                    other => Expr::Negate(Box::new(other)),
                });
            }
            Token::Name(name) if self.tokens[self.at + 1].1 == Token::Punctuation('(') => {
                return self.call(&name);
            }
            Token::Punctuation('(') => self.bracketed(')')?,
            Token::Punctuation('[') if self.dialect == Dialect::Conqueror => {
                Expr::Call(Function::Log10, vec![self.bracketed(']')?])
            }
            Token::Name(name) => Expr::Name(name),
            Token::Bool(value) => Expr::Bool(value),
            Token::Number(value) => Expr::Number(value),
            Token::Text(value) => Expr::Text(value),
            _ => return Err(self.expected("a name, a number, text in quotes or `(`")),
        };
        self.at += 1;
        Ok(atom)
    }

    /// Skips an opening bracket and reads up to `close`.
    fn bracketed(&mut self, close: char) -> Result<Expr, ParseError> {
        let inner = self.operand(Precedence::Equivalent)?;
        if *self.peek() != Token::Punctuation(close) {
            return Err(self.expected(&format!("`{close}`")));
        }
        Ok(inner)
    }

    fn call(&mut self, name: &str) -> Result<Expr, ParseError> {
        let offset = self.tokens[self.at].0;
        let tabular = Tabular::ALL.into_iter().filter(|_| self.is_tabular).map(Function::Tabular);
        let known: Vec<_> = Function::ALL.into_iter().chain(tabular).collect();
        let Some(mut function) = known.iter().copied().find(|known| known.name() == name) else {
            let is_tabular = Tabular::ALL.iter().any(|known| known.name() == name);
            let advice = match is_tabular && self.dialect == Dialect::Study {
                true => Some("only the columns of a `derive` step can call it".into()),
                false => suggestion(name, known.iter().map(|known| known.name())),
            };
            return Err(
                self.error(message!("the function `{name}` is not supported").advise(advice))
            );
        };
        self.at += 1;
        let arguments = self.list(')')?;
        if self.is_tabular && arguments.len() == 1 {
            // The later of two functions with one name: `min(x)` is that of the group.
            function = known.into_iter().rfind(|known| known.name() == name).unwrap_or(function);
        }
        let (fits, wanted) = match function {
            Function::Min | Function::Max => (arguments.len() > 1, "two or more arguments"),
            Function::Tabular(Tabular::If) => {
                ((2..=3).contains(&arguments.len()), "a test and one or two values")
            }
            Function::Tabular(Tabular::Quantile) => match arguments[..] {
                [_, Expr::Number(0.0..=1.0)] => (true, ""),
                _ => {
                    let message = message!(
                        "`quantile` takes a value and a number from 0 to 1";
                        "write it as in `quantile(time, 0.9)`"
                    );
                    return Err(ParseError { offset, message });
                }
            },
            _ => (arguments.len() == 1, "one argument"),
        };
        if !fits {
            let message = message!("`{name}` takes {wanted}, but has {}", arguments.len());
            return Err(ParseError { offset, message });
        }
        Ok(Expr::Call(function, arguments))
    }

    /// Skips an opening bracket and reads items up to `close`.
    fn list(&mut self, close: char) -> Result<Vec<Expr>, ParseError> {
        self.at += 1;
        let mut items = Vec::new();
        while !self.eat(&Token::Punctuation(close)) {
            items.push(self.expression(Precedence::Equivalent)?);
            if !self.eat(&Token::Punctuation(',')) && *self.peek() != Token::Punctuation(close) {
                return Err(self.expected(&format!("`,` or `{close}`")));
            }
        }
        Ok(items)
    }
}
