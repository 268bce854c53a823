import errno
import os
import shutil
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from repair_console.sessions.api import RepairError, Session, Setup, new_session, replay, step
from support.models import events, rewrite

SAVED = Path(__file__).with_name("format-1")
TINY = "[hotel]\nrooms=4\ndays=2\nprices=[1,2,3]\n[episodes]\ntraining=100\n[[markets]]\nname='é'"


@pytest.fixture
def saved():
    Path("tiny.toml").write_text(TINY)
    with new_session("a.jsonl", Setup("tiny.toml", 1)) as session:
        session.apply('{"rationale": "déjà vu ✓", "edits": [{"shift": 1}]}')
        step(session, "random")
        session.decide("reject")
    return Path("a.jsonl").read_bytes()


@pytest.mark.parametrize("line_end", [b"\n", b"\r\n"])
def test_cut_at_every_byte_it_opens_takes_a_patch_and_replays(saved, line_end):
    data = saved.replace(b"\n", line_end)
    path, ends = Path("a.jsonl"), [at for at, byte in enumerate(data) if byte == ord("\n")]
    ends = [end + 1 - len(line_end) for end in ends]
    for size in range(ends[0], len(data) + 1):
        path.write_bytes(data[:size])
        with Session(path) as session:
            assert path.stat().st_size == size
            session.apply("-1")
        assert replay(path).lines == sum(end <= size for end in ends) + 1
        assert path.read_bytes().startswith(data[: max(end for end in ends if end <= size)])


def test_a_cut_result_is_audited_again_to_the_same_figures():
    path = Path(shutil.copy(SAVED / "audited.jsonl", "."))
    data, result = path.read_bytes(), events(path)[-1]["result"]
    for lost in range(2, len(data.splitlines()[-1]) + 2, 397):
        path.write_bytes(data[:-lost])
        with Session(path) as session:
            assert session.audit().metrics["gap"].value == result["metrics"]["gap"]["value"]


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda lines: [lines[0], lines[1][:40], *lines[2:]], "line 2"),
        (lambda lines: [*lines[:-1], lines[-1][:9]], "line 5"),
        (lambda lines: [lines[0], *lines[2:]], "line 3"),
        (lambda lines: [*lines, lines[0]], "line 6"),
        (lambda lines: [lines[0], lines[1].replace("é".encode(), b"\xff"), *lines[2:]], "line 2"),
        (lambda lines: [b"market,occupancy"], "not a session file"),
        (lambda lines: [], "not a session file"),
    ],
)
def test_damage_elsewhere_names_the_line_and_the_file_is_left_alone(cli, saved, damage, words):
    damaged = b"".join(line + b"\n" for line in damage(saved.splitlines()))
    Path("a.jsonl").write_bytes(damaged)
    for command in ("show a.jsonl", "apply a.jsonl -1", "audit a.jsonl"):
        assert cli(command).refused(2, words)
    assert Path("a.jsonl").read_bytes() == damaged


def test_a_newer_format_is_refused_by_name(cli, saved):
    rewrite("a.jsonl", 1, lambda header: header.update(format=3, novelty=True))
    assert cli("show a.jsonl").refused(2, "format 3", "Upgrade")


def test_a_byte_order_mark_and_blank_lines_change_nothing(cli, saved):
    before = cli("show a.jsonl --json").json
    Path("a.jsonl").write_bytes(b"\xef\xbb\xbf" + saved.replace(b"\n", b"\r\n\r\n"))
    assert cli("show a.jsonl --json").json == before


def test_a_second_writer_is_refused_and_readers_are_not(cli, session):
    Path("alias.jsonl").symlink_to(session.path)
    assert cli("apply alias.jsonl -1").refused(1, "open in another program")
    assert cli("show", session.path).status == cli("replay", session.path).status == 0
    session.close()
    assert cli("apply alias.jsonl -1").status == 0
    assert sorted(path.name for path in Path().iterdir()) == ["alias.jsonl", "session.jsonl"]


def test_a_full_disk_loses_nothing_and_the_session_goes_on(session, monkeypatch):
    session.apply("-1")
    write = os.write

    def fill_up(descriptor, data):
        write(descriptor, data[:50])
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patched, pytest.raises(RepairError, match="No space left"):
        patched.setattr(os, "write", fill_up)
        session.apply("time 1 -1")
    assert session.apply("time 2 -1").candidate.id == 2
    assert replay(session.path).lines == 3


def test_an_interrupt_between_the_write_and_the_fold_corrupts_nothing(session, monkeypatch):
    def interrupt(_):
        raise KeyboardInterrupt

    monkeypatch.setattr(session.state, "add", interrupt)
    with pytest.raises(KeyboardInterrupt):
        session.apply("-1")
    session.apply("-1")
    assert replay(session.path).evaluations == 2


def places(value, path=()):
    children = enumerate(value[:2]) if isinstance(value, list) else ()
    children = value.items() if isinstance(value, dict) else children
    return [path] * bool(path) + [p for key, child in children for p in places(child, (*path, key))]


PLACES = [
    (name, number, place)
    for name in ("human", "audited", "llm")
    for number, event in enumerate(events(SAVED / f"{name}.jsonl"), 1)
    for place in places(event)
]
VALUES = [None, True, -1, 0, 3, 99, 2**40, 10**30, 1e308, "", "\x1b[2J[/b]", [], [0, 0], {}]


@given(st.sampled_from(PLACES), st.sampled_from(VALUES))
def test_any_altered_value_gives_a_result_or_a_message(cli, place, value):
    name, line, keys = place

    def change(event):
        for key in keys[:-1]:
            event = event[key]
        event[keys[-1]] = value

    rewrite(shutil.copy(SAVED / f"{name}.jsonl", "a.jsonl"), line, change)
    for command in ("show a.jsonl", "show a.jsonl --prompt", "replay a.jsonl", "apply a.jsonl -1"):
        printed = cli(command)
        assert printed.status == 0 or printed.refused(printed.status, "")
        assert "\x1b" not in printed.out + printed.err
