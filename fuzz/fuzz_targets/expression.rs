#![no_main]

use knobwise_expr::{Expr, ParseError, Value};

/// A parameter is stored as this text, and parsed again when its cell runs.
fn assert_reads_back(expression: &Expr, parse: fn(&str) -> Result<Expr, ParseError>) {
    let canonical = expression.to_string();
    match parse(&canonical) {
        Ok(again) => assert_eq!(again.to_string(), canonical),
        Err(error) => assert!(error.message.fact.starts_with("nested")),
    }
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Ok(formula) = Expr::parse_formula(text) {
        assert_reads_back(&formula, Expr::parse_formula);
    }
    let Ok(expression) = Expr::parse(text) else { return };
    assert_reads_back(&expression, Expr::parse);
    let row = [Value::Number(2.0), Value::Text("a"), Value::Null, Value::Bool(true)];
    let _ = expression.bind(&expression.names()).unwrap().test(&|column| row[column % row.len()]);
});
