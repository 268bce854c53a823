import re
from pathlib import Path

import numpy as np
import openpyxl
import pytest

from repair_console.audit.words import number, with_currency
from repair_console.engine.model.patch import shift_cells
from repair_console.engine.sim.draws import Stream
from repair_console.engine.sim.simulator import Simulator
from repair_console.sessions.api import Patch, Setup, edits_between, new_session
from support.models import AXES, GRIDS, PAPER, trace_of

pytestmark = pytest.mark.usefixtures("brief_searches", "shared_explanations")

_repairs = {}


def repaired(cli, scenario, grid, seed):
    """Leave an audited repair in a.jsonl, and give what `run` printed. Each is run only once."""
    setup = f"--scenario {GRIDS / scenario} --start {GRIDS / grid} --seed {seed}"
    if setup not in _repairs:
        printed = cli(f"run --editor surface {setup} --audit --out a.jsonl")
        _repairs[setup] = printed, Path("a.jsonl").read_bytes()
    printed, saved = _repairs[setup]
    Path("a.jsonl").write_bytes(saved)
    return printed


@pytest.mark.parametrize(
    ("setup", "harm"),
    [
        (("city-pace.toml", "city-good.csv", 2), "earns less than your grid"),
        (("rising.toml", "rising-near.csv", 0), "prices less like the benchmark"),
    ],
)
def test_a_repair_that_does_harm_says_so_in_its_first_sentence_everywhere(cli, setup, harm):
    printed = repaired(cli, *setup).out
    for kind in ("html", "xlsx"):
        cli(f"export a.jsonl --to out.{kind}")
    page = re.sub("<.*?>", " ", Path("out.html").read_text().partition('class="finding')[2])
    about = [row[0] for row in openpyxl.load_workbook("out.xlsx")["About"].values]
    workbook = about[about.index(None) + 1].partition(". ")[2]
    for text in (printed, page, workbook, cli("audit a.jsonl --json").json["headline"]):
        assert harm in " ".join(text.split()).partition(". ")[0]


def test_the_loss_is_given_per_room_and_per_year_as_money(cli):
    repaired(cli, "city-pace.toml", "city-good.csv", 2)
    result = cli("audit a.jsonl --json").json
    loss = result["metrics"]["revpar"]["value"] - result["start"]["revpar"]["value"]
    assert result["versus_start"]["revpar"]["value"] == pytest.approx(loss)
    assert result["start_verdict"] == "below" and round(loss * 226 * 365, -4) == -250_000
    assert "-€3.03 per room (-3.20 to -2.86), or about -€250,000 a year." in result["headline"]


def test_revenue_alone_never_makes_the_headline(session):
    result = session.audit()
    assert result.likeness == "unlike" and "does not price like it" in session.conclusion().headline
    assert "your grid" not in session.conclusion().headline


def test_an_untouched_grid_is_called_that():
    with new_session("a", Setup(GRIDS / "city.toml", 1, start=GRIDS / "city.csv")) as session:
        session.audit()
        assert session.conclusion().headline.startswith("The audited table is your grid, unchanged")
        assert session.changes() == ()
        assert session.conclusion().findings[0].badge == "unchanged"


def test_the_reference_is_the_benchmarks_median_level_on_training_episodes(session):
    simulator, table = Simulator(PAPER), np.full(AXES.shape, 3)
    market, sold, level, *_ = trace_of(simulator, simulator.benchmark, 5000, Stream.TRAINING, 7)
    days, sold = np.arange(30)[:, None] + 0 * market, sold[:-1]
    for cell in np.ndindex(AXES.shape):
        seen = np.sort(
            level[(days // 3 == cell[0]) & (sold // 10 == cell[1]) & (market == cell[2])]
        )
        table[cell] = seen[(seen.size - 1) // 2] if seen.size else 3
    session.apply(Patch(edits_between(AXES.constant(3), table)))
    result = session.audit("current")
    assert result.reference == result.metrics and result.likeness == "alike"
    edits = [change.edit for change in session.changes()]
    assert shift_cells(AXES.constant(3).tobytes(), edits, AXES) == session.state.table.tobytes()


def test_money_is_rounded_as_money():
    assert number("revpar", 84.6049, 84.6) == "84.60"
    assert number("gap", -0.001, 84.6) == "+0.00"
    assert number("gap", -312.4, 14_000) == "-312"
    assert [with_currency("-3.00", sign) for sign in ("€", "EUR", "")] == [
        "-€3.00",
        "-3.00 EUR",
        "-3.00",
    ]


def test_a_harmful_repair_is_badged_worse_and_there_is_only_one_badge(cli):
    printed = repaired(cli, "city-pace.toml", "city-good.csv", 2).out
    assert re.findall(r"^ ([A-Z, ]+)  ", printed, re.MULTILINE) == ["WORSE"]
    cli("export a.jsonl --to out.html")
    assert re.findall(r'class="finding (\w+)', Path("out.html").read_text()) == ["bad"]
