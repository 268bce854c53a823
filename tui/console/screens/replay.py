"""The replay viewer: a saved session, event by event."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import ClassVar, NamedTuple

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import BindingType

from ....engine.model.changes import place_words
from ....engine.text import one_line
from ....sessions.session import Session
from ....sessions.store.archive import Entry
from ....sessions.store.events import Decided, Event, Kept, Locked, Proposed, Refused, TrafficShown
from ....sessions.store.state import State
from ....sessions.summary import money_headline, words_for_money
from ..snapshot import Past, Picture
from ..widgets.board import BOARD_HELP, Board
from ..widgets.key_bar import KeyBar
from ..widgets.painted import TextLines
from ..widgets.revenue_board import REVENUE_HELP, RevenueBoard
from ..widgets.seek_bar import SeekBar
from .base import Page, bindings_for
from .proposal import proposal_screen

_DID = {
    "accept": "accepted",
    "reject": "rejected",
    "jump": "jumped to",
    "undo": "went back to",
    "redo": "went forward to",
}


class Moment(NamedTuple):
    current: int
    evaluations: int
    entry: Entry | None
    caption: str


@dataclass(frozen=True)
class Recording:
    """Its session is a private copy that nothing writes to, so the screen may read it."""

    session: Session
    frames: list[Moment]


def read_recording(path: Path) -> Recording:
    frames = [Moment(0, 0, None, "The start table.")]

    def note(event: Event, state: State) -> None:
        entry, caption = None, ""
        if isinstance(event, Proposed | Refused):
            entry = state.archive.entries[-1]
        elif isinstance(event, Decided):
            caption = f"{one_line(event.who, 40)} {_DID[event.action]} #{event.candidate}."
        elif isinstance(event, Kept):
            did = "kept" if event.keep else "freed"
            caption = f"{one_line(event.who, 40)} {did} {place_words(event.cells, state.axes)}."
        elif isinstance(event, TrafficShown):
            caption = f"{one_line(event.who, 40)} switched cell traffic on."
        elif isinstance(event, Locked):
            caption = f"#{event.candidate} was locked for the audit."
        if entry or caption:
            frames.append(Moment(state.current, state.last_candidate, entry, caption))

    session = Session(path, write=False, observe=note)
    if headline := money_headline(session):
        frames.append(frames[-1]._replace(caption=headline.text))
    elif conclusion := session.conclusion(as_stored=True):
        frames.append(frames[-1]._replace(caption=conclusion.headline))
    return Recording(session, frames)


class ReplayScreen(Page[None]):
    PLACE = "replay"
    BINDINGS: ClassVar[list[BindingType]] = bindings_for(PLACE)
    AUTO_FOCUS = ""

    def __init__(self, recording: Recording) -> None:
        super().__init__()
        self._session, self._frames = recording.session, recording.frames
        self._title, self._seek_bar = TextLines(classes="title"), SeekBar()
        self.position = 0
        self.playing = False
        axes, conditions = self._session.axes, self._session.conditions
        self._revenue = conditions.goal == "revenue"
        self._board: Board | RevenueBoard = (
            RevenueBoard(axes, words_for_money(self._session), with_maps=False)
            if self._revenue
            else Board(axes)
        )

    def compose(self) -> ComposeResult:
        yield self._title
        yield self._board
        yield self._seek_bar
        yield KeyBar()

    def help_text(self) -> Sequence[str]:
        return REVENUE_HELP[:1] if self._revenue else BOARD_HELP

    def on_mount(self) -> None:
        self.set_interval(1 / self.console.settings.pace, self._tick)
        self.redraw()

    def redraw(self) -> None:
        frame, last = self._frames[self.position], len(self._frames) - 1
        session, entry = self._session, frame.entry
        shown = frame.current if not entry or entry.id is None else entry.id
        picture = Picture.of(session, Past.of(session, frame.evaluations), shown, entry)
        picture = replace(picture, comparing=picture.before is not None)
        self._board.show(picture, Text(frame.caption) if frame.caption else None)
        current = session.state.archive.candidates[frame.current]
        about = f" · {one_line(session.path.name, 30)} · event {self.position:,}/{last:,}"
        if current.gain:
            words = words_for_money(session)
            about += f" · {words.gain.text(current.gain.value)} {words.period}"
        else:
            about += f" · mismatch {current.mismatch:.3f}"
        title = Text.assemble(("Replay", "bold"), about)
        self._title.update(title)
        self._seek_bar.show(self.position, last)
        play = ("play", "Pause" if self.playing else "Play")
        self.show_keys("backward", "forward", play, "skip", "exchange", "close", "help")

    def seek(self, position: int) -> None:
        last = len(self._frames) - 1
        self.position = min(max(position, 0), last)
        self.playing &= self.position < last
        self.redraw()

    def _tick(self) -> None:
        if self.playing and self.is_active:
            self.action_forward()

    def on_seek_bar_sought(self, event: SeekBar.Sought) -> None:
        self.seek(event.position)

    def action_forward(self) -> None:
        self.seek(self.position + 1)

    def action_backward(self) -> None:
        self.seek(self.position - 1)

    def action_skip(self) -> None:
        self.seek(self.position + max(1, len(self._frames) // 10))

    def action_rewind(self) -> None:
        self.seek(self.position - max(1, len(self._frames) // 10))

    def action_first(self) -> None:
        self.seek(0)

    def action_last(self) -> None:
        self.seek(len(self._frames))

    def action_play(self) -> None:
        self.playing = not self.playing
        self.seek(self.position if self.position < len(self._frames) - 1 else 0)

    def action_exchange(self) -> None:
        if entry := self._frames[self.position].entry:
            self.app.push_screen(proposal_screen(entry, self._session.axes))
