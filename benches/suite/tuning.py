"""`optimize` beside Optuna and SMAC: the regret after 50 trials on tables of all configurations."""

import logging
import os
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from .harness import SHARED, Cost, Row, in_process, run_cold

TRIALS = 50
SEEDS = int(os.environ.get("KNOBWISE_SEEDS", "30"))
PEERS = os.environ.get("KNOBWISE_PEERS", "tpe gp smac").split()
TABLES = (
    "tables/7z.csv",
    "tables/BDBC_AllNumeric.csv",
    "tuning/LLVM.csv",
    "tuning/exastencils.csv.gz",
    "tables/Dune_AllNumeric.csv",
    "tables/Apache_AllNumeric.csv",
    "tables/Lrzip.csv",
    "tables/hsmgp_AllNumeric.csv",
    "tables/x264_AllNumeric.csv",
    "tuning/convolution-A100.csv",
)

STUDY = """
steps:
  data: {{stage: load, measurements: table.csv, target: time, options: {options}, drop: missing}}
  trials:
    stage: optimize
    from: data
    budget: {trials}
    minimize: time
    sweep: {{seed: {{first: 1, last: {seeds}}}}}
  scored: {{stage: score, from: trials}}
"""


class Replay:
    """Answers a peer with the nearest row that it has not had, so no trial of its is wasted."""

    def __init__(self, table: pd.DataFrame, seed: int) -> None:
        ranks = table.drop(columns="time").rank(method="dense") - 1
        ranks = ranks.loc[:, ranks.max() > 0]
        self.tops: dict[str, int] = ranks.max().astype(int).to_dict()
        self.points = (ranks / ranks.max()).to_numpy(dtype="f4")
        self.times = table["time"].to_numpy()
        ties = np.random.default_rng(seed).random(len(table)) * 1e-4
        self.offsets = (self.points**2).sum(axis=1) + ties
        self.best = np.inf

    def time_of(self, level_of: Callable[[str, int], int]) -> float:
        point = np.array([level_of(name, top) / top for name, top in self.tops.items()], "f4")
        row = np.argmin(self.offsets - 2 * self.points @ point)
        self.offsets[row] = np.inf
        self.best = np.fmin(self.best, self.times[row])
        return float(self.times[row])

    def regret(self) -> float:
        return float(100 * (self.best / np.nanmin(self.times) - 1))


def run_optuna(replay: Replay, peer: str, seed: int) -> None:
    import optuna

    def objective(trial: optuna.Trial) -> float:
        def level_of(name: str, top: int) -> int:
            if top == 1:
                return int(trial.suggest_categorical(name, [0, 1]))
            return int(trial.suggest_int(name, 0, top))

        return replay.time_of(level_of)

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    sampler = optuna.samplers.TPESampler if peer == "tpe" else optuna.samplers.GPSampler
    optuna.create_study(sampler=sampler(seed=seed)).optimize(objective, n_trials=TRIALS)


def run_smac(replay: Replay, folder: Path, seed: int) -> None:
    import smac
    from ConfigSpace import Configuration, ConfigurationSpace

    def objective(configuration: Configuration, seed: int = 0) -> float:
        time = replay.time_of(lambda name, _: int(configuration[name]))
        return float(np.nanmax(replay.times)) if np.isnan(time) else time

    space = {name: [0, 1] if top == 1 else (0, top) for name, top in replay.tops.items()}
    scenario = smac.Scenario(
        ConfigurationSpace(space),
        deterministic=True,
        n_trials=TRIALS,
        seed=seed,
        output_directory=folder,
    )
    smac.HyperparameterOptimizationFacade(
        scenario, objective, overwrite=True, logging_level=logging.ERROR
    ).optimize()


def run_peer(table: pd.DataFrame, folder: Path, peer: str) -> tuple[Cost, float]:
    replays = [Replay(table, seed) for seed in range(SEEDS)]

    def all_seeds() -> None:
        for seed, replay in enumerate(replays):
            if peer == "smac":
                run_smac(replay, folder, seed)
            else:
                run_optuna(replay, peer, seed)

    cost = Cost(in_process(all_seeds).cpu / SEEDS)
    return cost, float(np.mean([replay.regret() for replay in replays]))


def run(folder: Path) -> Iterator[Row]:
    for name in TABLES:
        table = pd.read_csv(SHARED / "data" / name)
        options = list(table.columns[:-1])
        table.columns = pd.Index([*options, "time"])
        table.to_csv(folder / "table.csv", index=False)
        study = STUDY.format(options=options, trials=TRIALS, seeds=SEEDS)
        ours = Cost(run_cold(folder, study).step("trials") / SEEDS)
        scores = pd.read_csv(folder / "results/study/scored.csv")
        regret = scores[scores["trial"] == TRIALS]["regret"].mean()
        if not PEERS:
            yield Row(name, ours, remark=f"regret {regret:.3g}%")
        for peer in PEERS:
            theirs, other = run_peer(table, folder, peer)
            yield Row(name, ours, peer, theirs, f"regret {regret:.3g}% against {other:.3g}%")
