//! `cache ls`, `verify`, `gc`, `export` and `import`.

use std::fs;

use knobwise_cache::{Access, Cache, Record};

use crate::support::{STUDY, Sandbox, ran};
use crate::toy;

#[test]
fn gc_keeps_the_last_run_and_other_peoples_files() {
    let sandbox = toy::finished();
    sandbox.edit(STUDY, "trees: 5", "trees: 6").run(&["error"]);
    let foreign = [".knobwise/notes.txt", ".knobwise/format-1/packs/mine.blobs"];
    foreign.iter().for_each(|name| _ = sandbox.write(name, "mine"));
    let list = || sandbox.knobwise(&["cache", "ls", STUDY, "--json"]).succeeds().json();
    let before = list();
    assert_eq!([&before["runs"][1]["run"], &before["runs"][1]["ran"]], [2, 8]);

    let planned = sandbox.knobwise(&["cache", "gc", "--dry-run", "--json"]).succeeds().json();
    assert_eq!(list(), before);
    assert_eq!(sandbox.knobwise(&["cache", "gc", "--json"]).succeeds().json(), planned);
    assert_eq!(
        [&list()["results"], &list()["bytes"]],
        [&planned["kept_results"], &planned["kept_bytes"]]
    );
    assert_eq!(foreign.map(|name| sandbox.read(name)), ["mine"; 2]);
    assert_eq!(sandbox.ran(&[]), "");
    assert_eq!(sandbox.ran(&["--set", "forest.trees=5"]), "forest 4, error 4");
}

#[test]
fn verify_names_what_rests_on_a_damaged_entry() {
    let sandbox = toy::finished();
    let packs = ".knobwise/format-1/packs";
    let (name, mut bytes) =
        sandbox.files(packs).into_iter().find(|(name, _)| name.ends_with("blobs")).unwrap();
    let sample = bytes.windows(9).position(|window| window == b"dataset\0\x01").unwrap();
    bytes[sample + 12] ^= 1;
    sandbox.write(&format!("{packs}/{name}"), bytes);
    sandbox.knobwise(&["show", STUDY, "drawn"]).exits(1).says("run the study to recompute it");
    let verified = sandbox
        .knobwise(&["cache", "verify"])
        .exits(1)
        .prints("lost: 1 cell of step drawn of study");
    verified.prints("resting on it: agreement, error, forest, found, pairs, ranking");
    assert_eq!(sandbox.ran(&[]), "drawn 1");
}

#[test]
fn recomputing_finds_a_result_that_is_not_what_its_method_gives() {
    let sandbox = toy::finished();
    let verify = || sandbox.knobwise(&["cache", "verify", STUDY, "--recompute", "--share", "100%"]);
    verify().succeeds().prints("all sound");
    let key = |seed: u8| {
        let why = sandbox.why("error", &format!("drawn.seed == {seed}"));
        why["lineage"][0]["key"].as_str().unwrap().to_owned()
    };
    let (wanted, cache) =
        ([key(0), key(1)], Cache::open(&sandbox.path(".knobwise"), Access::Write).unwrap());
    let mut records = [None, None];
    cache.each_record(|key, record| {
        if let Some(position) = wanted.iter().position(|wanted| *wanted == key.to_string()) {
            records[position] = Some((*key, record.clone()));
        }
    });
    let [(key, record), (_, other)] = records.map(Option::unwrap);
    cache
        .put_record(key, Record { output: other.output, ..record })
        .and_then(|()| cache.seal())
        .unwrap();
    verify()
        .exits(1)
        .prints("differs when recomputed: error (drawn.method=random, drawn.seed=0)")
        .prints("conflict");
}

fn exported() -> (Sandbox, Sandbox, String) {
    let (elsewhere, author) = (toy::with_times(""), Sandbox::with_study(toy::TOY_STUDY));
    let file = format!("data.measurements={}", elsewhere.path("times.csv").display());
    author.run(&["--set", &file, "--set", "share=40"]);
    author
        .knobwise(&["cache", "export", STUDY, "a.tgz", "--set", &file, "--set", "share=40"])
        .succeeds();
    let archive = author.path("a.tgz").display().to_string();
    (author, Sandbox::new(), archive)
}

#[test]
fn an_imported_study_reruns_with_nothing_recomputed() {
    let (author, reader, archive) = exported();
    for _twice in 0..2 {
        reader.knobwise(&["cache", "import", &archive, "copy"]).succeeds();
    }
    assert_eq!(ran(&reader.knobwise(&["run", "copy/study.yaml", "--json"]).succeeds().json()), "");
    assert_eq!(reader.tables("copy/results/study"), author.tables("results/study"));
    reader.knobwise(&["why", "copy/study.yaml", "error"]).succeeds().prints("in run 1 of study");
    assert_eq!(fs::read_dir(reader.path("")).unwrap().count(), 1);
}

