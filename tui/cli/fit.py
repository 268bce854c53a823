"""The `fit` command."""

from argparse import Namespace

from ...engine.shell import shell_words
from ..fit_flags import run_fit
from .output import progress, tell


def fit_command(args: Namespace) -> None:
    with progress() as meter:
        found = run_fit(args.export, args.out, args, meter)
    from ..render.fit import FitView

    scenario = shell_words(found.files["scenario"])
    tell(
        args,
        found,
        FitView(found),
        f"\nWrote {', '.join(found.files.values())}. To repair your grid:",
        f"repair-console --scenario {scenario}",
    )
