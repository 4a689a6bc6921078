"""Related measurements: the error and the trials that they save, and the harm of useless ones."""

import os
import statistics
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from .harness import SHARED, Cost, Row, run_cold

SEEDS = int(os.environ.get("KNOBWISE_SEEDS", "30"))
TRIALS = 50
PUBLISHED = ("deeparch", "exastencils", "imagemagick", "nginx", "sac")
WORKLOADS = ("jump3r", "xz")
RELEASES = ("brotli", "FastDownward", "lrzip", "MySQL", "OpenVPN", "PostgreSQL", "VP8", "VP9")
SYSTEMS = os.environ.get("KNOBWISE_SYSTEMS", " ".join(PUBLISHED + WORKLOADS + RELEASES)).split()
# Of a system with more, so many environments take their turn as the new one.
MOST_NEW = 4

LOADED = """
steps:
  new:
    stage: load
    sweep: {{environment: {environments}}}
    measurements: new.csv
    where: environment == "$environment"
    options: {options}
    context: environment
    target: performance
  old:
    stage: load
    measurements: old.csv
    where: environment != "${{new.environment}}"
    options: {options}
    context: environment
    target: performance
"""
LEARNT = """
  few: {{stage: sample, from: new, size: {size}, sweep: {{seed: {seeds}}}}}
  model: {{stage: learn, from: {inputs}}}
  scored: {{stage: score, from: model}}
"""
SEARCHED = """
  trials:
    stage: optimize
    from: {inputs}
    budget: {size}
    {goal}: performance
    sweep: {{seed: {seeds}}}
  scored: {{stage: score, from: trials}}
"""


def read(system: str) -> pd.DataFrame:
    """The options, `environment` and `performance`, with a row for each combination."""
    if system in PUBLISHED:
        return pd.read_csv(SHARED / f"data/environments/{system}.csv")
    if system in WORKLOADS:
        folder = SHARED / "data/workloads" / system
        runs = pd.read_csv(folder / "measurements.csv")[["config_id", "workload", "time"]]
        table = pd.read_csv(folder / "sample.csv").merge(runs).drop(columns="config_id")
        table = table.rename(columns={"workload": "environment", "time": "performance"})
        table = table[table["performance"] > 0]
    else:
        file = SHARED / f"data/evolution/{system}/measurements.csv"
        table = pd.read_csv(file, sep=";", dtype={"revision": str})
        table = table.drop(columns=["cpu", "size", "energy", "memory"], errors="ignore")
        table = table.rename(columns={"revision": "environment"})
    keys = [name for name in table.columns if name != "performance"]
    return table.groupby(keys, sort=False).median().reset_index()


def shuffled(table: pd.DataFrame) -> pd.DataFrame:
    values = table.groupby("environment")["performance"]
    return table.assign(performance=values.transform(np.random.default_rng(0).permutation))


def unrelated(table: pd.DataFrame) -> pd.DataFrame:
    """Each environment gets random effects of the same options, as another program would have."""
    random = np.random.default_rng(0)
    ranks = table.drop(columns=["environment", "performance"]).rank(pct=True).to_numpy()
    logs = np.zeros(len(table))
    for rows in table.groupby("environment").indices.values():
        logs[rows] = ranks[rows] @ random.laplace(0, 0.5, ranks.shape[1])
    return table.assign(performance=np.exp(logs))


