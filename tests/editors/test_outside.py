import sys
from pathlib import Path

import pytest

from repair_console.sessions.api import Editor, Proposal, RepairError, Session, replay, run

FLAKY = """
from repair_console.sessions.api import Editor

class Flaky(Editor):
    def ask(self, view, rng):
        print("thinking aloud")
        if len(view.history) == 2:
            raise ValueError("[/bold] out of ideas")
        return f"time {len(view.history)} -1"
"""


@pytest.fixture
def flaky():
    Path("flaky.py").write_text(FLAKY)
    yield "flaky:Flaky"
    sys.modules.pop("flaky", None)


def test_an_editor_that_raises_is_reported_and_the_session_survives(cli, flaky):
    printed = cli(f"run --editor {flaky} --out a.jsonl")
    assert printed.refused(1, "ValueError: [/bold] out of ideas (flaky.py, line 8)")
    assert printed.out == "" and "thinking aloud" in printed.err
    assert cli("apply a.jsonl +1 --json").json["candidate"] == 3
    assert replay("a.jsonl").evaluations == 3


def test_a_file_never_chooses_a_module_to_import(cli, flaky):
    cli(f"run --editor {flaky} --out a.jsonl")
    del sys.modules["flaky"]
    assert cli("run --resume a.jsonl").refused(1, "never chooses a module")
    assert cli("run --resume a.jsonl --editor tree").refused(1, "middle of a run")
    assert cli("replay a.jsonl").status == cli("audit a.jsonl").status == 0
    assert "flaky" not in sys.modules


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("nowhere:Thing", "No module named"),
        ("json:Thing", "no attribute"),
        ("json:dumps", "subclass"),
    ],
)
def test_a_name_that_is_no_editor_is_refused_before_any_file_is_made(cli, name, words):
    assert cli(f"run --editor {name} --out a.jsonl").refused(2, words)
    assert not Path("a.jsonl").exists()


@pytest.mark.parametrize("answer", ["time 99 +1", "=160", Proposal("+1", parent=50)])
def test_refusals_are_recorded_and_capped_and_are_no_repair(session, answer):
    class Stubborn(Editor):
        budget = 10

        def ask(self, view, rng):
            return answer

    with pytest.raises(RepairError, match="no valid patch in 9 attempts"):
        run(session, Stubborn)
    assert (session.state.evaluations, replay(session.path).lines) == (0, 12)


def test_the_view_cannot_be_changed(session):
    class Vandal(Editor):
        def ask(self, view, rng):
            report = view.current.report
            for array in (view.current.table, report.counts, report.benchmark, view.axes.region_of):
                with pytest.raises(ValueError, match="read-only"):
                    array[0] = 0
            with pytest.raises(AttributeError):
                view.budget_left = 10**6

    assert run(session, Vandal).reason == "finished"


def test_memos_come_back_after_reopening(session):
    told = []

    class Counter(Editor):
        budget = 2

        def ask(self, view, rng):
            return Proposal(f"time {len(view.history)} -1", memo=(len(view.history), 0.5))

        def tell(self, step):
            told.append(step.memo)

    run(session, Counter)
    session.close()
    told.clear()
    with Session(session.path) as reopened:
        run(reopened, Counter)
    assert told == [(0, 0.5), (1, 0.5), (2, 0.5), (3, 0.5)]
