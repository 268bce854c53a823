"""A fit's back-test: its tables of text, and `fit.html`."""

from ...audit.conclusion import Tone
from ...audit.words import number
from ...engine.fit.account import Fit, Trust
from ...engine.fit.curve_check import Figures
from ...engine.fit.simulator_fit import MarketResult
from .html import render
from .tables import TextTable

TONES = {Trust.GOOD: Tone.GOOD, Trust.ROUGH: Tone.MIXED, Trust.POOR: Tone.BAD}


def fit_sections(fit: Fit) -> list[tuple[str, list[str]]]:
    return [("Measured", fit.measured), ("Assumed", fit.assumed), ("Chosen", fit.chosen)]


def fit_tables(fit: Fit) -> list[TextTable]:
    if not fit.simulated:
        return []

    def cells(real: Figures, simulated: Figures) -> list[str]:
        return [
            " / ".join(number(key, value, fit.real.revpar) for value in pair)
            for key, *pair in (
                ("occupancy", real.occupancy, simulated.occupancy),
                ("adr", real.adr, simulated.adr),
                ("revpar", real.revpar, simulated.revpar),
            )
        ]

    columns = ("Market", "Nights", "Occupancy", "ADR", "RevPAR")
    every = [[m.name, str(m.nights), *cells(m.real, m.simulated)] for m in fit.markets]
    nights = sum(market.nights for market in fit.markets)
    tests = [
        [
            m.name,
            str(test.nights),
            *cells(test.real, test.simulated)[::2],
            f"{test.real_distance:.1f} / {test.distance:.1f}",
        ]
        for m in fit.markets
        if (test := m.held_out)
    ]
    return [
        TextTable(
            "All nights, real / simulated",
            columns,
            [*every, ["all", str(nights), *cells(fit.real, fit.simulated)]],
        ),
        TextTable(
            "Every fourth week held out, real / simulated from the other weeks",
            (*columns[:3], "RevPAR", "Curves' distance"),
            tests,
        ),
    ]


def _plot(market: MarketResult, fit: Fit) -> dict[str, object]:
    """In a box of 300 by 200."""
    real, simulated = market.real_curve, market.simulated_curve
    top = max(1.0, *real.high)

    def points(values: list[float]) -> list[str]:
        return [
            f"{300 * day / fit.days:.1f},{200 - 200 * v / top:.1f}" for day, v in enumerate(values)
        ]

    return {
        "name": market.name,
        "dates": market.dates,
        "real": " ".join(points(real.mean)),
        "simulated": " ".join(points(simulated.mean)),
        "band": " ".join(points(real.low) + points(real.high)[::-1]),
        "edges": [" ".join(points(edge)) for edge in (simulated.low, simulated.high)],
        "levels": [(round(200 - 50 * n / top, 1), f"{25 * n}%") for n in range(5)],
        "days": [(100 * n, round(fit.days * (3 - n) / 3) + fit.last_day) for n in range(4)],
    }


def fit_page(fit: Fit) -> bytes:
    return render(
        "fit.html",
        title=f"{fit.name}: the fit to its reservations",
        findings=[(fit.trust, TONES[fit.trust], fit.verdict)],
        fit=fit,
        plots=[_plot(market, fit) for market in fit.markets],
        tables=fit_tables(fit),
        sections=fit_sections(fit),
    )
