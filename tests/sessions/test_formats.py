"""What a release stored opens in every later one. The saved files are never regenerated."""

import json
import shutil
from pathlib import Path

import msgspec
import pytest

from repair_console.audit import measure, metrics
from repair_console.sessions.api import Session, Setup, compare, new_session, replay, run
from support.models import events, rewrite, timeless

pytestmark = pytest.mark.usefixtures("brief_searches", "shared_explanations")

FIRST = Path(__file__).with_name("format-1")
SAVED = sorted(Path(__file__).parent.glob("format-*/*.jsonl"))


def whole_lines(path):
    return [json.loads(line) for line in path.read_text().split("\n")[:-1]]


def rounded(figures):
    """Releases of SciPy differ in the last digit of an interval's ends."""
    return json.loads(msgspec.json.encode(figures), parse_float=lambda x: round(float(x), 9))


@pytest.mark.parametrize("saved", SAVED, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_a_saved_session_opens_whole_replays_audits_and_exports(cli, saved):
    path, lines = Path(shutil.copy(saved, ".")), whole_lines(saved)
    assert replay(path).lines >= len(lines)
    state = Session(path, write=False).state
    assert len(state.archive.entries) == sum("parent" in line for line in lines) > 0
    audited = cli("audit --json", path).json
    assert audited.items() >= lines[-1].get("result", {}).items()
    if audited["goal"] == "revenue":
        assert audited["money"]["gain"] == lines[-1]["money"]["gain"]
    else:
        assert audited["likeness"] and audited["versus_start"]
    for kind in ("csv", "xlsx", "html", "json"):
        assert cli(f"export {path} --to out.{kind}").status == 0
    assert cli("show", path).status == cli("replay", path).status == 0
    assert path.read_bytes().startswith(saved.read_bytes().rpartition(b"\n")[0])
    assert "result" not in lines[-1] or path.read_bytes() == saved.read_bytes()


@pytest.mark.parametrize("name", ["interrupted", "locked"])
def test_a_format_1_session_carries_on_to_the_end_that_its_release_reached(cli, name):
    shutil.copy(FIRST / f"{name}.jsonl", "a.jsonl")
    assert cli("run --resume a.jsonl --audit").status == 0
    ours, theirs = timeless("a.jsonl"), timeless(FIRST / "finished.jsonl")
    assert ours[1:-1] == theirs[1:-1]
    assert rounded(ours[-1]["result"]).items() >= rounded(theirs[-1]["result"]).items()


def test_old_and_new_sessions_of_one_scenario_compare():
    old = shutil.copy(FIRST / "bid-price.jsonl", ".")
    for name, setup in (("new", Setup(FIRST / "bid-price.toml", 11)), ("like", Setup(like=old))):
        with new_session(f"{name}.jsonl", setup) as session:
            run(session, "projection")
            session.audit()
    comparison = compare([old, "new.jsonl", "like.jsonl"])
    stored = comparison.sessions[0].result.versus_projection
    assert comparison.pairs[0].differences == comparison.pairs[1].differences
    assert rounded(comparison.pairs[0].differences) == rounded(stored)
    assert events("like.jsonl")[0]["format"] == 2


@pytest.mark.parametrize("kind", ["csv", "xlsx"])
@pytest.mark.parametrize("name", ["bid-price", "odd"])
def test_grids_exported_in_format_1_import_unchanged(name, kind):
    setup = Setup(FIRST / f"{name}.toml", start=FIRST / f"{name}.{kind}")
    old = Session(FIRST / f"{name}.jsonl", write=False)
    with new_session("a.jsonl", setup) as session:
        assert (session.state.table == old.state.table).all() and session.axes == old.axes


def test_a_stored_flag_stays_and_is_shown_only_if_it_holds_today(cli):
    path = shutil.copy(FIRST / "flagged.jsonl", ".")
    audited = cli("audit --json", path).json
    assert audited["misleading_alignment"] and "Misleading" not in audited["headline"]
    assert compare(path).groups[0].misleading == 0


def test_a_new_metric_leaves_stored_results_readable(cli, monkeypatch):
    cli("run --editor projection --seed 1 --audit --out a.jsonl")
    old, interval = shutil.copy(FIRST / "audited.jsonl", "."), measure.Measurements.interval
    monkeypatch.setitem(metrics.METRICS, "novel", metrics.Metric("Novel", "a later addition"))
    monkeypatch.setattr(
        measure.Measurements,
        "interval",
        lambda self, key, *rest: interval(self, key.replace("novel", "pooled"), *rest),
    )
    for path in ("a.jsonl", old):
        assert replay(path).audited and cli("show", path).status == 0
        assert "Novel" in cli("audit --details", path).out


def test_a_line_from_a_newer_release_says_to_upgrade(cli, session):
    session.apply("-1")
    session.close()
    rewrite(session.path, 2, lambda event: event.update(novelty=1))
    assert cli("show", session.path).refused(2, "novelty", "upgrade")


def test_a_saved_trial_is_intact_and_replays(cli):
    shutil.copytree(FIRST.with_name("format-2-trial"), "trial")
    found = compare("trial")
    assert [(audited.arm, audited.seat) for audited in found.sessions] == [
        ("llm", ""),
        ("people", "a"),
    ]
    assert not [note for note in found.notes if "left out" in note or "Missing" in note]
    assert found.sessions[0].conditions["temperature"] == "0.5"
    assert cli("replay trial").out.count(": ok") == 2
