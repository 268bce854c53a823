"""The `fit` command."""

import shlex
from argparse import Namespace

from ..fit_flags import run_fit
from .output import progress, tell


def fit_command(args: Namespace) -> None:
    with progress() as meter:
        found = run_fit(args.export, args.out, args, meter)
    from ..render.fit import FitView

    scenario, start = (
        shlex.quote(str(p)) for p in (found.files["scenario"], args.grid or found.files["history"])
    )
    tell(
        args,
        found,
        FitView(found),
        f"\nWrote {', '.join(found.files.values())}. To repair your grid:",
        f"repair-console --scenario {scenario} --start {start}",
    )
