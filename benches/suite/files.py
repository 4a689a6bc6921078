"""Loading measurements in each format, beside pandas, and synthesizing them."""

import functools
import gzip
import tarfile
from collections.abc import Callable, Iterator
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd

from .harness import SHARED, Cost, Row, fastest, in_process, run_cold
from .results import write_runs

SWITCHES = [f"switch_{letter}" for letter in "abcdefghijklmnop"]
KNOBS: dict[str, list[float]] = {
    "level": [*range(1, 10)],
    "threads": [1, 2, 4, 8],
    "ratio": [0.25, 0.5, 0.75],
}

# A small last step, so that the loaded table is cached but not written out as a result.
LAST_STEP = "  few: {stage: sample, from: data, method: solver, size: 1, options: binary}\n"


def make_table(rows: int) -> pd.DataFrame:
    random = np.random.default_rng(rows)
    columns = {name: random.integers(2, size=rows) for name in SWITCHES}
    knobs = {name: random.choice(values, size=rows) for name, values in KNOBS.items()}
    return pd.DataFrame({**columns, **knobs, "time": random.lognormal(3, 1, rows).round(6)})


def write_xml(table: pd.DataFrame, path: Path) -> None:
    with path.open("w") as out:
        out.write("<results>\n")
        for row in table.to_dict("records"):
            selected = ",".join(name for name in SWITCHES if row[name])
            numeric = ",".join(f"{name};{row[name]}" for name in KNOBS)
            out.write(
                f'<row><data column="Configuration">{selected}</data>'
                f'<data column="Variable Features">{numeric}</data>'
                f'<data column="time">{row["time"]}</data></row>\n'
            )
        out.write("</results>\n")


def read_xml(path: Path) -> pd.DataFrame:
    """The script that a user of pandas writes for SPL Conqueror's XML."""
    rows = []
    archive = tarfile.open(path) if path.suffix == ".gz" else None  # noqa: SIM115
    source = archive.extractfile(archive.getmembers()[0]) if archive else path.open("rb")
    assert source is not None
    for _, element in ElementTree.iterparse(source):
        if element.tag == "row":
            selected, numeric, value = ((data.text or "").strip() for data in element)
            pairs = (item.split(";") for item in numeric.split(",") if item)
            row = {name: 1.0 for name in selected.split(",") if name}
            rows.append(
                {**row, **{name: float(text) for name, text in pairs}, "time": float(value)}
            )
            element.clear()
    return pd.DataFrame(rows).fillna(0)


def write_gzip(table: pd.DataFrame, path: Path) -> None:
    path.write_bytes(gzip.compress(table.to_csv(index=False).encode(), compresslevel=1))


Writer = Callable[[pd.DataFrame, Path], None]
Reader = Callable[[Path], pd.DataFrame]
LARGE = [1_000, 100_000, 1_000_000]
MEDIUM = [1_000, 10_000, 100_000]
FORMATS: list[tuple[str, Writer, Reader, list[int]]] = [
    ("csv", lambda table, path: table.to_csv(path, index=False), pd.read_csv, LARGE),
    ("csv.gz", write_gzip, pd.read_csv, LARGE[1:2]),
    ("parquet", lambda table, path: table.to_parquet(path), pd.read_parquet, LARGE),
    ("xml", write_xml, read_xml, MEDIUM),
    (
        "xlsx",
        lambda table, path: table.to_excel(path, index=False),
        functools.partial(pd.read_excel, engine="calamine"),
        [500, 5_000, 50_000],
    ),
]


def with_pandas(read: Reader, path: Path) -> Cost:
    """The same job: one sorted row for each configuration."""

    def work() -> object:
        table = read(path)
        return table.groupby([name for name in table if name != "time"])["time"].mean()

    return fastest(lambda: in_process(work))


def load(folder: Path, settings: str) -> Cost:
    study = f"steps:\n  data: {{stage: load, {settings}}}\n{LAST_STEP}"
    return fastest(lambda: run_cold(folder, study))


def synthesize(folder: Path) -> Iterator[Row]:
    for switches, values in [(7, 8), (14, 6), (14, 60)]:
        options = ", ".join([*SWITCHES[:switches], f"{{n: {{first: 1, last: {values}, step: 1}}}}"])
        study = f"""steps:
  space: {{stage: load, model: {{options: [{options}]}}}}
  made: {{stage: synthesize, from: space, method: random, noise: 0.05}}
  data: {{stage: synthesize, from: made, method: planted, subgroups: 3}}
{LAST_STEP}"""
        cost = run_cold(folder, study)
        for step, method in [("made", "random"), ("data", "planted")]:
            yield Row(f"synthesize {method}, {2**switches * values:,} rows", Cost(cost.step(step)))


def results(folder: Path) -> Iterator[Row]:
    """`table` beside `read_csv`, and the same with the table written again as a result."""
    path, table = folder / "runs.csv", "steps:\n  runs: {stage: table, file: runs.csv}\n"
    for seeds in (500, 5000):
        write_runs(path, seeds)
        ours = [run_cold(folder, table, "--out", f"out {seeds} {turn}") for turn in range(3)]
        read = fastest(lambda: in_process(lambda: pd.read_csv(path)))
        copy = fastest(lambda: in_process(lambda: pd.read_csv(path).to_csv(folder / "copy.csv")))
        job = f"`table`, {48 * seeds:,} rows"
        yield Row(job, Cost(min(cost.step("runs") for cost in ours)), "pandas", read)
        yield Row(f"{job}, and its CSV", min(ours, key=lambda cost: cost.cpu), "pandas", copy)


def run(folder: Path) -> Iterator[Row]:
    for system, target in [("JavaGC", "GC Time"), ("VP9", "UserTime")]:
        root = SHARED / "data/distance-based" / system
        archive = root / "measurements.tar.gz"
        settings = f"model: {root}/FeatureModel.xml, measurements: {archive}, target: {target}"
        if system == "JavaGC":
            theirs = with_pandas(read_xml, archive)
            goal = "goal: under 2 s and 300 MB"
            yield Row("JavaGC, 103 MB of XML", load(folder, settings), "pandas", theirs, goal)
        else:
            yield Row("VP9, 24 MB of CSV", load(folder, settings))
    for extension, write, read, sizes in FORMATS:
        for rows in sizes:
            path = folder / f"table.{extension}"
            write(make_table(rows), path)
            ours = load(folder, f"measurements: {path.name}, target: time")
            yield Row(f"{extension}, {rows:,} rows", ours, "pandas", with_pandas(read, path))
    yield from results(folder)
    yield from synthesize(folder)
