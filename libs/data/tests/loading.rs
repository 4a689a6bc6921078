//! From models and sheets to data: the right result, or an error with its place and cure.

use itertools::Itertools;
use knobwise_data::{Data, Duplicates, Load, Result, Sheet};
use knobwise_expr::Expr;
use knobwise_space::FeatureModel;

const MODEL: &str = "
options:
  - fast
  - ref: {mandatory: true, alternative: [ref_1, ref_5]}
constraints: [not (fast and ref_5)]";
const ONE_HOT: &str = "root,fast,ref,ref_1,ref_5,time\n1,1,1,1,0,3\n1,0,1,0,1,2\n1,0,1,1,0,1.5\n";
const NUMERIC: &str = "fast,ref,time\n0,1,1.5\n0,5,2\n1,1,3\n";
const RELEASES: &str = "fast,ref,revision,time\n0,1,1.1,1\n0,1,1.10,2\n0,5,1.10,4\n0,1,1.2,9\n";

fn time() -> Load {
    Load { target: Some("time".into()), ..Load::default() }
}

fn filtered(test: &str) -> Load {
    Load { filter: Some(Expr::parse(test).unwrap()), ..time() }
}

fn names(names: &[&str]) -> Vec<String> {
    names.iter().map(|&name| name.into()).collect()
}

fn load(request: &Load, model: Option<&str>, files: &[&str]) -> Result<(Data, Vec<String>)> {
    let model = model.map(|text| FeatureModel::read(text.as_bytes()).unwrap());
    let read = |(name, text): (&str, &&str)| Sheet::read(name, text.as_bytes());
    let sheets = ["a.csv", "b.csv"].into_iter().zip(files).map(read).collect::<Result<_>>()?;
    let (data, notes) = request.run(model.as_ref(), sheets)?;
    Ok((data, notes.iter().map(ToString::to_string).collect()))
}

/// The data as CSV, with options in their natural form.
fn shown(request: &Load, model: Option<&str>, files: &[&str]) -> String {
    let data = Data::from_bytes(&load(request, model, files).unwrap().0.to_bytes()).unwrap();
    let (options, target) = (data.space().options(), data.target().unwrap());
    let mut text =
        format!("{},{}\n", options.iter().map(|option| &option.name).join(","), target.name);
    for ((index, row), value) in (0..).zip(data.rows().iter()).zip(&target.values) {
        assert_eq!(data.find(row), Some(index));
        let fields = options.iter().zip(row).map(|(option, &level)| option.text(level)).join(",");
        text += &format!("{fields},{value}\n");
    }
    text
}

#[track_caller]
fn assert_refused(request: &Load, model: Option<&str>, files: &[&str], parts: &[&str]) {
    let message = load(request, model, files).unwrap_err().to_string();
    assert!(parts.iter().all(|part| message.contains(part)), "{message}");
}

#[test]
fn a_table_may_hold_either_encoding_with_or_without_a_model() {
    for (model, table) in [Some(MODEL), None].into_iter().cartesian_product([ONE_HOT, NUMERIC]) {
        assert_eq!(shown(&time(), model, &[table]), NUMERIC);
    }
    let numeric_model = Some("options: [fast, {ref: [1, 5]}]");
    assert_eq!(shown(&time(), numeric_model, &[ONE_HOT]), NUMERIC);
    let columns = |model, table| {
        let data = load(&time(), model, &[table]).unwrap().0;
        data.encoding()
            .columns(data.space(), data.rows().options())
            .into_iter()
            .map(|column| column.name)
            .join(",")
    };
    assert_eq!(columns(numeric_model, ONE_HOT), "fast,ref,ref_1,ref_5");
    assert_eq!(columns(Some(MODEL), NUMERIC), "fast,ref");
}

#[test]
fn equal_data_have_equal_bytes() {
    let bytes = |table| load(&time(), Some(MODEL), &[table]).unwrap().0.to_bytes();
    assert_eq!(
        bytes(NUMERIC),
        bytes(" TIME ;Ref;note;Fast\n3,0;1;x;yes\n2;5,0;;No\n1,5;1;y;FALSE\n")
    );
    let xml =
        "<results><row><data c='Configuration'>root,ref,ref_1</data><data c='time'>1,5</data></row>
        <row><data c='Configuration'>ref,ref_5</data><data c='time'>2</data></row>
        <row><data c='Configuration'>fa-st,ref,ref_1</data><data c='time'>3</data></row></results>";
    assert_eq!(bytes(ONE_HOT), bytes(xml));
    assert_eq!(
        shown(&Load::default(), Some(MODEL), &["ref;ref_5;2\n"]),
        "fast,ref,performance\n0,5,2\n"
    );
}

