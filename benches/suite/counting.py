"""Counts and uniform samples of industrial models, beside the program that SHARPSAT names."""

import csv
import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from .harness import SHARED, Cost, Row, command, fastest, knobwise
from .sampling import sample


def beside_sharpsat(folder: Path, model: Path, count: str) -> Cost | None:
    if "SHARPSAT" not in os.environ:
        return None
    if model.suffix != ".dimacs":
        knobwise(folder, "model", "convert", model, f"{model.stem}.dimacs")
        model = folder / f"{model.stem}.dimacs"
    cost = fastest(partial(command, [Path(os.environ["SHARPSAT"]).resolve(), model], folder))
    if count not in cost.output.split():
        raise RuntimeError(f"{model}: sharpSAT gives another count")
    return cost


def run(folder: Path) -> Iterator[Row]:
    with (SHARED / "expected/large-model-counts.csv").open() as file:
        counts = {SHARED / "data" / row["file"]: row["count"] for row in csv.DictReader(file)}
    our_total = their_total = 0.0
    for model, count in counts.items():
        ours = fastest(partial(knobwise, folder, "model", "count", model))
        if ours.output.strip() != count:
            raise RuntimeError(f"{model}: wrong count")
        theirs = beside_sharpsat(folder, model, count)
        our_total += ours.cpu
        their_total += theirs.cpu if theirs else 0.0
        yield Row(f"count {model.name}", ours, "sharpSAT" if theirs else "", theirs)
    total = Cost(their_total) if their_total else None
    yield Row("count all", Cost(our_total), "sharpSAT" if total else "", total)
    for model in counts:
        yield Row(f"1,000 uniform of {model.name}", sample(folder, model, "random, size: 1000"))
