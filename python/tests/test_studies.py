import json
import pickle
import shutil
from pathlib import Path

import knobwise as kw
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).glob("*.csv")}


def test_python_and_the_command_give_the_same_bytes_and_share_their_cells(study, command):
    ours = kw.run("study.yaml", cache="ours", out="a")
    theirs = json.loads(command("run", "study.yaml", "--json", "--cache=theirs", "--out=b").stdout)
    assert ours.ran == theirs["ran"] == 10
    assert contents("a") == contents("b") == {"error.csv": ours["error"].to_csv().encode()}
    traced = json.loads(command("why", "study.yaml", "error", "--json", "--cache=theirs").stdout)
    digests = [cell["digest"] for cell in kw.why("study.yaml", "error", cache="ours")["lineage"]]
    assert digests == [cell["digest"] for cell in traced["lineage"]]

    assert json.loads(command("run", "study.yaml", "--json", "--cache=ours").stdout)["ran"] == 0
    assert kw.run("study.yaml", cache="theirs").ran == kw.run(study, cache="theirs").ran == 0


def test_check_plan_and_show_follow_the_cache(study):
    assert list(kw.check(study)["cells"]) == [1, 3, 3, 3]
    assert not Path(".knobwise").exists()
    assert list(kw.run(study, "drawn")) == ["data", "drawn"]
    assert list(kw.plan(study)["will_run"]) == [0, 0, 3, 0]
    kw.run(study)
    assert "trees" in kw.plan(study, set={"model.trees": 5})["causes"][2]
    assert list(kw.show(study, "error", where="drawn.seed == 1")["drawn.seed"]) == [1]


def test_a_run_keeps_its_results_when_files_and_folder_change(study, frame, monkeypatch):
    study["steps"]["figure"] = {"stage": "plot", "from": "error", "method": "box", "y": "mape"}
    first = kw.run(study)
    before = first["error"].to_csv(), first["figure"].figures, first.report
    frame.assign(time=frame.time**2).to_csv("runs.csv", index=False)
    second = kw.run(study)
    monkeypatch.chdir("results")
    assert (first["error"].to_csv(), first["figure"].figures, first.report) == before
    assert second["error"].to_csv() != before[0] and second["figure"].figures != before[1]


def test_a_data_frame_is_keyed_by_its_content(study, frame):
    expected = kw.run(study)["error"].to_csv()

    def run(table):
        study["steps"]["data"]["measurements"] = table
        return kw.run(study)

    assert (run(frame).ran, run(frame)["error"].to_csv()) == (1, expected)
    typed = frame.astype({"codec": "category", "level": "Int8", "jobs": "uint64"})
    for same in [typed, pl.from_pandas(frame), pa.table(frame), frame.set_index(frame.index + 5)]:
        assert run(same).ran == 0
    assert run(frame.set_index(["codec", "level"])).ran == 0
    assert run(pa.table(frame).to_reader()).ran == 0
    frame.loc[0, "time"] *= 2
    assert run(frame).ran == 10


def test_the_types_of_a_data_frame_are_read_as_those_of_its_parquet_file():
    frame = pd.DataFrame(
        {
            "single": pd.array([0.1, 2**30, None], "float32"),
            "whole": pd.array([2**62 + 1, None, -1], "Int64"),
            "long": np.array([2**64 - 1, 2**64 - 2, 0], "uint64"),
            "truth": pd.array([True, None, False], "boolean"),
            "text": ["$x", None, "\N{ROCKET}"],
            "span": pd.to_timedelta([1500, None, 2], unit="ms"),
        }
    )
    frame.to_parquet("saved.parquet")
    sources = ["saved.parquet", frame, pa.table(frame), pl.from_pandas(frame)]
    sources += [
        frame.astype({"single": "Float32"}),
        pd.read_parquet(sources[0], dtype_backend="pyarrow"),
    ]
    runs = [kw.run({"steps": {"t": {"stage": "table", "file": each}}}) for each in sources]
    assert [run["t"].to_dicts() for run in runs] == [runs[0]["t"].to_dicts()] * len(runs)


