"""The code of the manual's page runs, and passes `mypy --strict`."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

PAGE = Path(__file__).parents[2] / "docs/python.md"


def script(*needs):
    blocks = re.findall(r"^```python ?(\w*)\n(.*?)^```", PAGE.read_text(), re.DOTALL | re.MULTILINE)
    assert len(blocks) > 5
    Path("page.py").write_text("\n".join(code for need, code in blocks if need in ("", *needs)))
    return "page.py"


@pytest.mark.parametrize("need", ["", pytest.param("cluster", marks=pytest.mark.cluster)])
def test_the_examples_run(need, command):
    command("init")
    subprocess.run([sys.executable, script(need)], check=True)


def test_the_examples_are_well_typed_and_mistakes_are_not():
    Path("wrong.py").write_text(
        "import knobwise as kw\n"
        "kw.RandomForestRegressor(trees='many')\n"
        "kw.Space('model.uvl').sample('coverin')\n"
        "kw.discover({}, targt='time')\n"
        "kw.AutoRegresor()\n"
    )
    mypy = [sys.executable, "-m", "mypy", "--strict", "--ignore-missing-imports"]
    found = subprocess.run(
        [*mypy, script("cluster"), "wrong.py"], capture_output=True, text=True, check=False
    )
    places = re.findall(r"^(\S+): error", found.stdout, re.MULTILINE)
    assert places == [f"wrong.py:{line}" for line in range(2, 6)], found.stdout
