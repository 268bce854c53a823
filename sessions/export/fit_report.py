"""The report of a fit. The terminal, the console and `fit.html` are all drawn from it."""

from datetime import date

from ...audit.conclusion import Finding, Tone
from ...engine.fit.account import Fit, Trust
from ...engine.fit.curve_check import Curve, Figures
from ...engine.fit.hotel import SeasonSummary
from ...engine.fit.price_check import CLOSE_SLOPE, LEAST_SLOPE
from ...engine.model.season_dates import day_words
from ...engine.model.season_names import short_names, without_brackets
from ...engine.text import plural
from ..report.blocks import Block, Bullets, Cell, Depth, Prose, Report, Section, Table
from ..report.charts import Axis, Line, LineChart
from ..report.figures import COUNT, SHARE, Unit

_OCCUPANCY = Unit(percent=True, decimals=1)
_POINTS = Unit(decimals=1)
_CAUTIONS = {
    Trust.ROUGH: (Tone.MIXED, "Treat the money in a repair of this hotel as a guide only."),
    Trust.POOR: (Tone.BAD, "Do not change prices on the word of this export."),
}


def fit_report(fit: Fit, short_items: int = 100) -> Report:
    """Build the report. Its short form lists `short_items` warnings, notes and seasons in all."""
    room_for_notes = max(short_items - len(fit.reading_warnings), 0)
    room_for_seasons = max(room_for_notes - len(fit.notes), 0)
    first, last = (day_words(date.fromisoformat(day)) for day in (fit.first_night, fit.last_night))
    notes = Bullets(fit.notes, short_items=room_for_notes)
    sections = [
        Section("", [Prose(_headline(fit)), *_cautions(fit, short_items), notes], Depth.SHORT),
        Section("", [_season_table(fit, room_for_seasons)], Depth.SHORT),
        Section("What was assumed", [Bullets(fit.assumed)]),
        Section("What was chosen", [Bullets([t for t in fit.chosen if t not in fit.notes])]),
        Section("The simulator's check of booking curves", _simulator_check(fit)),
    ]
    return Report(fit.name, sections, f"{first} to {last}")


def _rate(fit: Fit) -> Unit:
    return Unit(currency=fit.currency, decimals=2 if fit.real.adr < 1000 else 0)


def _headline(fit: Fit) -> str:
    return (
        f"Read {plural(fit.rooms, 'room')} over {plural(fit.nights, 'night')}: "
        f"{_OCCUPANCY.text(fit.real.occupancy)} occupancy, an ADR of "
        f"{_rate(fit).text(fit.real.adr)} and room revenue of "
        f"{Unit(currency=fit.currency).text(fit.revenue)}. Check these against your own system."
    )


def _cautions(fit: Fit, short_items: int) -> list[Block]:
    if fit.reading_trust is Trust.GOOD:
        return []
    tone, text = _CAUTIONS[fit.reading_trust]
    warnings = fit.reading_warnings
    if short_items < len(warnings):
        return [Finding(fit.reading_trust, tone, text), Bullets(warnings, short_items=short_items)]
    return [Finding(fit.reading_trust, tone, text), *(Prose(each, "warning") for each in warnings)]


def _season_table(fit: Fit, short_rows: int) -> Table:
    names = short_names([season.name for season in fit.seasons])
    seasons = zip(names, fit.seasons, strict=True)
    with_grid = any(season.prices for season in fit.seasons)
    rows = [
        [
            name,
            season.dates,
            COUNT(season.nights),
            SHARE(season.real.occupancy) if season.real else "",
            Unit(decimals=0 if fit.real.adr >= 50 else 2)(season.real.adr) if season.real else "",
            *(_against_the_grid(season) if with_grid else ()),
        ]
        for name, season in sorted(seasons, key=lambda pair: not pair[1].nights)
    ]
    columns = ["Season", "Dates", "Nights", "Occupancy", "ADR", *["Paid", "Follows"] * with_grid]
    note = (
        "Paid is what guests paid, as a share of your grid's price when they booked. Follows says "
        "whether they paid more where the grid was higher."
    )
    return Table(columns, rows, note=note if with_grid else "", short_rows=short_rows)


def _against_the_grid(season: SeasonSummary) -> tuple[Cell, str]:
    if not season.prices:
        return "", ""
    slope = season.prices.slope
    if slope is None:
        return SHARE(season.prices.paid_share), "unclear"
    follows = "closely" if slope >= CLOSE_SLOPE else "partly" if slope >= LEAST_SLOPE else "no"
    return SHARE(season.prices.paid_share), follows


def _simulator_check(fit: Fit) -> list[Block]:
    purpose = (
        "Only a session with the likeness goal uses the simulator. A repair for revenue plays your "
        "own reservations again, so nothing here bears on it."
    )
    if not fit.simulated:
        return [Prose(f"The simulator was not fitted, because {fit.no_simulator}"), Prose(purpose)]
    own_warnings = fit.warnings[len(fit.reading_warnings) :]
    return [
        Prose(purpose),
        *(Prose(text, "warning") for text in own_warnings),
        *[Prose(f"For such a session: {fit.verdict}")] * bool(own_warnings),
        _curves(fit),
        _all_nights(fit, fit.simulated),
        _held_out_weeks(fit),
    ]


def _curves(fit: Fit) -> LineChart:
    days = range(fit.days + fit.last_day, fit.last_day - 1, -1)

    def line(name: str, curve: Curve) -> Line:
        return Line(name, days, curve.mean, curve.low, curve.high)

    names = short_names([market.name for market in fit.markets])
    return LineChart(
        "Occupancy on the books",
        {
            name: [line("real", market.real_curve), line("simulated", market.simulated_curve)]
            for name, market in zip(names, fit.markets, strict=True)
        },
        x=Axis("days before the night", reverse=True),
        y=Axis(unit=SHARE, reach=1),
        note="A line is the mean over a season's nights. Its band holds four nights in five.",
        captions={name: market.dates for name, market in zip(names, fit.markets, strict=True)},
    )


def _side_by_side(fit: Fit, real: Figures, simulated: Figures) -> list[Cell]:
    both = (real, simulated)
    return [*(_OCCUPANCY(f.occupancy) for f in both), *(_rate(fit)(f.revpar) for f in both)]


_COMPARED = ("Season", "Nights", "Occupancy", "simulated", "RevPAR", "simulated")


def _all_nights(fit: Fit, simulated: Figures) -> Table:
    rows = [
        [without_brackets(m.name), COUNT(m.nights), *_side_by_side(fit, m.real, m.simulated)]
        for m in fit.markets
    ]
    rows.append(["All", COUNT(fit.nights), *_side_by_side(fit, fit.real, simulated)])
    note = "The simulator's demand is scaled to these figures, so they are no test of it."
    return Table(_COMPARED, rows, "All nights", note)


def _held_out_weeks(fit: Fit) -> Table:
    rows = [
        [
            without_brackets(market.name),
            COUNT(test.nights),
            *_side_by_side(fit, test.real, test.simulated),
            _POINTS(test.distance),
            _POINTS(test.real_distance),
        ]
        for market in fit.markets
        if (test := market.held_out)
    ]
    note = (
        "The simulator was fitted again without these weeks. Miss is how far its booking curves "
        "are from theirs, in points of occupancy. Noise is the same for the other real weeks."
    )
    return Table((*_COMPARED, "Miss", "Noise"), rows, "Every fourth week, held out", note)