#[test]
fn odd_names_survive() {
    let table = "a-b,a and b,größe,GC Time,<$performance\n0,1,klein,2,7\n1,0,groß,4,8\n";
    let model =
        "options: {a-b: optional, a and b: optional, größe: [klein, groß], GC Time: [2, 4]}";
    let request = Load {
        target: Some("<$performance".into()),
        ..filtered("`a-b` == 1 and größe == 'groß' and not `a and b`")
    };
    for model in [Some(model), None] {
        assert_eq!(
            shown(&request, model, &[table]),
            "a-b,a and b,größe,GC Time,<$performance\n1,0,groß,4,8\n"
        );
    }
}

#[test]
fn missing_columns_are_errors() {
    assert_refused(&time(), None, &["fast,time\n"], &["a.csv: found no rows"]);
    assert_refused(
        &time(),
        Some(MODEL),
        &["fsat,ref,time\n0,1,1\n"],
        &["a.csv", "needs a column `fast`", "if `fsat` is meant"],
    );
    assert_refused(
        &time(),
        Some(MODEL),
        &["fast,ref_1,time\n0,1,1\n"],
        &["needs a column `ref_5`"],
    );
    assert_refused(
        &time(),
        Some(MODEL),
        &["fast,ref,tim\n0,1,1\n"],
        &["`target` names `time`", "did you mean `tim`"],
    );
    assert_refused(&filtered("rev == 1"), Some(MODEL), &[NUMERIC], &["`where` names `rev`"]);
    assert_refused(
        &Load { ignore: names(&["x"]), ..time() },
        None,
        &[NUMERIC],
        &["`ignore` names `x`"],
    );
    assert_refused(
        &Load { options: Some(names(&["x"])), ..time() },
        None,
        &[NUMERIC],
        &["`options` names `x`"],
    );
    assert_refused(
        &Load::default(),
        Some(MODEL),
        &["fast,ref,a,b\n0,1,1,2\n"],
        &["say with `target`", "`a`, `b`"],
    );
    let renamed = Load { rename: vec![("fsat".into(), "fast".into())], ..time() };
    assert_eq!(shown(&renamed, Some(MODEL), &[&NUMERIC.replace("fast", "fsat")]), NUMERIC);
    assert_refused(&renamed, Some(MODEL), &[NUMERIC], &["`rename` names `fsat`"]);
}

#[test]
fn bad_rows_are_errors_unless_dropped_and_then_they_are_counted() {
    let cases = [
        (
            Some(MODEL),
            NUMERIC,
            "1,5,9",
            "a.csv, line 5: the row breaks the model's rule that",
            "invalid",
        ),
        (
            Some(MODEL),
            NUMERIC,
            "0,3,9",
            "line 5, column `ref`: found `3`, but the model allows `1`, `5`",
            "invalid",
        ),
        (Some(MODEL), NUMERIC, ",1,9", "line 5, column `fast`: found nothing", "invalid"),
        (Some(MODEL), ONE_HOT, "1,0,1,1,1,9", "a second value of `ref` is on", "invalid"),
        (Some(MODEL), ONE_HOT, "1,0,1,0,0,9", "no value of `ref` is on", "invalid"),
        (Some(MODEL), ONE_HOT, "1,0,0,1,0,9", "column `ref`: `0` does not agree", "invalid"),
        (
            None,
            NUMERIC,
            "0,about 3,9",
            "column `ref`: found `about 3` where the other rows have numbers",
            "invalid",
        ),
        (None, NUMERIC, "0,1,", "line 5, column `time`: the target is empty", "missing"),
        (None, NUMERIC, "0,1,NaN", "`NaN`, which is no finite number", "missing"),
        (None, NUMERIC, "0,1,1e999", "`1e999`, which is no finite number", "missing"),
    ];
    for (model, table, row, expected, setting) in cases {
        let table = format!("{table}{row}\n");
        let dropping = |allowed: bool| Load {
            drop_invalid: (setting == "invalid") == allowed,
            drop_missing: (setting == "missing") == allowed,
            ..time()
        };
        assert_refused(
            &dropping(false),
            model,
            &[&table],
            &[expected, "1 of 4 rows", &format!("`drop: {setting}`")],
        );
        assert_eq!(shown(&dropping(true), model, &[&table]), NUMERIC);
        let notes = load(&dropping(true), model, &[&table]).unwrap().1;
        assert!(notes.iter().any(|note| note.starts_with("dropped 1 of 4 rows")), "{notes:?}");
        assert!(notes.iter().all(|note| !note.contains("a.csv")));
    }
    assert_refused(
        &time(),
        Some(MODEL),
        &["ref;ref_1;1\nfats;ref;ref_1;2\n"],
        &["line 2: `fats` is no option", "did you mean `fast`"],
    );
}

