#![no_main]

use knobwise_expr::{Expr, Value};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(expression) = Expr::parse(text) else { return };
    // A parameter is stored as this text, and parsed again when its cell runs.
    let canonical = expression.to_string();
    match Expr::parse(&canonical) {
        Ok(again) => assert_eq!(again.to_string(), canonical),
        Err(error) => assert!(error.message.fact.starts_with("nested")),
    }
    let row = [Value::Number(2.0), Value::Text("a"), Value::Null, Value::Bool(true)];
    let _ = expression.bind(&expression.names()).unwrap().test(&|column| row[column % row.len()]);
});
