"""Asking about a study without running it."""

import json
from typing import Any, Unpack

from . import _native
from ._errors import InputError, sort_out
from ._opening import SETTINGS, Opening, Settings, Source, document
from ._progress import Progress
from ._table import Table


def check(study: Source, **settings: Unpack[Settings]) -> Table:
    """Checks a study and its files, and gives a row for each step. It starts no program."""
    with Progress() as progress:
        frame, notices = _native.check((Opening(study, settings).open(), progress))
    notes, errors = sort_out(notices)
    if errors:
        raise InputError("\n".join(errors))
    return Table(frame, progress.notes + notes)


def plan(study: Source, *steps: str, **settings: Unpack[Settings]) -> Table:
    """Says for each step what a run would compute, why, and how long that should take."""
    with Progress() as progress:
        frame = _native.plan((Opening(study, settings).open(), progress), list(steps))
    return Table(frame, progress.notes)


def why(
    study: Source, step: str, *, where: str | None = None, **settings: Unpack[Settings]
) -> dict[str, Any]:
    """Traces the first cell of `step` that satisfies `where`, as `knobwise why --json` does."""
    with Progress() as progress:
        trace = _native.why((Opening(study, settings).open(), progress), step, where)
    return dict(json.loads(trace))


def show(
    study: Source,
    step: str,
    *,
    where: str | None = None,
    runs: bool = False,
    **settings: Unpack[Settings],
) -> Table:
    """The cached rows of `step` that satisfy `where`, or with `runs` its single runs.

    A cell without a result has a row whose `status` says why.
    """
    return shown(Opening(study, settings).open(), step, where, runs)


def shown(opened: object, step: str, where: str | None, runs: bool) -> Table:
    with Progress() as progress:
        frame, notices = _native.show((opened, progress), step, where, runs)
    notes, errors = sort_out(notices)
    if frame is None:
        raise InputError("\n".join(errors))
    return Table(frame, progress.notes + notes)


document(SETTINGS, check, plan, why, show)
