//! The study language, against stages that are only declared.

use std::path::Path;

use knobwise_engine::{
    Cell, Declaration, Graph, Group, Kind, Method, Output, Param, Registry, Type,
};
use knobwise_frame::Frame;
use knobwise_specs::Study;

static ROWS: Kind = Kind::of::<Frame>("rows");
static ONLY_ROWS: [&Kind; 1] = [&ROWS];

struct Declared(Declaration, Vec<Param>);

impl Method for Declared {
    type Parameters = ();

    fn declaration(&self) -> Declaration {
        self.0.clone()
    }

    fn parameters(&self) -> Group {
        Group(self.1.clone())
    }

    fn run(&self, _: &Cell, (): ()) -> anyhow::Result<Output> {
        anyhow::bail!("compiling runs nothing")
    }
}

fn compile(text: &str, overrides: &[&str]) -> Result<Graph, String> {
    let draw = Declaration::new("draw", "").input(&ONLY_ROWS).output(&ROWS).columns(&["error"]);
    let size = Param::new("size", Type::Step.or(Type::integer(1)), "").default(10);
    let columns = |name| vec![Param::new(name, Type::list(Type::Column), "")];
    let mut registry = Registry::default();
    for (declaration, parameters) in [
        (
            Declaration::new("source", "").output(&ROWS),
            vec![Param::new("text", Type::Text, ""), Param::new("file", Type::File, "")],
        ),
        (draw.clone().method("random", "").by_default(), vec![size, Param::seed()]),
        (draw.method("wise", ""), vec![Param::new("t", Type::integer(1), "").required()]),
        (Declaration::new("join", "").input(&ONLY_ROWS).input(&ONLY_ROWS).output(&ROWS), vec![]),
        (Declaration::new("rank", "").gathers(&[]), columns("compare")),
        (Declaration::new("pool", "").gathers_by(&[], "within").output(&ROWS), columns("within")),
    ] {
        registry.add(Declared(declaration, parameters));
    }
    let overrides: Vec<_> = overrides.iter().map(ToString::to_string).collect();
    let study = Study::parse(text.to_owned(), Path::new("study.yaml"), &overrides)
        .map_err(|error| error.to_string())?;
    study.compile(&registry).map(|compiled| compiled.graph).map_err(|error| error.to_string())
}

/// Each cell of the last step: its labels, and the value of `parameter` if one is named.
fn last_cells(text: &str, overrides: &[&str], parameter: &str) -> Vec<String> {
    let graph = compile(text, overrides).unwrap_or_else(|error| panic!("{error}"));
    let step = graph.steps().last().unwrap();
    let describe = |cell: usize| match parameter {
        "" => step.labels.describe(cell - step.cells.start),
        _ => graph.recipe(cell).arguments.find(parameter).unwrap().value.to_string(),
    };
    step.cells.clone().map(describe).collect()
}

#[test]
fn grids_unite_and_when_limits_them() {
    let study = "
steps:
  b:
    stage: draw
    from: a
    sweep:
      - {seed: {first: 0, last: 1}, method: random}
      - {method: random, seed: 1}
      - {when: {a.text: y}, method: wise, t: 2}
  a: {stage: source, sweep: {text: [x, y]}}";
    let expected = [
        "a.text=x, b.method=random, b.seed=0",
        "a.text=x, b.method=random, b.seed=1",
        "a.text=y, b.method=random, b.seed=0",
        "a.text=y, b.method=random, b.seed=1",
        "a.text=y, b.method=wise, b.t=2",
    ];
    assert_eq!(last_cells(study, &[], ""), expected);
    assert_eq!(
        last_cells(study, &["a.text=x", "b.seed=7"], ""),
        ["a.text=x, b.method=random, b.seed=7"]
    );
}

const FORK: &str = "
steps:
  a: {stage: source, sweep: {text: [x, y]}}
  b: {stage: draw, from: a, sweep: {seed: [1, 2]}}
";

#[test]
fn cells_pair_up_by_common_descent() {
    let study = format!(
        "{FORK}  c: {{stage: draw, from: a, sweep: {{size: [5]}}}}\n  d: {{stage: join, from: [c, b]}}"
    );
    let expected = [
        "a.text=x, c.size=5, b.seed=1",
        "a.text=x, c.size=5, b.seed=2",
        "a.text=y, c.size=5, b.seed=1",
        "a.text=y, c.size=5, b.seed=2",
    ];
    assert_eq!(last_cells(&study, &[], ""), expected);
}

