"""The default learner's median error over random samples, against the best published figures."""

import io
import os
import statistics
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from .harness import SHARED, Cost, Row, knobwise

SEEDS = int(os.environ.get("KNOBWISE_SEEDS", "30"))
# Per table and number of training rows, the least mean relative error in percent among DaL (Gong
# and Chen, FSE 2023), DeepPerf, HINNPerf and twelve classical learners.
PUBLISHED = {
    "Apache_AllNumeric": {9: 19.71, 18: 9.79, 27: 7.17, 36: 6.39, 45: 5.75},
    "BDBC_AllNumeric": {18: 36.17, 36: 16.81, 54: 5.74, 72: 3.68, 90: 2.15},
    "x264_AllNumeric": {16: 8.04, 32: 3.17, 48: 1.66, 64: 1.13, 80: 0.79},
    "hsmgp_AllNumeric": {77: 4.66, 173: 2.66, 384: 1.56, 480: 1.49, 864: 1.16},
    "Lrzip": {127: 17.95, 295: 9.09, 386: 7.77, 485: 6.38, 907: 3.31},
    "Dune_AllNumeric": {49: 13.43, 78: 11.93, 384: 6.74, 600: 5.86},
}


def run(folder: Path) -> Iterator[Row]:
    ratios, seconds = [], 0.0
    for name, figures in PUBLISHED.items():
        file = SHARED / f"data/tables/{name}.csv"
        target = pd.read_csv(file, nrows=0).columns[-1].replace("$", "$$")
        for rows, published in figures.items():
            (folder / "study.yaml").write_text(f"""steps:
  data: {{stage: load, measurements: {file}, target: "{target}"}}
  drawn: {{stage: sample, from: data, size: {rows}, sweep: {{seed: {list(range(SEEDS))}}}}}
  model: {{stage: learn, from: drawn}}
  error: {{stage: score, from: model}}
""")
            cpu = knobwise(folder, "run", "study.yaml", "--json", "--jobs", "1").step(
                "model", "error"
            )
            shown = knobwise(folder, "show", "study.yaml", "error", "--format", "csv").output
            median = pd.read_csv(io.StringIO(shown)).mape.median()
            ratios.append(median / published)
            seconds += cpu
            remark = f"MAPE {median:.3g}, {ratios[-1]:.2f} of the published {published}"
            yield Row(
                f"`auto`: {name.split('_')[0]}, {rows} rows", Cost(cpu / SEEDS), remark=remark
            )
    summary = f"geometric mean {statistics.geometric_mean(ratios):.3f}, at most {max(ratios):.2f}"
    yield Row(f"`auto`: all {len(ratios) * SEEDS} samples", Cost(seconds), remark=summary)
