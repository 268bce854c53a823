"""A copy of a hidden problem must not give it away while its original is being worked on."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from ...engine.errors import NotAllowed, RepairError
from ...engine.text import one_line
from .events import Audited, Header, Locked, Original
from .paths import is_session
from .reading import reading


def _is_open(path: Path, seed: int, time: float) -> bool | None:
    """Whether the session at `path` is still open. It is None if the original is not there."""
    with suppress(RepairError, OSError), reading(path) as reader:
        header = reader.header()
        if (header.seed, header.time) == (seed, time):
            return not any(isinstance(e, Locked | Audited) for e in reader.last_events(3))
    return None


def originals_for_copy(path: Path, header: Header) -> tuple[Original, ...]:
    ours = Original(str(path.absolute()).encode(errors="replace").decode(), header.time)
    return header.originals + ((ours,) if _is_open(path, header.seed, header.time) else ())


def _places(original: Original, copy: Path) -> Iterator[Path]:
    """List where to look for an original: where it was, then where it may have been moved to."""
    yield (was := Path(original.path))
    for folder in dict.fromkeys((was.parent, copy.absolute().parent)):
        with suppress(OSError):
            yield from filter(is_session, folder.glob("*.jsonl"))


def check_originals(path: Path, header: Header, together: Iterable[Header]) -> None:
    """Refuse to lock a copy, unless each original is locked, gone, or among `together`."""
    along = {other.time for other in together if other.seed == header.seed and other is not header}
    for original in header.originals:
        for place in () if original.time in along else _places(original, path):
            if (is_open := _is_open(place, header.seed, original.time)) is False:
                break
            if is_open:
                name = one_line(str(place), 4096)
                raise NotAllowed(
                    f"{path} shares its hidden problem with {name}, which is still open. "
                    "Audit the two together: repair-console audit FILE FILE"
                )
