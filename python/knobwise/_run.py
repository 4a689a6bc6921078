"""Running a study."""

import json
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from html import escape
from pathlib import Path
from typing import Any, NamedTuple, NoReturn, Unpack

from . import _native
from ._errors import ExpectationError, InputError, RunError, sort_out, whole_number
from ._opening import SETTINGS, Opening, Settings, Source, document
from ._progress import Progress
from ._study import shown
from ._table import Figure, Table, paragraphs


class Slurm(NamedTuple):
    """Where cells run: the flags of `knobwise run --executor slurm`."""

    partition: str | None = None
    time: str | None = None
    memory: str | None = None
    tasks: int = 64
    cpus: int = 1
    sbatch: Sequence[str] = ()

    def _cluster(self) -> tuple[int, int, list[str]]:
        named = {"partition": self.partition, "time": self.time, "mem": self.memory}
        flags = [f"--{name}={value}" for name, value in named.items() if value is not None]
        flags += [self.sbatch] if isinstance(self.sbatch, str) else self.sbatch
        tasks = whole_number("tasks", self.tasks, 10_000)
        return tasks, whole_number("cpus", self.cpus, 4096), flags


class Run:
    """What a run has done. `run["STEP"]` is the table of any step, if all its cells have a result.

    ran, cached, failed : Numbers of cells.
    steps : Those numbers for each step.
    notes : What the command would say about the cells.
    statements : What the steps have found, in sentences. Failed gates come first.
    files : The result files.
    report : The text of `report.html`.
    """

    def __init__(
        self, opened: object, folder: Path, summary: dict[str, Any], notes: list[str]
    ) -> None:
        self._opened = opened
        self.ran: int = summary["total"]["ran"]
        self.cached: int = summary["total"]["cached"]
        self.failed: int = summary["total"]["failed"]
        self.steps: dict[str, dict[str, float]] = summary["steps"]
        self.notes = notes
        self.statements: list[str] = summary["statements"]
        self.files: list[Path] = [folder / name for name in summary["files"]]
        # Read now, since the next run replaces them.
        shown = [file for file in self.files if file.suffix == ".svg" or file.name == "report.html"]
        texts = {file: file.read_bytes().decode() for file in shown}
        self.report = texts.pop(folder / "report.html", "")
        self._figures = [Figure(file, text) for file, text in texts.items()]

    def __getitem__(self, step: str) -> Table:
        with Progress() as progress:
            frame, notices = _native.table((self._opened, progress), step)
        own = (figure for figure in self._figures if figure.path.name.startswith(f"{step}."))
        return Table(frame, sort_out(notices)[0], own)

    def __iter__(self) -> Iterator[str]:
        return iter(self.steps)

    def show(self, step: str, *, where: str | None = None, runs: bool = False) -> Table:
        """As `knobwise.show`: some rows, single runs, or a table that is not whole."""
        return shown(self._opened, step, where, runs)

    def __reduce__(self) -> NoReturn:
        raise TypeError("a run reads from its cache and cannot be pickled; pickle its tables")

    def _lines(self) -> list[str]:
        failed = f", {self.failed:,} failed" if self.failed else ""
        counts = f"{self.ran:,} cells ran, {self.cached:,} were cached{failed}"
        notes = [f"note: {note}" for note in self.notes]
        return [f"{counts}; steps: {', '.join(self)}", *self.statements, *notes]

    def __repr__(self) -> str:
        return "\n".join(self._lines())

    def _repr_html_(self) -> str:
        style = "width: 100%; height: 40em; border: 0; background: white; resize: vertical"
        rights = 'sandbox="allow-scripts allow-downloads" allow="clipboard-write"'
        frame = f'<iframe {rights} style="{style}" srcdoc="{escape(self.report)}">'
        return f"{paragraphs(self._lines())}{frame}</iframe>"


def run(
    study: Source,
    *steps: str,
    fail_fast: bool = False,
    slurm: Slurm | None = None,
    **settings: Unpack[Settings],
) -> Run:
    """Computes what the cache lacks for `steps`, or for all, and writes the result files.

    It raises `RunError` if cells fail, and `ExpectationError` if a step of `expect` does.
    """
    if not isinstance(slurm, Slurm | None):
        raise InputError(f"`slurm`: expected a `knobwise.Slurm`, found `{slurm!r}`")
    opening, cluster = Opening(study, settings), None if slurm is None else slurm._cluster()
    with ExitStack() as stack:
        path = opening.path
        if cluster and opening.text is not None:
            # The nodes read the study from a file, whose folder its paths start from.
            file = stack.enter_context(
                tempfile.NamedTemporaryFile(dir=path.parent, prefix=".knobwise-", suffix=".yaml")
            )
            path = Path(file.name)
            path.write_bytes(opening.text.encode())
        opened, progress = opening.open(path), stack.enter_context(Progress())
        call = (opened, progress)
        status, notices, folder, summary = _native.run(call, list(steps), fail_fast, cluster)
    notes, errors = sort_out(notices)
    if status == 2:
        raise InputError("\n".join(errors))
    done = Run(opened, folder, json.loads(summary), progress.notes + notes)
    if status != 0:
        error = (ExpectationError if status == 3 else RunError)("\n".join(errors))
        error.run = done
        raise error
    return done


document(SETTINGS, run)
