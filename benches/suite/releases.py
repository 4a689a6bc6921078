"""A history of releases: reading it with its context, comparing it, and the effects in it.

Each job is a cold run from the file to the result, by the command and by the module if that is
installed. The peer is the pandas script for the same job.
"""

import json
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import kendalltau

from .harness import Row, fastest, in_process, run_cold

RELEASES, REPEATS = 8, 3
SIZES = [1_000, 10_000]
KNOBS = {"level": 9, "threads": 6, "codec": 4, **{f"switch_{name}": 2 for name in "abcdefgh"}}
OPTIONS = list(KNOBS)
Steps = dict[str, dict[str, Any]]


def history(configurations: int) -> pd.DataFrame:
    """From the fifth release on, high levels of one codec are slower."""
    random, shape = np.random.default_rng(configurations), list(KNOBS.values())
    drawn = random.choice(np.prod(shape), configurations, replace=False)
    table = pd.DataFrame(dict(zip(KNOBS, np.unravel_index(drawn, shape), strict=True)))
    table["codec"] = np.array(["lz4", "zstd", "xz", "brotli"])[table.codec]
    runs = pd.concat([table.assign(release=f"v{at}") for at in range(RELEASES)] * REPEATS)
    is_slower = (runs.release >= "v4") & (runs.codec == "xz") & (runs.level > 5)
    time = (2 + runs.level) / (1 + runs.threads) ** 0.5 * (1 + 0.2 * runs.switch_a)
    noise = random.lognormal(0, 0.02, len(runs))
    return runs.assign(time=(time * (1 + 0.3 * is_slower) * noise).round(6))


def write_hyperfine(runs: pd.DataFrame, path: Path) -> None:
    results = []
    for key, times in runs.groupby([*OPTIONS, "release"]).time.agg(list).items():
        parameters = dict(zip([*OPTIONS, "release"], map(str, key), strict=True))
        entry = {"command": " ".join(["pack", *parameters.values()]), "parameters": parameters}
        results.append({**entry, "mean": sum(times) / len(times), "times": times})
    path.write_text(json.dumps({"results": results}, indent=2))


def read_hyperfine(path: Path) -> pd.DataFrame:
    results = json.loads(path.read_text())["results"]
    rows = [{**entry["parameters"], "time": time} for entry in results for time in entry["times"]]
    return pd.DataFrame(rows)


def combined(read: Callable[[Path], pd.DataFrame], path: Path) -> pd.DataFrame:
    return read(path).groupby([*OPTIONS, "release"]).time.agg(["mean", "std"])


def compared(path: Path) -> list[tuple[float, float, float, float]]:
    wide = combined(pd.read_csv, path).unstack("release")
    means, spreads, rows = wide["mean"], wide["std"], []
    for before, after in zip(means.columns, means.columns[1:], strict=False):
        rise, noise = means[after] - means[before], 2 * np.fmax(spreads[before], spreads[after])
        ratios, tau = np.log(means[after] / means[before]), kendalltau(means[before], means[after])
        rows.append(((rise > noise).mean(), (rise < -noise).mean(), ratios.mean(), tau.statistic))
    return rows


def jobs(folder: Path) -> Iterator[tuple[str, str, Steps, Callable[[], object] | None]]:
    """The name, the file, the steps behind `load`, and the peer."""
    # A small last step, so that the loaded table is cached but not written out as a result.
    few = {"few": {"stage": "sample", "from": "data", "size": 1, "method": "solver"}}
    readers = {"runs.csv": pd.read_csv, "runs.jsonl": partial(pd.read_json, lines=True)}
    for file, read in {**readers, "hyperfine.json": read_hyperfine}.items():
        yield f"`load` of {file}", file, few, partial(combined, read, folder / file)
    changes = {"changes": {"stage": "compare", "from": "data", "along": "release"}}
    yield "`compare`", "runs.csv", changes, partial(compared, folder / "runs.csv")
    rules = {"rules": {"stage": "discover", "from": "changes"}}
    yield "`compare` and `discover`", "runs.csv", {**changes, **rules}, None
    yield "`explain`", "runs.csv", {"effects": {"stage": "explain", "from": "data"}}, None


def from_python(folder: Path, study: dict[str, Steps]) -> None:
    with tempfile.TemporaryDirectory(dir=folder) as cache:
        import_module("knobwise").run(study, folder=folder, cache=cache, jobs=1)


def run(folder: Path) -> Iterator[Row]:
    for size in SIZES:
        runs = history(size)
        runs.to_csv(folder / "runs.csv", index=False)
        runs.to_json(folder / "runs.jsonl", orient="records", lines=True)
        write_hyperfine(runs, folder / "hyperfine.json")
        for job, file, steps, peer in jobs(folder):
            load = {"stage": "load", "measurements": file, "context": "release", "target": "time"}
            study = {"steps": {"data": load, **steps}}
            ours = fastest(partial(run_cold, folder, json.dumps(study)), 2)
            theirs = fastest(partial(in_process, peer), 2) if peer else None
            remark = ""
            if find_spec("knobwise"):
                module = fastest(partial(in_process, partial(from_python, folder, study)), 2)
                remark = f"from Python: {module.cpu:.3g}"
            yield Row(f"{job}, {len(runs):,} runs", ours, "pandas" * bool(peer), theirs, remark)
