"""Searching for the best configuration of anything that Python can try."""

import functools
import hashlib
import json
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from types import CodeType
from typing import Any, NamedTuple, NoReturn, SupportsFloat, Unpack

from . import _json, _native
from ._errors import Error, InputError, warn
from ._opening import FilePath, Source, document
from ._parameters import OPTIMIZE, OptimizeParameters
from ._progress import Progress
from ._space import Configuration, Space, as_json
from ._table import Table, paragraphs

Outcome = SupportsFloat | Mapping[str, SupportsFloat]


class Result(NamedTuple):
    """What a search has found.

    trials : The table of the `optimize` stage.
    front : The configurations that meet `subject_to` and that no other such one beats.
    winner : The row of the best trial, from 0, if there is one objective and any trial counts.
    """

    trials: Table
    configurations: list[Configuration]
    front: list[Configuration]
    winner: int | None
    objective: str

    @property
    def best(self) -> Configuration:
        """The best configuration."""
        return self.configurations[self._winner()]

    @property
    def value(self) -> float:
        """Its objective, as its trial gave it. The best of noisy values is partly luck."""
        return float(self.trials[self.objective][self._winner()])

    def _winner(self) -> int:
        if self.winner is None:
            raise Error(self._headline())
        return self.winner

    def _headline(self) -> str:
        trials = f"{len(self.trials):,} trials"
        if self.winner is not None:
            return f"the best of {trials} is {self.best}, with {self.objective} {self.value:.6g}"
        if self.front:
            return (
                f"with several objectives none of {trials} is best; `front` has {len(self.front)}"
            )
        return f"none of {trials} has succeeded and satisfies `subject_to`"

    def __repr__(self) -> str:
        return self._headline()

    def _repr_html_(self) -> str:
        return paragraphs([self._headline()]) + self.trials._repr_html_()


class Optimizer:
    """The search of `optimize`, by ask and tell. `len(optimizer)` is the number of its trials.

    Without an objective, it minimizes `value`. With `cache` and `name`, each trial is kept, and
    those of the same space, parameters and name are resumed.
    """

    def __init__(
        self,
        space: Space | Source,
        *,
        cache: FilePath | None = None,
        name: str | None = None,
        **parameters: Unpack[OptimizeParameters],
    ) -> None:
        if "budget" in parameters:
            raise InputError("an `Optimizer` has no `budget`; ask as often as you like")
        self._start(space, parameters, _kept(cache, name, "", sys.maxsize))

    def _start(
        self,
        space: Space | Source,
        parameters: Mapping[str, object],
        kept: tuple[Path, str, int] | None,
    ) -> None:
        space = space if isinstance(space, Space) else Space(space)
        self._search = _native.start_search(
            space._space, _json.dumps(_json.declared_names(parameters)), kept
        )

    def __len__(self) -> int:
        return _native.count_trials(self._search)

    def __reduce__(self) -> NoReturn:
        raise TypeError("an optimizer cannot be pickled; give it a `cache` and a `name` to resume")

    def ask(self) -> Configuration:
        """The next configuration to try. Asking again before telling gives another one.

        It raises `StopIteration` if none is left.
        """
        configuration: Configuration | None = json.loads(_native.ask(self._search))
        if configuration is None:
            raise StopIteration("every valid configuration has been asked for")
        return configuration

    def tell(self, configuration: Mapping[str, Any], outcome: Outcome | Exception) -> None:
        """Records a number, a dict of properties, or the exception of a trial that failed.

        The configuration need not have been asked for.
        """
        told: str | float | list[tuple[str, float]]
        if isinstance(outcome, Exception):
            told = f"{type(outcome).__name__}: {outcome}".removesuffix(": ")
            told = told.encode(errors="replace").decode()
        elif isinstance(outcome, Mapping):
            told = [(str(key), _number(f"`{key}`", value)) for key, value in outcome.items()]
        else:
            told = _number("the outcome", outcome)
        _native.tell(self._search, as_json(configuration), told)

    def result(self) -> Result:
        """What the trials so far have found."""
        frame, text = _native.findings(self._search)
        found = json.loads(text)
        found["front"] = [found["configurations"][row] for row in found["front"]]
        return Result(Table(frame), **found)


