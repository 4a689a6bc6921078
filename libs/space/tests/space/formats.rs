//! Each format's constructs, and what is refused.

use itertools::Itertools;
use knobwise_space::{FeatureModel, Format, Space};

use crate::space;

fn count(text: &str) -> u64 {
    let model = FeatureModel::read(text.as_bytes()).unwrap_or_else(|error| panic!("{error}"));
    model.count().unwrap().try_into().unwrap()
}

#[track_caller]
fn assert_refused(text: &str, expected: &str) {
    let model = FeatureModel::read(text.as_bytes());
    let error = model.and_then(|model| Space::from_model(&model, &[])).unwrap_err().to_string();
    assert!(expected.split(" … ").all(|part| error.contains(part)), "{error}");
}

const UVL: &str = r#"namespace shop // a comment
include
    Arithmetic.*
features
    shop {abstract}
        optional
            "GC Time" {price 3, note 'a, {b} // c'}
            cache {price 4,
                   constraint cache => "GC Time"}
        /* over
           two lines */
        [1..2]
            x {price 1}
            y
            z
        mandatory
            Integer threads
            String codec
constraints
    threads >= 1 & threads <= 4
    codec == 'h264' | codec == 'vp9'
"#;

const FEATURE_IDE: &str = r#"<?xml version="1.0"?>
<featureModel><struct>
  <and name="r"><description>text</description>
    <alt name="a" mandatory="true"><feature name="x"/><feature name="y"/></alt>
    <or name="o"><feature name="p"/><feature name="q"/></or>
  </and></struct>
  <constraints>
    <rule><imp><var>x</var><not><var>q</var></not></imp></rule>
    <rule><atmost1><var>p</var><var>q</var></atmost1></rule>
  </constraints>
</featureModel>"#;

const SXFM: &str = "<feature_model name=\"R&D\">\n<feature_tree>\n:r Top (top)\n\t:o Mail (mail)\n\t\t:g (g) [1,*]\n\
    \t\t\t: Plain (plain)\n\t\t\t: Mail (rich)\n\t:m Core\n</feature_tree>\n<constraints>\nc1: ~plain or rich\n\
    </constraints>\n</feature_model>";

const DIMACS: &str = "c 1 GC Time\nc 2$ a-b\np cnf 3 2\n1 2\n0 -1 -2 0\n";

fn conqueror(binary: &[(&str, &str)], rest: &str) -> String {
    let option = |(name, fields): &(&str, &str)| {
        format!("<configurationOption><name>{name}</name>{fields}</configurationOption>\n")
    };
    format!(
        "<vm name=\"m\"><binaryOptions>\n{}</binaryOptions>\n{rest}</vm>",
        binary.iter().map(option).join("")
    )
}

const OPTIONAL: &str = "<optional>True</optional>";

#[test]
fn uvl_has_groups_attributes_and_typed_features() {
    assert_eq!(count(UVL), 3 * 6 * 4 * 2);
    assert_eq!(
        count(&format!("{UVL}    sum(price) < 8 & sum(shop, price) > 0\n")),
        (3 + 6 + 3) * 8
    );
    assert_eq!(
        count(&format!("{UVL}    avg(price) == 2 | cache.price * threads > 15\n")),
        3 * 8 + 6 * 2
    );
    assert_refused(&UVL.replace("include", "imports"), "line 2: `imports` is not supported");
    assert_refused(
        &UVL.replace("  y\n", "  y cardinality [1..3]\n"),
        "line 14: the feature cardinality of `y`",
    );
    assert_refused(&UVL.replace(" & threads <= 4", ""), "line 17 … `threads` … not supported");
    assert_refused(&UVL.replace("  z\n", "z\n"), "line 15 … indented");
    assert_eq!(count(&format!("{UVL}    len(codec) > 3")), 3 * 6 * 4);
    assert_refused(&format!("{UVL}    cahce"), "line 22 … did you mean `cache`?");
}

#[test]
fn feature_ide_sxfm_and_dimacs_are_told_by_content() {
    assert_eq!([FEATURE_IDE, SXFM, DIMACS].map(count), [5, 3, 4]);
    assert_eq!(space(SXFM).given_names().join("|"), "Top|Mail|Plain|rich|Core");
    assert_eq!(space(DIMACS).given_names().join("|"), "GC Time|a-b|x3");
    assert_refused(&FEATURE_IDE.replace("atmost1", "choose"), "line 9: `<choose>`");
    assert_refused(&FEATURE_IDE.replace("</or>", ""), "line 6 … not well-formed");
    assert_refused(&SXFM.replace(":m", ":x"), "line 8: `:x` is not supported");
    assert_refused(&DIMACS.replace("3 2", "3 5"), "line 3: the header promises 5 clauses");
    assert_refused(&DIMACS.replace("-2", "-7"), "line 5: found the variable -7");
    assert_refused("a,b\n1,2\n", "not a feature model in a known format");
    assert_refused("<results/>", "`<results>` does not begin a feature model");
}

