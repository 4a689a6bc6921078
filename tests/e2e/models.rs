//! Feature models mean what they say: spellings, decimals, and the forms that other tools write.

use std::collections::BTreeSet;

use crate::support::{STUDY, Sandbox, number};

#[track_caller]
fn count(model: impl AsRef<[u8]>) -> u64 {
    let reply = Sandbox::new().write("model", model).knobwise(&["model", "count", "model"]);
    reply.succeeds().stdout.trim().parse().unwrap()
}

#[track_caller]
fn assert_refused(model: &str, message: &str) {
    let reply = Sandbox::new().write("model", model).knobwise(&["model", "count", "model"]);
    assert_ne!(reply.says(message).status, 0);
}

/// A study that logs each value of the option `v` of `model`.
fn logging(model: &str) -> Sandbox {
    let sandbox = Sandbox::with_study(&format!(
        "steps:
  space: {{stage: load, model: {model}}}
  measured: {{stage: measure, from: space, repeat: 1, command: [sh, log.sh, '{{v}}'], files: [log.sh]}}"
    ));
    sandbox.write("log.sh", "echo \"$1\" >> received.txt");
    sandbox
}

#[track_caller]
fn received(sandbox: &Sandbox) -> BTreeSet<String> {
    sandbox.write("received.txt", "").run(&[]);
    sandbox.read("received.txt").lines().map(String::from).collect()
}

fn set(list: &str) -> BTreeSet<String> {
    list.split(", ").map(String::from).collect()
}

#[test]
fn a_command_receives_each_value_as_it_is_written() {
    let lists = [
        "3.9, 3.10, 3.11",
        "3.1, 3.9, 3.10",
        "0.10, 0.25, 0.50",
        "1.0, 2.0",
        "1e-5, +2, 0x10, 9007199254740993",
        "3.10, latest, True",
    ];
    for list in lists {
        let model = format!("{{options: {{v: [{list}]}}}}");
        assert_eq!(received(&logging(&model)), set(list));
        assert_eq!(received(logging("m.yaml").write("m.yaml", &model)), set(list));
    }
}

#[test]
fn spellings_survive_sweeps_aliases_and_tags() {
    let swept = logging("{options: {v: [$release]}}, sweep: {release: [3.1, 3.10]}");
    assert_eq!(received(&swept), set("3.1, 3.10"));
    let model = "# größe\noptions:\n  - w: &list [0.10, !!float 2]\n  - v: {<<: {values: *list}}";
    assert_eq!(received(logging("m.yaml").write("m.yaml", model)), set("0.10, 2"));
}

#[test]
fn a_table_finds_the_values_of_a_model() {
    for list in ["3.1, 3.9, 3.10", "3.9, 3.10, 3.11", "0.10, 0.25, 0.50"] {
        let sandbox = Sandbox::with_study(&format!(
            "steps: {{data: {{stage: load, model: {{options: {{v: [{list}]}}}}, measurements: m.csv}}}}"
        ));
        sandbox.write("m.csv", format!("v,time\n{},7\n", list.replace(", ", ",5\n"))).run(&[]);
        assert_eq!(sandbox.show("data").len(), 3, "{list}");
    }
}

#[test]
fn spellings_survive_every_format() {
    for list in ["3.9, 3.10, 3.11", "0.10, 0.25, 0.50", "1.0, 2.0"] {
        for format in ["uvl", "splconqueror"] {
            let sandbox = logging("converted");
            sandbox.write("m.yaml", format!("options: {{v: [{list}]}}"));
            sandbox
                .knobwise(&["model", "convert", "m.yaml", "converted", "--to", format])
                .succeeds();
            assert_eq!(received(&sandbox), set(list), "{format}");
        }
    }
    let conqueror = "<vm><numericOptions><configurationOption><name>v</name>\
        <values>3.1;3.9;3.10</values></configurationOption></numericOptions></vm>";
    assert_eq!(received(logging("m").write("m", conqueror)), set("3.1, 3.9, 3.10"));
    assert_refused("features\n\tReal v\nconstraints\n\tv == 3.1 | v == 3.10", "make it a `String`");
}

