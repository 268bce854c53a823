"""Limits on prices, moves in per cent and in money, and which table an audit takes."""

from pathlib import Path

import numpy as np
import pytest

from repair_console.engine.model.patch import apply_patch
from repair_console.engine.model.patch_text import read_patch
from repair_console.sessions.api import (
    BadInput,
    NotAllowed,
    PatchError,
    Setup,
    drop,
    new_session,
    replay,
    run,
    step,
)
from support.exports import EXAMPLES, HARBOUR, HARBOUR_RATES
from support.made_up import fitted_hotel

pytestmark = pytest.mark.usefixtures("small_samples")


def prices_of(session):
    return np.array(session.axes.prices)[session.state.table]


def test_a_price_over_the_limit_is_brought_within_it_and_priced_even_though_it_loses(cli):
    with new_session("a.jsonl", Setup(fitted_hotel())) as free:
        before = prices_of(free)
    cap = int(np.median(before[:, :, 3]))
    with new_session("b.jsonl", Setup("hotel/hotel.toml", max_price=f"PE=€{cap}")) as session:
        after = prices_of(session)
        assert after[:, :, 3].max() == cap and (after[:, :, :3] == before[:, :, :3]).all()
        assert session.state.gain.value < 0 and session.state.evaluations == 0
        with pytest.raises(NotAllowed, match="max-price"):
            session.decide("undo")
        with pytest.raises(NotAllowed, match="price limits"):
            drop(session, session.priced_changes()[0])
        with pytest.raises(PatchError, match=f"over the max-price of {cap}"):
            session.apply("peak +1")
        with pytest.raises(NotAllowed, match="max-price"):
            session.audit(0)
        run(session, "earn")
        assert prices_of(session)[:, :, 3].max() == cap
        session.audit()
        assert min(change.gain.value for change in session.priced_changes()) < 0
    assert replay("b.jsonl").audited


@pytest.mark.parametrize("editor", ["tree", "surface", "projection", "mend", "guided", "random"])
def test_limits_bind_every_likeness_editor_and_the_selector(editor):
    limits = {"max_price": [125, "high=140"], "min_price": 89}
    with new_session("a.jsonl", Setup(HARBOUR, 3, 4, HARBOUR_RATES, **limits)) as session:
        run(session, editor)
        session.lock("selector")
        prices, high = prices_of(session), session.axes.markets.index("high")
        assert prices.min() >= 89 and 125 < prices[:, :, high].max() <= 140
        assert np.delete(prices, high, axis=2).max() <= 125


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ({"max_price": "cheap"}, "--max-price.*not a price"),
        ({"max_price": "autumn=100"}, "unknown season"),
        ({"max_price": [100, 120]}, "twice"),
        ({"max_price": 100, "min_price": 110}, "leave no price"),
        ({"max_price": 100, "keep": "high"}, "--keep holds prices"),
        ({"max_price": 100, "max_changes": 1}, "max-changes"),
    ],
)
def test_limits_that_cannot_hold_are_refused(rules, message):
    with pytest.raises(BadInput, match=message):
        new_session("a.jsonl", Setup(HARBOUR, start=HARBOUR_RATES, **rules))
    assert not Path("a.jsonl").exists()


@pytest.mark.parametrize(
    ("move", "price", "said"),
    [
        ("+10%", 180, "160 → 180 (+12%)"),
        ("+ 20 %", 200, "160 → 200 (+25%)"),
        ("-25%", 120, "160 → 120 (-25%)"),
        ("+€10", 180, "+€10 goes to the nearest price"),
        ("-35 EUR", 120, "-35 EUR goes to the nearest price"),
        ("+6", 220, "+6 means 6 steps"),
        ("+2", 200, ""),
    ],
)
def test_a_move_goes_to_the_nearest_price_and_says_so(session, move, price, said):
    axes, table = session.axes, session.state.table
    patch = read_patch(f"STR occ 50-99% {move}", table, axes)
    prices = np.array(axes.prices)[apply_patch(table, patch, axes)]
    assert (prices[:, 5:, 2] == price).all() and (prices != 160).sum() == 50
    assert said in patch.rationale and bool(said) == bool(patch.rationale)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("peak +1%", "changes nothing here.*Write \\+1 for one step"),
        ("peak +50", "means steps.*\\+50%"),
        ("peak +$10", "not a move"),
        ("season autumn +1", "unknown season"),
    ],
)
def test_a_move_that_cannot_be_made_says_what_to_write(text, message):
    with new_session("a.jsonl", Setup(fitted_hotel())) as session:  # noqa: SIM117
        with pytest.raises(PatchError, match=message):
            session.apply(text)


def test_carried_fixes_are_what_is_audited(cli):
    city = ["--scenario", EXAMPLES / "city.toml", "--start", EXAMPLES / "rates.csv"]
    cli("check --seed 1 --out a.jsonl", *city)
    carried = cli("new b.jsonl --from a.jsonl --fixes 3 --json").json
    audited = cli("audit b.jsonl --json").json
    assert audited["changes"] and audited["table"] == carried["table"]


def test_the_audit_takes_a_persons_table_unless_a_run_came_after_or_the_selector_is_asked():
    def audited(name, *, then_run=False, choice=None, origin="person"):
        with new_session(name, Setup(seed=7, budget=40)) as session:
            session.apply("-2", origin=origin)
            session.apply("+5", origin=origin)
            if then_run:
                run(session, "guided")
            session.lock(choice)
            return session.state.lock

    assert audited("a.jsonl").candidate == 2
    assert audited("b.jsonl", choice="selector").candidate == 1
    assert audited("c.jsonl", origin="agent").candidate == 1
    assert audited("d.jsonl", then_run=True).candidate != 2


def test_a_proposal_that_nobody_accepted_is_not_audited():
    with new_session("a.jsonl", Setup(HARBOUR, 3, start=HARBOUR_RATES)) as session:
        step(session, "mend")
        session.decide("accept")
        accepted = session.state.table
        step(session, "mend")
        session.lock()
        assert (session.state.table == accepted).all()
