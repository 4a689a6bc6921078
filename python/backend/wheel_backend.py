"""Builds the wheel. maturin packs a module or a command, so this hands it the command as data."""

import json
import shutil
import subprocess
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import maturin
import signatures

PYTHON = Path(__file__).resolve().parents[1]
DATA = PYTHON / "data"


def build_command() -> Path:
    """With the features of the module, so that the two share all that is compiled."""
    arguments = [
        "cargo",
        "build",
        "--release",
        "--locked",
        "--workspace",
        "--all-features",
        "--bin",
        "knobwise",
    ]
    output = subprocess.check_output([*arguments, "--message-format=json-render-diagnostics"])
    built = (json.loads(line).get("executable") for line in output.splitlines())
    return Path(next(filter(None, built)))


@contextmanager
def made_files() -> Iterator[list[Path]]:
    """Removes them again, so that no later wheel can hold an earlier command."""
    written: list[Path] = []
    (DATA / "scripts").mkdir(parents=True, exist_ok=True)
    try:
        yield written
    finally:
        shutil.rmtree(DATA)
        for path in written:
            path.unlink()


def build_wheel(
    wheel_directory: str,
    config_settings: Mapping[str, Any] | None = None,
    metadata_directory: str | None = None,
) -> str:
    command = build_command()
    with made_files() as written:
        shutil.copy(command, DATA / "scripts")
        written += signatures.write(command, PYTHON / "knobwise")
        # maturin's default here is a tag that no index accepts.
        arguments = ["--compatibility", "pypi", *maturin.get_maturin_pep517_args(config_settings)]
        return str(maturin.build_wheel(wheel_directory, {"maturin.build-args": arguments}))


def build_sdist(sdist_directory: str, config_settings: Mapping[str, Any] | None = None) -> str:
    with made_files():
        return str(maturin.build_sdist(sdist_directory, config_settings))
