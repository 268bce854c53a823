"""A seat in a study: its problems, one after another, for a person or an outside agent."""

from pathlib import Path
from typing import Literal, Self

from msgspec.structs import replace

from ...engine.errors import BadInput, NotAllowed, suggest
from ...engine.text import fold, quoted
from ...engine.validation import argument, path_argument
from ..session import Session
from ..setup import Setup, make_header
from ..store.events import HandedIn, Place, Seated, now
from ..store.reading import read_header
from ..store.study_folder import Folder, Seal, Stage
from .plan import slug
from .work import create

PRACTICE_BUDGET = 3
CLOSED = "the study has been closed for its audit, and takes no more patches."


class Seat:
    """It holds one session open at a time, and never goes back to one that is handed in."""

    def __init__(
        self,
        folder: str | Path | Folder,
        name: str,
        origin: Literal["person", "agent"] = "agent",
    ) -> None:
        """A person gets a practice first, on a problem that is no part of the study."""
        if not isinstance(folder, Folder):
            folder = Folder(path_argument("the folder", folder))
        self._folder, self._origin = folder, origin
        names = {fold(seat): seat for seat in folder.seats}
        if not names:
            raise BadInput(f"the study in {folder.path} has no seats.")
        if fold(argument("the seat", name, str)) not in names:
            raise BadInput(f"there is no seat {quoted(name)}. {suggest(name, names.values())}")
        self.name = names[fold(name)]
        self._paths = [entry.path for entry in folder.manifest.sessions if entry.seat == self.name]
        self.problems = len(self._paths)
        self.problem = 0 if origin == "person" else 1
        """Counted from 1, and 0 in the practice. It is current once `session` has been called."""
        self._session: Session | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.release()

    @property
    def closed(self) -> bool:
        return self._folder.closed

    def session(self) -> Session | None:
        """The problem in hand, or None when all are handed in."""
        if self.closed:
            self.release()
            raise NotAllowed(CLOSED)
        while not self._session and self.problem <= self.problems:
            path = self._folder.path / self._paths[self.problem - 1] if self.problem else None
            path = path or self._practice()
            if path.exists() and not Session(path, write=False).state.handed_in:
                self._take(Session(path))
            else:
                self.problem += 1
        return self._session

    def _take(self, session: Session) -> None:
        try:
            session.record(Seated(now(), self._origin))
        except BaseException:
            session.close()
            raise
        self._session = session
        self._seal(session, "open")

    def _practice(self) -> Path:
        """Its ending keeps it out of whatever reads the folder's sessions."""
        path = self._folder.path / "practice" / f"{slug(self.name)}.session"
        if not path.exists() and not self._folder.seals().keys() & self._paths:
            real = read_header(self._folder.path / self._paths[0])
            setup = Setup("blind", budget=PRACTICE_BUDGET, cell_traffic=real.cell_traffic)
            create(path, replace(make_header(setup), study=Place("practice", 0, self.name)))
        return path

    def _seal(self, session: Session, stage: Stage) -> None:
        if self.problem:
            path = self._paths[self.problem - 1]
            self._folder.seal(Seal.of(path, stage, session.path.read_bytes()))

    def hand_in(self) -> None:
        if session := self.session():
            with session.writing():
                session.record(HandedIn(now()))
            self.release()
            self.problem += 1

    def release(self) -> None:
        """Let another program take the seat, or audit the study."""
        if session := self._session:
            self._session = None
            with session:
                session.secure()
                self._seal(session, "finished" if session.state.handed_in else "open")