#[test]
fn padded_numbers_stay_numbers_and_releases_are_text() {
    for list in [
        "0.10, 0.25, 0.50",
        "0.25, 0.50, 0.8",
        "0.8, 0.50, 0.25",
        "0.5, 0.10, 0.25",
        "0.10, 0.11, 0.3",
        "0.0, 0.1, 1.0",
    ] {
        assert!(
            (1..3).contains(&count(format!("options: {{v: [{list}]}}\nconstraints: [v > 0.25]")))
        );
    }
    for list in ["3.9, 3.10", "3.10, 3.11", "3.1, 3.10"] {
        let sandbox = Sandbox::with_study(&format!(
            "steps:
  space: {{stage: load, model: {{options: {{v: [{list}]}}, constraints: ['v == \"3.10\"']}}}}
  all: {{stage: sample, from: space, method: all}}
  base: {{stage: load, model: {{options: {{v: [{list}], w: [a, b]}}}}}}
  design: {{stage: sample, from: base, method: one-factor-at-a-time, base: {{v: '3.10'}}}}"
        ));
        sandbox.run(&[]);
        assert_eq!(sandbox.show("all").iter().map(|row| &row["v"]).collect::<Vec<_>>(), ["3.10"]);
        assert_eq!(sandbox.show("design")[0]["v"], "3.10");
    }
    assert_refused("options: {v: [3.9, 3.10]}\nconstraints: [v >= 3.10]", "list the values");
}

#[test]
fn only_a_respelled_value_is_measured_again() {
    let sandbox = logging("{options: {v: [0.1, 0.25, 2]}}");
    assert_eq!(received(&sandbox).len(), 3);
    assert_eq!(received(sandbox.edit(STUDY, "0.1,", "0.10,")), set("0.10"));
    let values: Vec<f64> = sandbox.show("measured").iter().map(|row| number(row, "v")).collect();
    assert_eq!(values, [0.1, 0.25, 2.0]);
}

#[test]
fn constraints_and_filters_calculate_in_decimals() {
    let tenths = "{first: 0, last: 1, step: 0.1}";
    let shares = |constraint| {
        count(format!(
            "options: {{a: {tenths}, b: {tenths}, c: {tenths}}}\nconstraints: [{constraint}]"
        ))
    };
    assert_eq!(shares("a + b + c == 1"), 66);
    assert_eq!(shares("a / 3 + b / 3 + c / 3 == 1 / 3"), 66);
    assert_eq!(shares("a % 0.1 == 0 and floor(b / 0.1) == 3"), 121);

    let sandbox = Sandbox::with_study(
        "steps:
  space: {stage: load, model: {options: {x: [0.1, 0.2, 0.3], y: [0.1, 0.2, 0.3]}, constraints: [x + y <= 0.3]}}
  all: {stage: sample, from: space, method: all}
  data: {stage: load, measurements: m.csv, target: t, where: x + y == 0.3}",
    );
    sandbox.write("m.csv", "x,y,t\n0.1,0.2,1\n0.2,0.1,2\n0.2,0.2,3\n").run(&[]);
    assert_eq!([sandbox.show("all").len(), sandbox.show("data").len()], [3, 2]);
    let shown = sandbox.knobwise(&["show", STUDY, "all", "--json", "--where", "3 * x == 0.3"]);
    assert_eq!(shown.json().as_array().unwrap().len(), 2);
}

#[test]
fn a_range_of_decimals_needs_a_step() {
    for range in ["{first: 0.0, last: 1.0}", "{first: 0, last: 2.5}", "{first: 1e-3, last: 1}"] {
        assert_refused(&format!("options: {{ratio: {range}}}"), "needs a `step`");
        let studies = [
            format!("steps: {{s: {{stage: load, model: {{options: {{ratio: {range}}}}}}}}}"),
            format!(
                "steps: {{s: {{stage: load, model: {{options: [a]}}, sweep: {{name: {range}}}}}}}"
            ),
        ];
        for study in studies {
            let reply = Sandbox::with_study(&study).knobwise(&["check", STUDY]);
            assert_ne!(reply.says("needs a `step`").status, 0);
        }
    }
    assert_eq!(count("options: {n: {first: 1, last: 1e2}}"), 100);
}

#[test]
fn prose_in_dimacs_renames_nothing() {
    let (names, prose) = ("c 1 cache\nc 2 zip\n", "c 2 variables and 1 clause\n");
    let header = "p cnf 2 1\n";
    for parts in [
        [names, prose, header, "1 2 0\n"],
        [prose, names, header, "1 2 0\n"],
        [names, header, "1 2 0\n", prose],
        [header, "1 2\n", names, ""],
    ] {
        let sandbox = Sandbox::new();
        let reply =
            sandbox.write("m", parts.concat()).knobwise(&["model", "convert", "m", "--to", "uvl"]);
        reply.succeeds().prints("cache | zip");
    }
    assert_eq!(count("p cnf 2 1 1 2 0"), 3);
    assert_refused("p cnf 2 1\n1", "does not end in 0");
}

