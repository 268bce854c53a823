"""The commands and their flags. Nothing heavy is imported here, so that --help is instant."""

from argparse import ArgumentParser, Namespace, RawDescriptionHelpFormatter
from enum import StrEnum, auto
from functools import cache
from pathlib import Path

from ...editors.names import BUILT_IN, GOALS
from ...engine.files.names import BLIND
from ...engine.version import VERSION
from ..fit_flags import Parser, add_fit_flags
from .llm_flags import add_llm_flags

MOST_BROWSERS = 40
"""How many browser seats `serve` runs at once, unless it is told otherwise."""

_EDITORS = f"{', '.join(BUILT_IN)}, or package.module:Class"
_SCENARIOS = f"paper (the default), {', '.join(BLIND)}, or a TOML file"
_GOAL = "default: revenue for a fitted hotel, and otherwise likeness"
_ABOUT = """\
Repair a hotel's pricing table from region-level diagnostics, then audit it once.
With no command, the console opens. To try it without the console:

  repair-console run --editor tree --audit"""


class Command(StrEnum):
    OPEN = auto()
    RUN = auto()
    NEW = auto()
    SHOW = auto()
    APPLY = auto()
    UNDO = auto()
    AUDIT = auto()
    EXPLAIN = auto()
    CHECK = auto()
    REPLAY = auto()
    COMPARE = auto()
    STUDY = auto()
    SERVE = auto()
    EXPORT = auto()
    SCENARIO = auto()
    FIT = auto()
    SAMPLE = auto()


def _candidate(text: str) -> int | str:
    return text.lower() if text.lower() in ("current", "selector") else int(text.removeprefix("#"))


_candidate.__name__ = "candidate"  # argparse names it in its message


