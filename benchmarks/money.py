"""Claimed against true gain, on made-up hotels whose truth is known. `make quality` runs this."""

import tempfile
from pathlib import Path

import numpy as np

from repair_console.engine.made_up.hotel import MadeUpHotel
from repair_console.sessions.api import Setup, new_session, run
from support.made_up import fit_made_up

from .harness import heading, report

SEEDS = range(7001, 7041)


def repaired(seed):
    """The claimed gain, its low and high end, and the true gain, in per cent of revenue."""
    hotel = MadeUpHotel(seed)
    with tempfile.TemporaryDirectory() as folder:
        setup = Setup(fit_made_up(hotel, folder))
        with new_session(Path(folder, "a.jsonl"), setup) as session:
            run(session, "earn")
            money, changes = session.audit(), len(session.changes())
    claimed = 100 * np.array([money.gain.value, money.gain.low, money.gain.high]) / money.revenue
    prices = np.array(session.axes.prices)[session.state.table]
    return (*claimed, 100 * hotel.true_gain(prices), changes)


def main():
    heading(f"earn on {len(SEEDS)} made-up hotels, in per cent of revenue")
    claimed, low, high, true, changes = np.array([repaired(seed) for seed in SEEDS]).T
    report("mean claimed gain", "", claimed.mean(), "%")
    report("mean true gain", "", true.mean(), "%", least=1.2)
    report("worst true gain", "", true.min(), "%", least=-0.5)
    holds = (low <= true) & (true <= high)
    above = f"the truth is above {(true > high).sum()} and below {(true < low).sum()}"
    report("ranges that hold the truth", above, 100 * holds.mean(), "%", least=80)
    report("mean half-width of the range", "", (high - low).mean() / 2, "%")
    report("most changes", "", changes.max(), "", most=8)


if __name__ == "__main__":
    main()
