//! Hidden numeric options, and the four views of an option.

use itertools::Itertools;
use knobwise_expr::{Expr, Value};
use knobwise_space::{
    ConfigOption, Configurations, Domain, Encoding, FeatureModel, Form, Space, fold_one_hot,
    one_hot_note,
};

use crate::{shown, space};

const MODEL: &str = "
options:
  ref: {mandatory: true, alternative: [ref_9, ref_1, ref_5]}
  gain: {alternative: [gain_-3, gain_0, gain_1.5]}
  cache: {alternative: [CS32MB, CS16MB]}
  codec: [h264, vp9]
  unit: {alternative: [512K, 1M]}
";

fn names(options: &[ConfigOption]) -> String {
    options.iter().map(|option| &option.name).join(" ")
}

#[test]
fn groups_that_differ_in_one_number_are_numeric() {
    let space = space(MODEL);
    assert_eq!(names(space.options()), "ref gain cache codec unit 512K 1M");
    let note = one_hot_note(space.options()).unwrap().fact;
    assert!(note.contains(
        "`ref` (1, 5, 9), `gain` (-3, 0, 1.5; -4 when off), `cache` (16, 32; 0 when off)"
    ));

    let model = FeatureModel::read(MODEL.as_bytes()).unwrap();
    let kept = Space::from_model(&model, &["ref".into()]).unwrap();
    assert!(names(kept.options()).starts_with("ref ref_9 ref_1 ref_5 gain cache"));
    assert_eq!(kept.count(), space.count());
    assert!(
        Space::from_model(&model, &["cahce".into()])
            .unwrap_err()
            .message
            .to_string()
            .ends_with("`cache`?")
    );
}

#[test]
fn each_encoding_is_a_view_of_the_same_rows() {
    let space = space(MODEL);
    let mut rows = Configurations::new(vec![0, 2, 3]);
    rows.push(&[1, 0, 1]);
    let mut encoding = Encoding::default();
    let mut view = |form| {
        rows.options().iter().for_each(|&option| encoding.set(&space, option, form).unwrap());
        let cell =
            |column: &knobwise_space::Column| match column.value(rows.row(0)[column.position]) {
                Value::Number(number) => format!("{}={number}", column.name),
                other => format!("{}={other:?}", column.name),
            };
        let features = encoding.features(&space, &rows);
        let features =
            features.columns().iter().map(|column| format!("{}={}", column.name, column.value(0)));
        [
            encoding.columns(&space, rows.options()).iter().map(cell).join(" "),
            features.format(" ").to_string(),
        ]
    };
    assert_eq!(
        view(Form::Numeric),
        ["ref=5 cache=0 codec=Text(\"vp9\")", "ref=5 cache=0 codec_h264=0 codec_vp9=1"]
    );
    let one_hot =
        "ref=1 ref_1=0 ref_5=1 ref_9=0 cache=0 CS16MB=0 CS32MB=0 codec=1 codec_h264=0 codec_vp9=1";
    assert_eq!(view(Form::OneHot), [one_hot; 2]);
    assert!(view(Form::Scaled)[1].starts_with("ref=0.5 cache=0 "));
    assert!(view(Form::Extremes)[1].starts_with("ref=0 cache=-1 "));
    let restriction = encoding.restriction(&space).unwrap();
    assert_eq!(restriction.to_string(), "ref in [1, 9] and cache in [16, 32, 0]");
    [0, 2].into_iter().for_each(|option| encoding.set(&space, option, Form::OneHot).unwrap());
    assert_eq!(encoding, Encoding::default());
}

#[test]
fn a_restriction_reads_values_and_members_alike() {
    let space = space(MODEL);
    let count =
        |text| space.restrict(&Expr::parse(text).unwrap()).map(|part| part.count().unwrap());
    assert_eq!(count("ref >= 5"), count("not ref_1"));
    assert!(
        count("ref > 9").unwrap_err().message.to_string().starts_with("no valid configuration")
    );
    assert!(count("codec == 264").unwrap_err().message.to_string().contains("put it in quotes"));
}

#[test]
fn a_broken_rule_is_named_and_a_stored_space_is_the_same() {
    let space = space("options: {a: {or: [b, c]}, n: [1, 2]}\nconstraints: [b => n > 1]");
    let bytes = postcard::to_stdvec(&space).unwrap();
    let space: Space = postcard::from_bytes(&bytes).unwrap();
    let rows =
        Configurations::from_columns(4, &[[0, 1, 1, 1], [0, 0, 1, 1], [1, 0, 0, 0], [0, 0, 0, 1]]);
    let expected = [
        Some("`c` can only be on when `a` is"),
        Some("at least one of `b`, `c` must be on when `a` is"),
        Some("the constraint `b => n > 1` must hold"),
        None,
    ];
    assert_eq!(space.broken_rules(&rows), expected);
    assert_eq!(space.count().unwrap(), 6u32.into());
    assert_eq!(postcard::to_stdvec(&space).unwrap(), bytes);
}

#[test]
fn one_hot_columns_of_a_bare_table_are_folded() {
    let columns = [
        ("PS1K", [1, 0, 1]),
        ("PS4K", [0, 1, 0]),
        ("level1", [0, 0, 1]),
        ("level2", [0, 1, 0]),
        ("level", [0, 1, 1]),
        ("opt1", [1, 0, 0]),
        ("opt2", [0, 1, 0]),
    ];
    let options = columns.map(|(name, _)| ConfigOption::new(name, Domain::Binary)).to_vec();
    let rows = Configurations::from_columns(3, &columns.map(|(_, codes)| codes));
    let (folded, folded_rows) = fold_one_hot(options.clone(), &rows, &[]).unwrap();
    assert_eq!(names(&folded), "PS level opt1 opt2");
    let space = Space::from_rows(folded, &folded_rows);
    assert_eq!(shown(&space, &folded_rows), ["1 0 1 0", "4 2 0 1", "1 1 0 0"]);
    let as_given = Encoding::default().columns(&space, &space.all_options());
    assert_eq!(
        as_given.iter().map(|column| &column.name).join(" "),
        "PS1K PS4K level level1 level2 opt1 opt2"
    );
    assert_eq!(
        names(&fold_one_hot(options, &rows, &["PS".into()]).unwrap().0),
        "PS1K PS4K level opt1 opt2"
    );
}
