"""The `fit` command."""

from argparse import Namespace
from itertools import count
from pathlib import Path

from ...engine.shell import shell_words
from ..fit_flags import run_fit
from .output import progress, tell
lazy from ..render.fit import FitView


def fit_command(args: Namespace) -> None:
    with progress() as meter:
        found = run_fit(args.export, args.out, args, meter)
    scenario = found.files["scenario"]
    wrote = f"Wrote {found.files['report']} and the hotel's files. To find changes that earn more:"
    command = shell_words("repair-console", "run", "--scenario", scenario, "--audit")
    view = FitView(found, details=args.details)
    tell(args, found, view, f"\n{wrote}", f"{command} --out {_free_session_name()}")


def _free_session_name() -> str:
    """A session is never overwritten, so the command must name a file that is not there yet."""
    names = (f"repair{'' if number == 1 else f'-{number}'}.jsonl" for number in count(1))
    return next(name for name in names if not Path(name).exists())