#[test]
fn an_archive_can_be_read_without_knobwise() {
    let (author, reader, archive) = exported();
    let unpacked = flate2::read::GzDecoder::new(fs::File::open(&archive).unwrap());
    tar::Archive::new(unpacked).unpack(reader.path("by-hand")).unwrap();
    assert_eq!(reader.files("by-hand/results/study"), author.files("results/study"));
    let readme = reader.read("by-hand/README.md");
    assert!(
        readme.contains("`results/study/report.html`") && readme.contains(".csv` |"),
        "{readme}"
    );
    assert_eq!(
        ran(&reader.knobwise(&["run", "by-hand/study.yaml", "--json"]).succeeds().json()),
        ""
    );

    reader.write("README.md", "mine").knobwise(&["cache", "import", &archive]).succeeds();
    assert_eq!(reader.read("README.md"), "mine");
}

#[test]
fn export_and_import_replace_nothing() {
    let (author, reader, archive) = exported();
    author.write("times.csv", toy::times()).run(&[]);
    author.knobwise(&["cache", "export", STUDY, "times.csv"]).exits(2).says("no knobwise archive");
    reader.write(STUDY, "mine");
    reader.knobwise(&["cache", "import", &archive]).exits(2).says("differs");
    assert_eq!(reader.files("").into_keys().collect::<Vec<_>>(), [STUDY]);

    let bytes = fs::read(&archive).unwrap();
    reader.write("cut.tgz", &bytes[..bytes.len() - 4]);
    reader.knobwise(&["cache", "import", "cut.tgz", "empty"]).exits(2).says("damaged");
    assert_eq!(fs::read_dir(reader.path("empty")).unwrap().count(), 0);
}

#[test]
fn import_writes_nothing_outside_its_target() {
    for (kind, path) in [(tar::EntryType::Regular, "../escaped"), (tar::EntryType::Symlink, "link")]
    {
        let mut archive = tar::Builder::new(flate2::write::GzEncoder::new(
            Vec::new(),
            flate2::Compression::fast(),
        ));
        let header = br#"{"format": 1, "study": "study.yaml"}"#;
        for (kind, path, content) in
            [(tar::EntryType::Regular, "knobwise-archive.json", &header[..]), (kind, path, b"")]
        {
            let mut entry = tar::Header::new_gnu();
            // The library's setter refuses such paths.
            entry.as_old_mut().name[..path.len()].copy_from_slice(path.as_bytes());
            entry.set_entry_type(kind);
            entry.set_size(content.len() as u64);
            entry.set_cksum();
            archive.append(&entry, content).unwrap();
        }
        let sandbox = Sandbox::new();
        sandbox.write("a.tgz", archive.into_inner().unwrap().finish().unwrap());
        sandbox
            .knobwise(&["cache", "import", "a.tgz", "deep/target"])
            .exits(2)
            .says("not a plain file inside");
        assert_eq!(fs::read_dir(sandbox.path("deep")).unwrap().count(), 1);
        assert_eq!(fs::read_dir(sandbox.path("deep/target")).unwrap().count(), 0);
    }
}

#[test]
fn a_result_file_that_the_study_reads_is_not_removed() {
    let sandbox = toy::many_cells(2);
    sandbox.run(&["error"]);
    sandbox.write(STUDY, "steps: {kept: {stage: table, file: results/study/error.csv}}");
    assert_eq!([sandbox.ran(&[]), sandbox.ran(&[])], ["kept 1", ""]);
}

#[test]
fn a_result_file_that_the_study_reads_is_not_overwritten() {
    let data = "steps:\n  data: {stage: synthesize, system: dataset-4}";
    let sandbox = Sandbox::with_study(data);
    sandbox.run(&[]);
    let input = sandbox.read("results/study/data.csv");
    let reader = ", noise: 0.5}\n  old: {stage: table, file: results/../results/study/data.csv}";
    sandbox.edit(STUDY, "}", reader);
    for _twice in 0..2 {
        sandbox.knobwise(&["run", STUDY]).succeeds().says("data.csv is not written");
        assert_eq!(sandbox.read("results/study/data.csv"), input);
    }
    sandbox.write(STUDY, data.replace('}', ", noise: 0.5}"));
    sandbox.knobwise(&["run", STUDY]).exits(2).says("not written by knobwise");
}

#[test]
fn studies_of_one_name_keep_their_results_in_a_shared_cache() {
    let sandbox = toy::many_cells(2);
    sandbox.write("b/study.yaml", "steps: {all: {stage: table, file: ../times.csv}}");
    sandbox.write("a/study.yaml", sandbox.read(STUDY).replace("times", "../times"));
    let run = |study| sandbox.knobwise(&["run", study, "--cache", "both", "--json"]).succeeds();
    run("a/study.yaml");
    run("b/study.yaml").says("a `name` of its own");
    sandbox.knobwise(&["cache", "gc", "--cache", "both"]).succeeds();
    assert_eq!(ran(&run("a/study.yaml").json()), "");
}
