"""Counting, conversion and every sampler, on small and large spaces, beside flamapy."""

import importlib.util
import multiprocessing
import os
import random
from collections.abc import Iterator
from pathlib import Path

from .harness import SHARED, Cost, Row, fastest, knobwise, run_cold

MODELS = SHARED / "data/models"
SYSTEMS = SHARED / "data/distance-based"
UCLIBC = MODELS / "uClibCModel.xml"
# Seconds of wall time after which a peer is stopped.
PATIENCE = 90

METHODS = [
    "random, size: SIZE",
    "distance, size: SIZE",
    "diversified-distance, size: SIZE",
    "solver, size: SIZE",
    "solver, size: SIZE, randomize: true",
    "latin-hypercube, size: SIZE",
    "d-optimal, size: 100",
    "option-wise",
    "negative-option-wise, largest: one",
    "t-option-wise, t: 2",
    "covering, t: 2",
]
DESIGNS = [
    "one-factor-at-a-time",
    "plackett-burman",
    "box-behnken",
    "central-composite",
    "full-factorial",
]


def study(model: Path, method: str) -> str:
    return f"""
steps:
  data: {{stage: load, model: "{model}"}}
  drawn: {{stage: sample, from: data, method: {method}}}
"""


def sample(folder: Path, model: Path, method: str) -> Cost:
    """The whole command, which also writes the sample as CSV."""
    return fastest(lambda: run_cold(folder, study(model, method)))


def flamapy_sample(rows: int) -> None:
    from flamapy.metamodels.bdd_metamodel.operations import BDDSampling
    from flamapy.metamodels.bdd_metamodel.transformations import FmToBDD
    from flamapy.metamodels.fm_metamodel.transformations import FeatureIDEReader

    diagram = FmToBDD(FeatureIDEReader(str(UCLIBC)).transform()).transform()
    sampling = BDDSampling()
    sampling.set_sample_size(rows)
    assert len(sampling.execute(diagram).get_result()) == rows


def beside_flamapy(job: str, ours: Cost, rows: int) -> Row:
    if importlib.util.find_spec("flamapy") is None:
        return Row(job, ours)
    before = os.times()
    peer = multiprocessing.Process(target=flamapy_sample, args=(rows,))
    peer.start()
    peer.join(PATIENCE)
    remark = {None: "flamapy was stopped unfinished", 0: ""}.get(peer.exitcode, "flamapy failed")
    peer.kill()
    peer.join()
    after = os.times()
    cpu = after.children_user + after.children_system
    cpu -= before.children_user + before.children_system
    return Row(job, ours, "flamapy", Cost(cpu), remark)


def generated_model(path: Path, features: int) -> Path:
    """A random tree of small groups, with a constraint for every tenth feature within reach."""
    chance = random.Random(features)
    lines = ["features", "\troot", "\t\toptional"]
    for first in range(0, features, 5):
        lines += [f"\t\t\tf{first}x", "\t\t\t\t" + chance.choice(["or", "optional", "[1..2]"])]
        lines += [f"\t\t\t\t\tf{first + member}x" for member in range(1, 5)]
    lines.append("constraints")
    for source in range(1, features - 50, 10):
        lines.append(
            f"\tf{source}x => {chance.choice(['', '!'])}f{source + chance.randint(5, 49)}x"
        )
    path.write_text("\n".join(lines) + "\n")
    return path


def goals(folder: Path) -> Iterator[Row]:
    ours = sample(folder, UCLIBC, "random, size: 1000")
    yield beside_flamapy("1,000 uniform of uClibC's 10^40", ours, 1000)
    vp9 = SYSTEMS / "VP9/FeatureModel.xml"
    yield Row("VP9, 50% diversified", sample(folder, vp9, "diversified-distance, size: 50%"))
    yield Row("VP9, 3-option-wise", sample(folder, vp9, "t-option-wise, t: 3"))


def models(folder: Path) -> Iterator[Row]:
    published = ["Pizzas.uvl", "Tankwar.dimacs", "e_shop.xml", "uClibCModel.xml"]
    generated = [generated_model(folder / f"random-{n}.uvl", n) for n in (1000, 10_000)]
    for model in [MODELS / name for name in published] + generated:
        yield Row(f"count {model.name}", knobwise(folder, "model", "count", model))
    for target in ("uvl", "splconqueror", "dimacs"):
        cost = knobwise(folder, "model", "convert", generated[-1], "--to", target)
        yield Row(f"convert {generated[-1].name} to {target}", cost)
    for model in generated:
        yield Row(f"1,000 uniform of {model.name}", sample(folder, model, "random, size: 1000"))


def samplers(folder: Path) -> Iterator[Row]:
    """Only the stage, which includes compiling the model."""
    spaces = [
        ("x264", SYSTEMS / "x264/FeatureModel.xml", "100"),
        ("VP9", SYSTEMS / "VP9/FeatureModel.xml", "10000"),
        ("uClibC", UCLIBC, "1000"),
    ]
    for name, model, size in spaces:
        designs = [f"{design}, options: numeric" for design in DESIGNS if name == "VP9"]
        for method in [method.replace("SIZE", size) for method in METHODS] + designs:
            cost = run_cold(folder, study(model, method)).step("drawn")
            yield Row(f"{name}, {method}", Cost(cost))


def run(folder: Path) -> Iterator[Row]:
    yield from goals(folder)
    yield from models(folder)
    yield from samplers(folder)
