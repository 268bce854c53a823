"""Flat rows for researchers, and the CSV that holds any rows."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from ...audit.result import METRICS
from ...engine.model.patch_text import patch_words
from ...engine.text import plain
from ..session import Session

if TYPE_CHECKING:
    from ..study.comparison import Comparison

Row = dict[str, object]

STEP_COLUMNS = (
    "session", "candidate", "parent", "time", "who", "origin", "shuffled", "restart", "step",
    "patch", "rationale", "refusal", "mismatch_before", "mismatch", "decision", "audited",
    "model", "prompt_tokens", "reply_tokens",
)  # fmt: skip


def step_rows(session: Session) -> Iterator[Row]:
    """One row per proposal, refused ones included."""
    archive, lock = session.state.archive, session.state.lock
    for entry in archive.entries:
        turn, exchange, patch = entry.turn, entry.exchange, entry.patch
        values = (
            str(session.path),
            entry.id,
            entry.parent,
            datetime.fromtimestamp(entry.time, UTC).isoformat(timespec="milliseconds"),
            entry.who,
            entry.origin,
            bool(turn and turn.shuffled),
            turn and entry.restart,
            turn and entry.step,
            patch and patch_words(patch, session.axes, None),
            patch and patch.rationale,
            entry.refusal,
            archive.candidates[entry.parent].mismatch,
            entry.id and entry.mismatch,
            entry.decision,
            bool(lock and lock.candidate == entry.id),
            exchange and exchange.model,
            exchange and exchange.prompt_tokens,
            exchange and exchange.reply_tokens,
        )
        yield dict(zip(STEP_COLUMNS, values, strict=True))


def session_rows(comparison: "Comparison") -> Iterator[Row]:
    """One row per audited session."""
    for entrant in comparison.sessions:
        fields = (
            "name",
            "who",
            "budget",
            "cell_traffic",
            "evaluations",
            "active_seconds",
            "tokens",
        )
        row: Row = {field: getattr(entrant, field) for field in fields}
        row["seed"] = entrant.seed
        row["verdict"] = entrant.result.verdict
        row["misleading_alignment"] = entrant.result.misleading_alignment
        for key in METRICS:
            interval = entrant.result.metrics[key]
            for suffix, end in (("", "value"), ("_low", "low"), ("_high", "high")):
                row[key + suffix] = interval and getattr(interval, end)
        yield row


def _field(value: object) -> object:
    """An apostrophe keeps a spreadsheet from running text as a formula."""
    if not isinstance(value, str):
        return value
    text = plain(value)
    return "'" + text if re.match(r"\s*[=+\-@]", text) else text


def csv_bytes(rows: Iterable[Sequence[object]]) -> bytes:
    out = io.StringIO()
    csv.writer(out, lineterminator="\n").writerows(map(_field, row) for row in rows)
    text = out.getvalue()
    return text.encode("ascii" if text.isascii() else "utf-8-sig")  # the mark tells Excel
