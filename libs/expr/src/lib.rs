//! The expression language of filters, constraints, formulas and rules.
//!
//! ```
//! use knobwise_expr::{Expr, Value};
//!
//! let rule = Expr::parse("2<=level<=7 and `GC mode` in ['fast']").unwrap();
//! assert_eq!(rule.to_string(), r#"2 <= level <= 7 and `GC mode` in ["fast"]"#);
//!
//! let bound = rule.bind(&["GC mode", "level"]).unwrap();
//! let row = [Value::Text("fast"), Value::Number(3.0)];
//! assert_eq!(bound.test(&|column| row[column]), Ok(true));
//! ```

mod evaluate;
mod exact;
mod parse;
mod tabular;
mod token;
mod tree;
mod write;

pub use evaluate::{Bound, Column, TypeError, UnknownName, Value};
pub use parse::{MAX_NESTING, ParseError};
pub use tabular::Tabular;
pub use token::Dialect;
pub use tree::{Comparison, Expr, Function, Operator};
pub use write::{format_number, quote_name};
