"""The tests run against the installed wheel, each in an empty folder."""

import json
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from knobwise._opening import _command


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def command():
    def call(*arguments, status=0):
        done = subprocess.run([_command(), *arguments], capture_output=True, text=True, check=False)
        assert done.returncode == status, done.stderr
        return done

    return call


@pytest.fixture
def frame():
    """A whole space, in which `b` is slow at high levels."""
    values = {"codec": ["a", "b", "c"], "level": range(1, 9), "fast": [0, 1], "jobs": [1, 2, 4]}
    table = pd.MultiIndex.from_product(values.values(), names=list(values)).to_frame(index=False)
    slow = (table.codec == "b") & (table.level > 4)
    noise = np.random.default_rng(0).normal(1, 0.02, len(table))
    return table.assign(
        time=(10 + table.level - 2 * table.fast + 4 / table.jobs + 30 * slow) * noise
    )


@pytest.fixture
def study(frame):
    """A dict, which is also saved as `study.yaml`."""
    frame.to_csv("runs.csv", index=False)
    steps = {
        "data": {"stage": "load", "measurements": "runs.csv", "target": "time"},
        "drawn": {"stage": "sample", "from": "data", "size": 40, "sweep": {"seed": [0, 1, 2]}},
        "model": {"stage": "learn", "from": "drawn", "method": "random-forest", "trees": 10},
        "error": {"stage": "score", "from": "model"},
    }
    Path("study.yaml").write_text(json.dumps({"steps": steps}, indent=1))
    return {"steps": steps}