#[test]
fn feature_ide_models_are_read_as_feature_ide_reads_them() {
    let model = |children: &str, rule: &str| {
        format!(
            "<featureModel><struct><and name='App'>{children}</and></struct>\
             <constraints>{rule}</constraints></featureModel>"
        )
    };
    let property = "<property key='owner' type='custom' value='core'/>";
    let rule = format!("<rule>{property}<var>Zip </var></rule>");
    assert_eq!(count(model("<feature name='Zip '/>", &rule)), 1);
    assert_eq!(
        count(model("<feature name='Zip ' mandatory='true'/><feature name='Zip'/>", &rule)),
        2
    );
    assert_eq!(count(model(&format!("{property}<feature name='Zip'/>"), "")), 2);
    let latin = b"<?xml version='1.0' encoding='ISO-8859-1'?><featureModel><struct>\
        <and name='App'><feature name='gr\xf6\xdfe'/></and></struct></featureModel>";
    assert_eq!(count(latin), 2);
}

#[test]
fn sxfm_markers_may_stand_where_feature_ide_allows_them() {
    let model = |clause: &str| {
        count(format!(
            "<feature_model>\n<feature_tree>\n:r App(App)\n\t: core\n<!-- two\nways -->\n\t:g [1,1]\n\
             \t\t:m fast(f)\n\t\t:o small(s)\n\t:o log(l)\n</feature_tree>\n\
             <constraints>\n{clause}\n</constraints>\n</feature_model>"
        ))
    };
    assert_eq!(["", "c: ~f or l", "c: ~(f or l)", "c: (f and l) or s"].map(model), [4, 3, 1, 3]);
}

#[test]
fn conqueror_models_are_read_as_conqueror_reads_them() {
    let numeric = |constraint: &str| {
        count(format!(
            "<vm><numericOptions><configurationOption><name>x</name><values>0;1;10;100</values>\
             </configurationOption></numericOptions><nonBooleanConstraints>\
             <constraint>{constraint}</constraint></nonBooleanConstraints></vm>"
        ))
    };
    assert_eq!(["[ x ] &lt;= 1", "log10(x) = 0", "10 / x &lt; 1"].map(numeric), [3, 2, 2]);

    let binary = |prolog: &str, field: &str| {
        let option = |name, field| {
            format!(
                "<configurationOption><name>{name}</name>{field}<optional>True</optional></configurationOption>"
            )
        };
        format!(
            "{prolog}<vm><binaryOptions>{}{}</binaryOptions></vm>",
            option("log", ""),
            option("verbose", field)
        )
    };
    assert_eq!(count(binary("", "<parent><option>log</option></parent>")), 3);
    assert_eq!(count(binary("", "<impliedOptions>log</impliedOptions>")), 3);
    assert_eq!(count(binary("<?xml version='1.0'?>\n<!DOCTYPE vm SYSTEM 'vm.dtd'>\n", "")), 4);
    assert_refused(&binary("\n<!DOCTYPE vm [<!ENTITY a 'b'>]>", ""), "line 2: entities");
}

#[test]
fn uvl_models_are_read_as_the_reference_library_reads_them() {
    let tree = "\n\tApp\n\t\toptional\n\t\t\tA {cost 2, kind 'x'}\n\t\t\tB {cost 3}\n";
    for keyword in ["features// tree", "features/* tree */", "/* tree */features"] {
        assert_eq!(count(format!("{keyword}{tree}")), 4);
    }
    let with = |constraint| format!("features{tree}constraints\n\t{constraint}\n");
    assert_eq!(
        ["avg(cost) < 10", "avg(cost) == 0", "6 / A.cost != 1"].map(with).map(count),
        [4, 1, 2]
    );
    assert_refused(&with("B => A.kind == 'x'"), "text attributes");
}

#[test]
fn a_sample_past_the_limit_is_refused() {
    let options: Vec<String> = (0..20_000).map(|index| format!("o{index}x")).collect();
    let sandbox = Sandbox::with_study(
        "steps:
  space: {stage: load, model: m.yaml}
  each: {stage: sample, from: space, method: option-wise}
  all-but-each: {stage: sample, from: space, method: negative-option-wise}",
    );
    sandbox
        .write("m.yaml", format!("options: [{}]\nconstraints: [o1x => o2x]", options.join(", ")));
    let reply = sandbox.knobwise(&["run", STUDY, "each", "all-but-each"]);
    let reply = reply.says("more than 12500 rows").says("the limit for 20000 options is 12500");
    assert_ne!(reply.status, 0);
}
