//! Which cells run after an edit.

use std::fs::{self, File};
use std::time::SystemTime;

use knobwise_numeric::Random;

use crate::support::{STUDY, Sandbox};
use crate::toy::{self, TOY_STUDY};

#[test]
fn a_repeat_runs_nothing_and_rewrites_nothing() {
    let sandbox = toy::with_times(TOY_STUDY);
    assert_eq!(sandbox.run(&[])["failed"], 0);
    let written =
        |name| sandbox.path("results/study").join(name).metadata().unwrap().modified().unwrap();
    let before = written("error.csv");
    let repeat = sandbox.run(&[]);
    assert_eq!((&repeat["ran"], &repeat["cached"]), (&0.into(), &27.into()));
    assert_eq!(written("error.csv"), before);
}

#[test]
fn other_spellings_of_the_study_run_nothing() {
    let sandbox = toy::finished();
    let tables = sandbox.tables("results/study");
    let data = "  data: {stage: load, measurements: times.csv, target: time}\n";
    for (from, to) in [
        ("steps:\n", "# A comment.\nsteps: # Another.\n\n"),
        (
            "      method: [random, distance]\n      seed: [0, 1]\n",
            "      seed: {first: 0, last: 1}\n      method: [random, distance]\n",
        ),
        ("method: random-forest, trees: 5", "trees: 5.0, seed: 0, method: 'random-forest'"),
        ("{stage: score, from: forest}", "{from: [forest], test: rest, stage: score}"),
        (", threshold: 0.9", ""),
        ("compare: drawn.method", "compare: [drawn.method]"),
        (data, ""),
    ] {
        sandbox.edit(STUDY, from, to);
        if from == data {
            sandbox.write(STUDY, sandbox.read(STUDY) + data);
        }
        assert_eq!(sandbox.ran(&[]), "", "after `{to}`");
    }
    assert_eq!(sandbox.tables("results/study"), tables);
}

#[test]
fn moving_touching_and_renaming_files_runs_nothing() {
    let (old, new) = (toy::finished(), Sandbox::new());
    for name in [STUDY, ".knobwise"] {
        fs::rename(old.path(name), new.path(name)).unwrap();
    }
    new.write("data/renamed.csv", old.read("times.csv")).edit(
        STUDY,
        "times.csv",
        "data/renamed.csv",
    );
    File::open(new.path("data/renamed.csv")).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
    assert_eq!(new.ran(&[]), "");
}

#[test]
fn an_edit_reruns_only_what_it_touches_and_undoing_it_nothing() {
    let sandbox = toy::finished();
    let tables = sandbox.tables("results/study");
    sandbox.edit(STUDY, "trees: 5", "trees: 6");
    assert_eq!(sandbox.ran(&[]), "forest 4, error 4");
    sandbox.edit(STUDY, "threshold: 0.9", "threshold: 0.01");
    let ran = sandbox.ran(&[]);
    assert!(
        ran.starts_with("agreement ")
            && ran.ends_with(", ranking 1")
            && ran.matches(',').count() == 1,
        "{ran}"
    );
    sandbox.write(STUDY, TOY_STUDY);
    assert_eq!(sandbox.ran(&[]), "");
    assert_eq!(sandbox.tables("results/study"), tables);
}

#[test]
fn a_grown_sweep_runs_only_its_new_cells() {
    let sandbox = toy::finished();
    let before = sandbox.show("error");
    sandbox.edit(STUDY, "seed: [0, 1]", "seed: [2, 0, 1]");
    assert_eq!(
        crate::support::ran(&sandbox.knobwise(&["run", STUDY, "error", "--json"]).json()),
        "drawn 2, forest 2, error 2"
    );
    let mut after = sandbox.show("error");
    after.retain(|row| row["drawn.seed"] != 2);
    assert_eq!(after, before);
    // The ranking of the smaller sweep would now be stale.
    assert!(!sandbox.path("results/study/ranking.csv").exists());
}

#[test]
fn one_changed_digit_is_noticed() {
    let sandbox = toy::finished();
    let modified = sandbox.path("times.csv").metadata().unwrap().modified().unwrap();
    let before = sandbox.show("error");
    sandbox.edit("times.csv", "100.5", "900.5");
    File::open(sandbox.path("times.csv")).unwrap().set_modified(modified).unwrap();
    assert!(sandbox.ran(&[]).starts_with("data 1, whole 1, drawn 4, forest 4, error 4"));
    assert_ne!(sandbox.show("error"), before);
}

#[test]
fn a_rerun_stops_where_a_result_is_the_same() {
    let sandbox = toy::finished();
    sandbox.edit("times.csv", "100.5", "100.50");
    assert_eq!(sandbox.ran(&[]), "data 1");
    assert_eq!(sandbox.ran(&["--set", "share=64"]), "drawn 4");
}

#[test]
fn equal_cells_are_computed_once() {
    let sandbox = toy::many_cells(20);
    sandbox.edit(STUDY, "size: 30, sweep: {method: [random, distance]", "sweep: {method: [all]");
    sandbox.edit(STUDY, "from: forest}", "from: forest, test: all}");
    assert_eq!(sandbox.ran(&["--jobs", "8"]), "data 1, drawn 1, forest 1, error 1, ranking 1");
}

#[test]
fn after_any_edits_a_warm_run_equals_a_cold_one() {
    let choices: [(&str, &[&str]); 7] = [
        ("50%", &["50%", "64", "20", "5n"]),
        (
            "[random, distance]",
            &["[random, distance]", "[distance, random]", "[random, diversified-distance]"],
        ),
        ("[0, 1]", &["[0, 1]", "[1, 0, 2]", "[1, 5]"]),
        (
            "trees: 5",
            &[
                "trees: 5",
                "trees: 9",
                "trees: 5, max_depth: 2",
                "sweep: {trees: [5, 9], max_depth: [2, 4]}",
            ],
        ),
        ("threshold: 0.9", &["threshold: 0.9", "threshold: 0.5"]),
        ("target: time", &["target: time", "target: time, where: level < 8"]),
        ("100.5", &["100.5", "170.5"]),
    ];
    let (sandbox, mut random) = (Sandbox::new(), Random::new(1, "edits"));
    let mut chosen = [0; 7];
    for round in 0..16 {
        let edited = random.below(choices.len());
        chosen[edited] = (chosen[edited] + 1 + random.below(choices[edited].1.len() - 1))
            % choices[edited].1.len();
        let apply = |text: String| {
            choices
                .iter()
                .zip(chosen)
                .fold(text, |text, ((from, to), at)| text.replacen(from, to[at], 1))
        };
        sandbox.write(STUDY, apply(TOY_STUDY.to_owned())).write("times.csv", apply(toy::times()));
        let (warm_jobs, cold_jobs) = if round % 2 == 0 { ("1", "8") } else { ("8", "1") };
        sandbox.run(&["--jobs", warm_jobs]);
        let cold = format!("cold-{round}");
        sandbox.run(&["--jobs", cold_jobs, "--cache", &cold, "--out", "cold"]);
        assert_eq!(sandbox.files("results/study"), sandbox.files("cold"), "round {round}");
        let pairs = |cache: &str| {
            sandbox
                .knobwise(&["show", STUDY, "pairs", "--format", "csv", "--cache", cache])
                .succeeds()
                .stdout
        };
        assert_eq!(pairs(".knobwise"), pairs(&cold), "round {round}");
        fs::remove_dir_all(sandbox.path("cold")).unwrap();
    }
}
