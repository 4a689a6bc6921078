"""`measure` beside hyperfine: what each reports for the same commands, and what each adds."""

import json
import statistics
from collections.abc import Iterator
from pathlib import Path

from .harness import REPOSITORY, Cost, Row, command, knobwise, run_cold

INPUT = "results/input/table.csv"
COMMANDS = [
    (["true"], 200),
    (["sleep", "0.02"], 20),
    (["zstd", "-3", "--single-thread", "--stdout", INPUT], 20),
    (["zstd", "-13", "--single-thread", "--stdout", INPUT], 4),
]
# The two tools take turns, so that a change of load meets both.
TURNS = 5


def ours(folder: Path, words: list[str], runs: int) -> tuple[Cost, float, float]:
    """The cost of a campaign, and the mean wall and CPU time that it reports."""
    study = f"""steps:
  space: {{stage: load, model: {{options: {{n: [1]}}}}}}
  measured:
    {{stage: measure, from: space, command: {json.dumps(words)}, files: {INPUT},
     repeat: {runs}, average: mean}}
"""
    cost = run_cold(folder, study)
    header, row = (folder / "results/study/measured.csv").read_text().splitlines()
    values = dict(zip(header.split(","), map(float, row.split(",")), strict=True))
    return cost, values["wall_time"], values["cpu_time"]


def theirs(folder: Path, words: list[str], runs: int) -> tuple[Cost, float, float]:
    flags = ["--shell=none", "--output=pipe", "--style=none", f"--runs={runs}"]
    cost = command(["hyperfine", *flags, "--export-json=out.json", " ".join(words)], folder)
    result = json.loads((folder / "out.json").read_text())["results"][0]
    return cost, result["mean"], result["user"] + result["system"]


def spread(seconds: list[float]) -> str:
    return f"{1e3 * statistics.mean(seconds):.2f} ± {1e3 * statistics.stdev(seconds):.2f}"


def run(folder: Path) -> Iterator[Row]:
    (folder / "input.yaml").write_text((REPOSITORY / "example/input.yaml").read_text())
    knobwise(folder, "run", "input.yaml")
    for words, runs in COMMANDS:
        turns = [[tool(folder, words, runs) for tool in (ours, theirs)] for _ in range(TURNS)]
        walls = [spread([turn[tool][1] for turn in turns]) for tool in (0, 1)]
        cpus = [[turn[tool][2] for turn in turns] for tool in (0, 1)]
        remark = f"ms of CPU {spread(cpus[0])} and {spread(cpus[1])}, of wall {' and '.join(walls)}"
        mine, peer = (Cost(statistics.mean(times)) for times in cpus)
        yield Row(f"reported for `{' '.join(words[:2])}`", mine, "hyperfine", peer, remark)

    runs = 2000
    (mine, wall, cpu), (peer, _, peer_cpu) = (
        tool(folder, ["true"], runs) for tool in (ours, theirs)
    )
    remark = f"{1e3 * (mine.wall / runs - wall):.2f} ms of wall time; goal: under 2 ms"
    added, peer_added = Cost(mine.cpu / runs - cpu), Cost(peer.cpu / runs - peer_cpu)
    yield Row("added to one run", added, "hyperfine", peer_added, remark)
