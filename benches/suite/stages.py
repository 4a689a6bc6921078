"""Every stage and method at three sizes, each ten times the last, to find what grows too fast.

A job runs alone on cached inputs. Its time is that of its step; the memory, and the time in the
last column, are those of the whole command, which also writes the result and the report.
"""

import shutil
from collections.abc import Iterator
from pathlib import Path

from .harness import Cost, Row, knobwise
from .results import write_runs

SCALES = (1, 10, 100)
# 2,048 configurations, 100 sampled ones and 2,400 results, each times the scale.
INPUTS = """
steps:
  space:
    stage: load
    model:
      options: [a, b, c, d, e, f, g, {codec: [x, y]}, {n: [1, 2, 4, 8]}, {m: LEVELS}]
  data: {stage: synthesize, from: space, method: random, noise: 0.05}
  truth: {stage: synthesize, from: data, method: planted}
  drawn: {stage: sample, from: data, size: SIZE}
  other: {stage: sample, from: data, size: SIZE, seed: 1}
  switches: {stage: sample, from: data, options: binary, method: all}
  numbers: {stage: sample, from: data, options: numeric, method: all}
  forest: {stage: learn, from: drawn, method: random-forest}
  process: {stage: learn, from: drawn, method: gaussian-process}
  tunings: {stage: tune, from: drawn, method: cart, sweep: {seed: [0, 1]}}
  shuffled: {stage: explain, from: forest}
  whole: {stage: discover, from: data}
  found: {stage: discover, from: drawn}
  sought: {stage: discover, from: truth}
  pairs: {stage: match, from: [found, whole]}
  runs: {stage: table, file: runs.csv}
"""
BY = "metric: mape, compare: method, within: system"
TUNABLE = "random-forest cart gradient-boosting influence-model ridge lasso knn"
COPY = "[cp, '{input}', '{output}']"
CONSTANT = (
    """[sh, -c, 'sed "1s/.*/prediction/; 1!s/.*/1/" $$1 > $$2', '{train}', '{test}', '{output}']"""
)
ONE_RULE = """[sh, -c, 'printf "rule\\na == 1\\n" > $$1', '{input}', '{output}']"""

# The stage, its inputs, its methods and their parameters.
JOBS = [
    ("synthesize", "space", "formula", "formula: 5 + 3*a*n + m"),
    ("synthesize", "space", "random", "seed: 1"),
    ("synthesize", "data", "planted", "seed: 1"),
    ("encode", "data", "", "encoding: one-hot"),
    ("sample", "data", "random solver distance diversified-distance", "size: SIZE, seed: 2"),
    ("sample", "data", "latin-hypercube", "size: SIZE"),
    ("sample", "data", "d-optimal", "size: 50"),
    ("sample", "data", "all option-wise negative-option-wise t-option-wise covering", ""),
    ("sample", "data", "one-factor-at-a-time plackett-burman box-behnken", "options: numeric"),
    ("sample", "data", "central-composite full-factorial", "options: numeric"),
    ("sample", "[drawn, other]", "union", ""),
    ("cartesian-join", "[switches, numbers]", "", ""),
    ("learn", "other", f"auto gaussian-process svr kernel-ridge {TUNABLE}", ""),
    ("tune", "other", f"svr kernel-ridge {TUNABLE}", "draws: 2"),
    ("tune", "tunings", "pooled", ""),
    ("predict", "forest", "", ""),
    ("score", "forest", "", ""),
    ("explain", "forest", "permutation shap interactions", "seed: 1"),
    ("recommend", "process", "best next", "better: lower"),
    ("timings", "forest", "", ""),
    ("discover", "data", "search syflow", "subgroups: 4"),
    ("match", "[found, whole]", "", "rows: all"),
    ("match", "[sought, truth]", "", ""),
    ("score", "pairs", "", ""),
    ("rank", "runs", "scott-knott-welch scott-knott scott-knott-esd mean", BY),
    ("summarize", "runs", "", "metric: mape, by: [system, method]"),
    ("test", "runs", "mann-whitney wilcoxon vargha-delaney cliffs-delta", BY),
    ("test", "runs", "kruskal-wallis friedman levene bootstrap", BY),
    ("test", "runs", "spearman", f"{BY}, with: time"),
    ("plot", "runs", "box violin bar point line", "x: method, y: mape, facet: system"),
    ("plot", "runs", "scatter", "x: time, y: mape"),
    ("plot", "runs", "histogram", "x: mape, colour: method"),
    ("plot", "runs", "heat-map", "x: method, y: system, fill: mape"),
    ("plot", "whole", "subgroups", ""),
    ("plot", "forest", "predicted", ""),
    ("plot", "shuffled", "importance", ""),
    ("measure", "drawn", "", "command: 'true', repeat: 1"),
    ("command", "runs", "table", f"command: {COPY}"),
    ("command", "drawn", "learner", f"command: {CONSTANT}"),
    ("command", "data", "discoverer", f"command: {ONE_RULE}"),
]


def prepare(folder: Path, scale: int) -> str:
    folder.mkdir()
    write_runs(folder / "runs.csv", 50 * scale)
    study = INPUTS.replace("LEVELS", f"{{first: 1, last: {2 * scale}, step: 1}}")
    (folder / "study.yaml").write_text(study.replace("SIZE", str(100 * scale)))
    knobwise(folder, "run", "study.yaml", "--json", "--cache", "inputs")
    return study


def alone(folder: Path, study: str) -> Cost:
    """On a copy of the cache, so that no job is served by an earlier one."""
    for leftover in ("cache", "results"):
        shutil.rmtree(folder / leftover, ignore_errors=True)
    shutil.copytree(folder / "inputs", folder / "cache")
    (folder / "study.yaml").write_text(study)
    return knobwise(folder, "run", "study.yaml", "job", "--json", "--cache", "cache", "--jobs", "1")


def run(folder: Path) -> Iterator[Row]:
    inputs = {scale: prepare(folder / str(scale), scale) for scale in SCALES}
    for stage, source, methods, settings in JOBS:
        for method in methods.split() or [""]:
            parts = [f"stage: {stage}, from: {source}", method and f"method: {method}", settings]
            job = f"  job: {{{', '.join(filter(None, parts))}}}\n"
            costs = [
                alone(folder / str(scale), (study + job).replace("SIZE", str(100 * scale)))
                for scale, study in inputs.items()
            ]
            smaller = ", ".join(f"{cost.step('job'):.2g}" for cost in costs[:-1])
            whole = ", ".join(f"{cost.cpu:.2g}" for cost in costs)
            largest = Cost(costs[-1].step("job"), megabytes=costs[-1].megabytes)
            name = f"{stage} {method}".strip()
            yield Row(
                f"`{name}` from {source}", largest, remark=f"smaller {smaller}; whole {whole}"
            )
