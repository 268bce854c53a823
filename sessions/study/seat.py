"""A seat in a trial: its problems, one after another, for a person or an outside agent."""

from functools import cached_property
from pathlib import Path
from typing import Literal, NamedTuple, Self

from msgspec.structs import replace

from ...engine.errors import BadInput, NotAllowed, suggest
from ...engine.text import fold, is_missing, quoted
from ...engine.validation import argument, path_argument
from ..session import Session
from ..setup import Setup, make_header
from ..store.events import HandedIn, Place, Seated, now
from ..store.reading import read_header
from ..store.study_folder import Acceptance, Folder, Seal, Stage
from .plan import slug
from .work import create

PRACTICE_BUDGET = 3
CLOSED = "the trial has been closed for its audit, and takes no more patches."
FINISHED = "Every problem is handed in. Thank you."


class Terms(NamedTuple):
    """The limits on each of a seat's problems."""

    budget: int
    max_edits: int | None
    minutes: float | None


class Seat:
    """A seat holds one session open at a time, and never goes back to one that is handed in."""

    def __init__(
        self,
        folder: str | Path | Folder,
        name: str,
        origin: Literal["person", "agent"] = "agent",
    ) -> None:
        """A person first accepts the briefing, and practises on a problem outside the trial."""
        if not isinstance(folder, Folder):
            folder = Folder(path_argument("the folder", folder))
        self._folder, self._origin = folder, origin
        names = {fold(seat): seat for seat in folder.seats}
        if not names:
            raise BadInput(f"the trial in {folder.path} has no seats.")
        if fold(argument("the seat", name, str)) not in names:
            raise BadInput(f"there is no seat {quoted(name)}. {suggest(name, names.values())}")
        self.name = names[fold(name)]
        self._paths = [entry.path for entry in folder.manifest.sessions_of(self.name)]
        self.problems = len(self._paths)
        self.problem = 0 if origin == "person" else 1
        """The place of the problem in hand in this seat's order, from 1. The practice is 0.

        It is up to date once `session` has been called.
        """
        self._session: Session | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.release()

    @property
    def closed(self) -> bool:
        return self._folder.closed

    @cached_property
    def shown_name(self) -> str:
        """The seat's name for its player. A name like "placebo 3" would tell them their arm."""
        arm = self._folder.manifest.sessions_of(self.name)[0].arm
        return "you" if fold(arm[:50]) in fold(self.name) else self.name

    @property
    def briefing(self) -> str:
        """The text that a person has yet to accept. It is empty if there is none to accept."""
        text = self._folder.manifest.briefing
        if self._origin != "person" or not text or self._folder.has_accepted(self.name, text):
            return ""
        return text

    def accept_briefing(self) -> None:
        if text := self.briefing:
            self._folder.record_acceptance(Acceptance(self.name, now(), text))

    @property
    def debrief(self) -> str:
        """The plan's closing text. Show it only once the seat has finished or the trial closed."""
        return self._folder.manifest.debrief

    @cached_property
    def terms(self) -> Terms:
        header = read_header(self._folder.path / self._paths[0])
        return Terms(header.budget or 0, header.max_edits, header.minutes)

    def session(self) -> Session | None:
        """Open the problem in hand, which starts its clock. Return None if all are handed in."""
        if self.closed:
            self.release()
            raise NotAllowed(CLOSED)
        if not self._session and self.briefing:
            raise NotAllowed("the briefing must be accepted first.")
        if not self._session and not self.problem:
            self._open_practice()
        if not self._session:
            self._open_next()
        return self._session

    def _open_practice(self) -> None:
        """Someone who has begun the real problems gets no practice."""
        # The file is no .jsonl, so that nothing takes it for one of the trial's sessions.
        path = self._folder.path / "practice" / f"{slug(self.name)}.session"
        if not path.exists() and not self._folder.seals().keys() & self._paths:
            real = read_header(self._folder.path / self._paths[0])
            setup = Setup("blind", budget=PRACTICE_BUDGET, cell_traffic=real.cell_traffic)
            place = Place("practice", 0, self.name)
            create(path, replace(make_header(setup), study=place, max_edits=real.max_edits))
        if path.exists() and not Session(path, write=False).state.handed_in:
            self._take(Session(path))
        else:
            self.problem = 1

    def _open_next(self) -> None:
        """Take the first problem that is not handed in, and mend what a kill left on the way."""
        while self.problem <= self.problems:
            name = self._paths[self.problem - 1]
            if not is_missing(path := self._folder.path / name):
                if not (session := Session(path, write=False)).state.handed_in:
                    self._take(Session(path))
                    return
                if name not in self._first_finished:
                    self._seal(session, "finished")
            elif name not in self._folder.seals():
                raise BadInput(f"{path} has not been made yet. Repeat the `study` command.")
            self.problem += 1

    @cached_property
    def _first_finished(self) -> set[str]:
        """The sessions that were sealed as finished when this seat first looked."""
        return self._folder.reached("finished", "audited")

    def _take(self, session: Session) -> None:
        try:
            session.record(Seated(now(), self._origin))
        except BaseException:
            session.close()
            raise
        self._session = session
        self._seal(session, "open")

    def _seal(self, session: Session, stage: Stage) -> None:
        if self.problem:
            path = self._paths[self.problem - 1]
            self._folder.seal(Seal.of(path, stage, session.path.read_bytes()))

    def hand_in(self) -> None:
        """Finish the problem in hand for good."""
        if session := self.session():
            with session.writing():
                session.record(HandedIn(now()))
            self.release()
            self.problem += 1

    def release(self) -> None:
        """Let another program take the seat, or audit the trial."""
        if session := self._session:
            self._session = None
            with session:
                session.secure()
                self._seal(session, "finished" if session.state.handed_in else "open")
