"""Subgroups of one table."""

import os
from typing import Any, Unpack

from . import _json
from ._opening import compute, document, parquet
from ._parameters import DISCOVER, LOAD_NAMES, DiscoverMethod, DiscoverParameters
from ._table import Table


def discover(
    table: Any, *, method: DiscoverMethod | None = None, **parameters: Unpack[DiscoverParameters]
) -> Table:
    """Finds subgroups: rules whose rows have an exceptional target.

    `table` is a data frame, a dict of columns, or the path of a table. The parameters are those of
    `load`, such as `target`, and those of `discover`.
    """
    own = _json.declared_names(parameters)
    load = {name: own.pop(name) for name in LOAD_NAMES if name in own}
    if method is not None:
        own["method"] = method
    if isinstance(table, str | os.PathLike):
        return compute("discover", own, {**load, "measurements": table}, {})
    return compute("discover", own, load, {"measurements": parquet(table)})


document(DISCOVER, discover)
