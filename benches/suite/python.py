"""The Python module beside scikit-learn and LightGBM. It needs the wheel installed."""

import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import knobwise as kw
import numpy as np
import pandas as pd
from lightgbm import LGBMRegressor
from sklearn.ensemble import RandomForestRegressor
from sklearn.metrics import mean_absolute_percentage_error

from .harness import Cost, Row, command, fastest, in_process
from .learners import table

CASES = [("x264", 65), ("Dune", 250), ("hsmgp", 1000), ("Lrzip", 2500), ("7z", 20_000)]
CASES += [("continuous", 2000), ("continuous", 20_000)]
TESTED = 5000


def lightgbm() -> Any:
    """Trees as ours: its defaults would give it larger ones, and no split on a small sample."""
    small: dict[str, Any] = {"min_child_samples": 1, "min_data_in_bin": 1}
    return LGBMRegressor(
        max_depth=3, num_leaves=8, n_jobs=1, verbose=-1, force_col_wise=True, **small
    )


def fit_and_predict(make: Callable[[], Any], frame: Any, rows: int) -> tuple[Cost, float]:
    """From data frames, so that each side pays for its conversions. Also gives the MAPE."""
    X, y, predicted = frame.drop(columns="y"), frame.y, []
    train, test = X[:rows], X[rows : rows + TESTED]

    def work() -> None:
        predicted.append(make().fit(train, y[:rows]).predict(test))

    cost = fastest(partial(in_process, work), 5 if rows < 2000 else 2)
    return cost, 100 * mean_absolute_percentage_error(y[rows : rows + TESTED], predicted[0])


def learners(folder: Path) -> Iterator[Row]:
    forest = partial(RandomForestRegressor, random_state=0)
    pairs: list[tuple[Any, str, Callable[[], Any]]] = [
        (kw.RandomForestRegressor, "scikit-learn", forest),
        (kw.GradientBoostingRegressor, "LightGBM", lightgbm),
    ]
    for own, peer, make in pairs:
        for name, rows in CASES:
            frame = pd.read_csv(table(folder, name)).sample(frac=1, random_state=0)
            ours, error = fit_and_predict(own, frame, rows)
            theirs, their_error = fit_and_predict(make, frame, rows)
            job = f"`{own.__name__}`: {name}, {rows:,} rows"
            yield Row(job, ours, peer, theirs, f"MAPE {error:.3g} and {their_error:.3g}")


def importing(folder: Path) -> Row:
    def start(code: str) -> float:
        return fastest(partial(command, [sys.executable, "-c", code], folder), 10).cpu

    return Row("`import knobwise`", Cost(start("import knobwise") - start("pass")))


def asking() -> Row:
    """A random search costs next to nothing, so this bounds what Python adds to any search."""
    space = {"options": {f"x{index}": {"low": 0.0, "high": 1.0} for index in range(10)}}
    optimizer, rounds = kw.Optimizer(space, method="random"), 500

    def work() -> None:
        for _ in range(rounds):
            optimizer.tell(optimizer.ask(), 1.0)

    return Row(
        "one ask and tell, 10 options", Cost(fastest(partial(in_process, work)).cpu / rounds)
    )


def handing_over(folder: Path) -> Iterator[Row]:
    random, rows = np.random.default_rng(0), 1_000_000
    columns = {
        "system": random.choice(["x264", "lrzip"], rows),
        "size": random.integers(0, 100, rows),
        "mape": random.random(rows),
    }
    run = kw.run({"steps": {"t": {"stage": "table", "file": pd.DataFrame(columns)}}}, folder=folder)
    job = "a million rows of text, whole numbers and floats"
    yield Row(f"{job}, to Polars", fastest(partial(in_process, run["t"].to_polars)))
    from_cache = fastest(partial(in_process, lambda: run["t"].to_polars()))
    yield Row("the same, read from the cache first", from_cache)


def run(folder: Path) -> Iterator[Row]:
    yield importing(folder)
    yield asking()
    yield from handing_over(folder)
    yield from learners(folder)