#[test]
fn repetitions_are_averaged_but_releases_are_not() {
    let repeated = format!("{NUMERIC}1,1,5\n1,1,10\n");
    assert!(shown(&time(), Some(MODEL), &[&repeated]).ends_with("0,5,2\n1,1,6\n"));
    use Duplicates::*;
    for (choice, value) in [(Mean, 4), (Median, 2), (Min, 1), (Max, 9), (First, 1), (Last, 9)] {
        let table = shown(&Load { duplicates: Some(choice), ..time() }, Some(MODEL), &[RELEASES]);
        assert_eq!(table, format!("fast,ref,time\n0,1,{value}\n0,5,4\n"));
    }
    let asks = [
        "line 2 and line 3",
        "`revision` tells them apart",
        "`where: revision == \"1.1\"`",
        "`duplicates: mean`",
    ];
    assert_refused(&time(), Some(MODEL), &[RELEASES], &asks);
    assert_refused(&Load { ignore: names(&["revision"]), ..time() }, None, &[RELEASES], &asks);
    assert_refused(&time(), None, &[RELEASES], &["`revision` may be a label"]);
    for model in [Some(MODEL), None] {
        assert_eq!(
            shown(&filtered("revision == '1.10'"), model, &[RELEASES]),
            "fast,ref,time\n0,1,2\n0,5,4\n"
        );
    }
    assert_refused(
        &filtered("revision == '2'"),
        None,
        &[RELEASES],
        &["`revision` holds `1.1`, `1.10`, `1.2`"],
    );
}

#[test]
fn a_test_on_options_restricts_the_space_too() {
    let count = |request: &Load, model, files: &[&str]| {
        load(request, model, files).unwrap().0.space().count().unwrap()
    };
    for (model, test) in [Some(MODEL), None].into_iter().cartesian_product(["ref >= 5", "ref_5"]) {
        assert_eq!(shown(&filtered(test), model, &[ONE_HOT]), "fast,ref,time\n0,5,2\n");
        assert_eq!(count(&filtered(test), model, &[ONE_HOT]), 1u32.into());
    }
    assert_eq!(
        count(&Load { target: None, ..filtered("ref == 1") }, Some(MODEL), &[]),
        2u32.into()
    );
    assert_eq!(count(&filtered("time > 2 or ref == 5"), Some(MODEL), &[NUMERIC]), 3u32.into());
    assert_eq!(
        count(&Load { only_measured: true, ..filtered("time > 2") }, Some(MODEL), &[NUMERIC]),
        1u32.into()
    );
}

#[test]
fn a_second_measurement_is_no_option_unless_it_is_named() {
    let table =
        "fast,threads,energy,time\n0,1,81.37,4\n0,auto,52.91,3\n1,1,64.02,2\n1,auto,47.55,1\n";
    assert_refused(
        &time(),
        None,
        &[table],
        &["`energy` may be a second measurement", "`options`", "`ignore`"],
    );
    let expected = "fast,threads,time\n0,1,4\n0,auto,3\n1,1,2\n1,auto,1\n";
    assert_eq!(shown(&Load { ignore: names(&["energy"]), ..time() }, None, &[table]), expected);
    assert_eq!(
        shown(&Load { options: Some(names(&["fast", "threads"])), ..time() }, None, &[table]),
        expected
    );
    assert_refused(&time(), None, &[",fast,time\n0,0,1\n1,1,2\n"], &["`column 1` may be"]);
    assert_refused(
        &time(),
        None,
        &["codec,time\nzstd,1\nZSTD,2\n"],
        &["line 3", "is spelled `zstd` in line 2"],
    );
}

