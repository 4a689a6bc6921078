"""Syflow against its reference program's recorded times, and `search` beside pysubgroup."""

import csv
import io
import math
import statistics
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pysubgroup

from .harness import SHARED, Cost, Row, in_process, knobwise, run_cold

ARCHIVED = {"JavaGC": "GC Time", "VP9": "ElapsedTime"}
WIDTH, DEPTH, GAMMA, RESULTS = 20, 3, 0.5, 5


def system_steps(system: str, size: str = "100%") -> str:
    folder = SHARED / "data/distance-based" / system
    file = "measurements.tar.gz" if system in ARCHIVED else "measurements.xml"
    return f"""steps:
  data:
    stage: load
    model: {folder}/FeatureModel.xml
    measurements: {folder}/{file}
    target: {ARCHIVED.get(system, "Performance")}
  drawn: {{stage: sample, from: data, method: random, size: {size}}}
  table: {{stage: encode, from: drawn, encoding: numeric}}
"""


def discover(folder: Path, steps: str, settings: str, runs: int = 1) -> Cost:
    """The mean cost of a `discover` cell over `runs` seeds. The memory is the whole run's."""
    seeds = f"sweep: {{seed: {list(range(runs))}}}"
    study = f"{steps}  found: {{stage: discover, from: table, {settings}, {seeds}}}\n"
    cost = run_cold(folder, study)
    return Cost(cost.step("found") / runs, megabytes=cost.megabytes)


def syflow(folder: Path) -> Iterator[Row]:
    seconds = []
    with (SHARED / "expected/syflow-reference-times.csv").open() as file:
        for run in csv.DictReader(file):
            steps = system_steps(run["system"], run["rows"])
            ours, theirs = discover(folder, steps, "method: syflow", 5), float(run["cpu_seconds"])
            seconds.append((ours.cpu, theirs))
            job = f"syflow, {run['system']}, {run['rows']} rows"
            yield Row(job, ours, "Syflow, recorded", Cost(theirs), run["basis"])
    mean = [statistics.geometric_mean(column) for column in zip(*seconds, strict=True)]
    yield Row("syflow, geometric mean", Cost(mean[0]), "Syflow, recorded", Cost(mean[1]))


def intervals(table: pd.DataFrame) -> list[Any]:
    """The conditions that `search` has on offer, as pysubgroup's half-open selectors."""
    selectors = []
    for name in table.columns[:-1]:
        edges = [*sorted(map(float, table[name].unique())), math.inf]
        for first, low in enumerate(edges):
            for high in edges[first + 1 :]:
                if (low, high) != (edges[0], math.inf):
                    selectors.append(pysubgroup.IntervalSelector(name, low, high))
    return selectors


def shown(folder: Path, step: str) -> pd.DataFrame:
    knobwise(folder, "run", "study.yaml", "--json")
    text = knobwise(folder, "show", "study.yaml", step, "--format", "csv").output
    return pd.read_csv(io.StringIO(text))


def beside_pysubgroup(folder: Path, system: str) -> Row:
    settings = (
        f"quality: mean-shift, direction: higher, gamma: {GAMMA}, width: {WIDTH}, depth: {DEPTH}, "
        f"subgroups: {RESULTS}, min_support: 0, novelty: false, max_overlap: 1"
    )
    ours = discover(folder, system_steps(system), settings, 5)
    table, best = shown(folder, "table"), shown(folder, "found").iloc[0]
    task = pysubgroup.SubgroupDiscoveryTask(
        table,
        pysubgroup.NumericTarget(table.columns[-1]),
        intervals(table),
        pysubgroup.StandardQFNumeric(GAMMA),
        result_set_size=RESULTS,
        depth=DEPTH,
    )
    results: list[Any] = []
    theirs = in_process(lambda: results.append(pysubgroup.BeamSearch(WIDTH).execute(task)))
    quality = best["size"] ** GAMMA * (best["mean"] - best["table_mean"])
    remark = f"best quality {quality:.5g} against {results[0].results[0][0]:.5g}"
    return Row(f"search, mean shift, {system}", ours, "pysubgroup", theirs, remark)


def continuous(folder: Path, rows: int) -> Iterator[Row]:
    """Ten uniform features, and a box over four of them with a shifted target."""
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.random((rows, 10))).add_prefix("x")
    inside = (table.iloc[:, :4] < 0.1**0.25).all(axis=1)
    table["y"] = np.where(inside, random.normal(1.5, 0.5, rows), random.random(rows))
    table.to_csv(folder / "continuous.csv", index=False)
    settings = f"measurements: continuous.csv, target: y, options: {list(table.columns[:-1])}"
    steps = f"steps:\n  table: {{stage: load, {settings}}}\n"
    for method in ("search", "syflow"):
        job = f"{method}, 10 continuous features, {rows} rows"
        yield Row(job, discover(folder, steps, f"method: {method}"))


def run(folder: Path) -> Iterator[Row]:
    yield from syflow(folder)
    for system in ("x264", "Dune", "JavaGC"):
        yield beside_pysubgroup(folder, system)
    for job, system, size, settings in (
        ("search, x264", "x264", "100%", "quality: kl"),
        ("search, 10% of VP9", "VP9", "10%", "quality: kl"),
        ("search, VP9", "VP9", "100%", "quality: kl"),
        ("search, Mann-Whitney, VP9", "VP9", "100%", "quality: mann-whitney"),
        ("exhaustive search, Dune", "Dune", "100%", "width: all"),
    ):
        yield Row(job, discover(folder, system_steps(system, size), settings, 3))
    for rows in (2_000, 20_000):
        yield from continuous(folder, rows)
