//! The ready studies that repeat published work, with few seeds.

use std::ops::Range;

use crate::support::{STUDY, Sandbox, number, repository, shared};

/// The study without its text from one marker up to another.
fn ready_study(name: &str, left_out: Range<&str>) -> Sandbox {
    let mut text = std::fs::read_to_string(repository("specs/studies").join(name)).unwrap();
    text.replace_range(text.find(left_out.start).unwrap()..text.find(left_out.end).unwrap(), "");
    Sandbox::with_study(&text.replace("root: data", &format!("root: {}", shared("data").display())))
}

#[test]
#[ignore = "needs ../shared"]
fn the_study_of_distance_based_sampling_stands_beside_the_published_errors() {
    let large_systems = "      - {system: JavaGC".."    model: $root";
    let sandbox = ready_study("distance-based-sampling.yaml", large_systems);
    sandbox.edit(STUDY, "last_seed: 99", "last_seed: 1").run(&[]);
    assert_eq!(sandbox.show("both").len(), 6 * 3 * 6);
    let main = sandbox.read("results/study/main.tex");
    assert_eq!(main.matches("t=1 & t=2 & t=3").count(), 6, "{main}");
    let gaps = sandbox.show("conclusions");
    let solver = gaps.iter().find(|row| row["drawn.strategy"] == "solvBased").unwrap();
    assert!(number(solver, "gap_mean") > 0.0, "{gaps:#?}");
}

#[test]
#[ignore = "needs ../shared"]
fn the_study_of_encodings_ranks_each_variant_and_each_kind_of_system() {
    let sandbox = ready_study("encodings.yaml", "      - {name: 7z".."      - name: OpenVPN");
    let text = sandbox.read(STUDY);
    let others = text.find("      - name: PostgreSQL").unwrap()..text.find("  # Random").unwrap();
    let synthetic = "      - {method: built-in, name: dataset-4, target: bell}\n";
    sandbox.edit(STUDY, &text[others], synthetic);
    sandbox.edit(STUDY, "Performance, Performance-, GC Time, ", "");
    sandbox.write("scikit-learn/learn.py", "");
    for last in ["sample_seed: 4", "tuning_seed: 7", "forest_seed: 7"] {
        sandbox.edit(STUDY, last, &last.replace(['4', '7'], "0"));
    }
    sandbox.run(&["error_ranking", "conclusions", "by_variant", "by_system", "by_strategy"]);
    let systems = sandbox.show("by_system");
    assert_eq!(systems.len(), 2);
    assert_eq!([&systems[0]["origin"], &systems[1]["origin"]], ["real", "synthetic"]);
    assert_eq!(sandbox.show("by_variant").len(), 4 * 3);
    sandbox.run(&["by_size", "by_settings"]);
    assert!(["by_size", "by_settings"].iter().all(|step| sandbox.show(step).len() == 1));
}
