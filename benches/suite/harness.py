"""Timing of the built binary and of its peers, in CPU seconds and peak memory."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

REPOSITORY = Path(__file__).resolve().parents[2]
SHARED = Path(os.environ.get("KNOBWISE_SHARED", REPOSITORY.parent / "shared"))
BINARY = Path(os.environ.get("KNOBWISE", REPOSITORY / "target/release/knobwise"))

# A child's peak memory starts at its parent's, so a process this small starts the command.
LAUNCHER = """
import os, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[2], sys.argv[2:], os.environ), 0)
with open(sys.argv[1], "w") as out:
    print(usage.ru_utime + usage.ru_stime, time.perf_counter() - start, usage.ru_maxrss, file=out)
sys.exit(os.waitstatus_to_exitcode(status))
"""


@dataclass(frozen=True)
class Cost:
    cpu: float
    wall: float = 0.0
    megabytes: float = 0.0
    output: str = ""

    def json(self) -> Any:
        return json.loads(self.output)

    def step(self, *names: str) -> float:
        """The CPU seconds that a `run --json` reports for these steps."""
        return float(sum(self.json()["steps"][name]["cpu_seconds"] for name in names))


@dataclass(frozen=True)
class Row:
    """One line of the report: our cost, and a peer's for the same job."""

    job: str
    ours: Cost
    peer: str = ""
    theirs: Cost | None = None
    remark: str = ""

    def markdown(self) -> str:
        memory = f"{self.ours.megabytes:.0f}" if self.ours.megabytes else ""
        theirs = f"{self.theirs.cpu:.3g}" if self.theirs else ""
        ratio = f"{self.theirs.cpu / self.ours.cpu:.1f}" if self.theirs else ""
        cells = [self.job, f"{self.ours.cpu:.3g}", memory, self.peer, theirs, ratio, self.remark]
        return "| " + " | ".join(cells) + " |"


def command(arguments: Sequence[str | Path], folder: Path) -> Cost:
    with tempfile.NamedTemporaryFile("r") as report:
        launcher = [sys.executable, "-IS", "-c", LAUNCHER, report.name, *map(str, arguments)]
        done = subprocess.run(launcher, cwd=folder, capture_output=True, check=False)
        if done.returncode != 0:
            raise RuntimeError(f"{arguments}: {done.stderr.decode(errors='replace')}")
        cpu, wall, peak = map(float, report.read().split())
    per_megabyte = 2**20 if sys.platform == "darwin" else 2**10
    return Cost(cpu, wall, peak / per_megabyte, done.stdout.decode(errors="replace"))


def knobwise(folder: Path, *arguments: str | Path) -> Cost:
    return command([BINARY, *arguments], folder)


def run_cold(folder: Path, study: str, *arguments: str) -> Cost:
    """Writes `study.yaml` and runs it on an empty cache, with one job unless told otherwise."""
    (folder / "study.yaml").write_text(study)
    jobs = () if "--jobs" in arguments else ("--jobs", "1")
    with tempfile.TemporaryDirectory(dir=folder) as cache:
        return knobwise(folder, "run", "study.yaml", "--json", "--cache", cache, *jobs, *arguments)


def in_process(work: Callable[[], object]) -> Cost:
    """The cost of a peer that is a Python library, without its start-up."""
    cpu, wall = time.process_time(), time.perf_counter()
    work()
    return Cost(time.process_time() - cpu, time.perf_counter() - wall)


def fastest(measure: Callable[[], Cost], repeats: int = 3) -> Cost:
    return min((measure() for _ in range(repeats)), key=lambda cost: cost.cpu)
