//! `init --from`, and the error of `load` that names all problems of a file.

use serde_json::json;

use crate::support::{STUDY, Sandbox, number, shared};

/// Threads and the codec matter. The cache does not, but the slow host mostly has a large one.
/// A request that fails is quick, and `lz4` fails most often.
fn log() -> String {
    let mut random = knobwise_numeric::Random::new(0, "log");
    let mut below = |bound: usize| (random.bits() % bound as u64) as usize;
    let row = |row: usize| {
        let (host, threads, codec) = (below(3), 1 << below(4), below(3));
        let cache = ["64MB", "1GB"][usize::from(below(10) < if host == 2 { 9 } else { 2 })];
        let has_failed = below(100) < if codec == 1 { 20 } else { 2 };
        let usual = [1.0, 1.0, 2.0][host] * [1.0, 1.0, 1.5][codec] * 2000.0 / f64::from(threads);
        let time = if has_failed { 3.0 } else { usual * (0.9 + below(200) as f64 / 1000.0) };
        let latency = match below(50) {
            0 => "N/A".into(),
            _ if time > 1000.0 => format!("{:.3} s", time / 1000.0),
            _ => format!("{time:.1}ms"),
        };
        let codec =
            if codec == 1 && below(9) == 0 { "LZ4" } else { ["none", "lz4", "gzip"][codec] };
        let threads = if below(60) == 0 { "?".into() } else { threads.to_string() };
        let (status, cpu) = (if has_failed { "error" } else { "ok" }, time / 47.0);
        format!(
            "2026-03-01T10:{:02}:{:02}Z,web-{host},r{:x},{threads},{cache},{codec},{status},{cpu:.2},{latency}\n",
            row / 60,
            row % 60,
            below(1 << 30)
        )
    };
    "time,host,request_id,threads,cache_size,codec,status,cpu_load,latency\n".to_owned()
        + &(0..900).map(row).collect::<String>()
}

#[test]
fn a_messy_log_gives_its_true_effects_at_the_first_try() {
    let sandbox = Sandbox::new();
    let parts = sandbox.write("log.csv", log()).knobwise(&["init", "--from", "log.csv", "--json"]);
    let expected = json!({
        "files": [STUDY],
        "target": ["latency"],
        "options": ["threads", "cache_size", "codec"],
        "context": ["host"],
        "properties": ["cpu_load"],
        "ignore": ["time", "request_id", "status"],
    "where": ["status == \"ok\""],
    });
    assert_eq!(parts.succeeds().json(), expected);
    sandbox.knobwise(&["run", STUDY]).succeeds().prints("No detectable effect: `cache_size`.");
    let effects = sandbox.show("effects");
    assert!((number(&effects[0], "change") + 87.5).abs() < 1.0, "{effects:?}");
    let best = effects[1]["best"].as_str().unwrap();
    assert!(effects[1]["option"] == "codec" && !best.contains("gzip"), "{effects:?}");
}

#[test]
fn all_problems_come_at_once_and_their_lines_can_be_pasted() {
    let study =
        "steps:\n  data:\n    stage: load\n    measurements: log.csv\n    target: latency\n";
    let sandbox = Sandbox::with_study(study);
    let reply = sandbox.write("log.csv", log()).knobwise(&["check", STUDY]).exits(2);
    let reply =
        reply.says("`request_id`").says("found units").says("`LZ4`").says("`drop: missing`");
    let (_, lines) = reply.stderr.split_once("read them first:\n").unwrap();
    sandbox.write(STUDY, format!("{study}{lines}")).knobwise(&["check", STUDY]).succeeds();
}

