import shlex
from pathlib import PureWindowsPath

import pytest
from hypothesis import given
from hypothesis import strategies as st

from repair_console.engine import shell


@given(st.lists(st.text(), max_size=4))
def test_a_posix_shell_reads_the_words_back(words):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(shell.sys, "platform", "linux")
        assert shlex.split(shell.shell_words(*words)) == words


@pytest.mark.parametrize(
    ("word", "quoted"),
    [
        (PureWindowsPath("C:/trials/a.jsonl"), r"C:\trials\a.jsonl"),
        (PureWindowsPath("C:/My Trials/a.jsonl"), r'"C:\My Trials\a.jsonl"'),
        ("B&B.xlsx", '"B&B.xlsx"'),
        ("l'hôtel.csv", '"l\'hôtel.csv"'),
        ("my trial\\", '"my trial\\\\"'),
        ('the "old" desk', '"the ""old"" desk"'),
        ("", '""'),
    ],
)
def test_windows_gets_double_quotes_and_only_where_it_needs_them(monkeypatch, word, quoted):
    with monkeypatch.context() as patch:
        patch.setattr(shell.sys, "platform", "win32")
        found = shell.shell_words(word)
    assert found == quoted
