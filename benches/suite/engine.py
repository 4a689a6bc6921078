"""The engine and the commands around it, on studies of cheap cells."""

import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

import joblib

from .harness import Cost, Row, command, fastest, in_process, knobwise, run_cold

# Each seed gives another sample and so another row of `size`: three distinct cells.
STUDY = """
steps:
  data: {{stage: load, measurements: times.csv, target: time}}
  drawn:
    stage: sample
    from: data
    method: random
    size: 8
    sweep: {{seed: {{first: 1, last: {seeds}}}}}
  tree: {{stage: learn, from: drawn, method: cart, max_depth: 1}}
  error: {{stage: score, from: tree}}
"""

FORESTS = """
steps:
  data: {stage: load, measurements: large.csv, target: time}
  drawn: {stage: sample, from: data, method: random, size: 50%, sweep: {seed: {first: 1, last: 100}}}
  forest: {stage: learn, from: drawn, method: random-forest}
  error: {stage: score, from: forest}
"""

SNAKEFILE = """
rule all:
    input: expand("out/{{cell}}", cell=range({cells}))
rule cell:
    output: touch("out/{{cell}}")
"""


def write_table(path: Path, options: int) -> None:
    lines = [[f"o{bit}" for bit in range(options)] + ["time"]]
    for row in range(2**options):
        lines.append(
            [str(row >> bit & 1) for bit in range(options)] + [f"{100 + row * 7919 % 997}.5"]
        )
    path.write_text("".join(",".join(line) + "\n" for line in lines))


def identity(value: int) -> int:
    return value


def joblib_rerun(folder: Path, calls: int) -> Cost:
    cached = joblib.Memory(folder / "joblib", verbose=0).cache(identity)
    for call in range(calls):
        cached(call)
    return fastest(lambda: in_process(lambda: [cached(call) for call in range(calls)]))


def snakemake_rerun(folder: Path, cells: int) -> Cost:
    (folder / "out").mkdir(parents=True)
    (folder / "Snakefile").write_text(SNAKEFILE.format(cells=cells))
    for cell in range(cells):
        (folder / "out" / str(cell)).touch()
    return command([sys.executable, "-m", "snakemake", "--cores", "1", "--quiet"], folder)


def at_size(folder: Path, cells: int) -> Iterator[Row]:
    def timed(*arguments: str) -> Cost:
        return fastest(lambda: knobwise(folder, *arguments))

    def per_cell(seconds: float) -> str:
        return f"{seconds / cells * 1e6:.1f} µs a cell"

    for leftover in (".knobwise", "results", "copy"):
        shutil.rmtree(folder / leftover, ignore_errors=True)
    (folder / "study.yaml").write_text(STUDY.format(seeds=cells // 3))
    size = f"{cells:,} cells"
    yield Row(f"`plan`, nothing cached, {size}", timed("plan", "study.yaml"))
    cold = knobwise(folder, "run", "study.yaml", "--json", "--jobs", "1")
    overhead = per_cell(cold.cpu - cold.step("data", "drawn", "tree", "error"))
    files = sum(path.is_file() for path in (folder / ".knobwise").rglob("*"))
    yield Row(f"cold run, {size}", cold, remark=f"{overhead} outside methods; {files} files")
    warm = timed("run", "study.yaml")
    if cells == 36_000:
        job = f"unchanged rerun, {size}"
        yield Row(job, warm, "joblib.Memory", joblib_rerun(folder, cells), per_cell(warm.cpu))
        yield Row(job, warm, "Snakemake", snakemake_rerun(folder / "snakemake", cells))
    else:
        yield Row(f"unchanged rerun, {size}", warm, remark=per_cell(warm.cpu))
    edit = ("--set", "tree.max_depth=2")
    yield Row(f"`plan` after an edit, {size}", timed("plan", "study.yaml", *edit))
    for name in ("show", "why"):
        one_cell = timed(name, "study.yaml", "error", "--where", "drawn.seed == 77")
        yield Row(f"`{name}` of one cell, {size}", one_cell)
    if cells > 360_000:
        return
    knobwise(folder, "run", "study.yaml", *edit)
    for arguments in (
        ("check", "study.yaml"),
        ("graph", "study.yaml"),
        ("diff", "study.yaml"),
        ("show", "study.yaml", "error", "--format", "parquet"),
        ("cache", "ls"),
        ("cache", "verify"),
        ("cache", "gc"),
        ("cache", "export", "study.yaml", "study.tar.gz"),
        ("cache", "import", "study.tar.gz", "copy"),
    ):
        name = " ".join(arguments[:2]) if arguments[0] == "cache" else arguments[0]
        yield Row(f"`{name}`, {size}", knobwise(folder, *arguments))


def run(folder: Path) -> Iterator[Row]:
    write_table(folder / "times.csv", 6)
    for cells in (3_600, 36_000, 360_000, 1_000_002):
        yield from at_size(folder, cells)
    write_table(folder / "large.csv", 12)
    one, two = (
        min(run_cold(folder, FORESTS, "--jobs", jobs).wall for _ in range(3)) for jobs in "12"
    )
    yield Row("100 forests, wall time with 2 jobs", Cost(two), "1 job", Cost(one))
