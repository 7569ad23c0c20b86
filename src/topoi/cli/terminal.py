"""Printing. Users' text is never read as markup, and never reaches the terminal as control codes."""

import io
import logging
import re
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from rich import progress as bars
from rich.console import Console
from rich.table import Table

if TYPE_CHECKING:
    import pandas as pd

    from topoi.engine.job import Progress

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
REPORT_EVERY = 100  # Passes between lines of progress where there is no terminal to draw a bar on.

results = Console(markup=False, emoji=False, highlight=False)
messages = Console(markup=False, emoji=False, highlight=False, stderr=True)


def printable(text: str) -> str:
    return _CONTROL.sub(lambda code: ascii(code[0])[1:-1], text)


def say(message: object) -> None:
    messages.print(printable(str(message)), soft_wrap=True)


class _Sayer(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(record.getMessage())


@contextmanager
def showing_messages() -> Iterator[None]:
    """Print the library's log and its warnings as plain lines."""
    logger = logging.getLogger("topoi")
    handler = _Sayer()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # For a terminal that lacks a word's letters.
    logger.setLevel(logging.INFO)
    logger.addHandler(handler)
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: say(f"Warning: {message}")
            yield
    finally:
        logger.removeHandler(handler)


@contextmanager
def progress_bar(first_stage: str) -> Iterator["Progress"]:
    """A bar with no end, since a fit stops when it has converged."""
    columns = bars.TextColumn("{task.description}", markup=False), bars.BarColumn(), bars.TimeElapsedColumn()
    with bars.Progress(*columns, console=messages, transient=True, disable=not messages.is_terminal) as bar:
        task = bar.add_task(first_stage, total=None)

        def advance(stage: str, n_done: int) -> None:
            bar.update(task, description=f"{stage}, pass {n_done}")
            if not messages.is_terminal and n_done % REPORT_EVERY == 0 and stage in ("Sampling", "Fitting"):
                say(f"{stage}, pass {n_done}")

        yield advance


def print_text(text: str) -> None:
    print(printable(text))


def print_frame(frame: "pd.DataFrame") -> None:
    """Wrapped to the terminal, or one line a row for a file or a pipe."""
    table = Table(box=None, pad_edge=False)
    for name, kind in frame.dtypes.items():
        numeric = kind.kind in "iuf"
        table.add_column(printable(str(name)), justify="right" if numeric else "left", no_wrap=numeric, overflow="fold")
    for row in frame.astype(object).where(frame.notna(), "").itertuples(index=False):
        table.add_row(*map(_cell, row))
    console = results if results.is_terminal else Console(markup=False, emoji=False, highlight=False, width=10_000)
    with console.capture() as captured:
        console.print(table)
    print("\n".join(line.rstrip() for line in captured.get().splitlines()))


def one_line(text: str) -> str:
    return printable(re.sub(r"\s*\n\s*", " ", text))


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.0f}" if abs(value) >= 1000 else f"{value:.3f}" if abs(value) >= 0.001 else f"{value:.2g}"
    return one_line(str(value))
