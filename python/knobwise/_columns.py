"""The columns of data frames and arrays, in the four types that the library has."""

import numbers
from collections.abc import Mapping
from decimal import Decimal
from importlib import import_module
from importlib.util import find_spec
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._errors import InputError
from ._json import is_table
from ._table import Table

# A name, a kind, the entries, and which of them are empty.
Column = tuple[str, str, Any, NDArray[np.uint8] | None]


def by_name(table: Any) -> list[tuple[Any, Any]] | None:
    """The columns of a data frame or a dict. Anything else has none."""
    if isinstance(table, Table):
        return [(name, table[name]) for name in table.columns]
    if isinstance(table, Mapping) and not hasattr(table, "toarray"):
        return list(table.items())
    if not is_table(table):
        return None
    if hasattr(table, "iloc"):
        return list(table.items())
    if hasattr(table, "get_columns"):
        return [(series.name, series) for series in table.get_columns()]
    if hasattr(table, "column_names") and hasattr(table, "columns"):
        return list(zip(table.column_names, table.columns, strict=True))
    if find_spec("pyarrow"):
        return by_name(import_module("pyarrow").table(table))
    raise InputError(f"reading a `{type(table).__name__}` needs pyarrow; install it")


def of_measurements(table: Any) -> list[Column]:
    """As its Parquet file would be read: a named index is a column, and 0.1 stays 0.1."""
    if hasattr(table, "iloc") and is_table(table):
        named = [name for name in table.index.names if name is not None and name not in table]
        table = table.reset_index(named) if named else table
    columns = by_name(table)
    if columns is None:
        raise InputError(f"expected a data frame, found a `{type(table).__name__}`")
    return [column(str(name), entries, keeps_digits=True) for name, entries in columns]


def column(name: str, entries: Any, keeps_digits: bool = False) -> Column:
    if str(getattr(entries, "dtype", "")) == "category":
        return _texts(name, _array(entries).tolist())
    array = _array(entries)
    if array.ndim != 1:
        raise InputError(f"`{name}` is no column, since its shape is {array.shape}")
    match array.dtype.kind:
        case "b":
            return name, "bool", array.astype(np.uint8), None
        case "i" | "u" if array.dtype != np.uint64:
            return name, "int", np.require(array, np.int64, ["C", "A"]), None
        case "f":
            if keeps_digits and array.itemsize < 8:
                array = np.where(array == np.trunc(array), array, array.astype(str).astype(float))
            return name, "float", np.require(array, np.float64, ["C", "A"]), None
        case "m":
            return name, "float", array / np.timedelta64(1, "s"), None
        case "M":
            texts = np.datetime_as_string(array, "auto").tolist()
            return name, "text", [None if text == "NaT" else text for text in texts], None
        case "c":
            raise InputError(f"Complex data not supported, as `{name}` has")
    return _inferred(name, array.tolist())


def _array(entries: Any) -> NDArray[Any]:
    """Left to NumPy, whole numbers with a gap would become floats, and long ones be merged."""
    kind = getattr(entries, "dtype", getattr(entries, "type", None))
    if hasattr(entries, "iloc") and not isinstance(kind, np.dtype):
        if entries.dtype.kind not in "fm":
            entries = entries.astype(object).to_numpy(dtype=object, na_value=None)
    elif isinstance(entries, np.ma.MaskedArray):
        entries = entries.tolist()
    elif hasattr(entries, "null_count") and "int" in str(kind).lower():
        if hasattr(entries, "to_pylist"):
            entries = entries.to_pylist() if entries.null_count else entries
        elif entries.null_count():
            entries = entries.to_list()
    if isinstance(entries, list | tuple):
        # NumPy would turn the numbers beside a text into texts, and NaN with them.
        return np.fromiter(entries, object, len(entries))
    return np.asarray(entries)


def _is_empty(entry: Any) -> bool:
    if isinstance(entry, numbers.Real | Decimal):
        return bool(entry != entry)  # noqa: PLR0124
    return entry is None or type(entry).__name__ in ("NAType", "NaTType")


def _inferred(name: str, entries: list[Any]) -> Column:
    if set(map(type, entries)) <= {str}:
        return name, "text", entries, None
    empty = np.fromiter(map(_is_empty, entries), np.uint8, len(entries))
    kinds = {type(entry) for entry, is_empty in zip(entries, empty, strict=True) if not is_empty}
    if not all(issubclass(kind, numbers.Real | Decimal | np.bool_) for kind in kinds):
        return _texts(name, entries)
    filled = [0 if is_empty else entry for entry, is_empty in zip(entries, empty, strict=True)]
    if kinds and kinds <= {bool, np.bool_}:
        return name, "bool", np.array(filled, np.uint8), empty
    if kinds and all(issubclass(kind, numbers.Integral) for kind in kinds):
        # As floats, such long numbers would be merged.
        if not -(2**63) <= min(filled) <= max(filled) < 2**63:
            return _texts(name, entries)
        return name, "int", np.array(filled, np.int64), empty
    return name, "float", np.where(empty, np.nan, np.array(filled, np.float64)), None


def _texts(name: str, entries: list[Any]) -> Column:
    def text(entry: Any) -> str:
        return str(entry).lower() if isinstance(entry, bool | np.bool_) else str(entry)

    return name, "text", [None if _is_empty(entry) else text(entry) for entry in entries], None
