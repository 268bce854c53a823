import shutil

import pytest

from repair_console.sessions.api import replay, run
from support.models import rewrite

pytestmark = pytest.mark.usefixtures("small_samples")


@pytest.fixture
def honest(session):
    session.apply("market weak -3; time 0 occ 9 market normal +1")
    run(session, "projection")
    session.audit()
    session.close()
    return session.path


def bump(*keys, by):
    def change(event):
        for key in keys[:-1]:
            event = event[key]
        event[keys[-1]] += by

    return change


ALTERATIONS = {
    "the seed": (1, bump("seed", by=1)),
    "demand": (1, bump("scenario", "demand", "shoppers_per_day", by=0.5)),
    "a patch": (2, bump("patch", "edits", 0, "shift", by=1)),
    "a patch, where no episode goes": (2, bump("patch", "edits", 1, "shift", by=1)),
    "a patch, out of range": (2, bump("patch", "edits", 1, "time", 1, by=50)),
    "a score": (2, bump("evaluation", "mismatch", by=1e-7)),
    "a score, past its range": (2, bump("evaluation", "mismatch", by=5)),
    "a count": (4, bump("evaluation", "counts", 0, by=1)),
    "a parent": (4, bump("parent", by=-1)),
    "the selector's pick": (6, bump("selected", by=-1)),
    "the result": (7, bump("result", "metrics", "revpar", "value", by=1e-5)),
    "an interval": (7, bump("result", "projection", "pooled", "low", by=1e-7)),
    "the likeness": (7, lambda event: event["result"].update(likeness="alike")),
    "the start's figures": (7, lambda event: event["result"].pop("versus_start")),
    "the verdict": (7, lambda event: event["result"].update(verdict="above")),
}


@pytest.mark.parametrize("what", ALTERATIONS)
def test_an_altered_file_fails_at_its_line(cli, honest, what):
    assert cli("replay", honest).status == 0
    line, change = ALTERATIONS[what]
    rewrite(honest, line, change)
    assert cli("replay", honest).refused(1, f"line {line}:")


def test_floats_may_differ_within_the_tolerance(honest):
    rewrite(honest, 7, bump("result", "metrics", "pooled", "value", by=1e-11))
    assert replay(honest).audited


def test_replay_neither_audits_nor_writes(session):
    session.apply("-1")
    saved = session.path.read_bytes()
    assert not replay(session.path).audited
    assert session.path.read_bytes() == saved


def test_several_files_are_all_checked(cli, honest):
    shutil.copy(honest, "forged.jsonl")
    rewrite("forged.jsonl", *ALTERATIONS["a score"])
    printed = cli("replay forged.jsonl", honest)
    assert printed.refused(1, "forged.jsonl") and f"{honest}: ok" in printed.out
