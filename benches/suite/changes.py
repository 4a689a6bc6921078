"""Changes between releases: the time for a real history, and how often rules and gates are right."""

import csv
import itertools
import math
import random
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from .harness import REPOSITORY, SHARED, Cost, Row, command, fastest, run_cold

TRIALS = 100
Levels = Sequence[Sequence[int | str]]
SWITCH, TEXTS = (0, 1), ("p", "q", "r", "s")
# The levels of the options `a`, `b`, ..., and a rule for an eighth of their combinations.
PLANTED: list[tuple[Levels, str]] = [
    ([SWITCH] * 3, "a == 1 and b == 0 and c == 1"),
    ([SWITCH] * 4, "a == 1 and b == 0 and d == 1"),
    ([SWITCH] * 5, "b == 0 and c == 0 and e == 1"),
    ([SWITCH] * 8, "a == 1 and d == 1 and h == 0"),
    ([SWITCH, SWITCH, range(1, 5), SWITCH], "a == 1 and b == 1 and c >= 3"),
    ([range(1, 17), SWITCH, SWITCH], "a >= 15"),
    ([range(1, 7), range(10, 90, 10)], "a <= 3 and b >= 70"),
    ([range(1, 13), SWITCH, TEXTS], "5 <= a <= 7 and b == 0"),
    ([TEXTS, SWITCH, range(3)], 'a == "r" and b == 1'),
]
SIMULATED = f"""
steps:
  data:
    stage: load
    sweep: {{trial: {{first: 0, last: {TRIALS - 1}}}}}
    measurements: $trial.csv
    context: build
    target: time
  changes: {{stage: compare, from: data, against: old}}
  where: {{stage: discover, from: changes}}
"""
PROGRAM = """
#include <stdlib.h>
int main(int count, char **words) {
    int a = atoi(words[1]), b = atoi(words[2]), c = atoi(words[3]);
    long steps = 200000L * (8 + a + b + c);
    if (SLOW && a == 1 && b >= 4) steps += steps / 5;
    volatile unsigned long state = 1;
    while (steps--) state = state * 6364136223846793005UL + 1;
}
"""
MEASURED = """
steps:
  space: {stage: load, model: {options: [a, {b: [1, 2, 3, 4]}, c]}}
  data:
    stage: measure
    from: space
    command: ["./{build}", "{a}", "{b}", "{c}"]
    context: {build: [old, same, slow]}
    files: [old, same, slow]
    seed: SEED
    sweep: {target: [cpu_time, wall_time]}
  changes: {stage: compare, from: data, against: old}
  where: {stage: discover, from: changes}
"""
# Busy for a share of each 20 ms that rises and falls every few seconds.
LOAD = """
import math, time
while True:
    start = time.time()
    busy = 0.01 * (1 + math.sin(start))
    while time.time() < start + busy:
        pass
    time.sleep(0.02 - busy)
"""


def run(folder: Path) -> Iterator[Row]:
    yield from history(folder)
    yield from planted(folder)
    yield from under_load(folder)


def history(folder: Path) -> Iterator[Row]:
    study = (REPOSITORY / "specs/studies/releases.yaml").read_text()
    root = ("--set", f"root={SHARED / 'data/evolution'}")
    yield Row(
        "lrzip: compare and discover", fastest(lambda: run_cold(folder, study, "where", *root))
    )
    yield Row("lrzip: the whole ready study", fastest(lambda: run_cold(folder, study, *root)))


def rules(folder: Path) -> list[dict[str, str]]:
    with (folder / "results/study/where.csv").open() as file:
        return list(csv.DictReader(file))


def write_runs(path: Path, levels: Levels, is_slow: Callable[[Sequence[int | str]], bool]) -> None:
    """Three runs with 4% noise of each configuration in the builds `old`, `same` and `slow`."""
    draw = random.Random(f"{levels} {path.name}")
    times = {row: math.exp(draw.uniform(0, 3)) for row in itertools.product(*levels)}
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["build", *"abcdefgh"[: len(levels)], "time"])
        for build, row in itertools.product(("old", "same", "slow"), times):
            time = times[row] * (1.2 if build == "slow" and is_slow(row) else 1)
            writer.writerows([build, *row, time * draw.gauss(1, 0.04)] for _ in range(3))


def planted(folder: Path) -> Iterator[Row]:
    for levels, rule in PLANTED:
        rows = list(itertools.product(*levels))
        slow = {row for row in rows if eval(rule, dict(zip("abcdefgh", row)))}
        for trial in range(TRIALS):
            write_runs(folder / f"{trial}.csv", levels, slow.__contains__)
        cost = run_cold(folder, SIMULATED)
        exact = held = 0
        found = [row for row in rules(folder) if row["after"] == "slow"]
        for _, group in itertools.groupby(found, lambda row: row["data.trial"]):
            first, *others = group
            if first["rule"] == rule:
                exact += not others
                held += float(first["low"]) <= 20 <= float(first["high"])
        alarms = {
            row["data.trial"]
            for row in rules(folder)
            if row["after"] == "same" and float(row["change"]) >= 5
        }
        remark = f"exact {exact}, interval holds {held}, equal builds fail {len(alarms)}"
        yield Row(f"{TRIALS} trials of `{rule}` in {len(rows)} configurations", cost, remark=remark)


def under_load(folder: Path) -> Iterator[Row]:
    (folder / "prog.c").write_text(PROGRAM)
    for build in ("old", "same", "slow"):
        command(["cc", "-O1", f"-DSLOW={int(build == 'slow')}", "prog.c", "-o", build], folder)
    failures, cpu = list[tuple[str, str]](), 0.0
    with subprocess.Popen([sys.executable, "-c", LOAD]) as load:
        try:
            for trial in range(TRIALS):
                cpu += run_cold(folder, MEASURED.replace("SEED", str(trial))).cpu
                broken = [row for row in rules(folder) if float(row["change"]) >= 5]
                failures += {(row["data.target"], row["after"]) for row in broken}
        finally:
            load.kill()
    for target in ("cpu_time", "wall_time"):
        same, slow = (failures.count((target, build)) for build in ("same", "slow"))
        remark = f"equal builds fail {same}, a 20% regression in an eighth fails {slow}"
        yield Row(f"{TRIALS} campaigns under a drifting load, {target}", Cost(cpu), remark=remark)
