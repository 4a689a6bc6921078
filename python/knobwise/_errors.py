"""What goes wrong, and what the user should know."""

import sys
import warnings
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ._run import Run


class Error(Exception):
    """The base of all errors of knobwise."""

    __module__ = "knobwise"


class InputError(Error, ValueError):
    """A study, file, table or argument cannot be used. The message is that of the command."""

    __module__ = "knobwise"


class RunError(Error):
    """Cells have failed. `run` has the results of the others, except in a pickled copy."""

    __module__ = "knobwise"
    run: "Run"

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), self.args


class ExpectationError(RunError):
    """Every cell has its result, and a step of `expect` has failed."""

    __module__ = "knobwise"


class KnobwiseWarning(UserWarning):
    """What the command prints as a warning."""

    __module__ = "knobwise"


def warn(text: str, category: type[Warning] = KnobwiseWarning) -> None:
    """Points at the caller's own line."""
    frame, level = sys._getframe(), 1
    while frame.f_back and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    warnings.warn(text, category, stacklevel=level)


def sort_out(notices: Iterable[tuple[str, str]]) -> tuple[list[str], list[str]]:
    """Issues the warnings, and returns the notes and the errors."""
    texts: dict[str, list[str]] = {"note": [], "warning": [], "error": []}
    for level, text in notices:
        texts[level].append(text)
    for text in texts["warning"]:
        warn(text)
    return texts["note"], texts["error"]


def whole_number(name: str, value: Any, most: int) -> int:
    if isinstance(value, bool) or not hasattr(value, "__index__") or not 1 <= value <= most:
        raise InputError(f"`{name}`: expected a whole number from 1 to {most}, found `{value}`")
    return int(value)
