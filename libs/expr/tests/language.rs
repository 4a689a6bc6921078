use knobwise_expr::{Dialect, Expr, Value, quote_name};
use knobwise_wording as wording;

const COLUMNS: [&str; 5] = ["level", "fast", "revision", "GC Time", "empty"];
const ROW: [Value; 5] =
    [Value::Number(3.0), Value::Bool(true), Value::Text("8.0"), Value::Number(0.5), Value::Null];

fn test(text: &str) -> Result<bool, String> {
    let bound = Expr::parse(text).unwrap().bind(&COLUMNS).map_err(|error| error.to_string())?;
    bound.test(&|column| ROW[column]).map_err(|error| error.to_string())
}

#[test]
fn operators_mean_what_they_do_in_python() {
    let truths = [
        "2 <= level <= 7 and not 2 <= level < 3",
        "fast and fast == 1 and fast == true and level",
        "revision == '8.0' and revision in [\"7\", '8.0'] and level not in [1, 2]",
        "`GC Time` < 1e+0 or level > 9 and false",
        "10 - 3 - 2 == 5 and 8 / 4 * 2 == 4 and -2 ** 2 == -4 and 2 ** 3 ** 2 == 512",
        "-1 % level == 2 and max(1, level, 2) == 3 and log10(100) == sqrt(abs(-4))",
        "level // 2 == 1 and -level // 2 == -2 and level == [1, 3] and level != [2]",
        "~(level == 1) & ~~fast & fast != ~fast and revision == '\\x38\\u002e0'",
        "0.1 + 0.2 == 0.3 and 0.3 // 0.1 == 3 and 0.3 % 0.1 == 0 and 1.1 ** 2 == 1.21",
        "1 / 49 * 49 == 1 and 1000000.1 - 1000000 == 0.1 and 1e-20 + 2e-20 == 3e-20",
        "0.30000000000000004 > 0.1 + 0.2 and not 0.5 // 0 == 0 and not 0 ** -0.5 > 0",
        "(false => level > 9) and (fast <=> level == 3)",
        "not empty and empty != 1 and not empty == 1 and not empty + 1 > 0 and not 1 / 0 > 0",
    ];
    for text in truths {
        assert_eq!(test(text), Ok(true), "{text}");
        assert_eq!(test(&format!("not ({text})")), Ok(false), "{text}");
    }
}

#[test]
fn tests_agree_with_arithmetic_on_whole_hundredths() {
    for (a, b) in (-120i64..120).step_by(7).flat_map(|a| (1..400).step_by(3).map(move |b| (a, b))) {
        let (sum, product, square) = (a + b, a * b, b * b);
        let (floor, rest) = (a.div_euclid(b), a.rem_euclid(b));
        let (a, b) = (format!("{a}e-2"), format!("{b}e-2"));
        let text = format!(
            "{a} + {b} == {sum}e-2 and {sum}e-2 - {b} == {a} and {a} * {b} == {product}e-4 and \
             {a} / {b} * {b} == {a} and {a} // {b} == {floor} and {a} % {b} == {rest}e-2 and \
             {b} ** 2 == {square}e-4 and sqrt({square}e-4) == {b}"
        );
        assert_eq!(test(&text), Ok(true), "{text}");
    }
    for power in -15..=15 {
        assert_eq!(test(&format!("log10(1e{power}) == {power}")), Ok(true), "{power}");
    }
}

#[test]
fn mixing_text_and_numbers_names_the_cure() {
    assert!(test("revision == 8").unwrap_err().ends_with("put it in quotes: \"8\""));
    assert!(test("revision > 8.10").unwrap_err().ends_with("as in revision in [\"8.0\"]"));
    assert!(test("level in ['3']").unwrap_err().ends_with("without quotes"));
    assert!(test("revision").unwrap_err().ends_with("as in revision == \"8.0\""));
    assert_eq!(test("levle > 1").unwrap_err(), "unknown name `levle`; did you mean `level`?");
}

#[test]
fn the_canonical_text_reads_back_the_same() {
    let cases = [
        ("a&&!(b|c)", "a and not (b or c)"),
        ("(a-(b+c))*-d/(e*f)", "(a - (b + c)) * -d / (e * f)"),
        ("(-2)**(a**b)+(a**b)**-1", "(-2) ** a ** b + (a ** b) ** -1"),
        ("not x in (1.0,'a\"\\\\',)", r#"x not in [1, "a\"\x5c"]"#),
        ("(a=>b)=>(c<=>true)", "(a => b) => (c <=> True)"),
        ("(a<b)==(not c)", "(a < b) == (not c)"),
        ("`größe`>.00000001 or data.system or `a``b`", "größe > 1e-8 or `data.system` or `a``b`"),
    ];
    for (text, canonical) in cases {
        let parsed = Expr::parse(text).unwrap();
        assert_eq!(parsed.to_string(), canonical);
        assert_eq!(Expr::parse(canonical).unwrap(), parsed);
    }
    for name in ["GC Time", "a-b", "<$performance", "a and b", "in", "lambda", "8bit", "`", "True"]
    {
        assert!(quote_name(name).starts_with('`'));
        assert_eq!(Expr::parse(&quote_name(name)).unwrap().names(), [name]);
    }
}

#[test]
fn other_dialects_give_the_same_tree() {
    let uvl = Expr::parse_in(r#"!"a b" & in => "x".y > 2 => s == 't'"#, Dialect::Uvl).unwrap();
    assert_eq!(uvl.to_string(), r#"(not `a b` and `in` => `x.y` > 2) => s == "t""#);
    assert_eq!(
        Expr::parse_in(&uvl.display_in(Dialect::Uvl).to_string(), Dialect::Uvl),
        Ok(uvl.clone())
    );
    let conqueror = Expr::parse_in("8bit * 1.5E-3 = 2", Dialect::Conqueror).unwrap();
    assert_eq!(conqueror.to_string(), "`8bit` * 0.0015 == 2");
}

#[test]
fn errors_point_at_the_place() {
    let cases = [
        ("a = 1", 2, "write `==`"),
        ("v == 8.0.17", 5, "put text in quotes"),
        ("GC Time > 1", 3, "backticks"),
        ("a and ", 5, "ends too early"),
        ("(a", 2, "`)`"),
        ("sqr(a)", 0, "did you mean `sqrt`"),
        ("a => b => c", 7, "add brackets"),
        ("~a == 1", 3, "add brackets"),
        ("a == 'b", 5, "never closed"),
        ("", 0, "ends too early"),
    ];
    for (text, offset, message) in cases {
        let error = Expr::parse(text).unwrap_err();
        assert!(
            error.offset == offset && error.message.to_string().contains(message),
            "{text}: {error:?}"
        );
    }
}

#[test]
fn depth_is_limited_but_length_is_not() {
    for opener in ["(", "not ", "-", "2 ** ", "abs("] {
        assert!(
            Expr::parse(&opener.repeat(100_000))
                .unwrap_err()
                .message
                .to_string()
                .contains("nested")
        );
    }
    assert_eq!(test(&format!("0{} == 300000", " + level".repeat(100_000))), Ok(true));
}

#[test]
fn only_close_words_are_suggested() {
    let known = ["trees", "max_depth", "Performance", "t"];
    let nearest = |word| wording::nearest(word, known);
    assert_eq!(nearest("tress"), Some("trees"));
    assert_eq!(nearest("MAX-DEPTH"), Some("max_depth"));
    assert_eq!(nearest("perf"), Some("Performance"));
    assert_eq!(nearest("x"), None);
    assert_eq!(nearest("gamma"), None);
}
