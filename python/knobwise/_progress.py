"""Progress in a notebook or on a terminal, and nothing elsewhere."""

import shutil
import sys
import time
from collections.abc import Sequence
from html import escape
from importlib import import_module
from typing import Any, Self

from ._errors import sort_out

# Seconds. Shorter work shows nothing.
DELAY = 0.5
INTERVAL = 0.2

# What is under way, and how much is done of how many. Without a total, that is a share.
Bar = tuple[str, float, int | None]


class Progress:
    """Hears the notices and the progress of one call. Leaving it removes what it has shown."""

    def __init__(self) -> None:
        self.notes: list[str] = []
        self._due = time.monotonic() + DELAY
        self._output: Any = None
        self._has_line = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._output is not None:
            self._output.update({"text/html": "", "text/plain": ""}, raw=True)
        if self._has_line:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)

    def __call__(self, notices: Sequence[tuple[str, str]], bars: Sequence[Bar]) -> None:
        notes, errors = sort_out(notices)
        self.notes += notes + errors
        if not bars or time.monotonic() < self._due:
            return
        self._due = time.monotonic() + INTERVAL
        texts = [
            f"{what}, {done:.0%}" if total is None else f"{done:,.0f} of {total:,} {what}"
            for what, done, total in bars
        ]
        if _is_notebook():
            html = "".join(
                f'<div><progress value="{done / (total or 1)}"></progress> {escape(text)}</div>'
                for (_, done, total), text in zip(bars, texts, strict=True)
            )
            self._display({"text/html": html, "text/plain": "; ".join(texts)})
        elif sys.stderr is not None and sys.stderr.isatty():
            line = "; ".join(texts)[: shutil.get_terminal_size().columns - 1]
            print(f"\r{line}\x1b[K", end="", file=sys.stderr, flush=True)
            self._has_line = True

    def _display(self, bundle: dict[str, str]) -> None:
        if self._output is None:
            display = import_module("IPython.display").display
            self._output = display(bundle, raw=True, display_id=True)
        else:
            self._output.update(bundle, raw=True)


def _is_notebook() -> bool:
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    return getattr(shell, "kernel", None) is not None
