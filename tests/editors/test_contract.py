"""What every editor must do. The model answers from a scripted server."""

import shutil
import threading
from pathlib import Path

import numpy as np
import pytest

from repair_console.editors.names import SUMMARIES
from repair_console.editors.registry import find_editor
from repair_console.sessions.api import LlmSettings, Session, Setup, new_session, replay, step
from repair_console.sessions.run.loop import Run
from support.models import ROOT, timeless

pytestmark = pytest.mark.usefixtures("small_samples")

EXAMPLE = "nudge:Nudge"


@pytest.fixture(params=[*SUMMARIES, EXAMPLE])
def spec(request, server):
    shutil.copy(ROOT / "docs/examples/nudge.py", ".")
    return find_editor(request.param, LlmSettings(server.url, "scripted", restarts=1))


def test_it_improves_the_table_within_its_budget_and_replays(spec):
    with new_session("a.jsonl", Setup(seed=11, budget=40)) as session:
        outcome = Run(session, spec).watch()
    state = session.state
    assert 1 <= outcome.evaluations == state.evaluations <= 40
    scores = [entry.mismatch for entry in state.archive.candidates]
    assert scores[state.current] == min(scores) < scores[0]
    assert replay("a.jsonl").evaluations == state.evaluations


@pytest.mark.parametrize("shuffled", [False, True])
def test_stopped_and_resumed_it_ends_where_it_would_have(spec, shuffled):
    setup = Setup(seed=11, budget=24 if spec.service else 9 if spec.name == "mend" else 130)
    with new_session("whole.jsonl", setup) as session:
        Run(session, spec, shuffled=shuffled).watch()
    new_session("parts.jsonl", setup).close()
    ended = None
    while not ended:
        with Session("parts.jsonl") as session:
            stop, goal = threading.Event(), len(session.state.archive.entries) + 7

            def seen(_, entries=session.state.archive.entries, goal=goal, stop=stop):
                if len(entries) >= goal:
                    stop.set()

            Run(session, spec, shuffled=shuffled).watch(stop, seen)
            ended = session.state.ended
    assert timeless("parts.jsonl") == timeless("whole.jsonl")


def test_stepped_it_builds_on_what_the_operator_decided(spec, session):
    session.apply("time 0 +1")
    for action in ("reject", "accept", "reject"):
        current = session.state.current
        proposal = step(session, spec)
        if proposal is None:
            assert spec.name == "projection"
            return
        assert proposal.parent.id == current == session.state.current
        session.decide(action)
        assert session.state.current == (proposal.candidate.id if action == "accept" else current)


@pytest.mark.parametrize(
    "sections",
    [
        "rooms=1\ndays=2\nprices=[1,2]\n[[markets]]\nname='a'",
        "rooms=23\ndays=17\nprices=[5,6.5,9]\n[table]\ntime_bands=17\n[regions]\nmarket=2\ntime=1",
    ],
)
def test_it_copes_with_odd_hotels(spec, server, sections):
    server.default = '{"edits": [{"shift": -1}]}'
    Path("odd.toml").write_text("[hotel]\n" + sections)
    with new_session("a.jsonl", Setup("odd.toml", seed=1, budget=60)) as session:
        assert Run(session, spec).watch().evaluations <= 60
        assert np.isfinite(session.audit().metrics["composition"].value)
    assert replay("a.jsonl").audited
