"""The default learner on systems that it was not developed on, against that of release 0.2.0."""

import io
import statistics
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from .harness import SHARED, Cost, Row, knobwise

DATA = SHARED / "data"
SIZES = [25, 50, 100, 200]
SEEDS = 10
# Larger tables are thinned at random.
MOST_ROWS = 3000
RELEASES = {"MySQL": "8.0.17", "OpenVPN": "2.4.6", "VP9": "v1.8.0"}
WORKLOADS = {"jump3r": "beethoven.wav", "xz": "enwik8.tar"}
# Per system and size, the median MAPE of release 0.2.0's learner on the same samples.
EARLIER: dict[str, list[float]] = {
    "deeparch": [56.37, 42.26, 24.48, 13.85],
    "JavaGC": [36.18, 17.41, 10.64, 6.836],
    "jump3r": [22.9, 19.85, 18.49, 17.15],
    "MySQL": [5.851, 3.616, 2.965, 2.46],
    "nginx": [22.84, 6.767, 1.813, 1.238],
    "OpenVPN": [2.825, 2.442, 2.112, 2.0],
    "sac": [48.83, 23.3, 12.35, 8.811],
    "VP9": [8.384, 2.467, 1.599, 0.7729],
    "xz": [41.26, 23.42, 12.87, 8.739],
}


def shown(folder: Path, step: str) -> pd.DataFrame:
    text = knobwise(folder, "show", "study.yaml", step, "--format", "csv").output
    return pd.read_csv(io.StringIO(text))


def measurements(folder: Path, system: str) -> pd.DataFrame:
    """One context of a system. The target is the last column."""
    if system in WORKLOADS:
        options, runs = (
            pd.read_csv(DATA / f"workloads/{system}/{name}.csv", index_col="config_id")
            for name in ("sample", "measurements")
        )
        return options.join(runs.time[runs.workload == WORKLOADS[system]]).dropna().astype(float)
    if system in RELEASES:
        table = pd.read_csv(DATA / f"evolution/{system}/measurements.csv", sep=";", dtype=str)
        table = table[table.pop("revision") == RELEASES[system]]
        return table.iloc[:, : list(table).index("performance") + 1]
    if system == "JavaGC":
        source = DATA / "distance-based/JavaGC"
        (folder / "study.yaml").write_text(f"""steps:
  data:
    stage: load
    model: {source}/FeatureModel.xml
    measurements: {source}/measurements.tar.gz
    target: GC Time
""")
        knobwise(folder, "run", "study.yaml", "--jobs", "1")
        return shown(folder, "data")
    table = pd.read_csv(DATA / f"environments/{system}.csv")
    return table[table.pop("environment") == "A"]


def prepare(folder: Path, system: str) -> str:
    """Writes the system's table, and returns the steps that draw from it."""
    table = measurements(folder, system)
    table = table.sample(min(len(table), MOST_ROWS), random_state=0)
    table.to_csv(folder / f"{system}.csv", index=False)
    options, target = list(table.columns[:-1]), table.columns[-1]
    return f"""steps:
  data: {{stage: load, measurements: {system}.csv, options: {options}, target: {target}}}
  drawn: {{stage: sample, from: data, sweep: {{size: {SIZES}, seed: {list(range(SEEDS))}}}}}
"""


def run(folder: Path) -> Iterator[Row]:
    ratios, coverages, seconds = [], [], 0.0
    for system, earlier in EARLIER.items():
        (folder / "study.yaml").write_text(f"""{prepare(folder, system)}
  model: {{stage: learn, from: drawn}}
  error: {{stage: score, from: model, interval: 0.9}}
""")
        cpu = knobwise(folder, "run", "study.yaml", "--json", "--jobs", "1").step("model", "error")
        by_size = shown(folder, "error").groupby("drawn.size")
        medians = by_size.mape.median()
        own = list(medians / earlier)
        ratios += own
        coverages += list(by_size.coverage.mean())
        seconds += cpu
        remark = ", ".join(
            f"{size}: {median:.3g} ({ratio:.2f})"
            for size, median, ratio in zip(SIZES, medians, own, strict=True)
        )
        yield Row(f"`auto`: {system}", Cost(cpu / SEEDS), remark=remark)
    summary = (
        f"geometric mean {statistics.geometric_mean(ratios):.3f}, at most {max(ratios):.2f}; "
        f"90% intervals hold {statistics.mean(coverages):.3g}, at least {min(coverages):.3g}"
    )
    yield Row(f"`auto`: all {len(ratios) * SEEDS} samples", Cost(seconds), remark=summary)
