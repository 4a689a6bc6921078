//! `knobwise init`, and the studies that it writes.

use crate::support::{STUDY, Sandbox};

#[test]
fn init_overwrites_nothing() {
    let sandbox = Sandbox::new();
    sandbox
        .write("zstd.yaml", "mine")
        .knobwise(&["init"])
        .exits(2)
        .says("zstd.yaml exists already");
    assert!(sandbox.read("zstd.yaml") == "mine" && !sandbox.path("study.yaml").exists());
}

#[test]
fn the_measuring_study_is_sound_once_its_input_is_made() {
    let sandbox = Sandbox::new();
    sandbox.knobwise(&["init"]).succeeds();
    sandbox.knobwise(&["run", "input.yaml"]).succeeds();
    sandbox.knobwise(&["plan", "measure.yaml"]).succeeds().prints("zstd -{level}");
}

#[test]
fn the_research_study_runs_as_written() {
    let sandbox = Sandbox::new();
    sandbox
        .knobwise(&["init", "--template", "research"])
        .succeeds()
        .prints("next: knobwise run study.yaml");
    sandbox.run(&[]);
    assert_eq!(sandbox.show("data").len(), 864);
    assert_eq!(
        sandbox.tables("results/zstd").into_keys().collect::<Vec<_>>(),
        ["encodings.csv", "samplers.csv"]
    );
    assert_eq!(sandbox.ran(&[]), "");
}

fn started(template: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.knobwise(&["init", "--template", template]).succeeds();
    sandbox
}

#[test]
fn the_first_study_says_which_options_matter_and_what_to_set() {
    let sandbox = started("explore");
    let run = sandbox.knobwise(&["run", STUDY]).succeeds();
    run.prints("have an effect on `output_size`")
        .prints("For the lowest `output_size`, set `level=");
    // Scripts of the first release name these steps.
    sandbox.knobwise(&["why", STUDY, "error", "--where", "mape < 100"]).succeeds();
    assert_eq!(sandbox.ran(&["--set", "forest.trees=20"]), "forest 1, error 1");
}

#[test]
fn the_study_of_a_command_beats_its_baseline() {
    let run = started("optimize").knobwise(&["run", STUDY, "--set", "trials.budget=8"]);
    run.succeeds().prints("better than the baseline");
}

#[test]
fn the_study_of_two_builds_fails_the_slower_one() {
    let run = started("compare").knobwise(&["run", STUDY, "--set", "builds=[new, old]"]);
    run.exits(3).prints("where cache == 1 and level >= 3");
}