#[test]
fn conqueror_is_read_as_it_is_meant() {
    let numeric = "<numericOptions><configurationOption><name>n</name><minValue>0,5</minValue>\
        <maxValue>10</maxValue><stepFunction>n * 2</stepFunction></configurationOption></numericOptions>";
    let excludes_y = "<excludedOptions><options>y</options></excludedOptions>";
    let options = [("rc-look", OPTIONAL), ("x", excludes_y), ("y", "<!-- one side is enough -->")];
    let with = |rest: &str| count(&conqueror(&options, &format!("{rest}{numeric}")));
    assert_eq!(with(""), 2 * 2 * 5);
    assert_eq!(
        with(
            "<booleanConstraints><constraint>-rclook &amp; x | y</constraint></booleanConstraints>"
        ),
        15
    );
    assert_eq!(
        with(
            "<nonBooleanConstraints><constraint>8 / n * 2 > 4</constraint></nonBooleanConstraints>"
        ),
        12
    );
    let mixed = |attributes| {
        with(&format!(
            "<mixedConstraints><constraint {attributes}>x * n = 4</constraint></mixedConstraints>"
        ))
    };
    assert_eq!(["req='all'", "req='All' exprKind='neg'", "req='none'"].map(mixed), [12, 18, 2]);

    assert_refused(&conqueror(&[("a", "<parent>b</parent>")], ""), "line 2: `b` is not an option");
    assert_refused(
        &conqueror(&[("a", "<parent>b</parent>"), ("b", "<parent>a</parent>")], ""),
        "cycle",
    );
    assert_refused(
        &conqueror(&[("a", ""), ("a", "")], ""),
        "line 3: there is already an option `a` on line 2",
    );
    assert_refused(
        &conqueror(&[("x", excludes_y), ("y", OPTIONAL)], ""),
        "line 2: the exclusion of `y` by `x`",
    );
    assert_refused(&conqueror(&options, &numeric.replace("* 2", "* 1")), "line 6: the step of `n`");
    assert_refused(
        &conqueror(&options, "<booleanConstraints><c>(!x | y)</c></booleanConstraints>"),
        "brackets",
    );
}

#[test]
fn the_yaml_form_names_its_mistakes() {
    assert_eq!(
        count("options: {a: [true, false], n: {first: 0.1, last: 0.5, step: 0.1}, y: [on, no]}"),
        20
    );
    assert_eq!(count("options:\n  log:\n    options: {level: {first: 1, last: 9, factor: 2}}"), 5);
    assert_refused(
        "options: {a: {alternatve: [x, y]}}",
        "the option `a` … did you mean `alternative`?",
    );
    assert_refused("options: {a: []}", "`a` has 0 values");
    assert_refused("options: {a: {first: 0, last: 1e12, step: 3}}", "more than 100000 values");
    assert_refused("options: [a]\nconstraints: [a, not a]", "contradictory … `not a`");
    assert_refused("options: {c: [x, y]}\nconstraints: [c > 1]", "c is text");
    assert_refused("options:\n  a: [1\n b: 2", "line … not valid YAML");
}

#[test]
fn files_as_windows_saves_them_are_the_same_models() {
    for text in [
        UVL,
        FEATURE_IDE,
        SXFM,
        DIMACS,
        &conqueror(&[("größe", OPTIONAL)], ""),
        "options:\n  - a\n",
    ] {
        let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        let wide = windows.encode_utf16().flat_map(u16::to_le_bytes).collect_vec();
        let clean = FeatureModel::read(text.as_bytes()).unwrap();
        assert_eq!(FeatureModel::read(windows.as_bytes()).unwrap(), clean);
        assert_eq!(FeatureModel::read(&wide).unwrap(), clean);
    }
    assert!(
        FeatureModel::read(b"features\n\tgr\xf6\xdfe")
            .unwrap_err()
            .to_string()
            .starts_with("line 2: this is not UTF-8")
    );
}

#[test]
fn odd_names_survive_every_conversion() {
    let text = "options: [GC Time, a-b, <$performance, a and b, größe, or, 8bit]\nconstraints: ['`a-b` => `GC Time` or not `8bit`']";
    let (model, original) = (FeatureModel::read(text.as_bytes()).unwrap(), space(text));
    for format in [Format::Uvl, Format::Conqueror, Format::Dimacs] {
        let copy = space(&model.write(format).unwrap().text);
        assert!(copy.given_names().filter(|&name| name != "root").eq(original.given_names()));
        assert_eq!(copy.count(), original.count());
    }
}

#[test]
fn a_long_sum_is_converted_with_helpers() {
    let names = (0..18).map(|index| format!("o{index}")).collect_vec();
    let text =
        format!("options: [{}]\nconstraints: [{} == 9]", names.join(", "), names.join(" + "));
    for format in [Format::Uvl, Format::Conqueror, Format::Dimacs] {
        let written = FeatureModel::read(text.as_bytes()).unwrap().write(format).unwrap();
        assert!(written.notes[0].contains("helper options"));
        assert_eq!(count(&written.text), 48_620);
    }
}

#[test]
fn damaged_and_deep_files_give_errors_not_panics() {
    let conqueror =
        FeatureModel::read(UVL.as_bytes()).unwrap().write(Format::Conqueror).unwrap().text;
    for text in [UVL, FEATURE_IDE, SXFM, DIMACS, &conqueror] {
        for (at, character) in text.char_indices() {
            let (before, after) = (&text[..at], &text[at + character.len_utf8()..]);
            for damaged in
                [before.to_owned(), format!("{before}{after}"), format!("{before}\nö{after}")]
            {
                let result = FeatureModel::read(damaged.as_bytes()).and_then(|model| model.count());
                assert!(result.err().is_none_or(|error| !error.message.to_string().is_empty()));
            }
        }
    }
    assert_refused(&format!("<vm>{}", "<a>".repeat(100_000)), "nested more than");
    assert_refused(&format!("options: {}", "[".repeat(100_000)), "not valid YAML");
}
