"""The model of a report, and what each renderer makes of it."""

import io
from xml.etree import ElementTree

import pytest
from rich.console import Console

from repair_console.audit.conclusion import Finding, Tone
from repair_console.audit.result import Interval
from repair_console.engine.model.axes import Axes
from repair_console.engine.model.bands import Bands
from repair_console.sessions.report.blocks import Bullets, Depth, Prose, Report, Section, Table
from repair_console.sessions.report.charts import Axis, IntervalChart, Line, LineChart, MixChart
from repair_console.sessions.report.figures import COUNT, SHARE, Unit
from repair_console.sessions.report.grids import before_and_after
from repair_console.sessions.report.html import html_page
from repair_console.sessions.report.sheets import number_format, report_sheets
from repair_console.sessions.report.svg import svg_file
from repair_console.tui.render.report import ReportView

GAIN = Unit(currency="€", signed=True, digits=2)
HOSTILE = "<b>[/bold]\x1b[2J=1+1"
INTERVALS = IntervalChart(
    HOSTILE, {HOSTILE: GAIN(Interval(5, -2, 9)), "none": GAIN(None)}, margin=1
)
LINES = LineChart(
    "Booking curves",
    {HOSTILE: [Line("real", [30, 10, 0], [0, 0.4, 0.8], [0, 0.3, 0.6], [0, 0.5, 1])]}
    | {"Low": [Line(HOSTILE, [30, 0], [0.1, 0.5])]},
    Axis("days before the night", COUNT, reverse=True),
    Axis(unit=SHARE, reach=1),
)


@pytest.fixture(scope="module")
def report():
    days, sold = Bands("days", (1, 8), 30), Bands("rooms", (0, 5), 9)
    axes = Axes(10, 30, (80, 100, 120), (HOSTILE,), days, sold, (1, 1, 1))
    after = axes.constant(0).copy()
    after[0, 1, 0] = 2
    rows = [(f"change {n}", GAIN(Interval(38_712, -5_020, 90_400))) for n in range(3)]
    answer = [Finding("better", Tone.GOOD, HOSTILE), Table(("", "A year"), rows, short_rows=2)]
    rest = [
        Prose("Only under details."),
        Bullets([HOSTILE, "from -€5,000 up"]),
        before_and_after(axes, axes.constant(0), after, ["1 Jul - 31 Aug"]),
        INTERVALS,
        LINES,
        MixChart("Mix", axes.price_labels, {HOSTILE: (0.5, 0.25, 0.25)}),
    ]
    return Report(HOSTILE, [Section("", answer, Depth.SHORT), Section("More", rest)])


def printed(thing, width=80):
    console = Console(file=io.StringIO(), width=width)
    console.print(thing)
    return console.file.getvalue()


@pytest.mark.parametrize(
    ("unit", "value", "text", "code"),
    [
        (GAIN, -38_712, "-€39,000", '+"€"#,##0;-"€"#,##0;+"€"#,##0'),
        (Unit(2, currency="CHF"), 1234.5, "1,234.50 CHF", '#,##0.00" CHF"'),
        (Unit(1, percent=True), 0.614, "61.4%", "#,##0.0%"),
        (Unit(3), -0.0001, "0.000", "#,##0.000"),
    ],
)
def test_a_unit_is_written_alike_as_text_and_in_a_sheet(unit, value, text, code):
    assert (unit.text(value), number_format(unit)) == (text, code)


def test_the_short_form_leaves_out_details_and_says_what_it_cut(report):
    short, whole = printed(ReportView(report)), printed(ReportView(report, details=True))
    assert "+€39,000 (-€5,000 to +€90,000)" in short
    assert "and 1 more" in short
    for text in ("change 2", "Only under details.", "80→120", "1 Jul - 31 Aug"):
        assert text in whole and text not in short


@pytest.mark.parametrize("width", [30, 80, 200])
def test_the_terminal_keeps_every_figure_at_any_width(report, width):
    text = printed(ReportView(report, details=True), width)
    assert text.count("-€5,000 to +€90,000") == 3
    assert "\x1b" not in text and "<b>[/bold]" in text


def test_text_stays_text_in_a_page_and_a_figure(report):
    page, figure = html_page(report).decode(), svg_file([INTERVALS, LINES])
    assert "<b>[/bold]" not in page and "&lt;b&gt;[/bold]" in page and "\x1b" not in page
    assert "<s>80</s> 120" in page
    assert 'from <span class="whole">-€5,000</span> up' in page
    assert "<b>[/bold][2J=1+1" in "".join(ElementTree.fromstring(figure).itertext())


def test_a_sheet_holds_a_figure_and_its_range_as_numbers(report):
    (sheet,) = report_sheets(report)
    rows = [[cell.value for cell in row] for row in sheet.rows]
    assert ["change 2", 39_000, -5_000, 90_000] in rows
