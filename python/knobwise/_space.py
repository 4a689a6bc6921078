"""Configuration spaces."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Unpack

from . import _json, _native
from ._errors import InputError
from ._opening import Source, compute, document
from ._parameters import SAMPLE, SampleMethod, SampleParameters
from ._progress import Progress
from ._table import Table

Configuration = dict[str, Any]


class Space:
    """The options of a feature model, and which of their combinations are valid.

    `model` is a file in any format that `load` reads, or a dict in the YAML form. `options` gives
    the values of each option for people to read.
    """

    def __init__(self, model: Source) -> None:
        if isinstance(model, Mapping):
            # A dict without `options` would be taken for no model at all.
            content = _json.dumps({"options": [], **model}, indent=1).encode()
            self.__setstate__(("the model", content))
        elif isinstance(model, str | os.PathLike):
            if not os.path.isfile(model):
                raise InputError(f"{os.fspath(model)}: no such file")
            self.__setstate__((os.fspath(model), Path(model).read_bytes()))
        else:
            raise InputError(f"expected the path of a model or a dict, found `{model!r}`")

    def __getstate__(self) -> tuple[str, bytes]:
        return self._name, self._content

    def __setstate__(self, state: tuple[str, bytes]) -> None:
        self._name, self._content = state
        self._space = _native.read_space(*state)
        options = _native.space_options(self._space)
        self.options = {name: values or "on or off" for name, values in options}

    def count(self) -> int:
        """The exact number of valid configurations."""
        with Progress() as progress:
            return int.from_bytes(_native.count(self._space, progress), "little")

    def sample(
        self, method: SampleMethod | None = None, **parameters: Unpack[SampleParameters]
    ) -> Table:
        """Draws distinct, valid configurations, as a `sample` step does."""
        chosen = {} if method is None else {"method": method}
        return compute(
            "sample", {**chosen, **_json.declared_names(parameters)}, {}, {"model": self._content}
        )

    def check(self, configuration: Mapping[str, Any]) -> None:
        """Raises an `InputError` that says why a configuration is not valid.

        An option that it leaves out is off or inactive. `configuration in space` asks the same.
        """
        _native.check_configuration(self._space, as_json(configuration))

    def __contains__(self, configuration: Mapping[str, Any]) -> bool:
        try:
            self.check(configuration)
        except InputError:
            return False
        return True

    def __repr__(self) -> str:
        lines = [f"\n  {name}: {values}" for name, values in list(self.options.items())[:30]]
        more = "\n  …" if len(lines) < len(self.options) else ""
        return f"Space of {len(self.options):,} options{''.join(lines)}{more}"


def as_json(configuration: Mapping[str, Any]) -> str:
    """It may be a row of pandas, which has NaN for an inactive option."""
    if not hasattr(configuration, "items"):
        raise InputError(f"expected a configuration as a dict, found `{configuration!r}`")
    entries = configuration.items()
    return _json.dumps({name: None if _is_nan(value) else value for name, value in entries})


def _is_nan(value: object) -> bool:
    return isinstance(value, float) and value != value  # noqa: PLR0124


document(SAMPLE, Space.sample)
