//! The first study of each thesis, as written.

use crate::support::{Sandbox, ran, shared};

fn ranking_of(study: &str) -> String {
    let sandbox = Sandbox::new();
    let study = shared("studies").join(study);
    let run = || {
        sandbox
            .knobwise(&[
                "run",
                study.to_str().unwrap(),
                "--cache",
                "cache",
                "--out",
                "out",
                "--json",
            ])
            .succeeds()
            .json()
    };
    assert_eq!(run()["failed"], 0);
    assert_eq!(ran(&run()), "");
    sandbox.read("out/ranking.csv")
}

#[test]
#[ignore = "needs ../shared"]
fn subgroups_are_ranked_for_each_system_and_size() {
    let ranking = ranking_of("first-subgroups.yaml");
    assert!(ranking.starts_with("data.system,drawn.size,drawn.method,n,mean,group,rank,score\n"));
    assert_eq!(ranking.lines().count(), 1 + 4 * 2 * 3);
}

#[test]
#[ignore = "needs ../shared"]
fn encodings_are_ranked_for_each_system() {
    let ranking = ranking_of("first-encodings.yaml");
    assert!(
        ranking
            .starts_with("data.system,space.encoding,features.encoding,n,mean,group,rank,score\n")
    );
    assert_eq!(ranking.lines().count(), 1 + 3 * 2 * 2);
}