def optimize(
    function: Callable[[Configuration], Outcome],
    space: Space | Source,
    *,
    budget: int,
    cache: FilePath | None = None,
    name: str | None = None,
    **parameters: Unpack[OptimizeParameters],
) -> Result:
    """Searches for the configuration for which `function` is best, in `budget` trials.

    `function` takes a dict, and returns a number or a dict of properties. An exception is a failed
    trial. Without an objective, the search minimizes `value`. With `cache` and `name`, each trial
    is kept, and those of the same code, space, parameters and name are not made again.
    """
    if not callable(function):
        raise InputError(f"expected a function, found `{function!r}`")
    code = hashlib.sha256(_code_of(function).encode()).hexdigest()
    # The library refuses any other budget.
    most = int(budget) if hasattr(budget, "__int__") and 0 < budget < sys.maxsize else 0
    optimizer, first_error = Optimizer.__new__(Optimizer), None
    optimizer._start(space, {"budget": budget, **parameters}, _kept(cache, name, code, most))
    with Progress() as progress:
        for done in range(len(optimizer), most):
            progress([], [("trials", done, most)])
            try:
                configuration = optimizer.ask()
            except StopIteration:
                break
            outcome: Outcome | Exception
            try:
                outcome = function(dict(configuration))
            except Exception as error:  # noqa: BLE001
                outcome, first_error = error, first_error or error
            optimizer.tell(configuration, outcome)
    result = optimizer.result()
    failures = [text for text in _native.table_list(result.trials._frame, "failure") if text]
    if failures and len(failures) == len(result.trials):
        raise Error(f"every trial failed, such as the first: {failures[0]}") from first_error
    if failures:
        warn(f"{len(failures)} of {len(result.trials)} trials failed, first with {failures[0]}")
    return result


def _number(what: str, value: Any) -> float:
    try:
        if not isinstance(value, str | bytes):
            return float(value)
    except (TypeError, ValueError, OverflowError):
        pass
    raise InputError(f"{what} is `{value!r}`; give a number, or a dict of numbers")


def _kept(
    cache: FilePath | None, name: str | None, code: str, most: int
) -> tuple[Path, str, int] | None:
    if cache is None and name is None:
        return None
    if cache is None or not name:
        raise InputError("keeping trials takes both a `cache` and a `name` for what is tried")
    return Path(cache).absolute(), json.dumps([name, code]), most


def _code_of(function: Any) -> str:
    """Changes when its own code or defaults do, but not with its place or comments."""
    if isinstance(function, functools.partial):
        return _code_of(function.func) + _spelled((function.args, *function.keywords.items()))
    if hasattr(function, "__wrapped__"):
        return _code_of(function.__wrapped__)
    if not hasattr(function, "__code__"):
        function = type(function).__call__
    defaults = getattr(function, "__defaults__", None)
    keywords = getattr(function, "__kwdefaults__", None) or {}
    return _spelled((getattr(function, "__code__", None), defaults, *keywords.items()))


def _spelled(value: object) -> str:
    if isinstance(value, CodeType):
        return _spelled((value.co_code, value.co_names, value.co_freevars, value.co_consts))
    if isinstance(value, tuple):
        return f"({','.join(map(_spelled, value))})"
    if isinstance(value, frozenset):
        return f"{{{','.join(sorted(map(_spelled, value)))}}}"
    # The text of any other value may hold its address, or what trials have changed.
    return repr(value) if isinstance(value, int | float | str | bytes | Path) else "?"


document(OPTIMIZE, optimize, Optimizer)