def _setup_flags(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("set-up").add_argument
    add("--scenario", metavar="S", help=_SCENARIOS)
    add("--goal", type=str.lower, choices=GOALS, help=_GOAL)
    add("--seed", type=int, metavar="N", help="default: a fresh one")
    add("--budget", type=int, metavar="N", help="the session's cap on evaluations")
    add("--start", type=Path, metavar="GRID", help="a CSV or .xlsx rate grid to start from")
    add("--cell-traffic", action="store_true", help="show how often your table visits each cell")
    add("--max-changes", type=int, metavar="N", help="rectangles that may differ from the start")
    add("--max-shift", type=int, metavar="K", help="levels that a price may move from the start")
    for flag, side in (("--max-price", "highest"), ("--min-price", "lowest")):
        add(flag, action="append", metavar="PRICE", help=f'the {side}, as in 235 or "Peak=235"')
    add("--keep", action="append", metavar="CELLS", help='must not move, as in "days 0-2"')
    add("--like", type=Path, metavar="FILE", help="copy another session's hidden set-up")


def has_setup(args: Namespace) -> bool:
    flags: tuple[str, ...] = ("scenario", "goal", "seed", "budget", "start", "like")
    flags += ("max_changes", "max_shift", "max_price", "min_price", "keep")
    given = vars(args)
    return bool(given.get("cell_traffic")) or any(given.get(flag) is not None for flag in flags)


def _details_flag(parser: ArgumentParser) -> None:
    parser.add_argument("--details", action="store_true", help="print the whole report")


def _worker_flags(parser: ArgumentParser) -> None:
    parser.add_argument("--jobs", type=int, metavar="N", help="a trial's local processes")
    parser.add_argument("--cluster", metavar="ADDRESS", help="a Dask scheduler to use instead")


def _console_flags(parser: ArgumentParser) -> None:
    parser.add_argument("--editor", metavar="NAME", help=_EDITORS)
    parser.add_argument("--as", dest="name", metavar="NAME", help="who is operating")
    add_llm_flags(parser)


def console_parser() -> ArgumentParser:
    """Make the parser that is used when no command is given, which opens the console."""
    parser = Parser(prog="repair-console", add_help=False, allow_abbrev=False)
    _console_flags(parser)
    _setup_flags(parser)
    parser.set_defaults(command=Command.OPEN, file=None, seat=None)
    return parser


@cache
def command_parser() -> ArgumentParser:
    parser = Parser(
        prog="repair-console",
        description=_ABOUT,
        epilog="With no command, the flags of `open` and `new` apply.\n"
        "Exit status: 0 done, 1 not allowed or failed, 2 bad input.",
        formatter_class=RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {VERSION}")
    commands = parser.add_subparsers(dest="word", metavar="COMMAND", required=True)

    def command(
        name: Command, summary: str, files: str = "", prints: bool = True
    ) -> ArgumentParser:
        sub = commands.add_parser(name.value, help=summary, description=summary, allow_abbrev=False)
        sub.set_defaults(command=name)
        if files == "one":
            sub.add_argument("file", type=Path, metavar="FILE", help="a session")
        elif files:
            sub.add_argument("files", type=Path, nargs="+", metavar="FILE", help="or a folder")
        if prints:
            sub.add_argument("--json", action="store_true", help="print one JSON document")
        return sub

    sub = command(Command.OPEN, "open a session, or a trial's seat, in the console", prints=False)
    sub.add_argument("file", type=Path, metavar="FILE", help="a session, or a trial's folder")
    sub.add_argument("--seat", metavar="NAME", help="the seat to take in that trial")
    _console_flags(sub)

    sub = command(Command.FIT, "fit a scenario to your reservations")
    sub.add_argument("export", type=Path, metavar="EXPORT", help="CSV, zipped CSV, .xlsx or .xls")
    sub.add_argument("--out", type=Path, metavar="DIR", required=True, help="for the hotel's files")
    add_fit_flags(sub)
    _details_flag(sub)

    sub = command(
        Command.SAMPLE, "write a made-up hotel's reservations and rate grid, to try fit on"
    )
    sub.add_argument("folder", type=Path, metavar="DIR")

    sub = command(Command.RUN, "repair a table without the console")
    sub.add_argument("--editor", metavar="NAME", help=_EDITORS)
    sub.add_argument("--shuffled", action="store_true", help="the placebo: mislabel the regions")
    sub.add_argument("--audit", action="store_true", help="then lock and audit")
    sub.add_argument("--out", type=Path, metavar="FILE", help="default: in your data folder")
    sub.add_argument("--resume", type=Path, metavar="FILE", help="continue this session")
    _details_flag(sub)
    _setup_flags(sub)
    add_llm_flags(sub)

    sub = command(Command.NEW, "start a session, empty or from an audited one", "one")
    sub.add_argument("--from", dest="audited", type=Path, metavar="FILE", help="take its table")
    sub.add_argument("--fixes", type=int, metavar="N", help="and its first fixes; default: none")
    _setup_flags(sub)

    sub = command(Command.SHOW, "print what an editor may see")
    sub.add_argument("file", type=Path, nargs="?", metavar="FILE", help="a session")
    sub.add_argument(
        "--prompt", nargs="?", const=True, metavar="TEMPLATE", help="the text that an LLM would get"
    )

    sub = command(Command.APPLY, "evaluate a patch and accept it", "one")
    sub.add_argument("patch", metavar="PATCH", help="typed or JSON; @FILE reads a file, - stdin")
    sub.add_argument("--as", dest="name", metavar="NAME", default="agent", help="who wrote it")
    sub.add_argument(
        "--if-better",
        action="store_true",
        help="accept only if it earns more, or lowers the mismatch",
    )

    sub = command(Command.UNDO, "go back to the table before", "one")
    sub.add_argument("--as", dest="name", metavar="NAME", default="agent", help="who decided")

    sub = command(Command.AUDIT, "lock sessions, then audit them, once", "many")
    sub.add_argument(
        "--candidate",
        type=_candidate,
        metavar="ID|current|selector",
        help="default: the table that you made, or after a run the selector's pick",
    )
    _details_flag(sub)
    _worker_flags(sub)

    explain = command(Command.EXPLAIN, "say where an audited table's money went", "one")
    sub = command(Command.CHECK, "audit your grid as it is, and explain the result")
    sub.add_argument("--scenario", metavar="S", help=_SCENARIOS)
    sub.add_argument("--start", type=Path, metavar="GRID", help="default: a fitted hotel's own")
    sub.add_argument("--goal", type=str.lower, choices=GOALS, help=_GOAL)
    sub.add_argument("--seed", type=int, metavar="N", help="default: a fresh one")
    sub.add_argument("--out", type=Path, metavar="FILE", help="default: in your data folder")
    for each in (explain, sub):
        each.add_argument("--fixes", type=int, default=5, metavar="N", help="default: 5")

    command(Command.REPLAY, "verify sessions by simulating them again", "many")
    compare = command(Command.COMPARE, "show audited sessions side by side", "many")
    _details_flag(compare)

    sub = command(Command.STUDY, "run a plan's arms, or every editor, over several problems")
    sub.add_argument(
        "--plan", type=Path, metavar="FILE", help="in place of the next flags but --out"
    )
    sub.add_argument("--out", type=Path, metavar="DIR", required=True, help="repeat it to resume")
    sub.add_argument("--scenario", metavar="S", help=_SCENARIOS)
    sub.add_argument("--seeds", type=int, metavar="N", help="how many; default: 5")
    sub.add_argument("--seed", type=int, metavar="N", help="the first; default: 0")
    sub.add_argument("--editors", nargs="+", metavar="NAME", help="default: all but llm")
    sub.add_argument("--budget", type=int, metavar="N", help="default: each editor's own")
    _details_flag(sub)
    _worker_flags(sub)
    add_llm_flags(sub)

    sub = command(Command.SERVE, "offer a trial's seats to people by link, and to agents over MCP")
    sub.add_argument("file", type=Path, metavar="DIR", help="a trial, or with --stdio a session")
    sub.add_argument("--port", type=int, metavar="N", help="default: its last, or a free one")
    sub.add_argument("--host", metavar="H", help="default: 127.0.0.1")
    sub.add_argument("--public-url", metavar="URL", help="the address of your proxy or tunnel")
    sub.add_argument(
        "--max-browsers", type=int, metavar="N", help=f"seats at once; default: {MOST_BROWSERS}"
    )
    sub.add_argument("--stdio", action="store_true", help="for an agent that starts this command")
    sub.add_argument("--seat", metavar="NAME", help="with --stdio: one of the trial's")
    sub.add_argument("--as", dest="name", metavar="NAME", default="agent", help="who is editing")

    sub = command(Command.EXPORT, "save a rate grid, a report, a figure or rows", "many")
    endings = "OUT.csv|.xlsx|.html|.json|.svg"
    sub.add_argument("--to", type=Path, metavar=endings, help="default: GRID-repaired.xlsx")
    sub.add_argument("--steps", action="store_true", help="one row per proposal")
    sub.add_argument("--changes", action="store_true", help="one row per changed cell")
    sub.add_argument("--episodes", action="store_true", help="one row per held-out episode")
    sub.add_argument("--figure", metavar="NAME", help="results, differences, quality or search")
    for each in (compare, sub):
        each.add_argument("--baseline", metavar="ARM", help="pair each of the others with this one")
        each.add_argument(
            "--count-unplayed",
            action="store_true",
            help="score a problem that a seat never played as the start table",
        )
    sub.add_argument("--force", action="store_true", help="replace OUT, unless it is a session")

    sub = command(Command.SCENARIO, "write a commented scenario, or check one")
    sub.add_argument("source", nargs="?", metavar="FILE", help="the scenario to check")
    sub.add_argument("--start", type=Path, metavar="GRID", help="show this grid's results too")
    sub.add_argument("--out", type=Path, metavar="FILE", help="write here instead of printing")
    return parser
