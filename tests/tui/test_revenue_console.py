"""The workbench of a revenue session."""

import re
import threading

import pytest

from repair_console.sessions.api import Setup, new_session
from repair_console.tui.console.widgets.season_grids import brief_amount
from support.console import console
from support.made_up import fitted_hotel

MONEY = r"[-+]€[\d,]+ a year \([-+]€[\d,]+ to [-+]€[\d,]+\)"
JARGON = r"\b(benchmark|projection|composition|mismatch|episode|selector|candidate|rival)"


@pytest.fixture
def path():
    with new_session("a.jsonl", Setup(fitted_hotel())) as session:
        return session.path


async def test_a_proposal_a_draft_each_change_and_a_drop_are_priced(path):
    async with console(path) as operator:
        await operator.press("s")
        assert re.search(f"#1 by earn: {MONEY}", operator.text())
        await operator.press("a", ":")
        await operator.type("christmas -10%")
        assert re.search(f"Draft of 30 cells: {MONEY}; in all", operator.text())
        assert "nearest price" in operator.text() and operator.state.evaluations == 1
        await operator.press("enter", "c")
        count = len(operator.session.changes())
        assert len(re.findall(MONEY, operator.text())) == count + 1
        await operator.press("d")
        assert re.search(f"Dropped, which leaves {count - 1} changes?: {MONEY}", operator.text())


async def test_keys_answer_while_a_draft_is_priced_and_the_latest_draft_gets_the_price(
    path, monkeypatch
):
    async with console(path) as operator:
        earnings, may_answer, priced = operator.session.earnings(), threading.Event(), []
        gain_over = earnings.gain_over

        def held_back(table, base):
            may_answer.wait(60)
            priced.append(int((table != base).sum()))
            return gain_over(table, base)

        monkeypatch.setattr(earnings, "gain_over", held_back)
        for keys, cells in ((["+"], "1 cell"), (["up", "+"], "2 cells"), (["up", "+"], "3 cells")):
            await operator.pilot.press(*keys)
            await operator.until(lambda c=cells: f"Draft of {c}: pricing…" in operator.text())
        may_answer.set()
        await operator.settle()
        assert re.search(f"Draft of 3 cells: {MONEY}", operator.text())
        assert priced == [1, 3]


@pytest.mark.parametrize("moves_on", [False, True])
async def test_asking_for_the_best_cell_waits_for_the_maps_unless_the_cursor_moves_on(
    path, monkeypatch, moves_on
):
    async with console(path) as operator:
        earnings, may_answer = operator.session.earnings(), threading.Event()
        step_gains, grids = earnings.step_gains, operator.app.screen.table
        await operator.press("+")
        monkeypatch.setattr(
            earnings, "step_gains", lambda table: may_answer.wait(60) and step_gains(table)
        )
        await operator.pilot.press("enter")
        await operator.until(lambda: grids.steps is None)
        await operator.pilot.press("w", *["up"] * moves_on)
        await operator.until(lambda: not operator.app.input_waiting)
        cursor = grids.cursor
        may_answer.set()
        await operator.settle()
        (best,) = step_gains(operator.state.table).best_cells(1)
        assert best != cursor and grids.cursor == (cursor if moves_on else best)


async def test_the_grid_shows_prices_and_pages_through_the_seasons(path):
    async with console(path) as operator:
        axes, table = operator.state.axes, operator.state.table
        top_row = [axes.price_labels[level] for level in table[:, -1, :2].T.ravel()]
        assert re.findall(r"\d+", operator.text().splitlines()[2])[2:] == top_row
        assert "seasons 1-2 of 5" in operator.text() and "▲" in operator.text()
        await operator.press("pagedown", "pagedown")
        assert "Christmas  22 Dec - 2 Jan" in operator.text() and "Low" not in operator.text()
        await operator.press("left")
        assert "seasons 3-4 of 5" in operator.text()
        await operator.press("w")
        best = operator.session.earnings().step_gains(table).best_cells(1)[0]
        assert operator.app.screen.table.cursor == best


async def test_a_click_on_any_map_selects_the_cell_under_it(path):
    async with console(path, size=(120, 36)) as operator:
        grids = operator.app.screen.table
        assert "Room-nights sold" in operator.text()
        x = grids.geometry.gutter + grids.geometry.pitch + 2 * grids.geometry.cell
        for y in (2, 9, 15):
            await operator.pilot.click(grids, (x, y))
            assert grids.cursor == (2, 3, 1)


@pytest.mark.usefixtures("painted_when_read")
async def test_the_whole_job_uses_no_research_words_at_any_size(path):
    async with console(path) as operator:
        seen = []
        keys = "? escape f h escape E escape c escape A enter tab tab tab tab tab ? escape R end ?"
        for key in keys.split():
            await operator.press(key)
            seen.append(operator.text())
        assert not re.search(JARGON, "".join(seen), re.I)
        assert any("would probably have earned" in text for text in seen)
        await operator.press("escape", "escape", "escape")
        for size in ((20, 5), (50, 16), (200, 60)):
            await operator.pilot.resize_terminal(*size)
            await operator.press("right")
        assert operator.screen_name == "Workbench" and "Christmas" in operator.text()


@pytest.mark.parametrize(
    ("amount", "width", "text"),
    [(849, 3, "850"), (1234, 4, "1.2k"), (1234, 3, "1k"), (996, 3, "1k"), (123_456, 3, ".1M")],
)
def test_an_amount_is_shortened_to_fit_its_cell(amount, width, text):
    assert brief_amount(amount, width) == text
