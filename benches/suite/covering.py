"""Covering arrays of real models, beside the sizes and times that were published for other tools."""

import csv
from collections.abc import Iterator
from pathlib import Path

from .harness import SHARED, Cost, Row, run_cold
from .sampling import study

MORE_EFFORT = 10


def cover(folder: Path, file: str, arguments: str) -> tuple[Cost, int]:
    """The whole command, and the rows that it wrote."""
    cost = run_cold(folder, study(SHARED / "data" / file, f"covering, {arguments}"))
    with (folder / "results/study/drawn.csv").open(newline="") as table:
        return cost, sum(1 for _ in csv.DictReader(table))


def run(folder: Path) -> Iterator[Row]:
    with (SHARED / "expected/covering-sizes.csv").open(newline="") as table:
        published = list(csv.DictReader(table))
    for theirs in published:
        file, t = theirs["file"], theirs["t"]
        job = f"{Path(file).stem}, t: {t}"
        cost, rows = cover(folder, file, f"t: {t}")
        remark = f"{rows} rows against {theirs['mean_rows']}; its time is the published one"
        yield Row(job, cost, theirs["tool"], Cost(float(theirs["seconds"])), remark)
        if t == "2":
            cost, rows = cover(folder, file, f"effort: {MORE_EFFORT}")
            yield Row(f"{job}, effort: {MORE_EFFORT}", cost, remark=f"{rows} rows")
