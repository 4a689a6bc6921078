"""From a path or a dict, with any data frames in it, to a study of the library."""

import functools
import hashlib
import os
import tempfile
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypedDict

from . import _json, _native
from ._errors import Error, InputError, sort_out, whole_number
from ._progress import Progress
from ._table import Table

FilePath = str | os.PathLike[str]
Source = FilePath | Mapping[str, Any]
INLINE = "inline"


class Settings(TypedDict, total=False):
    set: Mapping[str, Any] | None
    cache: FilePath | None
    out: FilePath | None
    jobs: int | None
    folder: FilePath | None


SETTINGS = """
    `study` is the path of a study, or a dict in the form of one. In a dict and in `set`, a data
    frame can stand for the file of a table.

    set : Overrides, by the name of a param or as "STEP.PARAMETER".
    cache : The cache's folder, in place of `.knobwise` beside the study.
    out : The folder for result files, in place of `results/NAME` beside the study.
    jobs : How many cells run at once. The default is the number of cores.
    folder : Where a dict stands, and so where its paths start. The default is the current folder.
"""


def document(text: str, *functions: Callable[..., object]) -> None:
    for function in functions:
        function.__doc__ = f"{(function.__doc__ or '').rstrip()}\n{text}"


class Opening:
    """A study as the library takes it. Its paths are absolute, so `os.chdir` does not move it."""

    def __init__(self, study: Source, settings: Settings) -> None:
        known = Settings.__annotations__
        for name in settings.keys() - known.keys():
            raise TypeError(f"unexpected keyword argument {name!r}; there are {', '.join(known)}")
        cache, out, folder = (_absolute(settings.get(key)) for key in ("cache", "out", "folder"))
        if isinstance(study, Mapping):
            self.path = (folder or Path.cwd()) / f"<{INLINE}>"
        elif not isinstance(study, str | os.PathLike):
            raise InputError(f"expected the path of a study or a dict, found `{study!r}`")
        elif folder:
            raise InputError("`folder` is for a dict; the paths of a file start beside it")
        else:
            self.path = Path(study).absolute()
        self._inputs = (cache or self.path.with_name(".knobwise")) / "inputs"
        self.text: str | None = None
        if isinstance(study, Mapping):
            self.text = _json.dumps({"name": INLINE, **study}, self._store, indent=1)
        overrides = settings.get("set") or {}
        if not isinstance(overrides, Mapping):
            raise InputError(f"`set`: expected a dict, such as {{'repeats': 29}}: `{overrides}`")
        flags = [f"{name}={_json.dumps(value, self._store)}" for name, value in overrides.items()]
        jobs = settings.get("jobs")
        jobs = None if jobs is None else whole_number("jobs", jobs, 4096)
        self._choices = (flags, cache, out, jobs, _command())

    def open(self, path: Path | None = None) -> object:
        _refuse_fork()
        return _native.open_study(path or self.path, self.text, self._choices)

    def _store(self, table: object) -> str:
        """The file is named by its content, so the study's text is the same for the same table."""
        content = parquet(table)
        path = self._inputs / f"{hashlib.sha256(content).hexdigest()[:32]}.parquet"
        if not path.is_file() or path.read_bytes() != content:
            try:
                _replace(path, content)
            except OSError as error:
                raise InputError(f"cannot save a data frame ({error}); give a `cache`") from error
        folder = self.path.parent
        name = path.relative_to(folder) if path.is_relative_to(folder) else path
        return str(_json.literal(str(name)))


_first_process: list[int] = []


def _refuse_fork() -> None:
    """A fork lacks the threads that Polars has started, and would wait for them for ever."""
    _first_process[:] = _first_process or [os.getpid()]
    if _first_process != [os.getpid()]:
        raise Error(
            "this process is a fork of one that has run a study; "
            "start it with `multiprocessing.get_context('spawn')`, or use threads"
        )


def _replace(path: Path, content: bytes) -> None:
    """At once, since another process may be reading the same table."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_suffix(f".{os.urandom(8).hex()}")
    try:
        draft.write_bytes(content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _absolute(path: Any) -> Path | None:
    return None if path is None else Path(path).absolute()


def parquet(table: object) -> bytes:
    from ._columns import of_measurements

    _refuse_fork()
    return _native.parquet(of_measurements(table))


@functools.cache
def _command() -> Path:
    """The wheel's own, which need not be in PATH. It supervises programs and runs Slurm's tasks."""
    from importlib.metadata import distributions

    site = Path(__file__).parent.parent
    own = distributions(name="knobwise", path=[str(site)])
    files = [site / file for each in own for file in each.files or () if file.name == "knobwise"]
    # `pip install --target` moves it after recording its place.
    found = (path.resolve() for path in [*files, site / "bin/knobwise"] if path.is_file())
    return next(found, Path("knobwise"))


def _save(folder: str, table: object) -> str:
    path = Path(folder, f"data frame {len(os.listdir(folder))}")
    path.write_bytes(parquet(table))
    return str(path)


def compute(
    stage: str, parameters: Mapping[str, Any], load: Mapping[str, Any], files: Mapping[str, bytes]
) -> Table:
    """One step behind `load`, with nothing cached. `files` are contents for parameters of `load`."""
    with tempfile.TemporaryDirectory(prefix="knobwise-") as scratch, Progress() as progress:
        paths = {name: Path(scratch, name) for name in files}
        for name, path in paths.items():
            path.write_bytes(files[name])
        steps = {
            "load": {**load, **paths, "stage": "load"},
            stage: {**parameters, "stage": stage, "from": "load"},
        }
        study = _json.literal(_json.plain({"steps": steps}, functools.partial(_save, scratch)))
        try:
            opened = Opening(study, {"cache": Path(scratch, "cache")}).open()
            frame, notices = _native.compute((opened, progress), stage)
        except InputError as error:
            # The lines that it points at are none of the caller's.
            message = str(error).partition("-->")[0].rstrip()
            advice = str(error).partition("= help:")[2].strip()
            message = f"{message}; {advice}" if advice else message
            raise InputError(message.replace(f"{scratch}{os.sep}", "")) from None
        return Table(frame, progress.notes + sort_out(notices)[0])