#[test]
fn any_name_of_a_column_or_file_survives_the_study() {
    let names = ["-fast", "no", "a, b: [c] #d", "it's \"$HOME\"", "two\nlines", "<$performance"];
    let header = names.map(|name| format!("\"{}\"", name.replace('"', "\"\""))).join(",");
    let row = |at: usize| {
        format!(
            "{},{},{},{},{},{}\n",
            at & 1,
            at >> 1 & 1,
            at >> 2 & 1,
            at >> 3 & 1,
            at >> 4,
            100 + at * at
        )
    };
    let (sandbox, file) = (Sandbox::new(), "in $put/t: 1.csv");
    sandbox.write(file, format!("{header}\n{}", (0..32).map(row).collect::<String>()));
    sandbox.knobwise(&["init", "mine", "--from", file]).succeeds();
    sandbox
        .knobwise(&["run", "mine/study.yaml"])
        .succeeds()
        .prints("For the lowest `<$performance`");
    assert!(sandbox.read("mine/study.yaml").contains("'../in $$put/t: 1.csv'"));
}

#[test]
fn a_marked_name_needs_no_second_dollar_sign() {
    let study =
        "steps: {data: {stage: load, measurements: t.csv, target: <$time, where: '`<$time` > 1'}}";
    let sandbox = Sandbox::with_study(study);
    sandbox.write("t.csv", "n,<$time\n1,1\n2,5\n3,7\n").run(&[]);
    assert_eq!(sandbox.show("data").len(), 2);
    sandbox
        .edit(STUDY, "> 1", "<$limit")
        .knobwise(&["check", STUDY])
        .exits(2)
        .says("unknown variable");
}

#[test]
fn an_unknown_direction_is_not_guessed() {
    let sandbox = Sandbox::new();
    sandbox.write("t.csv", "n,mode,y\n1,a,3.17\n2,a,5.23\n1,b,4.41\n2,b,7.79\n");
    sandbox.knobwise(&["init", "--from", "t.csv"]).succeeds();
    let run = sandbox.knobwise(&["run", STUDY]).succeeds();
    run.prints("lowest `y`, set `n=1 mode=a`").prints("highest `y`, set `n=2 mode=b`");
}

#[test]
fn a_clock_is_a_duration_only_under_such_a_name() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "t.csv",
        "time,rank,elapsed\n10:00:01,4,1:02.5\n10:05:07,8,0:59.25\n10:09:30,16,2:00\n",
    );
    sandbox.knobwise(&["init", "--from", "t.csv"]).succeeds().prints("ignore: time");
    sandbox.knobwise(&["run", STUDY]).succeeds().prints("set `rank_=8`. It was measured at 59.2");
}

#[test]
fn a_table_that_cannot_be_explored_leaves_no_study() {
    let sandbox = Sandbox::new();
    let cases = [
        ("a,b\nx,y\nz,y\n", "no column holds measured numbers"),
        ("host,time\na,1.5\nb,2.5\n", "no column looks like a setting"),
        ("a,time\n", "no rows"),
        ("a,b,time\n0,1,5\n1,2,5\n", "numbers that vary"),
    ];
    for (table, message) in cases {
        sandbox.write("t.csv", table).knobwise(&["init", "--from", "t.csv"]).exits(2).says(message);
    }
    sandbox.write("t.csv", log());
    sandbox
        .knobwise(&["init", "--from", "t.csv", "--target", "latncy"])
        .exits(2)
        .says("`latency`?");
    sandbox.knobwise(&["init", "t.csv"]).exits(2).says("--from t.csv");
    assert!(!sandbox.path(STUDY).exists());
}

#[test]
#[ignore = "needs ../shared"]
fn published_tables_get_their_true_parts() {
    let cases = [
        ("tables/Lrzip.csv", "<$performance", 12, json!(null)),
        ("tuning/SS-A.csv", "Throughput+", 3, json!(null)),
        ("environments/nginx.csv", "performance", 14, json!(["environment"])),
    ];
    for (file, target, options, context) in cases {
        let path = shared("data").join(file);
        let reply = Sandbox::new().knobwise(&["init", "--json", "--from", path.to_str().unwrap()]);
        let parts = reply.succeeds().json();
        let found =
            (&parts["target"], parts["options"].as_array().unwrap().len(), &parts["context"]);
        assert_eq!(found, (&json!([target]), options, &context), "{file}");
    }
}
