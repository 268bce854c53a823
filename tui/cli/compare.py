"""The `compare` command."""

from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path

from ...engine.shell import shell_words
from ...sessions.compare.build import compare, ready_to_report
from ...sessions.compare.report import comparison_report
from ...sessions.compare.result import Comparison, as_document
from ...sessions.export.documents import dumps
from ..render.report import ReportView
from .output import say

MOST_PATHS = 8
"""A command for the user to paste names at most this many files."""


def compare_command(args: Namespace) -> None:
    comparison = compare(
        args.files,
        paired=args.json,
        curves=args.json or args.details,
        baseline=args.baseline,
        count_unplayed=args.count_unplayed,
    )
    if args.json:
        print(dumps(as_document(comparison)))
        return
    flags = ["--baseline", args.baseline] if args.baseline else []
    flags += ["--count-unplayed"] if args.count_unplayed else []
    print_comparison(comparison, args.files, flags, details=args.details)


def print_comparison(
    comparison: Comparison, paths: Sequence[Path], flags: Sequence[str] = (), *, details: bool
) -> None:
    """Print the comparison of `paths`, and then the command that exports the same comparison."""
    say(ReportView(comparison_report(ready_to_report(comparison)), details), "")
    if not details:
        say("Add --details for every metric, the ranks and the charts.")
    files = shell_words(*paths) if len(paths) <= MOST_PATHS else "FILE…"
    rest = shell_words(*flags, "--to", "comparison.html")
    say(f"For a report to share: repair-console export {files} {rest}")