#[test]
fn a_named_step_is_an_input_of_only_the_cells_that_name_it() {
    let study = format!("{FORK}  c: {{stage: draw, from: a, sweep: {{size: [3, {{as: b}}]}}}}");
    assert_eq!(
        last_cells(&study, &[], "")[..3],
        [
            "a.text=x, c.size=3",
            "a.text=x, b.seed=1, c.size={as: b}",
            "a.text=x, b.seed=2, c.size={as: b}"
        ]
    );
    let graph = compile(&study, &[]).unwrap();
    let inputs: Vec<Vec<_>> =
        graph.steps()[2].cells.clone().map(|cell| graph.inputs(cell).collect()).collect();
    assert_eq!(inputs, [vec![0], vec![0, 2], vec![0, 3], vec![1], vec![1, 4], vec![1, 5]]);
}

#[test]
fn the_keys_of_a_named_step_are_variables_and_then_label_every_cell() {
    let sweep = "[{method: wise, t: '${b.seed}'}, {size: {as: b}}]";
    let study = format!("{FORK}  c: {{stage: draw, from: a, sweep: {sweep}}}");
    assert_eq!(
        last_cells(&study, &[], "")[..4],
        [
            "a.text=x, b.seed=1, c.method=wise, c.t=1",
            "a.text=x, b.seed=1, c.size={as: b}",
            "a.text=x, b.seed=2, c.method=wise, c.t=2",
            "a.text=x, b.seed=2, c.size={as: b}"
        ]
    );
    let graph = compile(&study, &[]).unwrap();
    let inputs: Vec<Vec<_>> =
        graph.steps()[2].cells.clone().map(|cell| graph.inputs(cell).collect()).collect();
    assert_eq!(inputs[..4], [vec![0], vec![0, 2], vec![0], vec![0, 3]]);
}

#[test]
fn a_grouped_gather_pairs_up_by_the_columns_it_keeps() {
    let study = format!(
        "{FORK}  p: {{stage: pool, from: b, within: a.text}}\n  d: {{stage: join, from: [b, p]}}"
    );
    let graph = compile(&study, &[]).unwrap();
    let inputs = |step: usize| {
        graph.steps()[step]
            .cells
            .clone()
            .map(|cell| graph.inputs(cell).collect())
            .collect::<Vec<Vec<_>>>()
    };
    assert_eq!(inputs(2), [[2, 3], [4, 5]]);
    assert_eq!(inputs(3), [[2, 6], [3, 6], [4, 7], [5, 7]]);
}

