"""A grid that is brought after the fit must mean the same dates by its seasons."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ...errors import BadInput
from ...model.scenario import Hotel, Market
from ...model.season_dates import dates_in_label, read_dates
from ...shell import shell_words
from ...text import fold, listed, quoted
from .markets import Markets
from .survey import survey_grid


def check_season_dates(
    path: Path, hotel: Hotel, markets: Sequence[Market], nights: range, *, chosen: bool
) -> None:
    """`chosen` says that `fit` chose the dates, so that a matching name alone is not enough."""
    names, ordinals = Markets([market.name for market in markets]), np.array(nights)
    cure = f"Fit again with --grid {shell_words(path)}, so that its own seasons are used."
    for label in survey_grid(path, hotel).markets:
        number = names.titled(fold(label))
        if number is None:
            if chosen:
                known = listed([f"{market.name} ({market.dates})" for market in markets])
                raise BadInput(f"{path}: {quoted(label)} is none of the seasons {known}. {cure}")
            continue  # reading the grid will say what is wrong
        market, dates = markets[number], dates_in_label(label)
        if dates and fold(label) != fold(market.name):
            agrees = (dates.holds(ordinals) == read_dates(market.dates).holds(ordinals)).all()
        else:
            agrees = not chosen or bool(dates)
        if not agrees:
            raise BadInput(
                f"{path}: the season {quoted(label)} does not name the dates that this hotel was "
                f"fitted with, which are {market.dates}. {cure}"
            )
