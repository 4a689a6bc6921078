"""Results, and how they show themselves."""

import os
from base64 import b64encode
from collections.abc import Iterable
from html import escape
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from . import _native

if TYPE_CHECKING:
    from numpy.typing import NDArray

ROWS_SHOWN = 20
COLUMNS_SHOWN = 50


class Figure(NamedTuple):
    """A figure of a run. Its PDF and PNG files lie beside `path`."""

    path: Path
    svg: str

    def _repr_svg_(self) -> str:
        return self.svg

    def __repr__(self) -> str:
        return f"Figure({str(self.path)!r})"


class Table:
    """A result table, which any consumer of Arrow reads without a copy.

    `table["mape"]` is a column as a NumPy array. `notes` is what the command would say beside the
    table, and `figures` holds those of a `plot` step.
    """

    # Rows and columns could both be meant.
    __iter__ = None

    def __init__(
        self, frame: object, notes: Iterable[str] = (), figures: Iterable[Figure] = ()
    ) -> None:
        self._frame = frame
        self._rows, self.columns = _native.table_shape(frame)
        self.notes = list(notes)
        self.figures = list(figures)

    def __len__(self) -> int:
        return self._rows

    def __contains__(self, column: object) -> bool:
        return column in self.columns

    def __getitem__(self, column: str) -> "NDArray[Any]":
        import numpy as np

        kind, entries = _native.table_array(self._frame, column)
        return np.array(entries, object) if kind == "object" else np.frombuffer(entries, kind)

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return _native.table_stream(self._frame)

    def to_pandas(self) -> Any:
        """A `pandas.DataFrame`."""
        if find_spec("pyarrow"):
            return import_module("pyarrow").table(self).to_pandas()
        return import_module("pandas").DataFrame({name: self[name] for name in self.columns})

    def to_polars(self) -> Any:
        """A `polars.DataFrame` that shares this table's memory."""
        return import_module("polars").DataFrame(self)

    def to_dicts(self) -> list[dict[str, Any]]:
        """A dict for each row, with `None` for an empty entry."""
        columns = [_native.table_list(self._frame, name) for name in self.columns]
        return [dict(zip(self.columns, row, strict=True)) for row in zip(*columns, strict=True)]

    def to_csv(self, path: str | os.PathLike[str] | None = None) -> str:
        """The text of its result file, which is also written to `path`."""
        content = _native.table_csv(self._frame)
        if path is not None:
            Path(path).write_bytes(content)
        return content.decode()

    def __reduce__(self) -> tuple[Any, ...]:
        return _restore, (_native.table_bytes(self._frame), self.notes, self.figures)

    def _shown(self) -> tuple[list[list[str]], list[str]]:
        """The first columns, each as its name and first entries, and the lines below them."""
        head = _native.table_head(self._frame, ROWS_SHOWN)
        names = self.columns[:COLUMNS_SHOWN]
        columns = [[name, *map(_rounded, _native.table_list(head, name))] for name in names]
        is_cut = len(self) > ROWS_SHOWN or len(self.columns) > COLUMNS_SHOWN
        size = [f"the start of {len(self):,} rows and {len(self.columns):,} columns"]
        return columns, size * is_cut + [f"note: {note}" for note in self.notes]

    def __repr__(self) -> str:
        columns, below = self._shown()
        padded = []
        for column in columns:
            texts = [text if text.isprintable() else repr(text)[1:-1] for text in column]
            width = max(map(len, texts))
            padded.append([text.rjust(width) for text in texts])
        return "\n".join([*map("  ".join, zip(*padded, strict=True)), *below])

    def _repr_html_(self) -> str:
        columns, below = self._shown()
        if self.figures:
            return "".join(map(_image, self.figures)) + paragraphs(self.notes)
        rows = [
            "".join(f"<{tag}>{escape(text)}</{tag}>" for text in row)
            for tag, row in zip(["th"] + ["td"] * ROWS_SHOWN, zip(*columns), strict=False)
        ]
        return f"<table>{''.join(f'<tr>{row}</tr>' for row in rows)}</table>{paragraphs(below)}"


def _restore(content: bytes, notes: list[str], figures: list[Figure]) -> Table:
    return Table(_native.read_table(content), notes, figures)


def _rounded(entry: object) -> str:
    return "" if entry is None else f"{entry:.6g}" if isinstance(entry, float) else str(entry)


def _image(figure: Figure) -> str:
    """As an image, so that the ids of several figures do not meet."""
    source = f"data:image/svg+xml;base64,{b64encode(figure.svg.encode()).decode()}"
    return f'<img src="{source}" alt="{escape(figure.path.stem)}">'


def paragraphs(lines: Iterable[str]) -> str:
    return "".join(f'<p style="white-space: pre-wrap">{escape(line)}</p>' for line in lines)
