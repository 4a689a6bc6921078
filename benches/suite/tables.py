"""`derive` and `join` at a million rows, beside pandas.

A step is timed from its tables in memory to its result, which it also encodes for the cache.
A whole job goes from CSV files to a CSV file, with hashing and storing.
The peer's time never includes starting Python.
"""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from .harness import Cost, Row, fastest, in_process, run_cold

ROWS = 1_000_000
Script = Callable[..., pd.DataFrame]
WITHIN = ["system", "method"]


def write_tables(folder: Path) -> None:
    random = np.random.default_rng(0)
    runs = pd.DataFrame(
        {
            "system": np.char.add("s", random.integers(0, 100, ROWS).astype(str)),
            "method": np.char.add("m", random.integers(0, 10, ROWS).astype(str)),
            "id": random.permutation(ROWS),
            "time": np.where(random.random(ROWS) < 0.02, np.nan, random.lognormal(size=ROWS)),
        }
    )
    runs.to_csv(folder / "runs.csv", index=False)
    means = runs.groupby(WITHIN)["time"].mean().rename("published")
    means.to_csv(folder / "published.csv")
    sizes = pd.DataFrame({"id": random.permutation(ROWS), "size": random.random(ROWS)})
    sizes.to_csv(folder / "sizes.csv", index=False)
    some = sizes.sample(frac=0.8, random_state=0)
    some.assign(host="a host in rack " + (some["id"] % 50).astype(str)).to_csv(
        folder / "some.csv", index=False
    )


def z_scores(runs: pd.DataFrame) -> pd.DataFrame:
    times = runs.groupby(WITHIN)["time"]
    return runs.assign(new=(runs["time"] - times.transform("mean")) / times.transform("std"))


def ranks(runs: pd.DataFrame) -> pd.DataFrame:
    return runs.assign(new=runs.groupby(WITHIN)["time"].rank())


def gains(runs: pd.DataFrame) -> pd.DataFrame:
    return runs.assign(new=runs.sort_values("id").groupby(WITHIN)["time"].diff())


def jobs() -> Iterator[tuple[str, list[str], str, Script]]:
    derive = "stage: derive, within: [system, method], columns: {{new: {}}}".format
    yield "z-score", ["runs"], derive("(time - mean(time)) / sd(time)"), z_scores
    yield "rank", ["runs"], derive("rank(time)"), ranks
    yield "previous", ["runs"], derive("time - previous(time)") + ", along: id", gains
    for job, other, on in (("look-up", "published", WITHIN), ("one to one", "sizes", ["id"])):
        yield f"join, {job}", ["runs", other], f"stage: join, on: {on}", partial(pd.merge, on=on)
    left = partial(pd.merge, on="id", how="left")
    yield "join, a fifth without partner", ["runs", "some"], "stage: join, on: id, how: left", left


def measure(
    folder: Path, job: str, files: list[str], settings: str, script: Script
) -> Iterator[Row]:
    steps = [f"{file}: {{stage: table, file: {file}.csv}}" for file in files]
    study = "\n  ".join(["steps:", *steps, f"out: {{from: {files}, {settings}}}"])
    outs = (str(folder / f"{job} {repeat}") for repeat in range(3))
    ours = fastest(lambda: run_cold(folder, study, "--out", next(outs)))

    def read() -> list[pd.DataFrame]:
        return [pd.read_csv(folder / f"{file}.csv") for file in files]

    theirs = fastest(partial(in_process, partial(script, *read())))
    yield Row(f"{job}, the step", Cost(ours.step("out")), "pandas", theirs)
    theirs = in_process(lambda: script(*read()).to_csv(folder / "peer.csv", index=False))
    yield Row(f"{job}, from CSV to CSV", ours, "pandas", theirs)


def run(folder: Path) -> Iterator[Row]:
    write_tables(folder)
    for job in jobs():
        yield from measure(folder, *job)
