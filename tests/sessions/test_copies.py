"""A session made with --like shares its hidden problem, and must not give it away."""

from pathlib import Path

import pytest

from repair_console.sessions.api import NotAllowed, Session

pytestmark = pytest.mark.usefixtures("small_samples")

SEED = "864209753"


@pytest.fixture(autouse=True)
def original(cli):
    cli(f"new open.jsonl --scenario blind --budget 5 --seed {SEED}")


def test_a_copy_is_audited_only_together_with_its_open_original(cli):
    printed = cli("run --editor tree --like open.jsonl --audit --json --out copy.jsonl")
    assert printed.refused(1, "open.jsonl, which is still open")
    assert not printed.out and SEED not in printed.err
    with Session("copy.jsonl") as copy, pytest.raises(NotAllowed, match="still open"):
        assert copy.state.evaluations == 5 and not copy.state.lock
        copy.audit()
    results = cli("audit copy.jsonl open.jsonl --json").json
    assert [result["seed"] for result in results] == [int(SEED)] * 2


def test_a_copy_of_a_copy_waits_too_and_a_refusal_locks_nothing(cli):
    cli("new one.jsonl --like open.jsonl")
    cli("new two.jsonl --like one.jsonl")
    cli("new other.jsonl")
    assert cli("audit other.jsonl one.jsonl two.jsonl").refused(1, "still open")
    assert not cli("show other.jsonl --json").json["locked"]
    assert cli("audit open.jsonl").status == 0
    assert cli("audit two.jsonl").refused(1, "one.jsonl, which is still open")
    assert cli("audit one.jsonl").status == cli("audit two.jsonl").status == 0


def test_renaming_or_moving_hides_no_original_and_deleting_frees_its_copy(cli):
    cli("new copy.jsonl --like open.jsonl")
    Path("open.jsonl").rename("renamed.jsonl")
    Path("far").mkdir()
    Path("copy.jsonl").rename("far/copy.jsonl")
    assert cli("audit far/copy.jsonl").refused(1, "renamed.jsonl")
    Path("renamed.jsonl").rename("far/moved.jsonl")
    assert cli("audit far/copy.jsonl").refused(1, "moved.jsonl")
    Path("far/moved.jsonl").unlink()
    assert cli("audit far/copy.jsonl").status == 0
