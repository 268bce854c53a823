"""A session's report says the same in the terminal, the console, a page and a workbook."""

import html
import re
import shutil
from pathlib import Path

import openpyxl
import pytest

from repair_console.sessions.api import Setup, new_session, run
from repair_console.sessions.fitting import fit
from repair_console.sessions.sample import ROOMS, write_sample
from support.console import console
from support.models import GRIDS

pytestmark = pytest.mark.usefixtures("painted_when_read", "shared_explanations")

NAME = "=A1<b>[/b]&"
"""Unless it is kept as text, it is a formula, a tag, and markup that crashes a screen."""
JARGON = re.compile(
    r"(?i)\b(benchmark|projection|composition|mismatch|episode|selector|candidate|rival)"
)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """It has an audited session of each goal, and an open one for revenue."""
    folder = tmp_path_factory.mktemp("reports")
    files = write_sample(folder)
    files.grid.write_text(files.grid.read_text().replace("Peak", NAME))
    fit(files.reservations, folder / "hotel", grid=files.grid, rooms=ROOMS)
    for name in ("city.toml", "city.csv"):
        (folder / name).write_text((GRIDS / name).read_text().replace("high", NAME))
    with (folder / "city.toml").open("a") as scenario:
        scenario.write("\n[episodes]\ntraining = 300\nselection = 300\nheld_out = 500\n")
    setups = {
        "revenue": (Setup(folder / "hotel/hotel.toml"), "earn"),
        "likeness": (Setup(folder / "city.toml", 1, start=folder / "city.csv"), "mend"),
    }
    for goal, (setup, editor) in setups.items():
        with new_session(folder / f"{goal}.jsonl", setup) as session:
            run(session, editor)
            if goal == "revenue":  # so that a change names that season, whatever the editor found
                session.apply("time 1 occ 0 market 3 -3")
            session.audit()
    new_session(folder / "open.jsonl", setups["revenue"][0]).close()
    return folder


def page_text(path):
    body = Path(path).read_text().partition("<body>")[2]
    return html.unescape(re.sub("<.*?>", " ", re.sub("</?span.*?>", "", body)))


def workbook_rows(path):
    return [row for sheet in openpyxl.load_workbook(path) for row in sheet.iter_rows()]


def spaced(text):
    return " ".join(text.split())


def euros(value):
    rounded = float(f"{value:.2g}")
    return rounded, f"{'-' if rounded < 0 else '+'}€{abs(rounded):,.0f}"


def cents(value):
    return value, f"{value:+z.2f}"


@pytest.mark.parametrize("goal", ["revenue", "likeness"])
async def test_every_renderer_has_the_same_figures_and_keeps_text_as_text(
    cli, folder, goal, monkeypatch
):
    monkeypatch.setenv("COLUMNS", "160")
    shutil.copy(folder / f"{goal}.jsonl", "a.jsonl")
    audit = cli("audit a.jsonl --json").json
    changes = [f"{number}. {each['text']}" for number, each in enumerate(audit["changes"], 1)]
    if goal == "revenue":
        written, answer = euros, euros(audit["money"]["gain"]["high"])[1]
        figures = dict(zip(changes, (each["gain"] for each in audit["changes"]), strict=True))
    else:
        written, answer = cents, audit["headline"].partition(". ")[0]
        figures = {
            s["name"]: s["versus_start"] for s in cli("explain a.jsonl --json").json["stress"]
        }
    assert len(figures) > 3 and any(NAME in change for change in changes)

    async with console("a.jsonl", size=(160, 70)) as operator:
        screens = operator.text()
        await operator.press("shift+tab")
        screens += operator.text()
    for kind in ("html", "xlsx"):
        cli(f"export a.jsonl --to out.{kind}")
    cells = [cell for row in workbook_rows("out.xlsx") for cell in row if cell.value is not None]
    numbers = {row[0].value: [cell.value for cell in row[1:4]] for row in workbook_rows("out.xlsx")}
    texts = [spaced(text) for text in (cli("explain a.jsonl").out, screens, page_text("out.html"))]

    for name, figure in figures.items():
        stored, (value, low, high) = zip(
            *(written(figure[end]) for end in ("value", "low", "high")), strict=True
        )
        assert numbers[name] == pytest.approx(stored)
        for text in texts:
            assert f"{name} {value} {low} to {high}" in re.sub(r"\((?=[+-])", "", text)
    for text in (*texts, " ".join(str(cell.value) for cell in cells)):
        assert answer in text and all(change in text for change in changes)
    assert {cell.data_type for cell in cells if NAME in str(cell.value)} == {"s"}


