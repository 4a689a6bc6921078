//! What `measure` does around a run: builds, set-up, filled files, contexts and parsed values.

use itertools::Itertools;
use serde_json::json;

use crate::support::{STUDY, Sandbox, number};

fn study(parameters: &str) -> Sandbox {
    let sandbox = Sandbox::with_study(&format!(
        "steps:
  space: {{stage: load, model: {{options: {{level: [1, 2], n: [3, 4, 5]}}}}}}
  measured:
    stage: measure
    from: space
    {}",
        parameters.lines().map(str::trim).join("\n    ")
    ));
    sandbox.write("log", "");
    sandbox
}

/// The lines that the programs have logged since the last call.
fn log(sandbox: &Sandbox) -> Vec<String> {
    let log = sandbox.read("log");
    sandbox.write("log", "");
    log.lines().map(Into::into).collect()
}

#[test]
fn each_distinct_build_is_made_once_and_only_if_a_run_needs_it() {
    let sandbox = study(
        r#"build: [sh, -c, 'echo build >> log; head -c $${{0}}0 /dev/zero > $$1', "{level}", "{built}/prog"]
        command: [sh, -c, 'echo "[info]"; echo "{{\"m\": {{\"n\": $$0}}}}"', "{n}"]
        parse: {size: {size_of: "{built}/prog"}, echoed: {json: /m/n}}
        repeat: 2"#,
    );
    sandbox.knobwise(&["plan", STUDY]).succeeds().prints("makes 12 runs and 2 builds");
    sandbox.run(&[]);
    assert_eq!(log(&sandbox).len(), 2);
    for row in sandbox.show("measured") {
        assert_eq!(number(&row, "size"), 10.0 * number(&row, "level"));
        assert_eq!(number(&row, "echoed"), number(&row, "n"));
    }
    sandbox.run(&["--set", "measured.target=size"]);
    assert!(log(&sandbox).is_empty());
    sandbox.edit(STUDY, "[1, 2]", "[1, 2, 3]");
    sandbox.knobwise(&["plan", STUDY]).succeeds().prints("makes 6 runs and 1 build\n");
}

#[test]
fn a_build_that_fails_is_the_failure_of_its_configurations() {
    let sandbox = study(
        "build: [sh, -c, 'echo >> log; echo no such flag >&2; exit $$(($$0 - 1))', '{level}']
        command: [echo, '{n}']",
    );
    sandbox.knobwise(&["run", STUDY]).succeeds().says("3 of 6 configurations failed");
    let row = &sandbox.show("measured")[5];
    assert_eq!(
        [&row["failure"], &row["error_output"]],
        ["`build` failed: exit status 1", "no such flag"]
    );
    assert_eq!(log(&sandbox).len(), 2);
}

#[test]
fn set_up_and_clean_up_are_untimed_and_a_server_lives_for_one_run() {
    let sandbox = study(
        "setup: [sh, -c, 'sleep 600 & echo $$! > $$0/id; echo setup >> log', '{scratch}']
        command: [sh, -c, 'kill -0 $$(cat $$0/id) && echo run >> log', '{scratch}', '{level}{n}']
        cleanup: [sh, -c, 'cat $$0/id >> ids; echo cleanup >> log; head -c 99 /dev/zero', '{scratch}']
        repeat: 1",
    );
    sandbox.run(&[]);
    assert_eq!(log(&sandbox), ["setup", "run", "cleanup"].repeat(6));
    assert!(sandbox.show("measured").iter().all(|row| number(row, "output_size") == 0.0));
    let is_alive = |id| std::path::Path::new("/proc").join(id).exists();
    assert!(!sandbox.read("ids").lines().any(is_alive));
}

#[test]
fn a_template_is_filled_for_each_run_and_an_edit_measures_again() {
    let sandbox = study(
        r"templates: {settings: app.conf}
        command: [sh, -c, 'basename $$0 >> log; cat $$0', '{settings}']
        parse: {seen: '^\{n = (\d+)'}
        repeat: 1",
    );
    sandbox.write("app.conf", "level = {level}\n{{n = {n}}}\n").run(&[]);
    assert_eq!(log(&sandbox), ["app.conf"; 6]);
    assert!(sandbox.show("measured").iter().all(|row| number(row, "seen") == number(row, "n")));
    sandbox.edit("app.conf", "level =", "level :").run(&[]);
    assert_eq!(log(&sandbox).len(), 6);
    sandbox.edit("app.conf", "{n}", "{m}");
    sandbox.knobwise(&["check", STUDY]).exits(2).says("app.conf, line 2: unknown name `{m}`");
}

#[test]
fn contexts_and_swept_cells_share_their_rounds() {
    for varied in ["context: {build: [B, A]}", "sweep: {build: [B, A]}"] {
        let hole = if varied.starts_with("sweep") { "$build" } else { "'{build}'" };
        let sandbox = study(&format!(
            "command: [sh, -c, 'echo $$0 $$1 >> log', {hole}, '{{level}}{{n}}']\nrepeat: 4\n{varied}"
        ));
        sandbox.knobwise(&["plan", STUDY]).succeeds().prints("makes 48 runs\n");
        sandbox.run(&["--jobs", "3"]);
        let log = log(&sandbox);
        assert!(
            log.len() == 48 && log.chunks(12).all(|round| round.iter().all_unique()),
            "{log:?}"
        );
        assert!(log.iter().map(|line| &line[..1]).dedup().count() > 12, "{log:?}");
    }
}

#[test]
fn context_values_keep_their_order_and_a_new_one_alone_is_measured() {
    let sandbox = study(
        "command: [sh, -c, 'echo >> log', '{level}{n}{load}']\nrepeat: 1\ncontext: {load: [small, large]}",
    );
    sandbox.run(&[]);
    let loads =
        sandbox.show("measured").iter().take(3).map(|row| row["load"].clone()).collect_vec();
    assert_eq!(json!(loads), json!(["small", "large", "small"]));
    log(&sandbox);
    sandbox.edit(STUDY, "large]", "large, huge]").run(&[]);
    assert_eq!(log(&sandbox).len(), 6);
    sandbox
        .edit(STUDY, "{load: [", "{n: [")
        .knobwise(&["check", STUDY])
        .exits(2)
        .says("is an option already");
}
