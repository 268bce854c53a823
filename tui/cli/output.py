"""Results go to stdout, and progress to stderr."""

import sys
import time
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout, suppress
from typing import Protocol

from rich.console import Console, RenderableType
from rich.text import Text
lazy from rich.progress import BarColumn, MofNCompleteColumn, Progress, SpinnerColumn, TextColumn

from ...engine.text import plain
lazy from ...sessions.export.documents import dumps
lazy from ...sessions.report.blocks import Report
lazy from ..render.report import ReportView

SHORT_LINES = 30


class _Stdout(Console):
    def on_broken_pipe(self) -> None:
        raise BrokenPipeError


def say(*things: RenderableType) -> None:
    """Print each thing. The terminal is left to wrap a string, so that a path can be copied."""
    console = _Stdout(markup=False, emoji=False, highlight=False)
    for thing in things:
        if isinstance(thing, str):
            console.print(Text(plain(thing)), soft_wrap=True)
        else:
            console.print(thing)


def say_report(report: Report, *after: str, details: bool) -> None:
    """Print a report and the lines `after` it. Without `details`, they fit in SHORT_LINES."""
    say(ReportView(report, details, SHORT_LINES - 1 - len(after)), "", *after)


def tell(args: Namespace, document: object, *things: RenderableType) -> None:
    """Print the document if --json was given, and otherwise print the things."""
    if args.json:
        print(dumps(document))
    else:
        say(*things)


def note(text: str) -> None:
    with suppress(OSError):  # nobody is reading, which is no reason to stop the work
        print(plain(text), file=sys.stderr, flush=True)


class Meter(Protocol):
    def __call__(self, label: str, done: int, total: int | None, detail: str = "") -> None: ...


@contextmanager
def progress() -> Iterator[Meter]:
    """Show progress as a bar on a terminal, and elsewhere as a line every two seconds.

    Whatever a user's editor prints meanwhile goes to stderr too, and leaves --json intact.
    """
    if not sys.stderr.isatty():
        due = time.monotonic() + 0.5

        def line(label: str, done: int, total: int | None, detail: str = "") -> None:
            nonlocal due
            if time.monotonic() >= due:
                due = time.monotonic() + 2
                note(f"{label}: {done:,}{f' of {total:,}' if total else ''} {detail}".rstrip())

        with redirect_stdout(sys.stderr):
            yield line
        return

    columns = (
        SpinnerColumn(),
        TextColumn("{task.description}", markup=False),
        BarColumn(20),
        MofNCompleteColumn(),
        TextColumn("{task.fields[detail]}", markup=False),
    )
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("starting", total=None, detail="")

        def update(label: str, done: int, total: int | None, detail: str = "") -> None:
            bar.update(task, description=plain(label), completed=done, total=total, detail=detail)

        yield update