class Experiment:
    def __init__(self, folder: Path, system: str) -> None:
        self.folder, self.system, self.table = folder, system, read(system)
        for name in ("new.csv", "old.csv"):
            self.table.to_csv(folder / name, index=False)
        names = list(self.table["environment"].unique())
        chosen = np.linspace(0, len(names) - 1, min(len(names), MOST_NEW)).round().astype(int)
        options = [name for name in self.table if name not in ("environment", "performance")]
        self.loaded = LOADED.format(environments=[names[at] for at in chosen], options=options)
        self.cells = SEEDS * len(chosen)

    def scores(self, steps: str, size: int, old: pd.DataFrame | None) -> tuple[Cost, pd.DataFrame]:
        """The cost of one cell, its share of loading included, and the scores of all."""
        first = "few" if steps == LEARNT else "new"
        if old is not None:
            old.to_csv(self.folder / "old.csv", index=False)
        study = self.loaded + steps.format(
            size=size,
            seeds=list(range(SEEDS)),
            inputs=first if old is None else f"[{first}, old]",
            # OpenVPN's figure is a throughput.
            goal="maximize" if self.system == "OpenVPN" else "minimize",
        )
        cost = run_cold(self.folder, study, "scored")
        return Cost(cost.cpu / self.cells), pd.read_csv(self.folder / "results/study/scored.csv")

    def error(self, size: int, old: pd.DataFrame | None) -> tuple[Cost, float]:
        cost, scores = self.scores(LEARNT, size, old)
        return cost, float(scores["mape"].mean())

    def regrets(self, old: pd.DataFrame | None) -> tuple[Cost, list[float]]:
        cost, scores = self.scores(SEARCHED, TRIALS, old)
        return cost, list(scores.groupby("trial")["regret"].mean())


def run(folder: Path) -> Iterator[Row]:
    yield from errors(folder)
    yield from harm(folder)
    yield from searches(folder)


def summary(job: str, ratios: list[float]) -> Row:
    means = f"mean {statistics.mean(ratios):.3f}, geometric {statistics.geometric_mean(ratios):.3f}"
    return Row(job, Cost(0), remark=f"{means}, at most {max(ratios):.3f}")


def errors(folder: Path) -> Iterator[Row]:
    published = pd.read_csv(SHARED / "expected/transfer-errors.csv")
    best, ratios = published.groupby(["system", "rows"])["mean_mape"].min(), []
    for system in SYSTEMS:
        experiment = Experiment(folder, system)
        for size in best[system].index[[0, -1]] if system in PUBLISHED else [20]:
            cost, error = experiment.error(size, experiment.table)
            if system in PUBLISHED:
                ratios.append(error / best[system, size])
                beside = f"{ratios[-1]:.2f} of the published {best[system, size]:.3g}"
            else:
                beside = f"{experiment.error(size, None)[1]:.3g} alone"
            yield Row(f"`learn`: {system}, {size} rows", cost, remark=f"MAPE {error:.3g}, {beside}")
    if ratios:
        yield summary("`learn`: error over the best published one", ratios)


def harm(folder: Path, size: int = 20) -> Iterator[Row]:
    ratios: dict[str, list[float]] = {"shuffled": [], "unrelated": []}
    for system in SYSTEMS:
        experiment = Experiment(folder, system)
        alone = experiment.error(size, None)[1]
        for spoil in (shuffled, unrelated):
            cost, error = experiment.error(size, spoil(experiment.table))
            ratios[spoil.__name__].append(error / alone)
            remark = f"{error / alone:.3f} of the error alone"
            yield Row(f"`learn`: {system}, {size} rows, {spoil.__name__}", cost, remark=remark)
    for name, own in ratios.items():
        yield summary(f"`learn`: error with {name} data over that alone", own)


def trials_for(level: float, regrets: list[float]) -> int:
    """A search that never gets there counts with twice its budget."""
    reached = (trial for trial, regret in enumerate(regrets, 1) if regret <= level + 1e-9)
    return next(reached, 2 * TRIALS)


def searches(folder: Path) -> Iterator[Row]:
    ratios: dict[int, list[float]] = {20: [], TRIALS: []}
    for system in SYSTEMS:
        experiment = Experiment(folder, system)
        alone, (cost, guided) = experiment.regrets(None)[1], experiment.regrets(experiment.table)
        parts = []
        for budget, own in ratios.items():
            level = alone[budget - 1]
            without, helped = trials_for(level, alone), trials_for(level, guided)
            own.append(helped / without)
            parts.append(f"regret {level:.3g}% after {helped} trials instead of {without}")
        yield Row(f"`optimize`: {system}", cost, remark="; ".join(parts))
    for budget, own in ratios.items():
        yield summary(f"`optimize`: share of the trials for the regret of {budget}", own)
