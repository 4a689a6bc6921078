"""`rank`, `summarize`, `test` and `plot` beside the script that would do each job.

A statistic is timed from the table in memory to its result: our step, and the peer's calls. The
last column has our whole run, which also reads the CSV and writes result files and the report. A
figure is drawn when its files are written, so there both sides are timed from the CSV to the
files. The peer's time never includes starting Python and importing its libraries.
"""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from scipy import stats

from .harness import Cost, Row, fastest, in_process, knobwise, run_cold

SYSTEMS, METHODS = 8, 6
BY = "metric: mape, compare: method, within: system"
Script = Callable[[pd.DataFrame, Path], object]


def write_runs(path: Path, seeds: int) -> None:
    levels = [[f"s{i}" for i in range(SYSTEMS)], [f"m{i}" for i in range(METHODS)], range(seeds)]
    runs = pd.MultiIndex.from_product(levels, names=["system", "method", "seed"]).to_frame()
    random = np.random.default_rng(0)
    runs["mape"] = random.lognormal(runs["method"].factorize()[0] / 5)
    runs["time"] = runs["mape"] * random.lognormal(size=len(runs))
    runs.to_csv(path, index=False)


def blocks(runs: pd.DataFrame) -> list[list[np.ndarray]]:
    return [
        [values.to_numpy() for _, values in block.groupby("method")["mape"]]
        for _, block in runs.groupby("system")
    ]


def pairs(test: Callable[..., object]) -> Script:
    return lambda runs, _: [test(*two) for block in blocks(runs) for two in combinations(block, 2)]


def groups(test: Callable[..., object]) -> Script:
    return lambda runs, _: [test(*block) for block in blocks(runs)]


def spearman(runs: pd.DataFrame, _: Path) -> object:
    parts = runs.groupby(["system", "method"])
    return [stats.spearmanr(part["mape"], part["time"]) for _, part in parts]


def bootstrap(runs: pd.DataFrame, _: Path) -> object:
    return [stats.bootstrap((one,), np.mean, batch=500) for block in blocks(runs) for one in block]


def summary(runs: pd.DataFrame, _: Path) -> object:
    names = ["count", "mean", "std", "min", "median", "max"]
    return runs.groupby(["system", "method"])["mape"].agg(names)


def figure(kind: str, runs: pd.DataFrame, folder: Path) -> None:
    picture = Figure(figsize=(760 / 72, 440 / 72))
    axes = picture.subplots(2, SYSTEMS // 2, sharey=True).flat
    for panel, block, (_, rows) in zip(axes, blocks(runs), runs.groupby("system"), strict=True):
        if kind == "box":
            panel.boxplot(block)
        elif kind == "violin":
            panel.violinplot(block)
        else:
            panel.plot(rows["time"], rows["mape"], ".", alpha=0.5)
    for extension in ("svg", "pdf", "png"):
        picture.savefig(folder / f"peer.{extension}", dpi=180)


def jobs() -> Iterator[tuple[str, str, str, Script | None]]:
    yield "rank", f"stage: rank, {BY}", "", None
    yield "summarize", "stage: summarize, metric: mape, by: [system, method]", "pandas", summary
    for method, script in {
        "mann-whitney": pairs(stats.mannwhitneyu),
        "wilcoxon": pairs(stats.wilcoxon),
        "kruskal-wallis": groups(stats.kruskal),
        "friedman": groups(stats.friedmanchisquare),
        "levene": groups(stats.levene),
        "bootstrap": bootstrap,
    }.items():
        yield method, f"stage: test, method: {method}, {BY}", "SciPy", script
    yield "spearman", f"stage: test, method: spearman, with: time, {BY}", "SciPy", spearman
    for kind, x in (("box", "method"), ("violin", "method"), ("scatter", "time")):
        settings = f"stage: plot, method: {kind}, x: {x}, y: mape, facet: system"
        yield kind, settings, "Matplotlib", partial(figure, kind)


def measure(folder: Path, job: str, settings: str, peer: str, script: Script | None) -> Row:
    study = f"steps:\n  runs: {{stage: table, file: runs.csv}}\n  out: {{from: runs, {settings}}}\n"
    outs = (str(folder / f"{job} {repeat}") for repeat in range(2))
    ours = fastest(lambda: run_cold(folder, study, "--out", next(outs)), 2)
    read = partial(pd.read_csv, folder / "runs.csv")
    if script and peer == "Matplotlib":
        return Row(job, ours, peer, in_process(lambda: script(read(), folder)))
    theirs = fastest(partial(in_process, partial(script, read(), folder)), 2) if script else None
    return Row(job, Cost(ours.step("out")), peer, theirs, f"whole run {ours.cpu:.2g} s")


LARGE_STUDY = """
steps:
  data: {stage: synthesize, sweep: {system: [dataset-3, dataset-4]}}
  drawn:
    stage: sample
    from: data
    sweep: {method: [random, distance], size: [10, 20, 40], seed: {first: 1, last: 1400}}
  tree: {stage: learn, from: drawn, method: cart}
  error: {stage: score, from: tree}
  ranking:
    stage: rank
    from: error
    metric: mape
    compare: drawn.method
    within: [data.system, drawn.size]
"""


def report(folder: Path) -> Iterator[Row]:
    (folder / "large.yaml").write_text(LARGE_STUDY)
    rerun = partial(knobwise, folder, "run", "large.yaml", "--json", "--jobs", "1")
    rerun()
    page = folder / "results/large/report.html"
    yield Row("rerun of 50,403 cells", fastest(rerun))
    size = f"{page.stat().st_size / 1e6:.2f} MB"
    page.unlink()
    yield Row("the same, writing the report again", rerun(), remark=size)


def run(folder: Path) -> Iterator[Row]:
    yield from report(folder)
    for seeds in (30, 500, 5000):
        write_runs(folder / "runs.csv", seeds)
        for name, settings, peer, script in jobs():
            # SciPy's jackknife is quadratic, and would take minutes.
            if name != "bootstrap" or seeds <= 500:
                job = f"{name}, {SYSTEMS * METHODS * seeds:,} rows"
                yield measure(folder, job, settings, peer, script)
