"""The `scenario` command."""

from argparse import Namespace
from pathlib import Path

from ...engine.errors import BadInput
from ...engine.files.names import BUILT_IN
from ...engine.files.scenarios import TEMPLATE
from ...engine.shell import shell_words
from ...engine.text import is_missing
from ...sessions.report.blocks import Cell, Section, Table
from ...sessions.report.figures import COUNT
from ...sessions.report.likeness.units import MARKET_COLUMNS, market_figures
from ...sessions.store.paths import check_absent, write_whole
from ..render.report import SectionsView
from .output import tell
lazy from ...sessions.likeness.checkup import Checkup, check_up


def scenario_command(args: Namespace) -> None:
    if args.source and args.out:
        raise BadInput("give a FILE to check, or --out to write one, not both.")
    if args.start and not args.source:
        raise BadInput("--start goes with a scenario FILE to check.")
    if args.source:
        _check(args)
        return
    template = TEMPLATE.read_text("utf-8")
    if not args.out:
        tell(args, {"template": template}, template.rstrip())
        return
    check_absent(args.out)
    write_whole(args.out, template.encode(), overwrite=False)
    check = f"repair-console scenario {shell_words(args.out)}"
    done = f"Wrote {args.out}. Edit it, then check it: {check}"
    tell(args, {"path": str(args.out)}, done)


def _check(args: Namespace) -> None:
    source = args.source
    if source not in BUILT_IN and is_missing(Path(source)):
        raise BadInput(f"{source} does not exist. To write a new scenario there, use --out.")

    checkup = check_up(source, args.start)
    assumed = ", ".join(checkup.assumed)
    width = max(map(len, checkup.price_mix))
    tell(
        args,
        checkup,
        f"{checkup.scenario} is valid. Its benchmark, on {checkup.episodes:,} training episodes:",
        f"  occupancy {checkup.occupancy:.1%}, ADR {checkup.adr:,.2f}, "
        f"and sells out in {checkup.sold_out:.0%} of them",
        *(
            f"  {price:>{width}} {share:6.1%} {'█' * round(40 * share)}"
            for price, share in checkup.price_mix.items()
        ),
        "",
        SectionsView([Section("", [_markets_table(checkup)])]),
        *(f"{market.name}: {market.dates}" for market in checkup.markets if market.dates),
        *checkup.grid_notes,
        *([f"Assumed, as the file leaves them out: {assumed}."] if assumed else []),
        *(f"Warning: {warning}" for warning in checkup.warnings),
    )


def _markets_table(checkup: Checkup) -> Table:
    rows: list[list[Cell]] = [
        [market.name, COUNT(market.nights), side, *market_figures(figures)]
        for market in (*checkup.markets, checkup.overall)
        for side, figures in (("benchmark", market.benchmark), ("your grid", market.start))
        if figures
    ]
    columns = ("Market", "Nights", "Policy", *MARKET_COLUMNS)
    return Table(columns, rows, "By the market that a night starts in")
