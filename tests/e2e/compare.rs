//! `compare`, and the rules that `discover` finds in it.

use itertools::{Itertools, iproduct};
use knobwise_numeric::Random;
use serde_json::json;

use crate::support::{STUDY, Sandbox, number, repository, shared};

/// Three runs with 4% noise of 64 configurations in each release. `factor` gets the release's
/// position, `cache`, `level` and `codec`.
pub fn runs(releases: &[&str], seed: u64, factor: impl Fn(usize, u32, u32, &str) -> f64) -> String {
    let mut random = Random::new(seed, "runs");
    let codecs = ["lz4", "xz", "zip", "zstd"];
    let rows = iproduct!(releases.iter().enumerate(), 0..2, 1..=8, codecs, 0..3).map(
        |((at, release), cache, level, codec, _)| {
            let time = f64::from(level + 3 * cache) * codec.len() as f64;
            let time = time * factor(at, cache, level, codec) * (1.0 + 0.04 * random.normal());
            format!("{release},{cache},{level},{codec},{time}\n")
        },
    );
    format!("release,cache,level,codec,time\n{}", rows.collect::<String>())
}

/// An eighth of the configurations is slower from the second release on.
pub fn slower(at: usize, cache: u32, level: u32, _: &str) -> f64 {
    if at > 0 && cache == 1 && level >= 7 { 1.2 } else { 1.0 }
}

pub fn releases(table: &str, steps: &str) -> Sandbox {
    let load = "{stage: load, measurements: runs.csv, context: release, target: time}";
    let sandbox = Sandbox::with_study(&format!("steps:\n  data: {load}\n{steps}"));
    sandbox.write("runs.csv", table);
    sandbox
}

const EXPLAINED: &str = "  changes: {stage: compare, from: data, along: release}
  where: {stage: discover, from: changes}
";

#[test]
fn each_release_is_compared_with_the_one_before_or_with_a_chosen_one() {
    let sandbox = releases(
        "release,n,time,time_sd
1.9,1,10,1\n1.9,2,20,1\n1.9,3,30,1\n1.9,4,40,1
1.10,1,25,1\n1.10,2,16,1\n1.10,3,35,3\n1.10,5,50,1
1.2,1,50,1\n1.2,2,32,1\n",
        "  changes: {stage: compare, from: data}
  since: {stage: compare, from: data, against: '1.10'}
  each: {stage: compare, from: data, per: configuration}",
    );
    sandbox.knobwise(&["run", STUDY]).succeeds().says("not measured again: 1 configuration");
    let pairs = |step| {
        let rows = sandbox.show(step).into_iter();
        json!(
            rows.map(|row| json!([row["before"], row["after"], row["configurations"]]))
                .collect_vec()
        )
    };
    assert_eq!(pairs("changes"), json!([["1.9", "1.10", 3], ["1.10", "1.2", 2]]));
    assert_eq!(pairs("since"), json!([["1.10", "1.9", 3], ["1.10", "1.2", 2]]));
    let first = &sandbox.show("changes")[0];
    let change = 100.0 * ((2.5 * 0.8 * 35.0 / 30.0_f64).cbrt() - 1.0);
    let third = 1.0 / 3.0;
    for (name, value) in [
        ("change", change),
        ("higher", 100.0 * third),
        ("lower", 100.0 * third),
        ("kendall_tau", third),
    ] {
        assert!((number(first, name) - value).abs() < 1e-9, "{name} in {first}");
    }
    let each = sandbox.show("each");
    let directions = each.iter().map(|row| row["direction"].as_str().unwrap()).join(" ");
    assert_eq!(directions, "higher lower same higher higher");
    assert_eq!(
        ["n", "time_before", "time_after"].map(|it| number(&each[1], it)),
        [2.0, 20.0, 16.0]
    );
}

#[test]
fn a_regression_is_named_drawn_and_reported() {
    let sandbox = releases(&runs(&["a", "b", "c"], 0, slower), EXPLAINED);
    sandbox
        .knobwise(&["run", STUDY])
        .succeeds()
        .prints(") where cache == 1 and level >= 7 (8 of 64 configurations)")
        .prints("release b → c: time ")
        .prints("no rule stands out from the noise");
    let [rule] = &sandbox.show("where")[..] else { panic!("one rule is planted") };
    assert!(number(rule, "low") < 20.0 && 20.0 < number(rule, "high"), "{rule}");
    let report = sandbox.read("results/study/report.html");
    assert!(report.contains("where cache == 1 and level &gt;= 7"));

    sandbox.edit(STUDY, "  where:", "  picture: {stage: plot, from: changes}\n  where:");
    assert_eq!(sandbox.ran(&[]), "picture 1");
    let picture = sandbox.read("results/study/picture.svg");
    assert!(picture.contains("a → b") && picture.contains("level=8"));
    assert!(picture.contains("cache") && !picture.contains("cache="));
}

#[test]
fn of_a_long_history_each_pair_is_told_by_its_extremes() {
    let names = (0..9).map(|at| format!("r{at}")).collect_vec();
    let factor = |at, _, level: u32, _: &str| {
        [1.5, 1.25, 1.0, 0.8_f64][level as usize % 4].powi(at as i32 % 2)
    };
    let sandbox =
        releases(&runs(&names.iter().map(String::as_str).collect_vec(), 0, factor), EXPLAINED);
    let run = sandbox.run(&[]);
    let told = run["statements"].as_array().unwrap().iter().find(|it| it["step"] == "where");
    let lines = told.unwrap()["lines"].as_array().unwrap();
    assert!(sandbox.show("where").len() > 20 && lines.len() == 1 + 2 * 8, "{lines:#?}");
    assert!(lines[16].as_str().unwrap().starts_with("release r7 → r8: time -3"), "{lines:#?}");
}

