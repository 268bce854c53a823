"""The `sample` command."""

from argparse import Namespace

from ...engine.shell import shell_words
from ...sessions.sample import write_sample
from .output import tell


def sample_command(args: Namespace) -> None:
    reservations, grid = write_sample(args.folder)
    fit = shell_words(reservations, "--grid", grid, "--out", args.folder / "hotel")
    tell(
        args,
        {"reservations": str(reservations), "grid": str(grid)},
        f"Wrote {reservations} and {grid}, for a made-up hotel with five seasons.",
        f"Next: repair-console fit {fit}",
    )