def test_bad_input_raises_the_message_of_the_command(study, command):
    printed = command("run", str(Path("study.yaml").absolute()), "--set=model.tres=5", status=2)
    with pytest.raises(kw.InputError, match="did you mean `trees`") as raised:
        kw.run("study.yaml", set={"model.tres": 5})
    assert f"error: {raised.value}\n" == printed.stderr


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda study: kw.run("absent.yaml"), "absent.yaml"),
        (lambda study: kw.run(5), "path of a study"),
        (lambda study: kw.run({}), "no `steps`"),
        (lambda study: kw.run(study, "eror"), "did you mean `error`"),
        (lambda study: kw.run(study, jobs=0), "`jobs`"),
        (lambda study: kw.run(study, set=["a=1"]), "`set`"),
        (lambda study: kw.run(study, set={"drawn.size": float("nan")}), "no finite number"),
        (lambda study: kw.run(study, set={"drawn.size": {1, 2}}), "`set` cannot be used"),
        (lambda study: kw.run(study, set={"data.target": "tim"}), "`time`"),
        (lambda study: kw.check(study, set={"data.target": "tim"}), "`time`"),
        (lambda study: kw.run(study, set={"data.measurements": pd.DataFrame()}), "parquet"),
        (lambda study: kw.show(study, "error"), "run the study first"),
        (lambda study: kw.run(study)["error"]["map"], "did you mean `mape`"),
        (lambda study: kw.run(study, cache="runs.csv"), "runs.csv"),
    ],
)
def test_bad_input_is_an_input_error(study, call, message):
    with pytest.raises(kw.InputError, match=message):
        call(study)


def test_failed_cells_raise_and_no_table_with_holes_passes_as_whole(study):
    study["steps"]["drawn"] = {"stage": "sample", "from": "data", "sweep": {"size": [40, 4000]}}
    with pytest.raises(kw.RunError, match="4000") as raised:
        kw.run(study)
    run = raised.value.run
    assert run.failed == 1 and run.show("data").columns[0] == "codec"
    with pytest.raises(kw.InputError, match="blocked"):
        run["error"]
    with pytest.warns(kw.KnobwiseWarning, match="only 1/2"):
        assert run.show("error")["status"][0] == "ok"
    assert str(pickle.loads(pickle.dumps(raised.value))) == str(raised.value)


def test_a_gate_that_fails_has_an_error_of_its_own(study):
    study["steps"]["gate"] = {"stage": "expect", "from": "error", "that": "mape < 0"}
    with pytest.raises(kw.ExpectationError, match="gate") as raised:
        kw.run(study)
    assert len(raised.value.run["gate"]) == 3 and raised.value.run.statements[0].startswith("gate")
    assert len(kw.run(study, set={"gate.that": "mape >= 0"})["gate"]) == 0


MEASURING = {
    "steps": {
        "space": {"stage": "load", "model": {"options": {"n": [1, 2, 3]}}},
        "measured": {
            "stage": "measure",
            "from": "space",
            "command": ["echo", "size {n}"],
            "parse": {"size": r"size (\d+)"},
            "repeat": 2,
        },
    }
}


def test_programs_are_measured_without_the_command_in_path(monkeypatch):
    monkeypatch.setenv("PATH", str(Path(shutil.which("echo")).parent))
    # The interpreter's memory must not count as the program's.
    ballast = b"x" * 200_000_000
    run = kw.run(MEASURING)
    assert list(run["measured"]["size"]) == [1, 2, 3]
    assert run["measured"]["peak_memory"].max() < len(ballast) / 20
    assert len(run.show("measured", runs=True)) == 6


@pytest.mark.cluster
def test_a_dict_with_a_data_frame_runs_on_a_cluster(study, frame, folder):
    local = kw.run(study, cache="local")["error"].to_csv()
    study["steps"]["data"]["measurements"] = frame
    slurm = kw.Slurm(tasks=2, time="5", sbatch=[f"--comment={folder.name}"])
    assert kw.run(study, slurm=slurm)["error"].to_csv() == local
    assert not list(folder.glob(".knobwise-*"))
    with pytest.raises(kw.InputError, match="partition"):
        kw.run(study, set={"model.trees": 3}, slurm=kw.Slurm(partition="absent"))