#[test]
fn variables_keep_their_type_alone_and_their_spelling_in_text() {
    let study = "
params: {path: $root/$$x, root: r, v: shadowed, n: [4, 5]}
steps:
  a: {stage: source, sweep: {v: [8.1, 8.10, 007]}, text: '${path}-${a.v}$'}";
    assert_eq!(
        last_cells(study, &["root=q"], "text"),
        [r#""q/$x-8.1$""#, r#""q/$x-8.10$""#, r#""q/$x-007$""#]
    );
    let study = format!("{study}\n  b: {{stage: draw, from: a, sweep: {{m: $n}}, size: $m}}");
    assert_eq!(last_cells(&study, &[], "size")[..2], ["4", "5"]);
}

#[test]
fn a_whole_float_is_not_an_integer() {
    let study = "steps: {a: {stage: source, sweep: {text: [1, {first: 0.5, last: 1, step: 0.5}]}}}";
    assert_eq!(last_cells(study, &[], "text"), [r#""1""#, r#""0.5""#, r#""1.0""#]);
    assert_eq!(last_cells(study, &[], ""), ["a.text=1", "a.text=0.5", "a.text=1.0"]);
    let study = "steps:\n  a: {stage: source, sweep: {text: [0.5, 1.0]}}\n  b: {stage: draw, from: a, sweep: {when: {text: 1}}}";
    assert_eq!(last_cells(study, &[], ""), ["a.text=1.0"]);
}

#[test]
fn errors_point_at_the_place_and_name_the_cure() {
    for (step, place, message) in [
        ("{stage: drw, from: a}", "5:14", "unknown stage `drw`; did you mean `draw`?"),
        ("{stage: draw, from: bb}", "5:26", "unknown step `bb`"),
        ("{stage: draw, form: a}", "5:20", "did you mean `from`?"),
        ("{stage: draw, from: c}", "5:26", "in a circle: c → c"),
        ("{stage: draw, from: a, method: randon}", "5:37", "did you mean `random`?"),
        ("{stage: draw, from: a, sise: 3}", "5:29", "no parameter `sise`; did you mean `size`?"),
        (
            "{stage: draw, from: a, sweep: {zip: {size: [1, 2], seed: [0, 1]}}}",
            "5:37",
            "give each combination a grid",
        ),
        (
            "{stage: draw, from: a, sweep: {exclude: [{size: 1}], size: [1, 2]}}",
            "5:37",
            "list the grids that you want",
        ),
        ("{stage: draw, from: a, exclude: {size: 1}}", "5:29", "list the grids that you want"),
        ("{stage: draw, from: a, t: 3}", "5:29", "it belongs to `wise`"),
        ("{stage: draw, from: a, method: wise}", "5:3", "`t` is missing"),
        ("{stage: draw, from: a, size: [1, 2]}", "5:35", "put it under `sweep`"),
        (
            "{stage: draw, from: a, sweep: {size: [1, 0]}}",
            "5:47",
            "a whole number from 1, found `0`",
        ),
        (
            "{stage: draw, from: a, sweep: {sed: [1]}}",
            "5:37",
            "no step uses `$sed`; did you mean `seed`?",
        ),
        ("{stage: draw, from: a, sweep: {seed: []}}", "5:43", "has no values"),
        ("{stage: draw, from: a, seed: 1, sweep: {seed: [1]}}", "5:29", "also in the step's sweep"),
        ("{stage: draw, from: a, sweep: {when: {a.text: z}}}", "5:52", "`a.text` is never `z`"),
        ("{stage: draw, from: a, sweep: {when: {a.txt: x}}}", "5:44", "did you mean `a.text`?"),
        ("{stage: draw, from: a, size: $txt}", "5:35", "did you mean `text`?"),
        ("{stage: draw, from: a, size: 1, size: 2}", "5:38", "not valid YAML"),
        ("{stage: draw, from: a, size: ${text}}", "5:36", "put quotes around"),
        ("{stage: source, text: `a b` == 1}", "5:28", "starts with a backtick"),
        ("{stage: join, from: a}", "5:26", "reads from [rows, rows], but `a` gives rows"),
        ("{stage: rank, from: b, compare: seed}", "5:38", "did you mean `b.seed`?"),
        ("{stage: rank, from: b, compare: [b.seed, eror]}", "5:47", "did you mean `error`?"),
        ("{stage: source, file: Cargo.tml}", "5:28", "did you mean `Cargo.toml`?"),
        (
            "{stage: draw, from: b, sweep: {seed: {first: 0, last: 9999}, size: {first: 1, last: 999}}}",
            "5:3",
            "limit of 5000000 cells",
        ),
    ] {
        let error = compile(&format!("{FORK}  c: {step}"), &[])
            .err()
            .unwrap_or_else(|| panic!("{step} was accepted"));
        assert!(
            error.contains(message) && error.contains(&format!("study.yaml:{place}\n")),
            "{step}\n{error}"
        );
    }
}

#[test]
fn an_ambiguous_variable_is_refused() {
    let study = format!(
        "{FORK}  c: {{stage: draw, from: b, sweep: {{seed: [3]}}}}\n  d: {{stage: draw, from: c, size: $seed}}"
    );
    assert!(compile(&study, &[]).err().unwrap().contains("write `${b.seed}` or `${c.seed}`"));
    assert_eq!(last_cells(&study.replace("$seed", "'${c.seed}'"), &[], "size"), ["3"; 4]);
}

#[test]
fn bad_overrides_and_shapes_are_refused() {
    for (text, setting, message) in [
        (FORK, "rot=1", "no param `rot`"),
        (FORK, "bb.seed=1", "no step `bb`"),
        (FORK, "b.sise=1", "did you mean `size`?"),
        (FORK, "seed", "expected NAME=VALUE"),
        ("", "", "no `steps`"),
        ("step: {}", "", "did you mean `steps`?"),
        ("name: ../up\nsteps: {a: {stage: source}}", "", "leave out slashes"),
        ("params: {a: $b, b: $a}\nsteps: {a: {stage: source}}", "", "in a circle"),
        ("steps: {a/b: {stage: source}}", "", "letters, digits"),
    ] {
        let error =
            compile(text, &[setting][..usize::from(!setting.is_empty())]).err().unwrap_or_default();
        assert!(error.contains(message), "{text} {setting}\n{error}");
    }
}

#[test]
fn a_number_that_is_taken_as_text_keeps_its_spelling() {
    let study = "steps: {a: {stage: source, sweep: {text: [3.1, 3.10, +2, 2, 0x10, True]}}}";
    let expected = ["3.1", "3.10", "+2", "2", "0x10", "True"].map(|text| format!("{text:?}"));
    assert_eq!(last_cells(study, &[], "text"), expected);
    assert_eq!(last_cells(study, &[], "")[1], "a.text=3.10");
}

#[test]
fn a_join_that_would_drop_the_cells_without_a_reference_is_refused() {
    let study = "
steps:
  a: {stage: source}
  b: {stage: draw, from: a, sweep: {seed: [1, 2]}}
  c: {stage: draw, from: a, sweep: {size: [5, {as: b}]}}
  d: {stage: join, from: [c, b]}";
    assert!(compile(study, &[]).err().unwrap().contains("only some cells of `c`"));
    assert_eq!(last_cells(&study.replace("[c, b]", "[c, c]"), &[], "").len(), 3);
    assert_eq!(last_cells(&study.replace("5, ", ""), &[], "").len(), 2);
}
