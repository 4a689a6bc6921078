"""A lone heavy cell with one job and with two. It needs an idle machine, as it compares wall times."""

import shutil
from collections.abc import Iterator
from pathlib import Path

from .harness import SHARED, Cost, Row, knobwise

INPUTS = f"""steps:
  data: {{stage: load, measurements: {SHARED}/data/tables/7z.csv, target: Performance-}}
  few: {{stage: sample, from: data, size: 200}}
  many: {{stage: sample, from: data, size: 30000}}
  model: {{stage: learn, from: few}}
  predicted: {{stage: predict, from: model}}
  wide: {{stage: load, model: {SHARED}/data/large-models/ecos-i386pc.dimacs}}
"""
JOBS = {
    "`auto`, 200 rows": "stage: learn, from: few, seed: 1",
    "`auto`, 30,000 rows": "stage: learn, from: many",
    "its prediction": "stage: score, from: model",
    "a forest": "stage: learn, from: many, method: random-forest, trees: 400",
    "`explain`: `effects`": "stage: explain, from: model",
    "`explain`: `shap`": "stage: explain, from: model, method: shap",
    "`recommend`": "stage: recommend, from: model, better: lower",
    "`discover` on a prediction": "stage: discover, from: predicted",
    "`discover`, exhaustive": "stage: discover, from: many, width: all, depth: 3",
    "`discover`, exhaustive and deeper": "stage: discover, from: many, width: all, depth: 4",
    "`optimize`, 150 trials": "stage: optimize, from: data, budget: 150, minimize: Performance-",
    "`optimize`, 600 trials": "stage: optimize, from: data, budget: 600, minimize: Performance-",
    "5,000 uniform rows of eCos": "stage: sample, from: wide, size: 5000",
    "50,000 uniform rows of eCos": "stage: sample, from: wide, size: 50000",
}


def run(folder: Path) -> Iterator[Row]:
    (folder / "study.yaml").write_text(INPUTS)
    knobwise(folder, "run", "study.yaml", "--cache", "inputs", "--json")

    def with_jobs(jobs: int) -> Cost:
        shutil.rmtree(folder / "cache", ignore_errors=True)
        shutil.copytree(folder / "inputs", folder / "cache")
        flags = ("--cache", "cache", "--json", "--jobs", str(jobs))
        return knobwise(folder, "run", "study.yaml", "job", *flags)

    for name, job in JOBS.items():
        (folder / "study.yaml").write_text(f"{INPUTS}  job: {{{job}}}\n")
        turns = [(with_jobs(1), with_jobs(2)) for _ in range(2)]
        one, two = (min(costs, key=lambda cost: cost.wall) for costs in zip(*turns, strict=True))
        yield Row(name, one, remark=f"{one.wall / two.wall:.2f} times as fast with two jobs")
