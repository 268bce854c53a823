"""The flags of `fit`, which the command line and the console both take. It imports nothing slow."""

import re
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable
from pathlib import Path
from typing import NoReturn

from ..engine.errors import BadInput
lazy from ..engine.fit.account import Fit
lazy from ..sessions.fitting import fit


class Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise BadInput(f"{message}. See: {self.prog} --help")


def _pair(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise ArgumentTypeError("it needs the form NAME=VALUE")
    return name.strip(), value.strip()


def _prices(text: str) -> list[float]:
    try:
        return [float(word) for word in re.findall(r"[^\s,;]+", text)]
    except ValueError:
        raise ArgumentTypeError("prices are numbers, such as 79 89.5 99") from None


def add_fit_flags(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--rooms", type=int, metavar="N", help="default: the most that were filled on a night")
    add("--days", type=int, metavar="N", help="selling days; default: 90")
    add("--prices", type=_prices, nargs="+", metavar="PRICE", help="the ladder")
    add("--grid", type=Path, metavar="GRID", help="take the ladder, bands and seasons from it")
    add("--markets", type=int, metavar="N", help="seasons to choose if you name none; default: 3")
    add("--since", metavar="DATE", help="the first night; default: the last 12 complete months")
    for flag, form, meaning in (
        ("--season", "NAME=DATES", 'a season\'s dates, as in "low=Nov-Feb"; it wins over a label'),
        ("--where", "COLUMN=VALUE", "use only these rows"),
        ("--column", "ROLE=NAME", "name a column: booked, arrival, nights, rate, total, status…"),
        ("--status", "VALUE=KIND", "what a status means: stayed, cancelled, no-show or ignore"),
    ):
        add(flag, type=_pair, action="append", default=[], metavar=form, help=meaning)
    add("--ignore", action="append", default=[], metavar="COLUMN", help="it does not matter here")
    add("--dates", metavar="day-first|month-first", help="only needed if no date settles it")
    add("--repeats", metavar="once|rooms", help="rows with the same id are copies, or are rooms")
    facts = "something unusual is true: day-use, price, whole-hotel or open"
    add("--confirm", action="append", default=[], metavar="FACT", help=facts)
    add("--elasticity", type=float, metavar="E", help="default: past prices were at the best level")
    add("--forget", action="store_true", help="do not use the answers of the last fit in DIR")
    add("--force", action="store_true", help="replace the files of an earlier fit")


def run_fit(
    export: Path, out: Path, args: Namespace, progress: Callable[[str, int, int | None], object]
) -> Fit:
    return fit(
        export,
        out,
        rooms=args.rooms,
        days=args.days,
        prices=args.prices and [*prices for prices in args.prices],
        grid=args.grid,
        markets=args.markets,
        seasons=args.season,
        since=args.since,
        where=args.where,
        columns=args.column,
        statuses=args.status,
        ignore=args.ignore,
        dates=args.dates,
        repeats=args.repeats,
        confirm=args.confirm,
        elasticity=args.elasticity,
        forget=args.forget,
        overwrite=args.force,
        progress=progress,
    )
