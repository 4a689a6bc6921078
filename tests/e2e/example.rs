//! `knobwise init`, and the studies that it writes.

use crate::support::Sandbox;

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
fn the_first_study_runs_as_written() {
    let sandbox = Sandbox::new();
    sandbox.knobwise(&["init"]).succeeds().prints("next: knobwise run study.yaml");
    sandbox.run(&[]);
    assert_eq!(sandbox.show("data").len(), 864);
    assert_eq!(
        sandbox.tables("results/zstd").into_keys().collect::<Vec<_>>(),
        ["encodings.csv", "samplers.csv"]
    );
    assert_eq!(sandbox.ran(&[]), "");
}
