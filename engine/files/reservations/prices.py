"""Read each reservation's price as that of one room for one night, in one currency."""

import numpy as np

from ...arrays import Floats, Mask
from ...currencies import differ, named_in
from ...errors import BadInput
from ...questions import Choice, Flag, Question, Unanswered
from ...text import listed, quoted
from .columns import Column
from .draft import NOT_CHOSEN, Draft
from .guesses import growth
from .options import PRICE_ROLES, Fact, column_flag
from .roles import MEANINGS
from .vendors import Role, key

OUTLIER = 12
"""A nightly price of more than this many times the median is taken for a slip."""
_COVERS = {
    Role.RATE: (False, False),
    Role.NIGHT_TOTAL: (False, True),
    Role.ROOM_TOTAL: (True, False),
    Role.TOTAL: (True, True),
}
"""For each role of a price: whether it covers all the nights, and whether all the rooms."""


class Prices:
    """The price column of a draft. Making it leaves out the rows in currencies not chosen."""

    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self.role = next(role for role in PRICE_ROLES if role in draft.roles)
        column = draft.column(self.role)
        assert column
        self._column: Column = column
        stated = [*self._stated_currency(), *named_in(column.heading)]
        self._money = column.money(stated)
        self.currency = self._one_currency(stated)
        self.amounts: Floats = np.where(draft.keep, self._money.amounts, np.nan)

    def rates(self) -> Floats:
        """Return each row's price for one room and one night, or NaN if it has none."""
        all_nights, all_rooms = _COVERS[self.role]
        nights, rooms = self._draft.nights**all_nights, self._draft.rooms**all_rooms
        return self.amounts / np.where(nights * rooms > 0, nights * rooms, 1)

    def check_role(self, stayed: Mask) -> None:
        """Ask what the price covers, if it does not grow with the nights and rooms as it should."""
        draft = self._draft
        if Fact.PRICE in draft.options.confirmed:
            return
        amounts = np.where(stayed, self.amounts, np.nan)
        said_nights, said_rooms = _COVERS[self.role]
        by_nights = growth(np.where(draft.rooms == 1, amounts, np.nan), draft.nights, draft.arrival)
        all_nights = _covers(by_nights, said_nights)
        nightly = amounts / draft.nights.clip(min=1) ** all_nights
        all_rooms = _covers(growth(nightly, draft.rooms, draft.arrival), None)
        if all_nights == said_nights and all_rooms in (None, said_rooms):
            return
        seen = (all_nights, all_nights if all_rooms is None else all_rooms)
        role = next(role for role, covers in _COVERS.items() if covers == seen)
        rises, size = (all_nights, "nights") if all_nights != said_nights else (all_rooms, "rooms")
        heading = self._column.heading
        guess = column_flag(role, heading)
        choices = (
            Choice(f"It is {MEANINGS[role]}", guess),
            Choice(f"It is {MEANINGS[self.role]}", Flag("--confirm", Fact.PRICE)),
        )
        verb = "rises" if rises else "does not rise"
        text = f"{quoted(heading)} {verb} with the number of {size}. What does it cover?"
        raise Unanswered([Question(text, choices, guess)])

    def drop_faulty(self, stayed: Mask) -> None:
        """Leave out stays with no sensible price. Cancelled rows need none."""
        draft, rates = self._draft, self.rates()
        draft.drop("no readable price", stayed & np.isnan(rates))
        draft.drop("a price below 0", stayed & (rates < 0))
        paying = rates[draft.keep & stayed & (rates > 0)]
        if not paying.size:
            raise BadInput(
                f"no stay has a price above 0 under {quoted(self._column.heading)}. "
                f"Name the right column: {column_flag(self.role, 'NAME')}."
            )
        too_high = rates > OUTLIER * np.median(paying)
        draft.drop(f"a price over {OUTLIER} times the median", stayed & too_high)

    def _stated_currency(self) -> list[str]:
        """Return the one currency in the column of currencies, if there is such a column."""
        draft = self._draft
        if not (column := draft.column(Role.CURRENCY)):
            return []
        if len(set(map(key, column.tally(draft.keep)))) > 1:
            text = f"{quoted(column.heading)} has several currencies, and nothing is converted."
            same = Choice("All prices are in one currency", Flag("--ignore", column.heading))
            raise Unanswered([draft.ask_to_choose(column, text, same)])
        return column.showable(draft.keep)[:1]

    def _one_currency(self, stated: list[str]) -> str:
        draft, (_, signs, sign_of) = self._draft, self._money
        for name, wanted in draft.options.where:
            if key(name) == Role.CURRENCY:
                draft.drop(NOT_CHOSEN, np.array([differ(sign, wanted) for sign in signs])[sign_of])
        counts = np.bincount(sign_of[draft.keep])
        commonest_first = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
        beside = [signs[place] for place in commonest_first[:12].tolist()]
        names = [sign for sign in dict.fromkeys((*stated, *beside)) if sign]
        if any(differ(one, other) for one in beside for other in beside):
            choices = [Choice(f"Only {s}", Flag("--where", f"currency={s}")) for s in beside if s]
            text = f"The prices are in several currencies, {listed(names)}, and none is converted."
            question = Question(f"{text} Which should be used?", tuple(choices), choices[0].flag)
            raise Unanswered([question])
        agreeing = (name for name in names if not any(differ(name, sign) for sign in beside))
        return next(agreeing, "")[:8]


def _covers(slope: float | None, otherwise: bool | None) -> bool | None:
    """Tell whether a price that grows by `slope` covers the whole size, if that is clear."""
    return otherwise if slope is None or 0.4 < slope < 0.65 else slope > 0.5