#[test]
fn two_files_are_joined_on_their_key() {
    let (configurations, measurements) =
        ("id,fast,ref\n7,0,1\n8,0,5\n9,1,1\n10,1,1\n", "time,cpu,id\n3,1,9.0\n1.5,2,7\n2,3,8\n");
    for model in [Some(MODEL), None] {
        assert_eq!(shown(&time(), model, &[configurations, measurements]), NUMERIC);
        assert_eq!(shown(&time(), model, &[measurements, configurations]), NUMERIC);
    }
    let orphan = format!("{measurements}4,4,11\n");
    assert_refused(
        &time(),
        None,
        &[configurations, &orphan],
        &["b.csv, line 5, column `id`: the key `11` is not in a.csv"],
    );
    assert_refused(
        &time(),
        None,
        &[&format!("{configurations}7,1,5\n"), measurements],
        &["a.csv, line 6", "also in line 2"],
    );
    assert_refused(
        &time(),
        Some(MODEL),
        &[&configurations.replace("8,0,5", "8,0,4"), measurements],
        &["a.csv, line 3, column `ref`"],
    );
    assert_refused(
        &time(),
        None,
        &[NUMERIC, NUMERIC],
        &["each have the target", "context: {build"],
    );
}

#[test]
fn a_column_of_very_many_values_still_knows_its_repeats() {
    let rows = (0..40_000).map(|row| format!("{},{},1\n", row / 20_000, row % 20_000)).join("");
    let request = Load { options: Some(names(&["a", "n"])), ..time() };
    let (data, _) = load(&request, None, &[&format!("a,n,time\n{rows}")]).unwrap();
    assert_eq!((data.rows().len(), data.space().options()[1].levels()), (40_000, 20_000));

    let labelled = format!("a,my n,time\n{}", rows.replace(",1\n", "x,1\n"));
    let request = Load { ignore: names(&["my n"]), ..time() };
    assert_refused(&request, None, &[&labelled], &["and 19980 more", "'`my n` == \"0x\"'"]);
}

#[test]
fn notes_point_out_what_may_not_be_meant() {
    let row = |at: usize| {
        let (size, time) = (["1", "2", "auto"][at % 3], if at == 0 { -1 } else { 5 });
        format!("{size},{},{},{time}\n", ["x", "y"][at / 3 % 2], at / 6)
    };
    let table = "size,mode,rep,time\n".to_owned() + &(0..12).map(row).join("");
    let all = Load { ignore: names(&["rep"]), ..time() };
    let notes = load(&all, None, &[&table]).unwrap().1.join("\n");
    assert!(notes.contains("`auto` among numbers") && notes.contains("-1 in 1 of 12"), "{notes}");

    let fewer = Load { options: Some(names(&["size"])), ..time() };
    assert_refused(&fewer, None, &[&table], &["`mode` tells them apart", "make it an option"]);
    let combined = Load { duplicates: Some(Duplicates::Mean), ..fewer };
    assert!(load(&combined, None, &[&table]).unwrap().1.join("").ends_with("differ in `mode`"));
}

#[test]
fn repeated_rows_are_single_runs_and_rows_without_a_target_are_failures() {
    let mut rows = ["0,1,3", "1,1,", "0,5,NaN", "0,1,1", "1,1,", "0,5,7", "1,5,"];
    let request = Load { drop_missing: true, drop_invalid: true, ..time() };
    let read = |request: &Load, rows: &[&str]| {
        let table = format!("fast,ref,time\n{}", rows.join("\n"));
        load(request, Some(MODEL), &[&table]).unwrap().0
    };
    let data = read(&request, &rows);
    let runs = data.runs().unwrap();
    assert_eq!((&runs.rows, &runs.properties[0].values), (&vec![0, 0, 1], &vec![1.0, 3.0, 7.0]));
    let failed = data.failures().iter().map(|failure| &failure.configuration);
    assert_eq!(failed.collect_vec(), [&[1, 0]]);
    rows.reverse();
    assert_eq!(read(&request, &rows).to_bytes(), data.to_bytes());

    assert!(read(&Load { duplicates: Some(Duplicates::Last), ..request }, &rows).runs().is_none());
    assert!(load(&time(), None, &[NUMERIC]).unwrap().0.details().is_none());
}
