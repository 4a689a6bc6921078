//! Sweeps over the values of a column, and steps that follow another's sweep.

use crate::support::{STUDY, Sandbox};

const TWO_LOADS: &str = r#"
steps:
  old:
    stage: load
    measurements: ${new.system}.csv
    where: site != "${new.site}"
    context: site
    target: time
  new:
    stage: load
    measurements: ${system}.csv
    where: site == "$site"
    ignore: site
    target: time
    sweep: {system: [a, b], site: {each: site, in: "${system}.csv"}}
"#;

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::with_study(TWO_LOADS);
    sandbox.write("a.csv", "x,site,time\n1,3.10,1\n1,3.1,2\n1,007,3\n");
    sandbox.write("b.csv", "x,site,time\n1,C:\\tmp,4\n1,\"5\"\" $disk\",5\n");
    sandbox
}

#[test]
fn each_value_keeps_its_spelling_and_each_file_has_its_own() {
    let sandbox = sandbox();
    sandbox.knobwise(&["check", STUDY]).succeeds();
    sandbox.knobwise(&["plan", STUDY]).succeeds();
    assert_eq!(sandbox.ran(&[]), "new 5, old 5");
    let expected = "new.site,new.system,x,time
3.10,a,1,1.0\n3.1,a,1,2.0\n007,a,1,3.0\nC:\\tmp,b,1,4.0\n\"5\"\" $disk\",b,1,5.0\n";
    assert_eq!(sandbox.read("results/study/new.csv"), expected);
    let old = sandbox.show("old");
    assert_eq!(old.len(), 3 * 2 + 2);
    assert!(old.iter().all(|row| row["site"] != row["new.site"]), "{old:?}");
}

#[test]
fn the_cells_follow_the_file_even_if_no_step_reads_it() {
    let sandbox = Sandbox::with_study(
        "steps:
  space: {stage: load, model: {options: [a, b, c]}}
  drawn: {stage: sample, from: space, sweep: {size: [1, {each: rows, in: sizes.csv}]}}",
    );
    sandbox.write("sizes.csv", "name,rows\np,4\nq,2\nr,4\n");
    assert_eq!(sandbox.ran(&[]), "space 1, drawn 3");
    sandbox.write("sizes.csv", "name,rows\np,4\nq,2\nr,5\n");
    assert_eq!(sandbox.ran(&[]), "drawn 1");
    sandbox.knobwise(&["cache", "export", STUDY, "all.tar.gz"]).succeeds();
    let elsewhere = Sandbox::new();
    let archive = sandbox.path("all.tar.gz");
    elsewhere.knobwise(&["cache", "import", archive.to_str().unwrap()]).succeeds();
    assert_eq!(elsewhere.ran(&[]), "");
}

#[test]
fn slips_point_into_the_study() {
    for (from, to, cause) in [
        ("each: site", "each: sight", "a.csv: `each` names `sight`, but there is no such column"),
        ("in: \"${system}", "in: \"x${system}", "cannot read"),
        (", in: \"${system}.csv\"", "", "add `in: FILE`"),
        ("${new.system}", "${nwe.system}", "unknown step `nwe`"),
        ("site == \"$site\"", "site == \"${old.site}\"", "in a circle"),
    ] {
        sandbox().edit(STUDY, from, to).knobwise(&["check", STUDY]).says(cause).says("study.yaml:");
    }
}