#[test]
fn planted_rules_are_named_exactly_and_equal_releases_have_none() {
    let sandbox = Sandbox::with_study(&format!(
        "steps:
  data: {{stage: load, sweep: {{trial: {{first: 0, last: 99}}}}, measurements: $trial.csv, context: release, target: time}}
{EXPLAINED}"
    ));
    for trial in 0..100 {
        sandbox.write(&format!("{trial}.csv"), runs(&["a", "b", "c"], trial, slower));
    }
    sandbox.run(&[]);
    let (changed, equal): (Vec<_>, Vec<_>) =
        sandbox.show("where").into_iter().partition(|row| row["after"] == "b");
    let alone =
        changed.chunk_by(|a, b| a["data.trial"] == b["data.trial"]).filter(|it| it.len() == 1);
    let exact =
        alone.flatten().filter(|row| row["rule"] == "cache == 1 and level >= 7").collect_vec();
    let held = exact.iter().filter(|row| number(row, "low") < 20.0 && 20.0 < number(row, "high"));
    let counts = (exact.len(), held.count(), equal.len());
    assert!(counts.0 >= 95 && counts.1 >= 90 && counts.2 <= 5, "{counts:?}");
}

#[test]
fn another_context_can_be_part_of_a_rule() {
    let factor =
        |at, cache, _, codec: &str| if (at, cache, codec) == (1, 0, "xz") { 1.3 } else { 1.0 };
    let sandbox = releases(&runs(&["a", "b"], 0, factor), EXPLAINED);
    sandbox.edit(STUDY, "context: release", "context: [codec, release]").run(&[]);
    assert_eq!(sandbox.show("where")[0]["rule"], "cache == 0 and codec == \"xz\"");
    sandbox.edit(STUDY, ", along: release", "");
    sandbox.knobwise(&["run", STUDY]).exits(1).says("choose one with `along`");
}

/// Also where it speaks of an inactive option, a text or an odd name.
#[test]
fn a_rule_selects_its_configurations_from_the_table() {
    let settings = [("off", ""), ("wal", "1"), ("wal", "2"), ("wal", "3"), ("a b", "")];
    for changed in [&[0, 4][..], &[0, 1, 4], &[2], &[1, 2], &[0, 1, 2, 3], &[1, 2, 3], &[0, 3, 4]] {
        let rows = iproduct!(["a", "b"], settings.iter().enumerate(), -2..2).map(
            |(release, (at, (mode, pages)), n)| {
                let is_slow = release == "b" && changed.contains(&at) && n < 1;
                format!("{release},{mode},{pages},{n},{}\n", if is_slow { 20 } else { 10 })
            },
        );
        let sandbox = releases(
            &format!("release,mode,wal pages,n,time\n{}", rows.collect::<String>()),
            "  changes: {stage: compare, from: data, threshold: 1, per: configuration}
  where: {stage: discover, from: changes}",
        );
        sandbox.run(&[]);
        let mut named = Vec::new();
        for rule in sandbox.show("where") {
            let condition = format!("--where={}", rule["rule"].as_str().unwrap());
            let rows =
                sandbox.knobwise(&["show", STUDY, "changes", "--json", &condition]).succeeds();
            let rows = rows.json().as_array().unwrap().clone();
            assert_eq!(rule["size"], rows.len(), "{rule}");
            named.extend(rows.into_iter().filter(|row| row["direction"] == "higher"));
        }
        assert_eq!(named.iter().unique().count(), 3 * changed.len(), "{changed:?}");
    }
}

#[test]
fn what_cannot_be_compared_is_refused_with_a_cure() {
    let table = "release,n,time\na,1,5\na,2,6\nb,1,7\nb,2,8\n";
    for (table, more, error) in [
        (table, "", "give a `threshold` in percent"),
        (table, "along: n", "`n` is an option, and no context"),
        (table, "along: relase", "did you mean `release`?"),
        (table, "against: c", "`release` is never `c`"),
        (&table.replace("b,1,7\nb,2,8\n", ""), "", "has only the value `a`"),
        (&table.replace('7', "0"), "threshold: 5", "needs values above zero"),
    ] {
        let step = format!("  changes: {{stage: compare, from: data, {more}}}");
        releases(table, &step).knobwise(&["run", STUDY]).exits(1).says(error);
    }
}

#[test]
#[ignore = "needs ../shared"]
fn the_published_shares_of_changed_configurations_are_reproduced() {
    let study = std::fs::read_to_string(repository("specs/studies/releases.yaml")).unwrap();
    let sandbox = Sandbox::with_study(&study);
    let root = format!("root={}", shared("data/evolution").display());
    let expected = std::fs::read_to_string(shared("expected/release-changes.csv")).unwrap();
    let expected = expected.lines().skip(1).map(|line| line.split(',').collect_vec()).collect_vec();
    assert_eq!(expected.len(), 25);
    for rows in expected.chunk_by(|a, b| a[0] == b[0]) {
        let set = ["--set", &root, "--set", &format!("system={}", rows[0][0])];
        sandbox.run(&[&["changes"], &set[..]].concat());
        let ours = sandbox.read("results/study/changes.csv");
        for row in rows {
            let start = format!("{},", row[1..4].join(","));
            let found = ours.lines().find(|line| line.starts_with(&start));
            let found = found.unwrap_or_else(|| panic!("{row:?}")).split(',').collect_vec();
            for (ours, theirs) in [(found[4], row[6]), (found[3], row[7])] {
                let [ours, theirs] = [ours, theirs].map(|text| text.parse::<f64>().unwrap());
                assert!((ours - theirs).abs() < 0.005_001, "{row:?}: {found:?}");
            }
        }
    }
}