def test_a_revenue_page_has_its_four_items_in_order_before_a_new_page(cli, folder):
    cli("export --to out.html", folder / "revenue.jsonl")
    first_page = Path("out.html").read_text().partition("<body>")[2].partition("new-page")[0]
    items = ("1 Jan 2026", "money in €", "would probably have earned", "1. ", "before and after")
    items += ("Jul-Aug", "what would turn the gain into a loss")
    assert sorted(items, key=first_page.index) == list(items)
    assert "By season" not in first_page


def test_a_revenue_report_says_when_an_earlier_audit_has_shown_the_weeks_held_back(cli, folder):
    assert "informed" not in cli("audit", folder / "revenue.jsonl").out
    cli("new next.jsonl --from", folder / "revenue.jsonl")
    assert "no longer an independent check" in spaced(cli("audit next.jsonl").out)


@pytest.mark.parametrize("width", [60, 80])
@pytest.mark.parametrize("goal", ["revenue", "likeness"])
def test_an_audit_prints_at_most_30_lines(cli, folder, monkeypatch, goal, width):
    monkeypatch.setenv("COLUMNS", str(width))
    lines = cli("audit", folder / f"{goal}.jsonl").out.splitlines()
    assert len(lines) <= 30 and "repair-console" in lines[-1]


def test_no_command_or_export_of_a_revenue_session_uses_the_papers_words(cli, folder):
    shutil.copy(folder / "open.jsonl", "a.jsonl")
    hotel = folder / "hotel/hotel.toml"
    commands = (
        "apply a.jsonl +1",
        "show a.jsonl",
        "export a.jsonl --to before.html",
        "undo a.jsonl",
        "run --resume a.jsonl --editor earn --audit --details",
        "explain a.jsonl",
        "replay a.jsonl",
        "export a.jsonl --to after.html",
        "export a.jsonl --to after.xlsx",
        f"check --scenario {hotel}",
    )
    printed = [cli(command) for command in commands]
    assert [result.status for result in printed] == [0] * len(commands)
    texts = [result.out + result.err for result in printed]
    texts += map(page_text, ("before.html", "after.html", folder / "hotel/fit.html"))
    texts += [str(cell.value) for row in workbook_rows("after.xlsx") for cell in row]
    assert not JARGON.findall(" ".join(texts))


async def test_no_screen_of_a_revenue_session_uses_the_papers_words(folder):
    seen = {}

    async def look(key):
        await operator.press(key)
        seen[len(seen), key] = operator.text()

    async with console(shutil.copy(folder / "open.jsonl", "."), size=(160, 90)) as operator:
        for key in ("s", "a", "s", "x", "+", "enter", "t", "w"):
            await look(key)
        for key in ("?", "c", "h", "v", "E", "X", "R", "A"):
            await look(key)
            if operator.screen_name != "Workbench":
                await look("f1")
                await operator.press(*["escape"] * (len(operator.app.screen_stack) - 2))
        commands = operator.app.get_system_commands(operator.app.screen)
        seen["palette"] = " ".join(f"{each.title} {each.help}" for each in commands)
        for key in ("A", "enter", *["tab"] * 6, "?", "escape", "R", "end"):
            await look(key)
        assert operator.state.audited
    assert not {key: found for key, text in seen.items() if (found := JARGON.findall(text))}
