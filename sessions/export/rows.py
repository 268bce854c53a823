"""Turn sessions into flat rows for researchers, and write any rows as CSV."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime

import msgspec
import numpy as np

from ...engine.model.patch_text import listed_patch, patch_words
from ..compare.audited import grouped
from ..session import Session, header_of
from ..store.events import Place
from .csv_file import csv_text, marked_for_excel
lazy from ...audit.tally import per_episode
lazy from ..compare.result import Comparison
lazy from ..likeness.simulation import simulator_for

type Row = dict[str, object]

MOST_EDITS = 500
"""A row spells out at most this many edits of a patch, so as to fit a spreadsheet's cell."""

STEP_COLUMNS = (
    "session", "candidate", "parent", "time", "who", "origin", "shuffled", "restart", "step",
    "patch", "rationale", "refusal", "mismatch_before", "mismatch", "decision", "audited",
    "model", "prompt_tokens", "reply_tokens", "kept", "arm", "seat", "problem",
    "gain_before", "gain",
)  # fmt: skip


EPISODE_COLUMNS = (
    "name", "who", "arm", "seat", "problem", "seed", "episode",
    "revpar", "benchmark_revpar", "gap", "occupancy", "benchmark_occupancy", "composition",
)  # fmt: skip


def _place(place: Place | None) -> tuple[object, ...]:
    return (place.arm, place.seat, place.problem) if place else (None, None, None)


def _episodes(
    comparison: Comparison,
) -> Iterator[tuple[Sequence[object], Sequence[Sequence[float]]]]:
    """Give for each session the cells that start all of its rows, and the rest of each row."""
    for same in grouped(comparison.counted, lambda audited: audited.seed):
        simulator, seed = simulator_for(same[0].header.audit_scenario), same[0].seed
        played = per_episode(simulator, seed, [e.table for e in same], same[0].result.episodes)
        revpar, occupancy = played["revpar"].T, played["occupancy"].T
        for policy, audited in enumerate(same, 1):
            head = (audited.name, audited.who, *_place(audited.header.study), seed)
            gap, composition = revpar[policy] - revpar[0], played["composition"][:, policy]
            columns = (revpar[policy], revpar[0], gap, occupancy[policy], occupancy[0], composition)
            yield head, list(zip(range(len(gap)), *np.round(columns, 10).tolist(), strict=True))


def episode_rows(comparison: Comparison) -> Iterator[Sequence[object]]:
    """Give a row of EPISODE_COLUMNS for each audited session and held-out episode."""
    return ((*head, *rest) for head, rests in _episodes(comparison) for rest in rests)


def episode_csv(comparison: Comparison) -> bytes:
    """Write `episode_rows` as CSV. The JSON encoder writes the numbers, ten times as quickly."""
    parts = [csv_text([EPISODE_COLUMNS]).encode()]
    for head, rests in _episodes(comparison):
        start = csv_text([head]).encode()[:-1] + b","
        parts += [start, msgspec.json.encode(rests)[2:-2].replace(b"],[", b"\n" + start), b"\n"]
    return marked_for_excel(b"".join(parts))


def step_rows(session: Session) -> Iterator[Row]:
    """Give a row for each proposal, including those that were refused."""
    archive, lock = session.state.archive, session.state.lock
    place = header_of(session).study
    for entry in archive.entries:
        turn, exchange, patch = entry.turn, entry.exchange, entry.patch
        parent = archive.candidates[entry.parent]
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
            patch and patch_words(listed_patch(patch), session.axes, MOST_EDITS),
            patch and patch.rationale,
            entry.refusal,
            None if parent.gain else parent.mismatch,
            None if parent.gain else entry.id and entry.mismatch,
            str(archive.decisions.get(entry.id, "")),
            bool(lock and lock.candidate == entry.id),
            exchange and exchange.model,
            exchange and exchange.prompt_tokens,
            exchange and exchange.reply_tokens,
            session.viewer.kept(entry),
            *_place(place),
            parent.gain and parent.gain.value,
            entry.gain and entry.gain.value,
        )
        yield dict(zip(STEP_COLUMNS, values, strict=True))
