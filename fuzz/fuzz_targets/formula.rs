#![no_main]

use knobwise_expr::Expr;
use knobwise_frame::{Column, Frame};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(formula) = Expr::parse_formula(text) else { return };
    let table = Frame::new(vec![
        Column::new("x", [Some(0.5), None, Some(-1e308), Some(0.0)]),
        Column::new("n", [Some(i64::MAX), Some(i64::MIN), None, Some(3)]),
        Column::new("on", [Some(true), Some(false), Some(true), None]),
        Column::new("kind", [Some("a"), Some("a"), None, Some("")].map(|it| it.map(String::from))),
    ]);
    let table = table.unwrap();
    for table in [table.head(0), table] {
        let groups = table.grouped(&["kind"], &["n"]).unwrap();
        if let Ok(column) = table.calculate("new", &formula, &groups) {
            assert_eq!(column.rows(), table.rows());
        }
    }
});
