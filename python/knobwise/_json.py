"""Python values as the JSON that the library reads, which is YAML too."""

import json
import os
import re
from collections.abc import Callable, Mapping
from typing import Any

from ._errors import InputError
from ._parameters import DECLARED_NAMES


def is_table(value: object) -> bool:
    """Whether it is a data frame of pandas, Polars or Arrow, rather than a single column."""
    if hasattr(value, "iloc"):
        return hasattr(type(value), "columns")
    is_column = hasattr(value, "dtype") or hasattr(value, "type")
    return hasattr(value, "__arrow_c_stream__") and not is_column


def plain(value: Any, store: Callable[[Any], str] | None = None, depth: int = 0) -> Any:
    """`store` gives the path of a file that holds a table."""
    if depth > 100:
        raise InputError("a value holds itself, or is nested too deeply")
    if isinstance(value, float) and value - value != 0:
        raise InputError(f"`{value}` is no finite number")
    if value is None or isinstance(value, bool | int | float | str):
        return value
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    if store and is_table(value):
        return store(value)
    if isinstance(value, Mapping):
        return {_key(key): plain(entry, store, depth + 1) for key, entry in value.items()}
    if isinstance(value, list | tuple | range):
        return [plain(item, store, depth + 1) for item in value]
    for convert in ("tolist", "to_list"):
        if hasattr(value, convert):
            return plain(getattr(value, convert)(), store, depth + 1)
    raise InputError(
        f"a value of type `{type(value).__name__}` cannot be used here; "
        "give numbers, text, lists and dicts"
    )


def _key(key: Any) -> str:
    return key if isinstance(key, str) else dumps(key)


def dumps(value: Any, store: Callable[[Any], str] | None = None, indent: int | None = None) -> str:
    # YAML reads no pair of surrogates, so only the letters that it refuses are escaped.
    text = json.dumps(plain(value, store), ensure_ascii=False, indent=indent)
    unprintable = r"[\x7f-\x9f\u2028\u2029\ud800-\udfff\ufeff\ufffe\uffff]"
    return re.sub(unprintable, lambda found: f"\\u{ord(found[0]):04x}", text)


def literal(value: Any) -> Any:
    """A plain value with its dollar signs escaped, for a study that has no variables."""
    if isinstance(value, dict):
        return {literal(key): literal(entry) for key, entry in value.items()}
    if isinstance(value, list):
        return [literal(item) for item in value]
    return value.replace("$", "$$") if isinstance(value, str) else value


def declared_names(parameters: Mapping[str, object]) -> dict[str, object]:
    """Such as `lambda` for `lambda_`."""
    return {DECLARED_NAMES.get(name, name): value for name, value in parameters.items()}
